"""Standard output, or the file that `--output` names, which must be no input."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Container

from muster.errors import CannotCheck
from muster.project.config import load_config
from muster.project.paths import CONFIG_NAME, nearest_with, relative
from muster.project.source import Source, read_file
from muster.project.writing import write_atomically
from muster.reading.kinds import SPECS, Kind

_FORMATS_BY_ENDING = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "json"}
_PRICE_LINE = rb"(?m)(\.\.\.|\. \. |\xe2\x80\xa6|\t).*[0-9] *(pts?|points?)?\s*$"
"""A price after dots, an ellipsis or a tab, which no report of ours has."""
_GLIMPSE = 16 * 1024
_INPUTS = {".csv": "a table", ".tsv": "a table", ".py": "a Python program"}
_NOT_TEXT = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ods")


def output_format(options: Namespace, formats: Container[str]) -> str:
    by_name = _FORMATS_BY_ENDING.get(os.path.splitext(options.output or "")[1].lower(), "")
    return options.format or (by_name if by_name in formats else "text")


def write_output(
    text: str, path: str | None, is_json: bool = False, kind: Kind | None = None
) -> None:
    """`kind` is what the text is. It never replaces a catalogue or list of another kind."""
    if path is None:
        sys.stdout.write(text)
    elif what := _worth_keeping(path, is_json, kind):
        raise left_alone(path, what)
    else:
        write_atomically(path, text.encode())


def left_alone(path: str, what: str) -> CannotCheck:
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
    if _is_price_list(os.path.realpath(path)):
        return "a table"
    if (found := Source(path).identity.kind) and found != kind:
        return f"a {SPECS[found].noun}"
    # A damaged list or catalogue can't be told from other JSON.
    return "a JSON file" if not is_json and any(name.endswith(".json") for name in names) else None


def _is_price_list(path: str) -> bool:
    if not path.lower().endswith(".txt"):
        return False
    if root := nearest_with(CONFIG_NAME, os.path.dirname(path)):
        name = relative(path, root)
        if any(matches(name) for matches in load_config(root).tables.values()):
            return True
    return re.search(_PRICE_LINE, read_file(path, _GLIMPSE)) is not None
