"""Laying out a completion like its neighbours.

The lines after the first are indented from the line that it is put in, as editors expect of a
snippet.
"""

from bisect import bisect_left
from typing import NamedTuple

from muster.assist.insertion import Insertion
from muster.syntax.cursor import starts_of
from muster.syntax.editing import margin_at, space_before
from muster.syntax.style import ALL_LEVELS, Style, is_array_of_objects
from muster.syntax.text import LINE_BREAK
from muster.syntax.tree import Array, Object

_NEIGHBOURS_TRIED = 3
"""Enough to get past the item that is being typed."""


class Layout(NamedTuple):
    style: Style
    spreads_objects: bool = False
    """Whether even an object with no others inside gets a line for each key."""
    before: str = ""
    after: str = ""
    """The line breaks that put an item on lines of its own."""
    margin: str = ""

    def write(self, value: object) -> str:
        return self.style.write(value, self.margin, self._levels(value))

    def snippet(self, value: object) -> str:
        return self.style.snippet(value, self.margin, self._levels(value))

    def _levels(self, value: object) -> int:
        """How deep to spread a value. One that holds an array of objects never fits a line."""
        if self.style.is_one_line:
            return 0
        if isinstance(value, list):
            return 1 + self._levels(value[0]) if is_array_of_objects(value) else 0
        if not isinstance(value, dict):
            return 0
        holds_objects = any(map(is_array_of_objects, value.values()))
        if not holds_objects and not self.spreads_objects:
            return 0
        return ALL_LEVELS if self.style.is_fully_spread else 1 + holds_objects


def item_layout(text: str, style: Style, array: Array, place: Insertion) -> Layout:
    """For a new object in an array."""
    if style.is_one_line:
        return Layout(style)
    neighbour = _neighbour(array, place.start)
    if neighbour is None:
        spreads, has_own_lines = style.is_fully_spread, True
    else:
        spreads = margin_at(text, neighbour.members[0].start) is not None
        has_own_lines = margin_at(text, neighbour.start) is not None
    if not has_own_lines:
        return Layout(style, spreads)

    is_first = text[space_before(text, place.start) - 1] == "["
    starts_line = margin_at(text, place.start) is not None
    margin = style.indent if is_first and not starts_line else ""
    before = "" if starts_line else style.newline + margin
    following = text[place.end : place.end + 2].lstrip(" ")[:1]
    after = ""
    if following == "]" and margin:
        after = style.newline
    elif place.comma_after and not LINE_BREAK.match(following):
        after = style.newline + margin
    return Layout(style, spreads, before, after, margin)


def _neighbour(array: Array, offset: int) -> Object | None:
    """The nearest object that has something in it."""
    index = bisect_left(starts_of(array.items), offset) - 1
    nearby = range(max(index - _NEIGHBOURS_TRIED, 0), index + _NEIGHBOURS_TRIED)
    for position in sorted(nearby, key=lambda position: abs(position - index)):
        item = array.items[position] if position < len(array.items) else None
        if isinstance(item, Object) and item.members and item.members[0].value is not None:
            return item
    return None
