"""Code actions. One that edits other files gets its edit only once it is picked, if possible."""

from collections.abc import Callable
from functools import partial
from typing import Any

from lsprotocol import types

from muster.assist.actions import Action, actions
from muster.errors import Refused
from muster.fixes import patches_for
from muster.rules.diagnostics import File
from muster_lsp.connection import Json
from muster_lsp.editor import Editor, on_thread
from muster_lsp.features.writing import proposed, workspace_edit
from muster_lsp.handshake import APPLY, TELL

_SUPPORT = "textDocument.codeAction"

_FindActions = Callable[[int, int, Callable[[str], bool], bool], list[Action]]


def _takes_literals(editor: Editor) -> bool:
    return editor.capability(f"{_SUPPORT}.codeActionLiteralSupport") is not None


def is_final(editor: Editor) -> bool:
    """Tell whether the editor applies the edits as they are offered, without asking again."""
    resolved = editor.capability(f"{_SUPPORT}.resolveSupport.properties") or ()
    asks_again = "edit" in resolved and editor.capability(f"{_SUPPORT}.dataSupport")
    return _takes_literals(editor) and not asks_again


def offer(editor: Editor, params: types.CodeActionParams) -> list[Json]:
    subject = _subject(editor, uri := params.text_document.uri)
    takes_literals = _takes_literals(editor)
    if subject is None or not (takes_literals or editor.capability("workspace.applyEdit")):
        return []
    file, find_actions = subject
    only = params.context.only

    def wanted(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{prefix}.") for prefix in only)

    # By range, not by the diagnostics sent back, which may be of an older text.
    start, end = editor.span(file.text, params.range)
    version, offered = editor.workspace.version_of(file.path), []
    asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    for action in find_actions(start, end, wanted, asked):
        picked = [uri, version, start, end, _name(action)]
        if not takes_literals:
            offered.append({"title": action.title, "command": APPLY, "arguments": [picked]})
            continue
        literal: Json = {"title": action.title, "kind": action.kind}
        if action.diagnostic is not None:
            literal["diagnostics"] = [editor.diagnostic(file, action.diagnostic)]
            literal["isPreferred"] = action.preferred
        if action.edits_other_files and not is_final(editor):
            literal["data"] = picked
        else:
            try:
                literal |= _effect(editor, action)
            except Refused:
                continue  # It must not take the other actions with it.
        offered.append(literal)
    return offered


async def resolve(editor: Editor, offered: Json) -> Json:
    if picked := offered.get("data"):
        # What the offer rested on is remembered here, and not in a thread's copy.
        job = partial(_carried_out, _again(editor, picked))
        offered |= await on_thread(job, editor, picked)
    return offered


def _carried_out(action: Action, frozen: Editor, picked: Any) -> Json:
    if action.fix is None:
        return _effect(frozen, _again(frozen, picked))
    context = frozen.workspace.required_context(picked[0])
    patches = partial(patches_for, context.linker, context.source, action.fix, action.diagnostic)
    return _effect(frozen, action._replace(patches=patches))


def apply(editor: Editor, picked: Any) -> None:
    """Carry out an action for an editor that takes commands only."""
    action = _again(editor, picked)
    if (patches := action.patches()) and editor.capability("workspace.applyEdit"):
        edit = workspace_edit(editor, patches)
        editor.connection.ask(types.WORKSPACE_APPLY_EDIT, {"edit": edit})
    if action.outcome:
        editor.tell(action.outcome)


def _subject(editor: Editor, uri: str) -> tuple[File, _FindActions] | None:
    """Return the catalogue, list or table at a URI, and the way to its actions."""
    workspace = editor.workspace
    if context := workspace.context(uri):
        return context.source, partial(actions, context)
    project = workspace.project_of_table(path := workspace.path_of(uri))
    if project is None or not project.tables.has_read(path):
        return None
    file = project.tables.read[path].file
    fixes = partial(project.tables.actions, workspace.linker(project), path)
    return file, lambda start, end, wanted, _: fixes(start, end) if wanted("quickfix") else []


def _effect(editor: Editor, action: Action) -> Json:
    """Return the action's edit, and the command that then says what it did."""
    as_edit = proposed if action.edits_other_files else workspace_edit
    effect = {"edit": as_edit(editor, action.patches())}
    if action.outcome:
        effect["command"] = {"title": action.title, "command": TELL, "arguments": [action.outcome]}
    return effect


def _again(editor: Editor, picked: Any) -> Action:
    """Work out the action that was picked."""
    uri, version, start, end, name = picked
    subject = _subject(editor, uri)
    if subject and editor.workspace.version_of(subject[0].path) == version:
        for action in subject[1](start, end, lambda kind: True, True):
            if _name(action) == name:
                return action
    raise Refused("The files have changed since this was offered, so ask for it again.")


def _name(action: Action) -> str:
    """Two faults may have fixes of one title."""
    return f"{action.title} at {action.diagnostic and action.diagnostic.start}"
