"""What a sheet says, as plain data. Points are None where something is unread or unknown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from muster.check import Checker, Report, lookup_of
from muster.errors import ConstraintsFailed
from muster.model.army import ArmyList, Detachment, Selection
from muster.model.catalogue import PointsShare
from muster.model.fields import UNREAD_TEXT
from muster.project.army_rules import constraints_for
from muster.project.source import Source
from muster.rules.army_rules.faults import BROKEN_ARMY_RULES
from muster.rules.codes import name_for
from muster.rules.costing import Costing, DetachmentCost, option_points
from muster.rules.diagnostics import ILLEGAL
from muster.rules.feature_rules import CONSTRAINT_FAILED
from muster.rules.lists.own_constraints import Constraint
from muster.rules.lists.player_words import name_of, place_names, with_names
from muster.rules.lists.remedies import remedies
from muster.rules.lists.validation import CATALOGUE_VERSION, Verdict, validate_list
from muster.rules.lookup import Lookup
from muster.wording import plural, quote


class UnitLine(Struct, frozen=True):
    name: str
    models: int | None
    options: list[str]
    points: int | None


class Section(Struct, frozen=True):
    """A detachment, with a line for each of its units."""

    name: str
    units: list[UnitLine]
    points: int | None


class Sheet(Struct, frozen=True):
    name: str
    catalogue: str
    version: str
    limit: int | None
    points: int | None = None
    sections: Sequence[Section] = ()
    shares: Sequence[str] = ()
    verdict: Literal["Legal", "Not legal", "Can't be checked"] = "Can't be checked"
    problems: Sequence[str] = ()
    remedies: Sequence[str] | None = None
    """The remedies' titles, or None if none were sought."""
    outdated_version: str | None = None
    """The list's own version, when that is its only fault."""
    file: str = ""


def points_in_words(points: int | None) -> str:
    return "? points" if points is None else plural(points, "point")


def sheet_of_list(army: ArmyList, lookup: Lookup, constraints: Sequence[Constraint]) -> Sheet:
    verdict = validate_list(army, lookup, constraints)
    return _judged(_costed(army, lookup, verdict), army, lookup, verdict, constraints)


def sheet_of_file(
    checker: Checker, source: Source, report: Report, with_remedies: bool = True
) -> Sheet:
    """Return a sheet with as much of a list as can be read. `report` is the checker's on it."""
    army, lookup = checker.army_of(source), lookup_of(report.catalogue)
    sheet = Sheet(army.name, army.catalogue, army.catalogue_version, _known(army.points_limit))
    if lookup is not None and report.verdict is not None:
        sheet = _costed(army, lookup, report.verdict)
        if report.loads and report.unchecked is None:
            own = constraints_for(checker.linker, source) if with_remedies else None
            sheet = _judged(sheet, army, lookup, report.verdict, own)
    if sheet.verdict == "Can't be checked":
        reasons = list(_obstacles(source, report)) or [_catalogue_obstacle(checker, report)]
        sheet = replace(sheet, problems=[*reasons, *sheet.problems])
    return replace(sheet, name=sheet.name or checker.project.name_of(source))


def _obstacles(source: Source, report: Report) -> Iterator[str]:
    """Yield the reasons why a list can't be checked."""
    for diagnostic in report.diagnostics:
        if diagnostic.rule in (CONSTRAINT_FAILED, BROKEN_ARMY_RULES):
            yield diagnostic.message
        elif diagnostic.severity == "error" and diagnostic.rule.family is not ILLEGAL:
            yield f"Line {source.text.position(diagnostic.start)[0] + 1}: {diagnostic.message}"


def _catalogue_obstacle(checker: Checker, report: Report) -> str:
    """A catalogue's slip isn't marked on its lists until it is saved, yet it stops the verdict."""
    catalogue = report.catalogue
    if catalogue is None or (fault := catalogue.first_error) is None:
        return "Its catalogue is still being looked for, or has a copy with an unsaved error."
    line, name = catalogue.text.position(fault.start)[0] + 1, checker.project.name_of(catalogue)
    return f"Line {line} of the catalogue {quote(name)}: {fault.message}"


def _costed(army: ArmyList, lookup: Lookup, verdict: Verdict) -> Sheet:
    violations, costing = verdict
    catalogue, places = lookup.catalogue, place_names(army, lookup) if violations else {}
    parts = zip(army.detachments, costing.parts, strict=True)
    sections = [
        _section(detachment, cost, lookup)
        for detachment, cost in parts
        if detachment.type or any(cost.units)
    ]
    shares = [
        _share_line(rule, army.points_limit, costing, lookup)
        for _, rule in lookup.constraints
        if isinstance(rule, PointsShare) and army.points_limit > 0
    ]
    return Sheet(
        army.name,
        catalogue.name or catalogue.code,
        catalogue.version,
        _known(army.points_limit),
        costing.total if costing.is_priced else None,
        sections,
        shares,
        problems=[with_names(violation, army, lookup, places) for violation in violations],
    )


def _judged(
    sheet: Sheet, army: ArmyList, lookup: Lookup, verdict: Verdict, own: Sequence[Constraint] | None
) -> Sheet:
    """Remedies must keep the `own` constraints too. Without those, none are sought."""
    broken = [violation.rule for violation in verdict.violations]
    outdated = army.catalogue_version if broken == [CATALOGUE_VERSION] else None
    if broken and own is not None:
        # Own constraints that fail only on an edited list leave this list's verdict standing.
        with suppress(ConstraintsFailed):
            sheet = replace(sheet, remedies=[fix.title for fix in remedies(army, lookup, own)])
    return replace(sheet, verdict="Not legal" if broken else "Legal", outdated_version=outdated)


def _known(number: int) -> int | None:
    return number if number > 0 else None


def _share_line(share: PointsShare, limit: int, costing: Costing, lookup: Lookup) -> str:
    """Return a line such as `Heroes: 60 points spent; at most 120 (30 %)`."""
    unit = lookup.units.get(share.unit or UNREAD_TEXT)
    name = unit.name if unit else name_for(share.selector.code)
    spent = points_in_words(costing.points(share.selector) if costing.is_priced else None)
    least, most = share.allowance(limit)
    bounds = [f"at least {least} ({share.min_percent} %)"] if share.min_percent else []
    if share.max_percent < 100:
        bounds.append(f"at most {most} ({share.max_percent} %)")
    return f"{name}: {spent} spent; {' and '.join(bounds)}"


def _section(detachment: Detachment, cost: DetachmentCost, lookup: Lookup) -> Section:
    name = name_of(replace(detachment, name=None), lookup)
    name = f"{detachment.name} ({name})" if detachment.name else name
    lines = [
        UnitLine(
            name_of(selection, lookup),
            _known(selection.models),
            list(_options(selection, index not in cost.unpriced, lookup)),
            cost.price(index),
        )
        for index, selection in enumerate(detachment.units)
        if selection.unit != UNREAD_TEXT
    ]
    return Section(name, lines, cost.total if cost.is_priced else None)


def _options(selection: Selection, is_read: bool, lookup: Lookup) -> Iterator[str]:
    """Yield each option's name, with how often it is taken and what that costs."""
    unit = lookup.units.trusted(selection.unit)
    offered = lookup.options(unit) if unit else {}
    for code, times in selection.options.items():
        name, points = quote(code), 0
        if code in offered:
            option = offered[code][1]
            name, points = option.name, option_points(option, times, selection.models)
        if code != UNREAD_TEXT:
            price = f" ({points})" if points and is_read else ""
            yield (f"{times} × " if times > 1 else "") + name + price
