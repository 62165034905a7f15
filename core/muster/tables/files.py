"""A table's file as rows of text, before any of it has a meaning."""

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from muster.errors import CannotCheck
from muster.project.paths import shown
from muster.rules.diagnostics import Diagnostic, Note
from muster.rules.feature_rules import UNREADABLE_TABLE
from muster.syntax.text import Edit, Text
from muster.tables.cells import FORMAT_CHANGE, UNCALCULATED, guarded
from muster.tables.columns import HEADINGS_WITHIN, known_columns
from muster.wording import quote

MIB = 1024 * 1024
LARGEST_FILE = 16 * MIB
MOST_ROWS = 200_000

# What Cyrillic, Greek, Polish and DOS words turn into, such as "Ìå÷", "Ko³o" and "J„ger".
_NO_WESTERN_WORD = re.compile(
    r"\b[À-ÿ]{2,}\b|[À-ÿ]{4,}|[£¥¯³¹¼¾][a-zà-ÿ]+|[A-Za-z](?:[‚ƒ„ˆ‰¢¤]|[†‡‹“”™¡Š][a-zà-ÿ])[a-z]*"
)
# No bytes tell the Danish "ø" from the Czech "ř".
_MAY_BE_CENTRAL_EUROPEAN = re.compile("[ãæèêìïðñòõøùûþœ¯¿¹³º¾]", re.IGNORECASE)
_UNMARKED = str.maketrans(UNCALCULATED, "=", FORMAT_CHANGE)
_SAVE_AGAIN = "Save it as CSV UTF-8 or .xlsx."
_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED_EXCEL = b"\xd0\xcf\x11\xe0"


class Line(NamedTuple):
    """A row that isn't empty, with its number in a spreadsheet and its place in the file's text."""

    number: int
    cells: list[str]
    start: int
    end: int


class Worksheet(NamedTuple):
    title: str
    """Empty unless the file has several sheets."""
    lines: list[Line]
    comma_separated: bool = False
    name: str = ""
    """The name on its tab, even if it is the only sheet."""


class UnreadableTable(CannotCheck):
    """A table of which no row can be used. An editor shows its `diagnostic` in its `text`."""

    def __init__(self, file: "TableFile", reason: str, line: Line | None = None) -> None:
        super().__init__(f"{shown(file.path)}: {reason}")
        self.path, self.text = file.path, file.text
        span = (line.start, line.end) if line else file.text.line_span(0)
        self.diagnostic = Diagnostic(UNREADABLE_TABLE, reason, *span)


