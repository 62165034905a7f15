"""Requests about whole files: the outline, workspace symbols and inlay hints."""

import asyncio
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from lsprotocol import types
from msgspec import Struct

from muster.assist.costs import hints
from muster.assist.outline import OutlineItem, outline, search
from muster.project.source import Source
from muster.syntax.text import Text, difference
from muster_lsp.connection import Json
from muster_lsp.editor import Editor, Position, Range, markup
from muster_lsp.features.navigation import HOVER_FORMATS

_MOST_WORKSPACE_SYMBOLS = 256
_SECONDS_BETWEEN_PAUSES = 0.002
_KINDS = {
    "catalogue": types.SymbolKind.Module.value,
    "unit": types.SymbolKind.Class.value,
    "option": types.SymbolKind.Field.value,
    "group": types.SymbolKind.Package.value,
    "category": types.SymbolKind.Enum.value,
    "detachment type": types.SymbolKind.Interface.value,
    "constraint": types.SymbolKind.Function.value,
    "detachment": types.SymbolKind.Namespace.value,
    "selection": types.SymbolKind.Class.value,
}


class _DocumentSymbol(Struct, rename="camel", omit_defaults=True, gc=False):
    """Thousands of dicts would set off the garbage collector, whose pause a keystroke can meet."""

    name: str
    detail: str
    kind: int
    range: Range
    selection_range: Range
    children: tuple["_DocumentSymbol", ...] = ()

    def moved(self, old: Position, new: Position) -> "_DocumentSymbol":
        extent, focus = self.range.moved(old, new), self.selection_range.moved(old, new)
        children = self.children and tuple(child.moved(old, new) for child in self.children)
        return _DocumentSymbol(self.name, self.detail, self.kind, extent, focus, children)


class _Entry(Struct, gc=False):
    start: int
    symbol: _DocumentSymbol | None


class _Outline(NamedTuple):
    text: Text
    entries: dict[Hashable, _Entry]

    def mover(self, editor: Editor, text: Text) -> Callable[[_Entry, int], _Entry]:
        """Return a quick way to move the entries to their starts in a later text."""
        edit = difference(self.text.content, text.content)
        resume = edit.start + len(edit.text)
        old_end, new_end = editor.position(self.text, edit.end), editor.position(text, resume)

        def moved(entry: _Entry, start: int) -> _Entry:
            if entry.symbol is None or start == entry.start < edit.start:
                return entry
            old, is_after = entry.symbol.range.start, start - resume == entry.start - edit.end > 0
            new = old.moved(old_end, new_end) if is_after else editor.position(text, start)
            return _Entry(start, entry.symbol if new == old else entry.symbol.moved(old, new))

        return moved


Outlines = WeakKeyDictionary[Source, _Outline]
"""Editors ask again after every edit, which leaves most items as they were, or only moves them."""


async def document_symbol(
    outlines: Outlines, editor: Editor, params: types.DocumentSymbolParams
) -> Sequence[object]:
    context = editor.workspace.context(params.text_document.uri)
    if context is None:
        return []
    text, source = context.reading.text, context.source
    last = outlines.get(source) or _Outline(text, {})
    moved, entries = last.mover(editor, text), {}
    seconds_busy = 0.0
    for section in outline(context):
        for index, (start, key) in enumerate(section.keyed_starts()):
            if entry := last.entries.get(key):
                entries[key] = moved(entry, start)
                continue
            if seconds_busy > _SECONDS_BETWEEN_PAUSES:
                await asyncio.sleep(0)  # A keystroke mustn't wait for a whole new outline.
                seconds_busy = 0.0
            began, item = time.monotonic(), section.item(index)
            entries[key] = _Entry(start, _nested(editor, text, item) if item else None)
            seconds_busy += time.monotonic() - began
    outlines[source] = _Outline(text, entries)
    symbols = [entry.symbol for entry in entries.values() if entry.symbol]
    if editor.capability("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"):
        return symbols
    return list(_flat(symbols, params.text_document.uri))


def _nested(editor: Editor, text: Text, item: OutlineItem) -> _DocumentSymbol:
    extent, focus = editor.range(text, *item.extent), editor.range(text, *item.focus)
    children = tuple(_nested(editor, text, child) for child in item.children)
    return _DocumentSymbol(item.name, item.detail, _KINDS[item.kind], extent, focus, children)


def _flat(symbols: Iterable[_DocumentSymbol], uri: str, container: str = "") -> Iterator[Json]:
    for symbol in symbols:
        yield _information(symbol.name, symbol.kind, {"uri": uri, "range": symbol.range}, container)
        yield from _flat(symbol.children, uri, symbol.name)


def workspace_symbol(editor: Editor, params: types.WorkspaceSymbolParams) -> list[Json]:
    return list(islice(_matching(editor, params.query), _MOST_WORKSPACE_SYMBOLS))


def _matching(editor: Editor, query: str) -> Iterator[Json]:
    for project in editor.workspace.all_projects():
        for source, catalogue in project.read_catalogues():
            for symbol, label, use in search(source, query):
                place, container = editor.location(source, *use.span), symbol.unit or catalogue.code
                yield _information(label, _KINDS[symbol.kind], place, container)


def _information(name: str, kind: int, location: Json, container: str) -> Json:
    return {"name": name, "kind": kind, "location": location, "containerName": container}


def inlay_hint(editor: Editor, params: types.InlayHintParams) -> list[Json]:
    context = editor.workspace.context(params.text_document.uri)
    if context is None:
        return []
    text = context.reading.text
    return [
        {"position": editor.position(text, offset), "label": label, "paddingLeft": True}
        | ({"tooltip": markup(tooltip, editor.capability(HOVER_FORMATS))} if tooltip else {})
        for offset, label, tooltip in hints(context, *editor.span(text, params.range))
    ]
