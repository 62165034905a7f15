"""What a sheet says, as plain data. Points are None where a half-typed file leaves them open."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from muster.check import Checker, Report, lookup_of
from muster.errors import ConstraintsFailed
from muster.model.army import ArmyList, Detachment
from muster.model.fields import UNREAD_TEXT
from muster.project.source import Source
from muster.rules.costing import DetachmentCost, PricedOption, itemised_price
from muster.rules.diagnostics import ILLEGAL
from muster.rules.lists.own_constraints import Constraint
from muster.rules.lists.player_words import name_of, place_names, with_names
from muster.rules.lists.remedies import remedies
from muster.rules.lists.validation import Verdict, validate_list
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
    """A detachment."""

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
    verdict: Literal["Legal", "Not legal", "Can't be checked"] = "Can't be checked"
    problems: Sequence[str] = ()
    remedies: Sequence[str] = ()
    file: str = ""


def sheet_of_list(army: ArmyList, lookup: Lookup, constraints: Sequence[Constraint]) -> Sheet:
    verdict = validate_list(army, lookup, constraints)
    return _judged(_costed(army, lookup, verdict), army, lookup, constraints, with_remedies=True)


def sheet_of_file(
    checker: Checker, source: Source, report: Report, with_remedies: bool = True
) -> Sheet:
    """Shows as much of a list as can be read. `report` is the checker's on it."""
    army, lookup = checker.army_of(source), lookup_of(report.catalogue)
    sheet = Sheet(army.name, army.catalogue, army.catalogue_version, _known(army.points_limit))
    if lookup is not None and report.verdict is not None:
        sheet = _costed(army, lookup, report.verdict)
    failure = report.unchecked
    if lookup is not None and report.loads and failure is None:
        try:
            sheet = _judged(sheet, army, lookup, checker.constraints, with_remedies)
        except ConstraintsFailed:
            # They coped with the list itself, so its verdict stands.
            sheet = _judged(sheet, army, lookup, (), with_remedies=False)
    errors = [
        f"Line {source.text.position(one.start)[0] + 1}: {one.message}"
        for one in report.diagnostics
        if one.severity == "error" and one.rule.family is not ILLEGAL
    ]
    problems = [*(failure.args if failure else ()), *errors, *sheet.problems]
    name = sheet.name or checker.project.name_of(source)
    return replace(sheet, name=name, problems=problems)


def _costed(army: ArmyList, lookup: Lookup, verdict: Verdict) -> Sheet:
    violations, costing = verdict
    catalogue, places = lookup.catalogue, place_names(army, lookup) if violations else {}
    parts = zip(army.detachments, costing.parts, strict=True)
    sections = [
        _section(detachment, cost, lookup)
        for detachment, cost in parts
        if detachment.type or any(cost.units)
    ]
    return Sheet(
        army.name,
        catalogue.name or catalogue.code,
        catalogue.version,
        _known(army.points_limit),
        costing.total if costing.exact else None,
        sections,
        problems=[with_names(one, army, lookup, places) for one in violations],
    )


def _judged(
    sheet: Sheet,
    army: ArmyList,
    lookup: Lookup,
    constraints: Sequence[Constraint],
    with_remedies: bool,
) -> Sheet:
    if not sheet.problems:
        return replace(sheet, verdict="Legal")
    fixes = remedies(army, lookup, constraints, or_only_move=True) if with_remedies else []
    return replace(sheet, verdict="Not legal", remedies=[fix.title for fix in fixes])


def _known(number: int) -> int | None:
    return number if number > 0 else None


def _section(detachment: Detachment, cost: DetachmentCost, lookup: Lookup) -> Section:
    name = name_of(replace(detachment, name=None), lookup)
    name = f"{detachment.name} ({name})" if detachment.name else name
    lines = list(_unit_lines(detachment, cost, lookup))
    return Section(name, lines, None if cost.unpriced else cost.total)


def _unit_lines(detachment: Detachment, cost: DetachmentCost, lookup: Lookup) -> Iterator[UnitLine]:
    for index, (selection, unit) in enumerate(zip(detachment.units, cost.units, strict=True)):
        is_priced = index not in cost.unpriced
        taken = [PricedOption(code, None, times, 0) for code, times in selection.options.items()]
        options = [
            OptionLine(option.name if option else quote(code), times, points if is_priced else None)
            for code, option, times, points in (
                itemised_price(selection, unit, lookup).options if unit else taken
            )
            if code != UNREAD_TEXT
        ]
        if selection.unit != UNREAD_TEXT:
            name, models = name_of(selection, lookup), _known(selection.models)
            yield UnitLine(name, models, options, cost.points[index] if is_priced else None)
