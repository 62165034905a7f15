"""The units as the rules see them, pooled where the rules can't tell them apart.

A mask is a set of constraints: their positions, as bits.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from muster.audit.clock import Clock
from muster.audit.prices import Prices
from muster.model.army import Selection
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


class Pool(NamedTuple):
    """Units of one slot that the same constraints select."""

    recruits: Sequence[Recruit]
    mask: int
    cheapest: int
    prices: int
    """As bits. Just the cheapest, unless a least share makes it worth paying more."""
    complete: bool

    def selection(self, price: int) -> Selection:
        offers = (one.prices for one in self.recruits)
        if self.prices.bit_count() == 1:
            return next(one for one in offers if one.cheapest == price).selection(price)
        return next(one for one in offers if one.reachable >> price & 1).selection(price)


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
        selecting: dict[Selector, int] = defaultdict(int)
        for index, rule in enumerate(catalogue.constraints):
            selecting[rule.selector] |= 1 << index
        slots = [
            {slot.category: (position, index) for index, slot in enumerate(kind.slots)}
            for position, kind in enumerate(catalogue.detachment_types)
        ]
        self.recruits: dict[str, Recruit] = {}
        for unit in catalogue.units:
            masks = (selecting[Selector.category(one)] for one in unit.categories)
            mask = reduce(or_, masks, selecting[Selector.unit(unit.code)])
            homes = tuple(one[name] for one in slots if (name := filled_slot(unit.categories, one)))
            self.recruits[unit.code] = Recruit(unit, mask, homes, Prices(unit, clock))

        # A pool offers its least constrained unit first, as the likeliest to keep every rule.
        ranked = sorted(self.recruits.values(), key=lambda one: (one.mask & self.caps).bit_count())
        self._residents: dict[Home, list[Recruit]] = defaultdict(list)
        self._bearing: dict[Home, int] = defaultdict(int)
        for recruit in ranked:
            for home in recruit.homes if recruit.prices.cheapest is not None else ():
                self._residents[home].append(recruit)
                self._bearing[home] |= recruit.mask
        self._pools: dict[tuple[Home, int, bool], list[Pool]] = {}

    def pools(self, home: Home, active: int, compulsory: bool) -> list[Pool]:
        """All that an army could need in a slot, when only the active constraints hold."""
        key = home, active & self._bearing[home], compulsory
        if key not in self._pools:
            alike: dict[int, list[Recruit]] = defaultdict(list)
            for recruit in self._residents[home]:
                # A unit that helps to meet no least can be left out of any army.
                if compulsory or recruit.mask & active & self.floors:
                    alike[recruit.mask & active].append(recruit)
            self._pools[key] = self._unbeaten(self.pool(one, active) for one in alike.values())
        return self._pools[key]

    def pool(self, recruits: Sequence[Recruit], active: int) -> Pool:
        mask = recruits[0].mask & active
        offers = [one.prices for one in recruits]
        cheapest = min(one.cheapest for one in offers if one.cheapest is not None)
        if not mask & self.least_shares:
            return Pool(recruits, mask, cheapest, 1 << cheapest, complete=True)
        prices = reduce(or_, (one.reachable for one in offers))
        return Pool(recruits, mask, cheapest, prices, all(one.complete for one in offers))

    def _unbeaten(self, pools: Iterable[Pool]) -> list[Pool]:
        kept: list[Pool] = []
        for pool in sorted(pools, key=lambda one: (one.cheapest, one.mask.bit_count())):
            if not any(self._can_replace(other, pool) for other in kept):
                kept.append(pool)
        return kept

    def _can_replace(self, better: Pool, worse: Pool) -> bool:
        if better.mask & ~worse.mask & self.caps or worse.mask & ~better.mask & self.floors:
            return False
        if worse.mask & self.least_shares:
            return worse.complete and not worse.prices & ~better.prices
        return better.cheapest <= worse.cheapest

    def _mask(self, wanted: Callable[[CatalogueConstraint], bool]) -> int:
        rules = self.catalogue.constraints
        return sum(1 << index for index, rule in enumerate(rules) if wanted(rule))


def _bounds(rule: CatalogueConstraint) -> tuple[bool, bool]:
    """Whether the constraint has a least, and whether it has a most."""
    if isinstance(rule, Count):
        return rule.min > 0, rule.max is not None
    return rule.min_percent > 0, rule.max_percent < 100
