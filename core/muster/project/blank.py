"""Files that have lost their content, and so every sign of what they were."""

from muster.project.buffer import Buffer
from muster.project.identity import read_file
from muster.project.source import Source

_NOTHING = b' \t\r\n{}[]"\0\xef\xbb\xbf\xfe\xff'
"""Also the zeros that a crash leaves, and byte-order marks."""
_GLIMPSE = 64


def holds_nothing(data: bytes) -> bool:
    return data.strip(_NOTHING).replace(b"\0", b"") in (b"", b"null")


def is_blank(source: Source) -> bool:
    if isinstance(source, Buffer):
        return holds_nothing(source.text.content.encode(errors="replace"))
    try:
        opening = read_file(source.path, _GLIMPSE).translate(None, _NOTHING)
        return b"null".startswith(opening) and holds_nothing(read_file(source.path))
    except OSError:
        return False
