"""What differs between two catalogues, and whether it can break a saved list.

The keys come from the schema, so a new one is compared without a change here. It counts as
breaking until `_breaks` says otherwise.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, Literal, TypeVar, assert_never, get_args

from msgspec import Struct
from msgspec.structs import replace

from muster.model.catalogue import (
    Catalogue,
    CatalogueConstraint,
    Count,
    DetachmentType,
    Group,
    Option,
    PointsShare,
    Unit,
)
from muster.model.fields import Record
from muster.model.schema import RECORDS
from muster.rules.memo import Column, PerItem
from muster.rules.phrases import constraint_sentence
from muster.wording import plural

Subject = Literal["catalogue", "unit", "group", "option", "detachment type", "slot", "constraint"]
Action = Literal["repriced", "added", "removed", "changed", "renamed", "reordered"]
Item = TypeVar("Item")
Named = TypeVar("Named", bound=Unit | Group | Option | DetachmentType)

_PRICES = ("points", "points_per_model", "per_model")
_ACTIONS: dict[str, Action] = {"code": "renamed", "name": "renamed"}
_ACTIONS |= dict.fromkeys(_PRICES, "repriced")


class Change(Struct, frozen=True, gc=False):
    subject: Subject
    action: Action
    code: str
    within: str | None = None
    """The code of a group's or option's unit, or of a slot's detachment type."""
    key: str | None = None
    old: object = None
    new: object = None
    breaking: bool = False
    """Whether a list that was legal can be illegal now."""
    name: str = ""
    within_name: str = ""


class Comparison:
    """Compares a catalogue, as it changes, with an older one. The version itself is left out."""

    def __init__(self, old: Catalogue) -> None:
        self.old = old
        self._last: tuple[Catalogue, list[Change]] | None = None
        self._old_units = {unit.code: unit for unit in old.units}
        self._old_codes = list(self._old_units)
        self._codes = Column(attrgetter("code"))
        self._kept_units = PerItem(self._kept_unit)
        self._least_shares = [one.selector for one in old.constraints if _sets_least_share(one)]

    def changes(self, new: Catalogue) -> list[Change]:
        """Empty exactly when the two have the same content."""
        if self._last is None or self._last[0] is not new:
            self._last = new, self._changes(new)
        return self._last[1]

    def _changes(self, new: Catalogue) -> list[Change]:
        old, whole = self.old, _about("catalogue", new)
        changes = [change for _, found in self._kept_units(new.units) for change in found]
        codes = self._codes(new.units)
        if codes != self._old_codes:
            kept = set(codes).intersection(self._old_codes)
            gone, come = ([u for u in one.units if u.code not in kept] for one in (old, new))
            changes += (change for pair in _matched(gone, come) for change in self._unit(*pair))
            if [*filter(kept.__contains__, codes)] != [*filter(kept.__contains__, self._old_codes)]:
                changes.append(_reordered(whole, "units"))
        apart = "code", "version", "units", "detachment_types", "constraints"
        changes += _keys(whole, old, new, apart)
        if old.detachment_types != new.detachment_types:
            changes += list(_detachment_types(old, new)) or [_reordered(whole, "detachment_types")]
        if old.constraints != new.constraints:
            changes += list(_constraints(old, new)) or [_reordered(whole, "constraints")]
        return changes

    def _kept_unit(self, new: Unit) -> Sequence[Change]:
        return self._unit(self._old_units[new.code], new) if new.code in self._old_units else ()

    def _unit(self, old: Unit | None, new: Unit | None) -> Sequence[Change]:
        if old is None or new is None:
            return [_added_or_removed("unit", old, new)]
        if old == new:
            return ()
        unit = _about("unit", new)
        cheaper_breaks = any(selector.selects(old) for selector in self._least_shares)
        changes = list(_keys(unit, old, new, ["option_groups"], cheaper_breaks))
        if old.option_groups != new.option_groups:
            inside = list(_groups_and_options(old, new, cheaper_breaks))
            changes += inside or [_reordered(unit, "option_groups")]
        return changes


def _sets_least_share(constraint: CatalogueConstraint) -> bool:
    """Only such a constraint can be broken by a lower price."""
    match constraint:
        case PointsShare():
            return constraint.min_percent > 0
        case Count():
            return False
        case _:
            assert_never(constraint)


def _groups_and_options(old: Unit, new: Unit, cheaper_breaks: bool) -> Iterator[Change]:
    # By identity, since a unit may have two groups that are equal.
    successors: dict[int, Group | None] = {}
    for was, now in _matched(old.option_groups, new.option_groups):
        successors[id(was)] = now
        if was and now:
            yield from _keys(_about("group", now, new), was, now, ["options"])
        else:
            change = _added_or_removed("group", was, now, new)
            yield replace(change, breaking=now is None or now.min > 0)
    old_groups, new_groups = (
        {option.code: group for group in unit.option_groups for option in group.options}
        for unit in (old, new)
    )
    options = (
        [one for group in unit.option_groups for one in group.options] for unit in (old, new)
    )
    for before, after in _matched(*options):
        if before is None or after is None:
            yield _added_or_removed("option", before, after, new)
            continue
        if before != after:
            yield from _keys(_about("option", after, new), before, after, (), cheaper_breaks)
        was, now = old_groups[before.code], new_groups[after.code]
        if successors[id(was)] is not now:
            option = _about("option", after, new)
            yield replace(option, key="group", old=was.code, new=now.code, breaking=True)


