"""A project's tables, kept current as they are typed or saved, and as its catalogues change."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

from muster.assist.actions import Action
from muster.check import Report, graded
from muster.errors import CannotCheck
from muster.project.linking import Linker, without_archived
from muster.project.paths import Stamp, shown, stamp_at
from muster.project.project import Project, tables_of_entry
from muster.project.source import Buffer, Source
from muster.rules.diagnostics import Diagnostic, File
from muster.rules.feature_rules import TABLE_IGNORED, UNREADABLE_TABLE
from muster.syntax.text import Edit, Text
from muster.tables.check import Summary, Tables
from muster.tables.files import TableFile
from muster.tables.row_fixes import row_fixes

_MOST_FIXED_ROWS = 10


@dataclass
class OpenTable:
    uri: str
    version: int
    text: Text

    def edit(self, edit: Edit) -> None:
        self.text = self.text.edited(edit)

    @property
    def is_misread(self) -> bool:
        """Whether the editor took Windows-1252 for UTF-8, so that only the saved file is right."""
        return "\ufffd" in self.text.content


class PlainFile(NamedTuple):
    """A file that is only there for a diagnostic to stand in."""

    path: str
    text: Text


class TableContext(NamedTuple):
    """A table under `tables`, with all that its quick fixes look at."""

    file: TableFile
    diagnostics: list[Diagnostic]
    tables: Tables
    linker: Linker

    def actions(self, start: int, end: int) -> list[Action]:
        here = [fault for fault in self.diagnostics if fault.start <= end and start <= fault.end]
        chosen, _ = without_archived([(self.linker, own) for own in self.linker.own_catalogues()])
        return [
            Action(fix.title, "quickfix", fix.patches, fault, index == 0, edits_other_files=True)
            for fault in here[:_MOST_FIXED_ROWS]
            for index, fix in enumerate(row_fixes(self.tables, chosen, self.file, fault))
        ]


def typed_text(table: OpenTable | None) -> str | None:
    """Return the editor's text of a table, or None where the saved file is to be read."""
    return table.text.content if table and not table.is_misread else None


class _State(NamedTuple):
    """What a table was read from."""

    stamp: Stamp | None
    typed: str | None


class _Snapshot:
    """The tables at one moment. Those that can't be read leave the others checked."""

    def __init__(
        self, states: dict[str, _State], files: dict[str, TableFile | CannotCheck]
    ) -> None:
        self.states = states
        self.files = files
        self.summaries: WeakKeyDictionary[Source, Summary] = WeakKeyDictionary()
        """Kept for the closed catalogues, so that a keystroke in another reads none of them."""
        self.judged: list[Summary] | None = None
        self.faults: dict[TableFile, list[Diagnostic]] = {}
        try:
            self.tables = Tables(self._readable())
        except CannotCheck:
            self._find_unusable()
            self.tables = Tables(self._readable())

    def _readable(self) -> list[TableFile]:
        return [file for file in self.files.values() if isinstance(file, TableFile)]

    def _find_unusable(self) -> None:
        for file in self._readable():
            try:
                Tables([file])
            except CannotCheck as error:
                self.files[file.path] = error


class LiveTables:
    def __init__(self, project: Project, opened: Mapping[str, OpenTable]) -> None:
        self._project = project
        self._opened = opened
        self.paths: dict[str, Stamp | None] = {}
        """The files under `tables`, with their stamps at the last look."""
        self.entry_faults: list[str] = []
        """A message for each entry under `tables` that names no file."""
        self._snapshot = _Snapshot({}, {})

    @property
    def tables(self) -> Tables | None:
        return self._current().tables if self.paths else None

    def _current(self) -> _Snapshot:
        """Return the tables, read again if any has been typed in, opened or closed."""
        if (states := self._states(self.paths)) != self._snapshot.states:
            files = {path: self._read(path, state) for path, state in states.items()}
            self._snapshot = _Snapshot(states, files)
        return self._snapshot

    def _states(self, stamps: dict[str, Stamp | None]) -> dict[str, _State]:
        return {path: _State(stamps[path], typed_text(self._opened.get(path))) for path in stamps}

    def _read(self, path: str, state: _State) -> TableFile | CannotCheck:
        last = self._snapshot
        if last.states.get(path) == state and not _is_price_list(path):
            return last.files[path]
        catalogues = self._project.catalogues() if _is_price_list(path) else ()
        try:
            return TableFile(path, state.typed, catalogues)
        except CannotCheck as error:
            return error

    async def refresh(self, catalogues_moved: bool, catalogues_saved: bool) -> bool:
        """Look at the disk, and return whether the catalogues must be compared again."""
        stamps: dict[str, Stamp | None] = {}
        self.entry_faults = []
        for entry in self._project.config.tables:
            try:
                stamps |= {path: stamp_at(path) for path in tables_of_entry(self._project, entry)}
            except CannotCheck as error:
                self.entry_faults.append(str(error))
        outdated = catalogues_moved or (catalogues_saved and any(map(_is_price_list, stamps)))
        if stamps == self.paths and not (stamps and outdated):
            return False
        states, files = self._states(stamps), {}
        for path, state in states.items():
            # A price list is read by the catalogues' names, which only this thread may touch.
            read = partial(self._read, path, state)
            files[path] = read() if _is_price_list(path) else await asyncio.to_thread(read)
        self._snapshot = await asyncio.to_thread(_Snapshot, states, files)
        self.paths = stamps
        return True

    def remember(self, linker: Linker, catalogue: Source) -> None:
        """Summarise a closed catalogue, while it is in memory anyway."""
        if self.paths and not isinstance(catalogue, Buffer):
            snapshot = self._current()
            snapshot.summaries[catalogue] = snapshot.tables.summary(linker, catalogue)

    def diagnose(self, linker: Linker, path: str) -> tuple[File, Report]:
        snapshot = self._current()
        tables, file = snapshot.tables, snapshot.files[path]
        if isinstance(file, CannotCheck):
            text = self._opened[path].text if path in self._opened else Text("")
            reason = str(file).removeprefix(f"{shown(path)}: ")
            fault = Diagnostic(UNREADABLE_TABLE, reason, *text.line_span(0))
            return PlainFile(path, text), Report([fault])
        summaries = [
            snapshot.summaries.get(catalogue) or tables.summary(linker, catalogue)
            for catalogue in linker.own_catalogues()
        ]
        if summaries != snapshot.judged:
            snapshot.judged, snapshot.faults = summaries, tables.faults(summaries)
        hints = [
            Diagnostic(TABLE_IGNORED, note.message, note.start, note.end)
            for note in tables.placed_notes
            if note.file is file
        ]
        return file, Report(graded(self._project, file, hints + snapshot.faults[file]))

    def context(self, linker: Linker, path: str) -> TableContext | None:
        file, report = self.diagnose(linker, path)
        if not isinstance(file, TableFile):
            return None
        return TableContext(file, report.diagnostics, self._current().tables, linker)


def _is_price_list(path: str) -> bool:
    return path.lower().endswith(".txt")
