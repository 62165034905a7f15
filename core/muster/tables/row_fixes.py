"""The editor's work on rows: quick fixes for one that matches nothing, and following a rename."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from muster.errors import Refused
from muster.project.linking import Linker
from muster.project.source import Buffer, Source
from muster.project.writing import Patch
from muster.reading.document import BYTE_ORDER_MARK
from muster.reading.patching import CopyPatcher
from muster.rules.diagnostics import Diagnostic
from muster.rules.feature_rules import TABLE_UNMATCHED
from muster.rules.fix import value_at
from muster.syntax.style import Style
from muster.syntax.text import Edit, apply_edits
from muster.syntax.tree import Path
from muster.tables.apply import update
from muster.tables.changes import bundled
from muster.tables.check import Tables
from muster.tables.columns import NEW, RECORD, WHICH
from muster.tables.files import TableFile
from muster.tables.game import Game
from muster.tables.record import carried_over
from muster.tables.refusals import Cause
from muster.tables.resolve import resolve
from muster.tables.statements import Statement, Target
from muster.tables.table import Table, current, known
from muster.wording import quote


class RowFix(NamedTuple):
    title: str
    patches: Callable[[], list[Patch]]
    """Raises `Refused`. It is called late, since an editor asks for fixes at every cursor move."""


def row_fixes(tables: Tables, linker: Linker, table: Table, fault: Diagnostic) -> list[RowFix]:
    """Return the fixes for one of `tables.faults(table)`, the likeliest first."""
    if fault.rule is not TABLE_UNMATCHED:
        return []
    misses = {it.row: it for it in tables.refusals if it.cause is Cause.UNMATCHED}
    row = next(it for it in tables.rows if it.file is table and it.line.start == fault.start)
    column, near = misses[row][-2:] if row in misses else ("", ())
    cell, fixes = column if column in row.cells else "name", []
    for word in near if table.is_editable else ():
        patches = partial(_patches, {table: _cell_edits(row, {cell: word})})
        fixes.append(RowFix(f"Change {quote(row.cells[cell])} to {quote(word)}", patches))
    is_described = row.cells.keys() & {"categories", "category", "group", "models" * (not column)}
    if row not in misses or (is_described and column in ("", "group", row.target.kind)):
        # A new unit's other sizes, and its options, come with it.
        is_unit = row.target.kind == "unit"
        own = {it for it in misses if is_unit and it.target[1:3] == row.target[1:3]}
        add = RowFix("Add it as the table says", partial(_added, tables, linker, own | {row}))
        fixes.insert(0 if row.status else len(fixes), add)
    return fixes


def _added(tables: Tables, linker: Linker, rows: set[Statement]) -> list[Patch]:
    """Return what `apply` would write for these rows, if they said "new"."""
    new = {row: replace(row, values={"status": NEW, **row.values}) for row in rows}
    sources, own = {source.path: source for source in current(linker)}, set(new.values())
    statements, catalogues = [new.get(row, row) for row in tables.rows], known(sources.values())
    _, revisions, refusals, *_ = resolve(statements, catalogues, False, linker.project.root)
    if refusal := next((it for it in refusals if it.row in own), None):
        raise Refused(refusal.reason)
    patches = []
    for path, (catalogue, changes, *_) in revisions.items():
        if chosen := bundled(changes, own.__contains__):
            patches.append(update(catalogue, chosen, sources.get(path), CopyPatcher()).patch)
    return patches


def renamed_in_tables(
    linker: Linker, source: Source, paths: Collection[Path], new: str, tables: Iterable[Table]
) -> tuple[list[Patch], list[TableFile]]:
    """Return the patches that keep rows on a code that changes, and the files that can't take one.

    `paths` are those of the code in the catalogue.
    """
    path = next((it for it in paths if it[0] in ("code", "units")), None)
    rows = [it for table in tables if not table.is_price_list for it in table.read(())[0]]
    if path is None or not rows:
        return [], []
    is_category, old = "categories" in path, str(value_at(source.reading.model, path))
    kind = "unit" if is_category else WHICH[len(path) // 2]
    renamed = {(source.path, it[:2] if is_category else it[:-1]) for it in paths}
    word = re.compile(rf"(?<![\w.-]){re.escape(old)}(?![\w.-])", re.IGNORECASE)
    game, edits = Game(known(current(linker)), (), False), defaultdict[TableFile, list[Edit]](list)
    for row in rows:
        column = "categories" if is_category else kind if kind in row.cells else "name"
        cell, target = row.cells.get(column, ""), row.target._replace(kind=kind)
        if row.target.kind == "name" and kind == "option":
            target = Target(kind, target.catalogue, option=cell)
        if not (word.search(cell) if is_category else cell == getattr(target, kind) == old):
            continue
        found = (it for it in game.find(target) if is_category or it.item.code == old)
        reached = {(it.catalogue.known.path, at) for it in found for at in it.paths()}
        if reached & renamed:
            cells = {column: word.sub(new, cell)}
            if RECORD in row.cells:
                cells[RECORD] = carried_over(row.cells, row.cells | cells)
            changes = _cell_edits(row, cells) if row.file.is_editable else []
            is_shared = reached - renamed and not is_category
            edits[row.file] += [_twin(row, changes)] if is_shared else changes
    left = [file for file in edits if not file.is_editable]
    return _patches({file: edits[file] for file in edits if file not in left}), left


def _twin(row: Statement, changes: list[Edit]) -> Edit:
    """Return an edit that puts a changed copy of the row below it."""
    content, (_, _, start, end) = row.file.text.content, row.line
    moved = [Edit(edit.start - start, edit.end - start, edit.text) for edit in changes]
    return Edit(end, end, Style.of(content).newline + apply_edits(content[start:end], moved))


def _cell_edits(row: Statement, cells: Mapping[str, str]) -> list[Edit]:
    if row.file.is_price_list:
        return [Edit(*row.name_span, text) for text in cells.values()]
    return sorted(row.file.cell_edit(row.line, row.sheet.positions[it], cells[it]) for it in cells)


def _patches(edits: dict[TableFile, list[Edit]]) -> list[Patch]:
    patches = []
    for file in edits:
        buffer = Buffer(file.path, file.text.content)
        buffer.encoding_fault = BYTE_ORDER_MARK if file.data.startswith(BOM_UTF8) else None
        patches.append(Patch(buffer, sorted(edits[file])))
    return patches
