"""The report of what changed in some catalogues, written as release notes for players."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from muster.diff.changes import Action, Change, Subject, size_in_words, summary
from muster.diff.effects import ListEffect
from muster.diff.folding import MOST_NAMED, Folded, added_or_removed, fold
from muster.model.catalogue import Unit
from muster.model.steps import is_step, plain_name
from muster.wording import Bullets, Heading, Page, Table, listing, plural, quote

_MOST_UNITS_NAMED = 8
_MINOR_KINDS = {"reordering": "reorderings", "change of letter case": "changes of letter case"}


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
    units: dict[str, Unit] = {}
    """The catalogue's units and those that were removed, by code."""
    caveat: str | None = None
    """Why the report may not go back as far as the last release."""


def report_page(reports: Sequence[CatalogueReport]) -> Page:
    changed = [report for report in reports if report.status != "unchanged"]
    page: Page = list(dict.fromkeys(report.caveat for report in reports if report.caveat))
    if not changed and (sure := [report for report in reports if not report.caveat]):
        since = listing(dict.fromkeys(report.since for report in sure), "or")
        page.append(f"No changes in {plural(len(sure), 'catalogue')} since {since}.")
    shared: list[Folded] = []
    own: list[list[Folded]] = [[] for _ in changed]
    for folded in fold(map(_for_players, changed)):
        if _is_shared(folded, len(changed)):
            shared.append(folded)
        else:
            for position, changes in folded.places.items():
                own[position].append(Folded(folded.what, {position: changes}))
    if effects := [effect.sentence() for report in changed for effect in report.lists]:
        page += Heading("Lists affected", 2), Bullets(effects)
    if shared:
        page.append(Heading("Changes in several catalogues", 2))
        page += filter(None, _section(shared, [report.name for report in changed]))
    brief: list[str | Bullets] = []
    for report, lines in zip(changed, own, strict=True):
        versions = dict.fromkeys(filter(None, (report.old_version, report.new_version)))
        title = f"{report.name} {' → '.join(versions)}"
        prices, others = _section(lines)
        if prices:
            page += Heading(title, 2), f"{report.path}: {_overview(report)}"
            page += filter(None, (prices, others))
        else:
            brief += filter(None, (f"{title} ({report.path}): {_overview(report)}", others))
    if brief:
        has_tables = any(isinstance(block, Table) for block in page)
        heading = "Changes by catalogue" if len(changed) > 1 else "Changes"
        page += Heading("Other changes" if has_tables else heading, 2), Bullets(brief)
    return page + _closing_line(changed)


def _is_price(folded: Folded) -> bool:
    return folded.first.key in ("points", "points_per_model")


def _is_shared(folded: Folded, catalogues: int) -> bool:
    """A player reads their own army's part, so only what most armies have is told apart."""
    is_unit_price = _is_price(folded) and folded.first.subject == "unit"
    return len(folded.places) > max(MOST_NAMED, catalogues / 2) and not is_unit_price


def _overview(report: CatalogueReport) -> str:
    changes = [change for change in report.changes if not _minor_kind(change)]
    nothing = "only order or letter case changed" if report.changes else "only the version changed"
    news = {
        "added": f"new since {report.since}, with the code {quote(report.code)}.",
        "removed": f"removed since {report.since}, with the code {quote(report.code)}.",
        "mended": f"the engine refused it in {report.since}, so there is nothing to compare with.",
        "changed": f"{summary(changes) or nothing} since {report.since}.",
    }[report.status]
    if report.changes and report.old_version == report.new_version:
        news += " The version is still the same."
    return news


def _section(
    changes: list[Folded], catalogue_names: Sequence[str] = ()
) -> tuple[Table | None, Bullets | None]:
    """Return a table of the prices, if there are several, and a list of the other changes."""
    changes, table = sorted(changes, key=_reading_order), None
    if len(prices := list(filter(_is_price, changes))) > 1:
        rows = [_price_row(folded, catalogue_names) for folded in prices]
        header = ["Points", "Was", "Now", "Change"] + ["Where"] * any(row[-1] for row in rows)
        table = Table(header, [row[: len(header)] for row in rows])
        changes = [folded for folded in changes if not _is_price(folded)]
    lines = [folded.sentence(catalogue_names, _MOST_UNITS_NAMED) for folded in _joined(changes)]
    return table, Bullets(lines) if lines else None


def _reading_order(folded: Folded) -> tuple[int, int]:
    subject, action = folded.first.subject, folded.first.action
    return get_args(Subject).index(subject), get_args(Action).index(action)


