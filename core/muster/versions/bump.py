"""Giving a changed catalogue its next version, and moving the lists that stay legal to it."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from muster.diff.recoding import NewCodes, Recoding
from muster.errors import CannotCheck, ConstraintsFailed
from muster.model.army import ArmyList
from muster.model.fields import VERSION
from muster.project.army_rules import constraints_for
from muster.project.linking import Linker, followers, is_archived
from muster.project.paths import shown
from muster.project.source import Source
from muster.project.writing import Patch
from muster.rules.fix import Fix, Set, edited
from muster.rules.lists.validation import validate_list
from muster.rules.lookup import Lookup
from muster.versions.baseline import Baseline, natural_order
from muster.versions.comparing import Compared, loaded_list
from muster.wording import listing, plural, quote


class Bump(NamedTuple):
    catalogue: Source
    version: str
    """The version that the catalogue is to have, which may be the one that it has."""
    moved: Mapping[Source, Sequence[Recoding]] = {}
    """The lists that move, with the new codes that each takes."""
    left: Sequence[tuple[Source, str]] = ()
    """The lists that keep another version, and why."""
    doubt: str | None = None
    """Why a catalogue that keeps its version may have changed all the same."""
    patches: Sequence[Patch] = ()

    @property
    def is_new_version(self) -> bool:
        return self.version != self.catalogue.identity.version

    def fix(self) -> Fix:
        lists, version = plural(len(self.moved), "list"), quote(self.version)
        title, edits = f"Move {lists} to version {version}", []
        if self.is_new_version:
            title = f"Bump the version to {version}" + f" and move {lists} to it" * bool(self.moved)
            edits = [Set(("version",), self.version)]
        move = Set(("catalogue_version",), self.version)
        moves = {
            army.path: [move, *(recoding.edit for recoding in recodings)]
            for army, recodings in self.moved.items()
        }
        return Fix(title, edits, elsewhere=moves, outcome=bump_outcome([self]))

    def with_patches(self) -> "Bump":
        fix = self.fix()
        patches = [Patch.of(self.catalogue, fix.edits)] if fix.edits else []
        patches += (Patch.of(army, fix.elsewhere[army.path]) for army in self.moved)
        return self._replace(patches=patches)


def next_version(version: str, taken: Container[str] = ()) -> str:
    """Return `2026.2` for `2026.1`, `1.10` for `1.09`, and `3.0-beta.2` for `3.0-beta`."""
    while True:
        stem = version.rstrip("0123456789")
        digits = version[len(stem) :]
        if not digits:
            stem = stem if re.search(r"[_.+-]\Z", stem) or not stem else stem + "."
            digits = "1"
        number = str(int(digits) + 1).zfill(len(digits))[-VERSION.longest :]
        version = stem[: VERSION.longest - len(number)] + number
        if version not in taken:
            return version


def version_due(linker: Linker, source: Source, baseline: Baseline | None, on_hint: bool) -> str:
    """Return the next unused version if the catalogue's own names other content, else its own.

    `on_hint` also bumps where the history can't tell.
    """
    catalogue = source.required_catalogue
    published = baseline.contradicted_by(catalogue) if baseline else None
    if baseline is None or published is None or not (published.certain or on_hint):
        return catalogue.version
    twins = linker.project.members("catalogue", catalogue.code)
    in_use = {twin.identity.version for twin in twins}
    latest = baseline.floor(catalogue.version) or catalogue.version
    return next_version(latest, baseline.versions | in_use)


def plan_bumps(
    compared: Compared, named: Container[str] = (), to: str | None = None, move_lists: bool = True
) -> list[Bump]:
    """Plan for each catalogue, with the patches. `named` are the files that the user picked."""
    bumps = []
    for source, baseline in compared.catalogues():
        if to is None:
            version = version_due(compared.linker, source, baseline, on_hint=source.path in named)
        else:
            version = _chosen_version(compared.linker, source, baseline, to, source.path in named)
        bump = Bump(source, version)
        if move_lists:
            bump = plan_bump(compared.linker, source, version, baseline)
        doubt = compared.published.caveat
        if to is None and not bump.is_new_version:
            doubt = doubt or _doubt(compared, source, baseline)
        bumps.append(bump._replace(doubt=doubt).with_patches())
    return bumps


def _chosen_version(
    linker: Linker, source: Source, baseline: Baseline | None, version: str, is_named: bool
) -> str:
    """A chosen version passes over a catalogue that is archived or unchanged, unless named."""
    catalogue = source.required_catalogue
    earlier = baseline.reference(catalogue) if baseline else None
    is_unchanged = earlier and not (earlier.certain and earlier.differences(catalogue))
    if not is_named and (is_unchanged or is_archived(linker, source)):
        return catalogue.version
    is_own = version == catalogue.version
    if baseline is None or (is_own and not baseline.contradicted_by(catalogue)):
        return version
    name, floor = shown(source.path), baseline.floor(catalogue.version)
    if version in baseline.versions:
        raise CannotCheck(f"{name} was already published as version {quote(version)}.")
    if floor and natural_order(version) <= natural_order(floor):
        raise CannotCheck(
            f"{name} may have been published as version {quote(version)}, since not all of its "
            f"history can be read. Choose a version later than {quote(floor)}."
        )
    return version


def _doubt(compared: Compared, source: Source, baseline: Baseline | None) -> str | None:
    if baseline is not None and compared.published.failure is None:
        reason = baseline.hidden(source.identity.version)
        return reason and f"{shown(source.path)}: {reason}"
    try:
        compared.published.name_for(source.path)
    except CannotCheck as error:
        return str(error)
    return None  # It is new, and so needs no bump.


def plan_bump(linker: Linker, catalogue: Source, version: str, baseline: Baseline | None) -> Bump:
    """Find the lists that can move to a version. The baseline tells which codes were renamed."""

    @cache
    def renames_since(old_version: str) -> NewCodes:
        return NewCodes(baseline.at_version(old_version) if baseline else [], lookup.catalogue)

    moved, left, lookup = {}, [], catalogue.reading.lookup
    for source, copy in followers(linker, catalogue):
        if source.identity.version == version:
            continue
        if copy is not None:
            if natural_order(copy.identity.version) < natural_order(version):
                left.append((source, f"It takes {quote(shown(copy.path))}."))
            continue
        army = loaded_list(source)
        if army is None or not source.loads:
            left.append((source, "The engine refuses the file."))
            continue
        recodings = list(renames_since(army.catalogue_version).recodings(army))
        army = edited(army, [recoding.edit for recoding in recodings])
        if reason := _why_not_move(linker, source, army, lookup):
            left.append((source, reason))
        else:
            moved[source] = recodings
    return Bump(catalogue, version, moved, left)


def _why_not_move(linker: Linker, source: Source, army: ArmyList, new: Lookup) -> str | None:
    try:
        army = replace(army, catalogue_version=new.catalogue.version)
        verdict = validate_list(army, new, constraints_for(linker, source))
    except ConstraintsFailed as error:
        return " ".join(error.args)
    project = linker.home_of(source).project
    expectation = project.config.expectations.get(project.name_of(source))
    faults = verdict.violations if expectation is None else expectation.check(verdict)
    more = f" And {len(faults) - 1} more." if len(faults) > 1 else ""
    return faults[0].message + more if faults else None


def bump_patches(bumps: Sequence[Bump]) -> list[Patch]:
    """A list that two copies of a catalogue both claim is changed once."""
    return list({patch.path: patch for bump in bumps for patch in bump.patches}.values())


def bump_doubts(bumps: Sequence[Bump]) -> list[str]:
    return list(dict.fromkeys(bump.doubt for bump in bumps if bump.doubt))


def bump_lines(bump: Bump, dry_run: bool = False) -> Iterator[str]:
    """Say what becomes of a catalogue, and of each of its lists."""
    name, old = shown(bump.catalogue.path), bump.catalogue.identity.version
    moved, left = ("would move", "would leave") if dry_run else ("moved", "left")
    if bump.is_new_version:
        yield f"{name}: {old} → {bump.version}"
    elif bump.moved or bump.left:
        yield f"{name}: already {old}"
    for army, recodings in bump.moved.items():
        yield f"  {moved} {shown(army.path)}{_new_codes(recodings)}"
    for army, reason in bump.left:
        yield f"  {left} {shown(army.path)} at {army.identity.version or '?'}: {reason}"


def _new_codes(recodings: Sequence[Recoding]) -> str:
    changes = (f"{quote(old)} to {quote(new)}" for _, old, new in recodings)
    return f", changing {listing(dict.fromkeys(changes))}" if recodings else ""


def bump_outcome(bumps: Sequence[Bump]) -> str:
    """Sum up some bumps in a line, and add one for each list that took new codes or was left."""
    bumped = [bump for bump in bumps if bump.is_new_version]
    lists = plural(len({army for bump in bumps for army in bump.moved}), "list")
    if len(bumped) == 1:
        [bump] = bumped
        total = f"Bumped {shown(bump.catalogue.path)} to {bump.version}, and moved {lists}."
    elif bumped:
        total = f"Bumped {plural(len(bumped), 'catalogue')}, and moved {lists}."
    elif any(bump.moved for bump in bumps):
        total = f"No version needed a bump. Moved {lists}."
    else:
        total = "Nothing was bumped or moved." if bump_doubts(bumps) else "Nothing to bump or move."
    lines = [total, *bump_doubts(bumps)]
    for bump in bumps:
        recoded = ((army, _new_codes(found)) for army, found in bump.moved.items() if found)
        lines += (f"Moved {shown(army.path)}{new_codes}." for army, new_codes in recoded)
        lines += (f"Left {shown(army.path)}: {reason}" for army, reason in bump.left)
    return "\n".join(lines)
