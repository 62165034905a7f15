"""The change report behind `muster diff` and Show Changes."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from muster.diff.changes import Comparison
from muster.diff.report import CatalogueReport, ListEffect, effect_on
from muster.errors import CannotCheck
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.project.linking import Linker, followers
from muster.project.project import Project
from muster.project.source import Source
from muster.rules.lists.own_constraints import Constraint
from muster.rules.lists.validation import validate_list
from muster.rules.lookup import Lookup
from muster.versions.baseline import Baseline
from muster.versions.published import Published
from muster.wording import quote

NameOf = Callable[[Source], str]


def report_changes(
    linker: Linker,
    source: Source,
    baseline: Baseline | None,
    since: str,
    name_of: NameOf,
    constraints: Sequence[Constraint] = (),
) -> CatalogueReport:
    """`since` names the base, for a catalogue that has no earlier content there."""
    new = source.required_catalogue
    report = CatalogueReport(name_of(source), new.code, new.name, "added", since, None, new.version)
    earlier = baseline.reference(new) if baseline else None
    if earlier is None:
        if baseline and baseline.fork:
            report.status = "mended"
        elif baseline and baseline.gap and not baseline.gap.oldest_version:
            raise CannotCheck(f"{report.path}: {baseline.gap.reason}")
        return report
    report.since, report.old_version = earlier.label, earlier.version
    report.changes = Comparison(old).changes(new) if (old := earlier.catalogue) else []
    is_same = not report.changes and earlier.version == new.version
    # On the main line, a change may have been committed where an incomplete clone can't see it.
    if is_same and baseline and not baseline.on_branch and baseline.gap:
        reason = baseline.hidden(new.version)
        if reason and baseline.gap.may_hide_any:
            raise CannotCheck(f"{report.path}: {reason}")
    report.status = "unchanged" if is_same else "changed"
    if report.changes and (old := earlier.catalogue):
        report.lists = list(_effects(linker, source, Lookup(old), name_of, constraints))
        names = {unit.code: unit.name for unit in (*old.units, *new.units)}
        report.changes = [
            replace(one, name=names.get(one.code, "")) if one.subject == "constraint" else one
            for one in report.changes
        ]
    return report


def _effects(
    linker: Linker, source: Source, old: Lookup, name_of: NameOf, constraints: Sequence[Constraint]
) -> Iterator[ListEffect]:
    for follower, copy in followers(linker, source):
        army = _loaded_list(follower)
        if army is None or (copy and copy.identity.version != old.catalogue.version):
            continue
        if effect := effect_on(name_of(follower), army, old, source.reading.lookup, constraints):
            effect.stays_on = name_of(copy) if copy else None
            yield effect


def lost_catalogues(
    published: Published, present: Mapping[str, str]
) -> tuple[str, dict[str, Catalogue]]:
    """As `Published.removed`. A code that lives on only in the base is lost all the same."""
    copies = set(map(os.path.realpath, published.copies))
    return published.removed({path: code for path, code in present.items() if path not in copies})


def took_place_of(source: Source, lost: str, published_copies: Collection[str]) -> bool:
    """Whether a catalogue's file held the one that was lost at this path, under another code."""
    if lost in published_copies:
        return len(published_copies) == 1 or os.path.basename(lost) == os.path.basename(source.path)
    return os.path.realpath(lost) == os.path.realpath(source.path)


def report_removal(
    project: Project, path: str, old: Catalogue, since: str, name_of: NameOf
) -> CatalogueReport:
    lookup, reason = Lookup(old), f"Its catalogue is gone: none has the code {quote(old.code)} now."
    effects = [
        ListEffect(
            name_of(one),
            validate_list(army, lookup).costing.total,
            0,
            True,
            [reason],
            name=army.name,
        )
        for one in sorted(project.members("list", old.code), key=name_of)
        if (army := _loaded_list(one))
    ]
    return CatalogueReport(
        path, old.code, old.name, "removed", since, old.version, None, [], effects
    )


def _loaded_list(source: Source) -> ArmyList | None:
    model = source.reading.model
    return model if isinstance(model, ArmyList) and source.reading.loads else None
