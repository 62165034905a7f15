"""Putting the server together."""

from muster_lsp import lifecycle
from muster_lsp.features import (
    code_action,
    completion,
    files,
    hover,
    inlay_hint,
    navigation,
    outline,
    rename,
    sheet,
    tables,
    versions,
)
from muster_lsp.server import MusterServer


def create_server(constraints_path: str | None) -> MusterServer:
    server = MusterServer(constraints_path)
    for module in (
        lifecycle,
        code_action,
        completion,
        files,
        hover,
        inlay_hint,
        navigation,
        outline,
        rename,
        sheet,
        tables,
        versions,
    ):
        module.register(server)
    return server
