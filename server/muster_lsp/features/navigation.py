"""Requests about what is under the cursor: hover, definition, references and rename."""

from lsprotocol import types

from muster.assist import rename as renaming
from muster.assist.context import Context
from muster.assist.hover import hover as hover_at
from muster.assist.repeat_edit import copies_at
from muster.assist.symbols import Symbol, definitions, occurrences, occurrences_in, symbol_at
from muster_lsp.features.writing import proposed, takes_file_changes, workspace_edit
from muster_lsp.server import MusterServer
from muster_lsp.session import AtPosition
from muster_lsp.wire import Json, markup

HOVER_FORMATS = "text_document.hover.content_format"


def register(server: MusterServer) -> None:
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)
    server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)(prepare_rename)
    server.waiting_feature(types.TEXT_DOCUMENT_RENAME, server.session.files_found)(rename)
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(definition)
    server.feature(types.TEXT_DOCUMENT_REFERENCES)(references)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)(document_highlight)


def _symbol(ls: MusterServer, params: AtPosition) -> tuple[Context, Symbol] | None:
    place = ls.session.located(params)
    found = place and symbol_at(place[0], place[0].cursor(place[1]))
    return (place[0], found[0]) if place and found else None


def definition(ls: MusterServer, params: types.DefinitionParams) -> list[Json] | None:
    found = _symbol(ls, params)
    return found and [
        ls.session.wire.location(use.source, *use.span) for use in definitions(*found)
    ]


def references(ls: MusterServer, params: types.ReferenceParams) -> list[Json] | None:
    place, found = ls.session.located(params), _symbol(ls, params)
    if place is None:
        return None
    uses = occurrences(*found) if found else []
    if found is None or found[1].kind == "option":
        uses = list({(use.source, use.path): use for use in [*copies_at(*place), *uses]}.values())
    # Every mention of a category is a use of it, the units' too.
    everything = params.context.include_declaration or (found and found[1].kind == "category")
    wanted = (use for use in uses if everything or not use.defines)
    return [ls.session.wire.location(use.source, *use.span) for use in wanted] or None


def document_highlight(
    ls: MusterServer, params: types.DocumentHighlightParams
) -> list[Json] | None:
    found, kinds = _symbol(ls, params), types.DocumentHighlightKind
    return found and [
        {
            "range": ls.session.wire.range(use.source.reading.text, *use.span),
            "kind": (kinds.Write if use.defines else kinds.Read).value,
        }
        for use in occurrences_in(found[0].source, found[1])
    ]


def hover(ls: MusterServer, params: types.HoverParams) -> Json | None:
    place = ls.session.located(params)
    found = place and hover_at(*place)
    if place is None or found is None:
        return None
    range_ = ls.session.wire.range(place[0].reading.text, found.start, found.end)
    # A bare string in a hover counts as Markdown, so plain text must say that it is.
    formats = ls.capability(HOVER_FORMATS) or [types.MarkupKind.PlainText]
    return {"contents": markup(found.page, formats), "range": range_}


def prepare_rename(ls: MusterServer, params: types.PrepareRenameParams) -> Json | None:
    place = ls.session.located(params)
    found = place and renaming.renamable(*place)
    if place is None or found is None:
        return None
    symbol, token = found
    range_ = ls.session.wire.range(place[0].reading.text, token.start + 1, token.end - 1)
    return {"range": range_, "placeholder": symbol.code}


def rename(ls: MusterServer, params: types.RenameParams) -> Json | None:
    place = ls.session.located(params)
    read_table = ls.session.workspace.read_table
    result = place and renaming.rename(*place, params.new_name, read_table)
    if result is None:
        return None
    edit = workspace_edit(ls, result.patches)
    if takes_file_changes(ls):
        edit |= proposed(ls, result.patches)
    if result.warning:
        ls.tell(result.warning, warning=True)
    return edit
