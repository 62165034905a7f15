"""The audit of a catalogue file, with its findings placed and graded as `muster check` would."""

from importlib.util import find_spec
from typing import NamedTuple

from muster.analysis.check import Checker, Report, graded
from muster.audit.clock import Clock
from muster.audit.findings import findings_of
from muster.audit.result import AuditResult
from muster.errors import CannotCheck
from muster.project.linking import Linker
from muster.project.project import Project
from muster.project.source import Source
from muster.rules.lookup import Lookup
from muster.rules.phrases import constraint_sentence
from muster.wording.words import closest, did_you_mean, quote

_NO_SOLVER = (
    "The audit needs the OR-Tools solver. Add it to Muster's environment with "
    '`pip install ortools`, or with `pip install ".[audit]"` in a clone of Muster.'
)


class Audit(NamedTuple):
    report: Report
    result: AuditResult | None
    """None if the engine refuses the catalogue. The report then says why."""


def audit_file(
    project: Project, source: Source, limit: int | None, clock: Clock, example: str | None = None
) -> Audit:
    catalogue = source.loaded_catalogue
    if catalogue is None or source.refused:
        return Audit(Checker(Linker(project)).diagnose(source), None)
    if find_spec("ortools") is None:
        raise CannotCheck(_NO_SOLVER)
    from muster.audit.auditor import audit

    result = audit(catalogue, limit, clock, example)
    faults = map(source.reading.locator.fault, findings_of(result))
    return Audit(Report(graded(project, source, faults)), result)


def ban_on(code: str, lookup: Lookup) -> str | None:
    """The rule that bans a unit, in words. The unit must exist."""
    unit = lookup.units.get(code)
    if unit is None:
        near = closest(code, lookup.units.codes)
        raise CannotCheck(f"The catalogue has no unit {quote(code)}{did_you_mean(near)}")
    ban = lookup.bans.on(unit)
    return None if ban is None else constraint_sentence(lookup.catalogue.constraints[ban])
