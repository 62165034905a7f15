"""Edits that keep a file's indentation, line ends and order."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from muster.syntax.style import Style
from muster.syntax.text import LINE_BREAK, Edit
from muster.syntax.tree import Array, Member, Node, Object


def space_before(text: str, offset: int) -> int:
    """Return the start of the whitespace that ends at the offset."""
    while offset and text[offset - 1] in " \t\r\n":
        offset -= 1
    return offset


def margin_at(text: str, offset: int) -> str | None:
    """Return the indentation, if the offset is the first thing on its line."""
    lines = LINE_BREAK.split(text[space_before(text, offset) : offset])
    return lines[-1] if len(lines) > 1 else None


def replace_span(text: str, start: int, end: int, value: object, style: Style) -> Edit:
    """Replace a value. An array or object stays on one line, or spread, as it was."""
    if not isinstance(value, dict | list):
        return Edit(start, end, style.write(value))
    if text[start] not in "[{" or not text[start + 1 : end - 1].strip():
        return Edit(start, end, style.write(value, _margin_of_key(text, start)))
    return Edit(start, end, style.write(value, margin_at(text, end - 1), spread=True))


def _margin_of_key(text: str, value_start: int) -> str | None:
    """Return the indentation of a value's key, if it has a key and that starts its line."""
    if not text.endswith(":", 0, space_before(text, value_start)):
        return None
    closing_quote = text.rfind('"', 0, value_start)
    return margin_at(text, max(text.rfind('"', 0, closing_quote), 0))


class ContainerEdit:
    """All that is added to and removed from one object or array."""

    def __init__(self, node: Object | Array, key_order: Sequence[str]) -> None:
        self._node = node
        self._key_order = key_order
        self._parts: Sequence[Member | Node] = (
            node.members if isinstance(node, Object) else node.items
        )
        self.removed: set[int] = set()
        self.new_members: dict[str, object] = {}
        self.new_items: list[tuple[int, object]] = []
        """Each new item comes with the position of the item that it goes before."""

    def edits(self, text: str, style: Style) -> Iterator[Edit]:
        parts = self._parts
        kept = [index for index in range(len(parts)) if index not in self.removed]
        self.new_items.sort(key=itemgetter(0))
        if not kept:
            yield self._refill(text, style)
            return
        for name, value in self.new_members.items():
            yield self._add_member(text, name, value, kept, style)
        for position, items in groupby(self.new_items, itemgetter(0)):
            after = position > kept[-1]
            neighbour = parts[kept[-1 if after else bisect_left(kept, position)]]
            layout = _layout_of(text, neighbour)
            for _, value in items:
                yield _beside(text, neighbour, style.write(value, *layout), style, after)
        for is_removed, run in groupby(range(len(parts)), self.removed.__contains__):
            if is_removed:
                positions = list(run)
                yield self._remove(text, positions[0], positions[-1])

    def _refill(self, text: str, style: Style) -> Edit:
        """Write the inside of a container that keeps none of its parts."""
        node, parts = self._node, self._parts
        items = [value for _, value in self.new_items]
        if node.closed and not (parts and (items or self.new_members)):
            whole = self.new_members if isinstance(node, Object) else items
            written = style.write(whole, _margin_of_key(text, node.start))
            return Edit(node.start + 1, node.end - 1, written[1:-1])
        start, end = (parts[0].start, parts[-1].end) if parts else (node.start + 1, node.start + 1)
        margin, layout = margin_at(text, start), _layout_of(text, parts[0] if parts else None)
        inside = [_member(name, value, margin, style) for name, value in self.new_members.items()]
        inside += (style.write(value, *layout) for value in items)
        return Edit(start, end, _separator(margin, style).join(inside))

    def _add_member(
        self, text: str, name: str, value: object, kept: list[int], style: Style
    ) -> Edit:
        """Add it after the key that comes closest before it in the format, or else at the end."""
        members = [part for index in kept if isinstance(part := self._parts[index], Member)]
        before = [member for member in members if member.value is not None]
        for member in before:
            if member.name == name and member.value is not None:
                return replace_span(text, member.value.start, member.value.end, value, style)
        if name in self._key_order:
            earlier = self._key_order[: self._key_order.index(name)]
            before = [member for member in before if member.name in earlier]
            before.sort(key=lambda member: earlier.index(member.name))
        neighbour = before[-1] if before else members[0]
        written = _member(name, value, margin_at(text, neighbour.start), style)
        return _beside(text, neighbour, written, style, after=bool(before))

    def _remove(self, text: str, first: int, last: int) -> Edit:
        """Remove a run of parts, with the comma that leaves the other lines as they are."""
        parts = self._parts
        start, end = parts[first].start, parts[last].end
        if last + 1 == len(parts):
            return Edit(parts[first - 1].end, end, "")
        following = parts[last + 1].start
        if margin_at(text, following) is None or margin_at(text, start) is not None:
            return Edit(start, following, "")
        if first:
            return Edit(parts[first - 1].end, end, "")
        return Edit(self._node.start + 1, space_before(text, following), "")


def _member(name: str, value: object, margin: str | None, style: Style) -> str:
    return f'"{name}"{style.colon}{style.write(value, margin)}'


def _separator(margin: str | None, style: Style) -> str:
    return style.comma if margin is None else f",{style.newline}{margin}"


def _beside(text: str, neighbour: Member | Node, written: str, style: Style, after: bool) -> Edit:
    separator = _separator(margin_at(text, neighbour.start), style)
    if after:
        return Edit(neighbour.end, neighbour.end, separator + written)
    return Edit(neighbour.start, neighbour.start, written + separator)


def _layout_of(text: str, neighbour: Member | Node | None) -> tuple[str | None, bool]:
    """Return the `margin` and `spread` with which a new item is written like its neighbour."""
    if not isinstance(neighbour, Object) or not neighbour.members:
        return None, False
    spread = margin_at(text, neighbour.members[0].start) is not None
    nests_on_one_line = not spread and "{" in text[neighbour.start + 1 : neighbour.end]
    return None if nests_on_one_line else margin_at(text, neighbour.start), spread
