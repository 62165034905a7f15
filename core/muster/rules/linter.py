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


@by_identity
def _lint_group(group: Group) -> Sequence[Finding]:
    findings: list[Finding] = []
    for check in _GROUP_CHECKS:
        findings += check(group)
    return findings or ()


def _lint_unit(unit: Unit) -> Sequence[Finding]:
    findings: list[Finding] = []
    for check in _UNIT_CHECKS:
        findings += check(unit)
    for index, found in enumerate(map(_lint_group, unit.option_groups)):
        if found:
            findings += (finding.under("option_groups", index) for finding in found)
    return findings or ()


class Linter:
    """Lints one catalogue as it changes."""

    def __init__(self) -> None:
        self._units = PerItem(_lint_unit)
        self._placed = UnderItem("units")
        self._checks = [lint.create() for lint in all_lints() if isinstance(lint, CatalogueLint)]

    def check(self, lookup: Lookup, earlier: Earlier = lambda: None) -> list[Finding]:
        if lookup.doubts("constraints"):
            return []  # An unread constraint may be a ban.
        findings = [finding for check in self._checks for finding in check(lookup, earlier)]
        is_plain = not (lookup.doubts("units") or lookup.bans)
        for index, found in self._units(lookup.catalogue.units):
            if is_plain or lookup.is_lintable(index):
                findings += self._placed(index, found)
        return findings
