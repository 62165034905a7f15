from lsprotocol import types

from muster.assist.hover import hover as hover_at
from muster.assist.standing import hints
from muster_lsp.features.common import located
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json, markup

_FORMATS = "text_document.hover.content_format"


def hover(ls: MusterServer, params: types.HoverParams) -> Json | None:
    place = located(ls, params)
    found = place and hover_at(*place)
    if place is None or found is None:
        return None
    range_ = ls.session.wire.range(place[0].reading.text, found.start, found.end)
    # A bare string in a hover counts as Markdown, so plain text must say that it is.
    formats = ls.capability(_FORMATS) or [types.MarkupKind.PlainText]
    return {"contents": markup(found.page, formats), "range": range_}


def inlay_hint(ls: MusterServer, params: types.InlayHintParams) -> list[Json]:
    context, wire = ls.session.context(params.text_document.uri), ls.session.wire
    if context is None:
        return []
    text = context.reading.text
    return [
        {"position": wire.position(text, offset), "label": label, "paddingLeft": True}
        | ({"tooltip": markup(tooltip, ls.capability(_FORMATS))} if tooltip else {})
        for offset, label, tooltip in hints(context, *wire.span(text, params.range))
    ]
