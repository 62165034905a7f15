"""A project's tables, kept current as they and its catalogues change."""

import asyncio
from collections.abc import Callable
from weakref import WeakKeyDictionary

from muster.check import Report, graded
from muster.errors import CannotCheck
from muster.project.linking import Linker
from muster.project.paths import Stamp, stamp_at
from muster.project.project import Project, configured_tables
from muster.project.source import Buffer, Source
from muster.rules.diagnostics import Diagnostic, File
from muster.tables.check import Summary, Tables
from muster.tables.files import TableFile


class LiveTables:
    def __init__(self, project: Project, warn: Callable[[str], None]) -> None:
        self._project = project
        self._warn = warn
        self._stamps: dict[str, Stamp | None] = {}
        self.tables: Tables | None = None
        self._summaries: WeakKeyDictionary[Source, Summary] = WeakKeyDictionary()
        """Of the closed catalogues, so that a keystroke in one reads none of the others."""
        self._judged: list[Summary] | None = None
        self._faults: dict[TableFile, list[Diagnostic]] = {}

    @property
    def paths(self) -> list[str]:
        return list(self._stamps)

    async def refresh(self, catalogues_moved: bool) -> bool:
        """Whether the catalogues must be compared again."""
        try:
            stamps = {path: stamp_at(path) for path in configured_tables(self._project)}
        except CannotCheck as error:
            self._warn(str(error))
            stamps = {}
        if stamps == self._stamps and not (stamps and catalogues_moved):
            return False
        self._stamps = stamps
        self.tables = await self._read() if stamps else None
        self._summaries.clear()
        self._judged = None
        return True

    async def _read(self) -> "Tables | None":
        try:
            return await asyncio.to_thread(Tables.read, self.paths)
        except CannotCheck as error:
            self._warn(f"{error} No table is being checked until this is mended.")
            return None

    def remember(self, linker: Linker, catalogue: Source) -> None:
        """Called while a closed catalogue is in memory anyway."""
        if self.tables is not None and not isinstance(catalogue, Buffer):
            self._summaries[catalogue] = self.tables.summary(linker, catalogue)

    def diagnose(self, linker: Linker, path: str) -> tuple[File, Report] | None:
        tables = self.tables
        file = next((one for one in tables.files if one.path == path), None) if tables else None
        if tables is None or file is None:
            return None
        summaries = [
            self._summaries.get(one) or tables.summary(linker, one) for one in linker.catalogues()
        ]
        if summaries != self._judged:
            self._judged, self._faults = summaries, tables.faults(summaries)
        return file, Report(graded(self._project, file, self._faults[file]))