def _price_row(folded: Folded, catalogue_names: Sequence[str]) -> list[object]:
    change, where = folded.first, folded.where(catalogue_names, _MOST_UNITS_NAMED)
    old, new = change.old, change.new
    assert isinstance(old, int) and isinstance(new, int)
    name = change.name if change.key == "points" else f"{change.name}, each extra model"
    # That a rise can break a list goes without saying.
    return [name, old, new, f"{new - old:+}{folded.warning if new < old else ''}", where]


def _joined(changes: list[Folded]) -> Iterator[Folded]:
    """Join the things that were added, or removed, in just the same places."""
    alike: dict[Hashable, list[Folded]] = defaultdict(list)
    for folded in changes:
        change = folded.first
        places = [(at, copy.within) for at, copies in folded.places.items() for copy in copies]
        can_join = change.action in ("added", "removed") and change.subject != "constraint"
        kind = change.subject, change.action, frozenset(places), folded.warning
        alike[kind if can_join else id(folded)].append(folded)
    for first, *others in alike.values():
        what = added_or_removed([folded.first for folded in (first, *others)]) if others else None
        yield Folded(what or first.what, first.places)


def _minor_kind(change: Change) -> str | None:
    old, new = change.old, change.new
    if change.key == "name" and str(old).casefold() == str(new).casefold():
        return "change of letter case"
    same_items = isinstance(old, tuple) and isinstance(new, tuple) and {*old} == {*new}
    is_reordering = change.action == "reordered" or same_items
    return "reordering" if is_reordering and not change.breaking else None


def _closing_line(reports: Sequence[CatalogueReport]) -> Page:
    minor = fold([*filter(_minor_kind, report.changes)] for report in reports)
    counts = Counter(_minor_kind(folded.first) for folded in minor)
    parts = [plural(count, kind, _MINOR_KINDS[kind]) for kind, count in counts.items() if kind]
    return [f"Not listed: {listing(parts)}."] if parts else []


def _for_players(report: CatalogueReport) -> list[Change]:
    """Return the changes that matter to players, with units named as players know them.

    A change to every step of a unit is told once, and a change to some says which.
    """
    step_counts = Counter(map(plain_name, report.units.values()))
    stepped = {plain_name(unit) for unit in report.units.values() if is_step(unit)}
    changes: list[Change] = []
    in_steps: dict[tuple[str, Hashable], list[Change]] = defaultdict(list)
    for change in _news(report.changes):
        unit = report.units.get(_unit_code(change))
        if change.key == "sizes":
            changes.append(change)
        elif unit is None or plain_name(unit) not in stepped:
            changes.append(_naming_unit(change, unit.name) if unit else change)
        elif isinstance(was := change.records[0], Unit) and change.key == "name":
            if plain_name(was) != plain_name(unit):
                changes.append(replace(change, old=plain_name(was), new=plain_name(unit)))
        else:
            values = None if change.action == "removed" else (change.old, change.new)
            what = change.subject, change.action, change.within and change.code, change.key, values
            in_steps[plain_name(unit), what].append(_naming_unit(change, _with_size(unit)))
    for (name, _), found in in_steps.items():
        if len(found) == step_counts[name] > 1:
            can_break = any(change.breaking for change in found)
            found = [replace(_naming_unit(found[0], name), breaking=can_break)]
        changes += found
    return changes


def _news(changes: Sequence[Change]) -> Iterator[Change]:
    """Leave out the minor changes, and those that others imply."""
    removals = (change for change in changes if change.action == "removed")
    removed = {change.code for change in removals if change.subject == "unit"}
    for change in changes:
        if change.subject == "group" and change.key is None:
            # Its options tell of it, unless it demands a choice.
            is_implied = not (change.action == "added" and change.breaking)
        else:
            is_implied = change.subject == "constraint" and _unit_code(change) in removed
        if not (is_implied or _minor_kind(change)):
            yield change


def _unit_code(change: Change) -> str:
    """Return the code of the unit that a change is about, or an empty one."""
    if change.subject == "constraint":
        old, new = change.records
        return getattr(new or old, "unit", None) or ""
    return change.within or change.code if change.subject in ("unit", "group", "option") else ""


def _with_size(unit: Unit) -> str:
    return f"{plain_name(unit)}, {size_in_words(unit)}"


def _naming_unit(change: Change, name: str) -> Change:
    return replace(change, within_name=name) if change.within else replace(change, name=name)
