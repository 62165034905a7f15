"""Finding a sheet's headings, and putting each row's cells under them."""

import os
import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from muster.rules.diagnostics import Note
from muster.tables import columns
from muster.tables.cells import FORMAT_CHANGE, UNCALCULATED, text_in
from muster.tables.columns import ALL, CATEGORY, COMMENT, NEW, RECORD, RETIRED, VALUES, WHICH
from muster.tables.damage import SPREADSHEET_ERROR
from muster.tables.files import Line, TableFile, UnreadableTable, Worksheet
from muster.tables.record import VALUE_COLUMNS
from muster.wording import listing, quote

_SPLIT_NUMBER = re.compile(r"(?:[1-9],\d{3}|[1-9]\d,\d00)(?!\d)")
"""Such as 1,200 or 12,500. Nothing costs 35,120, so that is a price and perhaps a page."""
_TEXTS = {*WHICH, "name", "categories", CATEGORY, "status"}


class Sheet(Struct, frozen=True, eq=False):
    """What the rows of one sheet, or of one price list, have in common."""

    file: TableFile
    tab: str = ""
    """Its name, if the file has several."""
    title: str = ""
    """All the text that stands over the headings."""
    first_row: int = 0
    """The number of the row with the headings."""
    positions: Mapping[str, int] = {}
    filled: dict[str, dict[str, None]] = {}
    """The names in each finding column, for which an empty cell could be "the same as above"."""

    @property
    def is_export(self) -> bool:
        return RECORD in self.positions or tuple(self.positions) == (*WHICH, *VALUE_COLUMNS)

    def label(self, numbers: object, several: bool = False) -> str:
        noun = ("line" if self.file.is_price_list else "row") + "s" * several
        return f"{noun} {numbers}" + (f" on the sheet {quote(self.tab)}" if self.tab else "")


class Row(Struct, frozen=True, eq=False):
    sheet: Sheet
    line: Line
    cells: dict[str, str]
    """The filled cells, by column."""
    flaw: str = ""
    """Why the row can't be used, whatever the catalogues hold."""
    doubt: str = ""
    """Why a price list's price is unsure."""
    name_span: tuple[int, int] = (0, 0)
    """Where a price list has the name that the price is for."""
    title: str = ""
    """The title above it, if that may be an army's."""
    is_misplaced: bool = False
    """Whether its cells may be under the wrong headings."""

    @property
    def file(self) -> TableFile:
        return self.sheet.file

    @property
    def file_name(self) -> str:
        return os.path.basename(self.file.path)

    @property
    def label(self) -> str:
        return self.sheet.label(self.line.number)

    def label_from(self, other: "Row") -> str:
        """Return the label, with the file's name unless the other row is in the same file."""
        return self.label if other.file is self.file else f"{self.label} of {self.file_name}"

    def note(self, message: str) -> Note:
        return Note(message, self.line.start, self.line.end, self.file)


def read_rows(file: TableFile) -> tuple[list[Row], list[Note]]:
    """Return a file's rows, and a note on each part that was passed over."""
    rows, notes = list[Row](), {note.message: note for note in file.notes}
    tops = [(sheet, sheet.lines[: columns.HEADINGS_WITHIN]) for sheet in file.sheets]
    firsts = [(sheet, line) for sheet, lines in tops for line in lines]
    if not firsts:
        raise UnreadableTable(file, "This table is empty.")
    if not any(columns.are_headings(line.cells) for _, line in firsts):
        firsts.sort(key=lambda at: (-len(columns.known_columns(at[1].cells)), -len(at[1].cells)))
        sheet, line = firsts[0]
        cells = listing((quote(cell.strip()) for cell in line.cells if cell.strip()), most=8)
        found = f"Found no usable headings; {Sheet(file, sheet.title).label(line.number)} has"
        advice = 'A table needs "unit", "option" or "name", and a value such as "points".'
        reason = f"{found} {cells}. {columns.doubt_of_headings(line.cells) or advice}"
        raise UnreadableTable(file, reason, line)
    for sheet, lines in tops:
        top = next((it for it in lines if columns.are_headings(it.cells)), None)
        messages = [f"The sheet {quote(sheet.title)} has no headings, and is ignored."]
        if top:
            rows += (reader := _SheetReader(file, sheet, top)).rows()
            messages = [*reader.passed_over] if rows else ["This table has headings, but no rows."]
        for message in messages:
            notes.setdefault(message, Note(message, *(top or sheet.lines[0])[2:], file))
    return rows, list(notes.values())


