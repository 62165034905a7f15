"""The request behind a list's preview."""

from typing import Any

from muster.errors import Refused
from muster.sheets.content import sheet_of_file
from muster.sheets.formats import as_html
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json


def register(server: MusterServer) -> None:
    server.feature("muster/sheet")(sheet)


def sheet(ls: MusterServer, params: Any) -> Json:
    context = ls.session.required_context(params.uri)
    if context.reading.kind != "list":
        raise Refused("Only an army list can be shown as a sheet.")
    checker, source = context.checker, context.source
    return {"html": as_html([sheet_of_file(checker, source, checker.diagnose(source))])}
