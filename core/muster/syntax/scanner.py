"""Reading one clean JSON value at C speed."""

import json
from collections.abc import Callable
from typing import NoReturn

import msgspec
from msgspec import Struct

DEEPEST = 15
"""The most containers that may lie inside one another."""
_FIRST_WINDOW = 4096
LONGEST_SCAN = _FIRST_WINDOW * 64
"""A longer value is taken apart instead, since decoding junk takes 50 times its size in memory."""
_LONGEST_LITERAL = 16
_OPENING = 120
_LONGEST_REMEMBERED = 16 * 1024
_MOST_REMEMBERED = 16 * _LONGEST_REMEMBERED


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
    """It certainly isn't JSON. (Great length or depth also stops a scan, and proves nothing.)"""
    accepted: dict[object, object | None] = {}
    """Where the parser keeps what each shape made of the value. Scans of one text may share it."""


Scanner = Callable[[str, int], Scan]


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


class RememberingScanner:
    """Knows the objects that it has met lately by their text, wherever they stand.

    A keystroke in a unit leaves all its groups but one as they were, and most are copies anyway.
    """

    def __init__(self) -> None:
        self._known: dict[str, tuple[str, Scan]] = {}
        """By how the text opens, since its end is not known before a scan."""
        self._size = 0

    def __call__(self, text: str, start: int) -> Scan:
        opening = text[start : start + _OPENING]
        if (known := self._known.get(opening)) and text.startswith(known[0], start):
            end = start + len(known[0])
            return Scan(end, end, known[1].value, accepted=known[1].accepted)
        found = scan(text, start)
        if found.end and isinstance(found.value, dict) and found.end - start < _LONGEST_REMEMBERED:
            if self._size > _MOST_REMEMBERED:
                self._known, self._size = {}, 0
            self._known[opening] = text[start : found.end], found
            self._size += found.end - start + _OPENING
        return found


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
    """None if some may be written as escapes, which would make up for a repeated key's."""
    if isinstance(source, str):
        return None if "\\" in source and "\\u003a" in source.lower() else source.count(":")
    return None if b"\\" in source and b"\\u003a" in source.lower() else source.count(b":")
