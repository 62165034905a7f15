"""Keeping each catalogue's version baseline current, so that a keystroke never needs git."""

import asyncio
import os
from collections.abc import Callable, Iterable
from typing import TypeVar
from weakref import WeakKeyDictionary

from muster.check import Checker
from muster.diff.report import CatalogueReport
from muster.errors import CannotCheck, Refused
from muster.project.paths import relative
from muster.project.project import Project
from muster.project.source import Buffer, Source
from muster.reading.kinds import Kind
from muster.versions.baseline import Baseline, Content, Snapshot, Wanted
from muster.versions.bump import Bump, plan_bumps
from muster.versions.comparing import Compared, change_reports, versions_in_lists
from muster.versions.published import Published

Answer = TypeVar("Answer")


class FirstSights:
    """With no git history to go by, a catalogue is compared with how it was first opened."""

    def __init__(self) -> None:
        self._baselines: dict[str, Baseline | None] = {}

    def opened(self, buffer: Buffer) -> None:
        catalogue, baseline = buffer.loaded_catalogue, None
        if catalogue is not None and os.path.isabs(buffer.path):
            snapshots = [Snapshot("the file was opened", catalogue.version, Content(catalogue))]
            baseline = Baseline(catalogue.code, snapshots, snapshots)
        self._baselines.setdefault(buffer.path, baseline)

    def of(self, source: Source) -> Baseline | None:
        return self._baselines.get(source.path) if isinstance(source, Buffer) else None


class Baselines:
    """The baselines of one project's catalogues."""

    def __init__(
        self, project: Project, first_sights: FirstSights, warn: Callable[[str], None]
    ) -> None:
        self._project = project
        self._first_sights = first_sights
        self._warn = warn
        self._published: Published | None = None
        self._asking_git = asyncio.Lock()
        self._gathered: WeakKeyDictionary[Source, str] = WeakKeyDictionary()
        """The code that each file's baseline is up to date for."""
        self._baselines: WeakKeyDictionary[Source, Baseline | None] = WeakKeyDictionary()

    def of(self, source: Source) -> Baseline | None:
        return self._baselines.get(source)

    @property
    def copies(self) -> set[str]:
        return self._published.copies if self._published else set()

    async def invalidate(self) -> None:
        """The configuration, git or the catalogues' places changed. Old baselines serve for now."""
        async with self._asking_git:
            self._gathered.clear()
            self._published = await asyncio.to_thread(Published, self._project, strict=False)
            if self._published.failure is not None:
                self._warn(str(self._published.failure))

    async def committed_kind(self, source: Source) -> Kind | None:
        return await self._ask(lambda published: published.committed_kind(source.path))

    async def copies_changed(self) -> bool:
        return bool(await self._ask(Published.is_outdated))

    async def _ask(self, question: Callable[[Published], Answer]) -> Answer | None:
        async with self._asking_git:
            return await asyncio.to_thread(question, self._published) if self._published else None

    async def gather(self, sources: Iterable[Source], changed: Callable[[Source], None]) -> None:
        """Bring the catalogues among these files up to date, and report those that weren't."""
        for source in sources:
            kind, code, version = source.identity
            if kind != "catalogue" or not code or self._gathered.get(source) == code:
                continue
            if isinstance(source, Buffer):
                wanted = Wanted(source.path, code, None, source.saved_catalogue, compress=True)
            else:
                others = versions_in_lists(self._project, code)
                wanted = Wanted(source.path, code, version, None, others, compress=True)
            async with self._asking_git:
                baseline: Baseline | None = Baseline(code)
                if self._published is not None:
                    baseline = await asyncio.to_thread(self._published.baseline, wanted)
                baseline = baseline or self._first_sights.of(source)
                self._gathered[source] = code
            last, self._baselines[source] = self.of(source), baseline
            if baseline != last and any(not state.is_idle for state in (last, baseline) if state):
                changed(source)
        async with self._asking_git:
            if self._published is not None:
                self._published.rest()

    async def bumps(self, checker: Checker, source: Source | None) -> list[Bump]:
        """Plan the bump of one catalogue, or of all that have changed."""
        async with self._asking_git:
            return plan_bumps(self._compared(checker, source), [source.path] if source else [])

    async def reports(self, checker: Checker, source: Source | None) -> list[CatalogueReport]:
        """Report the changes of one catalogue, or of the whole project."""
        async with self._asking_git:
            folders = [] if source else [self._project.root]
            return change_reports(self._compared(checker, source), folders)

    def _compared(self, checker: Checker, source: Source | None) -> Compared:
        if self._published is None:
            raise CannotCheck("Muster is still starting; try again.")
        if source and source.path in self.copies:
            raise Refused("This is a published copy, which the others are compared with.")
        project = self._project
        return Compared(
            checker.linker,
            self._published,
            [source] if source else list(filter(project.is_listed, project.sources())),
            checker.constraints,
            fallback=self._first_sights.of,
            name=lambda path: relative(path, project.root) if os.path.isabs(path) else path,
        )
