"""Reusing work on the parts of a model that an edit left alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import compress, count
from operator import is_not, itemgetter
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_REMEMBERED = 4096
_STRETCH = 128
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


def _replaced(old: Sequence[object], new: Sequence[object]) -> list[int]:
    """Return the positions in `new` that may hold another value than in `old`.

    The reader hands back the very same object for a unit that it didn't re-read, so most stretches
    compare equal at once.
    """
    positions: list[int] = []
    for start in range(0, len(new), _STRETCH):
        was, now = old[start : start + _STRETCH], new[start : start + _STRETCH]
        if was != now:
            positions += compress(count(start), map(is_not, was, now))
    return [*positions, *range(len(old), len(new))]


class Column(Generic[Item, Result]):
    """One value of each item. It gives the very same list until an edit changes one of them."""

    def __init__(self, value_of: Callable[[Item], Result]) -> None:
        self._value_of = value_of
        self._items: Sequence[Item] = ()
        self._values: list[Result] = []

    def __call__(self, items: Sequence[Item]) -> list[Result]:
        old, self._items = self._items, items
        if len(old) != len(items):
            self._values = list(map(self._value_of, items))
        elif changed := [
            (index, value)
            for index in _replaced(old, items)
            if (value := self._value_of(items[index])) != self._values[index]
        ]:
            self._values = self._values.copy()
            for index, value in changed:
                self._values[index] = value
        return self._values


def each(
    function: Callable[[Item], Iterable[Result]], items: Iterable[Item]
) -> Iterator[tuple[int, Sequence[Result]]]:
    """Return the index and the results of each item that has any."""
    results = list(map(tuple, map(function, items)))
    return zip(compress(count(), results), filter(None, results), strict=True)


class InBulk(Generic[Item, Result]):
    """Works on the items all at once, except those that it was given last time."""

    def __init__(
        self, work: Callable[[Sequence[Item]], Iterable[tuple[int, Sequence[Result]]]]
    ) -> None:
        """`work` gives the index and the results of each item that has any."""
        self._work = work
        self._items: Sequence[Item] = ()
        self._found: dict[int, Sequence[Result]] = {}
        self._listed: list[tuple[int, Sequence[Result]]] = []

    def __call__(self, items: Sequence[Item]) -> list[tuple[int, Sequence[Result]]]:
        """Return the index and results of each item that has any, as the same list if unchanged."""
        old, self._items = self._items, items
        if not old:
            self._listed = list(self._work(items))
            self._found = dict(self._listed)
            return self._listed
        replaced, fresh = _replaced(old, items), []
        was_at = dict(zip(map(id, old), count())) if len(replaced) > _FEW else {}
        changes: dict[int, Sequence[Result]] = dict.fromkeys(range(len(items), len(old)), ())
        for index in replaced:
            position = was_at.get(id(items[index]))
            changes[index] = () if position is None else self._found.get(position, ())
            if position is None:
                fresh.append(index)
        if fresh:
            changes |= {fresh[at]: found for at, found in self._work([items[at] for at in fresh])}
        if any(found != self._found.get(index, ()) for index, found in changes.items()):
            self._found = {
                index: found for index, found in (self._found | changes).items() if found
            }
            self._listed = sorted(self._found.items(), key=itemgetter(0))
        return self._listed


class PerItem(InBulk[Item, Result]):
    """Calls a function on each item, except those that it was given last time."""

    def __init__(self, function: Callable[[Item], Iterable[Result]]) -> None:
        super().__init__(partial(each, function))
