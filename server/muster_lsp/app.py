"""The server put together: its start and stop, what the editor reports, and its features."""

import os
import re
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from pkgutil import iter_modules

from lsprotocol import types

from muster_lsp import features
from muster_lsp.live_tables import TEXT_ENDINGS
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json
from muster_lsp.workspace import ConstraintsFiles

_INCREMENTAL = types.TextDocumentSyncKind.Incremental.value
_WATCHED = (
    "**/*.{json,csv,tsv,txt,xlsx}",
    "**/muster.toml",
    "**/.gitignore",
    "**/.git/HEAD",
    "**/.git/refs/**",
)


def create_server(constraints: ConstraintsFiles) -> MusterServer:
    server = MusterServer(constraints)
    server.feature(types.INITIALIZE)(initialize)
    server.feature(types.INITIALIZED)(initialized)
    server.feature(types.SHUTDOWN)(shutdown)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(did_save)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(did_change_watched_files)
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(did_change_workspace_folders)
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(did_change_configuration)
    for module in iter_modules(features.__path__, f"{features.__name__}."):
        if not module.name.endswith(".common"):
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
    ls.session.takes_versions = bool(ls.capability("workspace.workspace_edit.document_changes"))
    folders = [folder.uri for folder in params.workspace_folders or ()]
    ls.session.change_folders(folders or filter(None, [ls.workspace.root_uri]))


def initialized(ls: MusterServer, params: types.InitializedParams) -> None:
    ls.session.start()
    if ls.capability("workspace.inlay_hint.refresh_support"):
        refresh = partial(ls.protocol.send_unanswered, types.WORKSPACE_INLAY_HINT_REFRESH)
        ls.session.publisher.on_repriced = refresh
    if ls.capability("workspace.did_change_watched_files.dynamic_registration"):
        watchers = [{"globPattern": glob} for glob in _WATCHED]
        _ask_for(ls, "files", {types.WORKSPACE_DID_CHANGE_WATCHED_FILES: {"watchers": watchers}})
    if ls.capability("text_document.synchronization.dynamic_registration"):
        ls.session.watcher.on_tables = partial(_ask_for_tables, ls, set())


def _ask_for_tables(ls: MusterServer, asked: set[str], paths: list[str]) -> None:
    """Have the editor send the tables as they are typed, and no other text or CSV file."""
    names = {os.path.basename(path) for path in paths if path.lower().endswith(TEXT_ENDINGS)}
    for name in sorted(names - asked):
        asked.add(name)
        pattern = "**/" + re.sub(r"[][{}*]", "?", name)
        files: Json = {"documentSelector": [{"scheme": "file", "pattern": pattern}]}
        methods = {
            types.TEXT_DOCUMENT_DID_OPEN: files,
            types.TEXT_DOCUMENT_DID_CHANGE: files | {"syncKind": _INCREMENTAL},
            types.TEXT_DOCUMENT_DID_CLOSE: files,
            types.TEXT_DOCUMENT_CODE_ACTION: files | {"resolveProvider": True},
        }
        _ask_for(ls, name, methods)


def _ask_for(ls: MusterServer, name: str, methods: Mapping[str, Json]) -> None:
    """Register with the editor. Polling covers for a refusal, so the answer doesn't matter."""
    registrations = [
        {"id": f"{method} {name}", "method": method, "registerOptions": options}
        for method, options in methods.items()
    ]
    ls.protocol.send_unanswered(types.CLIENT_REGISTER_CAPABILITY, {"registrations": registrations})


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
    ls.session.change_folders((folder.uri for folder in added), (folder.uri for folder in removed))
    ls.session.watcher.request()


def did_change_configuration(ls: MusterServer, params: types.DidChangeConfigurationParams) -> None:
    """Muster has no editor settings; taking the notification keeps the log clean."""
