"""Violations as players read them, on sheets and in release notes: by name and not by code."""

import re

from muster.model.army import ArmyList
from muster.rules.finding import Finding, Path
from muster.rules.fix import value_at
from muster.rules.lookup import Lookup
from muster.wording.words import quote


def with_names(violation: Finding, army: ArmyList, lookup: Lookup, places: dict[Path, str]) -> str:
    """The message with a name for each code that it quotes, saying where if that isn't plain."""
    path, values = violation.path, violation.values
    if path in (("catalogue",), ("catalogue_version",)):
        return violation.message
    unit = lookup.units.get(str(value_at(army, (*path[:4], "unit"))))
    kind = lookup.types.get(str(value_at(army, (*path[:2], "type"))))
    names = {kind.code: kind.name} if kind else {}
    if unit is not None:
        if "option" in values:
            names |= {code: option.name for code, (_, option) in lookup.options(unit).items()}
        names |= {
            one.code: one.name for one in unit.option_groups if one.code == values.get("group")
        }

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
