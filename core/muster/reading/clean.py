"""The fast path: decoded JSON to a model at C speed, or None if anything at all is amiss."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from itertools import chain
from operator import attrgetter, or_
from types import GenericAlias
from typing import Any

import msgspec

from muster.model.schema import ARMY_LIST, CATALOGUE, Counts, ListOf, RecordOf, Spec, Variants
from muster.model.values import CODE, Spelling
from muster.syntax.shape import ANYTHING, Shape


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
    return models if _well_spelled(spec, models) else None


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


def _well_spelled(spec: RecordOf | Variants, models: Sequence[object]) -> bool:
    """Check all the codes in one search, and all the names in another."""
    strings: dict[Spelling, list[str]] = defaultdict(list)
    _gather(spec, models, strings)
    return all(
        spelling.matches_all(set(found) if spelling is CODE else found)
        for spelling, found in strings.items()
    )


def _gather(
    spec: RecordOf | Variants, records: Sequence[object], strings: dict[Spelling, list[str]]
) -> None:
    for get, inner, is_many, is_optional in _places_of_strings(spec):
        column: Iterable[Any] = map(get, records)
        if is_many:
            column = chain.from_iterable(column)
        elif is_optional:
            column = [value for value in column if value is not None]
        if isinstance(inner, Spelling):
            strings[inner] += column
        else:
            _gather(inner, list(column), strings)


@cache
def _places_of_strings(
    spec: RecordOf | Variants,
) -> list[tuple[Callable[[object], Any], Spelling | RecordOf | Variants, bool, bool]]:
    places = []
    for name, key in spec.keys.items():
        inner = key.spec
        if isinstance(inner, ListOf | Counts):
            inner = inner.item if isinstance(inner, ListOf) else inner.key
        if isinstance(inner, Spelling | RecordOf | Variants):
            places.append((attrgetter(name), inner, inner is not key.spec, key.nullable))
    return list(places)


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
