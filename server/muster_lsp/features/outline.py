import asyncio
import time
from collections.abc import Iterator
from itertools import islice

from lsprotocol import types
from msgspec import Struct

from muster.assist.outline import OutlineItem, outline, search
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json, Range

_MOST_WORKSPACE_SYMBOLS = 256
_SECONDS_BETWEEN_PAUSES = 0.002
_KINDS = {
    "catalogue": types.SymbolKind.Module.value,
    "unit": types.SymbolKind.Class.value,
    "option": types.SymbolKind.Field.value,
    "category": types.SymbolKind.Enum.value,
    "detachment type": types.SymbolKind.Interface.value,
    "constraint": types.SymbolKind.Function.value,
    "detachment": types.SymbolKind.Namespace.value,
    "selection": types.SymbolKind.Class.value,
}


class _DocumentSymbol(Struct, rename="camel", gc=False):
    """Thousands of dicts would set off the garbage collector, whose pause a keystroke can meet."""

    name: str
    detail: str
    kind: int
    range: Range
    selection_range: Range
    children: tuple["_DocumentSymbol", ...]


def register(server: MusterServer) -> None:
    options = types.DocumentSymbolOptions(label="Muster")
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, options)(document_symbol)
    server.feature(types.WORKSPACE_SYMBOL)(workspace_symbol)


async def document_symbol(ls: MusterServer, params: types.DocumentSymbolParams) -> list[object]:
    context, wire = ls.session.context(params.text_document.uri), ls.session.wire
    if context is None:
        return []
    text, source = context.reading.text, context.source

    def nested(entry: OutlineItem) -> _DocumentSymbol:
        extent, focus = wire.range(text, *entry.extent), wire.range(text, *entry.focus)
        children = tuple(map(nested, entry.children))
        return _DocumentSymbol(
            entry.name, entry.detail, _KINDS[entry.kind], extent, focus, children
        )

    def flat(entry: OutlineItem, container: str = "") -> Iterator[Json]:
        location = wire.location(source, *entry.extent)
        yield _information(entry.name, entry.kind, location, container)
        for child in entry.children:
            yield from flat(child, entry.name)

    nests = ls.capability("text_document.document_symbol.hierarchical_document_symbol_support")
    symbols: list[object] = []
    next_pause = time.monotonic() + _SECONDS_BETWEEN_PAUSES
    for entry in outline(context):
        symbols += [nested(entry)] if nests else flat(entry)
        if time.monotonic() > next_pause:
            # Editors ask after every edit, and the next keystroke mustn't wait for the answer.
            await asyncio.sleep(0)
            next_pause = time.monotonic() + _SECONDS_BETWEEN_PAUSES
    return symbols


def workspace_symbol(ls: MusterServer, params: types.WorkspaceSymbolParams) -> list[Json]:
    found = (
        _information(
            label,
            symbol.kind,
            ls.session.wire.location(source, *occurrence.span),
            symbol.unit or source.identity.code,
        )
        for _, source, _ in ls.session.workspace.catalogues()
        for symbol, label, occurrence in search(source, params.query)
    )
    return list(islice(found, _MOST_WORKSPACE_SYMBOLS))


def _information(name: str, kind: str, location: Json, container: str) -> Json:
    return {"name": name, "kind": _KINDS[kind], "location": location, "containerName": container}
