"""Going through many files: a catalogue and its lists at a time, on all cores."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, TypeVar

from muster.check import Checker, graded
from muster.cli.options import own_constraints
from muster.cli.parallel import in_parallel
from muster.cli.results import FileResult, table_results
from muster.cli.targets import Targets, chosen_catalogues
from muster.project.army_rules import catalogues_of_rules, check_rules, rules_files
from muster.project.linking import Linker
from muster.project.paths import is_within, shown
from muster.project.project import Project, configured_tables
from muster.project.source import Source
from muster.rules.diagnostics import Diagnostic, File
from muster.versions.published import Published
from muster.wording import listing, printable

if TYPE_CHECKING:
    from muster.tables.check import Tables

Result = TypeVar("Result")

_MOST_NAMED = 20
_WORTH_SHARING = 2 * 1024 * 1024
_WORTH_KEEPING = 32 * 1024 * 1024


class Batch:
    def __init__(
        self,
        targets: Targets,
        options: Namespace,
        base: str | None = None,
        tables: Sequence[str] | None = None,
    ) -> None:
        """`options` holds those of `add_list_options`. `tables` are compared along with those in
        muster.toml; None leaves those out too."""
        self._targets = targets
        self._base = base
        self._tables = tables
        self._table_diagnostics: list[tuple[File, list[Diagnostic]]] = []
        self._notes: dict[str, None] = {}
        """What the user should be told, once each."""
        self._limit: int | None = options.limit
        self._chosen, self._homes = chosen_catalogues(options.catalogue, targets)
        self._homes += (
            Linker(project, Published(project, base).copies)
            for project in targets.sources
            if project.army_rules and len(targets.sources) > 1
        )
        self._constraints = own_constraints(options)

    def map(self, work: Callable[[Checker, Source], Result]) -> list[Result]:
        """Work on each catalogue and list, and each other file that was named or can't be read.

        The results come in any order, and must be plain data: they may come from another process.
        """
        results = [
            result
            for project, sources in self._targets.sources.items()
            for result in self._in_project(project, list(sources.values()), work)
        ]
        # At an event, an entry in the wrong form must not pass for none at all.
        if self._chosen is not None and (others := self._targets.others_among_lists()):
            names = listing(map(shown, others), most=_MOST_NAMED)
            self._notes[f"Not checked, as no list was found in them: {names}."] = None
        sys.stderr.write("".join(f"{printable(note)}\n" for note in self._notes))
        return results

    def table_results(self) -> list[FileResult]:
        """Return the faults that `map` found in the tables' rows."""
        return table_results(self._table_diagnostics)

    def failures(self, results: list[FileResult]) -> list[str]:
        """What couldn't be read."""
        unreadable = {shown(path): why for path, why in self._targets.unreadable.items()}
        unreadable |= {result.path: result.unreadable for result in results if result.unreadable}
        return [f"Can't read {path}: {why}." for path, why in unreadable.items()]

    def _in_project(
        self, project: Project, sources: list[Source], work: Callable[[Checker, Source], Result]
    ) -> list[Result]:
        checker = self._checker(project, sources)
        project.require_expected_lists()
        if any(source.identity.kind == "catalogue" for source in sources):
            # A change to a catalogue is what makes a rule stale.
            rules = (project.saved[path] for path in project.army_rules)
            sources = list(dict.fromkeys([*sources, *rules]))
        tables = checker.tables
        table_paths = [table.path for table in tables.tables] if tables else []
        families: dict[str, list[Source]] = {}
        for source in sources:
            named = source.path in self._targets.named and source.path not in table_paths
            if source.identity.kind or source.unreadable or named or source.path in checker.emptied:
                families.setdefault(source.identity.code, []).append(source)
        finished: list[Source] = []

        def on_family(code: str) -> list[Result]:
            # Letting go of each family before the next bounds memory.
            for source in finished:
                if source is not self._chosen:
                    source.release()
            finished[:] = families[code] + project.members("catalogue", code)
            results = []
            for source in families[code]:
                results.append(work(checker, source))
                if source.identity.kind == "list":
                    source.release()  # The next one reuses its memory while that is in the cache.
            return results

        # An application's constraints may not expect to run in several processes.
        is_data = all(isinstance(own, Source) for own in self._constraints)
        share = _size(sources) > _WORTH_SHARING and is_data
        if share:
            self._check_rules(checker.linker)
        codes = sorted(families, key=lambda code: _size(families[code]), reverse=True)
        done = in_parallel(on_family, codes) if share else list(map(on_family, codes))
        for table in tables.tables if tables else ():
            if tables and self._wants_table(project, table.path):
                self._notes |= dict.fromkeys(tables.notes)
                faults = graded(project, table, tables.faults(table))
                self._table_diagnostics.append((table, faults))
        return [result for results in done for result in results]

    def _check_rules(self, linker: Linker) -> None:
        """Army rules need every catalogue, so those are read once here, and not in each worker."""
        for rules, _file in rules_files(linker.project):
            catalogues = catalogues_of_rules(linker, rules)
            for source in catalogues if _size(catalogues) < _WORTH_KEEPING else ():
                _ = source.reading
            check_rules(linker, rules)

    def _wants_table(self, project: Project, path: str) -> bool:
        """A table's rows are reported on when it, or its whole project, is asked for."""
        asked = [*self._targets.named, *self._targets.folders, *(self._tables or ())]
        return any(is_within(path, place) or is_within(project.root, place) for place in asked)

    def _read_tables(self, linker: Linker) -> "Tables | None":
        paths = [] if self._tables is None else [*configured_tables(linker.project), *self._tables]
        if not paths:
            return None
        # A heavy import: it would add a tenth to a check that has no table.
        from muster.tables.check import Tables

        return Tables.read(paths, linker)

    def _checker(self, project: Project, sources: list[Source]) -> Checker:
        published = Published(project, self._base)
        published.prepare(sources)  # Once here, and not in each worker.
        baseline_of = lru_cache(maxsize=1)(published.baseline_of)
        if published.advice is not None:
            self._notes[published.advice] = None
        emptied = published.emptied(sources)
        linker = Linker(
            project,
            published.copies,
            cache(partial(self._targets.catalogues_named_beside, project)),
            self._chosen,
            lambda: self._homes,
            own=lambda army: self._constraints,
        )
        return Checker(
            linker,
            baseline_of,
            limit=self._limit,
            tables=self._read_tables(linker),
            emptied=emptied,
        )


def _size(sources: list[Source]) -> int:
    return sum(source.size for source in sources)
