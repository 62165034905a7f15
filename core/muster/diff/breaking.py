"""Whether a change to a catalogue can make a legal list illegal.

A change that nothing here knows counts as breaking, so an update with no mark breaks no list.
"""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from muster.diff.renames import matched
from muster.model.catalogue import (
    Catalogue,
    CatalogueConstraint,
    Count,
    DetachmentType,
    Group,
    Option,
    PointsShare,
    Slot,
    Unit,
)
from muster.model.fields import Record
from muster.rules.lookup import Bans, filled_slot, group_capacity, slots_by_category


class _Filling(NamedTuple):
    """The slot that a unit filled in a detachment type, and the one that it fills now."""

    kind: str
    unit: str
    old: str
    new: str | None
    can_break: bool


class Breakage:
    def __init__(self, old: Catalogue, new: Catalogue) -> None:
        self._old, self._new = old, new
        self._bans = Bans(old.constraints)
        shares = (rule for rule in new.constraints if isinstance(rule, PointsShare))
        least = [share.selector for share in shares if share.min_percent]
        self._in_least_share = {
            unit.code for unit in new.units if any(selector.selects(unit) for selector in least)
        }
        """The only units on which a lower price can break a list."""
        self._slots = {slot.category for kind in old.detachment_types for slot in kind.slots}
        self._units = {
            now.code: (was, now)
            for was, now in matched(old.units, new.units)
            if was and now and self._could_be_fielded(was)
        }
        """The units that a legal list could have and that are still there, by their new codes."""
        self._fillings = [
            filling
            for was, now in matched(old.detachment_types, new.detachment_types)
            if was and now
            for filling in self._fillings_in(was, now)
        ]
        self._misplaced = {filling.unit for filling in self._fillings if filling.can_break}

    def can_break(
        self,
        old: Record | None,
        new: Record | None,
        key: str | None,
        within: str | None,
        holders: Collection[str] | None,
    ) -> bool:
        """Judge one key of a record, or the whole of one that was added or removed."""
        if key == "points":  # By far the commonest, as one item may have thousands of copies.
            units = holders or [within or getattr(new, "code", "")]
            return self._is_repriced_badly(old, new, key, units)
        if key in ("name", "units", "option_groups", "detachment_types", "constraints"):
            return False  # The arrays stand here only when they were reordered.
        if isinstance(new, Count | PointsShare):
            return self._constraint(old if isinstance(old, type(new)) else None, new)
        match new or old:
            case Count() | PointsShare():
                return False
            case Slot(category):
                return self._slot(within, category, old, new, key)
            case Group() | Option() if within not in self._units:
                return False
            case Unit() as unit if new is None:
                return self._could_be_fielded(unit)
            case Unit(code) if code not in self._units:
                return False
        if old is None or new is None or key is None:
            return new is None or (isinstance(new, Group) and new.min > 0)
        if isinstance(new, Unit | Option) and key != "max":
            return self._unit(*self._units[within or new.code], old, new, key)
        if key == "code":
            return not isinstance(new, Group)  # Lists don't name groups.
        return _is_tighter(key, old, new, self._most_possible(old, within))

    def _is_repriced_badly(self, old: Any, new: Any, key: str, units: Collection[str]) -> bool:
        at_risk = self._units if getattr(new, key) > getattr(old, key) else self._in_least_share
        return bool(at_risk) and any(unit in at_risk and unit in self._units for unit in units)

    def _could_be_fielded(self, unit: Unit) -> bool:
        return self._bans.on(unit) is None and not self._slots.isdisjoint(unit.categories)

    def _fillings_in(self, old: DetachmentType, new: DetachmentType) -> Iterator[_Filling]:
        old_slots, slots = slots_by_category(old), slots_by_category(new)
        for code, (was, now) in self._units.items():
            if left := filled_slot(was.categories, old_slots):
                taken = filled_slot(now.categories, slots)
                may_overflow = taken is None or slots[taken].max is not None
                may_fall_short = left in slots and slots[left].min > 0
                can_break = taken != left and (may_overflow or may_fall_short)
                yield _Filling(new.code, code, left, taken, can_break)

    def _slot(
        self, kind: str | None, category: str, old: object, new: object, key: str | None
    ) -> bool:
        fillings = [filling for filling in self._fillings if filling.kind == kind]
        if key is not None:
            is_used = any(filling.old == category for filling in fillings)
            return _is_tighter(key, old, new, most_possible=None if is_used else 0)
        moves = (filling for filling in fillings if filling.can_break)
        is_required = isinstance(new, Slot) and new.min > 0
        return is_required or any(category in (move.old, move.new) for move in moves)

    def _unit(self, was: Unit, now: Unit, old: object, new: Unit | Option, key: str) -> bool:
        """Judge a key of a unit, or of one of its options."""
        match key:
            case "categories":
                gained = {*now.categories} - {*was.categories}
                lost = {*was.categories} - {*now.categories}
                return now.code in self._misplaced or any(
                    (rule.category in gained and _bounds(rule)[1] is not None)
                    or (rule.category in lost and _bounds(rule)[0] > 0)
                    for rule in self._new.constraints
                )
            case "points_per_model" if was.max_models <= now.min_models:
                return False
            case "per_model" if was.max_models == 1 or not new.points:
                return False
            case "points_per_model" | "per_model":
                return self._is_repriced_badly(old, new, key, [now.code])
            case "min_models" if now.points_per_model:
                return True  # With fewer included in the price, there are more models to pay for.
        return _is_tighter(key, old, new)

    def _constraint(self, old: CatalogueConstraint | None, new: CatalogueConstraint) -> bool:
        (old_least, old_most), (least, most) = _bounds(old) if old else (0, None), _bounds(new)
        if isinstance(old, Count) and isinstance(new, Count) and old.scope != new.scope:
            # What held in each detachment says little of the army, and the other way round.
            if new.scope == "army":
                old_most = None
            if new.scope == "detachment" or not self._old.min_detachments:
                old_least = 0
        is_lower = most is not None and (old_most is None or most < old_most)
        units = (now for _, now in self._units.values())
        return least > old_least or (is_lower and any(map(new.selector.selects, units)))

    def _most_possible(self, old: Record, within: str | None) -> int | None:
        """Return the most that a legal list could take of something, whatever its own `max`."""
        match old:
            case DetachmentType():
                return self._old.max_detachments
            case Group():
                return group_capacity(old)
            case Option() if within:
                groups = self._units[within][0].option_groups
                return next(group.max for group in groups if old in group.options)
        return None


def _bounds(rule: CatalogueConstraint) -> tuple[int, int | None]:
    if isinstance(rule, Count):
        return rule.min, rule.max
    return rule.min_percent, rule.max_percent if rule.max_percent < 100 else None


def _is_tighter(key: str, old: object, new: object, most_possible: int | None = None) -> bool:
    """Return whether a bound excludes something that it allowed. Any other key is taken to."""
    was, now = getattr(old, key, 0), getattr(new, key, 0)
    match key:
        case "min" | "min_models" | "min_detachments":
            return bool(now > was)
        case "max" | "max_models" | "max_detachments":
            return now is not None and all(
                most is None or now < most for most in (was, most_possible)
            )
    return True
