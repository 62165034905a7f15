"""What one unit, group or option should hold, given all the rows that match it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from muster.model.catalogue import Group, Option, Unit
from muster.model.fields import UNREAD_NUMBER, UNREAD_TEXT
from muster.model.steps import is_step, step_name, without_size
from muster.tables.cells import Value, as_seen, fold_name
from muster.tables.columns import NEW, RETIRED
from muster.tables.damage import damage_to
from muster.tables.naming import code_of, stands_for
from muster.tables.rows import Row, Size, Target
from muster.tables.sizes import PriceLine, UnclearSizes, price_of, size_in_words
from muster.wording import quote

Item = Unit | Group | Option

SIZED_KEYS = ("points", "points_per_model", "min_models", "max_models")
"""The keys in which the steps of one unit differ."""


class Claim(NamedTuple):
    row: Row
    target: Target


class Dispute(NamedTuple):
    """Two rows, given by their indexes, that want different values for a key."""

    row: int
    other: int
    key: str
    is_overridden: bool = False
    """Whether the other row is narrower, and so wins. Otherwise neither does."""


class Decision:
    __slots__ = ("claims", "disputes", "doubts", "item", "rows", "stale", "values")

    def __init__(self, item: Item, claims: Sequence[Claim], is_stepped: bool = False) -> None:
        self.item, self.claims = item, claims
        self.rows: dict[str, list[Row]] = {}
        """The narrowest rows that give each key."""
        self.values: dict[str, Value] = {}
        """What they give, where they are sound and agree."""
        self.disputes: list[Dispute] = []
        self.doubts: dict[str, str] = {}
        """Why a key can't be given what its rows say, and what to type instead."""
        if len(claims) == 1 and not (claims[0].row.only_overrides or claims[0].row.flaws):
            self.values.update(claims[0].row.values)
            self.rows = {key: [claims[0].row] for key in self.values}
        else:
            given = (key for row, _ in claims if not row.only_overrides for key in row.values)
            for key in dict.fromkeys(given):
                self._decide(key)
        if self.is_retired:
            self.values = {"status": RETIRED}
            if doubt := self._doubt_retiring(is_stepped):
                self.doubts["status"] = doubt
        elif isinstance(item, Unit):
            self._fit_size(item, is_stepped)
        if len(claims) > 1:
            self._note_overridden()
        self.stale = [
            key
            for key, value in self.values.items()
            if getattr(item, key, None) != value and _differs(item, key, value)
        ]
        """The keys in which the item differs from its rows."""
        if "name" in self.stale and (doubt := self._doubt_name()):
            self.doubts["name"] = doubt
        if self.doubts:
            self.stale = list(dict.fromkeys([*self.stale, *self.doubts]))

    @property
    def is_retired(self) -> bool:
        return self.values.get("status") == RETIRED

    def confirms(self, key: object) -> bool:
        """Whether a table gives the key the value that it has."""
        return key in self.values and key not in self.stale

    def new_values(self, keys: Collection[str]) -> dict[str, Value]:
        """Return what to write in order to change these keys."""
        values = {key: self.values[key] for key in keys}
        # An unwritten "max_models" follows "min_models", away from what the table says.
        if isinstance(self.item, Unit) and "max_models" in self.rows:
            most = self.item.max_models
            if values.get("min_models", most) != most:
                values.setdefault("max_models", most)
            name, new_most = str(values.get("name", self.item.name)), values.get("max_models", most)
            if is_step(self.item) and new_most != most and name != without_size(name):
                values["name"] = step_name(without_size(name), _number(new_most))
        return values

    def _decide(self, key: str) -> None:
        rivals = [claim for claim in self.claims if key in claim.row.values]
        targets = {target for _, target in rivals}
        beaten = {
            wide for wide in targets if any(target.is_narrower_than(wide) for target in targets)
        }
        best = {row.index: row for row, target in rivals if target not in beaten}
        rows = self.rows[key] = [best[index] for index in sorted(best)]
        if any(row.flaws for row in rows):
            return
        firsts: dict[Size | None, Row] = {}
        disputes = [
            Dispute(row.index, first.index, key)
            for row in rows
            for first in [firsts.setdefault(self._size(row) if key == "points" else None, row)]
            if row.values[key] != first.values[key]
        ]
        self.disputes += disputes
        if not disputes:
            self.values[key] = rows[0].values[key]

    def _size(self, row: Row) -> Size | None:
        """Return the size that a row prices a unit at, which is by default the smallest."""
        if row.size or not isinstance(self.item, Unit):
            return row.size
        return self.item.min_models, self.item.min_models

    def _wanted(self, unit: Unit) -> Unit:
        return replace(unit, **{key: self.values[key] for key in SIZED_KEYS if key in self.values})

    def _doubt_retiring(self, is_stepped: bool) -> str | None:
        item, row = self.item, self.rows["status"][0]
        name = row.cells.get("name", item.name)
        if name != code_of(item) and not stands_for(name, item):
            return (
                f"This could retire {quote(item.name)}, or only {quote(name)}. "
                'Empty "name", and put an option that is meant in an "option" column.'
            )
        whole = (item.min_models, item.max_models) if isinstance(item, Unit) else None
        if row.size and row.size != whole and not is_stepped:
            return (
                f"This could retire all of {quote(item.name)}, or only its size of "
                f'{size_in_words(row.size)}. Empty "models", or give it a new "max_models".'
            )
        return None

    def _fit_size(self, unit: Unit, is_stepped: bool) -> None:
        if "points" in self.values and any(row.size for row in self.rows["points"]):
            self._price_by_size(unit, is_stepped)
        if "name" in self.values and is_step(unit):
            row, name = self.rows["name"][0], str(self.values["name"])
            cell = row.cells["unit"]
            is_for_all = row.size or (cell != unit.code and fold_name(cell) != fold_name(unit.name))
            if is_for_all or ("max_models" in self.values and name != without_size(name)):
                self.values["name"] = step_name(without_size(name), unit.max_models)

    def _price_by_size(self, unit: Unit, is_stepped: bool) -> None:
        del self.values["points"]
        unit, rows = self._wanted(unit), self.rows["points"]
        if UNREAD_NUMBER in (unit.points, unit.points_per_model, unit.min_models):
            return
        smallest = unit.min_models, unit.min_models
        prices = {row.size or smallest: _number(row.values["points"]) for row in rows}
        try:
            values = price_of(unit, prices, is_stepped, "points_per_model" in self.rows)
        except UnclearSizes as why:
            self.doubts["points"] = str(why)
        else:
            self.values |= values
            self.rows |= dict.fromkeys(values, rows)

    def _note_overridden(self) -> None:
        winners = {key: set(rows) for key, rows in self.rows.items()}
        for row, _ in self.claims:
            for key, value in row.values.items():
                if key == "status" or key not in self.values or row in winners[key]:
                    continue
                winning = self.values[key]
                if key == "points" and row.size and isinstance(self.item, Unit):
                    unit = self._wanted(self.item)
                    line = PriceLine(unit.min_models, unit.points, unit.points_per_model)
                    winning = line.at(row.size[0])
                if value != winning:
                    self.disputes.append(Dispute(row.index, self.rows[key][0].index, key, True))

    def _doubt_name(self) -> str | None:
        item, row, name = self.item, self.rows["name"][0], str(self.values["name"])
        damage = damage_to(item.name, name) or row.file.doubt_letters(name)
        if damage or fold_name(name) == fold_name(item.name):
            return damage
        if row.status == NEW:
            return 'But the row says "new". To rename, empty "status". To add, write a new code.'
        if isinstance(item, Option):
            return None
        kind, groups = ("unit", item.option_groups) if isinstance(item, Unit) else ("group", [item])
        has_code = row.cells.get(kind) in (item.code, code_of(item))
        has_column = "option" in row.sheet.positions
        is_option = any(stands_for(name, option) for group in groups for option in group.options)
        is_priced_like_one = "points" in row.values and not (has_code or has_column)
        if is_priced_like_one or (is_option and not (has_code and has_column)):
            return (
                f"It could also mean an option of the {kind}. For an option, put the name in an "
                '"option" column. To rename, leave that column empty, and write the code '
                f'{quote(item.code)} under "{kind}".'
            )
        return None


def _number(value: Value) -> int:
    assert isinstance(value, int)
    return value


def _differs(item: Item, key: str, wanted: Value) -> bool:
    """Whether an unequal value is known to be wrong. What is unread may yet be right."""
    if key == "status":
        return wanted == RETIRED
    value = getattr(item, key)
    if isinstance(value, str):
        return value != UNREAD_TEXT and as_seen(value) != as_seen(str(wanted))
    return UNREAD_TEXT not in value if isinstance(value, tuple) else bool(value != UNREAD_NUMBER)
