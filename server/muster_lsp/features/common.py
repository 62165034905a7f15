"""What most handlers start with."""

from muster.assist.context import Context
from muster_lsp.server import MusterServer
from muster_lsp.session import AtPosition as AtPosition


def located(ls: MusterServer, params: AtPosition) -> tuple[Context, int] | None:
    return ls.session.located(params)


def required_context(ls: MusterServer, uri: str) -> Context:
    return ls.session.required_context(uri)
