"""Turning patches into edits. For our extension, the server itself writes the closed files.

An editor would load, edit and save each of them, which takes many times as long.
"""

import os
from collections.abc import Iterable, Sequence
from hashlib import sha256
from operator import itemgetter
from typing import Any

from muster.errors import Refused
from muster.project.paths import shown
from muster.project.source import Buffer, Source
from muster.project.writing import Patch, write_patches
from muster.syntax.text import Edit
from muster.wording import quote
from muster_lsp.connection import Json
from muster_lsp.editor import Editor
from muster_lsp.live_tables import OpenTable


def workspace_edit(editor: Editor, patches: Iterable[Patch]) -> Json:
    workspace = editor.workspace
    takes_versions = editor.capability("workspace.workspaceEdit.documentChanges")
    operations = editor.capability("workspace.workspaceEdit.resourceOperations") or ()
    changes: list[Json] = []
    for patch in patches:
        _require_unchanged(editor, patch)
        uri, version = workspace.uri_of(patch.path), workspace.version_of(patch.path)
        if patch.is_new:
            if not (takes_versions and "create" in operations):
                raise Refused("This editor can't make a file for Muster; use the command line.")
            changes.append({"kind": "create", "uri": uri})
        edits = [
            {"range": editor.range(patch.text, start, end), "newText": text}
            for start, end, text in patch.edits
        ]
        changes.append({"textDocument": {"uri": uri, "version": version}, "edits": edits})
    if takes_versions:
        return {"documentChanges": changes}
    return {"changes": {change["textDocument"]["uri"]: change["edits"] for change in changes}}


def _require_unchanged(editor: Editor, patch: Patch) -> None:
    workspace = editor.workspace
    editor.edited.add(patch.path)
    file, name = workspace.opened(patch.path), quote(shown(patch.path))
    real_paths = map(os.path.realpath, filter(os.path.isabs, workspace.open))
    if file is None and os.path.realpath(patch.path) in real_paths:
        raise Refused(f"{name} is open under another name, through a link; close it first.")
    if isinstance(file, OpenTable) and file.typed is None:
        raise Refused(f"{name} isn't saved as UTF-8. Reopen it in its own encoding first.")
    if not (file.text.content == patch.text.content if file else patch.is_current()):
        raise Refused(f"{name} has just changed; try again.")


def proposed(editor: Editor, patches: Sequence[Patch]) -> Json | None:
    """Return the patches as changes for `muster/write`, or for other editors, as their edit."""
    if patches and editor.is_our_extension:
        return {"fileChanges": [_change(editor, patch) for patch in patches]}
    return workspace_edit(editor, patches) if patches else None


def _change(editor: Editor, patch: Patch) -> Json:
    """Return a patch in the form that the extension keeps, to have it made or undone later.

    Each edit is an offset in the earlier text, what stood there, and what stands there after.
    """
    old, edits = patch.text.content, sorted(patch.edits, key=itemgetter(0, 1))
    return {
        "uri": editor.workspace.uri_of(patch.path),
        "before": None if patch.is_new else _digest(old),
        "after": _digest(patch.content),
        "edits": [(start, old[start:end], new) for start, end, new in edits],
    }


def write(editor: Editor, params: Any) -> Json:
    """Make or undo all of the changes or none, and return the edit that is left to the editor.

    That is for the open files, or without `save`, for all. A file that is as wanted is skipped.
    """
    patches = [patch for change in params.changes if (patch := _patch(editor, change, params.undo))]
    closed = [each for each in patches if params.save and not editor.workspace.opened(each.path)]
    for patch in closed:
        _require_unchanged(editor, patch)
    edit = workspace_edit(editor, [patch for patch in patches if patch not in closed])
    write_patches(closed)
    editor.edited.clear()  # If its edit is outdated, the extension must still hear of the rest.
    return edit


def _patch(editor: Editor, change: Any, undo: bool) -> Patch | None:
    path = editor.workspace.path_of(change.uri)
    if change.before is None and not undo:
        return Patch.new_file(path, change.edits[0][2])
    file = editor.workspace.opened(path) or Source(path)
    # As a buffer, the text needn't be parsed to be patched.
    source = Buffer(path, file.text.content)
    source.encoding_fault = file.encoding_fault if isinstance(file, Source) else None
    old, new = (change.after, change.before) if undo else (change.before, change.after)
    found = _digest(source.text.content)
    if found not in (old, new):
        raise Refused(f"{shown(path)} has been edited meanwhile, so nothing was changed.")
    # The editor removes a new file itself, along with its tab.
    if new in (found, None):
        return None
    edits, shift = [], 0
    for start, was, now in change.edits:
        undone = Edit(start + shift, start + shift + len(now), was)
        edits.append(undone if undo else Edit(start, start + len(was), now))
        shift += len(now) - len(was)
    return Patch(source, edits)


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()
