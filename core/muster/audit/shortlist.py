"""The units that a program may draw on. The fewer there are, the sooner it is solved."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from heapq import nsmallest
from operator import or_
from typing import NamedTuple

from muster.audit.index import CatalogueIndex, Clauses, IndexedUnit, Question, SlotPosition
from muster.audit.prices import PriceSet
from muster.model.army import ArmyList, Selection
from muster.model.schema import HIGHEST_LIMIT

_SHORTLIST_WIDTHS = (1, 3)


class UnitClass(NamedTuple):
    """An equivalence class: units of one slot that the same constraints select."""

    units: Sequence[IndexedUnit]
    constraints: Clauses
    prices: PriceSet
    """Just the cheapest, unless a minimum share makes it worth paying more."""
    known_up_to: int
    """Above this, some prices may be missing."""

    def selection(self, price: int) -> Selection:
        offers = (unit.prices for unit in self.units)
        if self.prices.bit_count() == 1:
            return next(offer for offer in offers if offer.cheapest == price).selection(price)
        return next(offer for offer in offers if offer.reachable >> price & 1).selection(price)


class Candidates:
    def __init__(
        self,
        index: CatalogueIndex,
        types: Iterable[int],
        units_in: Mapping[SlotPosition, Sequence[IndexedUnit]],
    ) -> None:
        self.index = index
        self.types = sorted(types)
        self._units_in = defaultdict(list, units_in)
        self._constraints_in = {
            slot: Clauses().union(*(unit.constraints for unit in units))
            for slot, units in units_in.items()
        }
        self._classes: dict[tuple[SlotPosition, Clauses, bool], list[UnitClass]] = {}

    def classes(self, slot: SlotPosition, clauses: Clauses, compulsory: bool) -> list[UnitClass]:
        """Return all the units that an army could need in a slot, when only these clauses hold."""
        clauses &= self._constraints_in.get(slot, Clauses())
        key = slot, clauses, compulsory
        if key not in self._classes:
            alike: dict[Clauses, list[IndexedUnit]] = defaultdict(list)
            minimums = clauses & self.index.minimums
            for unit in self._units_in[slot]:
                # A unit that helps to meet no minimum can be left out of any army.
                if compulsory or unit.constraints & minimums:
                    alike[unit.constraints & clauses].append(unit)
            self._classes[key] = [self.class_of(units, clauses) for units in alike.values()]
        return self._classes[key]

    def class_of(self, units: Sequence[IndexedUnit], clauses: Clauses) -> UnitClass:
        constraints = units[0].constraints & clauses
        offers = [unit.prices for unit in units]
        if not constraints & self.index.minimum_shares:
            cheapest = min(offer.cheapest for offer in offers if offer.cheapest is not None)
            return UnitClass(units, constraints, 1 << cheapest, HIGHEST_LIMIT)
        prices = reduce(or_, (offer.reachable for offer in offers))
        known_up_to = min(offer.known_up_to for offer in offers)
        return UnitClass(units, constraints, prices, known_up_to)


class Shortlists:
    """A few promising types and units. An army is often among them, and is found far sooner."""

    def __init__(self, index: CatalogueIndex) -> None:
        self._index = index
        self._promising: dict[tuple[SlotPosition, int], list[IndexedUnit]] = {}
        self._first_types: set[int] = set()
        self._first_units: list[IndexedUnit] = []

    def learn_from(self, army: ArmyList) -> None:
        """The first legal army goes on every shortlist, since its units can keep the rules."""
        if not self._first_types:
            positions, parts = self._index.lookup.types.positions, army.detachments
            self._first_types = {positions[detachment.type] for detachment in parts}
            codes = {selection.unit for detachment in parts for selection in detachment.units}
            self._first_units = [self._index.units[code] for code in sorted(codes)]

    def narrowest_first(self, question: Question) -> Iterator[Candidates]:
        kinds, position = self._index.catalogue.detachment_types, question.type_position
        wanted = list(range(len(kinds))) if position is None else [position]
        if question.unit is not None:
            wanted = [at for at, _ in question.unit.slots]
        wanted.sort(key=lambda at: at not in self._first_types)
        for width in _SHORTLIST_WIDTHS:
            types = self._first_types.union(wanted[:width])
            slots = [(at, index) for at in types for index in range(len(kinds[at].slots))]
            yield Candidates(self._index, types, {slot: self._best(slot, width) for slot in slots})

    def _best(self, slot: SlotPosition, width: int) -> list[IndexedUnit]:
        """The least constrained and the cheapest units: in the slot, and for each minimum."""
        if (slot, width) not in self._promising:
            units = self._index.units_in[slot]
            minimums = sorted(self._index.minimums)
            meeting = ([u for u in units if minimum in u.constraints] for minimum in minimums)
            best: list[IndexedUnit] = []
            for group in (units, *meeting):
                best += group[:width]
                best += nsmallest(width, group, key=lambda unit: unit.prices.cheapest or 0)
            self._promising[slot, width] = list(dict.fromkeys(best))
        return self._promising[slot, width] + [u for u in self._first_units if slot in u.slots]
