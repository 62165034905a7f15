"""The rows that are left out: as lines of a report, and as a table for a person to mend."""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from muster.project.paths import shown
from muster.tables.cells import FORMAT_CHANGE, UNCALCULATED
from muster.tables.columns import ALL, CATEGORY, RECORD, VALUES, WHICH
from muster.tables.files import csv_text
from muster.tables.statements import Statement
from muster.wording import listing, plural

_LONG_REFUSAL = 10
_WHY = "# why"
_ORDER = dict.fromkeys((*WHICH, "name", "models", *VALUES, CATEGORY, RECORD, _WHY))
_MARKS = str.maketrans(FORMAT_CHANGE + UNCALCULATED, "??")


class Cause(StrEnum):
    """Why rows are left out, in the order of a report. Each ends a heading after their number."""

    UNUSABLE = "with a value that can't be used"
    UNCLEAR = "with two meanings"
    DISPUTED = "at odds with other rows"
    ILLEGAL = "that would break a catalogue"
    UNMATCHED = "with nothing to match"
    UNSURE = "with an unsure price"
    FOLLOWS = "can't be applied without those"


class Refusal(NamedTuple):
    row: Statement
    cause: Cause
    reason: str
    other: Statement | None = None
    """The row that it is at odds with."""
    column: str = ""
    """The column whose cell stands for nothing."""
    near: Sequence[str] = ()
    """What that cell may have meant."""


def refusal_lines(refusals: Sequence[Refusal]) -> list[str]:
    """Give each reason once, with its rows. The rows that only fall with those are counted."""
    rows: dict[Cause, dict[tuple[str, object], list[Statement]]] = defaultdict(dict)
    for row, cause, reason, *_ in refusals:
        rows[cause].setdefault((reason, row.sheet), []).append(row)
    following = sum(map(len, rows.pop(Cause.FOLLOWS, {}).values()))
    is_long, lines = len(refusals) - following > _LONG_REFUSAL, []
    for cause in filter(rows.__contains__, Cause):
        lines += [f"{plural(sum(map(len, rows[cause].values())), 'row')} {cause}:"] * is_long
        lines += (f"{'  ' * is_long}{place_of(it)}: {why}" for (why, _), it in rows[cause].items())
    return lines + [f"{plural(following, 'more row')} {Cause.FOLLOWS}."] * bool(following)


def place_of(rows: Sequence[Statement]) -> str:
    """Name rows of one sheet, as in "prices.csv, rows 2 to 9 and 14"."""
    numbers: list[str] = []
    for _, run in groupby(enumerate(rows), lambda placed: placed[1].line.number - placed[0]):
        found = [str(row.line.number) for _, row in run]
        numbers += found if len(found) < 3 else [f"{found[0]} to {found[-1]}"]
    numbers[_LONG_REFUSAL:] = ["others"] * (len(numbers) > _LONG_REFUSAL)
    return f"{shown(rows[0].file.path)}, {rows[0].sheet.label(listing(numbers), len(rows) > 1)}"


def rest_table(refusals: Sequence[Refusal], exceptions: Sequence[Statement]) -> str:
    """`exceptions` were accepted, but without them a wider row here would undo them."""
    rows, columns = [], {"unit", "points"}
    kept = (Refusal(it, Cause.FOLLOWS, "Keep this exception to a wider row.") for it in exceptions)
    for row, cause, reason, *_ in (*refusals, *kept):
        cells = {column: text.translate(_MARKS) for column, text in row.cells.items()}
        if row.file.is_price_list and "name" in cells and row.target.kind == "option":
            cells["option"] = cells.pop("name")
        if row.file.is_price_list and "option" in cells and "unit" not in cells:
            cells["unit"], reason = ALL, f"{reason} As it stands, this row is for every unit."
        if row.is_misplaced:
            cells["points"] = cells.get("points", "") + "?"
        if cause is Cause.UNMATCHED:  # Room for what a new thing lacks.
            columns |= {"catalogue", "categories" if row.target.kind == "unit" else "group"}
        rows.append(cells | {_WHY: f"{row.label}: {reason}"})
    headings = list(filter(columns.union(*rows).__contains__, _ORDER))
    table = ([row.get(column, "") for column in headings] for row in rows)
    is_number = re.compile("0|[1-9][0-9]{0,8}").fullmatch
    return csv_text([headings, *([int(it) if is_number(it) else it for it in at] for at in table)])
