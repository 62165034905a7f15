"""What a sheet says, as plain data. Points are None where something is unread or unknown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from muster.check import Checker, Report, lookup_of
from muster.errors import ConstraintsFailed
from muster.model.army import ArmyList, Detachment, Selection
from muster.model.catalogue import PointsShare, Selector
from muster.model.fields import UNREAD_TEXT
from muster.project.source import Source
from muster.rules.army_rules.faults import BROKEN_ARMY_RULES
from muster.rules.codes import name_for
from muster.rules.costing import DetachmentCost, option_points
from muster.rules.diagnostics import ILLEGAL
from muster.rules.feature_rules import CONSTRAINT_FAILED
from muster.rules.lists.own_constraints import Constraint
from muster.rules.lists.player_words import name_of, place_names, with_names
from muster.rules.lists.remedies import remedies
from muster.rules.lists.validation import CATALOGUE_VERSION, Verdict, validate_list
from muster.rules.lookup import Lookup
from muster.wording import quote


class OptionLine(Struct, frozen=True):
    name: str
    times: int
    points: int | None


class UnitLine(Struct, frozen=True):
    name: str
    models: int | None
    options: list[OptionLine]
    points: int | None


class Section(Struct, frozen=True):
    """A detachment, with a line for each of its units."""

    name: str
    units: list[UnitLine]
    points: int | None


class ShareLine(Struct, frozen=True):
    """A points share: what is spent of it, and what it allows at the list's limit."""

    name: str
    points: int | None
    allowed: str


class Sheet(Struct, frozen=True):
    name: str
    catalogue: str
    version: str
    limit: int | None
    points: int | None = None
    sections: Sequence[Section] = ()
    shares: Sequence[ShareLine] = ()
    verdict: Literal["Legal", "Not legal", "Can't be checked"] = "Can't be checked"
    problems: Sequence[str] = ()
    remedies: Sequence[str] | None = None
    """The remedies' titles, or None if none were sought."""
    outdated_version: str | None = None
    """The list's own version, when that is its only fault."""
    file: str = ""


def sheet_of_list(army: ArmyList, lookup: Lookup, constraints: Sequence[Constraint]) -> Sheet:
    verdict = validate_list(army, lookup, constraints)
    sheet = _judged(_costed(army, lookup, verdict), army, verdict)
    return _with_remedies(sheet, army, lookup, constraints)


def sheet_of_file(
    checker: Checker, source: Source, report: Report, with_remedies: bool = True
) -> Sheet:
    """Return a sheet with as much of a list as can be read. `report` is the checker's on it."""
    army, lookup = checker.army_of(source), lookup_of(report.catalogue)
    sheet = Sheet(army.name, army.catalogue, army.catalogue_version, _known(army.points_limit))
    if lookup is not None and report.verdict is not None:
        sheet = _costed(army, lookup, report.verdict)
        if report.loads and report.unchecked is None:
            sheet = _judged(sheet, army, report.verdict)
            # Own constraints that fail only on an edited list leave this list's verdict standing.
            with suppress(ConstraintsFailed):
                if with_remedies:
                    sheet = _with_remedies(
                        sheet, army, lookup, checker.linker.constraints_for(source)
                    )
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
    total = costing.total if costing.is_priced else None
    shares = [
        ShareLine(
            _share_name(rule.selector, lookup),
            None if total is None else costing.points(rule.selector),
            _allowed(rule, army.points_limit),
        )
        for _, rule in lookup.constraints
        if isinstance(rule, PointsShare) and army.points_limit > 0
    ]
    return Sheet(
        army.name,
        catalogue.name or catalogue.code,
        catalogue.version,
        _known(army.points_limit),
        total,
        sections,
        shares,
        problems=[with_names(violation, army, lookup, places) for violation in violations],
    )


def _judged(sheet: Sheet, army: ArmyList, verdict: Verdict) -> Sheet:
    broken = [violation.rule for violation in verdict.violations]
    outdated = army.catalogue_version if broken == [CATALOGUE_VERSION] else None
    return replace(sheet, verdict="Not legal" if broken else "Legal", outdated_version=outdated)


def _with_remedies(
    sheet: Sheet, army: ArmyList, lookup: Lookup, constraints: Sequence[Constraint]
) -> Sheet:
    if sheet.verdict == "Legal":
        return sheet
    return replace(sheet, remedies=[fix.title for fix in remedies(army, lookup, constraints)])


def _known(number: int) -> int | None:
    return number if number > 0 else None


def _share_name(selector: Selector, lookup: Lookup) -> str:
    unit = lookup.units.get(selector.code) if selector.kind == "unit" else None
    return unit.name if unit else name_for(selector.code)


def _allowed(share: PointsShare, limit: int) -> str:
    """Return a phrase such as `at most 120 (30 %)`."""
    least, most = share.allowance(limit)
    bounds = [f"at least {least} ({share.min_percent} %)"] if share.min_percent else []
    if share.max_percent < 100:
        bounds.append(f"at most {most} ({share.max_percent} %)")
    return " and ".join(bounds)


def _section(detachment: Detachment, cost: DetachmentCost, lookup: Lookup) -> Section:
    name = name_of(replace(detachment, name=None), lookup)
    name = f"{detachment.name} ({name})" if detachment.name else name
    lines = [
        UnitLine(
            name_of(selection, lookup),
            _known(selection.models),
            _option_lines(selection, index not in cost.unpriced, lookup),
            cost.price(index),
        )
        for index, selection in enumerate(detachment.units)
        if selection.unit != UNREAD_TEXT
    ]
    return Section(name, lines, cost.total if cost.is_priced else None)


def _option_lines(selection: Selection, is_read: bool, lookup: Lookup) -> list[OptionLine]:
    unit = lookup.units.trusted(selection.unit)
    offered, lines = lookup.options(unit) if unit else {}, []
    for code, times in selection.options.items():
        if code in offered:
            option = offered[code][1]
            points = option_points(option, times, selection.models) if is_read else None
            lines.append(OptionLine(option.name, times, points))
        elif code != UNREAD_TEXT:
            lines.append(OptionLine(quote(code), times, None))
    return lines
