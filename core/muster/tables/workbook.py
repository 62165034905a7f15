"""Reading an .xlsx workbook.

calamine reads the cells. It tells of neither formulas, formats nor hidden rows, and it sets aside
memory for every cell up to the farthest, so each sheet's XML is searched for those first.
"""

import io
import posixpath
import re
from itertools import zip_longest
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, CellError

from muster.errors import CannotCheck
from muster.tables.cells import FORMAT_CHANGE, UNCALCULATED
from muster.tables.columns import known_columns
from muster.wording import plural, quote

LARGEST_UNPACKED = 96 << 20
MOST_CELLS = 26 * 200_000
"""In the rectangle from A1 to a sheet's last filled row and column."""

_TIGHTEST_PACKING = 200
"""Spreadsheet programs pack to about a tenth. Only endless repetition packs this much tighter."""
_ALWAYS_SAFE = 8 << 20
_PREFIX = re.compile(rb"(</?)\w+:")
_COORDINATES = re.compile(rb'<c [^<>]*?\br="([A-Z]+)(\d+)"')
_FILLED_PAST_Z = re.compile(rb' r="([A-Z]{2,3})\d+"[^<>/]*>\s*<[^/]')
# Scripts that write formulas store 0 as their results, or nothing. An empty text is a result.
_NO_RESULT = re.compile(
    rb'<c\b(?=(?:[^<>]*?( r="\w+"))?)(?=(?:[^<>]*?( t="str"))?)[^<>]*>\s*'
    rb"<f(?:\b[^<>]*/>|\b[^<]*</f>)\s*(?:<v>0(?:\.0*)?</v>|(?(2)(?!)|(?:<v ?/>|<v></v>)?))\s*</c>"
)
_MARKED_CELL = rf'<c\1 t="inlineStr"><is><t>{UNCALCULATED}</t></is></c>'.encode()
_NEXT_RUN = re.compile(rb"(?=</t>\s*</r>\s*<r>)")
_HIDDEN_ROW = re.compile(rb'<row(?=[^<>]* hidden="(?:1|true)")[^<>]* r="(\d+)"')
_SHEET_OR_EXTRA = re.compile(r"xl/(?:worksheets/[^/]+$|(?:\w*comments|charts/|media/).*\.)")

Rows = dict[int, list[str]]
"""The filled rows, by their numbers."""


def read_workbook(data: bytes) -> tuple[dict[str, Rows], list[str]]:
    """Return each visible sheet's rows by its name, and notes on what is hidden."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            _require_usable(archive, len(data))
            return _tabs({_part_name(name): archive.read(name) for name in archive.namelist()})
    except CannotCheck:
        raise
    except Exception:  # A damaged file can fail anywhere in zipfile, an XML parser or calamine.
        raise CannotCheck("This is no .xlsx workbook, or a damaged one. Save it again.") from None


def has_extras(data: bytes) -> bool:
    """Tell whether a workbook that was read holds more sheets, comments, charts or pictures."""
    with ZipFile(io.BytesIO(data)) as archive:
        return sum(bool(_SHEET_OR_EXTRA.match(_part_name(it))) for it in archive.namelist()) > 1


def _part_name(name: str) -> str:
    """The standard ignores the case of a part's name, and some programs write backslashes."""
    return name.replace("\\", "/").lstrip("/").lower()


def _require_usable(archive: ZipFile, packed: int) -> None:
    if "content.xml" in archive.namelist():
        raise CannotCheck("This is an OpenDocument file, such as .ods. Save it as .xlsx or .csv.")
    unpacked = sum(part.file_size for part in archive.infolist())
    if unpacked > min(LARGEST_UNPACKED, max(packed * _TIGHTEST_PACKING, _ALWAYS_SAFE)):
        limit = (
            f"{LARGEST_UNPACKED >> 20} MiB when unpacked, and {_TIGHTEST_PACKING} times its size"
        )
        raise CannotCheck(f"A workbook can be at most {limit}. Copy the table into a new one.")


def _tabs(parts: dict[str, bytes]) -> tuple[dict[str, Rows], list[str]]:
    contents = ElementTree.fromstring(parts["xl/workbook.xml"])
    links = ElementTree.fromstring(parts["xl/_rels/workbook.xml.rels"])
    targets = {link.get("Id"): link.attrib["Target"].replace("\\", "/") for link in links}
    book, tabs, notes = _marked(parts), {}, []
    for entry in contents.iterfind("{*}sheets/{*}sheet"):
        title = entry.attrib["name"]
        if entry.get("state", "visible") != "visible":
            notes.append(f"The sheet {quote(title)} is hidden, and is ignored.")
            continue
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        xml = _unprefixed(parts[_part_name(posixpath.join("/xl", targets[link]))])
        if b"</c>" in xml:
            _require_compact(xml, title)
            tabs[title] = _rows(book.get_sheet_by_name(title, load_merged_cells=True))
            hidden = map(int, _HIDDEN_ROW.findall(xml) if b" hidden=" in xml else ())
            if count := len(tabs[title].keys() & hidden):
                notes.append(f"Read {plural(count, 'row')} too that {quote(title)} hides.")
    return {title: rows for title, rows in tabs.items() if rows}, notes


def _unprefixed(xml: bytes) -> bytes:
    return _PREFIX.sub(rb"\1", xml) if b":sheetData" in xml or b":sst" in xml else xml


def _marked(parts: dict[str, bytes]) -> CalamineWorkbook:
    """Open a copy in which the cells that can't be trusted as numbers are marked."""
    with ZipFile(copy := io.BytesIO(), "w") as archive:
        for name, data in parts.items():
            xml = _unprefixed(data)
            if b"<f" in xml and b"<sheetData" in xml:
                xml = _NO_RESULT.sub(_MARKED_CELL, xml)
            if b"</r>" in xml:
                xml = _NEXT_RUN.sub(FORMAT_CHANGE.encode(), xml)
            archive.writestr(name, xml)
    return CalamineWorkbook.from_filelike(io.BytesIO(copy.getvalue()))


def _require_compact(xml: bytes, title: str) -> None:
    last_value = max(0, xml.rfind(b"</v>"), xml.rfind(b"</is>"))
    last = _COORDINATES.match(xml, xml.rfind(b"<c ", 0, last_value))
    columns = {letters.decode() for letters in _FILLED_PAST_Z.findall(xml)}
    column = max(columns, key=_column_number, default="Z")
    if last and int(last[2]) * _column_number(column) > MOST_CELLS:
        extent = f"row {int(last[2]):,}" + f" and column {column}" * bool(columns)
        raise CannotCheck(f"{quote(title)} has values as far as {extent}. Delete stray cells.")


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
