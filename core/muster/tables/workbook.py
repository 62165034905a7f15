"""Reading and writing .xlsx. Importing openpyxl is slow, so only a workbook imports this."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter, range_boundaries

from muster.errors import CannotCheck
from muster.wording import quote

MOST_COLUMNS = 100

_ROWS_IN_EXCEL = 1_048_576
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_NEVER_CALCULATED = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<>]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(
    data: bytes, largest_unpacked: int, most_rows: int
) -> tuple[dict[str, dict[int, list[str]]], list[str]]:
    """Each visible sheet's filled rows by their numbers, and the titles of the hidden sheets."""
    sheets, hidden = {}, []
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            if sum(one.file_size for one in archive.infolist()) > largest_unpacked:
                raise CannotCheck(
                    f"A workbook can be at most {largest_unpacked >> 20} MiB when unpacked. "
                    "Copy the table into a new one."
                )
        # openpyxl warns of the features that it would lose if it saved the workbook.
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            for sheet in book.worksheets:
                if sheet.sheet_state != "visible":
                    hidden.append(sheet.title)
                elif rows := _rows(sheet, most_rows):
                    sheets[sheet.title] = rows
    except CannotCheck:
        raise
    except Exception:  # A damaged file can fail anywhere in zipfile, the XML parser or openpyxl.
        raise CannotCheck("This is no .xlsx workbook, or a damaged one. Save it again.") from None
    return sheets, hidden


def _rows(sheet: Any, most_rows: int) -> dict[int, list[str]]:
    # The streaming reader tells of neither merged cells nor formulas, so they come from the XML.
    with sheet._get_source() as source:
        xml = source.read()
    if b"</f>" in xml and (formula := _NEVER_CALCULATED.search(xml)):
        raise CannotCheck(
            f"The formula in cell {formula[1].decode()} of {quote(sheet.title)} was never "
            "calculated. Open the workbook in a spreadsheet program, and save it."
        )
    sheet.reset_dimensions()  # Some programs record a wrong size.
    rows: dict[int, list[str]] = {}
    all_rows = islice(sheet.iter_rows(max_col=MOST_COLUMNS, values_only=True), _ROWS_IN_EXCEL)
    for number, values in enumerate(all_rows, 1):
        if left := len(values) - values.count(None):
            if number > most_rows:
                raise CannotCheck(f"A table can have at most {most_rows:,} rows. Split this one.")
            cells = rows[number] = []
            while left:
                left -= (value := values[len(cells)]) is not None
                cells.append(_as_typed(value))
    for span in _MERGED.findall(xml) if b"mergeCell" in xml else ():
        _fill_down(rows, span.decode())
    return {number: cells for number, cells in rows.items() if "".join(cells).strip()}


def _as_typed(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # As a spreadsheet shows it, without a formula's rounding error.
    return "" if value is None else str(value)


def _fill_down(rows: dict[int, list[str]], span: str) -> None:
    """A cell that is merged over several rows speaks for each of them."""
    column, top, _, bottom = (bound or 0 for bound in range_boundaries(span))
    for value in rows.get(top, [])[column - 1 : column]:
        for number in range(top + 1, min(bottom, next(reversed(rows))) + 1):
            if cells := rows.get(number):
                cells += [""] * (column - len(cells))
                cells[column - 1] = value


def write_workbook(
    rows: Sequence[Sequence[str | int | bool | None]], progress: Callable[[str], None]
) -> bytes:
    """The first row holds the headings."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Points")
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(rows[0]))}{len(rows)}"
    for number, column in enumerate(zip(*rows, strict=True), 1):
        longest = max(len(str(value)) for value in set(column))
        sheet.column_dimensions[get_column_letter(number)].width = min(longest + 4, 44)

    def text(value: str, bold: bool = False) -> object:
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"  # Otherwise "=1+1" is stored as a formula, and "#N/A" as an error.
        cell.quotePrefix = not bold  # Keeps it text when somebody edits the cell.
        if bold:
            cell.font = Font(bold=True)
        return cell

    sheet.append([text(str(heading), bold=True) for heading in rows[0]])
    for number, row in enumerate(rows[1:], 2):
        progress(f"Writing row {number:,} of {len(rows):,}")
        sheet.append(
            [text(one) if isinstance(one, str) and one[0] in "=+-@#" else one for one in row]
        )
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()
