"""The server put together: its start, and each request with what it waits for."""

from functools import partial
from typing import Any

from lsprotocol import types

from muster_lsp.editor import Editor, on_thread
from muster_lsp.features import code_action, commands, navigation, overview, tables, versions
from muster_lsp.features.suggestions import Completer
from muster_lsp.features.writing import write
from muster_lsp.routing import Router
from muster_lsp.server import Json, MusterServer
from muster_lsp.session import Session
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


def create_router(constraints: ConstraintsFiles) -> Router:
    server = MusterServer()
    session = Session(Editor(server, Workspace(constraints)))
    server.feature(types.INITIALIZE)(partial(_initialize, session))
    server.feature(types.INITIALIZED)(lambda _: _ask_for_reports(session.editor))
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(lambda it: session.saved(it.text_document.uri))
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(lambda _: session.watcher.look())
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(
        lambda it: session.change_folders(it.event.added, it.event.removed)
    )
    # Muster has no editor settings; taking the notification keeps the log clean.
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(lambda _: None)
    _add_requests(router := Router(session))
    return router


def _add_requests(router: Router) -> None:
    add, session, editor, completer = router.add, router.session, router.session.editor, Completer()
    files_found, caught_up = session.watcher.look, session.watcher.caught_up

    def actions_ready() -> Any:
        return caught_up() if code_action.is_final(editor) else session.watcher.reports_taken_in()

    add(types.TEXT_DOCUMENT_HOVER, navigation.hover)
    add(types.TEXT_DOCUMENT_DEFINITION, navigation.definition)
    add(types.TEXT_DOCUMENT_REFERENCES, navigation.references)
    add(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, navigation.document_highlight)
    add(types.TEXT_DOCUMENT_PREPARE_RENAME, navigation.prepare_rename)
    add(types.TEXT_DOCUMENT_RENAME, partial(on_thread, navigation.rename), files_found)
    add(types.TEXT_DOCUMENT_COMPLETION, completer.completion, options=completer.OPTIONS)
    add(types.COMPLETION_ITEM_RESOLVE, completer.resolve)
    add(types.TEXT_DOCUMENT_CODE_ACTION, code_action.offer, actions_ready, code_action.OPTIONS)
    add(types.CODE_ACTION_RESOLVE, code_action.resolve, caught_up)
    router.needs[types.WORKSPACE_EXECUTE_COMMAND] = caught_up
    editor.server.command(code_action.APPLY)(lambda picked: code_action.apply(editor, picked))
    editor.server.command(code_action.TELL)(lambda message: editor.tell(message))
    add(types.TEXT_DOCUMENT_INLAY_HINT, overview.inlay_hint)
    outline = partial(overview.document_symbol, overview.Outlines())
    add(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, outline, options=types.DocumentSymbolOptions("Muster"))
    add(types.WORKSPACE_SYMBOL, partial(on_thread, overview.workspace_symbol))
    add("muster/newFile", commands.new_file)
    add("muster/sheet", commands.sheet)
    add("muster/status", commands.status)
    add("muster/catalogues", partial(on_thread, commands.catalogues), files_found)
    add("muster/exportTable", partial(session.write, tables.export), caught_up)
    add("muster/applyTable", partial(on_thread, tables.apply), caught_up)
    add("muster/bumpVersion", partial(on_thread, versions.bump_version), files_found)
    add("muster/changes", partial(on_thread, versions.changes), files_found)
    add("muster/release", partial(session.write, versions.release), files_found)
    # Digests guard it, so it needn't wait for the disk.
    add("muster/write", partial(session.write, write), lambda: None)


def _initialize(session: Session, params: types.InitializeParams) -> None:
    editor, started = session.editor, session.editor.server.workspace
    editor.unit = types.PositionEncodingKind(started.position_encoding).value
    related = editor.capability("text_document.publish_diagnostics.related_information")
    editor.takes_related_information = bool(related)
    session.watcher.start()
    root = [types.WorkspaceFolder(started.root_uri, "")] if started.root_uri else []
    session.change_folders(params.workspace_folders or root)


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
        methods = [{"id": it, "method": it, "registerOptions": asked[it]} for it in asked]
        params = {"registrations": methods}
        # Polling covers for a client that refuses, so the answer doesn't matter.
        editor.server.protocol.send_unanswered(types.CLIENT_REGISTER_CAPABILITY, params)
