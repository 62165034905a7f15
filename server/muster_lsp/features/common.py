"""What most handlers start with."""

from typing import Protocol

from lsprotocol import types

from muster.assist.context import Context
from muster.errors import Refused
from muster_lsp.server import MusterServer


class AtPosition(Protocol):
    text_document: types.TextDocumentIdentifier
    position: types.Position


def located(ls: MusterServer, params: AtPosition) -> tuple[Context, int] | None:
    context = ls.session.context(params.text_document.uri)
    if context is None:
        return None
    return context, ls.session.wire.offset(context.reading.text, params.position)


def required_context(ls: MusterServer, uri: str) -> Context:
    context = ls.session.context(uri)
    if context is None or context.reading.kind is None:
        raise Refused("This file is neither a catalogue nor a list.")
    return context
