"""A count with `"max": 0` is a deliberate ban, and a banned unit gets no finding."""

from collections.abc import Sequence

from muster.model.catalogue import CatalogueConstraint, Count, Selector, Unit


class Bans:
    def __init__(self, constraints: Sequence[CatalogueConstraint]) -> None:
        self._positions = {
            rule.selector: index
            for index, rule in enumerate(constraints)
            if isinstance(rule, Count) and rule.max == 0
        }

    def __bool__(self) -> bool:
        return bool(self._positions)

    def on(self, unit: Unit) -> int | None:
        """The position of a constraint that bans the unit."""
        if self._positions:
            for selector in Selector.all_of(unit):
                if selector in self._positions:
                    return self._positions[selector]
        return None
