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
_DIGESTED = ("name", "categories")
_FORMAT = "v1"


def record_of(cells: Mapping[str, Value]) -> str:
    """Return the record of a row that is being exported."""
    entries = (_entry(cells[column]) if column in cells else "" for column in VALUE_COLUMNS)
    return "/".join([_FORMAT, _finding_digest(cells), *entries])


def exported_values(cells: Mapping[str, str]) -> dict[str, Value] | None:
    """Return what was exported in a row, or None if it has no record, or another row's.

    Of a name or categories that were edited, only the digest is known: see `was_exported`.
    """
    if (entries := _entries(cells)) is None:
        return None
    values: dict[str, Value] = {}
    for column, entry in entries.items():
        if column in _DIGESTED:
            value = _value(column, cells.get(column, ""))
            values[column] = value if value and _entry(value) == entry else _Digest(entry)
        elif (value := _value(column, entry)) is not None:
            values[column] = value
    return values


def is_unedited(cells: Mapping[str, str]) -> bool:
    """Tell whether a row says just what was exported in it."""
    exported = exported_values(cells)
    return exported is not None and all(
        column in exported and _value(column, text) == exported[column]
        for column, text in cells.items()
        if column not in (*WHICH, RECORD)
    )


def was_exported(value: Value, exported: Value) -> bool:
    """Tell whether a value is the one that `exported_values` gave."""
    return _entry(value) == (exported if isinstance(exported, _Digest) else _entry(exported))


def carried_over(cells: Mapping[str, str], renamed: Mapping[str, str]) -> str:
    """Return the record for a row whose codes were renamed, which doesn't count as an edit."""
    if (entries := _entries(cells)) is None:
        return cells.get(RECORD, "")
    old, new = (_value("categories", row.get("categories", "")) for row in (cells, renamed))
    if old and new and _entry(old) == entries.get("categories"):
        entries["categories"] = _entry(new)
    recorded = (entries.get(column, "") for column in VALUE_COLUMNS)
    return "/".join([_FORMAT, _finding_digest(renamed), *recorded])


class _Digest(str):
    """Stands for a text that is no longer in its cell."""


def _entries(cells: Mapping[str, str]) -> dict[str, str] | None:
    parts = cells.get(RECORD, "").split("/")
    if len(parts) != len(VALUE_COLUMNS) + 2 or parts[:2] != [_FORMAT, _finding_digest(cells)]:
        return None
    return {column: entry for column, entry in zip(VALUE_COLUMNS, parts[2:], strict=True) if entry}


def _value(column: str, text: str) -> Value | None:
    with suppress(BadCell):
        return value_in(column, text)
    return None


def _entry(value: Value) -> str:
    if isinstance(value, int):
        return str(int(value))
    return _digest(as_seen(value) if isinstance(value, str) else " ".join(value))


def _finding_digest(cells: Mapping[str, Value]) -> str:
    return _digest("/".join([str(cells.get(column, "")) for column in WHICH]))


def _digest(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"
