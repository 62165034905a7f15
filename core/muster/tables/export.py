"""Catalogues as a table that says exactly what they hold."""

import csv
import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from muster.errors import CannotCheck
from muster.model.catalogue import Catalogue, Option, Unit
from muster.project.linking import Chosen
from muster.project.paths import shown
from muster.project.source import Source
from muster.project.writing import write_atomically
from muster.rules.lookup import distinct_groups
from muster.tables.cells import guarded
from muster.tables.columns import ALL, COLUMNS, KEYS, WHAT
from muster.tables.files import LARGEST_FILE, MIB, MOST_ROWS
from muster.wording import Progress, plural, quote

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


class TableExport:
    """The catalogues are read at once. Writing is slower, and may be left to another thread."""

    def __init__(self, chosen: Chosen, path: str, progress: Progress = lambda task: None) -> None:
        self._path, self._progress = path, progress
        self._as_workbook = is_workbook(path)
        self._rows: list[list[Cell]] = []
        seen: dict[str, Source] = {}
        for linker, source in chosen:
            progress(f"Reading catalogue {len(seen) + 1} of {len(chosen)}")
            catalogue = source.required_catalogue
            first = seen.setdefault(catalogue.code, source)
            if first is source:
                self._rows += rows_of(catalogue)
            elif first.required_catalogue.units != catalogue.units:
                raise CannotCheck(
                    f"{shown(first.path)} and {shown(source.path)} differ, but both have the code "
                    f"{quote(catalogue.code)}, so a table can't tell them apart. "
                    "Export one at a time."
                )
            linker.project.release_if_large(catalogue.code)
        self._extent = f"{plural(len(self._rows), 'row')} for {plural(len(seen), 'catalogue')}"

    def write(self) -> str:
        """Says what was written."""
        write_atomically(self._path, table_bytes(self._rows, self._as_workbook, self._progress))
        return f"Wrote {self._extent} to {shown(self._path)}."
