"""A catalogue, indexed by the rules that apply to each unit."""

from collections import defaultdict
from typing import NamedTuple

from muster.audit.clock import Clock
from muster.audit.prices import UnitPrices
from muster.model.catalogue import Catalogue, CatalogueConstraint, Count, PointsShare, Selector
from muster.rules.lookup import Lookup, filled_slot
from muster.syntax.tree import Path

Clauses = frozenset[Path]
"""Rules that a proof can rest on, each known by its path in the catalogue: slots, constraints and
numbers of detachments."""
SlotPosition = tuple[int, int]
"""The position of a detachment type, and that of one of its slots."""


class IndexedUnit(NamedTuple):
    prices: UnitPrices
    constraints: Clauses
    """The constraints that select the unit."""
    slots: tuple[SlotPosition, ...]
    """The slot that it fills in each type that allows it."""


class Question(NamedTuple):
    """Is there an army that holds this unit or detachment type, if one is given?"""

    limit: int | None
    """The points limit, or None for any."""
    unit: IndexedUnit | None = None
    type_position: int | None = None
    smallest: bool = False
    """Whether only the smallest limit will do; at a given limit, the fewest selections."""


class CatalogueIndex:
    def __init__(self, catalogue: Catalogue, clock: Clock) -> None:
        self.catalogue = catalogue
        self.lookup = Lookup(catalogue)
        self.constraints: dict[Path, CatalogueConstraint] = {
            ("constraints", index): rule for index, rule in enumerate(catalogue.constraints)
        }
        rules = self.constraints.items()
        self.counts = {clause: rule for clause, rule in rules if isinstance(rule, Count)}
        self.shares = {clause: rule for clause, rule in rules if isinstance(rule, PointsShare)}
        selecting: dict[Selector, list[Path]] = defaultdict(list)
        for clause, rule in rules:
            selecting[rule.selector].append(clause)
        counts, shares = self.counts.items(), self.shares.items()
        self.minimum_shares = frozenset(clause for clause, rule in shares if rule.min_percent)
        self.minimums = self.minimum_shares | {clause for clause, rule in counts if rule.min}
        self.maximums = frozenset(
            [clause for clause, rule in counts if rule.max is not None]
            + [clause for clause, rule in shares if rule.max_percent < 100]
        )
        self.per_detachment = {clause: rule for clause, rule in counts if rule.scope != "army"}

        types = list(enumerate(catalogue.detachment_types))
        self.detachment_limits: Clauses = frozenset(
            [("min_detachments",), ("max_detachments",)]
            + [("detachment_types", at, "max") for at, kind in types if kind.max is not None]
        )
        self.slots_and_detachment_limits = self.detachment_limits | {
            ("detachment_types", at, "slots", index)
            for at, kind in types
            for index, slot in enumerate(kind.slots)
            if slot.min or slot.max is not None
        }

        slots = [
            {slot.category: (at, index) for index, slot in enumerate(kind.slots)}
            for at, kind in types
        ]
        self.units: dict[str, IndexedUnit] = {}
        for unit in catalogue.units:
            selectors, categories = Selector.all_of(unit), unit.categories
            own = frozenset(clause for selector in selectors for clause in selecting[selector])
            fills = tuple(each[name] for each in slots if (name := filled_slot(categories, each)))
            self.units[unit.code] = IndexedUnit(UnitPrices(unit, self.lookup, clock), own, fills)
        self.units_in: dict[SlotPosition, list[IndexedUnit]] = defaultdict(list)
        """Each slot's units, those under the fewest maximums first, as the likeliest to fit."""
        for indexed in sorted(self.units.values(), key=self._rank):
            for slot in indexed.slots if indexed.prices.cheapest is not None else ():
                self.units_in[slot].append(indexed)

    def _rank(self, unit: IndexedUnit) -> tuple[int, int]:
        return len(unit.constraints & self.maximums), unit.prices.cheapest or 0
