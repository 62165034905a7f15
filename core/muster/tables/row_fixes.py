"""The editor's work on rows: quick fixes for one that matches nothing, and following a rename."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from muster.errors import Refused
from muster.project.linking import Chosen, Linker
from muster.project.source import Buffer, Source
from muster.project.writing import Patch
from muster.reading.document import BYTE_ORDER_MARK
from muster.rules.diagnostics import Diagnostic
from muster.rules.feature_rules import TABLE_UNMATCHED
from muster.rules.fix import value_at
from muster.syntax.text import LINE_BREAK, Edit, apply_edits
from muster.syntax.tree import Path
from muster.tables.adding import target_to_add, what_it_lacks
from muster.tables.apply import TablePlan
from muster.tables.check import TableComparison, Tables
from muster.tables.columns import NEW, RECORD, WHICH
from muster.tables.files import TableFile
from muster.tables.naming import stands_for
from muster.tables.record import carried_over
from muster.tables.rows import Row
from muster.tables.unmatched import Miss
from muster.wording import quote


class RowFix(NamedTuple):
    title: str
    patches: Callable[[], list[Patch]]
    """Raises `Refused`. It is called late, since an editor asks for fixes at every cursor move."""


def row_fixes(tables: Tables, chosen: Chosen, file: TableFile, fault: Diagnostic) -> list[RowFix]:
    """Return the fixes for a fault that `tables.faults` last gave, the likeliest first."""
    misses = {row: miss for row, _, miss in tables.reported if miss}
    row = next((row for row in misses if row.file is file and row.line.start == fault.start), None)
    if fault.rule is not TABLE_UNMATCHED or row is None:
        return []
    miss, respellings = misses[row], []
    for word in miss.near(row) if is_editable(file) else ():
        patches = partial(_patches, {file: _cell_edits(row, {miss.column: word})})
        title = f"Change {quote(row.cells[miss.column])} to {quote(word)}"
        respellings.append(RowFix(title, patches))
    additions = list(_additions(misses, chosen, row))
    return additions + respellings if row.status == NEW else respellings + additions


def _additions(misses: dict[Row, Miss], chosen: Chosen, row: Row) -> Iterator[RowFix]:
    target, column = target_to_add(row), misses[row].column
    if column == "catalogue" or (column != "models" and what_it_lacks(row, misses[row])):
        return
    if target.kind == "unit":
        # A unit's other sizes, and its options, come with it.
        rows = [other for other in misses if target_to_add(other)[1:3] == target[1:3]]
        for linker, source in chosen:
            catalogue = source.loaded_catalogue
            if catalogue and (not target.catalogue or stands_for(target.catalogue, catalogue)):
                patches = partial(_added, rows, [(linker, source)])
                yield RowFix(f"Add it to {quote(catalogue.name)}", patches)
    elif column != "unit" and (target.unit or column != "group"):
        where = quote(target.unit) if target.unit else f"every group {quote(target.group)}"
        yield RowFix(f"Add it to {where}", partial(_added, [row], chosen))


def _added(rows: list[Row], chosen: Chosen) -> list[Patch]:
    new = [
        replace(row, index=index, values=row.values | {"status": NEW})
        for index, row in enumerate(rows)
    ]
    plan = TablePlan(Tables.of_rows(new), chosen)
    if plan.refusals:
        raise Refused("\n".join(plan.refusal_lines()))
    return [update.patch for update in plan.updates]


def is_editable(file: TableFile) -> bool:
    """Whether an editor opens the file with the text that Muster read."""
    with suppress(UnicodeDecodeError):
        file.data.decode()
        return not file.is_workbook
    return False


def renamed_in_tables(
    linker: Linker, renamed: Mapping[Source, Collection[Path]], new: str, tables: Tables | None
) -> tuple[list[Patch], list[TableFile]]:
    """Return the patches that keep rows on a code that changes, and the files that can't take one.

    `renamed` has the paths of the codes that change in each catalogue.
    """
    places = ((source, path) for source, paths in renamed.items() for path in paths)
    source, path = next((place for place in places if _keys(place[1]) in _COLUMNS), (None, ()))
    if tables is None or source is None:
        return [], []
    column, old = _COLUMNS[_keys(path)], str(value_at(source.reading.model, path))
    following: dict[Row, None] = {}
    staying: set[Row] = set()
    for source in linker.project.catalogues():
        if comparison := tables.comparison(linker, source):
            for path, row in _mentions(comparison, column, old):
                if path in renamed.get(source, ()):
                    following[row] = None
                else:
                    staying.add(row)
    edits: dict[TableFile, list[Edit]] = {}
    for row in following:
        changes = _cell_edits(row, _renamed_cells(row, column, old, new))
        if row in staying and column != "categories":
            changes = [_twin(row, changes)]
        edits.setdefault(row.file, []).extend(changes)
    left = [file for file in edits if not is_editable(file)]
    return _patches({file: edits[file] for file in edits if file not in left}), left


_COLUMNS: dict[tuple[str, ...], str] = {
    ("code",): "catalogue",
    ("units", "code"): "unit",
    ("units", "categories"): "categories",
    ("units", "option_groups", "code"): "group",
    ("units", "option_groups", "options", "code"): "option",
}


def _keys(path: Path) -> tuple[str, ...]:
    return tuple(step for step in path if isinstance(step, str))


def _mentions(comparison: TableComparison, column: str, code: str) -> Iterator[tuple[Path, Row]]:
    """Give each place where the catalogue has the code, with each row that reaches it by it."""
    catalogue = comparison.catalogue
    for index, unit in enumerate(comparison.units):
        for inner, decision in unit.all_decisions():
            item, categories = ("units", index, *inner), catalogue.units[index].categories
            for row, target in decision.claims:
                if column != "categories":
                    path = (*item[: 2 * WHICH.index(column)], "code")
                    if getattr(target, column) == code == value_at(catalogue, path):
                        yield path, row
                elif code in categories and code in row.cells.get(column, ""):
                    yield (*item, column, categories.index(code)), row


def _renamed_cells(row: Row, column: str, old: str, new: str) -> dict[str, str]:
    if column == "categories":
        cells = {column: re.sub(rf"(?<![\w.-]){re.escape(old)}(?![\w.-])", new, row.cells[column])}
    else:
        cells = {column if row.cells.get(column) == old else "name": new}
    if RECORD in row.cells:
        cells[RECORD] = carried_over(row.cells, row.cells | cells)
    return cells


def _twin(row: Row, changes: list[Edit]) -> Edit:
    """Return an edit that puts a changed copy of the row below it."""
    content, (start, end) = row.file.text.content, (row.line.start, row.line.end)
    moved = [Edit(edit.start - start, edit.end - start, edit.text) for edit in changes]
    newline = LINE_BREAK.search(content)
    return Edit(
        end, end, (newline[0] if newline else "\n") + apply_edits(content[start:end], moved)
    )


def _cell_edits(row: Row, cells: dict[str, str]) -> list[Edit]:
    edits = (
        row.file.cell_edit(row.line, row.sheet.positions[column], cells[column]) for column in cells
    )
    return sorted(filter(None, edits))


def _patches(edits: dict[TableFile, list[Edit]]) -> list[Patch]:
    patches = []
    for file in edits:
        buffer = Buffer(file.path, file.text.content)
        buffer.encoding_fault = BYTE_ORDER_MARK if file.data.startswith(BOM_UTF8) else None
        patches.append(Patch(buffer, sorted(edits[file])))
    return patches
