"""What a list costs. Unknown units and options cost nothing; counts past a limit are charged."""

from collections.abc import Sequence

from muster.model.army import ArmyList, Detachment
from muster.model.catalogue import Selector, Unit
from muster.rules.lookup import Lookup
from muster.rules.pricing import selection_points


class DetachmentCost:
    def __init__(self, detachment: Detachment, lookup: Lookup) -> None:
        self.units: list[Unit | None] = []
        """Each selection's unit, where the catalogue has it and it can be trusted."""
        self.points: list[int] = []
        self.unpriced: set[int] = set()
        """Selections that count as 0 points only because something couldn't be read."""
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

    def selected(self, selector: Selector) -> Sequence[int]:
        """The points of each unit that the selector takes."""
        return self._by[selector.kind].get(selector.code, ())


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
        return sum(len(part.selected(selector)) for part in self._parts_in(detachment))

    def points(self, selector: Selector, detachment: int | None = None) -> int:
        """What the units that the selector takes cost."""
        return sum(sum(part.selected(selector)) for part in self._parts_in(detachment))

    def _parts_in(self, detachment: int | None) -> Sequence[DetachmentCost]:
        return self.parts if detachment is None else [self.parts[detachment]]


def cost_list(army: ArmyList, lookup: Lookup) -> Costing:
    return Costing([DetachmentCost(detachment, lookup) for detachment in army.detachments])
