"""Reading one clean JSON value at C speed."""

import json
from typing import NoReturn

import msgspec
from msgspec import Struct

DEEPEST = 15
"""The most containers that may lie inside one another."""
_FIRST_WINDOW = 4096
LONGEST_SCAN = _FIRST_WINDOW * 64
"""A longer value is taken apart instead, since decoding junk takes 50 times its size in memory."""
_LONGEST_LITERAL = 16


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)


_DECODER = json.JSONDecoder(parse_constant=_refuse)


class Scan(Struct):
    reach: int
    """The offset past the last character that the result depends on."""
    end: int | None = None
    """Where the value ends, if it is valid JSON."""
    value: object = None
    malformed: bool = False
    """Whether it certainly isn't JSON. Great length or depth stops a scan but proves nothing."""


def scan(text: str, start: int) -> Scan:
    # A window, because the standard library's errors count lines from the start of the text.
    size = _FIRST_WINDOW
    while size <= LONGEST_SCAN:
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
        size *= 8
    return Scan(start + LONGEST_SCAN + 1)


def is_malformed(text: str) -> bool:
    """Whether a whole text is certainly not JSON."""
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (ValueError, RecursionError) as error:
        return isinstance(error, ValueError)
    return False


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
    """Count the colons, or return None if some may be escapes, which could hide a repeated key."""
    if isinstance(source, str):
        return None if "\\" in source and "\\u003a" in source.lower() else source.count(":")
    return None if b"\\" in source and b"\\u003a" in source.lower() else source.count(b":")
