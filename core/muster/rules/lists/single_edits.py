"""The single edits that might make a list legal.

A large list has far too many possible edits to validate each, so those that `_Slack` shows to leave
a count or a sum of points wrong are never made.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from itertools import islice, product
from typing import NamedTuple

from msgspec import Struct

from muster.model.army import ArmyList, Selection
from muster.model.catalogue import Count, Option, Selector, Unit
from muster.model.schema import MOST_OPTION_ENTRIES, MOST_SELECTIONS
from muster.model.steps import plain_name
from muster.rules.costing import Costing, cheapest_selection, option_points, selection_points
from muster.rules.fix import Append, Fix, PathEdit, Remove, RenameKey, Set
from muster.rules.lists.selections import NOT_ALLOWED, SLOT, UNKNOWN_DETACHMENT
from muster.rules.lists.validation import (
    DETACHMENT_COUNT,
    DETACHMENT_LIMIT,
    WRONG_CATALOGUE,
    Verdict,
)
from muster.rules.lookup import Lookup, filled_slot, slots_by_category
from muster.syntax.tree import Path
from muster.wording import listing, plural, quote, shorten

_ABOUT_A_DETACHMENT = DETACHMENT_COUNT, DETACHMENT_LIMIT, UNKNOWN_DETACHMENT
_ABOUT_A_TYPE = UNKNOWN_DETACHMENT, NOT_ALLOWED, SLOT
_Counted = tuple[int | None, Selector | str]
"""A detachment's position, or None for the army; and a constraint's selector or a slot's name."""
_Placed = tuple[int, Unit | None]
"""A unit, or an unknown one, in the detachment at a position."""
_UNLIMITED = 1 << 62


class Piece(Struct, frozen=True):
    """A part of a list that an edit adds or takes away: a selection, its models or an option."""

    unit: Unit
    options: Collection[str]
    counts: tuple[str, ...] = ("points",)
    """Which of `units`, `models` and `points` it changes."""


class SingleEdit(NamedTuple):
    """One kind of edit to a selection or detachment, in each amount that might do."""

    place: Path
    amounts: range
    """The numbers of models, or of an option, to try. Later ones change the price more."""
    price_change: Callable[[int], int]
    fix: Callable[[int], Fix]
    """Gives the edit in an amount. Its title ends where the name of the place belongs."""
    destination: Path = ()
    """The detachment that a selection moves to, or the type that a detachment gets."""
    lost: Piece | None = None
    gained: Piece | None = None
    """The kinds of edit that come in hundreds give these, so that army rules can sift them."""


def promising_edits(
    army: ArmyList, lookup: Lookup, verdict: Verdict, everywhere: bool
) -> Iterator[SingleEdit]:
    """Yield the edits that are worth validating.

    Unless `everywhere`, a unit goes only into the first detachment that has room for it.
    """
    broken = {violation.rule for violation in verdict.violations}
    if WRONG_CATALOGUE in broken:
        return
    must_remove_detachment = not broken.isdisjoint(_ABOUT_A_DETACHMENT)
    for at, part in enumerate(verdict.costing.parts):
        place = "detachments", at
        if must_remove_detachment or not part.units:
            yield _simple("Remove", place, -part.total, Remove(place))
    if not must_remove_detachment:
        yield from _unit_edits(army, lookup, verdict, everywhere)
    yield from _type_changes(army, lookup, verdict)


def _type_changes(army: ArmyList, lookup: Lookup, verdict: Verdict) -> Iterator[SingleEdit]:
    # The last first, since that is the one which goes over a type's `max`.
    for at, detachment in reversed(list(enumerate(army.detachments))):
        place, own = ("detachments", at), detachment.type
        units = [unit for unit in verdict.costing.parts[at].units if unit]
        may_mend = all(
            (found.rule in _ABOUT_A_TYPE and found.path[:2] == place)
            or (found.rule is DETACHMENT_LIMIT and found.values["type"] == own)
            for found in verdict.violations
        )
        for index, kind in enumerate(lookup.catalogue.detachment_types if may_mend else ()):
            slots = slots_by_category(kind)
            if kind.code != own and all(filled_slot(unit.categories, slots) for unit in units):
                edit, to = Set((*place, "type"), kind.code), ("detachment_types", index)
                yield _simple("Change the type of", place, 0, edit, to=to)


