"""What changed in a catalogue, and what that does to a list."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from muster.model.army import ArmyList
from muster.rules.finding import Finding, Path
from muster.rules.lists.validation import CATALOGUE_VERSION, Verdict, validate_list
from muster.rules.lookup import Lookup
from muster.versions.changes import Change


class ListEffect(Struct):
    path: str
    old_points: int | None
    """None for a list that names what only the new catalogue has."""
    new_points: int
    becomes_illegal: bool
    reasons: list[str]
    becomes_legal: bool = False
    stays_on: str | None = None
    """The copy of the old catalogue that the list takes. The effect is then that of moving it."""


class CatalogueReport(Struct):
    path: str
    code: str
    name: str
    status: Literal["changed", "unchanged", "added", "removed", "mended"]
    """`mended` means that the engine refused the earlier file, so there is no comparing."""
    since: str
    old_version: str | None
    new_version: str | None
    changes: list[Change] = []
    lists: list[ListEffect] = []


def effect_on(path: str, army: ArmyList, old: Lookup, new: Lookup) -> ListEffect | None:
    """None if the list's verdict and prices stay as they were."""
    before, after = validate_list(army, old), validate_list(army, new)
    was, now = _faults(before), _faults(after)
    old_points, new_points = before.costing.total, after.costing.total
    mended = [f"Before: {one.message}" for one in was if not now]
    if _unknowns(was) - _unknowns(now):
        # The old catalogue lacks what the list names, so it can't say what the list cost.
        if not now and army.catalogue_version == new.catalogue.version != old.catalogue.version:
            return None  # It was written for the new version, and never illegal.
        reasons = mended or [one.message for one in now]
        return ListEffect(path, None, new_points, bool(now), reasons, not now)
    known = {(one.rule, one.path) for one in was}
    reasons = mended or [one.message for one in now if (one.rule, one.path) not in known]
    reasons += dict.fromkeys(_repriced(before, after))
    effect = ListEffect(path, old_points, new_points, bool(now and not was), reasons, bool(mended))
    return effect if reasons else None


def _unknowns(violations: list[Finding]) -> set[Path]:
    return {one.path for one in violations if one.rule.name.startswith("unknown-")}


def _faults(verdict: Verdict) -> list[Finding]:
    """Every list of the old version has the wrong version now, which says nothing."""
    return [one for one in verdict.violations if one.rule is not CATALOGUE_VERSION]


def _repriced(before: Verdict, after: Verdict) -> Iterator[str]:
    for old, new in zip(before.costing.parts, after.costing.parts, strict=True):
        for unit, was, now in zip(new.units, old.points, new.points, strict=True):
            if was != now and unit is not None:
                yield f"{unit.name} goes from {was} to {now} points."
