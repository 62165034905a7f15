"""Code actions. One that edits other files gets its edit only once it is picked, if possible."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from lsprotocol import types

from muster.assist.actions import Action, actions
from muster.errors import Refused
from muster.rules.diagnostics import File
from muster_lsp.features.writing import proposed, workspace_edit
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json

_APPLY = "muster.applyCodeAction"
_TELL = "muster.tell"
_SUPPORT = "text_document.code_action"

_FindActions = Callable[[int, int, Callable[[str], bool], bool], list[Action]]


class _Picked(msgspec.Struct):
    """All that it takes to work an action out again."""

    uri: str
    version: int | None
    start: int
    end: int
    title: str
    mark: int | None
    """Where its diagnostic starts, since two faults may have fixes of one title."""


def register(server: MusterServer) -> None:
    kinds = [types.CodeActionKind.QuickFix, types.CodeActionKind.SourceFixAll]
    options = types.CodeActionOptions(code_action_kinds=kinds, resolve_provider=True)
    session = server.session
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)(code_action)
    server.needs[types.TEXT_DOCUMENT_CODE_ACTION] = lambda: (
        session.caught_up() if _is_final(server) else session.reports_taken_in()
    )
    server.waiting_feature(types.CODE_ACTION_RESOLVE, session.caught_up)(resolve)
    server.needs[types.WORKSPACE_EXECUTE_COMMAND] = session.caught_up
    server.command(_APPLY)(apply)
    server.command(_TELL)(tell)


def _takes_literals(ls: MusterServer) -> bool:
    return ls.capability(f"{_SUPPORT}.code_action_literal_support") is not None


def _is_final(ls: MusterServer) -> bool:
    """Tell whether the editor applies the edits as they are offered, without asking again."""
    resolved = ls.capability(f"{_SUPPORT}.resolve_support.properties") or ()
    return _takes_literals(ls) and not (
        "edit" in resolved and ls.capability(f"{_SUPPORT}.data_support")
    )


def code_action(ls: MusterServer, params: types.CodeActionParams) -> list[Json]:
    session, uri = ls.session, params.text_document.uri
    subject = _subject(ls, uri)
    if subject is None or not (_takes_literals(ls) or ls.capability("workspace.apply_edit")):
        return []
    file, find_actions = subject
    only = [getattr(kind, "value", kind) for kind in params.context.only or ()]

    def wanted(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{prefix}.") for prefix in only)

    # By range, not by the diagnostics sent back, which may be of an older text.
    start, end = session.wire.span(file.text, params.range)
    version, offered = session.workspace.version_of(file.path), []
    asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    for action in find_actions(start, end, wanted, asked):
        picked = _Picked(uri, version, start, end, action.title, _mark(action))
        if not _takes_literals(ls):
            offered.append({"title": action.title, "command": _APPLY, "arguments": [picked]})
            continue
        literal: Json = {"title": action.title, "kind": action.kind}
        if action.diagnostic is not None:
            literal["diagnostics"] = [session.wire.diagnostic(file, action.diagnostic)]
            literal["isPreferred"] = action.preferred
        if action.edits_other_files and not _is_final(ls):
            literal["data"] = picked
        else:
            try:
                literal |= _effect(ls, action)
            except Refused:
                continue  # It must not take the other actions with it.
        offered.append(literal)
    return offered


def resolve(ls: MusterServer, action: types.CodeAction) -> Json:
    resolved = ls.protocol.as_json(action)
    return resolved if action.data is None else resolved | _effect(ls, _again(ls, action.data))


def apply(ls: MusterServer, picked: Any) -> None:
    """Carry out an action for an editor that takes commands only."""
    action = _again(ls, picked)
    if (patches := action.patches()) and ls.capability("workspace.apply_edit"):
        edit = workspace_edit(ls, patches)
        ls.protocol.send_unanswered(types.WORKSPACE_APPLY_EDIT, {"edit": edit})
    if action.outcome:
        ls.tell(action.outcome)


def tell(ls: MusterServer, message: str) -> None:
    ls.tell(message)


def _subject(ls: MusterServer, uri: str) -> tuple[File, _FindActions] | None:
    """Return the catalogue, list or table at a URI, and the way to its actions."""
    workspace = ls.session.workspace
    if context := workspace.context(uri):
        return context.source, partial(actions, context)
    project = workspace.project_of_table(path := workspace.path_of(uri))
    if project is None or not project.tables.has_read(path):
        return None
    fixes = partial(project.tables.actions, workspace.linker(project), path)
    return (
        project.tables.read[path].file,
        lambda start, end, wanted, _: fixes(start, end) if wanted("quickfix") else [],
    )


def _effect(ls: MusterServer, action: Action) -> Json:
    """Return the action's edit, and the command that then says what it did."""
    as_edit = proposed if action.edits_other_files else workspace_edit
    effect = {"edit": as_edit(ls, action.patches())}
    if action.outcome:
        effect["command"] = {"title": action.title, "command": _TELL, "arguments": [action.outcome]}
    return effect


def _again(ls: MusterServer, data: object) -> Action:
    """Work out the action that was picked."""
    picked = msgspec.convert(data, _Picked)
    subject = _subject(ls, picked.uri)
    if subject and ls.session.workspace.version_of(subject[0].path) == picked.version:
        for action in subject[1](picked.start, picked.end, lambda kind: True, True):
            if (action.title, _mark(action)) == (picked.title, picked.mark):
                return action
    raise Refused("The files have changed since this was offered, so ask for it again.")


def _mark(action: Action) -> int | None:
    return None if action.diagnostic is None else action.diagnostic.start
