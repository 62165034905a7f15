"""The requests behind a list's preview."""

from muster_lsp.server import MusterServer


def register(server: MusterServer) -> None:
    pass