class _SheetReader:
    def __init__(self, file: TableFile, worksheet: Worksheet, line: Line) -> None:
        self._worksheet, self._heading_line = worksheet, line
        self._headings = [heading.replace(FORMAT_CHANGE, "").strip() for heading in line.cells]
        known = columns.known_columns(self._headings)
        self._columns = [known.get(at) for at in range(len(self._headings))]
        above = (cell for it in worksheet.lines[: worksheet.lines.index(line)] for cell in it.cells)
        title = " ".join([worksheet.name, *above]).replace(FORMAT_CHANGE, "").strip()
        self._positions = {column: at for at, column in known.items()}
        self._sheet = Sheet(file, worksheet.title, title, line.number, self._positions)
        if doubt := columns.doubt_of_headings(self._headings):
            raise UnreadableTable(file, f"In {self._sheet.label(line.number)}: {doubt}", line)
        self.passed_over: dict[str, None] = {}
        others = ((at, it) for at, it in enumerate(self._headings) if at not in known)
        self._ignored = {at: name for at, name in others if name and name[0] != COMMENT}
        self._by_model: Line | None = None
        if names := list(map(quote, self._ignored.values())):
            subject = "columns {} are" if len(names) > 1 else "column {} is"
            self.passed_over[f"The {subject.format(listing(names))} ignored."] = None
        if CATEGORY in self._positions:
            self.passed_over[
                'The column "category" counts only for new units; "categories" is for all.'
            ] = None

    def rows(self) -> Iterator[Row]:
        sheet, first = self._sheet, next(at for at, it in enumerate(self._headings) if it)
        for line in self._worksheet.lines:
            start = "".join(line.cells[: first + 1]).strip()
            if line.cells == self._heading_line.cells:  # Each page may repeat them.
                continue
            if start.startswith(COMMENT) and not SPREADSHEET_ERROR.fullmatch(start):
                if self._headings[first].startswith(COMMENT):  # Only that cell may be meant.
                    self.passed_over[f"Row {line.number} starts with #, and is ignored."] = None
                continue
            if not re.search(r"\d", "".join(line.cells)) and columns.are_headings(line.cells):
                reason = f"Row {line.number} has other headings. Make that part a table of its own."
                raise UnreadableTable(sheet.file, reason, line)
            cells = {
                column: text.replace(FORMAT_CHANGE, "") if column in _TEXTS else text
                for column, cell in zip(self._columns, line.cells, strict=False)
                if cell and column and (text := text_in(cell))
            }
            if len(cells) < 2 and any(map(columns.PER_MODEL.search, line.cells)):
                self._by_model = line
            if line.number < sheet.first_row:  # Sorting a sheet whole leaves rows up there.
                if len(cells) > 1:
                    yield Row(sheet, line, cells, "This row is above the headings. Move it.")
                continue
            if cells.get("status", NEW).lower() not in (NEW, RETIRED, UNCALCULATED):
                del cells["status"]
                self.passed_over['A status other than "new" or "retired" says nothing.'] = None
            for column in WHICH[:-1]:
                if cells.get(column, ALL) != ALL:
                    sheet.filled.setdefault(column, {})[cells[column]] = None
            flaw = self._misplaced(line, cells)
            why = flaw or self._untrusted(line, cells)
            yield Row(sheet, line, cells, why, is_misplaced=bool(flaw))

    def _untrusted(self, line: Line, cells: dict[str, str]) -> str:
        """Say which cell may mean, or in a workbook show, something else than it holds."""
        notes = (line.cells[at].strip() for at in self._ignored if at < len(line.cells))
        source = line if any(map(columns.PER_MODEL.fullmatch, notes)) else self._by_model
        if source and "points" in cells and cells.keys().isdisjoint(("group", "option")):
            advice = 'Put it under "points_each", or # before those words.'
            return f"By row {source.number}, this price could be for each model. {advice}"
        for column, text in cells.items() if self._sheet.file.is_workbook else ():
            if text == UNCALCULATED:
                return f'"{column}" is a formula with 0 or no stored result. Type the value.'
            if FORMAT_CHANGE in text:
                parts = listing(map(quote, text.split(FORMAT_CHANGE)))
                return f'"{column}" has {parts} in different formats. Type only the number.'
        return ""

    def _misplaced(self, line: Line, cells: dict[str, str]) -> str:
        """Say how the row's text has missed its columns, if it has."""
        if len(cells) > 1 and len(line.cells) <= len(self._positions) == len(self._columns):
            return ""  # The usual case: every cell is under a known heading.
        filled = {at: cell.strip() for at, cell in enumerate(line.cells) if cell.strip()}
        if len(filled) == 1 and re.search(r"[;,\t]\s*\d+(?![^;,\t])", "".join(filled.values())):
            return "This whole row is in one cell. Separate its cells as the headings are."
        if self._worksheet.comma_separated and max(filled) >= len(self._headings):
            return "This row has more cells than there are headings. Quote a cell with a comma."
        for column, at in self._positions.items() if self._worksheet.comma_separated else ():
            # The comma in a price may have pushed its end into an ignored column.
            is_last = column.startswith("points") and self._columns[at + 1 : at + 2] == [None]
            found = is_last and _SPLIT_NUMBER.match(",".join(line.cells[at : at + 2]))
            if found and found[0] in self._sheet.file.text.content[line.start : line.end]:
                price, rest = found[0].split(",")
                return f'{found[0]} could be {price + rest} points. Write that or {price},"{rest}".'
        for at, text in filled.items():
            if not "".join(self._headings[at : at + 1]):
                where = f"in column {_letter(at)}, which has no heading"
                if cells.keys().isdisjoint(VALUES[1:]) and (cells or text[0].isdigit()):
                    return f"This row has {quote(text)} {where}, and no other value. Move it."
                self.passed_over[f"The values {where}, are ignored."] = None
        return ""


def _letter(position: int) -> str:
    """Return a column's name in a spreadsheet."""
    before, last = divmod(position, 26)
    return (_letter(before - 1) if before else "") + chr(ord("A") + last)
