"""The units as the rules see them. A mask is a set of constraints: their positions, as bits."""

from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from operator import or_

from muster.audit.clock import Clock
from muster.audit.prices import Prices
from muster.model.catalogue import Catalogue, CatalogueConstraint, Count, Selector, Unit
from muster.rules.lookup import filled_slot

Home = tuple[int, int]
"""The position of a detachment type, and that of one of its slots."""


class Recruit:
    def __init__(self, unit: Unit, mask: int, homes: tuple[Home, ...], prices: Prices) -> None:
        self.unit = unit
        self.mask = mask
        """The constraints that select the unit."""
        self.homes = homes
        """The slot that it fills in each type that allows it."""
        self.prices = prices


class Roster:
    def __init__(self, catalogue: Catalogue, clock: Clock) -> None:
        self.catalogue = catalogue
        self.floors = self._mask(lambda rule: _bounds(rule)[0])
        """The constraints that have a least."""
        self.caps = self._mask(lambda rule: _bounds(rule)[1])
        self.least_shares = self.floors & self._mask(lambda rule: not isinstance(rule, Count))
        self.per_detachment = self._mask(
            lambda rule: isinstance(rule, Count) and rule.scope == "detachment"
        )
        kinds = catalogue.detachment_types
        self.type_positions = {kind.code: position for position, kind in enumerate(kinds)}
        selecting: dict[Selector, int] = defaultdict(int)
        for index, rule in enumerate(catalogue.constraints):
            selecting[rule.selector] |= 1 << index
        slots = [
            {slot.category: (position, index) for index, slot in enumerate(kind.slots)}
            for position, kind in enumerate(kinds)
        ]
        self.recruits: dict[str, Recruit] = {}
        for unit in catalogue.units:
            masks = (selecting[Selector.category(one)] for one in unit.categories)
            mask = reduce(or_, masks, selecting[Selector.unit(unit.code)])
            homes = tuple(one[name] for one in slots if (name := filled_slot(unit.categories, one)))
            self.recruits[unit.code] = Recruit(unit, mask, homes, Prices(unit, clock))

        self.residents: dict[Home, list[Recruit]] = defaultdict(list)
        """Each slot's units. The least constrained come first, as likeliest to keep every rule."""
        for recruit in sorted(self.recruits.values(), key=self._rank):
            for home in recruit.homes if recruit.prices.cheapest is not None else ():
                self.residents[home].append(recruit)

    def _rank(self, recruit: Recruit) -> tuple[int, int]:
        return (recruit.mask & self.caps).bit_count(), recruit.prices.cheapest or 0

    def _mask(self, wanted: Callable[[CatalogueConstraint], bool]) -> int:
        rules = self.catalogue.constraints
        return sum(1 << index for index, rule in enumerate(rules) if wanted(rule))


def _bounds(rule: CatalogueConstraint) -> tuple[bool, bool]:
    """Whether the constraint has a least, and whether it has a most."""
    if isinstance(rule, Count):
        return rule.min > 0, rule.max is not None
    return rule.min_percent > 0, rule.max_percent < 100
