"""Completion."""

import re

from lsprotocol import types
from msgspec import Raw, Struct

from muster.assist.candidates import Candidate
from muster.assist.completion import complete, documentation
from muster.assist.context import Context
from muster.syntax.style import as_snippet
from muster_lsp.connection import Json, encode
from muster_lsp.editor import Editor, markup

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
_FINAL_STOP = re.compile(r"(?<!\\)\$0")
_ITEM = "textDocument.completion.completionItem"


class _Item(Struct, rename="camel", omit_defaults=True, gc=False):
    label: str
    kind: int
    sort_text: str
    filter_text: str
    data: int
    detail: str = ""
    additional_text_edits: list[Json] | None = None
    text_edit: Json | None = None
    insert_text_format: int | None = None
    documentation: Json | str | None = None


class Completer:
    def __init__(self) -> None:
        self._last: tuple[str, list[Candidate]] = "", []
        """The latest list, whose items `resolve` is asked about."""

    def completion(self, editor: Editor, params: types.CompletionParams) -> Json | None:
        place = editor.located(params)
        typed = params.context.trigger_character if params.context else None
        found = place and complete(*place, typed)
        if place is None or found is None:
            return None
        context, text = place[0], place[0].reading.text
        self._last = params.text_document.uri, found.candidates
        range_, comma = Raw(encode(editor.range(text, found.start, found.end))), None
        if found.comma_at is not None:
            comma = [{"range": editor.range(text, found.comma_at, found.comma_at), "newText": ","}]
        snippets = editor.capability(f"{_ITEM}.snippetSupport")
        prefix, suffix, opener = found.prefix, found.suffix, found.opener
        closer = '"' if opener == '"' else ""
        line = text.content[text.line_start(text.position(found.start)[0]) : found.start]
        newline, margin = context.style.newline, line.removesuffix(line.lstrip(" \t"))
        items = []
        for index, candidate in enumerate(found.candidates):
            label, new_text = candidate.label, f"{prefix}{candidate.text}{suffix}"
            kind, words = _KINDS[candidate.kind], f"{opener}{label}{closer} {candidate.name}"
            item = _Item(label, kind, f"{index:04}", words.rstrip(), index, candidate.detail, comma)
            # Editors indent a snippet's lines themselves, but may not do so for plain text.
            if snippets and (candidate.snippet is not None or newline in new_text):
                snippet = candidate.snippet or as_snippet(candidate.text)
                # The cursor ends beside the new item, and not on the line after it.
                end = "$0" if newline in suffix and not _FINAL_STOP.search(snippet) else ""
                new_text = f"{prefix}{snippet}{end}{suffix}"
                item.insert_text_format = types.InsertTextFormat.Snippet.value
            else:
                new_text = new_text.replace(newline, newline + margin)
            item.text_edit = {"range": range_, "newText": new_text}
            if candidate.kind == "key":
                item.documentation = _documentation(editor, context, candidate)
            items.append(item)
        return {"isIncomplete": found.is_partial, "items": items}

    def resolve(self, editor: Editor, item: Json) -> Json:
        uri, candidates = self._last
        context, index = editor.workspace.context(uri), item.get("data")
        known = isinstance(index, int) and 0 <= index < len(candidates)
        candidate = candidates[index or 0] if known else None
        if context and candidate and candidate.label == item.get("label") and candidate.about:
            item["documentation"] = _documentation(editor, context, candidate)
        return item


def _documentation(editor: Editor, context: Context, candidate: Candidate) -> Json | str:
    formats = editor.capability(f"{_ITEM}.documentationFormat")
    return markup(documentation(context, candidate), formats)
