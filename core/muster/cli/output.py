"""Standard output, or the file that `--output` names."""

import os
import sys

from muster.errors import CannotCheck
from muster.project.paths import CONFIG_NAME
from muster.project.source import Source
from muster.project.writing import write_atomically
from muster.reading.kinds import Kind

_NOT_TEXT = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".ods")


def write_output(
    text: str, path: str | None, is_json: bool = False, kind: Kind | None = None
) -> None:
    """`kind` is what the text is. It never replaces a catalogue or list of another kind."""
    if path is None:
        sys.stdout.write(text)
    elif what := _worth_keeping(path, is_json, kind):
        raise CannotCheck(f"{path} is {what}, so it was left alone. Choose another --output.")
    else:
        write_atomically(path, text.encode())


def require_text_name(path: str | None, advice: str) -> None:
    """No program could open plain text under the name of a document or workbook."""
    if (ending := os.path.splitext(path or "")[1].lower()) in _NOT_TEXT:
        raise CannotCheck(f"This command can't write a {ending} file. {advice}")


def _worth_keeping(path: str, is_json: bool, kind: Kind | None) -> str | None:
    names = [os.path.basename(one).lower() for one in (path, os.path.realpath(path))]
    if CONFIG_NAME in names:
        return "the name of Muster's settings"
    if not os.path.isfile(path):
        return None
    if (found := Source(path).identity.kind) not in (None, kind):
        return f"a {found}"
    # A damaged list or catalogue can't be told from other JSON.
    return "a JSON file" if not is_json and any(one.endswith(".json") for one in names) else None
