"""What differs between two catalogues, and whether it can break a saved list."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Literal, TypeVar, get_args

from msgspec import Struct
from msgspec.structs import replace

from muster.model.catalogue import (
    Catalogue,
    CatalogueConstraint,
    Count,
    DetachmentType,
    Unit,
)
from muster.model.values import Record
from muster.rules.memo import PerItem
from muster.rules.phrases import constraint_sentence
from muster.wording.words import plural

Action = Literal["repriced", "added", "removed", "changed", "renamed", "reordered"]
Detail = str | int | bool | tuple[str, ...] | None
Item = TypeVar("Item")


class Change(Struct, frozen=True, gc=False):
    subject: Literal[
        "catalogue", "unit", "group", "option", "detachment type", "slot", "constraint"
    ]
    action: Action
    code: str
    within: str | None = None
    """The unit of a group or option, or the detachment type of a slot."""
    key: str | None = None
    old: Detail = None
    new: Detail = None
    breaking: bool = False
    """Whether a list that was legal can be illegal now."""


class Comparison:
    """Compares a catalogue, as it changes, with an older one. The version itself is left out."""

    def __init__(self, old: Catalogue) -> None:
        self.old = old
        self._old_units = {unit.code: unit for unit in old.units}
        self._old_codes = list(self._old_units)
        self._units = PerItem(self._unit)
        # Cheaper is only dangerous where a share sets a least.
        self._cheaper_breaks = any(getattr(rule, "min_percent", 0) for rule in old.constraints)

    def changes(self, new: Catalogue) -> list[Change]:
        """Empty exactly when the two have the same content."""
        old = self.old
        changes = [change for _, found in self._units(new.units) for change in found]
        codes = list(map(attrgetter("code"), new.units))
        if codes != self._old_codes:
            gone = self._old_units.keys() - codes
            changes += (
                Change("unit", "removed", code, old=self._old_units[code].points, breaking=True)
                for code in sorted(gone)
            )
            if _reordered(self._old_codes, codes):
                changes.append(Change("catalogue", "reordered", new.code, key="units"))
        whole = Change("catalogue", "changed", new.code)
        changes += self._keys(whole, old, new, "name", "min_detachments", "max_detachments")
        if old.detachment_types != new.detachment_types:
            changes += self._detachment_types(new)
        if old.constraints != new.constraints:
            changes += _constraints(new.code, old.constraints, new.constraints)
        return changes

    def _unit(self, new: Unit) -> Sequence[Change]:
        old = self._old_units.get(new.code)
        if old is None:
            return [Change("unit", "added", new.code, new=new.points)]
        if old == new:
            return ()
        unit = Change("unit", "changed", new.code)
        keys = "name", "points", "points_per_model", "min_models", "max_models", "categories"
        changes = list(self._keys(unit, old, new, *keys))
        if old.option_groups != new.option_groups:
            found = [*self._groups(old, new), *self._options(old, new)]
            # With repeated group codes, a move between the groups shows in no other way.
            reordered = Change("unit", "reordered", new.code, key="option_groups")
            same_groups = _memberships(old) == _memberships(new)
            changes += found or [reordered if same_groups else replace(reordered, breaking=True)]
        return changes

    def _groups(self, old: Unit, new: Unit) -> Iterator[Change]:
        for was, now in _paired(old.option_groups, new.option_groups, attrgetter("code")):
            if was and now:
                group = Change("group", "changed", now.code, new.code)
                yield from self._keys(group, was, now, "name", "min", "max")
            elif now:
                yield Change("group", "added", now.code, new.code, breaking=now.min > 0)
            elif was:
                yield Change("group", "removed", was.code, new.code, breaking=True)

    def _options(self, old: Unit, new: Unit) -> Iterator[Change]:
        before, after = (
            {
                option.code: (group.code, option)
                for group in unit.option_groups
                for option in group.options
            }
            for unit in (old, new)
        )
        for code, (group, now) in after.items():
            if code not in before:
                yield Change("option", "added", code, new.code, new=now.points)
                continue
            old_group, was = before[code]
            option = Change("option", "changed", code, new.code)
            yield from self._keys(option, was, now, "name", "points", "max", "per_model")
            if old_group != group:
                yield replace(option, key="group", old=old_group, new=group, breaking=True)
        for code, (_, was) in before.items():
            if code not in after:
                yield Change("option", "removed", code, new.code, old=was.points, breaking=True)

    def _detachment_types(self, new: Catalogue) -> list[Change]:
        changes: list[Change] = []
        for was, now in _paired(
            self.old.detachment_types, new.detachment_types, attrgetter("code")
        ):
            if was and now:
                kind = Change("detachment type", "changed", now.code)
                changes += self._keys(kind, was, now, "name", "max")
                changes += self._slots(was, now, new)
            elif now:
                changes.append(Change("detachment type", "added", now.code))
            elif was:
                changes.append(Change("detachment type", "removed", was.code, breaking=True))
        return changes or [Change("catalogue", "reordered", new.code, key="detachment_types")]

    def _slots(
        self, old: DetachmentType, new: DetachmentType, catalogue: Catalogue
    ) -> Iterator[Change]:
        for was, now in _paired(old.slots, new.slots, attrgetter("category")):
            if was and now:
                slot = Change("slot", "changed", now.category, new.code)
                yield from self._keys(slot, was, now, "min", "max")
            elif now:
                # A new slot also draws units away from the slots that they used to fill.
                others = {slot.category for slot in old.slots}
                draws = any(
                    now.category in unit.categories and not others.isdisjoint(unit.categories)
                    for unit in catalogue.units
                )
                yield Change("slot", "added", now.category, new.code, breaking=now.min > 0 or draws)
            elif was:
                yield Change("slot", "removed", was.category, new.code, breaking=True)

    def _keys(self, about: Change, old: Record, new: Record, *keys: str) -> Iterator[Change]:
        for key in keys:
            was, now = getattr(old, key), getattr(new, key)
            if was == now:
                continue
            action: Action = "changed"
            if key == "name":
                action, breaking = "renamed", False
            elif key in ("points", "points_per_model", "per_model"):
                action, breaking = "repriced", now > was or self._cheaper_breaks
            elif key in ("categories", "min_models"):
                # Fewer `min_models` also means more models to pay for.
                breaking = (
                    key == "categories" or now > was or getattr(new, "points_per_model", 0) > 0
                )
            else:
                breaking = _tightens(key, was, now)
            yield replace(about, action=action, key=key, old=was, new=now, breaking=breaking)


def _tightens(key: str, old: int | None, new: int | None) -> bool:
    if key.startswith("min"):
        return (new or 0) > (old or 0)
    return new is not None and (old is None or new < old)


def _memberships(unit: Unit) -> Counter[object]:
    return Counter((one.min, one.max, frozenset(one.options)) for one in unit.option_groups)


def _reordered(old: list[str], new: list[str]) -> bool:
    kept = set(old).intersection(new).__contains__
    return list(filter(kept, old)) != list(filter(kept, new))


def _paired(
    old: Sequence[Item], new: Sequence[Item], identity: Callable[[Item], object]
) -> Iterator[tuple[Item | None, Item | None]]:
    """Pair the items of equal identity in order; the others get None for a partner."""
    waiting: dict[object, list[Item]] = {}
    for item in old:
        waiting.setdefault(identity(item), []).append(item)
    for item in new:
        partners = waiting.get(identity(item))
        yield partners.pop(0) if partners else None, item
    for left in waiting.values():
        yield from ((item, None) for item in left)


def _constraints(
    code: str, old: Sequence[CatalogueConstraint], new: Sequence[CatalogueConstraint]
) -> list[Change]:
    gone = list((Counter(old) - Counter(new)).elements())
    come = list((Counter(new) - Counter(old)).elements())
    changes = []
    for was, now in _paired(gone, come, lambda one: (one.selector, getattr(one, "scope", None))):
        before, after = (constraint_sentence(one) if one else None for one in (was, now))
        if was and now:
            keys = ("min", "max") if isinstance(now, Count) else ("min_percent", "max_percent")
            breaking = any(_tightens(key, getattr(was, key), getattr(now, key)) for key in keys)
            about = now.selector.code
            changes.append(
                Change("constraint", "changed", about, None, None, before, after, breaking)
            )
        elif now:
            changes.append(
                Change("constraint", "added", now.selector.code, new=after, breaking=True)
            )
        elif was:
            changes.append(Change("constraint", "removed", was.selector.code, old=before))
    return changes or [Change("catalogue", "reordered", code, key="constraints")]


def summary(changes: Sequence[Change]) -> str:
    """`2 units repriced, 1 removed`. A unit counts once, whatever changed inside it."""
    units: dict[str, Action] = {}
    others: dict[str, set[tuple[str, str | None]]] = {}
    for change in changes:
        if change.subject in ("unit", "group", "option"):
            inside = change.within is not None and change.action != "repriced"
            code = change.within or change.code
            if units.get(code) != "repriced":
                units[code] = "changed" if inside else change.action
        elif change.subject == "catalogue":
            what = f'"{change.key}" {"reordered" if change.action == "reordered" else "changed"}'
            others[what] = set()
        else:
            what = f"{change.subject} {change.action}"
            others.setdefault(what, set()).add((change.code, change.within))
    tally = Counter(units.values())
    parts: list[str] = []
    for action in filter(tally.get, get_args(Action)):
        parts.append(f"{tally[action] if parts else plural(tally[action], 'unit')} {action}")
    for what, which in others.items():
        noun, _, action = what.rpartition(" ")
        parts.append(f"{plural(len(which), noun)} {action}" if which else what)
    return ", ".join(parts)
