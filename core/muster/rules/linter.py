"""Running the registry's lints on a catalogue. They report only what is certain."""

from collections.abc import Callable, Iterable, Sequence

from muster.model.catalogue import Unit
from muster.rules.diagnostics import Finding, UnderItem
from muster.rules.fix import Earlier
from muster.rules.lint import CatalogueLint, GroupLint, UnitLint
from muster.rules.lookup import Lookup, distinct_groups
from muster.rules.memo import InBulk, Item, each
from muster.rules.registry import all_lints

_GROUP_CHECKS = [lint.check for lint in all_lints() if isinstance(lint, GroupLint)]
_UNIT_CHECKS = [lint.check for lint in all_lints() if isinstance(lint, UnitLint)]


def _lint_units(units: Sequence[Unit]) -> list[tuple[int, Sequence[Finding]]]:
    findings = _lint(_UNIT_CHECKS, units)
    groups = distinct_groups(units)
    if in_group := {id(groups[at]): found for at, found in _lint(_GROUP_CHECKS, groups).items()}:
        for index, unit in enumerate(units):
            for position, group in enumerate(unit.option_groups):
                if id(group) in in_group:
                    under = (one.under("option_groups", position) for one in in_group[id(group)])
                    findings[index] = (*findings.get(index, ()), *under)
    return sorted(findings.items())


def _lint(
    checks: Iterable[Callable[[Item], Iterable[Finding]]], items: Sequence[Item]
) -> dict[int, Sequence[Finding]]:
    findings: dict[int, Sequence[Finding]] = {}
    for check in checks:
        for index, found in each(check, items):
            findings[index] = (*findings.get(index, ()), *found)
    return findings


class Linter:
    """Lints one catalogue as it changes."""

    def __init__(self) -> None:
        self._units = InBulk(_lint_units)
        self._under = UnderItem("units")
        self._by_unit: object = None
        self._placed: list[tuple[int, list[Finding]]] = []
        self._checks = [lint.create() for lint in all_lints() if isinstance(lint, CatalogueLint)]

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
