"""What a list costs. Unknown units and options cost nothing; counts past a limit are charged."""

from collections.abc import Sequence
from functools import cached_property

from muster.model.army import ArmyList, Detachment, Selection
from muster.model.catalogue import Option, Selector, Unit
from muster.model.values import UNREAD_TEXT
from muster.rules.lookup import Lookup

Tally = dict[tuple[str, str], tuple[int, int]]
"""The number and the points of the units that each selector takes."""


def extra_models(unit: Unit, models: int) -> int:
    return max(0, models - unit.min_models)


def option_points(option: Option, times: int, models: int) -> int:
    return option.points * times * (models if option.per_model else 1)


def is_readable(selection: Selection) -> bool:
    options = selection.options
    return selection.models > 0 and (
        not options or (UNREAD_TEXT not in options and min(options.values()) > 0)
    )


def selection_points(selection: Selection, unit: Unit, lookup: Lookup) -> int:
    points = unit.points + extra_models(unit, selection.models) * unit.points_per_model
    if selection.options:
        offered = lookup.options(unit)
        for code, times in selection.options.items():
            if code in offered:
                points += option_points(offered[code][2], times, selection.models)
    return points


class DetachmentCost:
    def __init__(self, detachment: Detachment, lookup: Lookup) -> None:
        self.units: list[Unit | None] = []
        """Each selection's unit, where the catalogue has it and it can be trusted."""
        self.points: list[int] = []
        self.unpriced: set[int] = set()
        """Selections that count as 0 points only because something couldn't be read."""
        for index, selection in enumerate(detachment.units):
            unit = lookup.units.trusted(selection.unit)
            self.units.append(unit)
            if unit is not None and is_readable(selection):
                self.points.append(selection_points(selection, unit, lookup))
            else:
                self.points.append(0)
                if not lookup.units.lacks(selection.unit):
                    self.unpriced.add(index)
        self.total = sum(self.points)

    @cached_property
    def tally(self) -> Tally:
        tally: Tally = {}
        for unit, points in zip(self.units, self.points, strict=True):
            if unit is not None:
                for key in [("unit", unit.code), *(("category", one) for one in unit.categories)]:
                    number, spent = tally.get(key, (0, 0))
                    tally[key] = number + 1, spent + points
        return tally


class Costing:
    """The points of a list: in all, by detachment, by unit and by selector."""

    def __init__(self, parts: Sequence[DetachmentCost]) -> None:
        self.parts = parts
        self.total: int = sum(part.total for part in parts)
        self.exact = not any(part.unpriced for part in parts)
        """False while something is unread; every figure is then a lower bound."""

    @property
    def detachments(self) -> list[int]:
        return [part.total for part in self.parts]

    @property
    def units(self) -> list[list[int]]:
        return [list(part.points) for part in self.parts]

    def count(self, selector: Selector, detachment: int | None = None) -> int:
        """How many units the selector takes, in the army or in one detachment (counted from 0)."""
        return self._sum(selector, detachment, 0)

    def points(self, selector: Selector, detachment: int | None = None) -> int:
        """What the units that the selector takes cost."""
        return self._sum(selector, detachment, 1)

    def _sum(self, selector: Selector, detachment: int | None, column: int) -> int:
        total = 0
        for part in self.parts if detachment is None else [self.parts[detachment]]:
            if selector in part.tally:
                total += part.tally[selector][column]
        return total


def cost_list(army: ArmyList, lookup: Lookup) -> Costing:
    return Costing([DetachmentCost(detachment, lookup) for detachment in army.detachments])
