"""The start of a session: what the editor and the server tell each other that they can do."""

from typing import get_args

from pygls.uris import from_fs_path

from muster import __version__
from muster.assist.actions import ActionKind
from muster.syntax.text import ColumnUnit
from muster_lsp.connection import Json
from muster_lsp.editor import Editor
from muster_lsp.session import Session

APPLY, TELL = "muster.applyCodeAction", "muster.tell"

_INCREMENTAL = 2
_PROVIDED = "hover", "definition", "references", "documentHighlight", "inlayHint", "workspaceSymbol"
_CAPABILITIES: Json = {f"{feature}Provider": True for feature in _PROVIDED} | {
    "textDocumentSync": {"openClose": True, "change": _INCREMENTAL, "save": True},
    "completionProvider": {"triggerCharacters": ['"', "{"], "resolveProvider": True},
    "documentSymbolProvider": {"label": "Muster"},
    "codeActionProvider": {"codeActionKinds": get_args(ActionKind), "resolveProvider": True},
    "executeCommandProvider": {"commands": [APPLY, TELL]},
    "workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}},
}
_TABLES: Json = {
    "documentSelector": [
        {"scheme": "file", "pattern": "**/*.{csv,CSV,tsv,TSV}"},
        {"scheme": "file", "pattern": "**/*.{txt,TXT}", "language": "plaintext"},
    ]
}
_WATCHED = "*.{json,csv,tsv,txt,xlsx}", "muster.toml", ".gitignore", ".git/HEAD", ".git/refs/**"


def initialize(session: Session, params: Json) -> Json:
    editor, path = session.editor, params.get("rootPath")
    editor.capabilities, editor.process_id = params["capabilities"], params.get("processId")
    offered = editor.capability("general.positionEncodings") or ()
    editor.unit = next((unit for unit in offered if unit in get_args(ColumnUnit)), "utf-16")
    root = params.get("rootUri") or (path and from_fs_path(path))
    session.change_folders(params.get("workspaceFolders") or ([{"uri": root}] if root else []))
    session.watcher.start()
    prepares = editor.capability("textDocument.rename.prepareSupport")
    rename = {"prepareProvider": True} if prepares else True
    capabilities = _CAPABILITIES | {"positionEncoding": editor.unit, "renameProvider": rename}
    return {"capabilities": capabilities, "serverInfo": {"name": "muster", "version": __version__}}


def ask_for_reports(editor: Editor) -> None:
    asked: dict[str, Json] = {}
    if editor.capability("workspace.didChangeWatchedFiles.dynamicRegistration"):
        watchers = [{"globPattern": f"**/{glob}"} for glob in _WATCHED]
        asked["workspace/didChangeWatchedFiles"] = {"watchers": watchers}
    if editor.capability("textDocument.synchronization.dynamicRegistration"):
        # Tables are asked for here, and not by the client, so that they get no other feature.
        asked["textDocument/didOpen"] = asked["textDocument/didClose"] = _TABLES
        asked["textDocument/didChange"] = _TABLES | {"syncKind": _INCREMENTAL}
        if editor.capability("textDocument.codeAction.dynamicRegistration"):
            asked["textDocument/codeAction"] = _TABLES | {"resolveProvider": True}
    if asked:
        methods = [{"id": it, "method": it, "registerOptions": asked[it]} for it in asked]
        # Polling covers for a client that refuses, so the answer doesn't matter.
        editor.connection.ask("client/registerCapability", {"registrations": methods})
