"""Turning patches into edits. For our extension, the server itself writes the closed files.

An editor would load, edit and save each of them, which takes many times as long.
"""

import os
from collections.abc import Iterable, Iterator
from hashlib import sha256
from operator import itemgetter
from typing import Any

import msgspec

from muster.errors import Refused
from muster.project.paths import shown
from muster.project.source import Buffer, Source
from muster.project.writing import Patch, write_patches
from muster.syntax.text import Edit
from muster.wording import quote
from muster_lsp.live_tables import OpenTable
from muster_lsp.server import ContentModified, MusterServer
from muster_lsp.wire import Json


class FileChange(msgspec.Struct):
    """A patch that the editor keeps, to have it made or undone later."""

    uri: str
    before: str | None
    """The digest of the text that it is for, or None for a new file."""
    after: str
    edits: list[tuple[int, str, str]]
    """In order: an offset in the earlier text, what stood there, and what stands there after."""

    def made(self) -> Iterator[Edit]:
        return (Edit(start, start + len(old), new) for start, old, new in self.edits)

    def undone(self) -> Iterator[Edit]:
        shift = 0
        for start, old, new in self.edits:
            yield Edit(start + shift, start + shift + len(new), old)
            shift += len(new) - len(old)


def register(server: MusterServer) -> None:
    # Digests guard it, so it needn't wait for the disk.
    server.waiting_feature("muster/write", lambda: None)(write)


def workspace_edit(ls: MusterServer, patches: Iterable[Patch]) -> Json:
    workspace, wire = ls.session.workspace, ls.session.wire
    takes_versions = ls.capability("workspace.workspace_edit.document_changes")
    operations = ls.capability("workspace.workspace_edit.resource_operations") or ()
    changes: list[Json] = []
    for patch in patches:
        _require_unchanged(ls, patch)
        uri, version = workspace.uri_of(patch.path), workspace.version_of(patch.path)
        if patch.is_new:
            if not (takes_versions and "create" in operations):
                raise Refused("This editor can't make a file for Muster; use the command line.")
            changes.append({"kind": "create", "uri": uri})
        edits = [
            {"range": wire.range(patch.text, start, end), "newText": text}
            for start, end, text in patch.edits
        ]
        changes.append({"textDocument": {"uri": uri, "version": version}, "edits": edits})
    if takes_versions:
        return {"documentChanges": changes}
    return {"changes": {change["textDocument"]["uri"]: change["edits"] for change in changes}}


def _require_unchanged(ls: MusterServer, patch: Patch) -> None:
    workspace = ls.session.workspace
    file, name = workspace.opened(patch.path), quote(shown(patch.path))
    real_paths = map(os.path.realpath, filter(os.path.isabs, workspace.open))
    if file is None and os.path.realpath(patch.path) in real_paths:
        raise Refused(f"{name} is open under another name, through a link; close it first.")
    if isinstance(file, OpenTable) and file.typed is None:
        raise Refused(f"{name} isn't saved as UTF-8. Reopen it in its own encoding first.")
    if file and file.text.content != patch.text.content:
        raise ContentModified(f"{name} has just changed; try again.")
    if not (file or patch.is_current()):
        ls.session.watcher.look()
        raise Refused(f"{name} has just changed; try again.")


def takes_file_changes(ls: MusterServer) -> bool:
    return bool(ls.capability("experimental.muster_file_changes"))


def proposed(ls: MusterServer, patches: Iterable[Patch]) -> Json:
    """Return the patches as changes for `muster/write`, or for other editors, as their edit."""
    if not takes_file_changes(ls):
        return workspace_edit(ls, patches)
    return {"fileChanges": [_change(ls, patch) for patch in patches]}


def _change(ls: MusterServer, patch: Patch) -> FileChange:
    old, edits = patch.text.content, sorted(patch.edits, key=itemgetter(0, 1))
    return FileChange(
        ls.session.workspace.uri_of(patch.path),
        None if patch.is_new else _digest(old),
        _digest(patch.content),
        [(start, old[start:end], new) for start, end, new in edits],
    )


def write(ls: MusterServer, params: Any) -> Json:
    """Make or undo all of the changes or none, and return the edit that is left to the editor.

    That is for the open files, or without `save`, for all. A file that is as wanted is skipped.
    """
    session = ls.session
    changes = [FileChange(each.uri, each.before, each.after, each.edits) for each in params.changes]
    patches = [patch for change in changes if (patch := _patch(ls, change, params.undo))]
    closed = [each for each in patches if params.save and not session.workspace.opened(each.path)]
    for patch in closed:
        _require_unchanged(ls, patch)
    edit = workspace_edit(ls, [patch for patch in patches if patch not in closed])
    write_patches(closed)
    session.watcher.look()
    return edit


def _patch(ls: MusterServer, change: FileChange, undo: bool) -> Patch | None:
    path = ls.session.workspace.path_of(change.uri)
    if change.before is None and not undo:
        return Patch.new_file(path, change.edits[0][2])
    file = ls.session.workspace.opened(path) or Source(path)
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
    return Patch(source, list(change.undone() if undo else change.made()))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()
