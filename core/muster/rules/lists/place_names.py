"""What a player would call each detachment and selection of a list."""

from collections import Counter

from muster.model.army import ArmyList, Detachment, Selection
from muster.rules.finding import Path
from muster.rules.lookup import Lookup
from muster.wording.words import quote, shorten


def name_of(part: Detachment | Selection, lookup: Lookup) -> str:
    """What the catalogue doesn't have goes by its code, in quotes."""
    if isinstance(part, Selection):
        unit = lookup.units.get(part.unit)
        return unit.name if unit and unit.name else quote(part.unit)
    kind = lookup.types.get(part.type)
    return part.name or (kind.name if kind and kind.name else quote(part.type))


def place_names(army: ArmyList, lookup: Lookup) -> dict[Path, str]:
    """By path: `Thane`, or `the 2nd Thane` if the list has several."""
    parts = list(enumerate(army.detachments))
    selections: dict[Path, str] = {
        ("detachments", at, "units", index): name_of(selection, lookup)
        for at, detachment in parts
        for index, selection in enumerate(detachment.units)
    }
    detachments = _numbered({("detachments", at): name_of(one, lookup) for at, one in parts})
    return detachments | _numbered(selections)


def _numbered(names: dict[Path, str]) -> dict[Path, str]:
    in_all, so_far = Counter(names.values()), Counter[str]()
    numbered = {}
    for path, name in names.items():
        so_far[name] += 1
        ordinal = f"the {_ordinal(so_far[name])} " if in_all[name] > 1 else ""
        numbered[path] = ordinal + shorten(name)
    return numbered


def _ordinal(number: int) -> str:
    last = 0 if number % 100 in (11, 12, 13) else number % 10
    return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(last, "th")
