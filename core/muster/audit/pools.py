"""Units pooled where the rules can't tell them apart, less those that others can stand in for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from muster.audit.engine import HIGHEST_LIMIT
from muster.audit.roster import Home, Recruit, Roster
from muster.model.army import Selection


class Pool(NamedTuple):
    """Units of one slot that the same constraints select."""

    recruits: Sequence[Recruit]
    mask: int
    cheapest: int
    prices: int
    """As bits. Just the cheapest, unless a least share makes it worth paying more."""
    known_up_to: int
    """Above this, some prices may be missing."""

    @property
    def complete(self) -> bool:
        return self.known_up_to >= HIGHEST_LIMIT

    def selection(self, price: int) -> Selection:
        offers = (one.prices for one in self.recruits)
        if self.prices.bit_count() == 1:
            return next(one for one in offers if one.cheapest == price).selection(price)
        return next(one for one in offers if one.reachable >> price & 1).selection(price)


class Supply:
    """The detachment types and units that a program may draw on."""

    def __init__(
        self, roster: Roster, kinds: Iterable[int], residents: Mapping[Home, Sequence[Recruit]]
    ) -> None:
        self.roster = roster
        self.kinds = sorted(kinds)
        self._residents = residents
        self._bearing = {
            home: reduce(or_, (one.mask for one in recruits), 0)
            for home, recruits in residents.items()
        }
        self._pools: dict[tuple[Home, int, bool], list[Pool]] = {}

    @classmethod
    def within(cls, roster: Roster, limit: int) -> "Supply":
        """Everything that an army could hold at a points limit."""
        residents = {
            home: [one for one in recruits if (one.prices.cheapest or 0) <= limit]
            for home, recruits in roster.residents.items()
        }
        return cls(roster, roster.type_positions.values(), residents)

    def pools(self, home: Home, active: int, compulsory: bool) -> list[Pool]:
        """All that an army could need in a slot, when only the active constraints hold."""
        key = home, active & self._bearing.get(home, 0), compulsory
        if key not in self._pools:
            alike: dict[int, list[Recruit]] = defaultdict(list)
            floors = active & self.roster.floors
            for recruit in self._residents.get(home, ()):
                # A unit that helps to meet no least can be left out of any army.
                if compulsory or recruit.mask & floors:
                    alike[recruit.mask & active].append(recruit)
            self._pools[key] = self._unbeaten(self.pool(one, active) for one in alike.values())
        return self._pools[key]

    def pool(self, recruits: Sequence[Recruit], active: int) -> Pool:
        mask = recruits[0].mask & active
        offers = [one.prices for one in recruits]
        cheapest = min(one.cheapest for one in offers if one.cheapest is not None)
        if not mask & self.roster.least_shares:
            return Pool(recruits, mask, cheapest, 1 << cheapest, HIGHEST_LIMIT)
        prices = reduce(or_, (one.reachable for one in offers))
        return Pool(recruits, mask, cheapest, prices, min(one.known_up_to for one in offers))

    def _unbeaten(self, pools: Iterable[Pool]) -> list[Pool]:
        kept: list[Pool] = []
        for pool in sorted(pools, key=lambda one: (one.cheapest, one.mask.bit_count())):
            if not any(self._can_replace(other, pool) for other in kept):
                kept.append(pool)
        return kept

    def _can_replace(self, better: Pool, worse: Pool) -> bool:
        roster = self.roster
        if better.mask & ~worse.mask & roster.caps or worse.mask & ~better.mask & roster.floors:
            return False
        if worse.mask & roster.least_shares:
            return worse.complete and not worse.prices & ~better.prices
        return better.cheapest <= worse.cheapest
