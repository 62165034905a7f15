"""Reusing work on the parts of a model that an edit left alone."""

from collections.abc import Callable, Sequence
from itertools import compress, count
from operator import is_not
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_REMEMBERED = 4096
_FEW = 20
"""Up to this many items are worked out afresh, which is cheaper than seeing if they just moved."""


def by_identity(function: Callable[[Item], Result]) -> Callable[[Item], Result]:
    """Remember the results for the latest objects. Hashing a record would cost as much again."""
    known: dict[int, tuple[Item, Result]] = {}

    def remembered(item: Item) -> Result:
        found = known.get(id(item))
        if found is None:
            if len(known) >= _MOST_REMEMBERED:
                known.clear()
            # Keeping the item stops another object from taking its id.
            found = known[id(item)] = item, function(item)
        return found[1]

    return remembered


class PerItem(Generic[Item, Result]):
    """Applies a function to each item, except those that it was given last time.

    The reader hands back the very same object for a unit that it didn't re-read.
    """

    def __init__(self, function: Callable[[Item], Sequence[Result]]) -> None:
        self._function = function
        self._items: Sequence[Item] = ()
        self._found: dict[int, Sequence[Result]] = {}

    def __call__(self, items: Sequence[Item]) -> list[tuple[int, Sequence[Result]]]:
        """The index and the results of each item that has any."""
        old, self._items = self._items, items
        if not old:
            results = list(map(self._function, items))
            self._found = dict(compress(enumerate(results), results))
            return list(self._found.items())
        moved = [*compress(count(), map(is_not, old, items)), *range(len(old), len(items))]
        was_at: dict[int, int] = {}
        if len(moved) > _FEW:
            was_at = dict(zip(map(id, old), count()))
        before, self._found = self._found, dict(self._found)
        for index in range(len(items), len(old)):
            self._found.pop(index, None)
        for index in moved:
            position = was_at.get(id(items[index]))
            found = self._function(items[index]) if position is None else before.get(position)
            if found:
                self._found[index] = found
            elif index in before:
                del self._found[index]
        return sorted(self._found.items())
