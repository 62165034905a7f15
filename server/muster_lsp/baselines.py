"""What each catalogue was published as, gathered beforehand so that a keystroke never needs git."""

import asyncio
from collections.abc import Callable, Iterable
from weakref import WeakKeyDictionary

from muster.project.project import Project
from muster.project.source import Buffer, Source
from muster.reading.kinds import Kind
from muster.versions.baseline import Baseline, Wanted
from muster.versions.comparing import versions_in_lists
from muster.versions.published import Published

_Known = WeakKeyDictionary[Source, Baseline | None]
Changed = Callable[[Iterable[str]], None]
"""Takes the paths whose diagnostics are out of date."""


class Baselines:
    """One project's, for one state of its settings, its repositories and its catalogues' places."""

    def __init__(self, published: Published | None = None, last: "Baselines | None" = None) -> None:
        """What the `last` one knew serves until it has been gathered again."""
        self._published = published
        self.copies = published.copies if published else set()
        self.known: _Known = last.known.copy() if last else _Known()
        self.emptied: dict[str, Kind] = last.emptied if last else {}
        self._searched: object = None
        """The saved files that `emptied` is up to date for."""
        self._gathered: WeakKeyDictionary[Source, str] = WeakKeyDictionary()
        """The code that each file's baseline is up to date for."""
        self._asking_git = asyncio.Lock()

    async def is_outdated(self) -> bool:
        """While git is busy the answer is no, since the next look asks again."""
        if self._published is None or self._asking_git.locked():
            return False
        async with self._asking_git:
            return await asyncio.to_thread(self._published.is_outdated)

    async def gather(self, project: Project, sources: Iterable[Source], changed: Changed) -> None:
        """Bring the catalogues among these files up to date, and report those that weren't."""
        if (published := self._published) is None:
            return
        async with self._asking_git:
            if self._searched is not project.saved:
                self._searched, was = project.saved, self.emptied
                self.emptied = await asyncio.to_thread(published.emptied, [*project.saved.values()])
                changed(path for path, _ in was.items() ^ self.emptied.items())
        for source in sources:
            kind, code, _ = source.identity
            if kind != "catalogue" or not code or self._gathered.get(source) == code:
                continue
            async with self._asking_git:
                baseline = await asyncio.to_thread(_read, published, _wanted(project, source))
            last, self.known[source] = self.known.get(source), baseline
            self._gathered[source] = code
            if baseline != last and any(not state.is_idle for state in (last, baseline) if state):
                changed([source.path])
        async with self._asking_git:
            await asyncio.to_thread(published.rest)


def _wanted(project: Project, source: Source) -> Wanted:
    _, code, version = source.identity
    if isinstance(source, Buffer):
        return Wanted(source.path, code, None, source.saved_catalogue, compress=True)
    return Wanted(source.path, code, version, None, versions_in_lists(project, code), compress=True)


def _read(published: Published, wanted: Wanted) -> Baseline | None:
    baseline = published.baseline(wanted)
    if baseline and wanted.version is None:
        _ = baseline.earlier  # Decoded now, so that no keystroke has to.
    return baseline
