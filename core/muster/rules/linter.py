"""Declaring lints, and running them on a catalogue. They report only what is certain.

Each kind of lint is a decorator, which says when the lint must run again.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from msgspec import Struct

from muster.model.catalogue import Group, Unit
from muster.rules.diagnostics import Finding, UnderItem
from muster.rules.fix import Earlier
from muster.rules.lookup import Lookup, distinct_groups
from muster.rules.memo import InBulk, Item, each
from muster.rules.registry import declared

CatalogueCheck = Callable[[Lookup, Earlier], Iterable[Finding]]


class GroupLint(Struct, frozen=True):
    """Runs once for each distinct group. Its paths count from the group."""

    check: Callable[[Group], Iterable[Finding]]


class UnitLint(Struct, frozen=True):
    """Runs on each unit, and again when that is edited. Its paths count from the unit."""

    check: Callable[[Unit], Iterable[Finding]]


class CatalogueLint(Struct, frozen=True):
    """Decorates a class. Each file gets an instance, which is called after every edit."""

    create: Callable[[], CatalogueCheck]


def lint_when_changed(
    inputs: Callable[[Lookup], object],
) -> Callable[[Callable[[Lookup], Iterable[Finding]]], CatalogueLint]:
    """Declare a lint of the whole catalogue whose findings stay the same while `inputs` do."""

    def declare(lint: Callable[[Lookup], Iterable[Finding]]) -> CatalogueLint:
        class Remembering:
            seen: object = None

            def __call__(self, lookup: Lookup, earlier: Earlier) -> list[Finding]:
                if (now := inputs(lookup)) != self.seen:
                    self.findings, self.seen = list(lint(lookup)), now
                return self.findings

        return CatalogueLint(Remembering)

    return declare


@cache
def _lints() -> tuple[list[GroupLint], list[UnitLint], list[CatalogueLint]]:
    return declared(GroupLint), declared(UnitLint), declared(CatalogueLint)


def _lint_units(units: Sequence[Unit]) -> list[tuple[int, Sequence[Finding]]]:
    group_lints, unit_lints, _ = _lints()
    findings = _run([lint.check for lint in unit_lints], units)
    groups = distinct_groups(units)
    by_position = _run([lint.check for lint in group_lints], groups)
    in_group = {id(groups[at]): found for at, found in by_position.items()}
    for index, unit in enumerate(units) if in_group else ():
        for position, group in enumerate(unit.option_groups):
            for finding in in_group.get(id(group), ()):
                findings.setdefault(index, []).append(finding.under("option_groups", position))
    return sorted(findings.items())


def _run(
    checks: Iterable[Callable[[Item], Iterable[Finding]]], items: Sequence[Item]
) -> dict[int, list[Finding]]:
    findings: dict[int, list[Finding]] = {}
    for check in checks:
        for index, found in each(check, items):
            findings.setdefault(index, []).extend(found)
    return findings


class Linter:
    """Lints one catalogue as it changes."""

    def __init__(self) -> None:
        self._units = InBulk(_lint_units)
        self._under = UnderItem("units")
        self._by_unit: object = None
        self._placed: list[tuple[int, list[Finding]]] = []
        *_, catalogue_lints = _lints()
        self._checks = [lint.create() for lint in catalogue_lints]

    def check(self, lookup: Lookup, earlier: Earlier = lambda: None) -> list[Finding]:
        if lookup.doubts("constraints"):
            return []  # An unread constraint may be a ban.
        findings = [finding for check in self._checks for finding in check(lookup, earlier)]
        by_unit, doubtful = self._units(lookup.catalogue.units), lookup.doubts("units")
        if by_unit is not self._by_unit:
            self._by_unit = by_unit
            self._placed = [(index, self._under(index, found)) for index, found in by_unit]
        is_hidden = (
            doubtful.__contains__ if not lookup.bans else lambda at: not lookup.is_lintable(at)
        )
        for index, found in self._placed:
            if not is_hidden(index):
                findings += found
        return findings
