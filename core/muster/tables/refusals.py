"""The rows that can't be applied, and how they are told to the user."""

import re
from collections.abc import Sequence
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from muster.project.paths import shown
from muster.tables.rows import Row, Sheet
from muster.wording import listing, plural

_LONG_REFUSAL = 10
_ABOUT_COLUMNS = re.compile(r'column|as the catalogue|(?:under|its) "')


class Cause(StrEnum):
    """Why rows are refused. Each ends a heading that starts with their number."""

    UNMATCHED = "with nothing to match"
    UNUSABLE = "with a value that can't be used"
    UNCLEAR = "with two meanings"
    DISPUTED = "at odds with other rows"
    ILLEGAL = "that would break a catalogue"


class Refusal(NamedTuple):
    row: Row
    cause: Cause
    reason: str


def held_back(row: Row, other: Row) -> Refusal:
    reason = f"This can't be applied without {other.label_from(row)}, which is left out."
    return Refusal(row, Cause.DISPUTED, reason)


def one_cause_each(refusals: Sequence[Refusal]) -> list[Refusal]:
    """Put the refusals in the table's order. A row's later causes mostly follow from its first."""
    first: dict[Row, Refusal] = {}
    for refusal in refusals:
        first.setdefault(refusal.row, refusal)
    kept = (
        refusal
        for refusal in refusals
        if refusal is first[refusal.row] or refusal.cause is Cause.UNUSABLE
    )
    return sorted(dict.fromkeys(kept), key=lambda refusal: refusal.row.index)


def refusal_lines(refusals: Sequence[Refusal]) -> list[str]:
    """Name each refused row, and say what advice about columns means for a price list."""
    listed = (reason for row, _, reason in refusals if row.sheet.worksheet.is_price_list)
    advice = "A price list has no columns, so move a line that needs one to a .csv table."
    return _reasons(refusals) + [advice] * any(map(_ABOUT_COLUMNS.search, listed))


def _reasons(refusals: Sequence[Refusal]) -> list[str]:
    """Many are grouped by cause, with each reason given once."""
    if len(refusals) <= _LONG_REFUSAL:
        return [f"{place_of([row])}: {reason}" for row, _, reason in refusals]
    lines = []
    for cause in Cause:
        by_reason: dict[tuple[str, Sheet], list[Row]] = {}
        for row, _, reason in (refusal for refusal in refusals if refusal.cause is cause):
            by_reason.setdefault((reason, row.sheet), []).append(row)
        if by_reason:
            lines.append(f"{plural(len(set().union(*by_reason.values())), 'row')} {cause}:")
            lines += (f"  {place_of(rows)}: {reason}" for (reason, _), rows in by_reason.items())
    return lines


def place_of(rows: Sequence[Row]) -> str:
    """Name rows of one sheet, as in "prices.csv, rows 2 to 9 and 14"."""
    numbers: list[str] = []
    for _, run in groupby(enumerate(rows), lambda placed: placed[1].line.number - placed[0]):
        found = [str(row.line.number) for _, row in run]
        numbers += found if len(found) < 3 else [f"{found[0]} to {found[-1]}"]
    label = rows[0].sheet.label(listing(numbers), several=len(rows) > 1)
    return f"{shown(rows[0].file.path)}, {label}"
