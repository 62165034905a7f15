"""Places and violations as players read them, on sheets and in release notes: by name."""

import re
from collections import Counter

from muster.model.army import ArmyList, Detachment, Selection
from muster.model.steps import plain_name
from muster.rules.diagnostics import Finding
from muster.rules.fix import value_at
from muster.rules.lookup import Lookup
from muster.syntax.tree import Path
from muster.wording import quote, shorten


def name_of(part: Detachment | Selection, lookup: Lookup) -> str:
    """Return a selection's or detachment's name, or its code in quotes if it is unknown."""
    if isinstance(part, Selection):
        unit = lookup.units.get(part.unit)
        return plain_name(unit) if unit and unit.name else quote(part.unit)
    kind = lookup.types.get(part.type)
    return part.name or (kind.name if kind and kind.name else quote(part.type))


def place_names(army: ArmyList, lookup: Lookup) -> dict[Path, str]:
    """Return each place's name by its path: `Thane`, or `the 2nd Thane` among several."""
    parts = list(enumerate(army.detachments))
    selections: dict[Path, str] = {
        ("detachments", at, "units", index): name_of(selection, lookup)
        for at, detachment in parts
        for index, selection in enumerate(detachment.units)
    }
    detachments = _numbered({("detachments", at): name_of(part, lookup) for at, part in parts})
    kinds = enumerate(lookup.catalogue.detachment_types)
    types = _numbered({("detachment_types", at): kind.name for at, kind in kinds})
    return detachments | types | _numbered(selections)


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


def with_names(violation: Finding, army: ArmyList, lookup: Lookup, places: dict[Path, str]) -> str:
    """Return the message with a name for each code, and its place if that isn't plain."""
    path, values = violation.path, violation.values
    if path in (("catalogue",), ("catalogue_version",)):
        return violation.message
    unit = lookup.units.get(str(value_at(army, (*path[:4], "unit"))))
    kind = lookup.types.get(str(value_at(army, (*path[:2], "type"))))
    names = {kind.code: kind.name} if kind else {}
    if unit is not None:
        if "option" in values:
            names |= {code: option.name for code, (_, option) in lookup.options(unit).items()}
        names |= {it.code: it.name for it in unit.option_groups if it.code == values.get("group")}

    def named(found: re.Match[str]) -> str:
        entry = lookup.units.get(found[1]) or lookup.types.get(found[1])
        name = names.get(found[1]) or (entry and entry.name)
        return quote(name) if name and found[1] != values.get("category") else found[0]

    # A suggestion is something to type, so it stays a code.
    fact, *suggestion = violation.message.partition("; did you mean")
    message = re.sub(r'"([^"]*)"', named, fact) + "".join(suggestion)
    place = None
    if isinstance(values.get("unit"), int):
        place = places.get(path[:4])
    elif "detachment" in values and len(army.detachments) > 1:
        place = places.get(path[:2])
    if place is None or place in message:
        return message
    return f"{'The ' + place[4:] if place.startswith('the ') else place}: {message}"
