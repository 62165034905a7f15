"""Making the units, groups and options that rows ask for.

They are made bare, with little but a code and a name. Matching the grown catalogue with the table
then gives them their values, by the same rules as everything else.
"""

import re
from collections.abc import Container, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any, TypeVar
from zlib import crc32

from msgspec.structs import replace

from muster.model.catalogue import Group, Option, Unit
from muster.model.fields import CODE
from muster.model.steps import is_step, plain_name, step_name
from muster.rules.codes import valid_spelling
from muster.rules.fix import value_at
from muster.syntax.tree import Path
from muster.tables.cells import fold_name
from muster.tables.check import TableComparison
from muster.tables.columns import NEW, Kind
from muster.tables.matching import Named, items_in, names_of
from muster.tables.refusals import Cause, Refusal
from muster.tables.rows import Row, Target
from muster.tables.sizes import ranges_for, step_after
from muster.tables.unmatched import Words, spellings
from muster.wording import quote

Part = TypeVar("Part", Group, Option)

_NEEDS_OPTION = "A new group needs a row for an option."


def target_to_add(row: Row) -> Target:
    """A row that is found by its name alone adds an option if it has a group, or else a unit."""
    return row.targets[-1]


def what_it_lacks(row: Row) -> str | None:
    """Say what a row must also give before it can add anything."""
    target = target_to_add(row)
    if len(row.targets) > 1:
        return 'A new unit needs its "categories", and a new option its "group".'
    if not getattr(target, target.kind):
        return "A * adds nothing."
    if target.kind == "unit" and "categories" not in row.values:
        return 'A new unit needs its "categories".'
    if target.kind == "option" and not target.group:
        return 'A new option needs its "group".'
    return _NEEDS_OPTION if target.kind == "group" else None


def near_spelling(rows: list[Row], cell: str, near: str, kind: str) -> list[Refusal]:
    reason = (
        f"{quote(cell)} could be a new {kind}, or stand for {quote(near)}. "
        f'Write {quote(near)}, or put "new" in a "status" column.'
    )
    return [Refusal(row, Cause.UNCLEAR, reason) for row in rows]


@lru_cache(maxsize=4096)
def code_for(cell: str, kind: str) -> str:
    """Make a code from a name. One in another script gets a number that is always the same."""
    plain = " ".join(map(fold_name, cell.split()))
    code = valid_spelling(CODE, plain[: CODE.longest])
    if code and (plain.isascii() or re.search("[a-z]", code)):
        return code
    return f"{kind}-{crc32(plain.encode()) % 1_000_000}"


def free_code(code: str, taken: Container[str]) -> str:
    numbered = (f"{code[: CODE.longest - 6]}-{number}" for number in count(2))
    return next(free for free in chain([code], numbered) if free not in taken)


