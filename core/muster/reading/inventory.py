"""Checking the spelling of all the strings in some models, and counting their keys.

It takes one key of all the records at a time, so that its loops run in C.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any

from msgspec import Struct

from muster.model.schema import RECORDS, Counts, ListOf, RecordOf, Variants
from muster.model.values import CODE, Spelling


class _Column(Struct, frozen=True):
    """A key that holds strings or records, directly or in an array or object."""

    value_of: Callable[[Any], Any]
    inner: Spelling | RecordOf | Variants
    is_collection: bool
    is_object: bool
    may_be_none: bool


@cache
def _columns(spec: RecordOf | Variants) -> list[_Column]:
    columns = []
    for key in spec.keys.values():
        inner = key.spec
        if isinstance(inner, ListOf | Counts):
            inner = inner.item if isinstance(inner, ListOf) else inner.key
        if isinstance(inner, Spelling | RecordOf | Variants):
            is_collection, is_object = inner is not key.spec, isinstance(key.spec, Counts)
            columns.append(
                _Column(attrgetter(key.name), inner, is_collection, is_object, key.nullable)
            )
    return columns


class Inventory:
    def __init__(
        self, spec: RecordOf | Variants, models: Sequence[Any], leave: RecordOf | None = None
    ) -> None:
        """`leave` is a kind of record to leave out."""
        self._leave = leave
        self.colons = 0
        """How many a text has that spells out every key once."""
        self.well_spelled = True
        self._codes: set[str] = set()
        """They repeat a lot and hold no colon, so each is looked at once, at the end."""
        self._take(spec, models)
        self._check(CODE, list(self._codes))

    def confirm(self, colons: int) -> None:
        if not self.well_spelled or colons != self.colons:
            raise ValueError("a string is badly spelled, or a key is repeated")

    def _check(self, spelling: Spelling, texts: list[str]) -> None:
        if texts:
            lines = "\n".join(texts) + "\n"
            self.well_spelled &= spelling.matches_all(lines, len(texts))
            self.colons += lines.count(":") if ":" in lines else 0

    def _take(self, spec: RecordOf | Variants, records: Sequence[Any]) -> None:
        if type(spec) is RecordOf:
            self.colons += len(records) * len(spec.keys)
        else:
            self.colons += sum(len(RECORDS[type(record)].keys) for record in records)
        for column in _columns(spec):
            if (inner := column.inner) is self._leave:
                continue
            values: Iterable[Any] = map(column.value_of, records)
            if column.is_collection:
                values = list(chain.from_iterable(values))
                self.colons += len(values) if column.is_object else 0
            elif column.may_be_none:
                values = [value for value in values if value is not None]
            if inner is CODE:
                self._codes.update(values)
            elif isinstance(inner, Spelling):
                self._check(inner, list(values))
            else:
                self._take(inner, list(values))
