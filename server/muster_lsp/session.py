"""One editor's session: the documents that it opens, edits, saves and closes."""

import asyncio
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from typing import Any

from msgspec import Struct, convert

from muster.project.discovery import TABLE_ENDINGS
from muster.project.source import Buffer
from muster.syntax.text import Edit, Text, apply_edits, difference
from muster_lsp.connection import Json
from muster_lsp.editor import Editor, Handler, Range, on_thread
from muster_lsp.live_tables import OpenTable
from muster_lsp.publisher import Publisher
from muster_lsp.watcher import Watcher
from muster_lsp.workspace import OpenFile, spelled_path

_LONGEST_LOADING_SECONDS = 2.0
"""After that, requests that only read are answered from what is known."""


class _Change(Struct, gc=False):
    text: str
    range: Range | None = None


class Session:
    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.workspace = editor.workspace
        self.publisher = Publisher(editor)
        self.watcher = Watcher(editor, self.publisher)
        self.writer = ThreadPoolExecutor(1)
        self._loading: asyncio.Task[Any] | None = None

    async def write(self, job: Handler, editor: Editor, params: Any) -> Any:
        """Run a job that writes files, in its turn. It can't be stopped, so isn't cancelled."""
        running = asyncio.create_task(on_thread(job, editor, params, self.writer))
        while not running.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([running])
        self.watcher.look()
        return running.result()

    def loaded(self) -> asyncio.Future[Any] | None:
        """Return the finding of the projects that the editor has just opened, until it ends."""
        return self._loading if self._loading and not self._loading.done() else None

    def _load_projects(self) -> None:
        look = asyncio.wait([self.watcher.look()], timeout=_LONGEST_LOADING_SECONDS)
        self._loading = asyncio.create_task(look)

    def change_folders(self, added: Sequence[Json], removed: Sequence[Json] = ()) -> None:
        gone = {os.path.realpath(spelled_path(folder["uri"])) for folder in removed}
        kept = {path: own for path, own in self.workspace.folders.items() if path not in gone}
        new = filter(os.path.isabs, (spelled_path(folder["uri"]) for folder in added))
        self.workspace.folders = kept | {os.path.realpath(path): path for path in new}
        self.publisher.stale_all()
        self._load_projects()

    def open(self, uri: str, version: int, language: str, text: str) -> None:
        path = self.workspace.path_of(uri)
        if earlier := self.workspace.opened(path):
            self.close(earlier.uri)
        self.workspace.paths[uri] = path
        self._load_projects()
        is_json = language != "plaintext" and text.lstrip().startswith("{")
        if path.lower().endswith(TABLE_ENDINGS) and not is_json:
            self.workspace.open_tables[path] = OpenTable(uri, version, Text(text))
            self.publisher.hold(path, self.watcher.look())
            return
        project = self.workspace.project_for(path)
        # Before the editor's text is read, so that memory never holds both.
        if saved := project.saved.get(path):
            saved.release()
        buffer = project.buffers[path] = Buffer(path, text)
        self.workspace.open[path] = OpenFile(uri, version, buffer, project)
        buffer.look_at_disk()
        if buffer.identity.kind is None:
            self.publisher.edited(path)
        else:
            self.publisher.hold(path, self.watcher.caught_up())

    def change(self, uri: str, version: int, changes: list[Json]) -> None:
        path, file = self.workspace.path_of(uri), self._opened_as(uri)
        if file is None:
            return
        for edit in self._edits(file, convert(changes, list[_Change])):
            if isinstance(file, OpenFile):
                self.publisher.editing(path, file.text, edit)
                file.buffer.document.edit(edit)
            else:
                file.text = file.text.edited(edit)
        file.version = version
        self.publisher.edited(path)
        self.watcher.tables_wanted.set()
        if isinstance(file, OpenFile) and file.project.discovery is None and file.needs_project:
            self.watcher.look()

    def _edits(self, file: OpenFile | OpenTable, changes: Sequence[_Change]) -> Iterable[Edit]:
        """Return the edits, each for the text that the edit before it leaves."""
        if not _run_backwards(changes):
            return (self._edit(file.text, change) for change in changes)
        # As from a formatter or many cursors: thousands of splices would each copy the text.
        edits = [self._edit(file.text, change) for change in reversed(changes)]
        return [difference(file.text.content, apply_edits(file.text.content, edits))]

    def _edit(self, text: Text, change: _Change) -> Edit:
        if change.range is not None:
            return Edit(*self.editor.span(text, change.range), change.text)
        return difference(text.content, change.text)

    def saved(self, uri: str) -> None:
        if file := self.workspace.open.get(self.workspace.path_of(uri)):
            file.buffer.mark_saved()
            file.buffer.look_at_disk()
            self.publisher.edited(file.buffer.path)
            if not file.project.is_listed(file.buffer):
                self.publisher.hold(file.buffer.path, self.watcher.look())
        self.watcher.look()

    def close(self, uri: str) -> None:
        path, file = self.workspace.path_of(uri), self._opened_as(uri)
        if file is None:
            return
        del self.workspace.paths[file.uri]
        self.publisher.closed(path)
        if isinstance(file, OpenTable):
            del self.workspace.open_tables[path]
        else:
            del file.project.buffers[path], self.workspace.open[path]
            both = filter(None, [file.buffer, file.project.saved.get(path)])
            self.publisher.stale_dependents(source.identity for source in both)
        self.watcher.look()

    def _opened_as(self, uri: str) -> OpenFile | OpenTable | None:
        """Return the open file. Of one that is open under two names, only the later is followed."""
        file = self.workspace.opened(self.workspace.path_of(uri))
        is_same = file and (uri == file.uri or spelled_path(uri) == spelled_path(file.uri))
        return file if is_same else None


def _run_backwards(changes: Sequence[_Change]) -> bool:
    """Whether there are many changes, each wholly before the last, so that none shifts another."""
    ranges = [change.range for change in changes if change.range is not None]
    return len(ranges) == len(changes) > 16 and all(
        later.end <= earlier.start for earlier, later in pairwise(ranges)
    )
