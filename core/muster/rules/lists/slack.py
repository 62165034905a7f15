"""How far each count and each sum of points in a list can move, and still keep the rules."""

from collections import Counter
from typing import assert_never

from muster.model.army import ArmyList
from muster.model.catalogue import Count, PointsShare, Selector, Unit
from muster.model.schema import MOST_SELECTIONS
from muster.rules.costing import Costing
from muster.rules.lookup import Lookup, filled_slot, slots_by_category

_Counted = tuple[int | None, Selector | str]
"""A detachment's position, or None for the army; and a constraint's selector or a slot's name."""
Placed = tuple[int, Unit | None]
"""A unit, or an unknown one, in the detachment at a position."""
_UNLIMITED = 1 << 62


class Slack:
    """Each figure has a range of changes that leave it legal. A broken one's range lacks 0."""

    def __init__(self, army: ArmyList, costing: Costing, lookup: Lookup) -> None:
        self._army = army
        self._counts: dict[_Counted, range] = {}
        self._shares: dict[Selector, range] = {}
        self._total = _changes(costing.total, 0, army.points_limit)
        types = [lookup.types.get(detachment.type) for detachment in army.detachments]
        self._slots = [slots_by_category(kind) if kind else {} for kind in types]
        for position, (slots, part) in enumerate(zip(self._slots, costing.parts, strict=True)):
            filled = Counter(filled_slot(unit.categories, slots) for unit in part.units if unit)
            for name, slot in slots.items():
                self._counts[position, name] = _changes(filled[name], slot.min, slot.max)
        for rule in lookup.catalogue.constraints:
            selector = rule.selector
            match rule:
                case Count():
                    for scope in [None] if rule.scope == "army" else range(len(types)):
                        changes = _changes(costing.count(selector, scope), rule.min, rule.max)
                        earlier = self._counts.get((scope, selector), changes)
                        self._counts[scope, selector] = overlap(earlier, changes)
                case PointsShare():
                    changes = _changes(costing.points(selector), *rule.allowance(army.points_limit))
                    self._shares[selector] = overlap(self._shares.get(selector, changes), changes)
                case _:
                    assert_never(rule)
        self._broken_counts = {key for key, changes in self._counts.items() if 0 not in changes}
        self._broken_shares = {key for key, changes in self._shares.items() if 0 not in changes}

    @property
    def keeps_counts(self) -> bool:
        return not self._broken_counts

    def price_changes(self, unit: Unit | None) -> range:
        """Return how far the spending on a unit may change, for all the sums to be legal."""
        selectors = _selectors(unit)
        if not self._broken_shares.issubset(selectors):
            return range(0)
        changes = self._total
        for selector in selectors:
            if selector in self._shares:
                changes = overlap(changes, self._shares[selector])
        return changes

    def allows(self, removed: Placed | None = None, added: Placed | None = None) -> bool:
        """Whether all the counts are legal once a unit is removed, added, or both."""
        changes = Counter(self._counted(*added) if added else ())
        changes.subtract(self._counted(*removed) if removed else ())
        return self._broken_counts.issubset(changes) and all(
            change in self._counts[key] for key, change in changes.items() if key in self._counts
        )

    def admits(self, position: int, unit: Unit) -> bool:
        """Whether a detachment has a slot for the unit, and can hold another selection."""
        is_full = len(self._army.detachments[position].units) >= MOST_SELECTIONS
        return not is_full and filled_slot(unit.categories, self._slots[position]) is not None

    def _counted(self, position: int, unit: Unit | None) -> list[_Counted]:
        """Return the counts that a unit in a detachment is part of."""
        counted: list[_Counted] = [
            (scope, selector) for selector in _selectors(unit) for scope in (None, position)
        ]
        slot = filled_slot(unit.categories if unit else (), self._slots[position])
        return [*counted, (position, slot)] if slot else counted


def overlap(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))


def _changes(found: int, least: int, most: int | None) -> range:
    return range(least - found, (_UNLIMITED if most is None else most - found) + 1)


def _selectors(unit: Unit | None) -> list[Selector]:
    return Selector.all_of(unit) if unit else []
