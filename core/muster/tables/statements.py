"""What a row says: what it is about, and the values that it gives."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import astuple, replace

from muster.tables.cells import BadCell, Size, Value, size_in, value_in
from muster.tables.columns import ALL, CATEGORY, KEYS, RECORD, RETIRED, UNIT_COLUMNS, VALUES
from muster.tables.record import entries_of, entry
from muster.tables.rows import Row
from muster.wording import quote

_ALLOWED: dict[str, set[str]] = {kind: {*keys, "status"} for kind, keys in KEYS.items()}
_ALLOWED["unit"].update(UNIT_COLUMNS)


class Target(NamedTuple):
    """What a row is about. Each cell is a code, a name, `*` or empty."""

    kind: str
    """A "unit", "group" or "option"; a "name" of a unit or an option; a "title"; or nothing."""
    catalogue: str = ""
    unit: str = ""
    group: str = ""
    option: str = ""

    @property
    def cell(self) -> str:
        return self.option or self.group or self.unit

    @property
    def named(self) -> frozenset[int]:
        """The columns that name something. A row that has more of them is narrower."""
        return frozenset([at for at, cell in enumerate(self) if cell and cell != ALL])

    @property
    def names_unit(self) -> bool:
        return self.unit not in ("", ALL)


class Statement(Row, frozen=True, eq=False):
    target: Target = Target("")
    values: Mapping[str, Value] = {}
    size: Size | None = None
    exported: Mapping[str, str] | None = None
    """What an export wrote in this row, if only the edits since then are to be applied."""
    held: frozenset[str] = frozenset()
    """The values that write nothing, and only keep wider rows off."""

    @property
    def status(self) -> Value | None:
        return self.values.get("status")

    @property
    def is_priced(self) -> bool:
        return "points" in self.values or "points_each" in self.values

    @property
    def is_idle(self) -> bool:
        return bool(self.held) and self.held.issuperset(self.values)

    @property
    def by_code(self) -> bool:
        """Once "captain" is gone, such a row must not go on to another unit called "Captain"."""
        return self.status == RETIRED or "name" in self.values

    def had(self, key: str, value: Value) -> bool:
        """Whether an export wrote this value in the row."""
        return (self.exported or {}).get(key) == entry(value)


def parse(rows: Iterable[Row]) -> list[Statement]:
    titles = {"catalogue", "group", CATEGORY, RECORD}
    return [_statement(row) for row in rows if row.flaw or not row.cells.keys() <= titles]


def only_edits(row: Statement) -> Statement:
    """Hold the values that are as an export wrote them."""
    if RECORD not in row.cells or row.flaw:
        return row
    # With another row's record, nothing is known to be unedited, or safe to replace.
    row = replace(row, exported=entries_of(row.cells))
    return replace(row, held=frozenset(key for key in row.values if row.had(key, row.values[key])))


def _statement(row: Row) -> Statement:
    given = {column: text for column, text in row.cells.items() if column in VALUES}
    target, flaw, size = _target(row, given), row.flaw, None
    if len(row.cells) == 1 and not (flaw or given or any(map(str.isdigit, target.cell))):
        target = target._replace(kind="title")
    values: dict[str, Value] = {"status": given["status"].lower()} if "status" in given else {}
    for column, text in given.items():
        try:
            if column == "models":
                size = size_in(text)
            elif column == "name" or (column != "status" and values.get("status") != RETIRED):
                values[column] = value_in(column, text)
        except BadCell as why:
            flaw = flaw or f'"{column}" is {quote(text)}, {why}.'
    flaw = flaw or _misfit(target, given)
    return Statement(*astuple(replace(row, flaw=flaw) if flaw else row), target, values, size)  # type: ignore[call-arg]


def _target(row: Row, given: dict[str, str]) -> Target:
    """Take from `given` a name that finds the thing, and so is no new name."""
    get = row.cells.get
    catalogue, unit, group = get("catalogue", ""), get("unit", ""), get("group", "")
    if option := get("option"):
        return Target("option", catalogue, unit, group, option)
    # Beside only a group, a name is an option's, unless the table has other ways to say so.
    is_for_group = "min" in given or ("option" in row.sheet.positions and "points" not in given)
    if "name" in given and not unit and not (group and is_for_group):
        name = given.pop("name")
        if group or not given.keys() <= _ALLOWED["unit"]:
            return Target("option", catalogue, "", group, name)
        return Target("name" if given.keys() <= _ALLOWED["option"] else "unit", catalogue, name)
    if group not in ("", ALL) or (group and not given.keys() <= _ALLOWED["unit"]):
        return Target("group", catalogue, unit, group)
    return Target("unit" if unit else "", catalogue, unit)


def _misfit(target: Target, given: dict[str, str]) -> str:
    if not (kind := target.kind):
        return "This row has values, but names no unit or option."
    if others := given.keys() - _ALLOWED.get(kind, given):
        noun = f"{'an' if kind == 'option' else 'a'} {kind}"
        return f'This row is about {noun}, which has no "{min(others)}". Leave that cell empty.'
    if "name" in given and target.cell == ALL:
        return f'This would give every {kind} one name. To find a thing, use "unit" or "option".'
    return ""