def _detachment_types(old: Catalogue, new: Catalogue) -> Iterator[Change]:
    for was, now in _matched(old.detachment_types, new.detachment_types):
        if was and now:
            yield from _keys(_about("detachment type", now), was, now, ["slots"])
            yield from _slots(was, now, new.units)
        else:
            yield _added_or_removed("detachment type", was, now)


def _slots(old: DetachmentType, new: DetachmentType, units: Sequence[Unit]) -> Iterator[Change]:
    for was, now in _paired(old.slots, new.slots, attrgetter("category")):
        if was and now:
            yield from _keys(_about("slot", now, new), was, now)
        elif now:
            # A new slot also draws units away from the slots that they used to fill.
            others = {slot.category for slot in old.slots}
            draws = any(now.category in u.categories and others & {*u.categories} for u in units)
            yield replace(_added_or_removed("slot", was, now, new), breaking=now.min > 0 or draws)
        else:
            yield _added_or_removed("slot", was, now, new)


def _constraints(old: Catalogue, new: Catalogue) -> Iterator[Change]:
    before, after = Counter(old.constraints), Counter(new.constraints)
    gone, come = (before - after).elements(), (after - before).elements()
    for was, now in _paired(gone, come, lambda one: (type(one), one.selector)):
        old_words, new_words = (one and constraint_sentence(one) for one in (was, now))
        change = Change("constraint", "changed", "", old=old_words, new=new_words)
        if was and now:
            breaking = any(one.breaking for one in _keys(change, was, now))
            yield replace(change, code=now.selector.code, breaking=breaking)
        elif now:
            yield replace(change, code=now.selector.code, action="added", breaking=True)
        elif was:
            yield replace(change, code=was.selector.code, action="removed")


def _about(subject: Subject, record: Record, owner: Unit | DetachmentType | None = None) -> Change:
    code = getattr(record, RECORDS[type(record)].identity)
    change = Change(subject, "changed", code, name=getattr(record, "name", code))
    return replace(change, within=owner.code, within_name=owner.name) if owner else change


def _added_or_removed(
    subject: Subject,
    old: Record | None,
    new: Record | None,
    owner: Unit | DetachmentType | None = None,
) -> Change:
    if new is not None:
        return replace(
            _about(subject, new, owner), action="added", new=getattr(new, "points", None)
        )
    assert old is not None
    price = getattr(old, "points", None)
    return replace(_about(subject, old, owner), action="removed", old=price, breaking=True)


def _reordered(about: Change, key: str) -> Change:
    return replace(about, action="reordered", key=key)


def _keys(
    about: Change, old: Record, new: Record, apart: Sequence[str] = (), cheaper_breaks: bool = False
) -> Iterator[Change]:
    """A change for each key that differs, except those that the caller compares `apart`."""
    for key in type(new).__struct_fields__:
        if key not in apart and (was := getattr(old, key)) != (now := getattr(new, key)):
            action = _ACTIONS.get(key, "changed")
            breaking = _breaks(new, key, was, now, cheaper_breaks)
            yield replace(about, action=action, key=key, old=was, new=now, breaking=breaking)


def _breaks(record: Record, key: str, old: Any, new: Any, cheaper_breaks: bool) -> bool:
    match key:
        case "name":
            return False
        case "code":
            return not isinstance(record, Group)  # Lists don't name groups.
        case _ if key in _PRICES:
            return new > old or cheaper_breaks
        case "min_models" if isinstance(record, Unit) and record.points_per_model:
            return True  # With fewer included in the price, there are more models to pay for.
        case "min" | "min_models" | "min_detachments" | "min_percent":
            return bool(new > old)
        case "max" | "max_models" | "max_detachments" | "max_percent":
            return new is not None and (old is None or new < old)
    return True


def _matched(old: Sequence[Named], new: Sequence[Named]) -> list[tuple[Named | None, Named | None]]:
    """Pair by code. What is left over was renamed if it has the same name, or all else the same."""
    pairs: list[tuple[Named | None, Named | None]] = []
    for identity in _IDENTITIES:
        found = list(_paired(old, new, identity))
        pairs += ((was, now) for was, now in found if was and now)
        old = [was for was, now in found if was and not now]
        new = [now for was, now in found if now and not was]
    return [*pairs, *((None, now) for now in new), *((was, None) for was in old)]


def _all_but_name(item: Unit | Group | Option | DetachmentType) -> object:
    # Many options share a price, so the letters of their names must agree too.
    letters = filter(str.isalnum, item.name.casefold()) if isinstance(item, Option) else ()
    return replace(item, code="", name="".join(letters))


_IDENTITIES: list[Callable[[Any], object]] = [attrgetter("code"), attrgetter("name"), _all_but_name]


def _paired(
    old: Iterable[Item], new: Iterable[Item], identity: Callable[[Item], object]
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
