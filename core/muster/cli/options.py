"""Arguments that several commands take."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from muster.rules.lists.own_constraints import Constraint


def add_paths(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files and folders (default: .)")


def add_format(parser: ArgumentParser, *others: str) -> None:
    parser.add_argument("--format", choices=("text", *others), default="text", help="default: text")


def add_base(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--base", metavar="REF|PATH", help="what counts as published (default: the main line)"
    )


def add_strict(parser: ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")


def add_constraints(parser: ArgumentParser) -> None:
    parser.add_argument("--constraints", metavar="FILE.py", help="also run this file's CONSTRAINTS")


def own_constraints(options: Namespace) -> "list[Constraint]":
    """Those that `--constraints` names."""
    if not options.constraints:
        return []
    from muster.analysis.own_constraints import load_constraints

    return load_constraints(options.constraints)


def add_list_options(parser: ArgumentParser) -> None:
    """How lists are judged. `Batch` reads these."""
    parser.add_argument(
        "--catalogue",
        action="append",
        default=[],
        metavar="FILE|FOLDER",
        help="take the lists' catalogues from here; may be repeated",
    )
    parser.add_argument(
        "--limit", type=points_limit, metavar="POINTS", help="judge every list at this points limit"
    )
    add_constraints(parser)


def points_limit(text: str) -> int:
    from muster.model.limits import HIGHEST_LIMIT

    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= HIGHEST_LIMIT):
        raise ArgumentTypeError(f"must be a whole number from 1 to {HIGHEST_LIMIT}")
    return int(text)