class Growth:
    """One catalogue with the things that some rows ask for, each after those of its kind."""

    def __init__(self, comparison: TableComparison, rows: Iterable[Row], takes_units: bool) -> None:
        """`takes_units` says that it is the only catalogue that a row with none can mean."""
        self._old, self._matches = comparison.catalogue, comparison.units
        self._matched = comparison.summary().matched
        self._new_names = {
            (target.kind, fold_name(cell)): fold_name(str(row.values["name"]))
            for row in comparison.rows.values()
            for target in row.targets
            if "name" in row.values and not CODE.matches(cell := getattr(target, target.kind))
        }
        """The names that the table changes, which it may have done already."""
        self._is_nearly_complete = bool(comparison.left_out())
        self._units: list[Unit] = []
        self._by_code: dict[str, int] = {}
        self._by_name: dict[str, list[int]] = {}
        self._option_codes: dict[int, set[str]] = {}
        self._rowless: dict[Path, Words] = {}
        self.added: dict[Path, Row] = {}
        """Each new thing's path, with the row that made it."""
        self.refusals: list[Refusal] = []
        for unit in self._old.units:
            self._append(unit)
        units: dict[str, list[Row]] = {}
        parts = []
        for row in rows:
            target = target_to_add(row)
            if target.kind != "unit":
                parts.append(row)
            elif target.unit and (takes_units or "catalogue" in row.cells):
                cell = target.unit
                units.setdefault(cell if CODE.matches(cell) else fold_name(cell), []).append(row)
        for its_rows in units.values():
            self._add_unit(its_rows)
        # A row for every group of a name is also for the groups that other rows make.
        for row in sorted(parts, key=lambda row: not target_to_add(row).unit):
            self._add_part(row)
        self.catalogue = replace(self._old, units=tuple(self._units)) if self.added else self._old
        for path, row in self.added.items():
            if path[-2] == "option_groups" and not value_at(self.catalogue, (*path, "options")):
                self.refusals.append(Refusal(row, Cause.ILLEGAL, _NEEDS_OPTION))

    def _append(self, unit: Unit) -> None:
        self._by_code.setdefault(unit.code, len(self._units))
        for name in {*names_of(unit), *_stem(unit)}:
            self._by_name.setdefault(name, []).append(len(self._units))
        self._units.append(unit)

    def _units_named(self, cell: str) -> Sequence[int]:
        if not cell:
            return range(len(self._units))
        if cell in self._by_code:
            return [self._by_code[cell]]
        return next(filter(None, map(self._by_name.get, self._names("unit", cell))), ())

    def _names(self, kind: Kind, cell: str) -> tuple[str, str]:
        """Return the folded names that a cell stands for, before and after the table is applied."""
        name = fold_name(cell)
        return name, self._new_names.get((kind, name), name)

    def _add_unit(self, rows: list[Row]) -> None:
        """The rows are all about one unit, at any sizes."""
        first, cell = rows[0], target_to_add(rows[0]).unit
        values = {key: value for row in reversed(rows) for key, value in row.values.items()}
        has_code = "name" in values and CODE.matches(cell)
        present = () if has_code and cell not in self._by_code else self._units_named(cell)
        if present := present or self._steps_coded(cell):
            unmatched = (row for row in rows if row.size and row.index not in self._matched)
            for row in sorted(unmatched, key=lambda row: row.size or ()):
                self._add_step(self._units[present[0]], row)
            return
        categories = values.get("categories")
        if not isinstance(categories, tuple) or self._is_doubted(rows, cell, ("units",)):
            return
        name, code = str(values.get("name", cell)), code_for(cell, "unit")
        prices = {row.size: _number(row.values.get("points"), 0) for row in rows if row.size}
        ranges = ranges_for(prices) if prices else [(1, 0)]
        if len(ranges) == 1:
            fewest = _number(values.get("min_models"), ranges[0][0])
            most = _number(values.get("max_models"), ranges[0][1])
            self._make(Unit(code, name, categories, min_models=fewest, max_models=most), first)
            return
        for fewest, most in ranges:
            step = Unit(f"{code}-{most}", step_name(name, most), categories)
            self._make(replace(step, min_models=fewest, max_models=most), first)

    def _steps_coded(self, cell: str) -> list[int]:
        named = self._by_name.get(cell, ())
        return [index for index in named if cell in _stem(self._units[index])]

    def _add_step(self, unit: Unit, row: Row) -> None:
        """Copy the unit's nearest step, if none holds the row's size. Only `new` starts steps."""
        assert row.size is not None
        name, (low, high) = plain_name(unit), row.size
        steps = [self._units[index] for index in self._by_name[fold_name(name)]]
        is_free = all(step.max_models < low or high < step.min_models for step in steps)
        if is_free and "points" in row.values and (row.status == NEW or any(map(is_step, steps))):
            nearest = min(steps, key=lambda step: abs(step.max_models - high))
            before = [step.max_models for step in steps if step.max_models < low]
            fewest, most = step_after(max(before), row.size) if before else row.size
            code = f"{(_stem(nearest) or [nearest.code])[0]}-{most}"
            step = replace(nearest, code=code, name=step_name(name, most), points_per_model=0)
            self._make(replace(step, min_models=fewest, max_models=most), row)

    def _make(self, unit: Unit, row: Row) -> None:
        self.added["units", len(self._units)] = row
        self._append(replace(unit, code=free_code(unit.code, self._by_code)))

    def _add_part(self, row: Row) -> None:
        target = target_to_add(row)
        if not target.group or (target.kind == "option" and not target.option):
            return
        names = self._names("group", target.group)
        for index in self._units_named(target.unit):
            groups = self._units[index].option_groups
            places = [at for at, group in enumerate(groups) if group.code == target.group]
            if not places and not (target.kind == "group" and _gives_code(row, target.group)):
                places = [at for at, group in enumerate(groups) if fold_name(group.name) in names]
            path = ("units", index, "option_groups")
            if target.unit and not places and not self._is_doubted([row], target.group, path):
                new = self._new_part(row, Group("", "", ()), {group.code for group in groups})
                places = [len(groups)]
                self._set_group(index, len(groups), new)
                self.added[*path, len(groups)] = row
            for place in places if target.option else ():
                self._add_option(index, place, row)

    def _add_option(self, index: int, place: int, row: Row) -> None:
        unit, cell = self._units[index], target_to_add(row).option
        group, path = unit.option_groups[place], ("units", index, "option_groups", place, "options")
        names = () if _gives_code(row, cell) else self._names("option", cell)
        if any(option.code == cell or fold_name(option.name) in names for option in group.options):
            return
        if index not in self._option_codes:
            options = (option for group in unit.option_groups for option in group.options)
            self._option_codes[index] = {option.code for option in options}
        taken = self._option_codes[index]
        if cell in taken:
            reason = (
                f"{quote(unit.name)} has an option {quote(cell)} in another group. "
                "Name that group, or give the new option a code of its own."
            )
            self.refusals.append(Refusal(row, Cause.ILLEGAL, reason))
        elif not self._is_doubted([row], cell, path):
            option = self._new_part(row, Option("", ""), taken)
            taken.add(option.code)
            self.added[*path, len(group.options)] = row
            self._set_group(index, place, replace(group, options=(*group.options, option)))

    def _set_group(self, index: int, place: int, group: Group) -> None:
        groups = self._units[index].option_groups
        groups = (*groups[:place], group, *groups[place + 1 :])
        self._units[index] = replace(self._units[index], option_groups=groups)

    def _new_part(self, row: Row, bare: Part, taken: Container[str]) -> Part:
        """Name a new group or option. A further copy takes after those that the catalogue has."""
        target, kind = target_to_add(row), "group" if isinstance(bare, Group) else "option"
        cell = getattr(target, kind)
        code, name, copies = code_for(cell, kind), cell, self._copies(kind, cell)
        if target.kind == kind and "name" in row.values:
            name = str(row.values["name"])
        elif copies:
            code, name = copies[0].code, copies[0].name
            if isinstance(bare, Option) and "points" not in row.values:
                bare = self._priced_like(copies, row)
        return replace(bare, code=free_code(code, taken), name=name)

    def _priced_like(self, copies: list[Any], row: Row) -> Any:
        if len({(copy.points, copy.per_model) for copy in copies}) > 1:
            reason = f'The copies of {quote(copies[0].name)} differ in price. Give its "points".'
            self.refusals.append(Refusal(row, Cause.UNCLEAR, reason))
        return copies[0]

    def _copies(self, kind: str, cell: str) -> list[Named]:
        return self._old_parts.get((kind, cell)) or self._old_parts.get((kind, fold_name(cell)), [])

    @cached_property
    def _old_parts(self) -> dict[tuple[str, str], list[Named]]:
        """The groups and options that were there, by code, or else by folded name."""
        by_code: dict[tuple[str, str], list[Named]] = {}
        by_name: dict[tuple[str, str], list[Named]] = {}
        for kind in "group", "option":
            for item in items_in(self._old, kind):
                by_code.setdefault((kind, item.code), []).append(item)
                by_name.setdefault((kind, fold_name(item.name)), []).append(item)
        return by_name | by_code

    def _is_doubted(self, rows: list[Row], cell: str, array: Path) -> bool:
        """Whether the cell is a near spelling of an item of the array that has no row."""
        if any(row.status == NEW for row in rows):
            return False
        if len(array) > 1 and int(array[1]) >= len(self._old.units):
            return False
        if array not in self._rowless:
            self._rowless[array] = Words(spellings(self._without_rows(array)))
        words, kind = self._rowless[array], str(array[-1]).removeprefix("option_")[:-1]
        near = words.misspelt_as(cell) or words.shortened_to(cell)
        if kind == "unit" and self._is_nearly_complete:
            near = near or words.lengthened_to(cell)
        if near:
            self.refusals += near_spelling(rows, cell, near[0], kind)
        return bool(near)

    def _without_rows(self, array: Path) -> list[Named]:
        if len(array) == 1:
            units = zip(self._old.units, self._matches, strict=True)
            return [unit for unit, matches in units if not matches.decisions]
        index, inner = int(array[1]), array[2:]
        items: Sequence[Named] = (groups := self._old.units[index].option_groups)
        if len(inner) > 1:
            items = groups[int(inner[1])].options if int(inner[1]) < len(groups) else ()
        with_rows = {path[: len(inner) + 1] for path, _ in self._matches[index].all_decisions()}
        return [item for at, item in enumerate(items) if (*inner, at) not in with_rows]


def _stem(unit: Unit) -> list[str]:
    """Return ["wardens"] for the step "wardens-10", and nothing for any other unit."""
    return [unit.code.removesuffix(f"-{unit.max_models}")] if is_step(unit) else []


def _gives_code(row: Row, cell: str) -> bool:
    return "name" in row.values and CODE.matches(cell)


def _number(value: object, default: int) -> int:
    return value if isinstance(value, int) else default
