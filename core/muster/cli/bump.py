"""`muster bump`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator

from muster.analysis.bump import Bump, plan_bump, required_catalogue, version_due
from muster.cli.compared import Compared, name_of
from muster.cli.options import add_base, add_paths
from muster.cli.targets import find_targets
from muster.errors import CannotCheck
from muster.model.values import VERSION
from muster.project.patch import Patch
from muster.project.source import Source
from muster.project.writing import write_patches
from muster.versions.baseline import Baseline
from muster.wording.words import plural, printable, quote

_BY_HAND = "To set a version all the same, name the file and use --to."


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument("--to", type=_version, metavar="VERSION", help="default: the next one")
    parser.add_argument("--keep-lists", action="store_true", help="leave the lists as they are")
    add_base(parser)
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and stop")


def _version(text: str) -> str:
    if not VERSION.matches(text):
        raise ArgumentTypeError(
            f"must begin with a letter or digit, and be at most {VERSION.longest} {VERSION.allowed}"
        )
    return text


def run(options: Namespace) -> int:
    targets = find_targets(options.paths)
    patches: dict[str, Patch] = {}
    lines: list[str] = []
    doubts: list[str] = []
    catalogues = bumped = 0
    for project, sources in targets.sources.items():
        compared = Compared(project, sources.values(), options.base)
        for source, baseline in compared.catalogues(every_version=options.to is not None):
            named = source.path in targets.named
            version = version_due(compared.linker, source, baseline, on_hint=named)
            if options.to is not None:
                version = _chosen_version(compared, source, baseline, options.to, named)
            bump = Bump(source, version)
            if not options.keep_lists:
                bump = plan_bump(compared.linker, source, version)
            if not bump.is_new_version and options.to is None:
                doubts += _doubts(compared, source, baseline)
            patches |= {patch.path: patch for patch in bump.patches()}
            lines += _described(bump)
            catalogues, bumped = catalogues + 1, bumped + bump.is_new_version
    if not catalogues:
        raise CannotCheck("Found no catalogue to bump.")
    doubts = list(dict.fromkeys(doubts))
    if doubts and not patches:
        raise CannotCheck(*doubts, _BY_HAND)
    if not options.dry_run:
        write_patches(list(patches.values()))
    done = "Would bump {} and move {}." if options.dry_run else "Bumped {} and moved {}."
    done = done.format(plural(bumped, "catalogue"), plural(len(patches) - bumped, "list"))
    lines += [*doubts, _BY_HAND] if doubts else []
    print(*map(printable, lines), done if patches else "Nothing to bump or move.", sep="\n")
    return 0


def _chosen_version(
    compared: Compared, source: Source, baseline: Baseline | None, version: str, named: bool
) -> str:
    """`--to` passes over a catalogue that is known to be unchanged, unless it was named."""
    catalogue = required_catalogue(compared.linker, source)
    earlier = baseline.reference(catalogue) if baseline else None
    if earlier and not named and not (earlier.certain and earlier.changes(catalogue)):
        return catalogue.version
    is_new = version != catalogue.version
    if (
        baseline
        and version in baseline.versions
        and (is_new or baseline.contradicted_by(catalogue))
    ):
        raise CannotCheck(f"{name_of(source)} was already published as version {quote(version)}.")
    return version


def _doubts(compared: Compared, source: Source, baseline: Baseline | None) -> Iterator[str]:
    """Why a catalogue that keeps its version may have changed all the same."""
    if baseline is None:
        try:
            compared.published.name_for(source.path)
        except CannotCheck as error:
            yield str(error)
    elif reason := baseline.hidden(source.identity.version):
        yield f"{name_of(source)}: {reason}"


def _described(bump: Bump) -> Iterator[str]:
    old = bump.catalogue.identity.version
    if bump.is_new_version:
        yield f"{name_of(bump.catalogue)}: {old} → {bump.version}"
    elif bump.moved or bump.left:
        yield f"{name_of(bump.catalogue)}: already {old}"
    yield from (f"  moved {name_of(army)}" for army in bump.moved)
    for army, reason in bump.left:
        yield f"  left {name_of(army)} at {army.identity.version or '?'}: {reason}"
