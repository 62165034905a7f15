"""The columns of a table. Tables are kept for years, so none of these may change its meaning."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Literal

from muster.tables.cells import FORMAT_CHANGE
from muster.wording import closest, fold, quote

Kind = Literal["unit", "group", "option"]

WHICH = ("catalogue", "unit", "group", "option")
"""The columns that say what a row is about."""
KEYS: dict[Kind, tuple[str, ...]] = {
    "unit": ("name", "points", "points_per_model", "min_models", "max_models", "categories"),
    "option": ("name", "points", "per_model", "max"),
    "group": ("name", "min", "max"),
}
"""The columns that give a value to the key of the same name."""
UNIT_COLUMNS = ("models", "points_each", "limit")
"""The columns from which a unit's keys, or its constraint, are worked out."""
VALUES = (*dict.fromkeys(chain(*KEYS.values())), *UNIT_COLUMNS, "status")
"""The columns that say what should be."""
CATEGORY = "category"
"""It counts only for a new unit, since it is often a publisher's word, or just the first."""
RECORD = "exported"
ALL, COMMENT = "*", "#"
NEW, RETIRED = "new", "retired"
HEADINGS_WITHIN = 50
"""The headings are looked for in this many rows, not counting empty ones."""

_PROPER = {fold(column): column for column in (*WHICH, *VALUES, CATEGORY, RECORD)}
_PROPER["catalog"] = "catalogue"
_STAND_INS = {
    **dict.fromkeys(("faction", "army"), "catalogue"),
    **dict.fromkeys(("units", "unitname"), "unit"),
    "optionname": "option",
    "size": "models",
    **dict.fromkeys(("cost", "pts", "price", "pointscost"), "points"),
}
_TELLING_WORDS = {
    "points_each": "per model|each",
    "points": "points?|pts?|costs?|prices?",
    "models": "models?|size|quantity|qty|^(count|number|no)(?=.?$)",
    "option": "options?|upgrades?|(war)?gear|equipment|weapons?|items?",
    "catalogue": "army|armies|factions?|book",
}
"""A heading with such a word may well be meant for that column."""
PER_MODEL = re.compile(r"(?i)(?:pts|points|costs?|prices?)? ?(?:(?:per |/ ?)model|\beach$)")


def known_columns(headings: Sequence[str]) -> dict[int, str]:
    """Return the columns that the headings name, by position."""
    texts = (heading.replace(FORMAT_CHANGE, "") for heading in headings)
    words = [fold("".join(text.split())).strip("\ufeff:.") for text in texts]
    present = set(map(_PROPER.get, words))
    known = _PROPER | {word: column for word, column in _STAND_INS.items() if column not in present}
    return {position: known[word] for position, word in enumerate(words) if word in known}


def are_headings(cells: Sequence[str]) -> bool:
    """Whether one cell heads a column that finds things, and another one that adds to it."""
    columns = set(known_columns(cells).values())
    finders = columns & {"unit", "option"} or columns & {"name"} or columns & {"group"}
    return bool(finders) and not (columns - finders).isdisjoint((*VALUES, "group"))


def doubt_of_headings(headings: Sequence[str]) -> str | None:
    """Say why it isn't clear which columns count. Ignoring the wrong one writes wrong values."""
    known, texts = known_columns(headings), [heading.strip() for heading in headings]
    if "".join(texts).startswith("ï»¿"):
        return "This table was opened as Windows-1252 and saved again. Open the original as UTF-8."
    firsts: dict[str, int] = {}
    for at, column in known.items():
        if (first := firsts.setdefault(column, at)) != at:
            both = f"{quote(texts[first])} and {quote(texts[at])}"
            return f"The headings {both} mean the same. Put # before the one that doesn't count."
    absent = [column for column in _PROPER.values() if column not in firsts]
    for text in (text for at, text in enumerate(texts) if at not in known):
        # "# Models" is no comment, but their number.
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|_|^#(?=(?i: *(of )?models)$)", " ", text)
        told = (it for it in _TELLING_WORDS if it in absent or it == "points")
        like = [it for it in told if re.search(rf"(?i)\b({_TELLING_WORDS[it]})\b", words)]
        if not words.startswith(COMMENT) and (near := closest(words, absent) or "".join(like[:1])):
            advice = f'Head the one that counts "{near}", and put # before any other.'
            return f"The heading {quote(text)} could mean {quote(near)}. {advice}"
    return None
