"""Making the units, groups and options that rows ask for.

They are made bare, with little but a code and a name. Matching the grown catalogue with the table
then gives them their values, by the same rules as everything else.
"""

import re
from collections.abc import Container, Iterable, Sequence
from functools import cache, cached_property
from itertools import chain, count
from typing import Any, TypeVar

from msgspec.structs import replace

from muster.model.catalogue import Group, Option, Unit
from muster.model.fields import CODE
from muster.model.steps import is_step, plain_code, plain_name, step_name, steps_of
from muster.rules.fix import value_at
from muster.rules.memo import by_identity
from muster.syntax.tree import Path
from muster.tables.cells import fold_name
from muster.tables.check import TableComparison
from muster.tables.columns import CATEGORY, NEW
from muster.tables.naming import Named, code_for, items_in
from muster.tables.refusals import Cause, Refusal
from muster.tables.rows import Row, Target
from muster.tables.sizes import PriceLine, ranges_for, step_after
from muster.tables.unmatched import Miss, Words, slips_among, spellings
from muster.wording import quote

Part = TypeVar("Part", Group, Option)

_NEEDS_OPTION = "A new group needs a row for an option."


def target_to_add(row: Row) -> Target:
    """A row that is found by its name alone adds an option if it has a group, or else a unit."""
    return row.targets[-1]


def what_it_lacks(row: Row, miss: Miss, has_catalogue: bool = True) -> str | None:
    """Say what a row must also give before it can add anything."""
    target = target_to_add(row)
    if miss.column == "models":
        return 'Change its "min_models" or "max_models", or price a step with the status "new".'
    if target.kind != "unit" and "unit" in row.above:
        return f"If it is for {quote(row.above['unit'])}, as above, write that in this row too."
    if len(row.targets) > 1:
        return 'A new unit needs its "categories", and a new option its "group".'
    if not getattr(target, target.kind):
        return "A * adds nothing."
    if target.kind == "option":
        return None if target.group else 'A new option needs its "group".'
    if target.kind == "group":
        return _NEEDS_OPTION
    if not _categories(row):
        return 'A new unit needs its "categories".'
    return None if has_catalogue or target.catalogue else 'A new unit needs its "catalogue".'


def near_spelling(rows: list[Row], cell: str, near: str, kind: str) -> list[Refusal]:
    reason = (
        f"{quote(cell)} could be a new {kind}, or stand for {quote(near)}. "
        f'Write {quote(near)}, or put "new" in a "status" column.'
    )
    return [Refusal(row, Cause.UNCLEAR, reason) for row in rows]


def free_code(code: str, taken: Container[str]) -> str:
    numbered = (f"{code[: CODE.longest - 6]}-{number}" for number in count(2))
    return next(free for free in chain([code], numbered) if free not in taken)


