"""The fast path: decoded JSON to a model at C speed, or None if anything at all is amiss."""

from collections.abc import Iterable, Sequence
from functools import cache, partial, reduce
from itertools import chain
from operator import attrgetter, or_
from types import GenericAlias
from typing import Any, cast

import msgspec

from muster.model.defaults import defaults_used
from muster.model.schema import (
    ARMY_LIST,
    CATALOGUE,
    RECORDS,
    Counts,
    Key,
    ListOf,
    RecordOf,
    Spec,
    Variants,
)
from muster.model.values import CODE, Spelling
from muster.syntax.scanner import colons_in, lost_nothing
from muster.syntax.shape import ANYTHING, Shape


def decode_clean(spec: RecordOf, source: str | bytes) -> object | None:
    """The model of a whole file."""
    used = defaults_used()
    try:
        model = msgspec.json.decode(source, type=spec.cls)
    except msgspec.ValidationError:
        return _converted(spec, source)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return None
    left_out, census = defaults_used() - used, _Census(spec, [model])
    no_key_repeats = census.colons - left_out == colons_in(source)
    return model if no_key_repeats and census.well_spelled else None


def _converted(spec: RecordOf, source: str | bytes) -> object | None:
    """The longer way, for a file that may only have spelled a default as the engine does."""
    try:
        data = msgspec.json.decode(source)
    except (ValueError, RecursionError, msgspec.MsgspecError):
        return None
    models = accept(spec, [data]) if lost_nothing(data, source) else None
    return models[0] if models else None


def accept(spec: RecordOf | Variants, items: list[object]) -> Sequence[object] | None:
    """A model for each item. One call for many is much cheaper than one each."""
    try:
        models: Sequence[object] = msgspec.convert(items, _list_type(spec))
    except (msgspec.ValidationError, UnicodeError):
        try:
            models = msgspec.convert(
                [_without_stand_ins(spec, one) for one in items], _list_type(spec)
            )
        except (msgspec.ValidationError, UnicodeError):
            return None
    return models if _Census(spec, models).well_spelled else None


@cache
def _list_type(spec: RecordOf | Variants) -> Any:
    records = spec.records.values() if isinstance(spec, Variants) else [spec]
    classes: list[Any] = [record.cls for record in records]
    return GenericAlias(list, reduce(or_, classes))


def _without_stand_ins(spec: Spec, data: object) -> object:
    """Drop the `null` and `"options": []` with which the engine writes a default."""
    if isinstance(spec, ListOf) and isinstance(data, list) and isinstance(spec.item, RecordOf):
        return [_without_stand_ins(spec.item, item) for item in data]
    if not (isinstance(spec, RecordOf) and isinstance(data, dict)):
        return data
    kept = {}
    for name, value in data.items():
        key = spec.keys.get(name)
        if key is None or not (value is None or type(value) is list):
            kept[name] = value
        elif value:
            kept[name] = _without_stand_ins(key.spec, value)
        elif not (key.nullable if value is None else isinstance(key.spec, Counts)):
            kept[name] = value
    return kept


class _Census:
    """All the strings in some models, gathered a column at a time, and the number of keys."""

    def __init__(self, spec: RecordOf | Variants, models: Sequence[Any]) -> None:
        self.colons = 0
        """How many a text has that spells out every key once."""
        self.well_spelled = True
        self._codes: set[str] = set()
        """They repeat a lot and hold no colon, so each is looked at once, at the end."""
        self._take(spec, models)
        self._check(CODE, list(self._codes))

    def _check(self, spelling: Spelling, texts: list[str]) -> None:
        texts.append("")
        lines = "\n".join(texts)
        self.well_spelled &= spelling.matches_all(lines, len(texts) - 1)
        self.colons += lines.count(":")

    def _take(self, spec: RecordOf | Variants, records: Sequence[Any]) -> None:
        if isinstance(spec, RecordOf):
            self.colons += len(records) * len(spec.keys)
        else:
            self.colons += sum(len(RECORDS[type(record)].keys) for record in records)
        for key, inner in _places_of_strings(spec):
            column: Iterable[Any] = map(attrgetter(key.name), records)
            if inner is not key.spec:
                column = list(chain.from_iterable(column))
                self.colons += len(column) if isinstance(key.spec, Counts) else 0
            elif key.nullable:
                column = [value for value in column if value is not None]
            if inner is CODE:
                self._codes.update(column)
            elif isinstance(inner, Spelling):
                self._check(inner, list(column))
            else:
                self._take(inner, cast("list[Any]", column))


@cache
def _places_of_strings(
    spec: RecordOf | Variants,
) -> list[tuple[Key, Spelling | RecordOf | Variants]]:
    """The keys that hold strings or records, directly or in an array or object."""
    places: list[tuple[Key, Spelling | RecordOf | Variants]] = []
    for key in spec.keys.values():
        inner = key.spec
        if isinstance(inner, ListOf | Counts):
            inner = inner.item if isinstance(inner, ListOf) else inner.key
        if isinstance(inner, Spelling | RecordOf | Variants):
            places.append((key, inner))
    return places


SHAPES: dict[RecordOf | Variants, Shape] = {}


def _shape(spec: Spec) -> Shape:
    if isinstance(spec, RecordOf | Variants):
        keys = {name: _shape(key.spec) for name, key in spec.keys.items()}
        SHAPES[spec] = Shape(keys, accept=partial(accept, spec))
        return SHAPES[spec]
    if isinstance(spec, ListOf):
        return Shape(item=_shape(spec.item))
    return Shape({}) if isinstance(spec, Counts) else ANYTHING


# One shape for both kinds of file, since it takes a parse to tell a broken file's kind.
DOCUMENT_SHAPE = Shape(
    {name: _shape(key.spec) for name, key in (ARMY_LIST.keys | CATALOGUE.keys).items()}
)
