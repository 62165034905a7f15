"""What a selection and a list cost, and the cheapest way to make a selection legal."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from muster.model.army import ArmyList, Detachment, Selection
from muster.model.catalogue import Group, Option, Selector, Unit
from muster.rules.lookup import Lookup


def extra_models(unit: Unit, models: int) -> int:
    return max(0, models - unit.min_models)


def option_points(option: Option, times: int, models: int) -> int:
    return option.points * times * (models if option.per_model else 1)


def selection_points(selection: Selection, unit: Unit, lookup: Lookup) -> int | None:
    """Return what a selection costs, or None if a part of it is unread."""
    models, points = selection.models, unit.points
    if unit.points_per_model:
        points += extra_models(unit, models) * unit.points_per_model
    if selection.options:
        offered = lookup.options(unit)
        for code, times in selection.options.items():
            if times < 0 or not code:
                return None
            if code in offered:
                points += option_points(offered[code][1], times, models)
    return points if models > 0 else None


def by_price(group: Group, models: int) -> list[Option]:
    """Return the group's options, cheapest first for a unit of so many models."""
    return sorted(group.options, key=lambda option: option_points(option, 1, models))


def take_in_order(
    options: list[Option], wanted: int, taken: Mapping[str, int] = {}
) -> dict[str, int]:
    """Return the new counts after taking so many more of the options, each up to its `max`."""
    counts = {}
    for option in options:
        already = taken.get(option.code, 0)
        more = min(wanted, option.max - already)
        if more > 0 and option.code:
            counts[option.code] = already + more
            wanted -= more
    return counts


def cheapest_fill(
    group: Group, models: int, taken: Mapping[str, int] = {}, first: Option | None = None
) -> dict[str, int]:
    """Return the counts to set so that a group has its fewest options, starting with `first`."""
    lacking = group.min - sum(taken.get(option.code, 0) for option in group.options)
    options = sorted(by_price(group, models), key=lambda option: option is not first)
    return take_in_order(options, lacking, taken)


def cheapest_selection(unit: Unit, models: int | None = None) -> Selection:
    """Return the unit with its compulsory options, and by default its fewest models."""
    models = unit.min_models if models is None else models
    options: dict[str, int] = {}
    for group in unit.option_groups:
        if group.min > 0:
            options |= cheapest_fill(group, models)
    return Selection(unit.code, models, options)


def dearest_selection(unit: Unit) -> Selection:
    options: dict[str, int] = {}
    for group in unit.option_groups:
        options |= take_in_order(by_price(group, unit.max_models)[::-1], group.max)
    return Selection(unit.code, unit.max_models, options)


def starting_selection(unit: Unit) -> dict[str, object]:
    """Return the cheapest selection as JSON data, with `models` unless it is always 1."""
    cheapest = cheapest_selection(unit)
    data: dict[str, object] = {"unit": unit.code}
    if unit.max_models > 1 and unit.min_models > 0:
        data["models"] = cheapest.models
    return data | ({"options": cheapest.options} if cheapest.options else {})


class DetachmentCost:
    def __init__(self, detachment: Detachment, lookup: Lookup) -> None:
        self.units: list[Unit | None] = []
        """Each selection's unit, where the catalogue has it and it can be trusted."""
        self.points: list[int] = []
        self.unpriced: set[int] = set()
        """Selections that count as 0 points only because something couldn't be read."""
        self._selections, self._lookup = detachment.units, lookup
        self._by: dict[str, dict[str, list[int]]] = {"unit": {}, "category": {}}
        by_unit, by_category = self._by.values()
        units = lookup.units
        for index, selection in enumerate(detachment.units):
            unit = units.trusted(selection.unit)
            points = None if unit is None else selection_points(selection, unit, lookup)
            if points is None:
                points = 0
                if not units.lacks(selection.unit):
                    self.unpriced.add(index)
            self.units.append(unit)
            self.points.append(points)
            if unit is not None:
                by_unit.setdefault(unit.code, []).append(points)
                for category in unit.categories:
                    by_category.setdefault(category, []).append(points)
        self.total = sum(self.points)
        self.counts = [len(self._by[kind].get(code, ())) for kind, code in lookup.selectors]
        """How many units each of the catalogue's trusted constraints takes."""

    def price(self, index: int) -> int | None:
        """Return a selection's points, or None if a part of it is unread or unknown.

        The engine counts an unknown unit or option as 0, which is no figure to show to a player.
        """
        unit = self.units[index]
        if unit is None or index in self.unpriced:
            return None
        is_known = self._selections[index].options.keys() <= self._lookup.options(unit).keys()
        return self.points[index] if is_known else None

    @cached_property
    def is_priced(self) -> bool:
        return None not in map(self.price, range(len(self.units)))

    def selected(self, selector: Selector) -> Sequence[int]:
        """Return the points of each unit that the selector takes."""
        return self._by[selector.kind].get(selector.code, ())


class Costing:
    """The points of a list: in all, by detachment, by unit and by selector."""

    def __init__(self, parts: Sequence[DetachmentCost]) -> None:
        self.parts = parts
        self.total: int = sum(part.total for part in parts)
        self.exact = not any(part.unpriced for part in parts)
        """Whether everything was read. If not, every figure is a lower bound."""

    @property
    def is_priced(self) -> bool:
        """Whether every unit and option is read and known, so that the total is the real cost."""
        return all(part.is_priced for part in self.parts)

    @property
    def detachments(self) -> list[int]:
        return [part.total for part in self.parts]

    @property
    def units(self) -> list[list[int]]:
        return [list(part.points) for part in self.parts]

    def count(self, selector: Selector, detachment: int | None = None) -> int:
        """Count the units that the selector takes, in the army or one detachment (from 0)."""
        return sum(len(part.selected(selector)) for part in self._parts_in(detachment))

    def points(self, selector: Selector, detachment: int | None = None) -> int:
        """Return what the units that the selector takes cost."""
        return sum(sum(part.selected(selector)) for part in self._parts_in(detachment))

    def _parts_in(self, detachment: int | None) -> Sequence[DetachmentCost]:
        return self.parts if detachment is None else [self.parts[detachment]]


def cost_list(army: ArmyList, lookup: Lookup) -> Costing:
    return Costing([DetachmentCost(detachment, lookup) for detachment in army.detachments])