class TableFile:
    """A table as it is saved, or with the `content` that an editor holds.

    The text of a workbook has a line for each row, so that faults have somewhere to point.
    """

    def __init__(self, path: str, content: str | None = None) -> None:
        self.path, self.text = path, Text(content or "")
        self.sheets: list[Worksheet] = []
        """Empty for a price list."""
        self.notes: list[Note] = []
        """What the reader passed over, or what a user may not expect to count."""
        self._separator = ""
        self._is_windows_text = False
        self.is_editable = content is not None
        """Whether an editor opens it with the text that was read."""
        try:
            self.data = _read(path) if content is None else b""
            self.is_workbook = self.data.startswith(_ZIP)
            if self.is_workbook:
                content = self._read_workbook()
            else:
                content = self._decoded() if content is None else content
                self._read_text(content)
        except OSError as error:
            raise UnreadableTable(self, f"It can't be read: {error.strerror}.") from None
        except CannotCheck as error:
            raise UnreadableTable(self, str(error)) from None
        self.text, self.is_price_list = Text(content), not (self.is_workbook or self._separator)

    def _decoded(self) -> str:
        from charset_normalizer import from_bytes

        # Short names and numbers don't look like prose, so no reading is dropped for looking messy.
        known = ["utf_8", "utf_16", "cp1252"]
        found = from_bytes(self.data, cp_isolation=known, threshold=100, preemptive_behaviour=False)
        # Nearly any bytes are valid Windows-1252, so it comes last.
        best = min(found, key=lambda reading: reading.encoding == "cp1252", default=None)
        if best is None or "\0" in str(best):
            raise CannotCheck("This isn't text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
        if best.encoding == "cp1252" and (garbled := _NO_WESTERN_WORD.search(str(best))):
            reason = f"{quote(garbled[0])} is in an encoding other than UTF-8 or Windows-1252."
            raise CannotCheck(f"{reason} {_SAVE_AGAIN}")
        self._is_windows_text = best.encoding == "cp1252"
        self.is_editable = best.encoding == "utf_8"
        return str(best)

    def doubt_letters(self, name: str) -> str | None:
        """Return why a name can't be written: its bytes are other letters in Central Europe."""
        letter = self._is_windows_text and _MAY_BE_CENTRAL_EUROPEAN.search(name)
        return f"{quote(letter[0])} could be another letter. {_SAVE_AGAIN}" if letter else None

    def _read_text(self, content: str) -> None:
        lines = list(islice(io.StringIO(content, newline=""), MOST_ROWS + 1))
        _require_few_rows(len(lines))
        headings = {separator: _most_headings(lines, separator) for separator in ",;\t"}
        # A spreadsheet program saves a table with tabs as .txt too.
        if not self.path.lower().endswith(".txt") or max(headings.values()) >= 2:
            self._separator = max(headings, key=headings.__getitem__)
            rows = _csv_rows(lines, self._separator)
            self.sheets = [Worksheet("", rows, comma_separated=self._separator == ",")]

    def _read_workbook(self) -> str:
        """Return a text with a line for each row, in which further sheets follow the first."""
        from muster.tables.workbook import read_workbook

        (sheets, notes), text = read_workbook(self.data), io.StringIO()
        self.notes = [Note(message, 0, 0, self) for message in notes]
        for title, rows in sheets.items():
            lines: list[Line] = []
            for number, cells in rows.items():
                _require_few_rows(number)
                text.write("\n" * (number - 1 - (lines[-1].number if lines else 0)))
                start = text.tell()
                text.write(" ".join(" | ".join(cells).translate(_UNMARKED).split()) + "\n")
                lines.append(Line(number, cells, start, text.tell() - 1))
            self.sheets.append(Worksheet(title * (len(sheets) > 1), lines, name=title))
        return text.getvalue()

    def cell_edit(self, line: Line, position: int, text: str) -> Edit:
        """Return the edit that puts text in a filled cell of a CSV file."""
        cell = re.compile(f' *("[^"]*(?:""[^"]*)*"|[^{self._separator}]*){self._separator}?')
        cells = cell.finditer(self.text.content, line.start, line.end)
        start, end = next(islice(cells, position, None)).span(1)
        text = guarded(text, in_csv=True)
        if self.text.content.startswith('"', start, end) or re.search('[",;\t]', text):
            text = '"' + text.replace('"', '""') + '"'
        return Edit(start, end, text)


def _read(path: str) -> bytes:
    if os.path.exists(path) and not os.path.isfile(path):
        raise CannotCheck("This is no file. A table is a .csv, .xlsx or .txt file.")
    with open(path, "rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise CannotCheck(f"A table can be at most {LARGEST_FILE // MIB} MiB. Split this one.")
    if data.startswith(_OLD_OR_LOCKED_EXCEL):
        raise CannotCheck("This is an old .xls workbook, or has a password. Save a plain .xlsx.")
    return data


def _require_few_rows(count: int) -> None:
    if count > MOST_ROWS:
        raise CannotCheck(f"A table can have at most {MOST_ROWS:,} rows. Split this one.")


def _csv_rows(lines: list[str], separator: str) -> list[Line]:
    starts = list(accumulate(map(len, lines), initial=0))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, first, number = [], 0, 0
    try:
        for number, cells in enumerate(reader, 1):
            if "".join(cells).strip():
                last = reader.line_num - 1
                end = starts[last] + len(lines[last].rstrip("\r\n"))
                rows.append(Line(number, cells, starts[first], end))
            first = reader.line_num
    except csv.Error:
        raise CannotCheck(
            f"Row {number + 1} has a cell that starts with a quotation mark and doesn't end with "
            'one, or is far too long. Write a name with quotation marks as """Big"" axe".'
        ) from None
    return rows


def _most_headings(lines: list[str], separator: str) -> int:
    """Count the known headings in the row that this separator splits into the most of them."""
    first = islice((line[:10_000] for line in lines if line.strip(",;\t\r\n")), HEADINGS_WITHIN)
    rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in first)
    return max((len(known_columns(cells)) for cells in rows), default=0)


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """Write rows so that their text stays text in a spreadsheet."""
    output = io.StringIO()
    plain, quoting = csv.writer(output), csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        cells = [guarded(cell, in_csv=True) if isinstance(cell, str) else cell for cell in row]
        cells = [str(cell).upper() if isinstance(cell, bool) else cell for cell in cells]
        # LibreOffice splits at semicolons too, unless they are in quotation marks.
        (quoting if ";" in str(cells) else plain).writerow(cells)
    return "\ufeff" + output.getvalue()  # Excel needs the mark to see that it is UTF-8.
