"""What a catalogue's changes do to a saved list."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial

from msgspec import Struct

from muster.diff.recoding import NewCodes
from muster.diff.renames import in_new_codes, renamed_categories, with_categories
from muster.diff.steps import resizings, with_new_steps
from muster.model.army import ArmyList
from muster.model.steps import plain_name
from muster.rules.costing import cost_list
from muster.rules.diagnostics import Finding
from muster.rules.fix import edited
from muster.rules.lists.own_constraints import Constraint, check_own_constraints
from muster.rules.lists.player_words import place_names, with_names
from muster.rules.lists.validation import CATALOGUE_VERSION, Verdict, validate_list
from muster.rules.lookup import Lookup
from muster.syntax.tree import Path
from muster.wording import listing, quote

_MOST_REASONS = 5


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
    name: str = ""
    is_priced: bool = False
    """False if `new_points` leaves out something that the new catalogue lacks."""

    def sentence(self) -> str:
        old, new = self.old_points, self.new_points
        news = ["becomes illegal"] * self.becomes_illegal + ["becomes legal"] * self.becomes_legal
        if self.is_priced and old is not None and old != new:
            news.append(f"goes from {old} to {new} points ({new - old:+})")
        staying = f" stays on {self.stays_on}. If moved, it" if self.stays_on else ""
        more = len(self.reasons) - _MOST_REASONS
        reasons = self.reasons[:_MOST_REASONS] + [f"And {more} more."] * (more > 0)
        title = f"{self.name} ({self.path})"
        return f"{title}{staying} {listing(news or ['is affected'])}: {' '.join(reasons)}"


def effect_on(
    path: str, army: ArmyList, old: Lookup, new: Lookup, constraints: Sequence[Constraint]
) -> ListEffect | None:
    """Return None if the list's codes, verdict and prices stay as they were."""
    is_current = army.catalogue_version == new.catalogue.version
    # A bump or a rename may have given the list the new codes.
    undone = list(_codes(new, old).recodings(army)) if is_current else []
    old_army = edited(army, [recoding.edit for recoding in undone])
    before, after = validate_list(old_army, old), validate_list(army, new, constraints)
    was, now = _faults(before), _faults(after)
    if constraints:  # They name today's codes.
        past = _recoded(old, new)
        today = edited(old_army, [it.edit for it in _codes(old, new).recodings(old_army)])
        was += check_own_constraints(constraints, today, past.catalogue, cost_list(today, past))
    old_points: int | None = before.costing.total
    places = cache(partial(place_names, army))

    def in_words(fault: Finding, judge: Lookup, other: Lookup) -> str:
        # What one catalogue lacks, only the other can name.
        lookup = other if _unknowns([fault]) else judge
        return with_names(fault, army, lookup, places(lookup))

    mended = [f"Before: {in_words(fault, old, new)}" for fault in was if not now]
    if _unknowns(was) - _unknowns(now):
        # The old catalogue lacks what the list names, so it can't say what the list cost.
        if not now and is_current and old.catalogue.version != new.catalogue.version:
            return None  # It was written for the new version, and never illegal.
        old_points, becomes_illegal = None, bool(now)
        reasons = mended or [in_words(fault, new, old) for fault in now]
    else:
        known, becomes_illegal = {(fault.rule, fault.path) for fault in was}, bool(now and not was)
        fresh = (fault for fault in now if (fault.rule, fault.path) not in known)
        reasons = mended or [in_words(fault, new, old) for fault in fresh]
        reasons += dict.fromkeys(_repriced(before, after, _unknowns(now)))
    reasons += dict.fromkeys(f"{quote(had)} is now {quote(has)}." for _, has, had in undone)
    if not reasons:
        return None
    return ListEffect(
        path,
        old_points,
        after.costing.total,
        becomes_illegal,
        reasons,
        becomes_legal=bool(mended),
        name=army.name,
        is_priced=not _unknowns(now),
    )


@lru_cache(maxsize=2)
def _codes(start: Lookup, end: Lookup) -> NewCodes:
    return NewCodes([start.catalogue], end.catalogue)


@lru_cache(maxsize=1)
def _recoded(old: Lookup, new: Lookup) -> Lookup:
    """Return the old catalogue with the new one's codes and steps."""
    past, today = old.catalogue, new.catalogue
    for resizing in resizings(past, today):
        past = with_new_steps(past, today, resizing)
    past = in_new_codes(past, today)
    return Lookup(with_categories(past, renamed_categories(past, today)))


def _unknowns(violations: list[Finding]) -> set[Path]:
    return {fault.path for fault in violations if fault.rule.name.startswith("unknown-")}


def _faults(verdict: Verdict) -> list[Finding]:
    """Every list of the old version has the wrong version now, which says nothing."""
    return [fault for fault in verdict.violations if fault.rule is not CATALOGUE_VERSION]


def _repriced(before: Verdict, after: Verdict, unknowns: set[Path]) -> Iterator[str]:
    unpriced = {path[:4] for path in unknowns}
    for at, (old, new) in enumerate(zip(before.costing.parts, after.costing.parts, strict=True)):
        for index, (was, now) in enumerate(zip(old.points, new.points, strict=True)):
            unit = new.units[index]
            if was != now and unit and ("detachments", at, "units", index) not in unpriced:
                yield f"{plain_name(unit)} goes from {was} to {now} points."
