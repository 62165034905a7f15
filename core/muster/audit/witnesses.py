"""Witnesses: lists that the validator accepts, and so prove that something is possible."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from muster.audit.index import CatalogueIndex, Clauses, IndexedUnit, SlotPosition
from muster.audit.prices import at_least
from muster.model.army import ArmyList, Detachment, Selection
from muster.model.catalogue import Catalogue
from muster.model.schema import HIGHEST_LIMIT, to_dict
from muster.reading.document import document_of
from muster.rules.costing import Costing, cost_list
from muster.rules.lists.validation import validate_list

_TRIES = 12


def army_of(catalogue: Catalogue, detachments: tuple[Detachment, ...], limit: int) -> ArmyList:
    return ArmyList("example", "Example", catalogue.code, catalogue.version, limit, detachments)


def witness(
    index: CatalogueIndex, detachments: tuple[Detachment, ...], limit: int | None
) -> ArmyList | None:
    """A legal list that the engine can read: at `limit`, or else at the smallest that it fits."""
    if limit is None:
        # Any higher limit than this only makes the minimum shares harder to meet.
        costing = cost_list(army_of(index.catalogue, detachments, 1), index.lookup)
        shares = (rule for rule in index.shares.values() if rule.max_percent)
        needed = (-(-100 * costing.points(share.selector) // share.max_percent) for share in shares)
        limit = min(max(1, costing.total, *needed), HIGHEST_LIMIT)
    army = army_of(index.catalogue, detachments, limit)
    if validate_list(army, index.lookup).violations:
        return None
    reading = document_of(json.encode(to_dict(army)), "list")[0].reading
    return army if reading.loads and reading.model == army else None


class _Place(NamedTuple):
    """Where a unit could go in a list: instead of a selection, or after the last one."""

    army: ArmyList
    detachment: int
    position: int
    price: int
    """The price of the selection that is there now."""
    unspent: int
    needed: Clauses
    """The minimums that the list would miss without that selection."""
    full: Clauses
    """The counts that would have no room for one more, even without it."""


class Witnesses:
    """The legal lists found so far. Most units can be swapped into one without the solver."""

    def __init__(self, index: CatalogueIndex, limit: int | None) -> None:
        self._index = index
        self._limit = limit
        self.of_unit: dict[str, ArmyList] = {}
        self.of_type: dict[str, ArmyList] = {}
        self._places: dict[SlotPosition, list[_Place]] = defaultdict(list)

    def add(self, army: ArmyList) -> None:
        index = self._index
        costing = cost_list(army, index.lookup)
        unspent = army.points_limit - costing.total
        to_spare = {
            clause: costing.points(rule.selector) - rule.allowance(army.points_limit)[0]
            for clause, rule in index.shares.items()
        }
        for number, detachment in enumerate(army.detachments):
            kind = index.lookup.types.positions[detachment.type]
            self.of_type.setdefault(detachment.type, army)
            at_minimum, full = self._counts_at_a_bound(costing, number)
            codes = [selection.unit for selection in detachment.units]
            filled = [dict(index.units[code].slots)[kind] for code in codes]
            for code, at in {code: at for at, code in enumerate(codes)}.items():
                self.of_unit.setdefault(code, army)
                own, price = index.units[code].constraints, costing.parts[number].points[at]
                shares = (clause for clause in to_spare if to_spare[clause] < price)
                needed = own & at_minimum.union(shares)
                place = _Place(army, number, at, price, unspent, needed, full - own)
                self._places[kind, filled[at]].append(place)
            end = _Place(army, number, len(filled), 0, unspent, Clauses(), full)
            for at, slot in enumerate(index.catalogue.detachment_types[kind].slots):
                if filled.count(at) != slot.max:
                    self._places[kind, at].append(end)

    def fit(self, code: str) -> bool:
        """Whether the unit is in a known list, or can be worked into one."""
        if code in self.of_unit:
            return True
        for place, selection in islice(self._tries(self._index.units[code]), _TRIES):
            detachments, at = list(place.army.detachments), place.detachment
            units = list(detachments[at].units)
            units[place.position : place.position + 1] = [selection]
            detachments[at] = replace(detachments[at], units=tuple(units))
            if found := witness(self._index, tuple(detachments), self._limit):
                self.of_unit[code] = found
                return True
        return False

    def _tries(self, unit: IndexedUnit) -> Iterator[tuple[_Place, Selection]]:
        """The places that plainly break no rule, with those that the unit can afford first."""
        prices, cheapest = unit.prices, unit.prices.cheapest
        if cheapest is None:
            return
        places = [
            place
            for slot in unit.slots
            for place in self._places[slot]
            if place.needed <= unit.constraints and place.full.isdisjoint(unit.constraints)
            if self._limit is None or cheapest <= place.price + place.unspent
        ]
        places.sort(
            key=lambda place: (cheapest > place.price + place.unspent, cheapest > place.price)
        )
        for place in places:
            price = cheapest
            if place.needed & self._index.minimum_shares:
                price = at_least(prices.reachable, place.price)
            yield place, prices.selection(price)

    def _counts_at_a_bound(self, costing: Costing, detachment: int) -> tuple[Clauses, Clauses]:
        """Return the counts that are at their minimum, and those at their maximum."""
        counts = self._index.counts.items()
        found = {
            clause: costing.count(rule.selector, None if rule.scope == "army" else detachment)
            for clause, rule in counts
        }
        return (
            frozenset(clause for clause, rule in counts if found[clause] == rule.min),
            frozenset(clause for clause, rule in counts if found[clause] == rule.max),
        )
