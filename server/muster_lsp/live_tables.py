"""A project's tables, as they are typed or saved. They are read and checked on a thread."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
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

_States = dict[str, tuple[Stamp | None, str | None]]
"""What each table is read from: the stamp of its file, and the editor's text."""


@dataclass
class OpenTable:
    uri: str
    version: int
    text: Text

    def edit(self, edit: Edit) -> None:
        self.text = self.text.edited(edit)

    @property
    def typed(self) -> str | None:
        """None if the editor took Windows-1252 for UTF-8, so that only the saved file is right."""
        return None if "\ufffd" in self.text.content else self.text.content


class PlainFile(NamedTuple):
    """A file that is only there for a diagnostic to stand in."""

    path: str
    text: Text


class LiveTables:
    def __init__(self) -> None:
        self.paths: dict[str, Stamp | None] = {}
        """The files under `tables`, with their stamps at the last look."""
        self.entry_faults: list[str] = []
        """A message for each entry under `tables` that names no file."""
        self.tables: Tables | None = None
        self.reports: dict[str, tuple[File, Report]] = {}
        self._states: _States = {}
        self._is_outdated = False
        self._files: dict[str, TableFile | CannotCheck] = {}
        self._summaries: WeakKeyDictionary[Source, Summary] = WeakKeyDictionary()
        """Kept for the closed catalogues, so that a keystroke in another reads none of them."""
        self._judged: list[Summary] | None = None
        self._faults: dict[TableFile, list[Diagnostic]] = {}
        self._working = asyncio.Lock()

    def find(self, project: Project, catalogues_moved: bool, catalogues_saved: bool) -> None:
        self.paths, self.entry_faults = {}, []
        for entry in project.config.tables:
            try:
                self.paths |= {path: stamp_at(path) for path in tables_of_entry(project, entry)}
            except CannotCheck as error:
                self.entry_faults.append(str(error))
        # A price list is read by the catalogues' names.
        has_price_list = any(path.lower().endswith(".txt") for path in self.paths)
        if self.paths and (catalogues_moved or (catalogues_saved and has_price_list)):
            self._is_outdated = True

    def is_current(self, opened: Mapping[str, OpenTable]) -> bool:
        return self._states_of(opened) == self._states and not self._is_outdated

    def _states_of(self, opened: Mapping[str, OpenTable]) -> _States:
        return {
            path: (stamp, opened[path].typed if path in opened else None)
            for path, stamp in self.paths.items()
        }

    async def read(self, catalogues: list[Source], opened: Mapping[str, OpenTable]) -> None:
        async with self._working:
            if not self.is_current(opened):
                states, self._is_outdated = self._states_of(opened), False
                self._files, tables = await asyncio.to_thread(_read, states, catalogues)
                self._states, self.tables = states, tables if states else None
                self._summaries, self._judged = WeakKeyDictionary(), None

    async def check(self, linker: Linker) -> None:
        """Bring `reports` up to date. The linker is that of a frozen project."""
        async with self._working:
            if self.tables:
                self.reports = await asyncio.to_thread(self._reports, self.tables, linker)

    def _reports(self, tables: Tables, linker: Linker) -> dict[str, tuple[File, Report]]:
        summaries = []
        for catalogue in linker.own_catalogues():
            summaries.append(self._summaries.get(catalogue) or tables.summary(linker, catalogue))
            if not isinstance(catalogue, Buffer):
                self._summaries[catalogue] = summaries[-1]
            linker.project.release_if_large(catalogue.identity.code)
        if summaries != self._judged:
            self._judged, self._faults = summaries, tables.faults(summaries)
        reports: dict[str, tuple[File, Report]] = {}
        for path, file in self._files.items():
            if isinstance(file, CannotCheck):
                text = Text(self._states[path][1] or "")
                reason = str(file).removeprefix(f"{shown(path)}: ")
                fault = Diagnostic(UNREADABLE_TABLE, reason, *text.line_span(0))
                reports[path] = PlainFile(path, text), Report([fault])
                continue
            hints = [
                Diagnostic(TABLE_IGNORED, note.message, note.start, note.end)
                for note in tables.placed_notes
                if note.file is file
            ]
            reports[path] = file, Report(graded(linker.project, file, hints + self._faults[file]))
        return reports

    def actions(self, linker: Linker, path: str, start: int, end: int) -> list[Action]:
        file, report = self.reports[path]
        if self.tables is None or not isinstance(file, TableFile):
            return []
        here = [fault for fault in report.diagnostics if fault.start <= end and start <= fault.end]
        chosen, _ = without_archived([(linker, own) for own in linker.own_catalogues()])
        return [
            Action(fix.title, "quickfix", fix.patches, fault, index == 0, edits_other_files=True)
            for fault in here[:_MOST_FIXED_ROWS]
            for index, fix in enumerate(row_fixes(self.tables, chosen, file, fault))
        ]


def _read(
    states: _States, catalogues: list[Source]
) -> tuple[dict[str, TableFile | CannotCheck], Tables]:
    """A table that can't be read leaves the others checked."""
    files: dict[str, TableFile | CannotCheck] = {}
    for path, (_, typed) in states.items():
        try:
            files[path] = file = TableFile(path, typed, catalogues)
            alone = Tables([file])
            if len(states) == 1:
                return files, alone
        except CannotCheck as error:
            files[path] = error
    return files, Tables([file for file in files.values() if isinstance(file, TableFile)])
