"""A project's tables, as they are typed or saved. They are read and checked on a thread."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

from muster.assist.actions import Action
from muster.errors import CannotCheck
from muster.project.linking import Linker
from muster.project.paths import Stamp, stamp_at
from muster.project.project import Project, tables_of_entry
from muster.project.source import Source
from muster.rules.diagnostics import Diagnostic
from muster.syntax.text import Text
from muster.tables.check import Tables
from muster.tables.drafts import Known
from muster.tables.files import UnreadableTable
from muster.tables.row_fixes import row_fixes
from muster.tables.table import Table, current, known

_MOST_FIXED_ROWS = 10


@dataclass
class OpenTable:
    uri: str
    version: int
    text: Text

    @property
    def typed(self) -> str | None:
        """None if the editor took Windows-1252 for UTF-8, so that only the saved file is right."""
        return None if "\ufffd" in self.text.content else self.text.content


class _Read(NamedTuple):
    origin: tuple[Stamp | None, str | None]
    """The stamp of its file, and the editor's text."""
    file: Table | UnreadableTable
    faults: list[Diagnostic]


class LiveTables:
    def __init__(self, opened: Mapping[str, OpenTable]) -> None:
        self._opened = opened
        self.paths: dict[str, Stamp | None] = {}
        """The files under `tables`, with their stamps at the last look."""
        self.entry_faults: list[str] = []
        """A message for each entry under `tables` that names no file."""
        self.tables: Tables | None = None
        self.read: dict[str, _Read] = {}
        self._catalogues: object = None
        self._known: WeakKeyDictionary[Source, list[Known]] = WeakKeyDictionary()
        """So that a keystroke in one catalogue reads none of the others."""
        self._working = asyncio.Lock()

    def find(self, project: Project) -> bool:
        """Return whether a table has come, gone or been saved."""
        last, self.paths, self.entry_faults = self.paths, {}, []
        for entry in project.config.tables:
            try:
                self.paths |= {path: stamp_at(path) for path in tables_of_entry(project, entry)}
            except CannotCheck as error:
                self.entry_faults.append(str(error))
        return self.paths != last

    def _origin(self, path: str) -> tuple[Stamp | None, str | None]:
        return self.paths.get(path), self._opened[path].typed if path in self._opened else None

    def has_read(self, path: str) -> bool:
        return path in self.read and self.read[path].origin == self._origin(path)

    def is_current(self, catalogues: object) -> bool:
        """`catalogues` is a value that changes whenever one of them does."""
        all_read = all(map(self.has_read, self.paths | self.read))
        return all_read and (catalogues == self._catalogues or not self.paths)

    async def resolve(self, catalogues: object, frozen: Linker) -> list[str]:
        """Bring the tables up to date, and return the files whose diagnostics may have changed."""
        async with self._working:
            origins = {path: self._origin(path) for path in self.paths}
            last = self.read
            self.read, self.tables, changed = await asyncio.to_thread(self._work, origins, frozen)
            self._catalogues = catalogues
            return [*(last | self.read), *changed]

    def _work(
        self, origins: dict[str, tuple[Stamp | None, str | None]], linker: Linker
    ) -> tuple[dict[str, _Read], Tables | None, list[str]]:
        kept = {path: it.file for path, it in self.read.items() if it.origin == origins.get(path)}
        files = {path: kept.get(path) or _table(path, origins[path][1]) for path in origins}
        catalogues = []
        for source in current(linker) if files else ():
            catalogues += self._known.setdefault(source, self._known.get(source) or known([source]))
            linker.project.release_if_large(source.identity.code)
        old = self.tables.revisions if self.tables else {}
        is_same = kept.keys() == origins.keys() == self.read.keys()
        if is_same and catalogues == [revision.known for revision in old.values()]:
            return self.read, self.tables, []  # As after a save, or a slip that was taken back.
        tables = Tables([file for file in files.values() if isinstance(file, Table)], catalogues)
        read = {
            path: _Read(origins[path], file, tables.hints(file) + tables.faults(file))
            if isinstance(file, Table)
            else _Read(origins[path], file, [file.diagnostic])
            for path, file in files.items()
        }
        new = tables.revisions
        changed = [path for path in old | new if old.get(path) != new.get(path)]
        return read, tables if files else None, changed

    def actions(self, linker: Linker, path: str, start: int, end: int) -> list[Action]:
        _, file, faults = self.read[path]
        if self.tables is None or not isinstance(file, Table):
            return []
        here = [fault for fault in faults if fault.start <= end and start <= fault.end]
        return [
            Action(fix.title, "quickfix", fix.patches, fault, index == 0, edits_other_files=True)
            for fault in here[:_MOST_FIXED_ROWS]
            for index, fix in enumerate(row_fixes(self.tables, linker, file, fault))
        ]


def _table(path: str, typed: str | None) -> Table | UnreadableTable:
    """One that can't be read leaves the others checked."""
    try:
        return Table(path, typed)
    except UnreadableTable as error:
        return error
