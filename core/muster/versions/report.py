"""What changed in a catalogue, and what that does to the project's lists."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.project.source import Source
from muster.rules.finding import Finding, Path
from muster.rules.lists.validation import CATALOGUE_VERSION, Verdict, validate_list
from muster.rules.lookup import Lookup
from muster.versions.changes import Change, Comparison


class ListEffect(Struct):
    path: str
    old_points: int | None
    """None for a list that names what only the new catalogue has."""
    new_points: int
    becomes_illegal: bool
    reasons: list[str]


class CatalogueReport(Struct):
    path: str
    code: str
    status: Literal["changed", "unchanged", "added", "removed", "mended"]
    """`mended` means that the engine refused the earlier file, so there is no comparing."""
    since: str
    old_version: str | None
    new_version: str | None
    changes: list[Change] = []
    lists: list[ListEffect] = []


def loaded_lists(named: Iterable[tuple[str, Source]]) -> dict[str, ArmyList]:
    return {
        name: model
        for name, source in sorted(named, key=lambda one: one[0])
        if isinstance(model := source.reading.model, ArmyList) and source.reading.loads
    }


def report_changes(
    path: str,
    new: Catalogue,
    since: str,
    earlier: Iterable[Catalogue | None],
    lists: dict[str, ArmyList],
) -> CatalogueReport:
    """`earlier` holds the files that had the catalogue's code, the likeliest first."""
    existed = False
    for old in earlier:
        existed = True
        if old is None:
            continue
        changes = Comparison(old).changes(new)
        report = CatalogueReport(
            path, new.code, "changed", since, old.version, new.version, changes
        )
        if changes:
            report.lists = list(_effects(Lookup(old), Lookup(new), lists))
        elif old.version == new.version:
            report.status = "unchanged"
        return report
    return CatalogueReport(
        path, new.code, "mended" if existed else "added", since, None, new.version
    )


def report_removal(
    path: str, old: Catalogue, since: str, lists: dict[str, ArmyList]
) -> CatalogueReport:
    lookup, reason = Lookup(old), "Its catalogue is gone."
    effects = [
        ListEffect(name, validate_list(army, lookup).costing.total, 0, True, [reason])
        for name, army in lists.items()
    ]
    return CatalogueReport(path, old.code, "removed", since, old.version, None, [], effects)


def _effects(old: Lookup, new: Lookup, lists: dict[str, ArmyList]) -> Iterator[ListEffect]:
    for name, army in lists.items():
        before, after = validate_list(army, old), validate_list(army, new)
        was, now = _faults(before), _faults(after)
        total = after.costing.total
        if _unknowns(was) - _unknowns(now):
            # It was written for the new catalogue, so the old one can't say what it cost.
            if now:
                yield ListEffect(name, None, total, True, [one.message for one in now])
            continue
        known = {(one.rule, one.path) for one in was}
        reasons = [one.message for one in now if (one.rule, one.path) not in known]
        reasons += dict.fromkeys(_repriced(army, before, after))
        if reasons:
            yield ListEffect(name, before.costing.total, total, bool(now and not was), reasons)


def _unknowns(violations: list[Finding]) -> set[Path]:
    return {one.path for one in violations if one.rule.name.startswith("unknown-")}


def _faults(verdict: Verdict) -> list[Finding]:
    """Every list of the old version has the wrong version now, which says nothing."""
    return [one for one in verdict.violations if one.rule is not CATALOGUE_VERSION]


def _repriced(army: ArmyList, before: Verdict, after: Verdict) -> Iterator[str]:
    for detachment, old, new in zip(
        army.detachments, before.costing.parts, after.costing.parts, strict=True
    ):
        for index, selection in enumerate(detachment.units):
            was, now = old.points[index], new.points[index]
            if was != now and old.units[index] is not None:
                yield f'"{selection.unit}" goes from {was} to {now} points.'
