"""`muster check`."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from threading import Thread

from muster.analysis.check import Diagnostic, Report, diagnose
from muster.cli import terminal
from muster.cli.formats import RENDERERS
from muster.cli.parallel import in_parallel
from muster.cli.results import FileResult, exit_status, result_of
from muster.cli.targets import Targets, catalogue_file, existing_path, find_targets
from muster.errors import CannotCheck
from muster.project.paths import shown
from muster.project.project import Project
from muster.project.source import Source
from muster.rules.constraints import Constraint
from muster.syntax.problem import Problem
from muster.versions.history import Wanted
from muster.versions.published import Published, catalogue_codes

_WORTH_SHARING = 2 * 1024 * 1024
_UNKNOWN_DOCUMENT = Problem(
    "unknown-document",
    'This is neither a catalogue (it would have "detachment_types") '
    'nor a list (it would have "catalogue_version").',
    0,
    0,
)


def run(options: Namespace) -> int:
    constraints: Sequence[Constraint] = ()
    if options.constraints:
        from muster.cli.own_constraints import load_constraints

        constraints = load_constraints(options.constraints)
    targets = find_targets(options.paths)
    failures = [f"Can't read {shown(path)}: {why}." for path, why in targets.unreadable.items()]
    if options.fix:
        from muster.cli.fixing import fix_files

        failures += fix_files(targets, sys.stdout if options.format == "text" else sys.stderr)
    forced = _forced_catalogue(options.catalogue, targets) if options.catalogue else None
    results: list[FileResult] = []
    for project, sources in targets.sources.items():
        project.forced_catalogue = forced
        checker = _ProjectCheck(project, options.base, targets.named, constraints)
        results += checker.check(list(sources.values()))
    failures += (f"Can't read {one.path}: {one.unreadable}." for one in results if one.unreadable)
    results = [result for result in results if not result.unreadable]
    results.sort(key=lambda result: result.path)
    if results:
        sys.stdout.write(RENDERERS.get(options.format, terminal.render)(results))
        if options.format not in ("text", "json"):
            sys.stderr.write(terminal.render_summary(results))
    elif not failures:
        where = ", ".join(options.paths) or "this folder"
        failures.append(f"Found no catalogue or list in {where}.")
    if failures:
        raise CannotCheck(*failures)
    return exit_status(results, options.strict)


def _forced_catalogue(argument: str, targets: Targets) -> Source:
    path = existing_path(argument)
    known = (sources[path] for sources in targets.sources.values() if path in sources)
    return catalogue_file(next(known, None) or Source(path), argument)


def _size(sources: list[Source]) -> int:
    return sum(source.stamp[1] for source in sources if source.stamp)


class _ProjectCheck:
    def __init__(
        self, project: Project, base: str | None, named: set[str], constraints: Sequence[Constraint]
    ) -> None:
        self._project = project
        self._published = Published(project, base)
        self._named = named
        self._constraints = constraints
        self._present: dict[str, str] = {}
        self._finished: list[Source] = []

    def check(self, sources: list[Source]) -> list[FileResult]:
        for source in sources:
            source.guess_identity()
        results = self._by_family(sources)
        if any(result.misjudged for result in results):
            sources = [Source(one.path, one.stamp, frugal=True) for one in sources]
            self._project.add(*sources)
            results = self._by_family(sources)
        return results

    def _prepare_baselines(self) -> None:
        # Git is asked while the files are identified, since the other cores wait for both.
        asking_git = Thread(target=self._published.prepare)
        asking_git.start()
        self._present = catalogue_codes(self._project)
        asking_git.join()

    def _by_family(self, sources: list[Source]) -> list[FileResult]:
        """A catalogue and its lists are checked together and then let go, which bounds memory."""
        if any(source.identity.kind == "catalogue" for source in sources):
            self._prepare_baselines()
        families: dict[str, list[Source]] = {}
        for source in sources:
            if source.identity.kind is not None or source.unreadable or source.path in self._named:
                families.setdefault(source.identity.code, []).append(source)
        jobs = sorted(families.values(), key=_size, reverse=True)
        # An application's constraints may not expect to run in several processes.
        run = in_parallel if _size(sources) > _WORTH_SHARING and not self._constraints else map
        return [result for results in run(self._family, jobs) for result in results]

    def _family(self, sources: list[Source]) -> list[FileResult]:
        for source in self._finished:
            if source is not self._project.forced_catalogue:
                source.release()
                source.baseline = None
        self._finished = sources + self._project.members("catalogue", sources[0].identity.code)
        results = list(map(self._file, sources))
        for source, result in zip(sources, results, strict=True):
            result.misjudged = source.misjudged
        return results

    def _file(self, source: Source) -> FileResult:
        kind = source.reading.kind
        if source.unreadable:
            return FileResult(shown(source.path), None, None, [], unreadable=source.unreadable)
        if kind is None:
            return result_of(source, Report([Diagnostic("error", _UNKNOWN_DOCUMENT)]))
        catalogue = source.loaded_catalogue
        if catalogue is not None:
            wanted = Wanted(
                source.path, catalogue.code, catalogue.version, (source.saved_bytes, catalogue)
            )
            source.baseline = self._published.baseline(wanted, self._present)
        result = result_of(source, diagnose(self._project, source, self._constraints))
        result.lacks_baseline = catalogue is not None and (
            source.baseline is None or source.baseline.is_unreadable_for(catalogue.version)
        )
        return result
