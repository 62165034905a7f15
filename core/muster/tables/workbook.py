"""Reading an .xlsx workbook.

calamine reads the cells. It tells of neither formulas nor hidden rows, and it sets aside memory
for every cell up to the farthest, so each sheet's XML is searched for those first.
"""

import io
import posixpath
import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, CellError

from muster.errors import CannotCheck
from muster.tables.columns import known_columns
from muster.wording import quote

LARGEST_UNPACKED = 96 << 20
MOST_CELLS = 26 * 200_000
"""In the rectangle from A1 to a sheet's last filled row and column."""

_TIGHTEST_PACKING = 200
"""Spreadsheet programs pack to about a tenth. Only endless repetition packs this much tighter."""
_ALWAYS_SAFE = 8 << 20
_PREFIX = re.compile(rb"(</?)\w+:")
_COORDINATES = re.compile(rb'<c [^<>]*?\br="([A-Z]+)(\d+)"')
_FILLED_PAST_Z = re.compile(rb' r="([A-Z]{2,3})\d+"[^<>/]*>\s*<[^/]')
_FORMULA = re.compile(rb"<f[ >/]")
_NO_RESULT = re.compile(rb"<f(?:[ >][^<]*</f>|[^<>]*/>)\s*(?:<v ?/>|<v></v>)?\s*</c>")
_HIDDEN_ROW = re.compile(rb'<row(?=[^<>]* hidden="(?:1|true)")[^<>]* r="(\d+)"')
_ANNOTATION = re.compile(r"xl/(?:comments|threadedComments/|charts/|media/).*\.")

Rows = dict[int, list[str]]
"""The filled rows, by their numbers."""


class Sheet(NamedTuple):
    title: str
    rows: Rows
    hidden_rows: Sequence[int] = ()
    is_hidden: bool = False


def read_workbook(data: bytes) -> list[Sheet]:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            _require_usable(archive, len(data))
            return _sheets(archive, CalamineWorkbook.from_filelike(io.BytesIO(data)))
    except CannotCheck:
        raise
    except Exception:  # A damaged file can fail anywhere in zipfile, an XML parser or calamine.
        raise CannotCheck("This is no .xlsx workbook, or a damaged one. Save it again.") from None


def has_annotations(data: bytes) -> bool:
    """Tell whether a workbook that was read holds comments, charts or pictures."""
    with ZipFile(io.BytesIO(data)) as archive:
        return any(map(_ANNOTATION.match, archive.namelist()))


def _require_usable(archive: ZipFile, packed: int) -> None:
    if "content.xml" in archive.namelist():
        raise CannotCheck("This is an OpenDocument file, such as .ods. Save it as .xlsx or .csv.")
    unpacked = sum(part.file_size for part in archive.infolist())
    if unpacked > min(LARGEST_UNPACKED, max(packed * _TIGHTEST_PACKING, _ALWAYS_SAFE)):
        raise CannotCheck(
            f"A workbook can be at most {LARGEST_UNPACKED >> 20} MiB when unpacked, and "
            f"{_TIGHTEST_PACKING} times its own size. Copy the table into a new one."
        )


def _sheets(archive: ZipFile, book: CalamineWorkbook) -> list[Sheet]:
    contents = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): posixpath.join("/xl", link.attrib["Target"])[1:] for link in links}
    # Scripts that write formulas store 0 as their results, and ask for a calculation on opening.
    is_stale = any(
        settings.get("fullCalcOnLoad") in ("1", "true")
        for settings in contents.iterfind("{*}calcPr")
    )
    sheets = []
    for entry in contents.iterfind("{*}sheets/{*}sheet"):
        title = entry.attrib["name"]
        if entry.get("state", "visible") != "visible":
            sheets.append(Sheet(title, {}, is_hidden=True))
            continue
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        xml = archive.read(parts[link])
        if b":sheetData" in xml:
            xml = _PREFIX.sub(rb"\1", xml)
        if b"</c>" in xml:
            _require_calculated(xml, title, is_stale)
            _require_compact(xml, title)
            rows = _rows(book.get_sheet_by_name(title, load_merged_cells=True))
            hidden = map(int, _HIDDEN_ROW.findall(xml) if b" hidden=" in xml else ())
            sheets.append(Sheet(title, rows, [number for number in hidden if number in rows]))
    return sheets


def _require_calculated(xml: bytes, title: str, is_stale: bool) -> None:
    for formula in (_FORMULA if is_stale else _NO_RESULT).finditer(xml):
        cell = xml[xml.rfind(b"<", 0, formula.start()) : formula.start()]
        if is_stale or b't="str"' not in cell:  # A formula may give an empty text.
            place = _COORDINATES.match(cell)
            where = f"cell {b''.join(place.groups()).decode()}" if place else "a cell"
            raise CannotCheck(
                f"The formula in {where} of {quote(title)} was never calculated. Open the "
                "workbook, recalculate it (in LibreOffice, Ctrl+Shift+F9), and save it."
            )


def _require_compact(xml: bytes, title: str) -> None:
    last_value = max(0, xml.rfind(b"</v>"), xml.rfind(b"</is>"))
    last = _COORDINATES.match(xml, xml.rfind(b"<c ", 0, last_value))
    columns = {letters.decode() for letters in _FILLED_PAST_Z.findall(xml)}
    column = max(columns, key=_column_number, default="Z")
    if last and int(last[2]) * _column_number(column) > MOST_CELLS:
        extent = f"row {int(last[2]):,}" + f" and column {column}" * bool(columns)
        raise CannotCheck(
            f"The sheet {quote(title)} has values as far as {extent}, which is too large for a "
            "table. Delete stray cells, or split it."
        )


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _rows(sheet: CalamineSheet) -> Rows:
    rows: Rows = {}
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for number, values in enumerate(grid, 1):
        if values.count("") < len(values):
            while values[-1] == "":
                values.pop()
            cells = [value if isinstance(value, str) else _as_shown(value) for value in values]
            if "".join(cells).strip():
                rows[number] = cells
    last = next(reversed(rows), 0)
    headings = next((number for number, cells in rows.items() if known_columns(cells)), 0)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        first, *below = range(top + 1, max(top + 1, min(bottom + 1, last)) + 1)
        for text in rows.get(first, [])[column : column + 1]:
            for number in filter(rows.__contains__, below):
                if first == headings and known_columns([text]):
                    rows[first] = _joined_headings(rows[first], rows.pop(number))
                else:  # A cell that is merged over several rows speaks for each of them.
                    rows[number] += [""] * (column + 1 - len(rows[number]))
                    rows[number][column] = text
    return rows


def _as_shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # Without a formula's rounding error.
    return value.value if isinstance(value, CellError) else str(value)


def _joined_headings(upper: list[str], lower: list[str]) -> list[str]:
    """Make one row of two. "Points" over "per model" is one heading, and "Cost" is only a title."""
    return [
        f"{above} {below}" if known_columns([f"{above} {below}"]) else below or above
        for above, below in zip_longest(upper, lower, fillvalue="")
    ]
