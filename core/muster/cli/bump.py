"""`muster bump`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from muster.cli.options import add_base, add_constraints, add_paths, own_constraints
from muster.cli.targets import find_targets
from muster.cli.terminal import progress_line
from muster.errors import CannotCheck
from muster.model.fields import VERSION
from muster.project.writing import write_patches
from muster.versions.bump import bump_doubts, bump_lines, bump_patches, plan_bumps
from muster.versions.comparing import Compared
from muster.wording import plural, printable

_BY_HAND = "To set a version all the same, name the file and use --to."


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
    targets, constraints, bumps = find_targets(options.paths), own_constraints(options), []
    with progress_line() as show:
        for project, sources in targets.sources.items():
            compared = Compared.saved(project, sources.values(), options.base, constraints, show)
            bumps += plan_bumps(compared, targets.named, options.to, not options.keep_lists)
    if not bumps:
        raise CannotCheck("Found no catalogue to bump.")
    patches, doubts = bump_patches(bumps), bump_doubts(bumps)
    doubts += [_BY_HAND] if doubts else []
    if doubts and not patches:
        raise CannotCheck(*doubts)
    if not options.dry_run:
        write_patches(patches)
    bumped = sum(bump.is_new_version for bump in bumps)
    done = "Would bump {} and move {}." if options.dry_run else "Bumped {} and moved {}."
    done = done.format(plural(bumped, "catalogue"), plural(len(patches) - bumped, "list"))
    lines = [line for bump in bumps for line in bump_lines(bump, options.dry_run)] + doubts
    print(*map(printable, lines), done if patches else "Nothing to bump or move.", sep="\n")
    return 0
