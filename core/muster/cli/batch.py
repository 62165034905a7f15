"""Going through many files: a catalogue and its lists at a time, on all cores."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from threading import Thread
from typing import TypeVar

from muster.analysis.check import Checker
from muster.cli.chosen_catalogues import chosen_catalogues
from muster.cli.parallel import in_parallel
from muster.cli.targets import Targets
from muster.project.linking import Linker
from muster.project.project import Project
from muster.project.source import Source
from muster.rules.lists.own_constraints import Constraint
from muster.versions.baseline import Baseline
from muster.versions.history import Wanted
from muster.versions.published import Published, catalogue_codes

Result = TypeVar("Result")

_WORTH_SHARING = 2 * 1024 * 1024


class Batch:
    def __init__(self, targets: Targets, options: Namespace, base: str | None = None) -> None:
        """`options` holds those of `add_list_options`."""
        self._targets = targets
        self._base = base
        self._limit: int | None = options.limit
        self._chosen = chosen_catalogues(options.catalogue, targets)
        self._constraints: Sequence[Constraint] = ()
        if options.constraints:
            from muster.analysis.own_constraints import load_constraints

            self._constraints = load_constraints(options.constraints)

    def map(self, work: Callable[[Checker, Source], Result]) -> list[Result]:
        """Work on each catalogue and list, and each other file that was named or can't be read.

        The results come in any order, and must be plain data: they may come from another process.
        """
        return [
            result
            for project, sources in self._targets.sources.items()
            for result in self._in_project(project, list(sources.values()), work)
        ]

    def _in_project(
        self, project: Project, sources: list[Source], work: Callable[[Checker, Source], Result]
    ) -> Iterator[Result]:
        checker = self._checker(project, sources)
        project.require_expected_lists()
        families: dict[str, list[Source]] = {}
        for source in sources:
            if source.identity.kind or source.unreadable or source.path in self._targets.named:
                families.setdefault(source.identity.code, []).append(source)
        finished: list[Source] = []

        def on_family(family: list[Source]) -> list[Result]:
            # Letting go of each family before the next bounds memory.
            for source in finished:
                if source is not self._chosen:
                    source.release()
            finished[:] = family + project.members("catalogue", family[0].identity.code)
            return [work(checker, source) for source in family]

        # An application's constraints may not expect to run in several processes.
        share = _size(sources) > _WORTH_SHARING and not self._constraints
        jobs = sorted(families.values(), key=_size, reverse=True)
        for results in in_parallel(on_family, jobs) if share else map(on_family, jobs):
            yield from results

    def _checker(self, project: Project, sources: list[Source]) -> Checker:
        published, present = Published(project, self._base), {}
        if any(source.identity.kind == "catalogue" for source in sources):
            # Git is asked while the files are identified, since the other cores wait for both.
            asking_git = Thread(target=published.prepare)
            asking_git.start()
            present = catalogue_codes(project)
            asking_git.join()

        @lru_cache(maxsize=1)
        def baseline_of(source: Source) -> Baseline | None:
            catalogue = source.loaded_catalogue
            if catalogue is None:
                return None
            saved = source.saved_bytes, catalogue
            wanted = Wanted(source.path, catalogue.code, catalogue.version, saved)
            return published.baseline(wanted, present)

        linker = Linker(
            project,
            published.copies,
            cache(partial(self._targets.catalogues_named_beside, project)),
            self._chosen,
        )
        return Checker(linker, baseline_of, self._constraints, self._limit)


def _size(sources: list[Source]) -> int:
    return sum(source.stamp[1] for source in sources if source.stamp)
