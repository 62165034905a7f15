"""Arguments that several commands take, and where `--output` writes."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from muster.errors import CannotCheck
from muster.model.schema import HIGHEST_LIMIT
from muster.project.config import load_config
from muster.project.paths import CONFIG_NAME, nearest_with, relative
from muster.project.source import Source
from muster.project.writing import write_atomically
from muster.reading.kinds import Kind
from muster.rules.lists.own_constraints import Constraint, load_constraints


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


def own_constraints(options: Namespace) -> list[Constraint]:
    """Load the constraints in the file that `--constraints` names."""
    if not options.constraints:
        return []
    output = getattr(options, "output", None)
    if output and os.path.realpath(output) == os.path.realpath(options.constraints):
        raise _left_alone(output, "the --constraints file")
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
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= HIGHEST_LIMIT):
        raise ArgumentTypeError(f"must be a whole number from 1 to {HIGHEST_LIMIT}")
    return int(text)


_INPUTS = {".csv": "a table", ".tsv": "a table", ".py": "a Python program"}
_NOT_TEXT = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ods")


def write_output(
    text: str, path: str | None, is_json: bool = False, kind: Kind | None = None
) -> None:
    """`kind` is what the text is. It never replaces a catalogue or list of another kind."""
    if path is None:
        sys.stdout.write(text)
    elif what := _worth_keeping(path, is_json, kind):
        raise _left_alone(path, what)
    else:
        write_atomically(path, text.encode())


def _left_alone(path: str, what: str) -> CannotCheck:
    return CannotCheck(f"{path} is {what}, so it was left alone. Choose another --output.")


def require_text_name(path: str | None, advice: str) -> None:
    """No program could open plain text under the name of a document or workbook."""
    if (ending := os.path.splitext(path or "")[1].lower()) in _NOT_TEXT:
        raise CannotCheck(f"This command can't write a {ending} file. {advice}")


def _worth_keeping(path: str, is_json: bool, kind: Kind | None) -> str | None:
    names = [os.path.basename(alias).lower() for alias in (path, os.path.realpath(path))]
    if CONFIG_NAME in names:
        return "the name of Muster's settings"
    if not os.path.isfile(path):
        return None
    for name in names:
        if what := _INPUTS.get(os.path.splitext(name)[1]):
            return what
    if _is_configured_table(os.path.realpath(path)):
        return "a table"
    if (found := Source(path).identity.kind) not in (None, kind):
        return f"a {found}"
    # A damaged list or catalogue can't be told from other JSON.
    return "a JSON file" if not is_json and any(name.endswith(".json") for name in names) else None


def _is_configured_table(path: str) -> bool:
    """A price list is plain text, so only muster.toml can tell it from an earlier report."""
    root = nearest_with(CONFIG_NAME, os.path.dirname(path))
    if root is None or not path.lower().endswith(".txt"):
        return False
    return any(matches(relative(path, root)) for matches in load_config(root).tables.values())
