"""Standard output, or the file that `--output` names."""

import os
import sys

from muster.errors import CannotCheck
from muster.project.source import Source
from muster.project.writing import write_atomically
from muster.reading.kinds import Kind


def write_output(text: str, path: str | None, kind: Kind | None = None) -> None:
    """`kind` is what the text is. It never replaces a catalogue or list of another kind."""
    if path is None:
        sys.stdout.write(text)
        return
    if os.path.isfile(path) and (found := Source(path).identity.kind) not in (None, kind):
        raise CannotCheck(f"{path} is a {found}, so it was left alone. Choose another --output.")
    write_atomically(path, text.encode())
