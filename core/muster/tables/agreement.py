"""Finding the rows that would level values which differ, and may have meant only one of them."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from muster.model.catalogue import Unit
from muster.model.steps import plain_name
from muster.syntax.tree import Path
from muster.tables.cells import in_words
from muster.tables.check import TableComparison
from muster.tables.columns import ALL
from muster.tables.deciding import SIZED_KEYS, Decision, Item
from muster.tables.matching import Matches
from muster.tables.rows import Row
from muster.wording import listing, quote


class _Holder(NamedTuple):
    """A unit on which a row found a value."""

    catalogue: str
    unit: Unit
    family: str
    """Tells units apart, but not the steps of one."""
    is_about_unit: bool

    @classmethod
    def at(cls, comparison: TableComparison, index: int, is_about_unit: bool) -> "_Holder":
        unit = comparison.catalogue.units[index]
        family = comparison.units[index].steps_of or unit.code
        return cls(comparison.catalogue.code, unit, family, is_about_unit)

    def may_be_one_of_several(self, row: Row, item: Item) -> bool:
        """Whether the row finds the item by words that could also find others."""
        cells = row.cells
        if "unit" not in cells and not self.is_about_unit:
            return True
        if ALL in (cells.get("catalogue"), cells.get("unit")):
            return False
        # A code tells units apart only within one catalogue.
        has_code = "catalogue" in cells and cells.get("unit") == self.unit.code
        return not has_code or cells.get("option", item.code) != item.code


Found = dict[object, list[_Holder]]
"""Each value that is there now, and where."""


class Agreement:
    def __init__(self, is_resuming: bool) -> None:
        """After a run that was cut off, the values that it had already set are no disagreement."""
        self._is_resuming = is_resuming
        self._found: dict[tuple[Row, str], Found] = {}

    def add(self, comparison: TableComparison) -> None:
        """Note the values that the rows find in a catalogue."""
        copies: dict[Matches, list[_Holder]] = {}
        for index, unit in enumerate(comparison.units):
            for path, part in unit.parts():
                copies.setdefault(part, []).append(_Holder.at(comparison, index, not path))
        for part, holders in copies.items():
            for _, decision in part.decisions:
                for key in decision.values:
                    if self._is_resuming and key not in decision.stale:
                        continue
                    rows, item = decision.rows[key], decision.item
                    if all(holders[0].may_be_one_of_several(row, item) for row in rows):
                        self._add_value(decision, key, holders)

    def add_growth(self, comparison: TableComparison, added: Mapping[Path, Row]) -> None:
        """Note the units that get a new group or option."""
        for path, row in added.items():
            if row.cells.get("unit", ALL) != ALL and path[:2] not in added:
                holder = _Holder.at(comparison, int(path[1]), False)
                if holder.may_be_one_of_several(row, holder.unit):
                    self._add_unit(row, holder)

    def _add_value(self, decision: Decision, key: str, holders: list[_Holder]) -> None:
        row, item = decision.rows[key][0], decision.item
        if key != "status":
            value = (
                plain_name(item) if key == "name" and isinstance(item, Unit) else getattr(item, key)
            )
            self._found.setdefault((row, key), {}).setdefault(value, []).extend(holders)
        elif decision.is_retired:
            for holder in holders:
                self._add_unit(row, holder)

    def _add_unit(self, row: Row, holder: _Holder) -> None:
        """For adding and retiring, namesakes count as different units if their prices differ."""
        price = holder.unit.points if "unit" in row.cells or holder.is_about_unit else None
        self._found.setdefault((row, "status"), {}).setdefault(price, []).append(holder)

    def doubts(self) -> Iterator[tuple[Row, str]]:
        """Give each such row, with both readings and what to type for them."""
        for (row, key), found in self._found.items():
            is_simple = len(row.targets) == 1 or row.values.get(key) in found
            if (len(found) < 2 and is_simple) or not row.is_edited(key):
                continue
            holders = [holder for group in found.values() for holder in group]
            is_about_unit = holders[0].is_about_unit
            if any(holder.is_about_unit != is_about_unit for holder in holders):
                name = quote(row.targets[-1].unit)
                yield row, f'{name} is a unit and an option. Write it under "unit" or "option".'
            elif len(found) < 2:
                continue
            elif "unit" not in row.cells and not is_about_unit:
                yield row, _copies_differ(row, key, found)
            elif len({(holder.catalogue, holder.family) for holder in holders}) > 1:
                yield row, _namesakes_differ(row, key, found)
            elif key in SIZED_KEYS and is_about_unit and row.size is None:
                yield row, _steps_differ(holders[0].unit, key)
            elif not is_about_unit and key != "status" and ALL not in row.cells.values():
                yield row, _parts_differ(row, key, found)


def _values(found: Found, where: Callable[[list[_Holder]], str]) -> str:
    by_count = sorted(found.items(), key=lambda entry: -len(entry[1]))
    values = (f"{in_words(value)} {where(holders)}" for value, holders in by_count)
    return listing(values, most=5)


def _copies_differ(row: Row, key: str, found: Found) -> str:
    def where(holders: list[_Holder]) -> str:
        name = quote(holders[0].unit.name)
        return f"on {name}" if len(holders) == 1 else f"on {len(holders)} units like {name}"

    name = row.targets[0].option or row.targets[0].group or ALL
    return (
        f'The copies of {quote(name)} differ in "{key}": {_values(found, where)}. '
        'In a "unit" column, name the unit that you mean, or write * to set them all.'
    )


def _namesakes_differ(row: Row, key: str, found: Found) -> str:
    def where(holders: list[_Holder]) -> str:
        return f"for {quote(holders[0].unit.code)} in {quote(holders[0].catalogue)}"

    key = "points" if key == "status" else key
    catalogues = {holders[0].catalogue for holders in found.values()}
    return (
        f'Several units are called {quote(row.targets[-1].unit)}, and differ in "{key}": '
        f"{_values(found, where)}. For one of them, write its "
        f"{'catalogue' if len(catalogues) > 1 else 'code'}. For all, write * as the catalogue."
    )


def _parts_differ(row: Row, key: str, found: Found) -> str:
    target = row.targets[0]
    return (
        f"{quote(target.unit)} has {quote(target.option or target.group)} more than once, with "
        f'"{key}": {listing(map(in_words, found), most=5)}. For one of them, name its group or '
        "its step. For all, write * as the catalogue."
    )


def _steps_differ(step: Unit, key: str) -> str:
    return (
        f'{quote(plain_name(step))} comes in steps that differ in "{key}". Put the size that you '
        'mean in a "models" column, or write * as the catalogue to set them all.'
    )