class Growth:
    """One catalogue with the things that some rows ask for, each after those of its kind."""

    def __init__(self, comparison: TableComparison, rows: Iterable[Row], takes_units: bool) -> None:
        """`takes_units` says that it is the only catalogue that a row with none can mean."""
        self._old, self._matches = comparison.catalogue, comparison.units
        self._matched = comparison.summary().matched
        self._naming = {
            column: by_identity(cells.naming) for column, cells in comparison.columns.items()
        }
        self._is_nearly_complete = bool(comparison.left_out())
        self._units: list[Unit] = []
        self._by_code: dict[str, int] = {}
        self._by_cell: dict[str, list[int]] = {}
        self._options_in = cache(self._survey_options)
        self._rowless: dict[Path, Words] = {}
        self.added: dict[Path, Row] = {}
        """Each new thing's path, with the row that made it."""
        self.widened: set[int] = set()
        """The positions of the units that now take more models."""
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
        self._doubt_sizes_of_one(units.values())
        for its_rows in units.values():
            self._add_unit(its_rows)
        # A row for every group of a name is also for the groups that other rows make.
        for row in sorted(parts, key=lambda row: not target_to_add(row).unit):
            self._add_part(row)
        has_grown = self.added or self.widened
        self.catalogue = replace(self._old, units=tuple(self._units)) if has_grown else self._old
        for path, row in self.added.items():
            if path[-2] == "option_groups" and not value_at(self.catalogue, (*path, "options")):
                self.refusals.append(Refusal(row, Cause.ILLEGAL, _NEEDS_OPTION))

    def _append(self, unit: Unit) -> None:
        self._by_code.setdefault(unit.code, len(self._units))
        for cell in self._naming["unit"](unit):
            self._by_cell.setdefault(cell, []).append(len(self._units))
        self._units.append(unit)

    def _units_named(self, cell: str) -> Sequence[int]:
        return [self._by_code[cell]] if cell in self._by_code else self._by_cell.get(cell, [])

    def _doubt_sizes_of_one(self, units: Iterable[list[Row]]) -> None:
        """Refuse a new unit that is spelt nearly as another, and has only sizes that it lacks."""
        sized = {target_to_add(rows[0]).unit: rows for rows in units if rows[0].size}
        for cell, near in slips_among(cell for cell in sized if not self._units_named(cell)):
            sizes = {row.size for row in sized[near]}
            if all(row.size not in sizes and row.status != NEW for row in sized[cell]):
                self.refusals += near_spelling(sized[cell], cell, near, "unit")

    def _add_unit(self, rows: list[Row]) -> None:
        """The rows are all about one unit, at any sizes."""
        first, cell = rows[0], target_to_add(rows[0]).unit
        values = {key: value for row in reversed(rows) for key, value in row.values.items()}
        present = self._units_named(cell)
        if "name" in values and CODE.matches(cell) and cell not in self._by_code:
            present = [at for at in present if cell == plain_code(self._units[at])]
        if present:
            unmatched = (row for row in rows if row.size and row.index not in self._matched)
            for row in sorted(unmatched, key=lambda row: row.size or ()):
                self._add_size(present[0], row, may_grow=len(present) == 1)
            return
        categories = next(filter(None, map(_categories, rows)), ())
        if not categories or self._is_doubted(rows, cell, ("units",)):
            return
        name, code = str(values.get("name", cell)), code_for(cell, "unit")
        # A size with no price makes no step, which would be free.
        priced = [row for row in rows if row.size and "points" in row.values] or rows
        prices = {row.size: _number(row.values.get("points"), 0) for row in priced if row.size}
        ranges = ranges_for(prices) if prices else [(1, 0)]
        if len(ranges) == 1:
            fewest = _number(values.get("min_models"), ranges[0][0])
            most = _number(values.get("max_models"), ranges[0][1])
            self._make(Unit(code, name, categories, min_models=fewest, max_models=most), first)
            return
        for fewest, most in ranges:
            step = Unit(f"{code}-{most}", step_name(name, most), categories)
            self._make(replace(step, min_models=fewest, max_models=most), first)

    def _add_size(self, index: int, row: Row, may_grow: bool) -> None:
        """Let a unit grow to the row's size, or copy its nearest step. Only `new` starts steps."""
        assert row.size is not None
        unit, (low, high), price = self._units[index], row.size, row.values.get("points")
        steps = steps_of(unit, self._units)
        is_free = all(step.max_models < low or high < step.min_models for step in steps)
        if not (is_free and isinstance(price, int)):
            return
        is_stepped = any(map(is_step, steps))
        line = PriceLine(unit.min_models, unit.points, unit.points_per_model)
        # Whether the prices of all its sizes lie on one line is judged with the other values.
        grows = line.slope and (row.status != NEW or line.fits({row.size: price}))
        if grows and may_grow and not is_stepped and high > unit.max_models:
            self._units[index] = replace(unit, max_models=high)
            self.widened.add(index)
        elif is_stepped or row.status == NEW:
            nearest = min(steps, key=lambda step: abs(step.max_models - high))
            before = [step.max_models for step in steps if step.max_models < low]
            fewest, most = step_after(max(before), row.size) if before else row.size
            code, name = f"{plain_code(nearest)}-{most}", step_name(plain_name(unit), most)
            step = replace(nearest, code=code, name=name, points_per_model=0)
            self._make(replace(step, min_models=fewest, max_models=most), row)

    def _make(self, unit: Unit, row: Row) -> None:
        self.added["units", len(self._units)] = row
        self._append(replace(unit, code=free_code(unit.code, self._by_code)))

    def _add_part(self, row: Row) -> None:
        target = target_to_add(row)
        if not target.group or (target.kind == "option" and not target.option):
            return
        for index in self._units_named(target.unit):
            groups = self._units[index].option_groups
            places = [at for at, group in enumerate(groups) if group.code == target.group]
            if not places and not (target.kind == "group" and _gives_code(row, target.group)):
                cells = map(self._naming["group"], groups)
                places = [at for at, own in enumerate(cells) if target.group in own]
            path = ("units", index, "option_groups")
            if target.unit and not places and not self._is_doubted([row], target.group, path):
                new = self._new_part(
                    row, index, Group("", "", ()), {group.code for group in groups}
                )
                places = [len(groups)]
                self._set_group(index, len(groups), new)
                self.added[*path, len(groups)] = row
            for place in places if target.option else ():
                self._add_option(index, place, row)

    def _add_option(self, index: int, place: int, row: Row) -> None:
        unit, cell = self._units[index], target_to_add(row).option
        group, path = unit.option_groups[place], ("units", index, "option_groups", place, "options")
        has_code = _gives_code(row, cell)
        others = (option for option in group.options if option.code == cell or not has_code)
        if any(cell in self._naming["option"](option) for option in others):
            return
        taken, rowless = self._options_in(index)
        if cell in taken or (fold_name(cell) in rowless and row.status != NEW):
            reason = (
                f"{quote(unit.name)} has an option {quote(cell)} in another group. Name that "
                'group, or for a second one write its name, with "new" in a "status" column.'
            )
            self.refusals.append(Refusal(row, Cause.UNCLEAR, reason))
        elif not self._is_doubted([row], cell, path):
            option = self._new_part(row, index, Option("", ""), taken)
            taken.add(option.code)
            self.added[*path, len(group.options)] = row
            self._set_group(index, place, replace(group, options=(*group.options, option)))

    def _survey_options(self, index: int) -> tuple[set[str], set[str]]:
        """Return the codes of a unit's options that stay, and the names of those with no row."""
        decided = dict(self._matches[index].all_decisions()) if index < len(self._matches) else {}
        retired = {path for path, decision in decided.items() if decision.is_retired}
        codes, rowless = set(), set()
        for place, group in enumerate(self._units[index].option_groups):
            for at, option in enumerate(group.options):
                path = ("option_groups", place, "options", at)
                if retired.isdisjoint((path, path[:2])):
                    codes.add(option.code)
                    if path not in decided:
                        rowless.add(fold_name(option.name))
        return codes, rowless

    def _set_group(self, index: int, place: int, group: Group) -> None:
        groups = self._units[index].option_groups
        groups = (*groups[:place], group, *groups[place + 1 :])
        self._units[index] = replace(self._units[index], option_groups=groups)

    def _new_part(self, row: Row, index: int, bare: Part, taken: Container[str]) -> Part:
        """Name a new group or option. A further copy takes after those that the catalogue has."""
        target, kind = target_to_add(row), "group" if isinstance(bare, Group) else "option"
        cell = getattr(target, kind)
        code, name, copies = code_for(cell, kind), cell, self._copies.get((kind, cell))
        if target.kind == kind and "name" in row.values:
            name = str(row.values["name"])
        elif copies:
            code, name = copies[0].code, copies[0].name
            if isinstance(bare, Option):
                bare = self._like(copies, row, self._units[index])
        return replace(bare, code=free_code(code, taken), name=name)

    def _like(self, copies: list[Any], row: Row, unit: Unit) -> Any:
        """Return the copy that gives a new option the values which its row leaves out."""
        for key in ("points", "max", "per_model") if unit.max_models > 1 else ("points", "max"):
            if key not in row.values and len({getattr(copy, key) for copy in copies}) > 1:
                reason = f'The copies of {quote(copies[0].name)} differ in "{key}". Give that too.'
                self.refusals.append(Refusal(row, Cause.UNCLEAR, reason))
        return copies[0]

    @cached_property
    def _copies(self) -> dict[tuple[str, str], list[Named]]:
        """The groups and options that were there, by the column and cell that stand for them."""
        copies: dict[tuple[str, str], list[Named]] = {}
        for kind in "group", "option":
            for item in items_in(self._old, kind):
                for cell in self._naming[kind](item)[1:]:
                    copies.setdefault((kind, cell), []).append(item)
        return copies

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


def _categories(row: Row) -> tuple[str, ...]:
    if isinstance(given := row.values.get("categories"), tuple):
        return given
    words = filter(str.strip, re.split("[,;|]", row.cells.get(CATEGORY, "")))
    return tuple(dict.fromkeys(code_for(word, CATEGORY) for word in words))


def _gives_code(row: Row, cell: str) -> bool:
    return "name" in row.values and CODE.matches(cell)


def _number(value: object, default: int) -> int:
    return value if isinstance(value, int) else default
