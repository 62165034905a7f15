"""The server put together: its start, and each request with what it waits for."""

from functools import partial
from typing import Any

from lsprotocol import types

from muster_lsp.editor import Editor, Handler
from muster_lsp.features import code_action, commands, navigation, overview, tables, versions
from muster_lsp.features.suggestions import Completer
from muster_lsp.features.writing import write
from muster_lsp.server import Json, MusterServer
from muster_lsp.session import Session
from muster_lsp.waiting import Needs, Requests
from muster_lsp.workspace import ConstraintsFiles, Workspace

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


def create_session(constraints: ConstraintsFiles) -> tuple[Session, Requests]:
    server = MusterServer()
    session = Session(Editor(server, Workspace(constraints)))
    server.feature(types.INITIALIZE)(partial(_initialize, session))
    server.feature(types.INITIALIZED)(lambda _: _ask_for_reports(session.editor))
    server.feature(types.SHUTDOWN)(lambda _: session.stop())
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(lambda it: session.saved(it.text_document.uri))
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(lambda _: session.watcher.look())
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(partial(_change_folders, session))
    # Muster has no editor settings; taking the notification keeps the log clean.
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(lambda _: None)
    return session, _requests(session)


def _requests(session: Session) -> Requests:
    editor, requests, completer = session.editor, Requests(session), Completer()
    files_found, caught_up = session.files_found, session.caught_up

    def answer(
        method: str, handler: Handler, needs: Needs = session.loaded, options: Any = None
    ) -> None:
        requests.needs[method] = needs
        editor.server.feature(method, options)(partial(handler, editor))

    def job(
        method: str, handler: Handler, needs: Needs = session.loaded, writes: bool = False
    ) -> None:
        requests.needs[method] = needs
        editor.server.feature(method)(
            partial(session.write if writes else editor.on_thread, handler)
        )

    def actions_ready() -> Any:
        return caught_up() if code_action.is_final(editor) else session.reports_taken_in()

    answer(types.TEXT_DOCUMENT_HOVER, navigation.hover)
    answer(types.TEXT_DOCUMENT_DEFINITION, navigation.definition)
    answer(types.TEXT_DOCUMENT_REFERENCES, navigation.references)
    answer(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, navigation.document_highlight)
    answer(types.TEXT_DOCUMENT_PREPARE_RENAME, navigation.prepare_rename)
    job(types.TEXT_DOCUMENT_RENAME, navigation.rename, files_found)
    answer(types.TEXT_DOCUMENT_COMPLETION, completer.completion, options=completer.OPTIONS)
    answer(types.COMPLETION_ITEM_RESOLVE, completer.resolve)
    answer(types.TEXT_DOCUMENT_CODE_ACTION, code_action.offer, actions_ready, code_action.OPTIONS)
    answer(types.CODE_ACTION_RESOLVE, code_action.resolve, caught_up)
    requests.needs[types.WORKSPACE_EXECUTE_COMMAND] = caught_up
    editor.server.command(code_action.APPLY)(lambda picked: code_action.apply(editor, picked))
    editor.server.command(code_action.TELL)(lambda message: editor.tell(message))
    answer(types.TEXT_DOCUMENT_INLAY_HINT, overview.inlay_hint)
    outline = partial(overview.document_symbol, overview.Outlines())
    answer(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, outline, options=overview.OPTIONS)
    job(types.WORKSPACE_SYMBOL, overview.workspace_symbol)
    answer("muster/newFile", commands.new_file)
    answer("muster/sheet", commands.sheet)
    answer("muster/status", commands.status)
    job("muster/catalogues", commands.catalogues, files_found)
    job("muster/exportTable", tables.export, caught_up, writes=True)
    job("muster/applyTable", tables.apply, caught_up)
    job("muster/bumpVersion", versions.bump_version, files_found)
    job("muster/changes", versions.changes, files_found)
    job("muster/release", versions.release, files_found, writes=True)
    # Digests guard it, so it needn't wait for the disk.
    job("muster/write", write, lambda: None, writes=True)
    return requests


def _initialize(session: Session, params: types.InitializeParams) -> None:
    editor, started = session.editor, session.editor.server.workspace
    editor.unit = types.PositionEncodingKind(started.position_encoding).value
    related = editor.capability("text_document.publish_diagnostics.related_information")
    editor.takes_related_information = bool(related)
    session.start()
    folders = [folder.uri for folder in params.workspace_folders or ()]
    session.change_folders(folders or filter(None, [started.root_uri]))


def _ask_for_reports(editor: Editor) -> None:
    asked: dict[str, Json] = {}
    if editor.capability("workspace.did_change_watched_files.dynamic_registration"):
        watchers = [{"globPattern": glob} for glob in _WATCHED]
        asked[types.WORKSPACE_DID_CHANGE_WATCHED_FILES] = {"watchers": watchers}
    if editor.capability("text_document.synchronization.dynamic_registration"):
        # Tables are asked for here, and not by the client, so that they get no other feature.
        incremental = types.TextDocumentSyncKind.Incremental.value
        asked[types.TEXT_DOCUMENT_DID_OPEN] = asked[types.TEXT_DOCUMENT_DID_CLOSE] = _TABLES
        asked[types.TEXT_DOCUMENT_DID_CHANGE] = _TABLES | {"syncKind": incremental}
        if editor.capability("text_document.code_action.dynamic_registration"):
            asked[types.TEXT_DOCUMENT_CODE_ACTION] = _TABLES | {"resolveProvider": True}
    if asked:
        registrations = [
            {"id": method, "method": method, "registerOptions": options}
            for method, options in asked.items()
        ]
        # Polling covers for a client that refuses, so the answer doesn't matter.
        params = {"registrations": registrations}
        editor.server.protocol.send_unanswered(types.CLIENT_REGISTER_CAPABILITY, params)


def _change_folders(session: Session, params: types.DidChangeWorkspaceFoldersParams) -> None:
    added, removed = params.event.added, params.event.removed
    session.change_folders((folder.uri for folder in added), (folder.uri for folder in removed))