def _unit_edits(
    army: ArmyList, lookup: Lookup, verdict: Verdict, everywhere: bool
) -> Iterator[SingleEdit]:
    violations, costing = verdict
    # A selection's own faults give its position, and a constraint's give a code.
    faulty = {found.path[:4] for found in violations if isinstance(found.values.get("unit"), int)}
    slack = _Slack(army, costing, lookup)
    keeps_counts = slack.allows() and not any(found.rule is NOT_ALLOWED for found in violations)

    @cache
    def destinations(code: str, origin: int | None) -> list[Path]:
        unit = lookup.units.get(code)
        assert unit is not None
        removed = None if origin is None else (origin, unit)
        with_room = (
            ("detachments", at)
            for at in range(len(army.detachments))
            if at != origin and slack.admits(at, unit) and slack.allows(removed, (at, unit))
        )
        return list(islice(with_room, None if everywhere else 1))

    for at, (detachment, part) in enumerate(zip(army.detachments, costing.parts, strict=True)):
        for index, selection in enumerate(detachment.units):
            place, unit = ("detachments", at, "units", index), part.units[index]
            if not (faulty <= {place} and (changes := slack.price_changes(unit))):
                continue
            price = part.points[index]
            if unit and changes.stop > -price:
                if keeps_counts:
                    yield from _option_edits(place, selection, unit, lookup, changes)
                for step in lookup.steps(unit):
                    if keeps_counts if step is unit else slack.allows((at, unit), (at, step)):
                        yield from _resizings(place, selection, price, step, lookup, changes)
            for to in destinations(unit.code, at) if unit and 0 in changes else ():
                edits = Remove(place), Append((*to, "units"), selection)
                yield _simple("Move", place, 0, *edits, to=to)
            if -price in changes and slack.allows(removed=(at, unit)):
                yield _simple("Remove", place, -price, Remove(place))
    for unit in () if faulty else lookup.catalogue.units:
        changes = slack.price_changes(unit)
        if changes and changes.stop > unit.points and (places := destinations(unit.code, None)):
            yield from _additions(places, unit, lookup, changes)


def _simple(title: str, place: Path, change: int, *edits: PathEdit, to: Path = ()) -> SingleEdit:
    return SingleEdit(place, range(1), lambda _: change, lambda _: Fix(title, edits), to)


def _within(amounts: range, price_change: Callable[[int], int], changes: range) -> range:
    """Return the amounts that change the price as allowed. More must never cost less."""
    start = bisect_left(amounts, changes.start, key=price_change)
    return amounts[start : bisect_left(amounts, changes.stop, start, key=price_change)]


def _additions(
    places: list[Path], unit: Unit, lookup: Lookup, changes: range
) -> Iterator[SingleEdit]:
    def price(models: int) -> int:
        return selection_points(cheapest_selection(unit, models), unit, lookup) or 0

    def fix(place: Path, models: int) -> Fix:
        selection, offered = cheapest_selection(unit, models), lookup.options(unit)
        options = [
            f"{times} × " * (times > 1) + shorten(offered[code][1].name)
            for code, times in selection.options.items()
        ]
        details = [plural(models, "model")] if unit.max_models > 1 else []
        details += [f"with {listing(options)}"] if options else []
        what = shorten(plain_name(unit)) + (f" ({', '.join(details)})" if details else "")
        return Fix(f"Add {what} to", [Append((*place, "units"), selection)])

    sizes = _within(range(unit.min_models, unit.max_models + 1), price, changes)
    if sizes and len(options := cheapest_selection(unit, sizes[0]).options) <= MOST_OPTION_ENTRIES:
        new = Piece(unit, options, ("units", "models", "points"))
        yield from (SingleEdit(at, sizes, price, partial(fix, at), gained=new) for at in places)


