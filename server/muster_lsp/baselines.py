"""Keeping each catalogue's version baseline current, so that a keystroke never needs git."""

import asyncio
import os
from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

from muster.errors import CannotCheck
from muster.project.project import Project
from muster.project.source import Buffer, Source
from muster.reading.kinds import Kind
from muster.versions.baseline import Baseline, Content, Snapshot
from muster.versions.blobs import Blobs, Wanted
from muster.versions.published import Published, catalogue_codes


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
    """Those of one project."""

    def __init__(
        self, project: Project, first_sights: FirstSights, warn: Callable[[str], None]
    ) -> None:
        self._project = project
        self._first_sights = first_sights
        self._warn = warn
        self._published: Published | None = None
        self._blobs = Blobs(compress=True)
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
            self._published = await asyncio.to_thread(
                Published, self._project, blobs=self._blobs, strict=False
            )
            if self._published.failure is not None:
                self._warn(str(self._published.failure))

    async def name_for(self, source: Source) -> str:
        """What a catalogue's changes are since."""
        if self._published is None:
            raise CannotCheck("Muster is still starting; try again.")
        async with self._asking_git:
            return await asyncio.to_thread(self._published.name_for, source.path)

    async def committed_kind(self, source: Source) -> Kind | None:
        """What a blank file was when it was committed."""
        async with self._asking_git:
            if self._published is None:
                return None
            return await asyncio.to_thread(self._published.committed_kind, source.path)

    async def copies_changed(self) -> bool:
        async with self._asking_git:
            if self._published is None:
                return False
            return await asyncio.to_thread(self._published.copies_changed)

    async def gather(self, sources: Iterable[Source], changed: Callable[[Source], None]) -> None:
        """Bring the catalogues among these files up to date, and report those that weren't."""
        present = None
        for source in sources:
            kind, code, version = source.identity
            if kind != "catalogue" or not code or self._gathered.get(source) == code:
                continue
            present = present or catalogue_codes(self._project)
            wanted = Wanted(source.path, code, version)
            if isinstance(source, Buffer):
                wanted = Wanted(source.path, code, None, source.saved_catalogue)
            async with self._asking_git:
                baseline = await self._baseline(wanted, present) or self._first_sights.of(source)
                self._gathered[source] = code
            last, self._baselines[source] = self.of(source), baseline
            if baseline != last and not all(one is None or one.is_idle for one in (last, baseline)):
                changed(source)
        async with self._asking_git:
            if self._published is not None:
                self._published.rest()

    async def _baseline(self, wanted: Wanted, present: dict[str, str]) -> Baseline | None:
        if self._published is None:
            return Baseline(wanted.code)
        return await asyncio.to_thread(self._published.baseline, wanted, present)
