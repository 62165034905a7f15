"""A table's file as rows of text, before any of it has a meaning."""

import csv
import io
import os
import re
from collections.abc import Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from muster.errors import CannotCheck
from muster.model.catalogue import Catalogue
from muster.project.paths import shown
from muster.project.source import Source
from muster.rules.diagnostics import Note
from muster.syntax.text import Edit, Text
from muster.tables.cells import guarded
from muster.tables.columns import HEADINGS_WITHIN, known_columns
from muster.wording import listing, plural, quote

MIB = 1024 * 1024
LARGEST_FILE = 16 * MIB
MOST_ROWS = 200_000

_MOST_NAMED = 5
# What Cyrillic, Greek, Polish and DOS words turn into, such as "Ìå÷", "Ko³o" and "J„ger".
_NO_WESTERN_WORD = re.compile(
    r"\b[À-ÿ]{2,}\b|[À-ÿ]{4,}|[£¥¯³¹¼¾][a-zà-ÿ]+|[A-Za-z](?:[‚ƒ„ˆ‰¢¤]|[†‡‹“”™¡Š][a-zà-ÿ])[a-z]*"
)
# No bytes tell the Danish "ø" from the Czech "ř".
_MAY_BE_CENTRAL_EUROPEAN = re.compile("[ãæèêìïðñòõøùûþœ¯¿¹³º¾]", re.IGNORECASE)
_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED_EXCEL = b"\xd0\xcf\x11\xe0"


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
    name: str = ""
    """The name on its tab, even if it is the only sheet."""


