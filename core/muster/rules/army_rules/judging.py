"""Judging a list by army rules."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from msgspec import Struct

from muster.model.army import ArmyList
from muster.model.army_rules import ArmyRule, Filter, Tally
from muster.model.catalogue import Catalogue, Unit
from muster.model.steps import plain_name
from muster.rules.army_rules.words import Names, amount, names_in, sentence
from muster.rules.costing import Costing, option_points
from muster.rules.diagnostics import Violation, values_of
from muster.rules.lookup import Lookup
from muster.syntax.tree import Path


class Breach(Violation, frozen=True, kw_only=True):
    broken: ArmyRule
    """Tells remedies which edits could help."""


class _Taken(Struct, gc=False):
    code: str
    group: str
    times: int
    points: int


class _Fielded(Struct, gc=False):
    """A selection of a known unit, with the known options that it takes."""

    path: Path
    detachment: str
    unit: Unit
    models: int
    points: int
    options: list[_Taken]


class ArmyRules:
    """The rules of one file, as a constraint."""

    def __init__(self, rules: Sequence[ArmyRule]) -> None:
        self._rules = rules

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        """The rules by a code that a list must hold to break them, or by "" if any list may."""
        positions: dict[str, list[int]] = {}
        for position, rule in enumerate(self._rules):
            codes = rule.options or rule.groups or rule.units or rule.categories or rule.detachments
            for code in ("",) if rule.min or rule.min_percent or not codes else codes:
                positions.setdefault(code, []).append(position)
        return positions

    def check(self, army: ArmyList, catalogue: Catalogue, costing: Costing) -> Iterator[Violation]:
        lookup = lookup_for(catalogue)
        fielded, held = list(_fielded(lookup, army, costing)), {""}
        for one in fielded:
            held.update((one.unit.code, one.detachment), one.unit.categories)
            for taken in one.options:
                held.update((taken.code, taken.group))
        for position in sorted({at for code in held for at in self._positions.get(code, ())}):
            rule = self._rules[position]
            for path, place in _places(rule, army, fielded) if rule.is_for(catalogue.code) else ():
                if _holds(rule, place):
                    yield from _breaches(lookup, rule, path, place, army.points_limit)


_last_lookup: Lookup | None = None


def lookup_for(catalogue: Catalogue) -> Lookup:
    """Many lists in a row are checked against one catalogue, which is indexed only once."""
    global _last_lookup
    lookup = _last_lookup
    if lookup is None or lookup.catalogue is not catalogue:
        lookup = _last_lookup = Lookup(catalogue)
    return lookup


@lru_cache(maxsize=1)
def _names(lookup: Lookup) -> Names:
    return names_in(lookup.catalogue)


def _fielded(lookup: Lookup, army: ArmyList, costing: Costing) -> Iterator[_Fielded]:
    for at, (detachment, cost) in enumerate(zip(army.detachments, costing.parts, strict=True)):
        for index, selection in enumerate(detachment.units):
            if (unit := cost.units[index]) is None:
                continue
            offered, models, taken = lookup.options(unit), selection.models, []
            for code, times in selection.options.items():
                if code in offered:
                    group, option = offered[code]
                    points = option_points(option, times, models)
                    taken.append(_Taken(code, unit.option_groups[group].code, times, points))
            path = ("detachments", at, "units", index)
            yield _Fielded(path, detachment.type, unit, models, cost.points[index], taken)


def _breaches(
    lookup: Lookup, rule: ArmyRule, path: Path, place: list[_Fielded], limit: int
) -> Iterator[Violation]:
    least, most = _bounds(rule, place, limit)
    totals = dict.fromkeys(_required(lookup, rule), 0) if least else {}
    tipping: dict[str, Path] = {}
    for one, option, number in _counted(rule, place):
        key = "" if not rule.each else option if rule.counts_options else _step(lookup, one.unit)
        totals[key] = totals.get(key, 0) + number
        if most is not None and totals[key] > most and key not in tipping:
            tipping[key] = (*one.path, "options", option) if option else (*one.path, "unit")
    for key, total in totals.items():
        if key not in tipping and total >= least:
            continue
        side, bound = ("max", most or 0) if key in tipping else ("min", least)
        so = ""
        if rule.per_points or rule.min_percent or rule.max_percent is not None:
            so = f", so {bound:,} at {limit:,}"
        elif rule.per:
            so = f", so {bound:,} here"
        values = values_of(path, count=total, **{side: bound})
        where = f"unit ({plain_name(place[0].unit)})" if rule.scope == "unit" else rule.scope
        has = amount(total, rule.count) if total else "none"
        if rule.each:
            has += f" of {_names(lookup)['options' if rule.counts_options else 'units'][key]}"
        message = f"{sentence(rule, [_names(lookup)], so)}; this {where} has {has}."
        yield Breach("constraint", message, values, tipping.get(key, path), broken=rule)


def _step(lookup: Lookup, unit: Unit) -> str:
    """Return the code that stands for all the steps of a unit."""
    return lookup.steps(unit)[0].code


def _required(lookup: Lookup, rule: ArmyRule) -> Iterable[str]:
    """Return what a least is asked of, even if the list has none of it."""
    if not rule.each:
        return [""]
    if rule.counts_options:
        return [code for code in rule.options if code in _names(lookup)["options"]]
    return [_step(lookup, unit) for unit in map(lookup.units.get, rule.units) if unit]


def _places(
    rule: ArmyRule, army: ArmyList, fielded: list[_Fielded]
) -> list[tuple[Path, list[_Fielded]]]:
    if rule.scope == "army":
        return [(("detachments",), fielded)]
    if rule.scope == "unit":
        # Only a least can be broken by a unit that lacks the options.
        takes = _takers if rule.min or rule.min_percent else _matching
        return [(one.path, [one]) for one in takes(rule, fielded)]
    return [
        (("detachments", at), [one for one in fielded if one.path[1] == at])
        for at, detachment in enumerate(army.detachments)
        if not rule.detachments or detachment.type in rule.detachments
    ]


def _holds(rule: ArmyRule, place: list[_Fielded]) -> bool:
    is_excused = rule.unless is not None and _matching(rule.unless, place)
    return not is_excused and (rule.if_ is None or bool(_matching(rule.if_, place)))


def _bounds(rule: ArmyRule, place: list[_Fielded], limit: int) -> tuple[int, int | None]:
    times = limit // rule.per_points if rule.per_points else 1
    if rule.per:
        times = sum(number for _, _, number in _counted(rule.per, place)) // rule.per.every
    mosts = [] if rule.max is None else [rule.max * times]
    if rule.max_percent is not None:
        mosts.append(limit * rule.max_percent // 100)
    return max(rule.min * times, -(-limit * rule.min_percent // 100)), min(mosts, default=None)


def _counted(tally: Tally, place: list[_Fielded]) -> Iterator[tuple[_Fielded, str, int]]:
    """Yield each selection that counts, the option that it counts for, if any, and how much."""
    count = tally.count
    for one in _matching(tally, place):
        if tally.counts_options:
            for taken in _named(tally, one):
                yield one, taken.code, taken.times if count == "options" else taken.points
        else:
            option = _named(tally, one)[0].code if tally.options or tally.groups else ""
            yield one, option, {"units": 1, "models": one.models, "points": one.points}[count]


def _takers(part: Filter, place: list[_Fielded]) -> list[_Fielded]:
    """Return the selections that match, whatever their options."""
    if part.units:
        place = [one for one in place if one.unit.code in part.units]
    if part.categories:
        wanted = set(part.categories)
        place = [one for one in place if not wanted.isdisjoint(one.unit.categories)]
    if part.detachments:
        place = [one for one in place if one.detachment in part.detachments]
    return place


def _matching(part: Filter, place: list[_Fielded]) -> list[_Fielded]:
    place = _takers(part, place)
    if part.options or part.groups:
        return [one for one in place if one.options and _named(part, one)]
    return place


def _named(part: Filter, one: _Fielded) -> list[_Taken]:
    return [
        taken
        for taken in one.options
        if (not part.options or taken.code in part.options)
        and (not part.groups or taken.group in part.groups)
    ]
