"""A table's rows as statements about units, groups and options."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from muster.errors import CannotCheck
from muster.project.paths import shown
from muster.rules.diagnostics import Note
from muster.tables.cells import BadCell, Value, size_in, text_in, value_in
from muster.tables.columns import (
    ALL,
    CATEGORY,
    HEADINGS_WITHIN,
    KEYS,
    NEW,
    RECORD,
    RETIRED,
    VALUES,
    WHICH,
    Kind,
    are_headings,
    known_columns,
)
from muster.tables.files import Line, TableFile, Worksheet
from muster.tables.record import was_exported
from muster.wording import listing, quote

Size = tuple[int, int]
"""The fewest and the most models that a `models` cell names."""

_MISREAD_MARK = BOM_UTF8.decode("cp1252")
_SPLIT_NUMBER = re.compile(r"(?:[1-9],\d{3}|[1-9]\d,\d00)(?!\d)")
"""Such as 1,200 or 12,500. Nothing costs 35,120, so that is a price and perhaps a page."""
_SAYING_NOTHING = {"catalogue", "group", CATEGORY, RECORD}
"""A row that fills in only these is a title."""
_GIVING = {*VALUES, "models"}
_ALLOWED = {kind: {*keys, "status"} for kind, keys in KEYS.items()}
_ALLOWED["unit"].add("models")
_MOST_NAMED = 8


class Target(NamedTuple):
    """What a row is about: a code or a name in each column, or nothing for any."""

    kind: Kind
    catalogue: str
    unit: str
    group: str = ""
    option: str = ""

    def is_narrower_than(self, other: "Target") -> bool:
        """Whether it fills in every column that the other does, and more."""
        mine, theirs = ({at for at, cell in enumerate(cells) if cell} for cells in (self, other))
        return mine > theirs


class Row(Struct, eq=False):
    index: int
    """Its position among the rows of all the tables that were read together."""
    sheet: "Sheet"
    line: Line
    cells: dict[str, str]
    """The filled cells, by column."""
    targets: tuple[Target, ...] = ()
    """Two for a row that is found by its name alone, which may be a unit's or an option's."""
    values: dict[str, Value] = {}
    size: Size | None = None
    above: dict[str, str] = {}
    """What its first cells, which are empty, would hold if they meant "the same as above"."""
    exported: dict[str, Value] | None = None
    """What an export wrote in this row, if only the edits since then are to be applied."""
    only_overrides: bool = False
    """Whether it counts only against another row, as an exception to a table being applied."""
    heading: str = ""
    """The subheading that it stands under, or else its sheet's title. `apply` fills it in."""
    may_be_title: bool = False
    """Whether it is a title or a subheading, unless it turns out to match something."""
    flaws: list[str] = []
    """Why the row can't be used. It still keeps broader rows off what it is about."""

    @property
    def file(self) -> TableFile:
        return self.sheet.file

    @property
    def status(self) -> Value | None:
        return self.values.get("status")

    @property
    def label(self) -> str:
        return self.sheet.label(self.line.number)

    @property
    def text(self) -> str:
        return " ".join(self.cells.values())

    def label_from(self, other: "Row") -> str:
        """Return the label, with the file's name unless the other row is in the same file."""
        is_near = other.file is self.file
        return self.label if is_near else f"{self.label} of {os.path.basename(self.file.path)}"

    def note(self, message: str) -> Note:
        return Note(message, self.line.start, self.line.end, self.file)

    def is_edited(self, key: str) -> bool:
        """Whether a person gave the value, and not an export."""
        return key not in self.values or not self.had(key, self.values[key])

    def had(self, key: str, value: Value) -> bool:
        """Whether an export wrote this value in the row."""
        exported = (self.exported or {}).get(key)
        return value == () if exported is None else was_exported(value, exported)


def read_rows(file: TableFile, rows: list[Row]) -> list[Note]:
    """Add a file's rows to `rows`, and return a note on each part that was passed over."""
    notes, rows_before = list(file.notes), len(rows)
    sheets = []
    for worksheet in file.sheets:
        lines = enumerate(worksheet.lines[:HEADINGS_WITHIN])
        position = next((at for at, line in lines if are_headings(line.cells)), None)
        if position is None:
            message = f"The sheet {quote(worksheet.title)} has no headings, and is ignored."
            notes.append(Note(message, 0, 0, file))
        else:
            sheets.append(Sheet(file, worksheet, position))
    if not sheets:
        raise CannotCheck(f"{shown(file.path)}: {_why_no_headings(file)}")
    for sheet in sheets:
        sheet.read(rows)
        for message in sheet.passed_over():
            if all(note.message != message for note in notes):
                notes.append(Note(message, sheet.headings.start, sheet.headings.end, file))
    if len(rows) == rows_before:
        notes.append(Note("This table has headings, but no rows.", 0, 0, file))
    return notes


