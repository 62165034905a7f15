"""The server object, its life cycle, and the registration of its features."""

import logging
from functools import partial, reduce
from typing import Any, cast

from lsprotocol import types
from pygls.exceptions import JsonRpcException, PyglsError
from pygls.lsp.server import LanguageServer

from muster import __version__
from muster_lsp.protocol import MusterProtocol
from muster_lsp.session import Session

_WATCHED = ("**/*.json", "**/muster.toml", "**/.gitignore", "**/.git/HEAD", "**/.git/refs/**")


class MusterServer(LanguageServer):
    protocol: MusterProtocol

    def __init__(self) -> None:
        super().__init__("muster", __version__, protocol_cls=MusterProtocol)
        self.session = Session(self.protocol.send, self._warn)

    def capability(self, path: str) -> Any:
        """A client capability by its dotted path, or None."""
        return reduce(
            lambda part, name: getattr(part, name, None),
            path.split("."),
            cast(Any, self.client_capabilities),
        )

    def _warn(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def report_server_error(
        self, error: Exception, source: type[PyglsError | JsonRpcException]
    ) -> None:
        """Into the log: a pop-up at each keystroke would be worse than the fault."""
        logging.getLogger(__name__).error("%s", error)


def initialize(ls: MusterServer, params: types.InitializeParams) -> None:
    encoding = ls.workspace.position_encoding
    if encoding == types.PositionEncodingKind.Utf8:
        ls.session.wire.unit = "utf-8"
    elif encoding == types.PositionEncodingKind.Utf32:
        ls.session.wire.unit = "utf-32"
    folders = [folder.uri for folder in params.workspace_folders or ()]
    ls.session.change_folders(folders or filter(None, [ls.workspace.root_uri]))


def initialized(ls: MusterServer, params: types.InitializedParams) -> None:
    ls.session.start()
    if ls.capability("workspace.inlay_hint.refresh_support"):
        refresh = partial(ls.protocol.send_unanswered, types.WORKSPACE_INLAY_HINT_REFRESH)
        ls.session.publisher.on_repriced = refresh
    if ls.capability("workspace.did_change_watched_files.dynamic_registration"):
        registration = {
            "id": "muster-files",
            "method": types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            "registerOptions": {"watchers": [{"globPattern": glob} for glob in _WATCHED]},
        }
        # Polling covers for a client that refuses, so the answer doesn't matter.
        ls.protocol.send_unanswered(
            types.CLIENT_REGISTER_CAPABILITY, {"registrations": [registration]}
        )


def shutdown(ls: MusterServer, params: None) -> None:
    ls.session.stop()


def did_save(ls: MusterServer, params: types.DidSaveTextDocumentParams) -> None:
    ls.session.saved(params.text_document.uri)


def did_change_watched_files(ls: MusterServer, params: types.DidChangeWatchedFilesParams) -> None:
    ls.session.watcher.request()


def did_change_workspace_folders(
    ls: MusterServer, params: types.DidChangeWorkspaceFoldersParams
) -> None:
    added, removed = params.event.added, params.event.removed
    ls.session.change_folders((one.uri for one in added), (one.uri for one in removed))
    ls.session.watcher.request()


def did_change_configuration(ls: MusterServer, params: types.DidChangeConfigurationParams) -> None:
    """Muster has no editor settings; taking the notification keeps the log clean."""


def create_server() -> MusterServer:
    from muster_lsp.features import register_features

    server = MusterServer()
    server.feature(types.INITIALIZE)(initialize)
    server.feature(types.INITIALIZED)(initialized)
    server.feature(types.SHUTDOWN)(shutdown)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(did_save)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(did_change_watched_files)
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(did_change_workspace_folders)
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(did_change_configuration)
    register_features(server)
    return server
