"""A file's diagnostics. The server and the checker both call this, so they can't disagree."""

from collections.abc import Iterable
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.project.project import Project
from muster.project.source import Source
from muster.rules.constraints import Constraint
from muster.rules.costing import Costing
from muster.rules.table import Severity
from muster.syntax.problem import Note, Problem
from muster.wording.words import quote


class Diagnostic(NamedTuple):
    severity: Severity
    problem: Problem


class Report(NamedTuple):
    diagnostics: list[Diagnostic]
    costing: Costing | None = None
    """A list's points, once both it and its catalogue load."""
    other: Source | None = None
    """The file that notes with a `file` point into."""
    estimate: Costing | None = None
    """A list's points as far as it and its catalogue can be read."""

    def file_of(self, note: Note, source: Source) -> Source:
        return self.other if note.file and self.other else source


def diagnose(project: Project, source: Source, constraints: Iterable[Constraint] = ()) -> Report:
    if source.identity.kind is None:
        return Report([])  # Known to be other JSON, which may be big, so not read again.
    reading = source.reading
    if reading.kind is None or source.unreadable:
        return Report([])
    problems = list(reading.with_encoding_fault(source.encoding_fault))
    costing = other = None
    if reading.too_large:
        pass
    elif isinstance(reading.model, Catalogue):
        other = _check_catalogue(project, source, problems)
    elif isinstance(reading.model, ArmyList):
        costing, other = _check_list(project, source, reading.model, constraints, problems)
    loads = other is not None and source.loads and other.loads
    return Report(graded(project, source, problems), costing if loads else None, other, costing)


def graded(project: Project, source: Source, problems: list[Problem]) -> list[Diagnostic]:
    """The problems in the order of the text, at the severities that muster.toml gives them."""
    if not problems:
        return []
    config = project.config
    ignored = config.ignored_rules(project.name_of(source))
    return [
        Diagnostic(config.severity(problem), problem)
        for problem in sorted(problems, key=attrgetter("start"))
        if problem.rule not in ignored
    ]


def _check_catalogue(project: Project, source: Source, problems: list[Problem]) -> Source | None:
    reading = source.reading
    findings = source.linter.check(reading.lookup)
    catalogue = source.loaded_catalogue
    if source.baseline is not None and catalogue is not None:
        findings += source.baseline.check(catalogue)
    problems += (reading.locator.problem(finding) for finding in findings)

    _, code, version = source.identity
    twins = project.twins(source) if code and version else []
    if source not in twins[1:]:
        return None
    first = twins[0]
    message = (
        f"{quote(project.name_of(first))} is also version {quote(version)} "
        f"of the catalogue {quote(code)}."
    )
    note = Note("The other catalogue.", *first.reading.locator.place(("code",))[:2], first.path)
    start, end, _ = reading.locator.place(("code",))
    problems.append(Problem("duplicate-catalogue", message, start, end, (note,)))
    return first


def _check_list(
    project: Project,
    source: Source,
    army: ArmyList,
    constraints: Iterable[Constraint],
    problems: list[Problem],
) -> tuple[Costing | None, Source | None]:
    reading = source.reading
    catalogue, failure = project.link(source)
    if failure is not None:
        problems.append(reading.locator.problem(failure))
    if catalogue is None:
        return None, None
    rules = catalogue.reading
    if catalogue.refused:
        problems.append(_broken_catalogue(project, source, catalogue))
    if not isinstance(rules.model, Catalogue) or rules.too_large:
        return None, catalogue
    violations, costing = source.validator.check(army, rules.lookup)
    for constraint in constraints if source.loads and catalogue.loads else ():
        violations += constraint.check(army, rules.model, costing)
    if violations:
        note = partial(rules.locator.note, file=catalogue.path)
        problems += (reading.locator.problem(violation, note) for violation in violations)
    return costing, catalogue


def _broken_catalogue(project: Project, army: Source, catalogue: Source) -> Problem:
    name = quote(project.name_of(catalogue))
    message = f"The engine refuses the catalogue {name}, so this list can't be loaded with it."
    start, end, _ = army.reading.locator.place(("catalogue",))
    faults = catalogue.reading.with_encoding_fault(catalogue.encoding_fault)
    first = next((fault for fault in faults if fault.rule != "duplicate-key"), None)
    notes = (Note(first.message, first.start, first.end, catalogue.path),) if first else ()
    return Problem("broken-catalogue", message, start, end, notes)