class TableFile:
    """A table as it is saved, or with the `content` that an editor holds.

    The text of a workbook has a line for each row, so that faults have somewhere to point. Only a
    price list reads `catalogues`, which are all those of the project, for the names in them.
    """

    def __init__(
        self, path: str, content: str | None = None, catalogues: Sequence[Source] = ()
    ) -> None:
        self.path = path
        self.has_hidden_sheets = False
        self.sheets: list[Worksheet] = []
        self.notes: list[Note] = []
        """What the reader passed over, or what a user may not expect to count."""
        self._separator = ""
        self._is_windows_text = False
        self._name_spans: dict[tuple[int, int], tuple[int, int]] = {}
        """Where the name is that a price list's row goes by, by its line and its cell."""
        try:
            self.data = _read(path) if content is None else b""
            self.is_workbook = self.data.startswith(_ZIP)
            if self.is_workbook:
                content = self._read_workbook()
            else:
                content = self._decoded() if content is None else content
                self._read_text(content, catalogues)
        except OSError as error:
            raise CannotCheck(f"Can't read {shown(path)}: {error.strerror}.") from None
        except CannotCheck as error:
            raise CannotCheck(f"{shown(path)}: {error}") from None
        self.text = Text(content)

    def _decoded(self) -> str:
        from charset_normalizer import from_bytes

        # Short names and numbers don't look like prose, so no reading is dropped for looking messy.
        encodings = ["utf_8", "utf_16", "cp1252"]
        readings = from_bytes(
            self.data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False
        )
        # Nearly any bytes are valid Windows-1252, so it comes last.
        best = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
        if best is None or "\0" in str(best):
            raise CannotCheck("This isn't text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
        if best.encoding == "cp1252" and (garbled := _NO_WESTERN_WORD.search(str(best))):
            raise CannotCheck(
                "This is saved in an encoding other than UTF-8 or Windows-1252, so "
                f"{quote(garbled[0])} can't be read. Save it as CSV UTF-8 or .xlsx."
            )
        self._is_windows_text = best.encoding == "cp1252"
        return str(best)

    def doubt_letters(self, name: str) -> str | None:
        """Return why a name can't be written: its bytes are other letters in Central Europe."""
        if not (self._is_windows_text and (letter := _MAY_BE_CENTRAL_EUROPEAN.search(name))):
            return None
        return (
            f"The file doesn't say its encoding, so {quote(letter[0])} could be another letter. "
            "Save it as CSV UTF-8 or .xlsx."
        )

    def _read_text(self, content: str, catalogues: Sequence[Source]) -> None:
        lines = list(islice(io.StringIO(content, newline=""), MOST_ROWS + 1))
        _require_few_rows(len(lines))
        headings = {separator: _most_headings(lines, separator) for separator in ",;\t"}
        # A spreadsheet program saves a table with tabs as .txt too.
        if self.path.lower().endswith(".txt") and max(headings.values()) < 2:
            self._read_price_list(lines, catalogues)
        else:
            self._separator = max(headings, key=headings.__getitem__)
            rows = _csv_rows(lines, self._separator)
            self.sheets = [Worksheet("", rows, comma_separated=self._separator == ",")]

    def _read_price_list(self, lines: list[str], catalogues: Sequence[Source]) -> None:
        from muster.tables.price_list import HEADINGS, PriceList

        models = (source.reading.model for source in catalogues)
        found = PriceList(lines, [model for model in models if isinstance(model, Catalogue)])
        if not any(price.entry.price for price in found.prices):
            raise CannotCheck('Found no price. A line with one looks like "Bosun ...... 30 pts".')
        rows = [Line(0, HEADINGS, 0, 0)]
        for entry, column, name, given in found.prices:
            cells = [given.get(heading, "") for heading in HEADINGS]
            rows.append(Line(entry.number, cells, entry.start, entry.end, entry.flaw))
            self._name_spans[entry.number, HEADINGS.index(column)] = name.start, name.label_end
        self.sheets = [Worksheet("", rows, is_price_list=True)]
        if passed := found.passed_over:
            examples = list(dict.fromkeys(quote(entry.label) for entry in passed))[:_MOST_NAMED]
            message = f"Passed over {plural(len(passed), 'line')} with no price, such as "
            self._note(f"{message}{listing(examples)}.", passed[0].start, passed[0].end)

    def _read_workbook(self) -> str:
        """Return a text with a line for each row, in which further sheets follow the first."""
        from muster.tables.workbook import read_workbook

        sheets = read_workbook(self.data)
        is_alone = sum(bool(sheet.rows) for sheet in sheets) == 1
        text = io.StringIO()
        for title, rows, hidden_rows, is_hidden in sheets:
            if is_hidden:
                self.has_hidden_sheets = True
                self._note(f"The sheet {quote(title)} is hidden, and is ignored.")
            if hidden_rows:
                where = "" if is_alone else f" of the sheet {quote(title)}"
                count = plural(len(hidden_rows), "row")
                self._note(f"Read {count}{where} too that the workbook hides or filters out.")
            lines: list[Line] = []
            for number, cells in rows.items():
                _require_few_rows(number)
                text.write("\n" * (number - 1 - (lines[-1].number if lines else 0)))
                start = text.tell()
                text.write(" ".join(" | ".join(cells).split()) + "\n")
                lines.append(Line(number, cells, start, text.tell() - 1))
            if lines:
                self.sheets.append(Worksheet("" if is_alone else title, lines, name=title))
        return text.getvalue()

    def _note(self, message: str, start: int = 0, end: int = 0) -> None:
        self.notes.append(Note(message, start, end, self))

    def cell_span(self, line: Line, position: int) -> tuple[int, int] | None:
        """Return where a cell is in the text, with its quotation marks, if it stands there."""
        if not self._separator:
            return self._name_spans.get((line.number, position))
        if position >= len(line.cells):
            return None
        cell = re.compile(f' *("[^"]*(?:""[^"]*)*"|[^{self._separator}]*){self._separator}?')
        cells = cell.finditer(self.text.content, line.start, line.end)
        return next(islice(cells, position, None)).span(1)

    def cell_edit(self, line: Line, position: int, text: str) -> Edit | None:
        """Return the edit that puts text in a cell, or None if the file can't be edited there."""
        span = self.cell_span(line, position)
        if not self._separator:
            return Edit(*span, text) if span else None
        start, end = span or (line.end, line.end)
        text = guarded(text, in_csv=True)
        if self.text.content.startswith('"', start, end) or re.search('[",;\t]', text):
            text = '"' + text.replace('"', '""') + '"'
        return Edit(start, end, self._separator * (position + 1 - len(line.cells)) + text)


def _read(path: str) -> bytes:
    if os.path.exists(path) and not os.path.isfile(path):
        raise CannotCheck("This is no file. A table is a .csv, .xlsx or .txt file.")
    with open(path, "rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise CannotCheck(f"A table can be at most {LARGEST_FILE // MIB} MiB. Split this one.")
    if data.startswith(_OLD_OR_LOCKED_EXCEL):
        raise CannotCheck(
            "This is an old .xls workbook, or one with a password. Save it as .xlsx without one."
        )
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
