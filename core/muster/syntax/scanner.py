"""Reading one clean JSON value at C speed."""

import json
import re
from typing import NoReturn

import msgspec
from msgspec import Struct

_FIRST_WINDOW = 4096
_LONGEST_LITERAL = 16
_LONGEST_GAP = 200
_LONGEST_ROW = 24
"""One faulty object sends its whole row down the slow path."""
_COMMA_THEN_OBJECT = re.compile(r"[ \t\r\n]*+,[ \t\r\n]*+(?=\{)")


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)


_DECODER = json.JSONDecoder(parse_constant=_refuse)


class Scan(Struct, gc=False):
    reach: int
    """The offset past the last character that the result depends on."""
    end: int | None = None
    """Where the value ends, if it is valid JSON."""
    value: object = None
    malformed: bool = False
    """It certainly isn't JSON. (A huge number or depth also stops a scan, and proves nothing.)"""


def scan(text: str, start: int) -> Scan:
    # A window, because the standard library's errors count lines from the start of the text.
    size = _FIRST_WINDOW
    while True:
        try:
            value, length = _DECODER.raw_decode(text[start : start + size])
        except json.JSONDecodeError as error:
            stop = size if error.msg.startswith("Unterminated") else error.pos + _LONGEST_LITERAL
            if stop < size or start + size >= len(text):
                return Scan(start + stop + 1, malformed=True)
        except (ValueError, RecursionError):
            return Scan(start + size + 1)
        else:
            return Scan(start + length, start + length, value)
        size *= 16


def scan_row(text: str, start: int) -> tuple[list[tuple[int, int]], list[object], int, int]:
    """Valid objects, for as long as a comma and another object follow each.

    Gives their spans, their values, the start of the object after them, and the reach.
    """
    spans: list[tuple[int, int]] = []
    values: list[object] = []
    while True:
        found = scan(text, start)
        comma = found.end and _COMMA_THEN_OBJECT.match(text, found.end, found.end + _LONGEST_GAP)
        if not comma or len(spans) == _LONGEST_ROW:
            return spans, values, start, found.reach + _LONGEST_GAP
        spans.append((start, comma.start()))
        values.append(found.value)
        start = comma.end()


def lost_nothing(value: object, source: str | bytes) -> bool:
    """Whether decoding `source` to `value` dropped no repeated key and met no lone surrogate.

    Each key has one colon, so a dropped key shows as a colon too few on writing the value back.
    """
    try:
        written = msgspec.json.encode(value)
    except (UnicodeEncodeError, RecursionError):
        return False
    return written.count(b":") == colons_in(source)


def colons_in(source: str | bytes) -> int | None:
    """None if some may be written as escapes, which would make up for a repeated key's."""
    if isinstance(source, str):
        return None if "\\" in source and "\\u003a" in source.lower() else source.count(":")
    return None if b"\\" in source and b"\\u003a" in source.lower() else source.count(b":")


def nests_within(value: object, levels: int) -> bool:
    layer = [value]
    for _ in range(levels + 1):
        containers = [item for item in layer if isinstance(item, dict | list)]
        if not containers:
            return True
        layer = [
            child
            for item in containers
            for child in (item.values() if isinstance(item, dict) else item)
        ]
    return False
