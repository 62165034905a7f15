"""Arguments that several commands take."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable

from muster.cli.output import left_alone
from muster.cli.targets import existing_path
from muster.errors import CannotCheck
from muster.model.schema import HIGHEST_LIMIT
from muster.project.linking import OwnConstraints
from muster.project.source import Source
from muster.rules.lists.own_constraints import Constraint, load_constraints


def add_paths(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files and folders (default: .)")


def add_format(parser: ArgumentParser, *others: str) -> None:
    parser.add_argument("--format", choices=("text", *others), default="text", help="default: text")


def add_output(parser: ArgumentParser, formats: Iterable[str]) -> None:
    parser.add_argument("--format", choices=formats, help="default: by --output's name, or text")
    parser.add_argument("--output", metavar="FILE", help="write to this file")


def add_base(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--base", metavar="REF|PATH", help="what counts as published (default: the main line)"
    )


def add_strict(parser: ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")


def add_constraints(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--constraints",
        action="append",
        default=[],
        metavar="FILE",
        help="also judge lists by this .json's army rules, or .py; may be repeated",
    )


def own_constraints(options: Namespace) -> OwnConstraints:
    """Load the constraints in the files that `--constraints` names."""
    output = getattr(options, "output", None)
    found: list[Constraint | Source] = []
    for name in filter(None, dict.fromkeys(options.constraints)):
        if output and os.path.realpath(output) == os.path.realpath(name):
            raise left_alone(output, "the --constraints file")
        if not name.lower().endswith(".json"):
            found += load_constraints(name)
        elif (rules := Source(existing_path(name))).identity.kind == "rules":
            found.append(rules)
        else:
            why = rules.unreadable or 'This has no "army_rules"'
            raise CannotCheck(f"{name}: {why}.")
    return found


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
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= HIGHEST_LIMIT):
        raise ArgumentTypeError(f"must be a whole number from 1 to {HIGHEST_LIMIT}")
    return int(text)
