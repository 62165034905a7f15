"""Catalogues as a table that says exactly what they hold."""

import csv
import io
import os
from collections.abc import Iterable, Iterator, Sequence

from muster.errors import CannotCheck
from muster.model.catalogue import Catalogue, Option, Unit
from muster.project.linking import Chosen, without_archived
from muster.project.paths import shown
from muster.project.source import Source
from muster.project.writing import write_atomically
from muster.rules.lookup import distinct_groups
from muster.tables.apply import TablePlan, read_table
from muster.tables.cells import Value, guarded, text_in
from muster.tables.columns import ALL, KEYS, RECORD, WHICH, known_columns
from muster.tables.files import LARGEST_FILE, MIB, MOST_ROWS, TableFile
from muster.tables.record import VALUE_COLUMNS, is_unedited, record_of
from muster.tables.workbook import has_annotations
from muster.tables.workbook_writing import Cell, write_workbook
from muster.wording import Progress, plural, quote

_HEADINGS = (*WHICH, *VALUE_COLUMNS, RECORD)


class WouldLoseWork(CannotCheck):
    """The file that an export would replace holds something that the catalogues don't."""


class TableExport:
    """The catalogues are read at once. Writing is slower, and may be left to another thread."""

    def __init__(
        self, chosen: Chosen, path: str, progress: Progress = lambda task: None, force: bool = False
    ) -> None:
        self._path, self._progress = path, progress
        self._as_workbook = _is_workbook(path)
        self._rows: list[dict[str, Value]] = []
        seen: dict[str, Source] = {}
        for linker, source in chosen:
            progress(f"Reading catalogue {len(seen) + 1} of {len(chosen)}")
            catalogue = source.required_catalogue
            first = seen.setdefault(catalogue.code, source)
            if first is source:
                self._rows += _rows_of(catalogue)
            elif first.required_catalogue.units != catalogue.units:
                raise CannotCheck(
                    f"{shown(first.path)} and {shown(source.path)} differ, but both have the code "
                    f"{quote(catalogue.code)}, so a table can't tell them apart. "
                    "Export one at a time."
                )
            linker.project.release_if_large(catalogue.code)
        self._extent = f"{plural(len(self._rows), 'row')} for {plural(len(seen), 'catalogue')}"
        if not force and os.path.isfile(path) and (work := _work_in(path, chosen)):
            raise WouldLoseWork(f"{shown(path)} {work}, so it was left alone.")

    def write(self) -> str:
        """Write the file, and return a sentence that says so."""
        self._progress(f"Writing {self._extent}")
        write_atomically(self._path, _table_bytes(self._rows, self._as_workbook))
        return f"Wrote {self._extent} to {shown(self._path)}."


def _is_workbook(path: str) -> bool:
    ending = os.path.splitext(path)[1].lower()
    if ending not in (".csv", ".xlsx"):
        raise CannotCheck(f"A table's name ends in .csv or .xlsx, unlike {os.path.basename(path)}.")
    return ending == ".xlsx"


def _work_in(path: str, chosen: Chosen) -> str | None:
    """Say what would be lost with a file, or return None for an export that has done its job."""
    if not os.path.getsize(path):
        return None
    try:
        file = TableFile(path)
        headings, *lines = file.sheets[0].lines
    except (CannotCheck, IndexError, ValueError):
        return "exists and is no export"
    columns = known_columns(headings.cells)
    if RECORD not in columns.values() and headings.cells != list(_HEADINGS[:-1]):
        return "exists and is no export"
    rows = [
        {columns.get(at, ""): text for at, cell in enumerate(line.cells) if (text := text_in(cell))}
        for line in lines
    ]
    if len(file.sheets) > 1 or file.has_hidden_sheets or any("" in row for row in rows):
        return "has sheets or columns that an export doesn't"
    if file.is_workbook and has_annotations(file.data):
        return "has comments, charts or pictures"
    if all(map(is_unedited, rows)):
        return None
    # Its edits may be about catalogues other than those that are now exported.
    linkers = dict.fromkeys(linker for linker, _ in chosen)
    others, _ = without_archived(
        [(linker, source) for linker in linkers for source in linker.catalogues()]
    )
    try:
        plan = TablePlan(read_table(path, chosen), list(dict.fromkeys([*chosen, *others])))
    except CannotCheck:
        return "has edits that may not have been applied"
    return "has edits that haven't been applied" if plan.updates or plan.refusals else None


def _rows_of(catalogue: Catalogue) -> Iterator[dict[str, Value]]:
    """Give each unit with the options whose copies differ, then once each those that agree."""
    variants: dict[str, set[Option]] = {}
    for group in distinct_groups(catalogue.units):
        for option in group.options:
            variants.setdefault(option.code, set()).add(option)
    for unit in catalogue.units:
        place = {"catalogue": catalogue.code, "unit": unit.code}
        yield _row(place, unit)
        for group in unit.option_groups:
            for option in group.options:
                if len(variants[option.code]) > 1:
                    yield _row(place | {"group": group.code, "option": option.code}, option)
    for code, (option, *others) in variants.items():
        if not others:
            # With no group, so that any row which adds a unit to this one is narrower.
            yield _row({"catalogue": catalogue.code, "unit": ALL, "option": code}, option)


def _row(place: dict[str, str], item: Unit | Option) -> dict[str, Value]:
    keys = KEYS["unit" if isinstance(item, Unit) else "option"]
    row: dict[str, Value] = {**place, **{key: getattr(item, key) for key in keys}}
    # A name may hold these two, but a workbook may not. An empty cell says nothing of the name.
    row["name"] = "" if "\ufffe" in item.name or "\uffff" in item.name else item.name.strip()
    row = {column: value for column, value in row.items() if value not in ("", ())}
    return row | {RECORD: record_of(row)}


def _table_bytes(rows: list[dict[str, Value]], as_workbook: bool) -> bytes:
    too_large = CannotCheck(
        f"The table would pass the limit of {MOST_ROWS:,} rows or {LARGEST_FILE // MIB} MiB. "
        "Export fewer catalogues at a time."
    )
    if len(rows) >= MOST_ROWS:
        raise too_large
    cells = ([_cell(row.get(column), not as_workbook) for column in _HEADINGS] for row in rows)
    data = (write_workbook if as_workbook else _csv)([_HEADINGS, *cells])
    if len(data) > LARGEST_FILE:
        raise too_large
    return data


def _cell(value: Value | None, in_csv: bool) -> Cell:
    if isinstance(value, tuple):
        value = ", ".join(value)
    if isinstance(value, bool) and in_csv:
        return "TRUE" if value else "FALSE"
    return guarded(value, in_csv) if isinstance(value, str) else value


def _csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    output = io.StringIO()
    plain, quoting = csv.writer(output), csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        # LibreOffice splits at semicolons too, unless they are in quotation marks.
        (quoting if ";" in str(row[_HEADINGS.index("name")]) else plain).writerow(row)
    return output.getvalue().encode("utf-8-sig")  # Excel needs the mark to see that it is UTF-8.
