"""Each request, with its answer and what it waits for."""

from functools import partial
from typing import Any

from lsprotocol import types

from muster_lsp.dispatch import Dispatcher
from muster_lsp.editor import on_thread
from muster_lsp.features import code_action, commands, navigation, overview, tables, versions
from muster_lsp.features.suggestions import Completer
from muster_lsp.features.writing import write
from muster_lsp.handshake import APPLY, TELL
from muster_lsp.session import Session


def create_dispatcher(session: Session) -> Dispatcher:
    dispatcher, editor, completer = Dispatcher(session), session.editor, Completer()
    add, files_found, caught_up = dispatcher.add, session.watcher.look, session.watcher.caught_up

    def actions_ready() -> Any:
        return caught_up() if code_action.is_final(editor) else session.watcher.reports_taken_in()

    add(types.TEXT_DOCUMENT_HOVER, navigation.hover)
    add(types.TEXT_DOCUMENT_DEFINITION, navigation.definition)
    add(types.TEXT_DOCUMENT_REFERENCES, navigation.references)
    add(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, navigation.document_highlight)
    add(types.TEXT_DOCUMENT_PREPARE_RENAME, navigation.prepare_rename)
    add(types.TEXT_DOCUMENT_RENAME, partial(on_thread, navigation.rename), files_found)
    add(types.TEXT_DOCUMENT_COMPLETION, completer.completion)
    add(types.COMPLETION_ITEM_RESOLVE, completer.resolve)
    add(types.TEXT_DOCUMENT_CODE_ACTION, code_action.offer, actions_ready)
    add(types.CODE_ACTION_RESOLVE, code_action.resolve, caught_up)
    dispatcher.needs[types.WORKSPACE_EXECUTE_COMMAND] = caught_up
    dispatcher.fm.command(APPLY)(lambda picked: code_action.apply(editor, picked))
    dispatcher.fm.command(TELL)(lambda message: editor.tell(message))
    add(types.TEXT_DOCUMENT_INLAY_HINT, overview.inlay_hint)
    add(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, partial(overview.document_symbol, overview.Outlines()))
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
    return dispatcher
