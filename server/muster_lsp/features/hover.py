from lsprotocol import types

from muster.assist.hover import hover as hover_at
from muster_lsp.features.common import located
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json, markup

HOVER_FORMATS = "text_document.hover.content_format"


def register(server: MusterServer) -> None:
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)


def hover(ls: MusterServer, params: types.HoverParams) -> Json | None:
    place = located(ls, params)
    found = place and hover_at(*place)
    if place is None or found is None:
        return None
    range_ = ls.session.wire.range(place[0].reading.text, found.start, found.end)
    # A bare string in a hover counts as Markdown, so plain text must say that it is.
    formats = ls.capability(HOVER_FORMATS) or [types.MarkupKind.PlainText]
    return {"contents": markup(found.page, formats), "range": range_}
