"""What differs between two catalogues.

The keys come from the schema, so a new one is compared without a change here. It counts as
breaking until `breaking.py` says otherwise.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from threading import Lock
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from muster.diff.breaking import Breakage
from muster.diff.renames import (
    matched,
    paired,
    recoded_records,
    renamed,
    renamed_categories,
    with_categories,
)
from muster.diff.steps import Resizing, resizings, with_new_steps
from muster.model.catalogue import Catalogue, CatalogueConstraint, DetachmentType, Group, Unit
from muster.model.fields import Record
from muster.model.schema import RECORDS
from muster.model.steps import plain_name
from muster.rules.memo import Column, PerItem, by_identity
from muster.rules.phrases import constraint_sentence
from muster.wording import listing, plural

Subject = Literal[
    "catalogue", "unit", "group", "option", "category", "detachment type", "slot", "constraint"
]
Action = Literal["repriced", "added", "removed", "changed", "renamed", "reordered"]
Owner = Unit | DetachmentType | None

_ACTIONS: dict[str, Action] = {"code": "renamed", "name": "renamed"}
_ACTIONS |= dict.fromkeys(("points", "points_per_model", "per_model"), "repriced")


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
    records: tuple[Record | None, Record | None] = (None, None)
    """What has changed, as it was and as it is."""
    holders: dict[str, str] | None = None
    """Where one change stands for many copies of an option, their units' names by code."""


_Joined = dict[int, tuple[list[Change], dict[str, str]]]
"""The new prices in a group and the units that have it, by the list's identity."""


class Comparison:
    """Compares a catalogue, as it changes, with an older one. The version itself is left out."""

    def __init__(self, old: Catalogue, joins_copies: bool = False) -> None:
        """`joins_copies`, for a single use, gives a shared group's new prices only once."""
        self.old = old
        self._joined: _Joined | None = {} if joins_copies else None
        self._last: tuple[Catalogue, list[Change]] | None = None
        self._comparing = Lock()
        """A keystroke and a job on another thread may share what is remembered here."""
        self._old_units = {unit.code: unit for unit in old.units}
        self._old_codes = list(self._old_units)
        self._codes = Column(attrgetter("code"))
        self._kept_units = PerItem(self._kept_unit)

    def changes(self, new: Catalogue) -> list[Change]:
        """Return the changes for a report, with those marked that can break a list."""
        if not (changes := self.differences(new)):
            return []
        if categories := renamed_categories(self.old, new):
            return [
                Change("category", "renamed", now, key="code", old=was, new=now, name=now)
                for was, now in categories.items()
            ] + Comparison(with_categories(self.old, categories)).changes(new)
        breakage = Breakage(self.old, new)
        changes = [
            replace(change, breaking=True)
            if breakage.can_break(*change.records, change.key, change.within, change.holders)
            else change
            for change in changes
        ]
        if not (resized := resizings(self.old, new)):
            return changes
        old = self.old
        for resizing in resized:
            old = with_new_steps(old, new, resizing)
        # The new steps were put last, which is no change of the author's.
        rest = [change for change in Comparison(old).changes(new) if change.key != "units"]
        rest += (change for change in changes if change.key == "units")
        return [_new_sizes(resizing, changes) for resizing in resized] + rest

    def differences(self, new: Catalogue) -> list[Change]:
        """Return the changes unmarked, quickly enough for a keystroke. None means same content."""
        with self._comparing:
            if self._last is None or self._last[0] is not new:
                self._last = new, self._differences(new)
            return self._last[1]

    def _differences(self, new: Catalogue) -> list[Change]:
        old, whole = self.old, _about("catalogue", self.old, new)
        changes = [change for _, found in self._kept_units(new.units) for change in found]
        codes, rules = self._codes(new.units), old.constraints
        if codes != self._old_codes:
            reused = self._reused_codes(new, changes)
            changes = [change for change in changes if (change.within or change.code) not in reused]
            kept = set(codes).intersection(self._old_codes)
            kept -= reused
            gone = [unit for unit in old.units if unit.code not in kept]
            come = [unit for unit in new.units if unit.code not in kept]
            pairs = list(renamed(gone, come, old.units, new.units))
            changes += (change for pair in pairs for change in _unit(*pair))
            if [*filter(kept.__contains__, codes)] != [*filter(kept.__contains__, self._old_codes)]:
                changes.append(_reordered(whole, "units"))
            if new_codes := {was.code: now.code for was, now in pairs if was and now}:
                rules = recoded_records(rules, "unit", new_codes)
        changes += _keys(whole, "code", "version", "units", "detachment_types", "constraints")
        if old.detachment_types != new.detachment_types:
            changes += list(_detachment_types(old, new)) or [_reordered(whole, "detachment_types")]
        if rules != new.constraints:
            found = list(_constraints(rules, new.constraints))
            changes += found or [_reordered(whole, "constraints")]
        return changes

    def _reused_codes(self, new: Catalogue, changes: list[Change]) -> set[str]:
        """Return the codes that stand for another unit, as their name has gone to a new code."""
        new_names = [change for change in changes if change.key == "name" and not change.within]
        units = new.units if new_names else ()
        arrivals = {unit.name for unit in units if unit.code not in self._old_units}
        return {change.code for change in new_names if change.old in arrivals}

    def _kept_unit(self, new: Unit) -> Sequence[Change]:
        old = self._old_units.get(new.code, new)
        # Under another name, it may turn out to be another unit.
        return () if old == new else _unit(old, new, self._joined if old.name == new.name else None)


