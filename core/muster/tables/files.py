"""A table's file as rows of text, before any of it has a meaning."""

import codecs
import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from muster.errors import CannotCheck
from muster.project.paths import shown
from muster.project.source import Source
from muster.rules.diagnostics import Note
from muster.syntax.text import Edit, Text
from muster.tables.cells import guarded
from muster.tables.columns import HEADINGS_WITHIN, known_columns
from muster.wording import quote

MIB = 1024 * 1024
LARGEST_FILE = 16 * MIB
LARGEST_UNPACKED = 96 * MIB
MOST_ROWS = 200_000

_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED_EXCEL = b"\xd0\xcf\x11\xe0"
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf_8",
    codecs.BOM_UTF16_LE: "utf_16_le",
    codecs.BOM_UTF16_BE: "utf_16_be",
}


class Line(NamedTuple):
    """A row that isn't empty, with its number in a spreadsheet and its place in the file's text."""

    number: int
    cells: list[str]
    start: int
    end: int
    flaw: str = ""
    """Why a price list's line could be read in two ways."""


class Worksheet(NamedTuple):
    title: str
    """Empty unless the file has several sheets."""
    lines: list[Line]
    comma_separated: bool = False
    is_price_list: bool = False


class TableFile:
    """A table as it is saved, or with the `content` that an editor holds.

    The text of a workbook has a line for each row, so that faults have somewhere to point. Only a
    price list reads `catalogues`, which are all those of the project, for the names in them.
    """

    def __init__(
        self, path: str, content: str | None = None, catalogues: Sequence[Source] = ()
    ) -> None:
        self.path = path
        self.hidden: list[str] = []
        self.notes: list[Note] = []
        """What the reader passed over, or what a user may not expect to count."""
        self._separator = ""
        try:
            self.data = _read(path) if content is None else b""
            self.is_workbook = self.data.startswith(_ZIP)
            if self.is_workbook:
                from muster.tables.workbook import read_workbook

                visible, self.hidden = read_workbook(self.data, LARGEST_UNPACKED, MOST_ROWS)
                content, self.sheets = _as_text(visible)
                for title in self.hidden:
                    message = f"The sheet {quote(title)} is hidden, and is ignored."
                    self.notes.append(Note(message, 0, 0, self))
            else:
                content, self._encoding = (
                    _decode(self.data) if content is None else (content, "utf_8")
                )
                self._separator, lines = _read_csv(content)
                self.sheets = [Worksheet("", lines, self._separator == ",")]
        except OSError as error:
            raise CannotCheck(f"Can't read {shown(path)}: {error.strerror}.") from None
        except CannotCheck as error:
            raise CannotCheck(f"{shown(path)}: {error}") from None
        self.text = Text(content)

    def cell_span(self, line: Line, position: int) -> tuple[int, int] | None:
        """Return where a cell is in the text, with its quotation marks. A workbook's is nowhere."""
        if not self._separator or position >= len(line.cells):
            return None
        cell = re.compile(f' *("[^"]*(?:""[^"]*)*"|[^{self._separator}]*){self._separator}?')
        cells = cell.finditer(self.text.content, line.start, line.end)
        return next(islice(cells, position, None)).span(1)

    def cell_edit(self, line: Line, position: int, text: str) -> Edit | None:
        """Return the edit that puts text in a cell, or None if the file can't be edited there."""
        if not self._separator:
            return None
        start, end = self.cell_span(line, position) or (line.end, line.end)
        text = guarded(text, in_csv=True)
        if self.text.content.startswith('"', start, end) or re.search('[",;\t]', text):
            text = '"' + text.replace('"', '""') + '"'
        return Edit(start, end, self._separator * (position + 1 - len(line.cells)) + text)

    def encoded(self, content: str) -> bytes:
        """Return a new text for the file as bytes, in the encoding that it is saved in."""
        for mark, encoding in _BYTE_ORDER_MARKS.items():
            if self.data.startswith(mark):
                return mark + content.encode(encoding)
        return content.encode(self._encoding)


def _read(path: str) -> bytes:
    if os.path.exists(path) and not os.path.isfile(path):
        raise CannotCheck("This is no file. A table is a .csv or .xlsx file.")
    with open(path, "rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise CannotCheck(f"A table can be at most {LARGEST_FILE // MIB} MiB. Split this one.")
    if data.startswith(_OLD_OR_LOCKED_EXCEL):
        raise CannotCheck(
            "This is an old .xls workbook, or one with a password. Save it as .xlsx without one."
        )
    return data


def _decode(data: bytes) -> tuple[str, str]:
    """Return the text and its encoding."""
    from charset_normalizer import from_bytes

    # Short names and numbers don't look like prose, so no reading is dropped for looking messy.
    readings = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False
    )
    # Nearly any bytes are valid Windows-1252, so it comes last.
    best = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if best is None or "\0" in str(best):
        raise CannotCheck("This isn't text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(best), best.encoding


def _read_csv(content: str) -> tuple[str, list[Line]]:
    """Return the separator and the rows."""
    lines = list(islice(io.StringIO(content, newline=""), MOST_ROWS + 1))
    if len(lines) > MOST_ROWS:
        raise CannotCheck(f"A table can have at most {MOST_ROWS:,} rows. Split this one.")
    separator = max(",;\t", key=lambda mark: _most_headings(lines, mark))
    starts = list(accumulate(map(len, lines), initial=0))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    found, start, number = [], 0, 0
    try:
        for number, cells in enumerate(reader, 1):
            end = starts[reader.line_num]
            if "".join(cells).strip():
                length = len(content[start:end].rstrip("\r\n"))
                found.append(Line(number, cells, start, start + length))
            start = end
    except csv.Error:
        raise CannotCheck(
            f"Row {number + 1} has a cell that starts with a quotation mark and doesn't end with "
            'one, or is far too long. Write a name with quotation marks as """Big"" axe".'
        ) from None
    return separator, found


def _most_headings(lines: list[str], separator: str) -> int:
    """The right separator is the one that splits some row into the headings that we know."""
    first = islice((line[:10_000] for line in lines if line.strip(",;\t\r\n")), HEADINGS_WITHIN)
    rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in first)
    return max((len(known_columns(cells)) for cells in rows), default=0)


def _as_text(sheets: dict[str, dict[int, list[str]]]) -> tuple[str, list[Worksheet]]:
    pieces: list[str] = []
    offset = 0

    def placed(rows: Iterable[tuple[int, list[str]]]) -> Iterator[Line]:
        nonlocal offset
        last = 0
        for number, cells in rows:
            start = offset + number - last - 1
            line = " | ".join(" ".join(cell.split()) for cell in cells)
            pieces.append("\n" * (start - offset) + line + "\n")
            yield Line(number, cells, start, start + len(line))
            offset, last = start + len(line) + 1, number

    found = [
        Worksheet(title if len(sheets) > 1 else "", list(placed(rows.items())))
        for title, rows in sheets.items()
    ]
    return "".join(pieces), found
