"""The catalogue's counts and points shares."""

from collections.abc import Iterator, Sequence
from itertools import repeat

from muster.model.army import ArmyList
from muster.model.catalogue import Count, PointsShare, Selector
from muster.rules.costing import Costing
from muster.rules.diagnostics import ILLEGAL, Cause, Finding, Rule, Values
from muster.rules.lists.selections import broken_bound
from muster.rules.lookup import Lookup
from muster.rules.phrases import constraint_sentence, selected
from muster.syntax.tree import Path
from muster.wording import plural

CONSTRAINT = Rule(
    "constraint",
    ILLEGAL,
    "The list breaks a count or a points share of the catalogue, or an application's own "
    "constraint. A share is of the points limit, not of the total spent.",
    "Add or remove units of the kind that the message names.",
)


def check_constraints(army: ArmyList, costing: Costing, lookup: Lookup) -> list[Finding]:
    violations: list[Finding] = []
    counts = (
        zip(*(part.counts for part in costing.parts), strict=True) if costing.parts else repeat(())
    )
    for (index, rule), in_each in zip(lookup.constraints, counts, strict=False):
        if isinstance(rule, Count):
            # The usual count is a maximum. If the whole army keeps it, each detachment does.
            if rule.min or (rule.max is not None and sum(in_each) > rule.max):
                violations += _check_count(index, rule, in_each, costing)
        elif army.points_limit > 0:
            violations += _check_share(index, rule, army.points_limit, costing)
    return violations


def _check_count(
    index: int, rule: Count, in_each: Sequence[int], costing: Costing
) -> Iterator[Finding]:
    selector = rule.selector
    for position in range(len(costing.parts)) if rule.scope == "detachment" else [None]:
        found = sum(in_each) if position is None else in_each[position]
        exact = costing.exact if position is None else not costing.parts[position].unpriced
        bound = broken_bound(found, rule.min, rule.max, exact)
        if bound is None:
            continue
        values: Values = {selector.kind: selector.code, "count": found}
        path: Path = ("detachments",)
        if position is not None:
            values["detachment"] = position + 1
            path = ("detachments", position)
        if rule.max is not None and "max" in bound:
            path = _tipping(selector, costing, position, rule.max, by_points=False)
        sentence = constraint_sentence(rule)
        yield Finding(
            CONSTRAINT,
            f"{sentence[:-1]}, but this one has {found or 'none'}.",
            values | bound,
            path,
            causes=(Cause(sentence, ("constraints", index)),),
        )


def _check_share(index: int, rule: PointsShare, limit: int, costing: Costing) -> Iterator[Finding]:
    selector = rule.selector
    spent = costing.points(selector)
    least, most = rule.allowance(limit)
    values: Values = {selector.kind: selector.code, "points": spent, "limit": limit}
    if spent > most:
        values["max_percent"] = rule.max_percent
        demand = f"may cost at most {plural(most, 'point')} ({rule.max_percent} % of {limit})"
        if rule.max_percent == 100:  # The share has only a least.
            demand = f"can't cost more than the whole limit of {plural(limit, 'point')}"
        path = _tipping(selector, costing, None, most, by_points=True)
    elif spent < least and costing.exact:
        values["min_percent"] = rule.min_percent
        demand = f"must cost at least {plural(least, 'point')} ({rule.min_percent} % of {limit})"
        path = ("points_limit",)
    else:
        return
    yield Finding(
        CONSTRAINT,
        f"The {selected(selector)}s {demand}, but cost {spent}.",
        values,
        path,
        causes=(Cause(constraint_sentence(rule), ("constraints", index)),),
    )


def _tipping(
    selector: Selector, costing: Costing, position: int | None, most: int, by_points: bool
) -> Path:
    """Return the selection that takes the running total past the most."""
    total = 0
    for detachment in range(len(costing.parts)) if position is None else [position]:
        part = costing.parts[detachment]
        for index, unit in enumerate(part.units):
            if unit is not None and selector.selects(unit):
                total += part.points[index] if by_points else 1
                if total > most:
                    return ("detachments", detachment, "units", index, "unit")
    return ()
