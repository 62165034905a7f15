"""Catalogues as a table that says exactly what they hold."""

import os
from collections.abc import Iterator
from contextlib import suppress

from muster.errors import CannotCheck, Refused
from muster.model.catalogue import Catalogue, Option, Unit
from muster.project.linking import Chosen
from muster.project.paths import shown
from muster.project.source import Source
from muster.project.writing import write_atomically
from muster.rules.lookup import distinct_groups
from muster.tables.apply import TablePlan
from muster.tables.cells import Value, guarded
from muster.tables.columns import ALL, KEYS, RECORD, WHICH
from muster.tables.files import LARGEST_FILE, MIB, MOST_ROWS, csv_text
from muster.tables.record import VALUE_COLUMNS, record_of
from muster.tables.statements import only_edits
from muster.tables.table import Table, current
from muster.tables.workbook import has_extras
from muster.tables.workbook_writing import Cell, write_workbook
from muster.wording import plural, quote

_HEADINGS = (*WHICH, *VALUE_COLUMNS, RECORD)


class WouldLoseWork(CannotCheck):
    """The file that an export would replace holds something that the catalogues don't."""


def export_table(chosen: Chosen, path: str, force: bool = False) -> str:
    """Write the table, and return a sentence that says so. Raises `WouldLoseWork`."""
    name, ending = os.path.basename(path), os.path.splitext(path)[1].lower()
    if ending not in (".csv", ".xlsx"):
        raise CannotCheck(f"A table's name ends in .csv or .xlsx, unlike {name}.")
    firsts: dict[str, Source] = {}
    for _, source in chosen:
        first = firsts.setdefault(code := source.required_catalogue.code, source)
        if first.required_catalogue.units != source.required_catalogue.units:
            raise CannotCheck(
                f"{shown(first.path)} and {shown(source.path)} differ, but both have the code "
                f"{quote(code)}, so a table can't tell them apart. Export one at a time."
            )
    is_there = os.path.isfile(path) and os.path.getsize(path)
    if is_there and not force and (work := _work_in(path, chosen)):
        raise WouldLoseWork(f"{shown(path)} {work}, so it was left alone.")
    rows = [row for source in firsts.values() for row in _rows_of(source.required_catalogue)]
    body = ([_cell(row.get(it), ending == ".xlsx") for it in _HEADINGS] for row in rows)
    cells = [_HEADINGS, *body]
    data = write_workbook(cells) if ending == ".xlsx" else csv_text(cells).encode()
    if len(rows) >= MOST_ROWS or len(data) > LARGEST_FILE:
        limit = f"{MOST_ROWS:,} rows or {LARGEST_FILE // MIB} MiB"
        raise CannotCheck(f"The table would pass the limit of {limit}. Export fewer catalogues.")
    write_atomically(path, data)
    extent = f"{plural(len(rows), 'row')} for {plural(len(firsts), 'catalogue')}"
    return f"Wrote {extent} to {shown(path)}."


def _work_in(path: str, chosen: Chosen) -> str | None:
    """Say what would be lost with a file, or return None for an export that has done its job."""
    try:
        rows, _ = (file := Table(path)).read(())
    except CannotCheck:
        rows = []
    if not (rows and rows[0].sheet.is_export):
        return "exists and is no export"
    columns = rows[0].sheet.positions.values()
    is_plain = all(at in columns for row in rows for at, cell in enumerate(row.line.cells) if cell)
    if not is_plain or len(file.sheets[0].lines) != len(rows) + 1:
        return "has notes or columns that an export doesn't"
    if file.is_workbook and has_extras(file.data):
        return "has comments, charts, pictures or other sheets"
    if all(only_edits(row).is_idle and not (row.flaw or row.size) for row in rows):
        return None
    # Its edits may be about catalogues other than those that are now exported.
    others = [(linker, it) for linker in {linker for linker, _ in chosen} for it in current(linker)]
    with suppress(CannotCheck, Refused):
        plan = TablePlan(path, list(dict.fromkeys([*chosen, *others])), False, False, "")
        if not (plan.updates or plan.refusals):
            return None
    return "has edits that haven't been applied"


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


def _cell(value: Value | None, as_workbook: bool) -> Cell:
    cell = ", ".join(value) if isinstance(value, tuple) else value
    return guarded(cell, in_csv=False) if as_workbook and isinstance(cell, str) else cell
