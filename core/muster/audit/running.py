"""The audit of catalogue files, with its findings placed and graded as `muster check` would."""

import os
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from itertools import product
from typing import NamedTuple

from muster.audit.findings import findings_of
from muster.audit.result import AuditResult
from muster.audit.workers import Task, run_all
from muster.check import Checker, Report, graded
from muster.errors import CannotCheck
from muster.project.linking import Linker
from muster.project.project import Project
from muster.project.source import Source
from muster.rules.lookup import Lookup
from muster.rules.phrases import constraint_sentence
from muster.wording import closest, did_you_mean, quote

_NO_SOLVER = (
    "The audit needs the OR-Tools solver, which the VS Code extension's own Muster can't take. "
    'With Python 3.11 to 3.14, run `pip install ".[audit]"` in a clone of Muster, '
    "and use the `muster` that this installs."
)


class Audit(NamedTuple):
    source: Source
    limit: int | None
    report: Report
    result: AuditResult | None
    """None if the engine refuses the catalogue. The report then says why."""


def audit_files(
    files: Sequence[tuple[Project, Source]],
    limits: Sequence[int | None],
    seconds: float,
    show: Callable[[str], None],
    example: str | None = None,
) -> Iterator[Audit]:
    """Each catalogue at each limit, with so many seconds for each. `show` is told the progress."""
    tasks: dict[tuple[Source, int | None], Task] = {}
    for _, source in files:
        show(f"Reading {os.path.basename(source.path)}")
        if source.loads and (catalogue := source.loaded_catalogue):
            for limit in limits:
                tasks[source, limit] = Task(catalogue, limit, seconds, example)
    if tasks and find_spec("ortools") is None:
        raise CannotCheck(_NO_SOLVER)
    results = dict(zip(tasks, run_all([*tasks.values()], show), strict=True))
    for (project, source), limit in product(files, limits):
        result = results.get((source, limit))
        if result is None:
            yield Audit(source, limit, Checker(Linker(project)).diagnose(source), None)
        else:
            faults = [source.reading.locator.fault(finding) for finding in findings_of(result)]
            yield Audit(source, limit, Report(graded(project, source, faults)), result)


def ban_on(code: str, lookup: Lookup) -> str | None:
    """The rule that bans a unit, in words. The unit must exist."""
    unit = lookup.units.get(code)
    if unit is None:
        near = closest(code, lookup.units.codes)
        raise CannotCheck(f"The catalogue has no unit {quote(code)}{did_you_mean(near)}")
    ban = lookup.bans.on(unit)
    return None if ban is None else constraint_sentence(lookup.catalogue.constraints[ban])
