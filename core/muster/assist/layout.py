"""Laying out a completion like its neighbours.

The lines after the first are indented from the line that it is put in, as editors expect of a
snippet.
"""

from bisect import bisect_left
from typing import NamedTuple

from muster.assist.insertion import Insertion
from muster.syntax.cursor import starts_of
from muster.syntax.editing import margin_at, space_before
from muster.syntax.style import Style
from muster.syntax.text import LINE_BREAK
from muster.syntax.tree import Array, Object

_NEIGHBOURS_TRIED = 3
"""Enough to get past the item that is being typed."""


class Layout(NamedTuple):
    style: Style
    spread: bool | None = None
    """Whether the neighbours have a line for each key. None if there are no neighbours."""
    before: str = ""
    after: str = ""
    """The line breaks that put an item on lines of its own."""
    margin: str = ""

    def write(self, value: object) -> str:
        return self.style.write(value, None if self.style.is_one_line else self.margin, self.spread)

    def snippet(self, value: object) -> str:
        margin = None if self.style.is_one_line else self.margin
        return self.style.snippet(value, margin, self.spread)


def item_layout(text: str, style: Style, array: Array, place: Insertion) -> Layout:
    """For a new object in an array."""
    if style.is_one_line:
        return Layout(style)
    neighbour = _neighbour(array, place.start)
    if neighbour is None:
        spreads, has_own_lines = None, True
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
