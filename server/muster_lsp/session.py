"""One editor's session: the documents that it opens, edits, saves and closes."""

import asyncio
import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Protocol

from lsprotocol import types

from muster.assist.context import Context
from muster.errors import Refused
from muster.project.discovery import TABLE_ENDINGS
from muster.project.source import Buffer
from muster.project.writing import Patch
from muster.syntax.text import Edit, Text, apply_edits, difference
from muster.wording import quote
from muster_lsp.live_tables import OpenTable, TableContext
from muster_lsp.publisher import Publisher
from muster_lsp.watcher import Watcher
from muster_lsp.wire import ContentChange, DidChange, Json, Wire
from muster_lsp.workspace import SLOW_TO_READ, ConstraintsFiles, OpenFile, Workspace, spelled_path

_LONGEST_HOLD_SECONDS = 0.5
"""How long a newly opened file's diagnostics wait for a slow disk or git."""
_LONGEST_REQUEST_WAIT_SECONDS = 2.0


class AtPosition(Protocol):
    text_document: types.TextDocumentIdentifier
    position: types.Position


class Session:
    def __init__(
        self,
        send: Callable[[dict[str, object]], None],
        show: Callable[[str], None],
        constraints: ConstraintsFiles,
    ) -> None:
        self._show = show
        self._warned: set[str] = set()
        self.workspace = Workspace(self._warn_once, constraints)
        self.wire = Wire(self.workspace)
        self.publisher = Publisher(self.workspace, self.wire, send)
        self.watcher = Watcher(self.workspace, self.publisher, self._warned.clear)
        self.takes_versions = False
        """Whether the editor checks that an edit is for the version of a document that it has."""
        self._opening: dict[str, asyncio.Task[None]] = {}
        self._tasks: list[asyncio.Task[None]] = []

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._show(message)

    def start(self) -> None:
        if not self._tasks:
            self._tasks = [asyncio.create_task(job.run()) for job in (self.publisher, self.watcher)]
        self.watcher.request()

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def settled(self) -> None:
        """Wait, but not for long, until what the editor has reported is taken in."""
        if self._tasks and not self.watcher.idle.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self.watcher.idle.wait(), _LONGEST_REQUEST_WAIT_SECONDS)
            self.watcher.idle.set()

    async def caught_up(self) -> None:
        """Wait for a fresh look at the disk, which may have changed without the editor's word."""
        self.start()
        await self.watcher.idle.wait()

    def change_folders(self, added: Iterable[str], removed: Iterable[str] = ()) -> None:
        folders = self.workspace.folders
        for path in map(spelled_path, removed):
            folders.pop(os.path.realpath(path), None)
        for path in filter(os.path.isabs, map(spelled_path, added)):
            folders[os.path.realpath(path)] = path
        self.workspace.update_shown_paths()
        self.publisher.stale_all()

    def open(self, item: types.TextDocumentItem) -> None:
        path = self.workspace.path_of(item.uri)
        if earlier := self.workspace.opened(path):
            self.close(earlier.uri)
        is_json = item.language_id != "plaintext" and item.text.lstrip().startswith("{")
        if path.lower().endswith(TABLE_ENDINGS) and not is_json:
            self._open_table(path, item)
            return
        # Before the editor's text is read, so that memory never holds both.
        if saved := self.workspace.project_for(path).saved.get(path):
            saved.release()
        buffer = Buffer(path, item.text)
        if len(item.text) > SLOW_TO_READ and self.workspace.open:
            self._opening[item.uri] = asyncio.create_task(self._open_slowly(item, buffer))
        else:
            buffer.look_at_disk()
            self._take_in(item, buffer)

    def _open_table(self, path: str, item: types.TextDocumentItem) -> None:
        self.workspace.paths[item.uri] = path
        self.workspace.open_tables[path] = OpenTable(item.uri, item.version, Text(item.text))
        self.publisher.edited(path)
        self._hold(path)
        self.start()

    async def _open_slowly(self, item: types.TextDocumentItem, buffer: Buffer) -> None:
        """Read the file on a thread, so that typing goes on in the other files."""
        try:
            await asyncio.to_thread(buffer.look_at_disk)
            self._take_in(item, buffer)
        finally:
            del self._opening[item.uri]

    async def opened(self, except_to_type_in: object = None) -> None:
        """Wait for the files that are being opened. Typing in another file needn't."""
        if self._opening and except_to_type_in not in self.workspace.paths:
            await asyncio.wait(self._opening.values())

    def _take_in(self, item: types.TextDocumentItem, buffer: Buffer) -> None:
        path = self.workspace.paths[item.uri] = buffer.path
        project = self.workspace.project_for(path)
        project.buffers[path] = buffer
        self.workspace.open[path] = OpenFile(item.uri, item.version, buffer, project)
        self.workspace.first_sights.opened(buffer)
        self.publisher.edited(path)
        self._hold_if_ours(self.workspace.open[path])
        self.start()

    def _hold_if_ours(self, file: OpenFile) -> None:
        if not file.was_held and file.buffer.identity.kind is not None:
            file.was_held = True
            self._hold(file.buffer.path)

    def _hold(self, path: str) -> None:
        """Keep a file's diagnostics back until its project has been looked at."""
        self.publisher.held.add(path)
        asyncio.get_running_loop().call_later(_LONGEST_HOLD_SECONDS, self._release, path)
        self.watcher.request()

    def _release(self, path: str) -> None:
        self.publisher.held.discard(path)
        self.publisher.publish_edited()

    def change(self, params: DidChange) -> None:
        uri = params.text_document.uri
        path, file = self.workspace.path_of(uri), self._opened_as(uri)
        if file is None:
            return
        for edit in self._edits(file, params.content_changes):
            self.publisher.editing(path, file.text, edit)
            file.edit(edit)
        file.version = params.text_document.version
        self.watcher.last_keystroke = time.monotonic()
        self.publisher.edited(path)
        if isinstance(file, OpenFile) and file.project.discovery is None:
            self._hold_if_ours(file)

    def _edits(
        self, file: OpenFile | OpenTable, changes: Sequence[ContentChange]
    ) -> Iterable[Edit]:
        """Return the edits, each for the text that the edit before it leaves."""
        if not _run_backwards(changes):
            return (self._edit(file.text, change) for change in changes)
        # As from a formatter or many cursors: thousands of splices would each copy the text.
        edits = [self._edit(file.text, change) for change in reversed(changes)]
        return [difference(file.text.content, apply_edits(file.text.content, edits))]

    def _edit(self, text: Text, change: ContentChange) -> Edit:
        if change.range is not None:
            return Edit(*self.wire.span(text, change.range), change.text)
        return difference(text.content, change.text)

    def saved(self, uri: str) -> None:
        if file := self.workspace.open.get(self.workspace.path_of(uri)):
            file.buffer.mark_saved()
            file.buffer.look_at_disk()
            if not file.project.is_listed(file.buffer):
                self._hold(file.buffer.path)
            self.publisher.edited(file.buffer.path)
        self.watcher.request()

    def close(self, uri: str) -> None:
        path, file = self.workspace.path_of(uri), self._opened_as(uri)
        if file is None:
            return
        del self.workspace.paths[file.uri]
        self.publisher.forget(path)
        self.publisher.stale([path])
        if isinstance(file, OpenTable):
            del self.workspace.open_tables[path]
            self.publisher.stale_for_table(path)
        else:
            del file.project.buffers[path], self.workspace.open[path]
            both = filter(None, [file.buffer, file.project.saved.get(path)])
            self.publisher.stale_dependents(source.identity for source in both)
        self.watcher.request()

    def _opened_as(self, uri: str) -> OpenFile | OpenTable | None:
        """Return the open file. Of one that is open under two names, only the later is followed."""
        file = self.workspace.opened(self.workspace.path_of(uri))
        is_same = file and (uri == file.uri or spelled_path(uri) == spelled_path(file.uri))
        return file if is_same else None

    def context(self, uri: str) -> Context | None:
        found = self.workspace.find(self.workspace.path_of(uri))
        return found and Context(self.workspace.checker(*found), found[1])

    def table_at(self, uri: str) -> TableContext | None:
        workspace, path = self.workspace, self.workspace.path_of(uri)
        project = workspace.project_of_table(path)
        if project is None:
            return None
        return workspace.tables[project.root].context(workspace.linker(project), path)

    def required_context(self, uri: str) -> Context:
        context = self.context(uri)
        if context is None or context.reading.kind is None:
            raise Refused("This file is neither a catalogue nor a list.")
        return context

    def located(self, params: AtPosition) -> tuple[Context, int] | None:
        """Return the file that a request is about, and the cursor's offset in it."""
        context = self.context(params.text_document.uri)
        if context is None:
            return None
        return context, self.wire.offset(context.reading.text, params.position)

    def workspace_edit(self, patches: Iterable[Patch]) -> Json:
        """Turn patches into the protocol's edit, the only way in which the server changes files."""
        changes: list[Json] = []
        for patch in patches:
            self.require_unchanged(patch)
            uri, version = self.workspace.uri_of(patch.path), self.workspace.version_of(patch.path)
            if patch.is_new:
                if not self.takes_versions:
                    raise Refused("This editor can't make a file for Muster; use the command line.")
                changes.append({"kind": "create", "uri": uri})
            edits = [
                {"range": self.wire.range(patch.text, start, end), "newText": text}
                for start, end, text in patch.edits
            ]
            changes.append({"textDocument": {"uri": uri, "version": version}, "edits": edits})
        if self.takes_versions:
            return {"documentChanges": changes}
        return {"changes": {change["textDocument"]["uri"]: change["edits"] for change in changes}}

    def require_unchanged(self, patch: Patch) -> None:
        file, name = self.workspace.opened(patch.path), quote(os.path.basename(patch.path))
        real_paths = map(os.path.realpath, filter(os.path.isabs, self.workspace.open))
        if file is None and os.path.realpath(patch.path) in real_paths:
            raise Refused(f"{name} is open under another name, through a link; close it first.")
        if isinstance(file, OpenTable) and file.is_misread:
            raise Refused(f"{name} isn't saved as UTF-8. Reopen it in its own encoding first.")
        if not (file.text.content == patch.text.content if file else patch.is_current()):
            self.watcher.request()
            raise Refused(f"{name} has just changed; try again.")


def _run_backwards(changes: Sequence[ContentChange]) -> bool:
    """Whether there are many changes, each wholly before the last, so that none shifts another."""
    ranges = [change.range for change in changes if change.range is not None]
    return len(ranges) == len(changes) > 16 and all(
        later.end <= earlier.start for earlier, later in pairwise(ranges)
    )
