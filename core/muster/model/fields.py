"""What a record's keys are declared with: kinds of string, bounds, descriptions and defaults."""

import re
import sys
from collections.abc import Iterator
from itertools import repeat
from operator import length_hint
from typing import Annotated, Any, Final, TypeVar, cast

from msgspec import Meta, Struct, field

UNREAD_TEXT: Final = ""
UNREAD_NUMBER: Final = -1
"""These two stand in a model for what could not be read. No file that loads holds them."""


class Record(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """One JSON object of the format."""


class Spelling:
    """A kind of string: what may come first, what may follow, and how long it may be."""

    def __init__(self, noun: str, first: str, rest: str, longest: int, allowed: str) -> None:
        self.noun = noun
        self.first = first
        self.rest = rest
        self.longest = longest
        self.allowed = allowed
        self._lines = re.compile(f"(?:{first}{rest}{{0,{longest - 1}}}+(?<! )\n)*")

    def matches(self, text: str) -> bool:
        return self.matches_all(text + "\n", 1)

    def matches_all(self, lines: str, count: int) -> bool:
        """Check so many strings, each ended by a newline, in one search.

        That is several times faster than msgspec's own pattern check.
        """
        return lines.count("\n") == count and bool(self._lines.fullmatch(lines))


CODE = Spelling(
    "code", "[a-z0-9]", "[a-z0-9_.-]", 64, 'lower-case letters, digits, "_", "." and "-"'
)
VERSION = Spelling(
    "version", "[A-Za-z0-9]", "[A-Za-z0-9_.+-]", 32, 'letters, digits, "_", ".", "+" and "-"'
)
ID = Spelling(
    "id", "[A-Za-z0-9]", "[A-Za-z0-9_.:/-]", 255, 'letters, digits, "_", ".", ":", "/" and "-"'
)
NAME = Spelling(
    "name", r"[^\x00-\x20\x7f-\x9f]", r"[^\x00-\x1f\x7f-\x9f]", 200, "printable characters"
)

Code = Annotated[str, Meta(extra={"spelling": CODE})]
Version = Annotated[str, Meta(extra={"spelling": VERSION})]
Id = Annotated[str, Meta(extra={"spelling": ID})]
Name = Annotated[str, Meta(extra={"spelling": NAME})]


def about(description: str, *, null: bool = False, in_words: str | None = None) -> Meta:
    """Document a key. `null` accepts null for the default; `in_words` describes that default."""
    return Meta(description=description, extra={"null": null, "default": in_words})


def between(low: int, high: int) -> Meta:
    return Meta(ge=low, le=high)


def holding(fewest: int, most: int) -> Meta:
    return Meta(min_length=fewest, max_length=most)


Value = TypeVar("Value")

_PLENTY = sys.maxsize
_SUPPLIES: dict[str, Iterator[Any]] = {}


def default(value: Value) -> Value:
    """Declare a default that counts how often it is used.

    msgspec lets a repeated key pass in silence. Knowing how many keys a text left out tells how
    many it must hold, and so whether it holds more, without decoding it a second time.
    """
    # An iterator's `__next__` runs at C speed, where a Python function would halve the decoder's.
    supply = _SUPPLIES.setdefault(repr(value), repeat(value, _PLENTY))
    fresh: Iterator[Any] = map(dict.copy, supply) if isinstance(value, dict) else supply
    return cast(Value, field(default_factory=fresh.__next__))


def defaults_used() -> int:
    """A running total. Other threads can only raise it, which just makes a text look unclean."""
    return len(_SUPPLIES) * _PLENTY - sum(map(length_hint, _SUPPLIES.values()))
