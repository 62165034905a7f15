"""Giving a changed catalogue its next version, and moving the lists that stay legal to it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from muster.errors import ConstraintsFailed
from muster.model.army import ArmyList
from muster.project.linking import Linker, followers
from muster.project.source import Source
from muster.project.writing import Patch
from muster.rules.fix import Fix, Set
from muster.rules.lists.own_constraints import Constraint
from muster.rules.lists.validation import validate_list
from muster.versions.baseline import Baseline, natural_order, next_version
from muster.wording import plural, quote


class Bump(NamedTuple):
    catalogue: Source
    version: str
    """The one that it is to have, which may be the one that it has."""
    moved: Sequence[Source] = ()
    left: Sequence[tuple[Source, str]] = ()
    """The lists that keep another version, and why."""

    @property
    def is_new_version(self) -> bool:
        return self.version != self.catalogue.identity.version

    def fix(self) -> Fix:
        lists, version = plural(len(self.moved), "list"), quote(self.version)
        title, edits = f"Move {lists} to version {version}", []
        if self.is_new_version:
            title = f"Bump the version to {version}" + f" and move {lists} to it" * bool(self.moved)
            edits = [Set(("version",), self.version)]
        moves = {one.path: [Set(("catalogue_version",), self.version)] for one in self.moved}
        return Fix(title, edits, elsewhere=moves)

    def patches(self) -> list[Patch]:
        fix = self.fix()
        own = [Patch.of(self.catalogue, fix.edits)] if fix.edits else []
        return own + [Patch.of(one, fix.elsewhere[one.path]) for one in self.moved]


def version_due(linker: Linker, source: Source, baseline: Baseline | None, on_hint: bool) -> str:
    """The next unused version if the catalogue's own names other content, else its own.

    `on_hint` also bumps where the history can't tell.
    """
    catalogue = source.required_catalogue
    published = baseline.contradicted_by(catalogue) if baseline else None
    if baseline is None or published is None or not (published.certain or on_hint):
        return catalogue.version
    twins = linker.project.members("catalogue", catalogue.code)
    return next_version(
        catalogue.version, baseline.versions | {one.identity.version for one in twins}
    )


def plan_bump(
    linker: Linker, catalogue: Source, version: str, constraints: Sequence[Constraint] = ()
) -> Bump:
    moved, left = [], []
    for army, copy in followers(linker, catalogue):
        if army.identity.version == version:
            continue
        if copy is not None:
            if natural_order(copy.identity.version) < natural_order(version):
                left.append((army, f"It takes {quote(linker.project.name_of(copy))}."))
        elif reason := _why_not_move(linker, army, catalogue, constraints):
            left.append((army, reason))
        else:
            moved.append(army)
    return Bump(catalogue, version, moved, left)


def _why_not_move(
    linker: Linker, source: Source, catalogue: Source, constraints: Sequence[Constraint]
) -> str | None:
    army, lookup = source.reading.model, catalogue.reading.lookup
    if not isinstance(army, ArmyList) or not source.loads:
        return "The engine refuses the file."
    army = replace(army, catalogue_version=lookup.catalogue.version)
    try:
        verdict = validate_list(army, lookup, constraints)
    except ConstraintsFailed:
        return "The application's own constraints can't be checked."
    expectation = linker.project.config.expectation(linker.project.name_of(source))
    faults = verdict.violations if expectation is None else expectation.check(verdict)
    more = f" And {len(faults) - 1} more." if len(faults) > 1 else ""
    return faults[0].message + more if faults else None


def bump_fixes(
    linker: Linker, source: Source, baseline: Baseline, constraints: Sequence[Constraint]
) -> Iterator[Fix]:
    """For a catalogue that has changed and kept its version."""
    if source.loads:
        version = version_due(linker, source, baseline, on_hint=True)
        bump = plan_bump(linker, source, version, constraints)
        yield bump.fix()
        if bump.moved:
            yield Bump(source, version).fix()
