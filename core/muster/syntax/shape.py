"""What a reader expects to find, which guides the parser's recovery and its fast path."""

from collections.abc import Callable, Mapping

from muster.wording.words import closest

Accept = Callable[[object], object | None]
"""Turns a decoded object into the reader's value, or gives None if anything is amiss."""


class Shape:
    """An object with known `keys`, an array of `item`, or, with neither, anything."""

    __slots__ = ("accept", "item", "keys")

    def __init__(
        self,
        keys: Mapping[str, "Shape"] | None = None,
        item: "Shape | None" = None,
        accept: Accept | None = None,
    ) -> None:
        self.keys = keys
        self.item = item
        self.accept = accept

    def knows(self, key: object) -> bool:
        return self.keys is not None and key in self.keys

    def child(self, key: str) -> "Shape":
        if self.item is not None and key.isdecimal():
            return self.item  # An array may be written as {"0": …, "1": …}.
        if not self.keys:
            return ANYTHING
        # A misspelt key still holds what the right one would.
        return self.keys.get(key) or self.keys.get(closest(key, self.keys) or "", ANYTHING)


ANYTHING = Shape()
