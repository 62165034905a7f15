"""A table's rows as statements about units and options."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from muster.errors import CannotCheck
from muster.project.paths import shown
from muster.tables.cells import BadCell, Value, text_in, value_in
from muster.tables.columns import ALL, HEADINGS_WITHIN, KEYS, WHAT, WHICH, Kind, known_columns
from muster.tables.files import Line, TableFile, Worksheet
from muster.wording import listing, quote

_MISREAD_MARK = BOM_UTF8.decode("cp1252")


class Target(NamedTuple):
    """What a row is about: a code or a name in each column, or nothing for any."""

    kind: Kind
    catalogue: str
    unit: str
    group: str = ""
    option: str = ""

    def is_narrower_than(self, other: "Target") -> bool:
        """Whether it fills in every column that the other does, and more."""
        mine, theirs = ({at for at, cell in enumerate(one) if cell} for one in (self, other))
        return mine > theirs


class Row(Struct, eq=False):
    index: int
    """Among the rows of all the tables that were read together."""
    file: TableFile
    label: str
    """Such as "row 5"."""
    start: int
    end: int
    targets: tuple[Target, ...] = ()
    """Two for a row that is found by its name alone, which may be a unit's or an option's."""
    values: dict[str, Value] = {}
    needs_agreement: bool = False
    """Whether `unit` is empty, so that it may set only copies that now agree."""
    only_overrides: bool = False
    """Whether it counts only against another row, as an exception to a table being applied."""
    flaws: list[str] = []
    """Why the row can't be used. It then has no targets."""


def read_rows(file: TableFile, rows: list[Row]) -> list[str]:
    """Add a file's rows to `rows`. Gives a note on each part that was passed over."""
    notes = [f"The sheet {quote(title)} is hidden, and is ignored." for title in file.hidden]
    usable = False
    ignored: list[str] = []
    for sheet in file.sheets:
        if (position := _heading_row(sheet)) is None:
            notes.append(f"The sheet {quote(sheet.title)} has no headings, and is ignored.")
            continue
        usable, headings = True, sheet.lines[position]
        columns = _columns(file, sheet, headings)
        ignored += (one.strip() for at, one in enumerate(headings.cells) if at not in columns)
        headed = {at for at, heading in enumerate(headings.cells) if heading.strip()}
        unheaded: set[int] = set()
        for line in sheet.lines[position + 1 :]:
            cells = {
                column: text
                for at, column in columns.items()
                if at < len(line.cells) and (text := text_in(line.cells[at]))
            }
            strays = {
                at: one for at, one in enumerate(line.cells) if at not in headed and one.strip()
            }
            is_title = cells.keys() <= {"catalogue", "group"}
            if is_title and not any(one.strip()[0].isdigit() for one in strays.values()):
                unheaded.update(strays)
                continue
            if line.cells == headings.cells:
                continue  # They are repeated on a new page.
            row = Row(len(rows), file, _label(sheet, line), line.start, line.end)
            if sheet.comma_separated and "".join(line.cells[len(headings.cells) :]).strip():
                row.flaws.append(
                    "This row has more cells than there are headings. "
                    "Put quotation marks around a name or number that has a comma."
                )
            elif not is_title:
                _interpret(row, cells)
            if strays and not (row.values or row.flaws):
                at, stray = next(iter(strays.items()))
                row.targets = ()
                row.flaws.append(
                    f"This row has {quote(stray.strip())} in column {_letter(at)}, which has no "
                    "heading, and no other value. Move it under its heading."
                )
            elif not row.flaws:
                unheaded.update(strays)
            rows.append(row)
        if letters := list(map(_letter, sorted(unheaded))):
            where = f" of the sheet {quote(sheet.title)}" if sheet.title else ""
            which = f"column{'s' * (len(letters) > 1)} {listing(letters)}{where}"
            notes.append(f"The values in {which} have no heading, and are ignored.")
    if not usable:
        raise CannotCheck(f"{shown(file.path)}: {_why_no_headings(file)}")
    if not rows or rows[-1].file is not file:
        notes.append("This table has headings, but no rows.")
    if names := [quote(name) for name in dict.fromkeys(ignored) if name]:
        subject = "columns {} are" if len(names) > 1 else "column {} is"
        notes.append(f"The {subject.format(listing(names))} ignored.")
    return [f"{shown(file.path)}: {note}" for note in notes]


