"""What most handlers start with."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from muster.assist.context import Context, Refused
from muster.project.errors import CannotCheck
from muster_lsp.server import MusterServer


class AtPosition(Protocol):
    text_document: types.TextDocumentIdentifier
    position: types.Position


def located(ls: MusterServer, params: AtPosition) -> tuple[Context, int] | None:
    context = ls.session.context(params.text_document.uri)
    if context is None:
        return None
    return context, ls.session.wire.offset(context.reading.text, params.position)


@contextmanager
def refusals() -> Iterator[None]:
    """Turn the core's reason for refusing into an error that the editor shows."""
    try:
        yield
    except (Refused, CannotCheck) as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None
