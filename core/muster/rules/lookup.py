"""A catalogue by code, and how far it can be trusted while it is half typed."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import count
from operator import attrgetter
from typing import Generic, TypeVar

from muster.model.army_rules import Filter
from muster.model.catalogue import (
    Catalogue,
    CatalogueConstraint,
    Count,
    DetachmentType,
    Group,
    Option,
    Selector,
    Slot,
    Unit,
)
from muster.model.fields import UNREAD_TEXT
from muster.model.schema import is_whole
from muster.model.steps import plain_name, steps_of
from muster.rules.codes import CodeFinder
from muster.syntax.tree import Path


class Bans:
    def __init__(self, constraints: Sequence[CatalogueConstraint]) -> None:
        self._positions = {
            rule.selector: index
            for index, rule in enumerate(constraints)
            if isinstance(rule, Count) and rule.max == 0
        }

    def on(self, unit: Unit) -> int | None:
        """Return the position of a constraint that bans the unit."""
        for selector in Selector.all_of(unit) if self._positions else ():
            if selector in self._positions:
                return self._positions[selector]
        return None


code_of = attrgetter("code")

Coded = TypeVar("Coded", Unit, DetachmentType)


class ByCode(Generic[Coded]):
    def __init__(self, entries: tuple[Coded, ...], doubtful: Collection[int]) -> None:
        self.entries: tuple[Coded, ...] = entries
        self.positions: dict[str, int] = dict(zip(map(code_of, entries), count()))
        self.all_named = self.positions.pop(UNREAD_TEXT, None) is None
        """Whether a code that isn't here is certainly absent."""
        self.doubtful = {entries[index].code for index in doubtful}

    def get(self, code: str) -> Coded | None:
        """Return the entry as far as it could be read."""
        index = self.positions.get(code)
        return None if index is None else self.entries[index]

    def trusted(self, code: str) -> Coded | None:
        """Return the entry, if nothing in it is unread or refused."""
        index = self.positions.get(code)
        return None if index is None or code in self.doubtful else self.entries[index]

    def lacks(self, code: str) -> bool:
        return self.all_named and code != UNREAD_TEXT and code not in self.positions

    @cached_property
    def finder(self) -> CodeFinder:
        return CodeFinder(self.entries)

    @cached_property
    def codes(self) -> tuple[str, ...]:
        return tuple(self.positions)


class Lookup:
    def __init__(self, catalogue: Catalogue, doubtful: Iterable[Path] = ()) -> None:
        """`doubtful` are the paths of the parts that are partly unread, or refused."""
        self.catalogue = catalogue
        self._doubtful: dict[object, set[int]] = {}
        for key, *rest in doubtful:
            index = rest[0] if rest and isinstance(rest[0], int) else None
            self._doubtful.setdefault(key, set()).update(() if index is None else [index])
        self._options: dict[str, dict[str, tuple[int, Option]]] = {}

    def doubts(self, key: str) -> Collection[int]:
        return self._doubtful.get(key, ())

    @cached_property
    def units(self) -> ByCode[Unit]:
        return ByCode(self.catalogue.units, self.doubts("units"))

    @cached_property
    def types(self) -> ByCode[DetachmentType]:
        return ByCode(self.catalogue.detachment_types, self.doubts("detachment_types"))

    @cached_property
    def constraints(self) -> list[tuple[int, CatalogueConstraint]]:
        """The constraints that can be trusted, with their positions."""
        doubts = self.doubts("constraints")
        numbered = enumerate(self.catalogue.constraints)
        return [(index, rule) for index, rule in numbered if index not in doubts]

    @cached_property
    def selectors(self) -> list[Selector]:
        """The selector of each trusted constraint."""
        return [rule.selector for _, rule in self.constraints]

    @cached_property
    def detachment_range(self) -> tuple[int, int] | None:
        bounds = self.catalogue.min_detachments, self.catalogue.max_detachments
        return bounds if is_whole(bounds) and bounds[0] <= bounds[1] else None

    @property
    def structure(self) -> object:
        """The rules on detachments and armies, to tell whether an edit has changed any."""
        catalogue = self.catalogue
        return catalogue.detachment_types, catalogue.constraints, self.detachment_range

    @cached_property
    def bans(self) -> Bans:
        return Bans(self.catalogue.constraints)

    def is_lintable(self, index: int) -> bool:
        """Whether the unit at this position was read whole, and isn't banned."""
        unit = self.catalogue.units[index]
        return index not in self.doubts("units") and self.bans.on(unit) is None

    def options(self, unit: Unit) -> dict[str, tuple[int, Option]]:
        """Return each option of a unit by code, with its group's position."""
        if unit.code not in self._options:
            self._options[unit.code] = {
                option.code: (position, option)
                for position, group in enumerate(unit.option_groups)
                for option in group.options
            }
        return self._options[unit.code]

    def untaken_options(self, unit: Unit, taken: Collection[str]) -> list[Option]:
        return [option for code, (_, option) in self.options(unit).items() if code not in taken]

    def steps(self, unit: Unit) -> list[Unit]:
        """Return all the sizes that the unit comes in, smallest first, itself included."""
        return steps_of(unit, self._namesakes[plain_name(unit)])

    def meant_unit(self, word: str, models: object) -> str | None:
        """Return the code that a word stands for: of the step that holds the models, if any."""
        code = self.units.finder.meant(word)
        if (unit := self.units.get(code or UNREAD_TEXT)) is None:
            return None
        steps = (unit, *self.steps(unit))
        holding = (it.code for it in steps if models in range(it.min_models, it.max_models + 1))
        return next(filter(None, holding), code)

    @cached_property
    def _namesakes(self) -> dict[str, list[Unit]]:
        namesakes: dict[str, list[Unit]] = {}
        for unit in self.catalogue.units:
            namesakes.setdefault(plain_name(unit), []).append(unit)
        return namesakes

    def unit_path(self, code: str) -> Path:
        return ("units", self.units.positions[code])

    def type_path(self, code: str) -> Path:
        return ("detachment_types", self.types.positions[code])


def slots_by_category(kind: DetachmentType) -> dict[str, Slot]:
    return {slot.category: slot for slot in kind.slots}


def filled_slot(categories: Iterable[str], slots: Collection[str]) -> str | None:
    """A unit fills the slot of the first of its own categories that has one, even a full one."""
    for category in categories:
        if category in slots:
            return category
    return None


def admits(part: Filter, unit: Unit) -> bool:
    """Whether a part of an army rule takes the unit, as far as its code and categories go."""
    has_category = not part.categories or not set(part.categories).isdisjoint(unit.categories)
    return has_category and (not part.units or unit.code in part.units)


def distinct_groups(units: Iterable[Unit]) -> list[Group]:
    """Return the units' groups. Copies that the reader made one object come once."""
    return list({id(group): group for unit in units for group in unit.option_groups}.values())


def has_repeats(values: Collection[object]) -> bool:
    return len(set(values)) < len(values)


def group_capacity(group: Group) -> int:
    return sum(option.max for option in group.options)
