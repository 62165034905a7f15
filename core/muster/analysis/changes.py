"""The change report behind `muster diff` and Show Changes."""

from collections.abc import Callable, Iterator

from muster.errors import CannotCheck
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.project.linking import Linker
from muster.project.project import Project
from muster.project.source import Source
from muster.rules.lists.validation import validate_list
from muster.rules.lookup import Lookup
from muster.versions.baseline import Baseline
from muster.versions.followers import followers
from muster.versions.report import CatalogueReport, ListEffect, effect_on

NameOf = Callable[[Source], str]


def report_changes(
    linker: Linker, source: Source, baseline: Baseline | None, since: str, name_of: NameOf
) -> CatalogueReport:
    """`since` names the base, for a catalogue that has no earlier content there."""
    new = source.loaded_catalogue
    if new is None or source.refused:
        raise CannotCheck(f"The engine refuses {name_of(source)}, so mend its errors first.")
    report = CatalogueReport(name_of(source), new.code, new.name, "added", since, None, new.version)
    earlier = baseline.reference(new) if baseline else None
    if earlier is None:
        if baseline and baseline.fork:
            report.status = "mended"
        elif baseline and baseline.gap and not baseline.gap.oldest_version:
            raise CannotCheck(f"{report.path}: {baseline.gap.reason}")
        return report
    report.since, report.old_version = earlier.label, earlier.version
    report.changes = earlier.changes(new)
    is_same = not report.changes and earlier.version == new.version
    report.status = "unchanged" if is_same else "changed"
    if report.changes and (old := earlier.catalogue):
        report.lists = list(_effects(linker, source, Lookup(old), name_of))
    return report


def _effects(linker: Linker, source: Source, old: Lookup, name_of: NameOf) -> Iterator[ListEffect]:
    for follower, copy in followers(linker, source):
        army = _loaded_list(follower)
        if army is None or (copy and copy.identity.version != old.catalogue.version):
            continue
        if effect := effect_on(name_of(follower), army, old, source.reading.lookup):
            effect.stays_on = name_of(copy) if copy else None
            yield effect


def report_removal(
    project: Project, path: str, old: Catalogue, since: str, name_of: NameOf
) -> CatalogueReport:
    lookup, reason = Lookup(old), "Its catalogue is gone."
    effects = [
        ListEffect(name_of(one), validate_list(army, lookup).costing.total, 0, True, [reason])
        for one in sorted(project.members("list", old.code), key=name_of)
        if (army := _loaded_list(one))
    ]
    return CatalogueReport(
        path, old.code, old.name, "removed", since, old.version, None, [], effects
    )


def _loaded_list(source: Source) -> ArmyList | None:
    model = source.reading.model
    return model if isinstance(model, ArmyList) and source.reading.loads else None