def _resizings(
    place: Path, selection: Selection, price: int, step: Unit, lookup: Lookup, changes: range
) -> Iterator[SingleEdit]:
    """Yield the changes of size within a step, which may be the selection's own unit."""
    now, is_own = selection.models, step.code == selection.unit
    is_fixed = is_own and step.min_models == now == step.max_models
    if is_fixed or not selection.options.keys() <= lookup.options(step).keys():
        return

    def change(models: int) -> int:
        resized = Selection(step.code, models, selection.options)
        return (selection_points(resized, step, lookup) or 0) - price

    def fix(models: int) -> Fix:
        edits = [] if is_own else [Set((*place, "unit"), step.code)]
        if models == now:
            return Fix(f"Pay for {plural(now, 'model')} in", edits)
        title = f"Take {plural(models, 'model')}, not {now}, in"
        return Fix(title, [*edits, Set((*place, "models"), models)])

    sizes = _within(range(step.min_models, step.max_models + 1), change, changes)
    fewer, more = _overlap(sizes, range(now))[::-1], _overlap(sizes, range(now + 1, sizes.stop))
    same = range(0) if is_own else _overlap(sizes, range(now, now + 1))
    piece = Piece(step, selection.options, ("models", "points")) if is_own else None
    for amounts, lost, gained in (same, None, None), (fewer, piece, None), (more, None, piece):
        if amounts:
            yield SingleEdit(place, amounts, change, fix, (), lost, gained)


def _option_edits(
    place: Path, selection: Selection, unit: Unit, lookup: Lookup, changes: range
) -> Iterator[SingleEdit]:
    """Yield the edits that drop an option, add one, or swap one for another."""
    taken, models, groups = selection.options, selection.models, unit.option_groups
    if not unit.min_models <= models <= unit.max_models:
        return
    offered = lookup.options(unit)
    in_group = [0] * len(groups)
    for code in taken.keys() & offered.keys():
        in_group[offered[code][0]] += taken[code]
    room = [
        range(group.min - count, group.max - count + 1)
        for group, count in zip(groups, in_group, strict=True)
    ]
    wrong_groups = {at for at, counts in enumerate(room) if 0 not in counts}
    wrong = {code for code, n in taken.items() if code not in offered or n > offered[code][1].max}

    def swap(old: str | None, new: Option | None, amounts: range, each: int) -> SingleEdit:
        def fix(amount: int) -> Fix:
            name = shorten(offered[old][1].name) if old in offered else quote(old or "")
            path, left = (*place, "options"), 0 if old is None else taken[old] - amount
            edits: list[PathEdit] = []
            if old is not None:
                edits.append(Set((*path, old), left) if left else Remove((*path, old)))
            times = f"{amount} × " if amount > 1 or left else ""
            if new is None:
                return Fix(f"Drop {times}{name} from", edits)
            edits.append(Set((*path, new.code), taken.get(new.code, 0) + amount))
            if old is None:
                return Fix(f"Add {times}{shorten(new.name)} to", edits)
            if not left and new.code not in taken:
                edits = [RenameKey((*path, old), new.code)]
            return Fix(f"Swap {times}{name} for {shorten(new.name)} on", edits)

        lost = Piece(unit, [old]) if old else None
        gained = Piece(unit, [new.code]) if new else None
        return SingleEdit(place, amounts, each.__mul__, fix, (), lost, gained)

    for old in [*taken, None] if not wrong else wrong if len(wrong) == 1 else ():
        count = _UNLIMITED if old is None else taken[old]
        home, option = offered.get(old or "", (None, None))
        saved = 0 if option is None else option_points(option, 1, models)
        # What is left of the old option must be within its maximum, which is 0 for an unknown one.
        movable = range(
            1 if old is None else max(1, count - (option.max if option else 0)), count + 1
        )
        if old is not None and wrong_groups <= {home}:
            amounts = movable if home is None else _overlap(movable, _negated(room[home]))
            if amounts := _times_within(amounts, -saved, changes):
                yield swap(old, None, amounts, -saved)
        for at in range(len(groups)) if home is None else [home]:
            # A swap within a group leaves the group's count as it is.
            amounts = movable if at == home else _overlap(movable, room[at])
            if not amounts or not wrong_groups <= ({at} - {home}):
                continue
            for new in groups[at].options:
                each, had = option_points(new, 1, models) - saved, taken.get(new.code, 0)
                if new is option or (each >= 0 >= changes.stop) or (each <= 0 < changes.start):
                    continue
                fitting = _overlap(amounts, range(new.max - had + 1))
                if not had and len(taken) >= MOST_OPTION_ENTRIES:
                    fitting = _overlap(fitting, range(count, count + 1))
                if fitting := _times_within(fitting, each, changes):
                    yield swap(old, new, fitting, each)