def _new_sizes(resizing: Resizing, changes: Sequence[Change]) -> Change:
    """Return the one change that stands for a resizing, given all the changes one by one."""
    codes = {step.code for steps in resizing for step in steps}
    breaking = any(change.breaking and change.code in codes for change in changes)
    was, now = (listing(map(priced_size, steps), "or") for steps in resizing)
    about = _about("unit", resizing.old[0], resizing.new[0])
    name = plain_name(resizing.new[0])
    return replace(about, key="sizes", old=was, new=now, breaking=breaking, name=name)


def size_in_words(unit: Unit) -> str:
    least = f"{unit.min_models}–" if unit.min_models < unit.max_models else ""
    return least + plural(unit.max_models, "model")


def priced_size(unit: Unit) -> str:
    """Return `3 models (90 pts)`, and what an extra model costs if the unit grows."""
    grows = unit.points_per_model and unit.min_models < unit.max_models
    extra = f", and {unit.points_per_model} for each extra model" if grows else ""
    return f"{size_in_words(unit)} ({unit.points} pts{extra})"


def _unit(old: Unit | None, new: Unit | None, joined: _Joined | None = None) -> list[Change]:
    unit = _about("unit", old, new)
    changes = list(_keys(unit, "option_groups"))
    if not (old and new) or old.option_groups == new.option_groups:
        return changes
    in_groups = list(filter(None, _groups_and_options(old, new)))
    for found in in_groups:
        holders = None
        if joined and id(found) in joined:
            joined[id(found)][1][new.code] = new.name
            continue
        if joined is not None and all(change.key == "points" for change in found):
            _, holders = joined[id(found)] = found, {new.code: new.name}
        changes += (
            replace(change, within=new.code, within_name=new.name, holders=holders)
            for change in found
        )
    return changes if in_groups else [*changes, _reordered(unit, "option_groups")]


def _groups_and_options(old: Unit, new: Unit) -> list[list[Change]]:
    pairs = [(was, now) for was, now in matched(old.option_groups, new.option_groups) if was != now]
    # Unless an option has left its group, each group is compared alone, and so once for all copies.
    is_apart = all(_option_codes(was) <= _option_codes(now) for was, now in pairs)
    return [_in_groups((pair,)) for pair in pairs] if is_apart else [_in_groups(tuple(pairs))]


