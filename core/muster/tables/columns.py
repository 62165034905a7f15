"""The columns of a table. Tables are kept for years, so none of these may change its meaning."""

from collections.abc import Sequence
from itertools import chain
from typing import Literal

from muster.wording import fold

Kind = Literal["unit", "group", "option"]

WHICH = ("catalogue", "unit", "group", "option")
"""The columns that say what a row is about."""
KEYS: dict[Kind, tuple[str, ...]] = {
    "unit": ("name", "points", "points_per_model", "min_models", "max_models", "categories"),
    "option": ("name", "points", "per_model", "max"),
    "group": ("name", "min", "max"),
}
"""The columns that give a value to the key of the same name."""
VALUES = (*dict.fromkeys(chain(*KEYS.values())), "status")
"""The columns that say what should be."""
CATEGORY = "category"
"""It counts only for a new unit, since it is often a publisher's word, or just the first."""
RECORD = "exported"
ALL = "*"
NEW, RETIRED = "new", "retired"
HEADINGS_WITHIN = 50
"""The headings are looked for in this many rows, not counting empty ones."""

_PROPER = {fold(column): column for column in (*WHICH, *VALUES, "models", CATEGORY, RECORD)}
_PROPER["catalog"] = "catalogue"
_STAND_INS = {
    **dict.fromkeys(("faction", "army"), "catalogue"),
    **dict.fromkeys(("units", "unitname"), "unit"),
    "optionname": "option",
    "size": "models",
    **dict.fromkeys(("cost", "pts", "price", "pointscost"), "points"),
}


def known_columns(headings: Sequence[str]) -> dict[int, str]:
    """Return the columns that the headings name, by position."""
    words = [fold("".join(heading.split())).strip("\ufeff:.") for heading in headings]
    present = set(map(_PROPER.get, words))
    known = _PROPER | {word: column for word, column in _STAND_INS.items() if column not in present}
    return {position: known[word] for position, word in enumerate(words) if word in known}


def are_headings(cells: Sequence[str]) -> bool:
    """Whether one cell heads a column that finds things, and another a column of values."""
    columns = set(known_columns(cells).values())
    finders = columns & {"unit", "option"} or columns & {"name"} or columns & {"group"}
    return bool(finders) and not (columns - finders).isdisjoint(VALUES)
