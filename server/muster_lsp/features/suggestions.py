"""Completion."""

import re

from lsprotocol import types
from msgspec import Raw, Struct

from muster.assist.candidates import Candidate
from muster.assist.completion import complete, documentation
from muster.assist.context import Context
from muster.syntax.style import as_snippet
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json, encode, markup

_KINDS = {
    "key": types.CompletionItemKind.Property.value,
    "value": types.CompletionItemKind.Value.value,
    "skeleton": types.CompletionItemKind.Snippet.value,
    "copy": types.CompletionItemKind.Reference.value,
    "catalogue": types.CompletionItemKind.Module.value,
    "unit": types.CompletionItemKind.Class.value,
    "option": types.CompletionItemKind.Field.value,
    "category": types.CompletionItemKind.Enum.value,
    "detachment type": types.CompletionItemKind.Interface.value,
    "group": types.CompletionItemKind.Module.value,
}
"""All are of the protocol's first version, which every editor takes."""
_MARGIN = re.compile(r"[ \t]*")
_FINAL_STOP = re.compile(r"(?<!\\)\$0")
_ITEM = "text_document.completion.completion_item"


class _TextEdit(Struct, rename="camel", gc=False):
    range: Raw
    new_text: str


class _Item(Struct, rename="camel", omit_defaults=True, gc=False):
    label: str
    kind: int
    sort_text: str
    filter_text: str
    text_edit: _TextEdit
    data: int
    detail: str = ""
    additional_text_edits: list[_TextEdit] | None = None
    insert_text_format: int | None = None
    documentation: Json | str | None = None


def register(server: MusterServer) -> None:
    completer = Completer(server)
    options = types.CompletionOptions(trigger_characters=['"', "{"], resolve_provider=True)
    server.feature(types.TEXT_DOCUMENT_COMPLETION, options)(
        lambda params: completer.completion(params)
    )
    server.feature(types.COMPLETION_ITEM_RESOLVE)(lambda item: completer.resolve(item))


class Completer:
    def __init__(self, server: MusterServer) -> None:
        self._server = server
        self._last: tuple[str, list[Candidate]] = "", []
        """The latest list, whose items `resolve` is asked about."""

    def completion(self, params: types.CompletionParams) -> Json | None:
        place = self._server.session.located(params)
        typed = params.context.trigger_character if params.context else None
        found = place and complete(*place, typed)
        if place is None or found is None:
            return None
        context, wire = place[0], self._server.session.wire
        self._last = params.text_document.uri, found.candidates

        def range_of(start: int, end: int) -> Raw:
            return Raw(encode(wire.range(context.reading.text, start, end)))

        range_, comma = range_of(found.start, found.end), None
        if found.comma_at is not None:
            comma = [_TextEdit(range_of(found.comma_at, found.comma_at), ",")]
        snippets = self._server.capability(f"{_ITEM}.snippet_support")
        prefix, suffix, opener = found.prefix, found.suffix, found.opener
        closer = '"' if opener == '"' else ""
        newline, margin = context.style.newline, _margin(context, found.start)
        items = []
        for index, candidate in enumerate(found.candidates):
            edit = _TextEdit(range_, f"{prefix}{candidate.text}{suffix}")
            words = f"{opener}{candidate.label}{closer} {candidate.name}".rstrip()
            item = _Item(
                candidate.label,
                _KINDS[candidate.kind],
                f"{index:04}",
                words,
                edit,
                index,
                candidate.detail,
                comma,
            )
            # Editors indent a snippet's lines themselves, but may not do so for plain text.
            if snippets and (candidate.snippet is not None or newline in edit.new_text):
                snippet = candidate.snippet or as_snippet(candidate.text)
                # The cursor ends beside the new item, and not on the line after it.
                end = "$0" if newline in suffix and not _FINAL_STOP.search(snippet) else ""
                edit.new_text = f"{prefix}{snippet}{end}{suffix}"
                item.insert_text_format = types.InsertTextFormat.Snippet.value
            else:
                edit.new_text = edit.new_text.replace(newline, newline + margin)
            if candidate.kind == "key":
                item.documentation = self._documentation(context, candidate)
            items.append(item)
        return {"isIncomplete": found.is_partial, "items": items}

    def resolve(self, item: types.CompletionItem) -> Json:
        uri, candidates = self._last
        context = self._server.session.workspace.context(uri)
        resolved = self._server.protocol.as_json(item)
        known = isinstance(item.data, int) and 0 <= item.data < len(candidates)
        candidate = candidates[item.data or 0] if known else None
        if context and candidate and candidate.label == item.label and candidate.about:
            resolved["documentation"] = self._documentation(context, candidate)
        return resolved

    def _documentation(self, context: Context, candidate: Candidate) -> Json | str:
        formats = self._server.capability(f"{_ITEM}.documentation_format")
        return markup(documentation(context, candidate), formats)


def _margin(context: Context, offset: int) -> str:
    """Return the indentation of the line that holds the offset."""
    text = context.reading.text
    found = _MARGIN.match(text.content, text.line_start(text.position(offset)[0]), offset)
    return found[0] if found else ""