def _letter(position: int) -> str:
    """A column as a spreadsheet names it."""
    before, last = divmod(position, 26)
    return (_letter(before - 1) if before else "") + chr(ord("A") + last)


def _label(sheet: Worksheet, line: Line) -> str:
    return f"row {line.number}" + (f" on the sheet {quote(sheet.title)}" if sheet.title else "")


def _heading_row(sheet: Worksheet) -> int | None:
    """The first with a column that finds a unit or option, and another that says what it holds."""
    for position, line in enumerate(sheet.lines[:HEADINGS_WITHIN]):
        columns = set(known_columns(line.cells).values())
        finders = columns & {"unit", "option"} or columns & {"name"}
        if finders and not (columns - finders).isdisjoint(WHAT):
            return position
    return None


def _why_no_headings(file: TableFile) -> str:
    lines = [(sheet, line) for sheet in file.sheets for line in sheet.lines[:HEADINGS_WITHIN]]
    if not lines:
        return "This table is empty."
    sheet, line = max(lines, key=lambda one: len(known_columns(one[1].cells)))
    cells = [quote(cell.strip()) for cell in line.cells if cell.strip()]
    return (
        f"Found no usable headings; {_label(sheet, line)} has {listing(cells[:8])}. A table needs "
        'a column headed "unit", "option" or "name", and one with values, such as "points".'
    )


def _columns(file: TableFile, sheet: Worksheet, headings: Line) -> dict[int, str]:
    if "".join(headings.cells).startswith(_MISREAD_MARK):
        raise CannotCheck(
            f"{shown(file.path)}: This table was opened as Windows-1252 and saved again, which "
            "garbled its first heading and its accents. Open the original as UTF-8."
        )
    columns = known_columns(headings.cells)
    for column in columns.values():
        if list(columns.values()).count(column) > 1:
            raise CannotCheck(
                f"{shown(file.path)}: Two columns of {_label(sheet, headings)} are headed "
                f"{quote(column)}. Rename the one that doesn't count."
            )
    return columns


def _interpret(row: Row, cells: dict[str, str]) -> None:
    row.needs_agreement = "unit" not in cells
    has_unit, has_option = "unit" in cells, "option" in cells
    which = (cells.pop(column, "") for column in WHICH)
    catalogue, unit, group, option = ("" if cell == ALL else cell for cell in which)
    if has_option:
        targets = [Target("option", catalogue, unit, group, option)]
    elif not unit and (name := cells.pop("name", "")):
        targets = [
            Target("unit", catalogue, name, group),
            Target("option", catalogue, "", group, name),
        ]
    elif has_unit:
        targets = [Target("unit", catalogue, unit, group)]
    else:
        row.flaws.append("This row has values, but names no unit or option.")
        return
    for column, text in cells.items():
        try:
            row.values[column] = value_in(column, text)
        except BadCell as why:
            row.flaws.append(f'"{column}" is {quote(text)}, {why}.')
    misfits = {target: next(_misfits(target, cells), None) for target in targets}
    if all(misfits.values()):
        row.flaws.append(str(misfits[targets[0]]))
    if not row.flaws:
        row.targets = tuple(target for target in targets if not misfits[target])


def _misfits(target: Target, cells: dict[str, str]) -> Iterator[str]:
    if target.kind == "unit" and target.group:
        yield "This row names a group but no option. A table can't change a group itself."
    for column in cells:
        if column not in KEYS[target.kind]:
            noun = "a unit" if target.kind == "unit" else "an option"
            yield f'This row is about {noun}, which has no "{column}". Leave that cell empty.'
