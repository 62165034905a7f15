"""The legal lists found so far. Most units fit into one of them, with no need for the solver."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from muster import api
from muster.audit.bits import at_least, members
from muster.audit.referee import Referee
from muster.audit.roster import Home, Recruit, Roster
from muster.model.army import ArmyList, Selection
from muster.model.catalogue import Count
from muster.rules.costing import Costing

_TRIES = 12


class _Place(NamedTuple):
    """Where a unit could go in a list: instead of a selection, or after the last one."""

    army: ArmyList
    detachment: int
    position: int
    mask: int
    price: int
    needed: int
    """The leasts that the list would miss without the selection."""
    full: int
    """The counts that would have no room for one more, even without the selection."""
    spare: int
    """The points that the list leaves unspent."""


class Witnesses:
    def __init__(self, roster: Roster, referee: Referee, limit: int | None) -> None:
        self._roster = roster
        self._referee = referee
        self._limit = limit
        self.of_unit: dict[str, ArmyList] = {}
        self.of_type: dict[str, ArmyList] = {}
        self._places: dict[Home, list[_Place]] = defaultdict(list)

    def add(self, army: ArmyList) -> None:
        roster = self._roster
        costing = api.cost(army, roster.catalogue)
        spare = army.points_limit - costing.total
        for index, detachment in enumerate(army.detachments):
            kind = roster.type_positions[detachment.type]
            self.of_type.setdefault(detachment.type, army)
            bare, full = self._counts_at_a_bound(costing, index)
            filled = [dict(roster.recruits[one.unit].homes)[kind] for one in detachment.units]
            for code, position in {one.unit: at for at, one in enumerate(detachment.units)}.items():
                self.of_unit.setdefault(code, army)
                mask, price = roster.recruits[code].mask, costing.parts[index].points[position]
                needed = mask & bare | self._shares_resting_on(army, costing, mask, price)
                place = _Place(army, index, position, mask, price, needed, full & ~mask, spare)
                self._places[kind, filled[position]].append(place)
            end = _Place(army, index, len(filled), 0, 0, 0, full, spare)
            for number, slot in enumerate(roster.catalogue.detachment_types[kind].slots):
                if filled.count(number) != slot.max:
                    self._places[kind, number].append(end)

    def fit(self, recruit: Recruit) -> bool:
        """Whether the unit is in a known list, or can be worked into one."""
        code = recruit.unit.code
        for place, selection in islice(self._tries(recruit), 0 if code in self.of_unit else _TRIES):
            detachments = list(place.army.detachments)
            units = list(detachments[place.detachment].units)
            units[place.position : place.position + 1] = [selection]
            detachments[place.detachment] = replace(
                detachments[place.detachment], units=tuple(units)
            )
            if found := self._referee.accepted(tuple(detachments), self._limit):
                self.of_unit[code] = found
                break
        return code in self.of_unit

    def _tries(self, recruit: Recruit) -> Iterator[tuple[_Place, Selection]]:
        """The places that plainly break no rule, with those that the unit can afford first."""
        prices, cheapest = recruit.prices, recruit.prices.cheapest
        if cheapest is None:
            return
        places = [
            place
            for home in recruit.homes
            for place in self._places[home]
            if not (place.needed & ~recruit.mask or place.full & recruit.mask)
            and (self._limit is None or cheapest <= place.price + place.spare)
        ]
        places.sort(key=lambda one: (cheapest > one.price + one.spare, cheapest > one.price))
        for place in places:
            price = cheapest
            if place.needed & self._roster.least_shares:
                price = at_least(prices.reachable, place.price)
            yield place, prices.selection(price)

    def _counts_at_a_bound(self, costing: Costing, detachment: int) -> tuple[int, int]:
        """As masks: those at their least, and those at their most."""
        bare = full = 0
        for index, rule in enumerate(self._roster.catalogue.constraints):
            if isinstance(rule, Count):
                scope = detachment if rule.scope == "detachment" else None
                number = costing.count(rule.selector, scope)
                bare |= (number == rule.min) << index
                full |= (number == rule.max) << index
        return bare, full

    def _shares_resting_on(self, army: ArmyList, costing: Costing, mask: int, price: int) -> int:
        resting = 0
        for index in members(mask & self._roster.least_shares):
            rule = self._roster.catalogue.constraints[index]
            assert not isinstance(rule, Count)
            least, _ = rule.allowance(army.points_limit)
            resting |= (costing.points(rule.selector) - price < least) << index
        return resting
