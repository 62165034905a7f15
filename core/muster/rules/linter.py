"""Running the registry's lints on a catalogue. They report only what is certain."""

from collections.abc import Sequence

from muster.model.catalogue import Group, Unit
from muster.rules.finding import Finding, UnderItem
from muster.rules.lint import CatalogueLint, Earlier, GroupLint, UnitLint
from muster.rules.lookup import Lookup
from muster.rules.memo import PerItem, by_identity
from muster.rules.registry import all_lints

_GROUP_CHECKS = [lint.check for lint in all_lints() if isinstance(lint, GroupLint)]
_UNIT_CHECKS = [lint.check for lint in all_lints() if isinstance(lint, UnitLint)]


_LONG_GROUP = 5
"""From this many options on, remembering a group's findings is cheaper than linting its copies."""


def _lint_group(group: Group) -> Sequence[Finding]:
    findings: Sequence[Finding] = ()
    for check in _GROUP_CHECKS:
        if found := check(group):
            findings = (*findings, *found)
    return findings


_lint_long_group = by_identity(_lint_group)


def _lint_unit(unit: Unit) -> Sequence[Finding]:
    findings: Sequence[Finding] = ()
    for check in _UNIT_CHECKS:
        if found := check(unit):
            findings = (*findings, *found)
    for index, group in enumerate(unit.option_groups):
        lint = _lint_group if len(group.options) < _LONG_GROUP else _lint_long_group
        if found := lint(group):
            findings = (*findings, *[finding.under("option_groups", index) for finding in found])
    return findings


class Linter:
    """Lints one catalogue as it changes."""

    def __init__(self) -> None:
        self._units = PerItem(_lint_unit)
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
