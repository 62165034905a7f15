"""Defaults that count how often they are used.

msgspec lets a repeated key pass in silence. Knowing how many keys a text left out tells how many
it must hold, and so whether it holds more, without decoding it a second time.
"""

import sys
from collections.abc import Iterator
from itertools import repeat
from operator import length_hint
from typing import Any, TypeVar, cast

from msgspec import field

Value = TypeVar("Value")

_PLENTY = sys.maxsize
_SUPPLIES: dict[str, Iterator[Any]] = {}


def default(value: Value) -> Value:
    # An iterator's `__next__` runs at C speed, where a Python function would halve the decoder's.
    supply = _SUPPLIES.setdefault(repr(value), repeat(value, _PLENTY))
    fresh: Iterator[Any] = map(dict.copy, supply) if isinstance(value, dict) else supply
    return cast(Value, field(default_factory=fresh.__next__))


def defaults_used() -> int:
    """A running total. Other threads can only raise it, which just makes a text look unclean."""
    return len(_SUPPLIES) * _PLENTY - sum(map(length_hint, _SUPPLIES.values()))
