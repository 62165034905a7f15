"""Stand-ins for what could not be read: unknown, which is not the same as absent."""

from muster.model.schema import (
    Boolean,
    Counts,
    Integer,
    ListOf,
    RecordOf,
    Spec,
    Variants,
)
from muster.model.values import UNREAD_NUMBER, UNREAD_TEXT, Record


def unread(spec: Spec) -> object:
    """An unread array holds one unread item, which stands for any number of them."""
    match spec:
        case Integer() | Boolean():
            return UNREAD_NUMBER
        case ListOf():
            return (unread(spec.item),)
        case Counts():
            return {UNREAD_TEXT: UNREAD_NUMBER}
        case Variants():
            return unread(next(iter(spec.records.values())))
        case RecordOf():
            fields = spec.cls.__struct_fields__
            return spec.cls(**{name: unread(spec.keys[name].spec) for name in fields})
    return UNREAD_TEXT


def is_whole(value: object) -> bool:
    """Whether all that bears on a list was read. Names don't."""
    if isinstance(value, Record):
        names = value.__struct_fields__
        return all(is_whole(getattr(value, name)) for name in names if name != "name")
    if isinstance(value, dict):
        return all(map(is_whole, value.items()))
    if isinstance(value, tuple):
        return all(map(is_whole, value))
    return value not in (UNREAD_TEXT, UNREAD_NUMBER)
