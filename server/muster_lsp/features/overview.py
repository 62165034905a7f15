"""Requests about whole files: the outline, workspace symbols and inlay hints."""

import asyncio
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from lsprotocol import types
from msgspec import Struct

from muster.assist.costs import hints
from muster.assist.outline import OutlineItem, outline, search
from muster.project.source import Source
from muster.syntax.text import ColumnUnit, Text, difference
from muster_lsp.features.navigation import HOVER_FORMATS
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json, Position, Range, Wire, markup
from muster_lsp.workspace import Workspace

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

_Place = tuple[int, int]
"""A line and a column."""


class _DocumentSymbol(Struct, rename="camel", omit_defaults=True, gc=False):
    """Thousands of dicts would set off the garbage collector, whose pause a keystroke can meet."""

    name: str
    detail: str
    kind: int
    range: Range
    selection_range: Range
    children: tuple["_DocumentSymbol", ...] = ()

    def moved(self, old: _Place, new: _Place) -> "_DocumentSymbol":
        """Return the symbol as it is once the text that started at `old` starts at `new`."""
        lines, columns = new[0] - old[0], new[1] - old[1]

        def follow(position: Position) -> Position:
            shift = columns if position.line == old[0] else 0
            return Position(position.line + lines, position.character + shift)

        extent = Range(follow(self.range.start), follow(self.range.end))
        focus = Range(follow(self.selection_range.start), follow(self.selection_range.end))
        children = self.children and tuple(child.moved(old, new) for child in self.children)
        return _DocumentSymbol(self.name, self.detail, self.kind, extent, focus, children)


class _Entry(Struct, gc=False):
    start: int
    place: _Place
    symbol: _DocumentSymbol | None


class _Outline(NamedTuple):
    text: Text
    entries: dict[Hashable, _Entry]

    def placer(self, text: Text, unit: ColumnUnit) -> Callable[[_Entry, int], _Place]:
        """Return a quicker `text.position` for the entries, given their starts in a later text."""
        edit = difference(self.text.content, text.content)
        resume, last_line = edit.start + len(edit.text), self.text.position(edit.end)[0]
        shift, lines = resume - edit.end, text.position(resume)[0] - last_line

        def place(entry: _Entry, start: int) -> _Place:
            if start == entry.start < edit.start:
                return entry.place
            if start == entry.start + shift and entry.place[0] > last_line:
                return entry.place[0] + lines, entry.place[1]
            return text.position(start, unit)

        return place


_Outlines = WeakKeyDictionary[Source, _Outline]
"""Editors ask again after every edit, which leaves most items as they were, or only moves them."""


def register(server: MusterServer) -> None:
    options = types.DocumentSymbolOptions(label="Muster")
    answer = partial(document_symbol, server, _Outlines())
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, options)(answer)
    server.feature(types.WORKSPACE_SYMBOL)(workspace_symbol)
    server.feature(types.TEXT_DOCUMENT_INLAY_HINT)(inlay_hint)


async def document_symbol(
    ls: MusterServer, outlines: _Outlines, params: types.DocumentSymbolParams
) -> Sequence[object]:
    context, wire = ls.session.workspace.context(params.text_document.uri), ls.session.wire
    if context is None:
        return []
    text, source = context.reading.text, context.source
    last = outlines.get(source) or _Outline(text, {})
    place_of, entries = last.placer(text, wire.unit), {}
    seconds_busy = 0.0
    for section in outline(context):
        for index, (start, key) in enumerate(section.keyed_starts()):
            if entry := last.entries.get(key):
                place, symbol = place_of(entry, start), entry.symbol
                if symbol and place != entry.place:
                    symbol = symbol.moved(entry.place, place)
            else:
                if seconds_busy > _SECONDS_BETWEEN_PAUSES:
                    await asyncio.sleep(0)  # A keystroke mustn't wait for a whole new outline.
                    seconds_busy = 0.0
                began, item = time.monotonic(), section.item(index)
                place = text.position(start, wire.unit)
                symbol = _nested(wire, text, item) if item else None
                seconds_busy += time.monotonic() - began
            entries[key] = _Entry(start, place, symbol)
    outlines[source] = _Outline(text, entries)
    symbols = [entry.symbol for entry in entries.values() if entry.symbol]
    if ls.capability("text_document.document_symbol.hierarchical_document_symbol_support"):
        return symbols
    return list(_flat(symbols, params.text_document.uri))


def _nested(wire: Wire, text: Text, item: OutlineItem) -> _DocumentSymbol:
    extent, focus = wire.range(text, *item.extent), wire.range(text, *item.focus)
    children = tuple(_nested(wire, text, child) for child in item.children)
    return _DocumentSymbol(item.name, item.detail, _KINDS[item.kind], extent, focus, children)


def _flat(symbols: Iterable[_DocumentSymbol], uri: str, container: str = "") -> Iterator[Json]:
    for symbol in symbols:
        yield _information(symbol.name, symbol.kind, {"uri": uri, "range": symbol.range}, container)
        yield from _flat(symbol.children, uri, symbol.name)


async def workspace_symbol(ls: MusterServer, params: types.WorkspaceSymbolParams) -> list[Json]:
    def found(workspace: Workspace) -> Iterator[Json]:
        for _, source, _ in workspace.catalogues():
            for symbol, label, occurrence in search(source, params.query):
                location = ls.session.wire.location(source, *occurrence.span)
                container = symbol.unit or source.identity.code
                yield _information(label, _KINDS[symbol.kind], location, container)

    return await ls.on_thread(lambda frozen: list(islice(found(frozen), _MOST_WORKSPACE_SYMBOLS)))


def _information(name: str, kind: int, location: Json, container: str) -> Json:
    return {"name": name, "kind": kind, "location": location, "containerName": container}


def inlay_hint(ls: MusterServer, params: types.InlayHintParams) -> list[Json]:
    context, wire = ls.session.workspace.context(params.text_document.uri), ls.session.wire
    if context is None:
        return []
    text = context.reading.text
    return [
        {"position": wire.position(text, offset), "label": label, "paddingLeft": True}
        | ({"tooltip": markup(tooltip, ls.capability(HOVER_FORMATS))} if tooltip else {})
        for offset, label, tooltip in hints(context, *wire.span(text, params.range))
    ]
