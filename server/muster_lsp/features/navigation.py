from lsprotocol import types

from muster.assist.context import Context
from muster.assist.copies import copies_at
from muster.assist.symbols import Symbol, definitions, occurrences, occurrences_in, symbol_at
from muster_lsp.features.common import AtPosition, located
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json


def register(server: MusterServer) -> None:
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(definition)
    server.feature(types.TEXT_DOCUMENT_REFERENCES)(references)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)(document_highlight)


def _symbol(ls: MusterServer, params: AtPosition) -> tuple[Context, Symbol] | None:
    place = located(ls, params)
    found = place and symbol_at(place[0], place[0].cursor(place[1]))
    return (place[0], found[0]) if place and found else None


def definition(ls: MusterServer, params: types.DefinitionParams) -> list[Json] | None:
    found = _symbol(ls, params)
    return found and [
        ls.session.wire.location(one.source, *one.span) for one in definitions(*found)
    ]


def references(ls: MusterServer, params: types.ReferenceParams) -> list[Json] | None:
    place, found = located(ls, params), _symbol(ls, params)
    if place is None:
        return None
    uses = occurrences(*found) if found else []
    if found is None or found[1].kind == "option":
        uses = list({(one.source, one.path): one for one in [*copies_at(*place), *uses]}.values())
    # Every mention of a category is a use of it, the units' too.
    everything = params.context.include_declaration or (found and found[1].kind == "category")
    wanted = (one for one in uses if everything or not one.defines)
    return [ls.session.wire.location(one.source, *one.span) for one in wanted] or None


def document_highlight(
    ls: MusterServer, params: types.DocumentHighlightParams
) -> list[Json] | None:
    found, kinds = _symbol(ls, params), types.DocumentHighlightKind
    return found and [
        {
            "range": ls.session.wire.range(one.source.reading.text, *one.span),
            "kind": (kinds.Write if one.defines else kinds.Read).value,
        }
        for one in occurrences_in(found[0].source, found[1])
    ]