@by_identity
def _option_codes(group: Group | None) -> set[str]:
    return {option.code for option in group.options} if group else set()


@lru_cache(maxsize=4096)
def _in_groups(pairs: tuple[tuple[Group | None, Group | None], ...]) -> list[Change]:
    """Return the changes in some of a unit's groups, each given as it was and as it is."""
    changes = [change for pair in pairs for change in _keys(_about("group", *pair), "options")]
    # By identity, since two groups of a unit may have one code.
    successors = {id(was): now for was, now in pairs}
    old, new = (
        {option: group for group in groups if group for option in group.options}
        for groups in zip(*pairs, strict=True)
    )
    for before, after in matched(list(old), list(new)):
        if before != after:
            changes += _keys(_about("option", before, after))
        if before and after and successors[id(old[before])] is not new[after]:
            option = _about("option", before, after)
            changes.append(replace(option, key="group", old=old[before].code, new=new[after].code))
    return changes


def _detachment_types(old: Catalogue, new: Catalogue) -> Iterator[Change]:
    for was, now in matched(old.detachment_types, new.detachment_types):
        yield from _keys(_about("detachment type", was, now), "slots")
        for slots in paired(was.slots, now.slots, attrgetter("category")) if was and now else ():
            yield from _keys(_about("slot", *slots, now))


def _constraints(
    old: Sequence[CatalogueConstraint], new: Sequence[CatalogueConstraint]
) -> Iterator[Change]:
    before, after = Counter(old), Counter(new)
    gone, come = (before - after).elements(), (after - before).elements()
    for was, now in paired(gone, come, lambda rule: (type(rule), rule.selector)):
        rule = now or was
        assert rule is not None
        yield Change(
            "constraint",
            _action(was, now),
            rule.selector.code,
            old=was and constraint_sentence(was),
            new=now and constraint_sentence(now),
            records=(was, now),
        )


def _action(old: Record | None, new: Record | None) -> Action:
    return "added" if old is None else "removed" if new is None else "changed"


def _about(subject: Subject, old: Record | None, new: Record | None, owner: Owner = None) -> Change:
    """Return a change that says which record it is about, but not yet which key."""
    record = new or old
    assert record is not None
    code = getattr(record, RECORDS[type(record)].identity)
    name = getattr(record, "name", code)
    change = Change(subject, _action(old, new), code, name=name, records=(old, new))
    return replace(change, within=owner.code, within_name=owner.name) if owner else change


def _reordered(about: Change, key: str) -> Change:
    return replace(about, action="reordered", key=key)


def _keys(about: Change, *apart: str) -> Iterator[Change]:
    """Yield a change for each key that differs, except those that the caller compares `apart`."""
    old, new = about.records
    if old is None or new is None:
        yield replace(about, old=getattr(old, "points", None), new=getattr(new, "points", None))
        return
    for key in new.__struct_fields__:
        if key not in apart and (was := getattr(old, key)) != (now := getattr(new, key)):
            yield replace(about, action=_ACTIONS.get(key, "changed"), key=key, old=was, new=now)


def summary(changes: Sequence[Change]) -> str:
    """Return `2 units repriced, 1 removed`. A unit counts once, as do an option's copies."""
    units: dict[str, Action] = {}
    others: dict[str, set[tuple[str, str | None]]] = {}
    for change in changes:
        if (change.subject, change.action) == ("option", "repriced"):
            others.setdefault("option repriced", set()).add((change.code, None))
        elif change.subject in ("unit", "group", "option"):
            code = change.within or change.code
            if units.get(code) != "repriced":
                units[code] = "changed" if change.within else change.action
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
        many = "categories" if noun == "category" else None
        parts.append(f"{plural(len(which), noun, many)} {action}" if which else what)
    return ", ".join(parts)
