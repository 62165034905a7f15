"""The server put together: its start and stop, what the editor reports, and its features."""

from functools import partial
from importlib import import_module
from pkgutil import iter_modules

from lsprotocol import types

from muster_lsp import features
from muster_lsp.features.writing import takes_file_changes
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json
from muster_lsp.workspace import ConstraintsFiles

_TABLES: Json = {
    "documentSelector": [
        {"scheme": "file", "pattern": "**/*.{csv,CSV,tsv,TSV}"},
        {"scheme": "file", "pattern": "**/*.{txt,TXT}", "language": "plaintext"},
    ]
}
_WATCHED = (
    "**/*.{json,csv,tsv,txt,xlsx}",
    "**/muster.toml",
    "**/.gitignore",
    "**/.git/HEAD",
    "**/.git/refs/**",
)


def create_server(constraints: ConstraintsFiles) -> MusterServer:
    server = MusterServer(constraints)
    session = server.session
    server.feature(types.INITIALIZE)(initialize)
    server.feature(types.INITIALIZED)(initialized)
    server.feature(types.SHUTDOWN)(lambda _: session.stop())
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(
        lambda saved: session.saved(saved.text_document.uri)
    )
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(lambda _: session.watcher.look())
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(did_change_workspace_folders)
    # Muster has no editor settings; taking the notification keeps the log clean.
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(lambda _: None)
    for module in iter_modules(features.__path__, f"{features.__name__}."):
        import_module(module.name).register(server)
    return server


def initialize(ls: MusterServer, params: types.InitializeParams) -> None:
    encoding = ls.workspace.position_encoding
    if encoding == types.PositionEncodingKind.Utf8:
        ls.session.wire.unit = "utf-8"
    elif encoding == types.PositionEncodingKind.Utf32:
        ls.session.wire.unit = "utf-32"
    related = ls.capability("text_document.publish_diagnostics.related_information")
    ls.session.wire.takes_related_information = bool(related)
    ls.session.start()
    folders = [folder.uri for folder in params.workspace_folders or ()]
    ls.session.change_folders(folders or filter(None, [ls.workspace.root_uri]))


def initialized(ls: MusterServer, params: types.InitializedParams) -> None:
    if ls.capability("workspace.inlay_hint.refresh_support"):
        refresh = partial(ls.protocol.send_unanswered, types.WORKSPACE_INLAY_HINT_REFRESH)
        ls.session.publisher.on_repriced = refresh
    if takes_file_changes(ls):
        # A sheet or a total may have changed, though no diagnostic has.
        checked: Json = {"method": "muster/checked", "params": {}}
        ls.session.publisher.on_all_checked = partial(ls.protocol.send, checked)
    asked: dict[str, Json] = {}
    if ls.capability("workspace.did_change_watched_files.dynamic_registration"):
        watchers = [{"globPattern": glob} for glob in _WATCHED]
        asked[types.WORKSPACE_DID_CHANGE_WATCHED_FILES] = {"watchers": watchers}
    if ls.capability("text_document.synchronization.dynamic_registration"):
        # Tables are asked for here, and not by the client, so that they get no other feature.
        incremental = types.TextDocumentSyncKind.Incremental.value
        asked[types.TEXT_DOCUMENT_DID_OPEN] = asked[types.TEXT_DOCUMENT_DID_CLOSE] = _TABLES
        asked[types.TEXT_DOCUMENT_DID_CHANGE] = _TABLES | {"syncKind": incremental}
        if ls.capability("text_document.code_action.dynamic_registration"):
            asked[types.TEXT_DOCUMENT_CODE_ACTION] = _TABLES | {"resolveProvider": True}
    if asked:
        registrations = [
            {"id": method, "method": method, "registerOptions": options}
            for method, options in asked.items()
        ]
        # Polling covers for a client that refuses, so the answer doesn't matter.
        ls.protocol.send_unanswered(
            types.CLIENT_REGISTER_CAPABILITY, {"registrations": registrations}
        )


def did_change_workspace_folders(
    ls: MusterServer, params: types.DidChangeWorkspaceFoldersParams
) -> None:
    added, removed = params.event.added, params.event.removed
    ls.session.change_folders((folder.uri for folder in added), (folder.uri for folder in removed))
