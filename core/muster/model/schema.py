"""The records as data, for all that reads, completes or documents them generically."""

from keyword import iskeyword
from typing import Any

from msgspec import Struct, inspect

from muster.model.army import ArmyList
from muster.model.army_rules import RulesFile
from muster.model.catalogue import Catalogue, Unit
from muster.model.fields import UNREAD_NUMBER, UNREAD_TEXT, Record, Spelling


class Integer(Struct, frozen=True):
    low: int
    high: int


class Boolean(Struct, frozen=True):
    pass


class Choice(Struct, frozen=True):
    values: tuple[str, ...]


class ListOf(Struct, frozen=True):
    item: "Spec"
    fewest: int
    most: int


class Counts(Struct, frozen=True):
    """An object from codes to numbers."""

    key: Spelling
    value: Integer
    most: int


class Key(Struct, frozen=True):
    name: str
    spec: "Spec"
    description: str
    required: bool = True
    nullable: bool = False
    default: object = None
    default_in_words: str | None = None

    @property
    def attribute(self) -> str:
        return f"{self.name}_" if iskeyword(self.name) else self.name


class RecordOf(Struct, frozen=True, eq=False):
    cls: type[Record]
    noun: str
    keys: dict[str, Key]
    tag: str | None = None

    @property
    def identity(self) -> str:
        """The key whose value says which one this is."""
        return next(iter(self.keys))

    @property
    def description(self) -> str:
        return self.cls.__doc__ or ""

    def made_of(self, values: dict[str, object]) -> Record:
        """Return the record with these values, by their keys. Its tag is its class's."""
        names = (name for name in values if self.tag is None or name != self.identity)
        return self.cls(**{self.keys[name].attribute: values[name] for name in names})


class Variants(Struct, frozen=True, eq=False):
    """Records told apart by the value of one key."""

    key: Key
    records: dict[str, RecordOf]

    @property
    def keys(self) -> dict[str, Key]:
        return {name: key for record in self.records.values() for name, key in record.keys.items()}


Spec = Spelling | Integer | Boolean | Choice | ListOf | Counts | RecordOf | Variants

RECORDS: dict[type, RecordOf] = {}

_NOUNS = {
    "ArmyList": "list",
    "ArmyRule": "army rule",
    "RulesFile": "rules file",
    "Filter": "condition",
    "Per": '"per"',
    "DetachmentType": "detachment type",
    "Group": "option group",
    "PointsShare": "points share",
}
_TAG_DESCRIPTION = "Whether the constraint counts units, or limits their share of the points."


def _spec(info: inspect.Type) -> Spec:
    match info:
        case inspect.Metadata(extra={"spelling": Spelling() as spelling}):
            return spelling
        case inspect.Metadata():
            return _spec(info.type)
        case inspect.UnionType(includes_none=True):
            return _spec(info.types[0])
        case inspect.UnionType():
            structs = [member for member in info.types if isinstance(member, inspect.StructType)]
            choice = Choice(tuple(str(struct.tag) for struct in structs))
            key = Key(str(structs[0].tag_field), choice, _TAG_DESCRIPTION)
            return Variants(key, {str(struct.tag): _record(struct, key) for struct in structs})
        case inspect.IntType(ge=int(low), le=int(high)):
            return Integer(low, high)
        case inspect.BoolType():
            return Boolean()
        case inspect.LiteralType():
            return Choice(tuple(map(str, info.values)))
        case inspect.VarTupleType(min_length=int(fewest), max_length=int(most)):
            return ListOf(_spec(info.item_type), fewest, most)
        case inspect.DictType(max_length=int(most)):
            code, count = _spec(info.key_type), _spec(info.value_type)
            assert isinstance(code, Spelling) and isinstance(count, Integer)
            return Counts(code, count, most)
        case inspect.StructType():
            return _record(info)
    raise TypeError(info)


def _key(field: inspect.Field) -> Key:
    assert isinstance(field.type, inspect.Metadata)
    extra: dict[str, Any] = field.type.extra or {}
    if not (field.required or getattr(field.default_factory, "__name__", "") == "__next__"):
        # Repeated keys are found by counting how often each `default()` is used.
        raise TypeError(f"Write the default of {field.name!r} as default(…).")
    default = None if field.required else field.default_factory()
    return Key(
        field.encode_name,
        _spec(field.type),
        (field.type.extra_json_schema or {})["description"],
        required=field.required,
        nullable=extra["null"] or (default is None and not field.required),
        default=default,
        default_in_words=extra["default"],
    )


def _record(info: inspect.StructType, tag_key: Key | None = None) -> RecordOf:
    keys = [*([tag_key] if tag_key else []), *map(_key, info.fields)]
    noun = _NOUNS.get(info.cls.__name__, info.cls.__name__.lower())
    tag = None if info.tag is None else str(info.tag)
    assert issubclass(info.cls, Record)
    RECORDS[info.cls] = RecordOf(info.cls, noun, {key.name: key for key in keys}, tag)
    return RECORDS[info.cls]


def _root(cls: type[Record]) -> RecordOf:
    record = _spec(inspect.type_info(cls))
    assert isinstance(record, RecordOf)
    return record


CATALOGUE = _root(Catalogue)
ARMY_LIST = _root(ArmyList)
RULES_FILE = _root(RulesFile)


def spec_at(spec: Spec | None, path: tuple[str | int, ...]) -> Spec | None:
    for step in path:
        if isinstance(spec, RecordOf | Variants):
            key = spec.keys.get(str(step))
            spec = None if key is None else key.spec
        elif isinstance(spec, ListOf):
            spec = spec.item
        else:
            spec = spec.value if isinstance(spec, Counts) else None
    return spec


def _most(*path: str | int) -> int:
    spec = spec_at(ARMY_LIST, path)
    assert isinstance(spec, Integer | ListOf | Counts)
    return spec.high if isinstance(spec, Integer) else spec.most


HIGHEST_LIMIT = _most("points_limit")
MOST_DETACHMENTS = _most("detachments")
MOST_SELECTIONS = _most("detachments", 0, "units")
MOST_OPTION_ENTRIES = _most("detachments", 0, "units", 0, "options")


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
            return spec.made_of({name: unread(key.spec) for name, key in spec.keys.items()})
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


def to_dict(record: Record) -> dict[str, Any]:
    """The record with its defaults left out, so that it is never larger than the file it was."""
    spec = RECORDS[type(record)]
    data: dict[str, Any] = {}
    for name, key in spec.keys.items():
        value = getattr(record, key.attribute, spec.tag)
        if not key.required and value == key.default:
            continue
        if isinstance(value, tuple):
            value = [to_dict(item) if isinstance(item, Record) else item for item in value]
        data[name] = dict(value) if isinstance(value, dict) else value
    if isinstance(record, Unit) and record.max_models == record.min_models:
        del data["max_models"]
    return data
