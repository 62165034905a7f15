"""What changed in a catalogue, and what that does to a list."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Literal

from msgspec import Struct

from muster.diff.changes import Change, summary
from muster.diff.folding import fold
from muster.model.army import ArmyList
from muster.rules.diagnostics import Finding
from muster.rules.lists.own_constraints import Constraint
from muster.rules.lists.player_words import place_names, with_names
from muster.rules.lists.validation import CATALOGUE_VERSION, Verdict, validate_list
from muster.rules.lookup import Lookup
from muster.syntax.tree import Path
from muster.wording import Bullets, Heading, Page, listing, plural, quote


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


def effect_on(
    path: str, army: ArmyList, old: Lookup, new: Lookup, constraints: Sequence[Constraint] = ()
) -> ListEffect | None:
    """None if the list's verdict and prices stay as they were."""
    before, after = validate_list(army, old, constraints), validate_list(army, new, constraints)
    was, now = _faults(before), _faults(after)
    old_points: int | None = before.costing.total
    places = cache(partial(place_names, army))

    def in_words(fault: Finding, judge: Lookup, other: Lookup) -> str:
        # What one catalogue lacks, only the other can name.
        lookup = other if _unknowns([fault]) else judge
        return with_names(fault, army, lookup, places(lookup))

    mended = [f"Before: {in_words(one, old, new)}" for one in was if not now]
    if _unknowns(was) - _unknowns(now):
        # The old catalogue lacks what the list names, so it can't say what the list cost.
        if not now and army.catalogue_version == new.catalogue.version != old.catalogue.version:
            return None  # It was written for the new version, and never illegal.
        old_points, becomes_illegal = None, bool(now)
        reasons = mended or [in_words(one, new, old) for one in now]
    else:
        known, becomes_illegal = {(one.rule, one.path) for one in was}, bool(now and not was)
        fresh = (one for one in now if (one.rule, one.path) not in known)
        reasons = mended or [in_words(one, new, old) for one in fresh]
        reasons += dict.fromkeys(_repriced(before, after, _unknowns(now)))
    effect = ListEffect(path, old_points, after.costing.total, becomes_illegal, reasons)
    effect.becomes_legal, effect.name, effect.is_priced = (
        bool(mended),
        army.name,
        not _unknowns(now),
    )
    return effect if reasons else None


def _unknowns(violations: list[Finding]) -> set[Path]:
    return {one.path for one in violations if one.rule.name.startswith("unknown-")}


def _faults(verdict: Verdict) -> list[Finding]:
    """Every list of the old version has the wrong version now, which says nothing."""
    return [one for one in verdict.violations if one.rule is not CATALOGUE_VERSION]


def _repriced(before: Verdict, after: Verdict, unknowns: set[Path]) -> Iterator[str]:
    unpriced = {path[:4] for path in unknowns}
    for at, (old, new) in enumerate(zip(before.costing.parts, after.costing.parts, strict=True)):
        for index, (was, now) in enumerate(zip(old.points, new.points, strict=True)):
            unit = new.units[index]
            if was != now and unit and ("detachments", at, "units", index) not in unpriced:
                yield f"{unit.name} goes from {was} to {now} points."


_MOST_REASONS = 5


def report_page(reports: Sequence[CatalogueReport]) -> Page:
    changed = [report for report in reports if report.status != "unchanged"]
    if not changed:
        return [f"No changes in {plural(len(reports), 'catalogue')} since {reports[0].since}."]
    names = [report.name for report in changed]
    shared: list[str] = []
    own: list[list[str]] = [[] for _ in changed]
    for folded in fold(report.changes for report in changed):
        if len(folded.places) > 1:
            shared.append(folded.sentence(names))
        else:
            own[next(iter(folded.places))].append(folded.sentence())
    catalogues: list[str | Bullets] = []
    for report, lines in zip(changed, own, strict=True):
        catalogues += [_headline(report), Bullets(lines)] if lines else [_headline(report)]
    sections: dict[str, Sequence[str | Bullets]] = {
        "Lists affected": [_effect(effect) for report in changed for effect in report.lists],
        "Changes in several catalogues": shared,
        "Changes by catalogue" if len(changed) > 1 else "Changes": catalogues,
    }
    filled = ((title, items) for title, items in sections.items() if items)
    return [block for title, items in filled for block in (Heading(title, 2), Bullets(items))]


def _headline(report: CatalogueReport) -> str:
    versions = " → ".join(dict.fromkeys(filter(None, (report.old_version, report.new_version))))
    news = {
        "added": f"new since {report.since}, with the code {quote(report.code)}.",
        "removed": f"removed since {report.since}, with the code {quote(report.code)}.",
        "mended": f"the engine refused it in {report.since}, so there is nothing to compare with.",
        "changed": f"{summary(report.changes) or 'only the version changed'} since {report.since}.",
    }[report.status]
    if report.changes and report.old_version == report.new_version:
        news += " The version is still the same."
    return f"{report.name} {versions} ({report.path}): {news}"


def _effect(effect: ListEffect) -> str:
    old, new = effect.old_points, effect.new_points
    news = ["becomes illegal"] * effect.becomes_illegal + ["becomes legal"] * effect.becomes_legal
    if effect.is_priced and old is not None and old != new:
        news.append(f"goes from {old} to {new} points ({new - old:+})")
    staying = f" stays on {effect.stays_on}. If moved, it" if effect.stays_on else ""
    more = len(effect.reasons) - _MOST_REASONS
    reasons = effect.reasons[:_MOST_REASONS] + [f"And {more} more."] * (more > 0)
    title = f"{effect.name} ({effect.path})" if effect.name else effect.path
    return f"{title}{staying} {listing(news or ['is affected'])}: {' '.join(reasons)}"
