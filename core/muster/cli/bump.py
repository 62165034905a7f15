"""`muster bump`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from typing import NamedTuple

from muster.cli.compared import Compared, compared_projects, name_of
from muster.cli.options import add_base, add_constraints, add_paths, own_constraints
from muster.cli.targets import find_targets
from muster.errors import CannotCheck
from muster.model.fields import VERSION
from muster.project.linking import is_archived
from muster.project.source import Source
from muster.project.writing import Patch, write_patches
from muster.rules.lists.own_constraints import Constraint
from muster.versions.baseline import Baseline
from muster.versions.bump import Bump, plan_bump, version_due
from muster.wording import plural, printable, quote

_BY_HAND = "To set a version all the same, name the file and use --to."


class _Plan(NamedTuple):
    bump: Bump
    patches: list[Patch]
    doubt: str | None
    """Why a catalogue that keeps its version may have changed all the same."""


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument("--to", type=_version, metavar="VERSION", help="default: the next one")
    parser.add_argument("--keep-lists", action="store_true", help="leave the lists as they are")
    add_base(parser)
    add_constraints(parser)
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and stop")


def _version(text: str) -> str:
    if not VERSION.matches(text):
        raise ArgumentTypeError(
            f"must begin with a letter or digit, and be at most {VERSION.longest} {VERSION.allowed}"
        )
    return text


def run(options: Namespace) -> int:
    targets = find_targets(options.paths)
    constraints = own_constraints(options)
    with compared_projects(targets, options.base) as projects:
        plans = [
            plan for one in projects for plan in _plans(one, targets.named, options, constraints)
        ]
    if not plans:
        raise CannotCheck("Found no catalogue to bump.")
    patches = {patch.path: patch for plan in plans for patch in plan.patches}
    doubts = list(dict.fromkeys(plan.doubt for plan in plans if plan.doubt))
    doubts += [_BY_HAND] if doubts else []
    if doubts and not patches:
        raise CannotCheck(*doubts)
    if not options.dry_run:
        write_patches(list(patches.values()))
    bumped = sum(plan.bump.is_new_version for plan in plans)
    done = "Would bump {} and move {}." if options.dry_run else "Bumped {} and moved {}."
    done = done.format(plural(bumped, "catalogue"), plural(len(patches) - bumped, "list"))
    lines = [line for plan in plans for line in _described(plan.bump, options.dry_run)] + doubts
    print(*map(printable, lines), done if patches else "Nothing to bump or move.", sep="\n")
    return 0


def _plans(
    compared: Compared, named: set[str], options: Namespace, constraints: list[Constraint]
) -> Iterator[_Plan]:
    for source, baseline in compared.catalogues(every_version=options.to is not None):
        is_named, doubt = source.path in named, None
        if options.to is None:
            version = version_due(compared.linker, source, baseline, on_hint=is_named)
        else:
            version = _chosen_version(compared, source, baseline, options.to, is_named)
        bump = Bump(source, version)
        if not options.keep_lists:
            bump = plan_bump(compared.linker, source, version, constraints)
        if options.to is None and not bump.is_new_version:
            doubt = _doubt(compared, source, baseline)
        yield _Plan(bump, bump.patches(), doubt)


def _chosen_version(
    compared: Compared, source: Source, baseline: Baseline | None, version: str, named: bool
) -> str:
    """`--to` passes over a catalogue that is archived or unchanged, unless it was named."""
    catalogue = source.required_catalogue
    earlier = baseline.reference(catalogue) if baseline else None
    is_unchanged = earlier and not (earlier.certain and earlier.changes(catalogue))
    if not named and (is_unchanged or is_archived(compared.linker, source)):
        return catalogue.version
    is_new = version != catalogue.version
    if (
        baseline
        and version in baseline.versions
        and (is_new or baseline.contradicted_by(catalogue))
    ):
        raise CannotCheck(f"{name_of(source)} was already published as version {quote(version)}.")
    return version


def _doubt(compared: Compared, source: Source, baseline: Baseline | None) -> str | None:
    if baseline is not None:
        reason = baseline.hidden(source.identity.version)
        return reason and f"{name_of(source)}: {reason}"
    try:
        compared.published.name_for(source.path)
    except CannotCheck as error:
        return str(error)
    return None  # It is new, and so needs no bump.


def _described(bump: Bump, dry_run: bool) -> Iterator[str]:
    old = bump.catalogue.identity.version
    moved, left = ("would move", "would leave") if dry_run else ("moved", "left")
    if bump.is_new_version:
        yield f"{name_of(bump.catalogue)}: {old} → {bump.version}"
    elif bump.moved or bump.left:
        yield f"{name_of(bump.catalogue)}: already {old}"
    yield from (f"  {moved} {name_of(army)}" for army in bump.moved)
    for army, reason in bump.left:
        yield f"  {left} {name_of(army)} at {army.identity.version or '?'}: {reason}"
