"""Constraints on one selector that no list can keep together."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from muster.model.catalogue import Count, Selector
from muster.rules.diagnostics import WRONG, Cause, Finding, Rule
from muster.rules.linter import lint_when_changed
from muster.rules.lookup import Lookup
from muster.rules.phrases import constraint_sentence
from muster.wording import listing

CONTRADICTORY_CONSTRAINTS = Rule(
    "contradictory-constraints",
    WRONG,
    "Constraints on one unit or category can't all be kept, with any permitted number of "
    "detachments.",
    "Relax one.",
)

_UNLIMITED = 10**9


class _Bound(NamedTuple):
    value: int
    position: int
    key: str


class _Range(NamedTuple):
    """The tightest bounds that several constraints set."""

    least: _Bound
    most: _Bound


@lint_when_changed(lambda lookup: lookup.structure)
def contradictions(lookup: Lookup) -> Iterator[Finding]:
    ranges: dict[Selector, dict[str, _Range]] = {}
    times = Counter(lookup.selectors)
    for (index, rule), selector in zip(lookup.constraints, lookup.selectors, strict=True):
        if times[selector] == 1:
            continue  # The engine refuses a constraint that contradicts itself.
        measure, suffix = (rule.scope, "") if isinstance(rule, Count) else ("share", "_percent")
        low, high = getattr(rule, f"min{suffix}"), getattr(rule, f"max{suffix}")
        least = _Bound(low, index, f"min{suffix}")
        most = _Bound(_UNLIMITED if high is None else high, index, f"max{suffix}")
        known = ranges.setdefault(selector, {}).get(measure, _Range(least, most))
        ranges[selector][measure] = _Range(max(least, known.least), min(most, known.most))
    for measures in ranges.values():
        clashes = [name for name, (least, most) in measures.items() if least.value > most.value]
        for name in clashes:
            # A list with no detachments keeps every rule on detachments.
            yield _contradiction(lookup, measures[name], name if name == "detachment" else "list")
        if {"army", "detachment"} <= measures.keys() - clashes:
            yield from _across_scopes(lookup, measures["army"], measures["detachment"])


def _across_scopes(lookup: Lookup, army: _Range, each: _Range) -> Iterator[Finding]:
    if lookup.detachment_range is None or lookup.doubts("detachment_types"):
        return
    fewest, most = lookup.detachment_range
    available = sum(kind.max or most for kind in lookup.catalogue.detachment_types)
    numbers = range(fewest, min(most, available) + 1)
    too_many = {n for n in numbers if n * each.least.value > army.most.value}
    too_few = {n for n in numbers if n * each.most.value < army.least.value}
    if numbers and len(too_many | too_few) == len(numbers):
        bounds = [each.least, army.most] if too_many else []
        bounds += [army.least, each.most] if too_few else []
        yield _contradiction(lookup, bounds, "list", " with any permitted number of detachments")


def _contradiction(
    lookup: Lookup, bounds: Iterable[_Bound], keeper: str, when: str = ""
) -> Finding:
    keys = {bound.position: bound.key for bound in bounds}
    *others, last = (
        Cause(constraint_sentence(lookup.catalogue.constraints[at]), ("constraints", at, keys[at]))
        for at in sorted(keys)
    )
    yet = listing(f"{cause.message[0].lower()}{cause.message[1:-1]}" for cause in others)
    them = "both" if len(others) == 1 else "them all"
    return Finding(
        CONTRADICTORY_CONSTRAINTS,
        f"{last.message[:-1]}, yet {yet}; no {keeper} can keep {them}{when}.",
        path=last.path,
        causes=tuple(others),
    )
