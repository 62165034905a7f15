"""Finding the rows that would level values which differ, and may have meant only one of them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from muster.model.catalogue import Unit
from muster.model.steps import plain_name
from muster.tables.cells import in_words
from muster.tables.check import TableComparison
from muster.tables.columns import ALL
from muster.tables.deciding import SIZED_KEYS, Decision
from muster.tables.matching import Matches
from muster.tables.rows import Row
from muster.wording import listing, plural, quote

_MOST_LISTED = 5


class _Holder(NamedTuple):
    """A unit on which a row found a value."""

    catalogue: str
    unit: Unit
    is_about_unit: bool
    family: str
    """Tells units apart, but not the steps of one."""


class Agreement:
    def __init__(self) -> None:
        self._found: dict[tuple[Row, str], dict[object, list[_Holder]]] = {}
        """For a row's key, each value that is there now, and where."""

    def add(self, comparison: TableComparison) -> None:
        catalogue = comparison.catalogue
        copies: dict[Matches, list[_Holder]] = {}
        for unit, matches in zip(catalogue.units, comparison.units, strict=False):
            for path, part in matches.parts():
                holder = _Holder(catalogue.code, unit, not path, matches.steps_of or unit.code)
                copies.setdefault(part, []).append(holder)
        for part, holders in copies.items():
            for _, decision in part.decisions:
                for key in decision.values:
                    rows = decision.rows[key]
                    if all(_may_mean_one(row, holders[0]) for row in rows):
                        found = self._found.setdefault((rows[0], key), {})
                        found.setdefault(_value(decision, key), []).extend(holders)

    def doubts(self) -> Iterator[tuple[Row, str]]:
        """Give each such row, with both readings and what to type for them."""
        for (row, key), found in self._found.items():
            if len(found) < 2 or not row.is_edited(key):
                continue
            holders = [holder for group in found.values() for holder in group]
            if "unit" not in row.cells and not all(holder.is_about_unit for holder in holders):
                yield row, _copies_differ(row, key, found)
            elif len({(it.catalogue, it.family) for it in holders}) > 1:
                yield row, _namesakes_differ(row, key, found)
            elif key in SIZED_KEYS and holders[0].is_about_unit and row.size is None:
                yield row, _steps_differ(holders[0].unit, key)


def _may_mean_one(row: Row, holder: _Holder) -> bool:
    cell = row.cells.get("unit")
    if cell is None and not holder.is_about_unit:
        return True
    return cell not in (ALL, holder.unit.code) and row.cells.get("catalogue") != ALL


def _value(decision: Decision, key: str) -> object:
    item = decision.item
    if not isinstance(item, Unit):
        return getattr(item, key, None)
    if key == "status":  # Namesakes at different prices are different units, to retire one by one.
        return item.points if decision.is_retired else None
    return plain_name(item) if key == "name" else getattr(item, key)


def _values(found: dict[object, list[_Holder]], where: Callable[[list[_Holder]], str]) -> str:
    by_count = sorted(found.items(), key=lambda entry: -len(entry[1]))
    values = [f"{in_words(value)} {where(holders)}" for value, holders in by_count[:_MOST_LISTED]]
    if len(found) > _MOST_LISTED:
        values.append(plural(len(found) - _MOST_LISTED, "other value"))
    return listing(values)


def _copies_differ(row: Row, key: str, found: dict[object, list[_Holder]]) -> str:
    def where(holders: list[_Holder]) -> str:
        name = quote(holders[0].unit.name)
        return f"on {name}" if len(holders) == 1 else f"on {len(holders)} units like {name}"

    name = row.targets[0].option or row.targets[0].group or ALL
    return (
        f'The copies of {quote(name)} differ in "{key}": {_values(found, where)}. '
        'In a "unit" column, name the unit that you mean, or write * to set them all.'
    )


def _namesakes_differ(row: Row, key: str, found: dict[object, list[_Holder]]) -> str:
    def where(holders: list[_Holder]) -> str:
        return f"for {quote(holders[0].unit.code)} in {quote(holders[0].catalogue)}"

    key = "points" if key == "status" else key
    return (
        f'Several units are called {quote(row.targets[-1].unit)}, and differ in "{key}": '
        f"{_values(found, where)}. For one of them, write its code or its catalogue. "
        "For all, write * as the catalogue."
    )


def _steps_differ(step: Unit, key: str) -> str:
    return (
        f'{quote(plain_name(step))} comes in steps that differ in "{key}". Put the size that you '
        'mean in a "models" column, or write * as the catalogue to set them all.'
    )
