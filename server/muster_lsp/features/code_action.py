"""Code actions. One that edits other files gets its edit only once it is picked, if possible."""

from typing import Any

import msgspec
from lsprotocol import types

from muster.assist.actions import Action, actions
from muster.errors import Refused
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json

_APPLY = "muster.applyCodeAction"
_SUPPORT = "text_document.code_action"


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
    server.editing_feature(types.TEXT_DOCUMENT_CODE_ACTION, options, lambda: _is_final(server))(
        code_action
    )
    server.editing_feature(types.CODE_ACTION_RESOLVE)(resolve)
    server.editing_requests[types.WORKSPACE_EXECUTE_COMMAND] = lambda: True
    server.command(_APPLY)(apply)


def _takes_literals(ls: MusterServer) -> bool:
    return ls.capability(f"{_SUPPORT}.code_action_literal_support") is not None


def _is_final(ls: MusterServer) -> bool:
    """Whether the editor applies the edits as they are offered, without asking again."""
    resolved = ls.capability(f"{_SUPPORT}.resolve_support.properties") or ()
    return _takes_literals(ls) and not (
        "edit" in resolved and ls.capability(f"{_SUPPORT}.data_support")
    )


def code_action(ls: MusterServer, params: types.CodeActionParams) -> list[Json]:
    session, uri = ls.session, params.text_document.uri
    context = session.context(uri)
    if context is None:
        return []
    only = [getattr(kind, "value", kind) for kind in params.context.only or ()]

    def wanted(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{one}.") for one in only)

    # By range, not by the diagnostics sent back, which may be of an older text.
    start, end = session.wire.span(context.reading.text, params.range)
    version, offered = session.workspace.version_of(context.source.path), []
    asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    for action in actions(context, start, end, wanted, asked):
        picked = _Picked(uri, version, start, end, action.title, _mark(action))
        if not _takes_literals(ls):
            offered.append({"title": action.title, "command": _APPLY, "arguments": [picked]})
            continue
        literal: Json = {"title": action.title, "kind": action.kind}
        if action.diagnostic is not None:
            literal["diagnostics"] = [session.wire.diagnostic(context.source, action.diagnostic)]
            literal["isPreferred"] = action.preferred
        if action.edits_other_files and not _is_final(ls):
            literal["data"] = picked
        else:
            try:
                literal["edit"] = session.workspace_edit(action.patches())
            except Refused:
                continue  # It must not take the other actions with it.
        offered.append(literal)
    return offered


def resolve(ls: MusterServer, action: types.CodeAction) -> Json:
    resolved = ls.protocol.as_json(action)
    return resolved if action.data is None else resolved | {"edit": _edit_for(ls, action.data)}


def apply(ls: MusterServer, picked: Any) -> None:
    """For an editor that takes commands only."""
    ls.protocol.send_unanswered(types.WORKSPACE_APPLY_EDIT, {"edit": _edit_for(ls, picked)})


def _edit_for(ls: MusterServer, data: object) -> Json:
    picked = msgspec.convert(data, _Picked)
    context = ls.session.context(picked.uri)
    if context and ls.session.workspace.version_of(context.source.path) == picked.version:
        for action in actions(context, picked.start, picked.end, lambda kind: True):
            if (action.title, _mark(action)) == (picked.title, picked.mark):
                return ls.session.workspace_edit(action.patches())
    raise Refused("The files have changed since this was offered, so ask for it again.")


def _mark(action: Action) -> int | None:
    return None if action.diagnostic is None else action.diagnostic.start
