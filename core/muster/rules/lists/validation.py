"""Checking a list against a catalogue, in the engine's order.

While either is partly unread, only what holds whatever the unread parts say is reported.
"""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from muster.model.army import ArmyList, Detachment
from muster.rules.costing import Costing, DetachmentCost
from muster.rules.diagnostics import ILLEGAL, MOST_FINDINGS, Cause, Finding, Rule
from muster.rules.fix import Fix, Set
from muster.rules.lists.constraints import check_constraints
from muster.rules.lists.own_constraints import Constraint, check_own_constraints
from muster.rules.lists.selections import broken_bound, check_detachment
from muster.rules.lookup import Lookup
from muster.rules.phrases import span
from muster.wording import plural, quote

WRONG_CATALOGUE = Rule(
    "catalogue",
    ILLEGAL,
    "The list is checked against a catalogue of another code, as `--catalogue` can force.",
    "Check it against its own catalogue, or correct its `catalogue`.",
)
CATALOGUE_VERSION = Rule(
    "catalogue-version",
    ILLEGAL,
    "The list was built with another version of the catalogue.",
    "See that the list is still as you want it, then move it to the new version.",
)
DETACHMENT_COUNT = Rule(
    "detachment-count",
    ILLEGAL,
    "The army has fewer or more detachments than the catalogue permits.",
    "Add or remove detachments.",
)
DETACHMENT_LIMIT = Rule(
    "detachment-limit",
    ILLEGAL,
    "The army has more detachments of one type than that type's `max`.",
    "Remove one, or change its type.",
)
POINTS_LIMIT = Rule(
    "points-limit",
    ILLEGAL,
    "The list costs more than its `points_limit`.",
    "Drop something, or raise the limit.",
)


class Verdict(NamedTuple):
    violations: list[Finding]
    costing: Costing


class Validator:
    """Checks one list as it changes, and reuses the work on detachments that didn't."""

    def __init__(self, most: float = MOST_FINDINGS) -> None:
        """Past `most` violations, the later detachments are only costed."""
        self._most = most
        self._lookup: Lookup | None = None
        self._checked: list[tuple[Detachment, DetachmentCost, list[Finding]]] = []

    def check(self, army: ArmyList, lookup: Lookup) -> Verdict:
        earlier = self._checked if lookup is self._lookup else []
        self._lookup, self._checked = lookup, []
        costs: list[DetachmentCost] = []
        within: list[Finding] = []
        for position, detachment in enumerate(army.detachments):
            if len(within) > self._most:
                costs.append(DetachmentCost(detachment, lookup))
                continue
            if position < len(earlier) and earlier[position][0] is detachment:
                _, cost, found = earlier[position]
            else:
                cost = DetachmentCost(detachment, lookup)
                found = check_detachment(position, detachment, cost, lookup)
            self._checked.append((detachment, cost, found))
            costs.append(cost)
            within += found
        costing = Costing(costs)
        violations = [
            *_check_catalogue(army, lookup),
            *_check_detachment_counts(army, lookup),
            *within,
        ]
        if 0 < army.points_limit < costing.total:
            violations.append(_over_limit(army.points_limit, costing))
        return Verdict(violations + check_constraints(army, costing, lookup), costing)


def validate_list(
    army: ArmyList, lookup: Lookup, constraints: Sequence[Constraint] = ()
) -> Verdict:
    """Return the list's verdict. The violations of an application's `constraints` come last."""
    violations, costing = Validator(most=inf).check(army, lookup)
    own = check_own_constraints(constraints, army, lookup.catalogue, costing)
    return Verdict(violations + own, costing)


def _check_catalogue(army: ArmyList, lookup: Lookup) -> Iterator[Finding]:
    code, version = lookup.catalogue.code, lookup.catalogue.version
    if army.catalogue and code and army.catalogue != code:
        yield Finding(
            WRONG_CATALOGUE,
            f"This list is for {quote(army.catalogue)}, but is checked against {quote(code)}.",
            {"catalogue": army.catalogue},
            ("catalogue",),
            causes=(Cause("The catalogue's code.", ("code",)),),
        )
    elif army.catalogue_version and version and army.catalogue_version != version:
        yield Finding(
            CATALOGUE_VERSION,
            f"This list was built with version {quote(army.catalogue_version)}, "
            f"but the catalogue is at {quote(version)}.",
            {"version": army.catalogue_version},
            ("catalogue_version",),
            causes=(Cause("The catalogue's version.", ("version",)),),
            fixes=lambda site: [
                Fix(f"Move the list to version {quote(version)}", [Set(site.path, version)])
            ],
        )


def _check_detachment_counts(army: ArmyList, lookup: Lookup) -> Iterator[Finding]:
    by_type: dict[str, list[int]] = {}
    for position, detachment in enumerate(army.detachments):
        if detachment.type:
            by_type.setdefault(detachment.type, []).append(position)
    found = sum(map(len, by_type.values()))
    if lookup.detachment_range is not None:
        low, high = lookup.detachment_range
        if bound := broken_bound(found, low, high, exact=found == len(army.detachments)):
            rule = f"An army takes {span(low, high, 'detachment')}"
            yield Finding(
                DETACHMENT_COUNT,
                f"{rule}, but this one has {found or 'none'}.",
                {"count": found, **bound},
                ("detachments", high) if "max" in bound else ("detachments",),
                causes=(Cause(f"{rule}.", (f"{next(iter(bound))}_detachments",)),),
            )
    for code, positions in by_type.items():
        kind = lookup.types.trusted(code)
        if kind is not None and kind.max is not None and len(positions) > kind.max:
            rule = f"An army takes at most {plural(kind.max, f'{quote(code)} detachment')}"
            yield Finding(
                DETACHMENT_LIMIT,
                f"{rule}, but this one has {len(positions)}.",
                {"type": code, "count": len(positions), "max": kind.max},
                ("detachments", positions[kind.max], "type"),
                causes=(Cause(f"{rule}.", (*lookup.type_path(code), "max")),),
            )


def _over_limit(limit: int, costing: Costing) -> Finding:
    at_least = "" if costing.is_priced else "at least "
    return Finding(
        POINTS_LIMIT,
        f"This list costs {at_least}{plural(costing.total, 'point')}, "
        f"which is {costing.total - limit} over its limit of {limit}.",
        {"points": costing.total, "limit": limit},
        ("points_limit",),
    )
