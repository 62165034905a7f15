"""The record that an export keeps of each row, by which an edited cell is told from the others.

It is a stored format: "v1", a digest of the cells that find the row, and an entry for each value,
with slashes between. It is plain ASCII that no spreadsheet takes for a number or splits, and it
stands in the row, so that it survives sorting and any encoding.
"""

from collections.abc import Mapping
from contextlib import suppress
from zlib import crc32

from muster.tables.cells import BadCell, Value, as_seen, value_in
from muster.tables.columns import RECORD, WHICH

VALUE_COLUMNS = (
    *("name", "points", "points_per_model", "min_models", "max_models"),
    *("categories", "per_model", "max"),
)
_FORMAT = "v1"


def record_of(cells: Mapping[str, Value]) -> str:
    """Return the record of a row that is being exported."""
    entries = (entry(cells.get(column, "")) for column in VALUE_COLUMNS)
    return "/".join([_FORMAT, _finding_digest(cells), *entries])


def entries_of(cells: Mapping[str, str]) -> dict[str, str]:
    """Return the `entry` of each value exported in a row. Another row's record has none."""
    parts = cells.get(RECORD, "").split("/")
    if len(parts) != len(VALUE_COLUMNS) + 2 or parts[:2] != [_FORMAT, _finding_digest(cells)]:
        return {}
    return dict(zip(VALUE_COLUMNS, parts[2:], strict=True))


def carried_over(cells: Mapping[str, str], renamed: Mapping[str, str]) -> str:
    """Return the record for a row whose codes were renamed, which doesn't count as an edit."""
    if not (entries := entries_of(cells)):
        return cells[RECORD]
    with suppress(BadCell):
        old, new = (value_in("categories", row.get("categories", "")) for row in (cells, renamed))
        entries |= {"categories": entry(new)} if entry(old) == entries["categories"] else {}
    return "/".join([_FORMAT, _finding_digest(renamed), *entries.values()])


def entry(value: Value) -> str:
    if isinstance(value, int):
        return str(int(value))
    return _digest(as_seen(value) if isinstance(value, str) else " ".join(value)) if value else ""


def _finding_digest(cells: Mapping[str, Value]) -> str:
    return _digest("/".join([str(cells.get(column, "")) for column in WHICH]))


def _digest(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"
