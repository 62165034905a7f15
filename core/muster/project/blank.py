"""Files that have lost their content, and so every sign of what they were."""

from muster.project.buffer import Buffer
from muster.project.identity import read_file
from muster.project.source import Source

_NOTHING = b" \t\r\n{}[]\0\xef\xbb\xbf\xfe\xff"
"""Also the zeros that a crash leaves, and byte-order marks."""
_GLIMPSE = 64


def is_blank(source: Source) -> bool:
    if isinstance(source, Buffer):
        return not source.text.content.encode(errors="replace").strip(_NOTHING)
    try:
        return not (
            read_file(source.path, _GLIMPSE).strip(_NOTHING)
            or read_file(source.path).strip(_NOTHING)
        )
    except OSError:
        return False
