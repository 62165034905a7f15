"""Requests about what is under the cursor: hover, definition, references and rename."""

from lsprotocol import types

from muster.assist import rename as renaming
from muster.assist.context import Context
from muster.assist.hover import hover as hover_at
from muster.assist.repeat_edit import copies_at
from muster.assist.symbols import Symbol, definitions, occurrences, occurrences_in, symbol_at
from muster_lsp.connection import Json
from muster_lsp.editor import Editor, markup
from muster_lsp.features.writing import proposed, workspace_edit

HOVER_FORMATS = "textDocument.hover.contentFormat"


def _symbol(place: tuple[Context, int] | None) -> tuple[Context, Symbol] | None:
    found = place and symbol_at(place[0], place[0].cursor(place[1]))
    return (place[0], found[0]) if place and found else None


def definition(editor: Editor, params: types.DefinitionParams) -> list[Json] | None:
    found = _symbol(editor.located(params))
    return found and [editor.location(use.source, *use.span) for use in definitions(*found)]


def references(editor: Editor, params: types.ReferenceParams) -> list[Json] | None:
    found = _symbol(place := editor.located(params))
    if place is None:
        return None
    uses = occurrences(*found) if found else []
    if found is None or found[1].kind == "option":
        uses = list({(use.source, use.path): use for use in [*copies_at(*place), *uses]}.values())
    # Every mention of a category is a use of it, the units' too.
    everything = params.context.include_declaration or (found and found[1].kind == "category")
    wanted = (use for use in uses if everything or not use.defines)
    return [editor.location(use.source, *use.span) for use in wanted] or None


def document_highlight(editor: Editor, params: types.DocumentHighlightParams) -> list[Json] | None:
    found, kinds = _symbol(editor.located(params)), types.DocumentHighlightKind
    return found and [
        {
            "range": editor.range(use.source.reading.text, *use.span),
            "kind": (kinds.Write if use.defines else kinds.Read).value,
        }
        for use in occurrences_in(found[0].source, found[1])
    ]


def hover(editor: Editor, params: types.HoverParams) -> Json | None:
    place = editor.located(params)
    found = place and hover_at(*place)
    if place is None or found is None:
        return None
    range_ = editor.range(place[0].reading.text, found.start, found.end)
    # A bare string in a hover counts as Markdown, so plain text must say that it is.
    formats = editor.capability(HOVER_FORMATS) or ["plaintext"]
    return {"contents": markup(found.page, formats), "range": range_}


def prepare_rename(editor: Editor, params: types.PrepareRenameParams) -> Json | None:
    place = editor.located(params)
    found = place and renaming.renamable(*place)
    if place is None or found is None:
        return None
    symbol, token = found
    range_ = editor.range(place[0].reading.text, token.start + 1, token.end - 1)
    return {"range": range_, "placeholder": symbol.code}


def rename(editor: Editor, params: types.RenameParams) -> Json | None:
    place = editor.located(params)
    result = place and renaming.rename(*place, params.new_name, editor.workspace.read_table)
    if result is None:
        return None
    edit = workspace_edit(editor, result.patches)
    if editor.is_our_extension:
        edit |= proposed(editor, result.patches) or {}
    if result.warning:
        editor.tell(result.warning, "warning")
    return edit
