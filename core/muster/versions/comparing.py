"""Going through a project's catalogues with their baselines, and reporting what has changed."""

import os
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from muster.diff.changes import Comparison
from muster.diff.effects import ListEffect, effect_on
from muster.diff.report import CatalogueReport
from muster.errors import CannotCheck
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue, Unit
from muster.project.army_rules import constraints_for
from muster.project.linking import Linker, OwnConstraints, followers
from muster.project.paths import is_within, shown
from muster.project.project import Project
from muster.project.source import Source
from muster.rules.lists.validation import validate_list
from muster.rules.lookup import Lookup
from muster.versions.baseline import Baseline
from muster.versions.published import Published
from muster.wording import Progress, quote


class Compared(NamedTuple):
    """The files of one project that a bump or a change report is for."""

    linker: Linker
    published: Published
    sources: Collection[Source]
    progress: Progress = lambda task: None

    @classmethod
    def saved(
        cls,
        project: Project,
        sources: Collection[Source],
        base: str | None,
        own: OwnConstraints,
        progress: Progress,
    ) -> "Compared":
        published = Published(project, base)
        linker = Linker(project, published.copies, own=lambda army: own)
        return cls(linker, published, sources, progress)

    def own_catalogues(self) -> list[Source]:
        """Return the catalogues, bar published copies. A file that may hide one raises."""
        for source in self.sources:
            if source.unreadable:
                raise CannotCheck(f"Can't read {shown(source.path)}: {source.unreadable}.")
        self.published.refuse_emptied(self.sources)
        return [
            source
            for source in self.sources
            if source.identity.kind == "catalogue" and source.path not in self.published.copies
        ]

    def catalogues(self) -> Iterator[tuple[Source, Baseline | None]]:
        """Yield each catalogue with its baseline. One that is refused raises `CannotCheck`."""
        project, published, catalogues = self.linker.project, self.published, self.own_catalogues()
        for number, source in enumerate(catalogues, 1):
            self.progress(f"Comparing catalogue {number} of {len(catalogues)}")
            code = source.required_catalogue.code
            yield source, published.baseline_of(source, versions_in_lists(project, code))
            source.release()
        published.rest()


def versions_in_lists(project: Project, code: str) -> set[str]:
    return {army.identity.version for army in project.members("list", code)}


def change_reports(compared: Compared, folders: Sequence[str] = ()) -> list[CatalogueReport]:
    """Report on each catalogue, and on those that were removed from the folders."""
    published, root = compared.published, compared.linker.project.root
    copies = published.copies
    since, removed = published.removed()
    reported = {
        path
        for path in removed
        if any(is_within(root, folder) or is_within(path, folder) for folder in folders)
        and path != published.base_path  # A file that is the base itself hasn't gone.
    }
    reports = []
    for source, baseline in compared.catalogues():
        if not (baseline and baseline.fork):
            reported.update(path for path in removed if _took_place_of(source.path, path, copies))
        reports.append(_report(compared, source, baseline))
    removals = (_removal(compared, path, removed[path], since) for path in reported)
    reports = sorted([*removals, *reports], key=lambda report: report.path)
    return [replace(report, caveat=published.caveat) for report in reports]


def _report(compared: Compared, source: Source, baseline: Baseline | None) -> CatalogueReport:
    new, path = source.required_catalogue, shown(source.path)
    earlier, gap = (baseline.reference(new), baseline.gap) if baseline else (None, None)
    since = compared.published.name_for(source.path) if gap or not earlier else ""
    report = CatalogueReport(path, new.code, new.name, "added", since, None, new.version)
    if earlier is None:
        if baseline and baseline.fork:
            report.status = "mended"
        elif gap and not gap.oldest_version:
            raise CannotCheck(f"{path}: {gap.reason}")
        return report
    report.since, report.old_version = earlier.label, earlier.version
    if earlier.differences(new) and (old := earlier.catalogue):
        report.changes = Comparison(old).changes(new)
        report.lists = list(_effects(compared, source, Lookup(old)))
        gone = (change.records[0] for change in report.changes if change.action == "removed")
        report.units = {unit.code: unit for unit in (*gone, *new.units) if isinstance(unit, Unit)}
    is_same = not report.changes and earlier.version == new.version
    report.status = "unchanged" if is_same else "changed"
    # On the main line, a change may have been committed where an incomplete clone can't see it.
    may_hide_change = gap and gap.may_hide_any and baseline and not baseline.on_branch
    if is_same and may_hide_change and baseline and (reason := baseline.hidden(new.version)):
        raise CannotCheck(f"{path}: {reason}")
    return report


def _effects(compared: Compared, source: Source, old: Lookup) -> Iterator[ListEffect]:
    linker, new = compared.linker, source.reading.lookup
    for follower, copy in followers(linker, source):
        army, path = loaded_list(follower), shown(follower.path)
        if army is None or (copy and copy.identity.version != old.catalogue.version):
            continue
        if effect := effect_on(path, army, old, new, constraints_for(linker, follower)):
            effect.stays_on = shown(copy.path) if copy else None
            yield effect


def _took_place_of(path: str, lost: str, published_copies: Collection[str]) -> bool:
    """Return whether a catalogue's file held the one that was lost, under another code."""
    if lost in published_copies:
        return len(published_copies) == 1 or os.path.basename(lost) == os.path.basename(path)
    return os.path.realpath(lost) == os.path.realpath(path)


def _removal(compared: Compared, path: str, old: Catalogue, since: str) -> CatalogueReport:
    report = CatalogueReport(shown(path), old.code, old.name, "removed", since, old.version, None)
    lookup, reason = Lookup(old), f"Its catalogue is gone: none has the code {quote(old.code)} now."
    for source in compared.linker.project.members("list", old.code):
        if army := loaded_list(source):
            points, name = validate_list(army, lookup).costing.total, shown(source.path)
            report.lists.append(ListEffect(name, points, 0, True, [reason], name=army.name))
    report.lists.sort(key=lambda effect: effect.path)
    return report


def loaded_list(source: Source) -> ArmyList | None:
    model = source.reading.model
    return model if isinstance(model, ArmyList) and source.reading.loads else None
