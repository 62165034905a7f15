"""Catalogues as a table that says exactly what they hold."""

import csv
import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from muster.errors import CannotCheck
from muster.model.catalogue import Catalogue, Option, Unit
from muster.rules.lookup import distinct_groups
from muster.tables.cells import guarded
from muster.tables.columns import ALL, COLUMNS, KEYS, WHAT
from muster.tables.files import LARGEST_FILE, MIB, MOST_ROWS

Cell = str | int | bool | None


def is_workbook(path: str) -> bool:
    ending = os.path.splitext(path)[1].lower()
    if ending not in (".csv", ".xlsx"):
        raise CannotCheck(f"A table's name ends in .csv or .xlsx, unlike {os.path.basename(path)}.")
    return ending == ".xlsx"


def rows_of(catalogue: Catalogue) -> Iterator[list[Cell]]:
    """Each unit, with the options whose copies differ; then once each, those whose copies agree."""
    variants: dict[str, set[Option]] = {}
    for group in distinct_groups(catalogue.units):
        for option in group.options:
            variants.setdefault(option.code, set()).add(option)
    for unit in catalogue.units:
        yield [catalogue.code, unit.code, None, None, *_values(unit)]
        for group in unit.option_groups:
            for option in group.options:
                if len(variants[option.code]) > 1:
                    yield [catalogue.code, unit.code, group.code, option.code, *_values(option)]
    for code, (option, *others) in variants.items():
        if not others:
            # With no group, so that any row which adds a unit to this one is narrower.
            yield [catalogue.code, ALL, None, code, *_values(option)]


def _values(item: Unit | Option) -> Iterator[Cell]:
    keys = KEYS["unit" if isinstance(item, Unit) else "option"]
    for column in WHAT:
        value = getattr(item, column) if column in keys else None
        yield ", ".join(value) or None if isinstance(value, tuple) else value


def table_bytes(
    rows: list[list[Cell]], as_workbook: bool, progress: Callable[[str], None]
) -> bytes:
    too_large = CannotCheck(
        f"The table would pass the limit of {MOST_ROWS:,} rows or {LARGEST_FILE // MIB} MiB. "
        "Export fewer catalogues at a time."
    )
    if len(rows) >= MOST_ROWS:
        raise too_large
    if as_workbook:
        from muster.tables.workbook import write_workbook

        cells = ([_for_workbook(cell) for cell in row] for row in rows)
        data = write_workbook([COLUMNS, *cells], progress)
    else:
        data = _csv([COLUMNS, *(list(map(_for_csv, row)) for row in rows)])
    if len(data) > LARGEST_FILE:
        raise too_large
    return data


def _for_workbook(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    # A name may hold these two, but XML may not. The empty cell then says nothing of the name.
    return None if "\ufffe" in cell or "\uffff" in cell else guarded(cell.strip(), False) or None


def _for_csv(cell: Cell) -> Cell:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    return guarded(cell.strip(), True) if isinstance(cell, str) else cell


def _csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    output = io.StringIO()
    plain, quoting = csv.writer(output), csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        # LibreOffice splits at semicolons too, unless they are in quotation marks.
        (quoting if ";" in str(row[COLUMNS.index("name")]) else plain).writerow(row)
    return output.getvalue().encode("utf-8-sig")  # Excel needs the mark to see that it is UTF-8.
