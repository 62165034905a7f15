from lsprotocol import types

from muster.assist.costs import hints
from muster_lsp.features.hover import HOVER_FORMATS
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json, markup


def register(server: MusterServer) -> None:
    server.feature(types.TEXT_DOCUMENT_INLAY_HINT)(inlay_hint)


def inlay_hint(ls: MusterServer, params: types.InlayHintParams) -> list[Json]:
    context, wire = ls.session.context(params.text_document.uri), ls.session.wire
    if context is None:
        return []
    text = context.reading.text
    return [
        {"position": wire.position(text, offset), "label": label, "paddingLeft": True}
        | ({"tooltip": markup(tooltip, ls.capability(HOVER_FORMATS))} if tooltip else {})
        for offset, label, tooltip in hints(context, *wire.span(text, params.range))
    ]
