"""Constraints on one selector that no list can keep together."""

from collections.abc import Iterator
from typing import NamedTuple

from muster.model.catalogue import Count, Selector
from muster.rules.finding import Cause, Finding
from muster.rules.lookup import Lookup
from muster.rules.phrases import constraint_sentence

_UNLIMITED = 10**9


class _Bound(NamedTuple):
    value: int
    position: int
    key: str


class _Range(NamedTuple):
    """The tightest bounds that several constraints set."""

    least: _Bound = _Bound(0, -1, "")
    most: _Bound = _Bound(_UNLIMITED, -1, "")


def lint_constraints(lookup: Lookup) -> Iterator[Finding]:
    ranges: dict[Selector, dict[str, _Range]] = {}
    for index, rule in lookup.constraints:
        if isinstance(rule, Count):
            measure: str = rule.scope
            least = _Bound(rule.min, index, "min")
            most = _Bound(_UNLIMITED if rule.max is None else rule.max, index, "max")
        else:
            measure = "share"
            least = _Bound(rule.min_percent, index, "min_percent")
            most = _Bound(rule.max_percent, index, "max_percent")
        known = ranges.setdefault(rule.selector, {}).get(measure, _Range())
        ranges[rule.selector][measure] = _Range(max(least, known.least), min(most, known.most))
    for measures in ranges.values():
        clashes = {name: one for name, one in measures.items() if one.least.value > one.most.value}
        for least, most in clashes.values():
            yield _contradiction(lookup, least, most, "")
        if {"army", "detachment"} <= measures.keys() - clashes.keys():
            yield from _across_scopes(lookup, measures["army"], measures["detachment"])


def _across_scopes(lookup: Lookup, army: _Range, each: _Range) -> Iterator[Finding]:
    if lookup.detachment_range is None or lookup.doubts("detachment_types"):
        return
    fewest, most = lookup.detachment_range
    available = sum(kind.max or most for kind in lookup.catalogue.detachment_types)
    numbers = range(fewest, min(most, available) + 1)
    not_too_many = [n for n in numbers if n * each.least.value <= army.most.value]
    if not numbers or any(n * each.most.value >= army.least.value for n in not_too_many):
        return
    when = " with any permitted number of detachments"
    if len(not_too_many) < len(numbers):
        yield _contradiction(lookup, each.least, army.most, when)
    else:
        yield _contradiction(lookup, army.least, each.most, when)


def _contradiction(lookup: Lookup, least: _Bound, most: _Bound, when: str) -> Finding:
    first, later = sorted((least, most), key=lambda bound: bound.position)
    other, this = (
        constraint_sentence(lookup.catalogue.constraints[one.position]) for one in (first, later)
    )
    return Finding(
        "contradictory-constraints",
        f"{this[:-1]}, yet {other[0].lower()}{other[1:-1]}; no list can keep both{when}.",
        path=("constraints", later.position, later.key),
        causes=(Cause(other, ("constraints", first.position, first.key)),),
    )
