"""Rules for catalogues that load, yet can't work as meant. They report only what is certain."""

from operator import attrgetter

from muster.rules.bans import Bans
from muster.rules.finding import Finding
from muster.rules.lints.categories import lint_categories
from muster.rules.lints.contradictions import lint_constraints
from muster.rules.lints.units import lint_detachment_types, lint_unit
from muster.rules.lookup import Lookup
from muster.rules.memo import PerItem


class Linter:
    """Lints one catalogue as it changes."""

    def __init__(self) -> None:
        self._units = PerItem(lint_unit)
        self._rules: object = None
        self._bans = Bans(())
        self._about_rules: list[Finding] = []
        self._membership: object = None
        self._about_categories: list[Finding] = []

    def check(self, lookup: Lookup) -> list[Finding]:
        catalogue = lookup.catalogue
        if lookup.doubts("constraints"):
            return []  # An unread constraint may be a ban.
        rules = catalogue.detachment_types, catalogue.constraints, lookup.detachment_range
        if rules != self._rules:
            self._rules, self._membership = rules, None
            self._bans = Bans(catalogue.constraints)
            self._about_rules = [*lint_constraints(lookup), *lint_detachment_types(lookup)]
        doubtful = lookup.doubts("units")
        membership = [list(map(attrgetter(key), catalogue.units)) for key in ("code", "categories")]
        if (membership, doubtful) != self._membership:
            self._membership = membership, doubtful
            self._about_categories = lint_categories(lookup, self._bans)
        findings = self._about_rules + self._about_categories
        for index, found in self._units(catalogue.units):
            if index not in doubtful and self._bans.on(catalogue.units[index]) is None:
                findings += (finding.under("units", index) for finding in found)
        return findings
