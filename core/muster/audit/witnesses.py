"""The legal lists found so far. Most units fit into one of them, with no need for the solver."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import nsmallest
from typing import NamedTuple

from msgspec.structs import replace

from muster import api
from muster.audit.bits import at_least
from muster.audit.referee import Referee
from muster.audit.roster import Home, Recruit, Roster
from muster.model.army import ArmyList, Selection

_TRIES = 6
_RECENT = 60


class _Place(NamedTuple):
    """Where a unit could go in a list: instead of a selection, or after the last one."""

    army: ArmyList
    detachment: int
    position: int
    mask: int = 0
    price: int = 0


class Witnesses:
    def __init__(self, roster: Roster, referee: Referee, limit: int | None) -> None:
        self._roster = roster
        self._referee = referee
        self._limit = limit
        self.of_unit: dict[str, ArmyList] = {}
        self.of_type: dict[str, ArmyList] = {}
        kinds = roster.catalogue.detachment_types
        self._type_positions = {kind.code: position for position, kind in enumerate(kinds)}
        self._taken: dict[Home, list[_Place]] = defaultdict(list)
        self._ends: dict[int, _Place] = {}

    def add(self, army: ArmyList) -> None:
        costs = api.cost(army, self._roster.catalogue).units
        for index, detachment in enumerate(army.detachments):
            kind = self._type_positions[detachment.type]
            self.of_type.setdefault(detachment.type, army)
            self._ends.setdefault(kind, _Place(army, index, len(detachment.units)))
            for code, position in {one.unit: at for at, one in enumerate(detachment.units)}.items():
                self.of_unit.setdefault(code, army)
                recruit = self._roster.recruits[code]
                place = _Place(army, index, position, recruit.mask, costs[index][position])
                self._taken[kind, dict(recruit.homes)[kind]].append(place)

    def fit(self, recruit: Recruit) -> bool:
        """Whether the unit is in a known list, or can be worked into one."""
        code = recruit.unit.code
        for (army, index, position, *_), selection in self._tries(recruit):
            if code in self.of_unit:
                break
            detachments = list(army.detachments)
            units = detachments[index].units
            units = (*units[:position], selection, *units[position + 1 :])
            detachments[index] = replace(detachments[index], units=units)
            if found := self._referee.accepted(tuple(detachments), self._limit):
                self.of_unit[code] = found
        return code in self.of_unit

    def _tries(self, recruit: Recruit) -> Iterator[tuple[_Place, Selection]]:
        roster, prices, cheapest = self._roster, recruit.prices, recruit.prices.cheapest
        if cheapest is None:
            return

        def risk(place: _Place) -> tuple[int, int]:
            lost, gained = place.mask & ~recruit.mask, recruit.mask & ~place.mask
            dearer = max(0, cheapest - place.price)
            risks = 3 * (lost & roster.floors).bit_count() + 2 * bool(dearer)
            return risks + bool(gained & roster.caps), dearer

        taken = (place for home in recruit.homes for place in self._taken[home][-_RECENT:])
        for place in nsmallest(_TRIES, taken, key=risk):
            price = cheapest
            if place.mask & recruit.mask & roster.least_shares:
                price = at_least(prices.reachable, place.price)
            yield place, prices.selection(price)
        ends = [self._ends[kind] for kind, _ in recruit.homes if kind in self._ends]
        for place in ends[:_TRIES]:
            yield place, prices.selection(cheapest)
