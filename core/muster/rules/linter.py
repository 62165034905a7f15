"""Declaring lints, and running them on a catalogue. They report only what is certain.

Each kind of lint is a decorator, which says when the lint must run again.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from msgspec import Struct

from muster.model.catalogue import Group, Unit
from muster.rules.diagnostics import Finding
from muster.rules.fix import Earlier
from muster.rules.lookup import Lookup, distinct_groups
from muster.rules.memo import InBulk, each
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


class UnitFindings:
    """Gives the findings of a catalogue's lintable units, with paths from the top."""

    def __init__(self, found: InBulk[Unit, Finding]) -> None:
        self._found = found
        self._placed: dict[int, tuple[Sequence[Finding], list[Finding]]] = {}
        """The locator remembers a finding by its identity, so it stays while its unit does."""

    def __call__(self, lookup: Lookup) -> list[Finding]:
        findings = []
        for index, found in self._found(lookup.catalogue.units):
            known = self._placed.get(index)
            if known is None or known[0] is not found:
                known = self._placed[index] = found, [it.under("units", index) for it in found]
            if lookup.is_lintable(index):
                findings += known[1]
        return findings


_lints = cache(declared)


class Linter:
    """Lints one catalogue as it changes."""

    def __init__(self) -> None:
        self._checks = [lint.create() for lint in _lints(CatalogueLint)]
        self._units = UnitFindings(InBulk(_lint_units))

    def check(self, lookup: Lookup, earlier: Earlier = lambda: None) -> list[Finding]:
        if lookup.doubts("constraints"):
            return []  # An unread constraint may be a ban.
        findings = [finding for check in self._checks for finding in check(lookup, earlier)]
        return findings + self._units(lookup)


def _lint_units(units: Sequence[Unit]) -> list[tuple[int, Sequence[Finding]]]:
    groups = distinct_groups(units)
    in_group = {id(groups[at]): found for at, found in _run(_lints(GroupLint), groups).items()}
    findings = _run(_lints(UnitLint), units)
    for index, unit in enumerate(units) if in_group else ():
        for position, group in enumerate(unit.option_groups):
            for finding in in_group.get(id(group), ()):
                findings.setdefault(index, []).append(finding.under("option_groups", position))
    return sorted(findings.items())


def _run(lints: Iterable[Any], items: Sequence[object]) -> dict[int, list[Finding]]:
    findings: dict[int, list[Finding]] = {}
    for lint in lints:
        for index, found in each(lint.check, items):
            findings.setdefault(index, []).extend(found)
    return findings