class Sheet:
    """A worksheet whose headings have been found."""

    def __init__(self, file: TableFile, worksheet: Worksheet, position: int) -> None:
        self.file, self.worksheet = file, worksheet
        self.headings = worksheet.lines[position]
        self._before, self._after = worksheet.lines[:position], worksheet.lines[position + 1 :]
        above = (cell for line in self._before for cell in line.cells)
        self.title = " ".join([worksheet.name, *above]).strip()
        """All the text that stands over the rows."""
        self._headed = {at for at, heading in enumerate(self.headings.cells) if heading.strip()}
        self._unheaded: set[int] = set()
        self._other_statuses: dict[str, None] = {}
        if "".join(self.headings.cells).startswith(_MISREAD_MARK):
            raise CannotCheck(
                f"{shown(file.path)}: This table was opened as Windows-1252 and saved again, which "
                "garbled its first heading and its accents. Open the original as UTF-8."
            )
        known = known_columns(self.headings.cells)
        self._columns = [known.get(at) for at in range(len(self.headings.cells))]
        self.positions: dict[str, int] = {}
        for at, column in known.items():
            if (first := self.positions.setdefault(column, at)) != at:
                both = listing(quote(self.headings.cells[place].strip()) for place in (first, at))
                raise CannotCheck(
                    f"{shown(file.path)}: Two columns of {self.label(self.headings.number)} are "
                    f"headed {both}, which mean the same. Rename the one that doesn't count."
                )

    def label(self, numbers: object, several: bool = False) -> str:
        return _label(self.worksheet, numbers, several)

    def read(self, rows: list[Row]) -> None:
        for line in self._before:
            row = Row(len(rows), self, line, self._cells(line))
            _interpret(row)
            # Sorting a sheet with its headings leaves rows above them.
            if row.targets and row.values:
                row.may_be_title = bool(row.flaws) or len(row.cells) <= 2
                row.flaws = ["This row is above the headings. Move the headings to the top."]
                rows.append(row)
        above: dict[str, str] = {}
        for line in self._after:
            if line.cells == self.headings.cells:
                continue  # They are repeated on a new page.
            row = Row(len(rows), self, line, self._cells(line))
            if not self.worksheet.is_price_list:
                row.above = _inherited(row.cells, above)
                above = row.above | row.cells
            if not row.cells.keys() <= _SAYING_NOTHING:
                _interpret(row)
            if flaw := line.flaw or self._misplaced_cells(row):
                row.flaws = [flaw]
            elif len(row.cells) == 1 and not row.flaws:
                row.may_be_title = not re.search(r"\d", row.text)
            if row.targets or row.flaws:
                rows.append(row)

    def passed_over(self) -> Iterator[str]:
        if letters := list(map(_letter, sorted(self._unheaded))):
            title = self.worksheet.title
            where = f" of the sheet {quote(title)}" if title else ""
            which = f"column{'s' * (len(letters) > 1)} {listing(letters)}{where}"
            yield f"The values in {which} have no heading, and are ignored."
        others = sorted(self._headed.difference(self.positions.values()))
        if names := list(dict.fromkeys(quote(self.headings.cells[at].strip()) for at in others)):
            subject = "columns {} are" if len(names) > 1 else "column {} is"
            yield f"The {subject.format(listing(names))} ignored."
        if CATEGORY in self.positions:
            yield 'The column "category" counts only for new units; "categories" is for all.'
        if self._other_statuses:
            words = listing(map(quote, self._other_statuses), "or", _MOST_NAMED)
            yield f'A status of {words} says nothing; only "new" and "retired" do.'

    def _cells(self, line: Line) -> dict[str, str]:
        cells = {
            column: text
            for column, cell in zip(self._columns, line.cells, strict=False)
            if cell and column and (text := text_in(cell))
        }
        if "status" in cells and cells["status"].lower() not in (NEW, RETIRED):
            self._other_statuses[cells.pop("status")] = None
        return cells

    def _misplaced_cells(self, row: Row) -> str | None:
        """Say how the row's text has missed its columns, if it has."""
        cells = row.line.cells
        if len(row.cells) > 1 and len(cells) <= len(self.positions) and None not in self._columns:
            return None  # The usual case: every cell is under a known heading.
        filled = {at: cell.strip() for at, cell in enumerate(cells) if cell.strip()}
        if len(filled) == 1 and self._is_whole_row(*filled.values()):
            return "This whole row is in one cell. Separate its cells as the headings are."
        if self.worksheet.comma_separated:
            if max(filled, default=0) >= len(self.headings.cells):
                return (
                    "This row has more cells than there are headings. "
                    "Put quotation marks around a name or number that has a comma."
                )
            if number := self._split_price(row):
                price, rest = number.split(",")
                return (
                    f"{quote(number)} could be {price + rest} points, or {price} points with "
                    f'"{rest}" in the next column. Write {price + rest}, or {price},"{rest}".'
                )
        strays = {at: text for at, text in filled.items() if at not in self._headed}
        has_number = any(text[0].isdigit() for text in strays.values())
        if strays and not (row.values or row.flaws) and (row.targets or has_number):
            at, text = next(iter(strays.items()))
            return (
                f"This row has {quote(text)} in column {_letter(at)}, which has no "
                "heading, and no other value. Move it under its heading."
            )
        self._unheaded.update(strays)
        return None

    def _is_whole_row(self, text: str) -> bool:
        """Whether another separator would part the text into cells that reach the values."""
        first_value = min(self.positions.get(column, len(text)) for column in VALUES[1:])
        return any(
            len(parts) >= len(self.headings.cells)
            or (len(parts) > first_value and re.search(r"\d", "".join(parts[1:])))
            for parts in map(text.split, ";,\t")
            if len(parts) > 1
        )

    def _split_price(self, row: Row) -> str | None:
        """Return a price such as 1,200, whose comma has pushed its end into an ignored column."""
        for column in ("points", "points_per_model"):
            if column in row.cells and (at := self.positions[column]) + 1 < len(row.line.cells):
                found = _SPLIT_NUMBER.match(",".join(row.line.cells[at : at + 2]))
                if found and at + 1 not in self.positions.values():
                    text = self.file.text.content[row.line.start : row.line.end]
                    return found[0] if found[0] in text else None
        return None


