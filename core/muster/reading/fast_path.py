"""The fast path: JSON to a model at C speed, or None if anything at all is amiss.

msgspec checks types, bounds and keys. It doesn't check spellings quickly, and it lets a repeated
key pass. So the strings are checked afterwards, and since every key has one colon, a text with
more colons than its model accounts for is known to repeat a key.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from itertools import chain, islice
from operator import attrgetter, itemgetter, or_
from typing import Annotated, Any, cast

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, force_setattr

from muster.model.catalogue import Catalogue, Group, Unit
from muster.model.fields import CODE, Spelling, default, defaults_used, holding
from muster.model.schema import (
    ARMY_LIST,
    CATALOGUE,
    RECORDS,
    Counts,
    ListOf,
    RecordOf,
    Spec,
    Variants,
)
from muster.reading.kinds import SPECS, Model
from muster.syntax.scanner import colons_in
from muster.syntax.tree import ANYTHING, Shape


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
                _Column(attrgetter(key.attribute), inner, is_collection, is_object, key.nullable)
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
        """Codes repeat a lot and hold no colon, so each is looked at once, at the end."""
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


_SAMPLE = 400
_NEARBY = 64 * 1024
"""A file has copies if a sample of that many bytes also stands this shortly before it."""
_MOST_SHARED_BYTES = 2 * 1024 * 1024
_NO_OPTIONS = re.compile(rb'"options"[ \t\r\n]*:[ \t\r\n]*\[[ \t\r\n]*\]')
"""How the engine writes a selection's empty object, since PHP has only one kind of array."""


def decode_clean(spec: RecordOf, source: str | bytes) -> Model | None:
    """The model of a whole file."""
    try:
        data = source.encode() if isinstance(source, str) else source
        colons = colons_in(data)
        if colons is None:
            return None
        if spec is ARMY_LIST:
            data = _NO_OPTIONS.sub(b'"options":{}', data)
        elif spec is CATALOGUE and _has_copies(data):
            return _decode_sharing_groups(data, colons)
        model, left_out = _decode(data, spec.cls)
        Inventory(spec, [model]).confirm(colons + left_out)
    except (ValueError, RecursionError):  # msgspec's own errors are ValueErrors.
        return None
    return cast(Model, model)


def _decode(data: bytes, type_: Any) -> tuple[Any, int]:
    """The value, and how many keys the text left out."""
    used = defaults_used()
    return msgspec.json.decode(data, type=type_), defaults_used() - used


def _has_copies(data: bytes) -> bool:
    """A guess from a few samples, since sharing only slows down a catalogue without copies."""
    starts = (len(data) * fifth // 5 for fifth in range(1, 5))
    return any(
        data.find(data[start : start + _SAMPLE], max(start - _NEARBY, 0), start) >= 0
        for start in starts
    )


def _decode_sharing_groups(data: bytes, colons: int) -> Catalogue:
    """Real catalogues are mostly copies of a few option groups, so those are decoded apart."""
    outline, left_out = _decode(data, _outline_type())
    texts = list(map(bytes, chain.from_iterable(map(attrgetter("option_groups"), outline.units))))
    decoded = _SHARED_GROUPS.decode(texts)
    groups = map(itemgetter(0), decoded)
    for unit in outline.units:
        force_setattr(unit, "option_groups", tuple(islice(groups, len(unit.option_groups))))
    force_setattr(outline, "units", tuple([Unit(*astuple(unit)) for unit in outline.units]))
    catalogue = Catalogue(*astuple(outline))
    outside_groups = colons - sum(map(itemgetter(1), decoded))
    Inventory(CATALOGUE, [catalogue], leave=RECORDS[Group]).confirm(outside_groups + left_out)
    return catalogue


@cache
def _outline_type() -> Any:
    """`Catalogue`, but with each option group left as its text."""

    def with_items(cls: type, name: str, item: type) -> type:
        key = RECORDS[cls].keys[name]
        assert isinstance(key.spec, ListOf)
        items = Annotated[tuple[item, ...], holding(key.spec.fewest, key.spec.most)]  # type: ignore[valid-type]
        field: Any = (name, items) if key.required else (name, items, default(key.default))
        return msgspec.defstruct(cls.__name__, [field], bases=(cls,))

    return with_items(Catalogue, "units", with_items(Unit, "option_groups", msgspec.Raw))


class _SharedGroups:
    """The groups decoded lately, by their text, so that all copies of one are one object."""

    def __init__(self) -> None:
        self._known: dict[bytes, tuple[Group, int]] = {}
        self._size = 0

    def decode(self, texts: list[bytes]) -> list[tuple[Group, int]]:
        """The group in each text, and the text's number of colons."""
        known = self._known  # Replaced and never emptied, as another thread may be using it.
        new = [text for text in dict.fromkeys(texts) if text not in known]
        data, colons = b"[%b]" % b",".join(new), [text.count(b":") for text in new]
        groups, left_out = _decode(data, list[Group])
        Inventory(RECORDS[Group], groups).confirm(sum(colons) + left_out)
        known.update(zip(new, zip(groups, colons, strict=True), strict=True))
        self._size += len(data)
        if self._size > _MOST_SHARED_BYTES:
            self._known, self._size = {}, 0
        return list(map(known.__getitem__, texts))


_SHARED_GROUPS = _SharedGroups()


def accept(spec: RecordOf | Variants, data: object) -> object | None:
    """The model of one decoded object."""
    try:
        try:
            model = msgspec.convert(data, _type_of(spec))
        except msgspec.ValidationError as error:
            # Going through the data again is slow, and mends only these.
            if "got `null`" not in str(error) and "got `array`" not in str(error):
                return None
            model = msgspec.convert(_without_nulls(spec, data), _type_of(spec))
    except ValueError:
        return None
    return model if Inventory(spec, [model]).well_spelled else None


@cache
def _type_of(spec: RecordOf | Variants) -> Any:
    records = spec.records.values() if isinstance(spec, Variants) else [spec]
    classes: list[Any] = [record.cls for record in records]
    return reduce(or_, classes)


def _without_nulls(spec: Spec, data: object) -> object:
    """Drop the `null` and `"options": []` with which the engine writes a default."""
    if isinstance(spec, ListOf) and isinstance(data, list) and isinstance(spec.item, RecordOf):
        return [_without_nulls(spec.item, item) for item in data[: spec.most + 1]]
    if not (isinstance(spec, RecordOf) and isinstance(data, dict)):
        return data
    kept = {}
    for name, value in data.items():
        key = spec.keys.get(name)
        if key is None or not (value is None or type(value) is list):
            kept[name] = value
        elif value:
            kept[name] = _without_nulls(key.spec, value)
        elif not (key.nullable if value is None else isinstance(key.spec, Counts)):
            kept[name] = value
    return kept


SHAPES: dict[RecordOf | Variants, Shape] = {}


def _shape(spec: Spec) -> Shape:
    if isinstance(spec, RecordOf | Variants):
        keys = {name: _shape(key.spec) for name, key in spec.keys.items()}
        SHAPES[spec] = Shape(keys, accept=partial(accept, spec))
        return SHAPES[spec]
    if isinstance(spec, ListOf):
        return Shape(item=_shape(spec.item))
    return Shape({}) if isinstance(spec, Counts) else ANYTHING


# One shape for every kind of file, since it takes a parse to tell a broken file's kind.
DOCUMENT_SHAPE = Shape(
    {name: _shape(key.spec) for spec in SPECS.values() for name, key in spec.keys.items()}
)
