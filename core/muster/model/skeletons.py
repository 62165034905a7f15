"""Starting points for new records and files."""

from collections.abc import Container
from itertools import count

from muster.model.army import ArmyList, Detachment, Selection
from muster.model.army_rules import RulesFile
from muster.model.catalogue import (
    Catalogue,
    Count,
    DetachmentType,
    Group,
    Option,
    PointsShare,
    Slot,
    Unit,
)
from muster.model.schema import Boolean, Choice, Counts, Integer, Key, ListOf, RecordOf
from muster.syntax.style import Blank, Style

Data = dict[str, object]


def _named(noun: str) -> Data:
    return {"code": Blank(f"new-{noun}"), "name": Blank(f"New {noun}")}


_CATEGORY = Blank("troops")
_OPTION = _named("option") | {"points": Blank(0)}
_UNIT = _named("unit") | {"categories": [_CATEGORY], "points": Blank(0)}
_SLOT: Data = {"category": _CATEGORY, "min": Blank(0)}
_TYPE = _named("detachment") | {"slots": [_SLOT]}

SKELETONS: dict[type, Data] = {
    Option: _OPTION,
    Group: _named("group") | {"min": Blank(0), "max": Blank(1), "options": [_OPTION]},
    Unit: _UNIT,
    Slot: _SLOT,
    DetachmentType: _TYPE,
    Count: {"type": "count", "category": _CATEGORY, "max": Blank(1)},
    PointsShare: {"type": "points-share", "category": _CATEGORY, "max_percent": Blank(25)},
    Catalogue: _named("game")
    | {"version": Blank("1.0"), "units": [_UNIT], "detachment_types": [_TYPE]},
    Selection: {"unit": Blank("unit")},
    Detachment: {"type": Blank("detachment"), "units": Blank([])},
    ArmyList: {
        "id": Blank("new-list"),
        "name": Blank("New list"),
        "catalogue": Blank("new-game"),
        "catalogue_version": Blank("1.0"),
        "points_limit": Blank(500),
        "detachments": [],
    },
    RulesFile: {"army_rules": Blank([], is_end=True)},
}

_UNITS: Data = {"units": [Blank("unit")]}
_GROUPS: Data = {"groups": [Blank("group")]}
_OPTIONS: Data = {"options": [Blank("option")]}
_ONE: Data = {"max": Blank(1)}
COMMON_RULES: dict[str, Data] = {
    "at most so many": _UNITS | _ONE,
    "one for each 1,000 points": {
        "categories": [Blank("category")],
        **_ONE,
        "per_points": Blank(1000),
    },
    "one for each other unit": _UNITS | _ONE | {"per": _UNITS},
    "only with another unit": _UNITS | {"max": 0, "unless": _UNITS},
    "each unit three times": {"each": True, "max": Blank(3)},
    "each option once": _GROUPS | {"count": "options", "each": True} | _ONE,
    "points allowance": _GROUPS | {"count": "option-points", "scope": "unit", "max": Blank(50)},
    "option that needs another": _OPTIONS | {"scope": "unit", "max": 0, "unless": _OPTIONS},
    "one for every five models": _OPTIONS
    | {"count": "options", "scope": "unit", **_ONE, "per": {"count": "models", "every": Blank(5)}},
    "share for one unit": {"count": "points", "scope": "unit", "max_percent": Blank(25)},
}


def fitted(value: object, category: str | None, taken_codes: Container[str]) -> object:
    """Return a skeleton, or a part of one, with this category and codes that are still free."""
    if isinstance(value, list):
        return [fitted(item, category, taken_codes) for item in value]
    if not isinstance(value, dict):
        return Blank(category) if value is _CATEGORY and category else value
    data = {key: fitted(item, category, taken_codes) for key, item in value.items()}
    if isinstance(code := data.get("code"), Blank) and code.default in taken_codes:
        number = next(n for n in count(2) if f"{code.default}-{n}" not in taken_codes)
        name = f"{value['name'].default} {number}"
        data |= {"code": Blank(f"{code.default}-{number}"), "name": Blank(name)}
    return data


def new_detachment(code: str) -> Data:
    return {"type": code, "units": Blank([], is_end=True)}


def new_list(catalogue: Catalogue) -> Data:
    first = catalogue.detachment_types[0].code
    return SKELETONS[ArmyList] | {
        "catalogue": catalogue.code,
        "catalogue_version": catalogue.version,
        "detachments": [new_detachment(first)] if first else [],
    }


def whole_file(data: object, style: Style) -> tuple[str, str]:
    """Return a new file as plain text and as a snippet."""
    return style.write(data, ""), style.snippet(data, "")


def first_value(key: Key, at_least: int = 0) -> object:
    """Return a value that the key accepts, where there is a natural one."""
    spec = key.spec
    match spec:
        case Integer():
            usual = key.default if isinstance(key.default, int) else 1
            return Blank(min(max(usual, spec.low, at_least), spec.high))
        case Boolean():
            return Blank(True, ("true", "false"))
        case Choice():
            return Blank(spec.values[0], spec.values)
        case ListOf(item=RecordOf() as item) if spec.fewest:
            return [SKELETONS[item.cls]]
        case ListOf():
            return Blank([])
        case Counts() | RecordOf():
            return Blank({})
    return Blank("")