def _inherited(cells: dict[str, str], above: dict[str, str]) -> dict[str, str]:
    """Return the cells of the row above that stand over this row's first, empty cells."""
    inherited = {}
    for column in WHICH[:-1]:
        if column in cells:
            break
        if above.get(column, ALL) != ALL:
            inherited[column] = above[column]
    return inherited


def _interpret(row: Row) -> None:
    """Fill in what the row is about, and the values that it gives."""
    targets = _targets(row)
    if not targets:
        row.flaws.append("This row has values, but names no unit or option.")
        return
    given = {column: text for column, text in row.cells.items() if column in _GIVING}
    if len(targets) > 1:
        del given["name"]
    fitting = [target for target in targets if not _misfit(target.kind, given)]
    if not fitting:
        kind = targets[0].kind
        row.flaws.append(
            f"This row is about {'an' if kind == 'option' else 'a'} {kind}, which has no "
            f'"{_misfit(kind, given)}". Leave that cell empty'
            + (", or name the option." if kind == "group" else ".")
        )
        return
    row.targets = tuple(
        target for target in fitting if not (target.kind == "unit" and target.group)
    )
    if status := given.pop("status", "").lower():
        row.values["status"] = status
    for column, text in given.items():
        try:
            if column == "models":
                row.size = size_in(text)
            elif status != RETIRED:
                row.values[column] = value_in(column, text)
        except BadCell as why:
            row.flaws.append(f'"{column}" is {quote(text)}, {why}.')
            row.values[column] = text
    if not row.targets:
        row.flaws.append("This row is about a unit, which is in no group. Leave that cell empty.")


def _targets(row: Row) -> list[Target]:
    cells = row.cells
    catalogue, unit, group, option = (
        "" if (cell := cells.get(column, "")) == ALL else cell for column in WHICH
    )
    if "option" in cells:
        return [Target("option", catalogue, unit, group, option)]
    # Beside a group, a name is an option's, unless the table has other ways to say so.
    may_be_group = "group" in cells and "points" not in cells and "per_model" not in cells
    renames_group = may_be_group and ("min" in cells or "option" in row.sheet.positions)
    if "name" in cells and not unit and not renames_group:
        name = cells["name"]
        return [
            Target("option", catalogue, "", group, name),
            Target("unit", catalogue, name, group),
        ]
    if group or (may_be_group and not cells.keys().isdisjoint(("min", "max"))):
        return [Target("group", catalogue, unit, group)]
    return [Target("unit", catalogue, unit)] if "unit" in cells else []


def _misfit(kind: Kind, given: dict[str, str]) -> str | None:
    """Return a column that things of this kind don't have."""
    return min(given.keys() - _ALLOWED[kind], default=None)


def _letter(position: int) -> str:
    """Return a column's name in a spreadsheet."""
    before, last = divmod(position, 26)
    return (_letter(before - 1) if before else "") + chr(ord("A") + last)


def _label(sheet: Worksheet, numbers: object, several: bool = False) -> str:
    noun = ("line" if sheet.is_price_list else "row") + "s" * several
    return f"{noun} {numbers}" + (f" on the sheet {quote(sheet.title)}" if sheet.title else "")


def _why_no_headings(file: TableFile) -> str:
    lines = [(sheet, line) for sheet in file.sheets for line in sheet.lines[:HEADINGS_WITHIN]]
    if not lines:
        return "This table is empty."
    sheet, line = max(lines, key=lambda placed: len(known_columns(placed[1].cells)))
    cells = listing((quote(cell.strip()) for cell in line.cells if cell.strip()), most=_MOST_NAMED)
    return (
        f"Found no usable headings; {_label(sheet, line.number)} has {cells}. "
        'A table needs a column headed "unit", "option" or "name", and one with values, such as '
        f'"points", in its first {HEADINGS_WITHIN} rows.'
    )
