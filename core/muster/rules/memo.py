"""Reusing work on the parts of a model that an edit left alone."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress, count, repeat
from operator import is_
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class PerItem(Generic[Item, Result]):
    """Applies a function to each item, remembering results by the item's identity.

    The reader hands back the very same object for a unit that it didn't re-read.
    """

    def __init__(self, function: Callable[[Item], Sequence[Result]]) -> None:
        self._function = function
        self._results: dict[int, Sequence[Result]] = {}
        self._alive: list[Item] = []
        """Keeps the ids in `_results` from being given to other objects."""

    def __call__(self, items: Sequence[Item]) -> Iterator[tuple[int, Sequence[Result]]]:
        """The index and the results of each item that has any."""
        if self._results:
            results = list(map(self._results.get, map(id, items), repeat(_UNSEEN)))
            for index in compress(count(), map(is_, results, repeat(_UNSEEN))):
                item = items[index]
                results[index] = self._results[id(item)] = self._function(item)
                self._alive.append(item)
        else:
            results = list(map(self._function, items))
        if not len(items) <= len(self._alive) <= len(items) + _SPARE:
            self._results = dict(zip(map(id, items), results, strict=True))
            self._alive = list(items)
        return compress(enumerate(results), results)


_UNSEEN: Sequence = []  # type: ignore[type-arg]
_SPARE = 50