def _negated(numbers: range) -> range:
    return range(1 - numbers.stop, 1 - numbers.start)


def _times_within(amounts: range, each: int, changes: range) -> range:
    return _within(amounts, abs(each).__mul__, changes if each >= 0 else _negated(changes))


class _Slack:
    """How far each count and each sum of points in a list can move, and still keep the rules.

    Each figure has a range of changes that leave it legal. A broken figure's range lacks 0.
    """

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
            if isinstance(rule, Count):
                for scope in [None] if rule.scope == "army" else range(len(types)):
                    changes = _changes(costing.count(selector, scope), rule.min, rule.max)
                    earlier = self._counts.get((scope, selector), changes)
                    self._counts[scope, selector] = _overlap(earlier, changes)
            else:
                changes = _changes(costing.points(selector), *rule.allowance(army.points_limit))
                self._shares[selector] = _overlap(self._shares.get(selector, changes), changes)
        self._broken_counts = {key for key, changes in self._counts.items() if 0 not in changes}
        self._broken_shares = {key for key, changes in self._shares.items() if 0 not in changes}

    def price_changes(self, unit: Unit | None) -> range:
        """Return how far the spending on a unit may change, for all the sums to be legal."""
        selectors = Selector.all_of(unit) if unit else []
        if not self._broken_shares.issubset(selectors):
            return range(0)
        changes = self._total
        for selector in selectors:
            if selector in self._shares:
                changes = _overlap(changes, self._shares[selector])
        return changes

    def allows(self, removed: _Placed | None = None, added: _Placed | None = None) -> bool:
        """Whether all the counts are legal once a unit is removed, added, or both."""
        before = self._counted(*removed) if removed else set()
        after = self._counted(*added) if added else set()
        return (
            self._broken_counts <= before ^ after
            and all(-1 in self._counts[key] for key in before - after)
            and all(1 in self._counts[key] for key in after - before)
        )

    def admits(self, position: int, unit: Unit) -> bool:
        """Whether a detachment has a slot for the unit, and can hold another selection."""
        is_full = len(self._army.detachments[position].units) >= MOST_SELECTIONS
        return not is_full and filled_slot(unit.categories, self._slots[position]) is not None

    def _counted(self, position: int, unit: Unit | None) -> set[_Counted]:
        """Return the counts that a unit in a detachment is part of."""
        if unit is None:
            return set()
        slot = filled_slot(unit.categories, self._slots[position])
        counted = [*product((None, position), Selector.all_of(unit)), (position, slot)]
        return self._counts.keys() & counted


def _overlap(first: range, second: range) -> range:
    return range(max(first.start, second.start), min(first.stop, second.stop))


def _changes(found: int, least: int, most: int | None) -> range:
    return range(least - found, (_UNLIMITED if most is None else most - found) + 1)
