"""The columns of a table. Tables are kept for years, so none of these may change its meaning."""

from collections.abc import Sequence
from typing import Literal

from muster.wording import fold

Kind = Literal["unit", "option"]

WHICH = ("catalogue", "unit", "group", "option")
"""The columns that say what a row is about."""
KEYS: dict[Kind, tuple[str, ...]] = {
    "unit": ("name", "points", "points_per_model", "min_models", "max_models", "categories"),
    "option": ("name", "points", "per_model", "max"),
}
"""The columns that say what a unit or an option should hold."""
WHAT = tuple(dict.fromkeys(KEYS["unit"] + KEYS["option"]))
COLUMNS = WHICH + WHAT
ALL = "*"
HEADINGS_WITHIN = 50
"""The headings are looked for in this many rows, not counting empty ones."""

_BY_HEADING = {fold(column): column for column in COLUMNS} | {"catalog": "catalogue"}


def known_columns(headings: Sequence[str]) -> dict[int, str]:
    """By their positions."""
    folded = (fold("".join(heading.split())).strip("\ufeff:") for heading in headings)
    return {index: _BY_HEADING[one] for index, one in enumerate(folded) if one in _BY_HEADING}
