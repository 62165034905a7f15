"""The requests behind Export Table and Apply Table."""

from muster_lsp.server import MusterServer


def register(server: MusterServer) -> None:
    pass
