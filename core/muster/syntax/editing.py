"""Edits that keep a file's indentation, line ends and order."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from muster.syntax.style import Style, is_array_of_objects
from muster.syntax.text import LINE_BREAK, Edit
from muster.syntax.tree import Array, Member, Node, Object


def space_before(text: str, offset: int) -> int:
    """Where the whitespace that ends at the offset starts."""
    while offset and text[offset - 1] in " \t\r\n":
        offset -= 1
    return offset


def margin_at(text: str, offset: int) -> str | None:
    """The indentation, if the offset is the first thing on its line."""
    lines = LINE_BREAK.split(text[space_before(text, offset) : offset])
    return lines[-1] if len(lines) > 1 else None


def replace_span(text: str, start: int, end: int, value: object, style: Style) -> Edit:
    """A value that was spread over lines stays so."""
    margin = margin_at(text, end - 1) if end - start > 1 else None
    return Edit(start, end, style.write(value, margin))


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
        """Each with the position of the item that it goes before."""

    def edits(self, text: str, style: Style) -> Iterator[Edit]:
        node, parts = self._node, self._parts
        kept = [index for index in range(len(parts)) if index not in self.removed]
        new_items = sorted(self.new_items, key=itemgetter(0))
        if not kept:
            margin = margin_at(text, parts[0].start) if parts else None
            inside = [self._member(*one, margin, style) for one in self.new_members.items()]
            inside += (_like(text, parts[0] if parts else None, one, style) for _, one in new_items)
            start, end = node.start + 1, node.end - 1 if node.closed else node.start + 1
            if parts and (inside or not node.closed):
                start, end = parts[0].start, parts[-1].end
            yield Edit(start, end if parts else start, _separator(margin, style).join(inside))
            return
        for name, value in self.new_members.items():
            yield self._add_member(text, name, value, kept, style)
        for position, value in new_items:
            neighbour = parts[next((index for index in kept if index >= position), kept[-1])]
            written = _like(text, neighbour, value, style)
            yield _beside(text, neighbour, written, style, after=position > kept[-1])
        for is_removed, run in groupby(range(len(parts)), self.removed.__contains__):
            if is_removed:
                positions = list(run)
                yield self._remove(text, positions[0], positions[-1])

    def _add_member(
        self, text: str, name: str, value: object, kept: list[int], style: Style
    ) -> Edit:
        """After the key that comes closest before it in the format, or else at the end."""
        members = [one for index in kept if isinstance(one := self._parts[index], Member)]
        before = [one for one in members if one.value is not None]
        for member in before:
            if member.name == name and member.value is not None:
                return Edit(member.value.start, member.value.end, style.write(value))
        if name in self._key_order:
            earlier = self._key_order[: self._key_order.index(name)]
            before = [one for one in before if one.name in earlier]
            before.sort(key=lambda one: earlier.index(one.name))
        neighbour = before[-1] if before else members[0]
        written = self._member(name, value, margin_at(text, neighbour.start), style)
        return _beside(text, neighbour, written, style, after=bool(before))

    @staticmethod
    def _member(name: str, value: object, margin: str | None, style: Style) -> str:
        """An array of objects gets a line for each; anything else stays on one."""
        spread = is_array_of_objects(value)
        return f'"{name}"{style.colon}{style.write(value, margin, levels=int(spread))}'

    def _remove(self, text: str, first: int, last: int) -> Edit:
        """One of the two commas around goes too: the one that keeps the lines apart."""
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


def _separator(margin: str | None, style: Style) -> str:
    return style.comma if margin is None else f",{style.newline}{margin}"


def _beside(text: str, neighbour: Member | Node, written: str, style: Style, after: bool) -> Edit:
    separator = _separator(margin_at(text, neighbour.start), style)
    if after:
        return Edit(neighbour.end, neighbour.end, separator + written)
    return Edit(neighbour.start, neighbour.start, written + separator)


def _like(text: str, neighbour: Member | Node | None, value: object, style: Style) -> str:
    """An item gets a line for each key if its neighbour has."""
    keys = neighbour.members if isinstance(neighbour, Object) else ()
    spread = neighbour and keys and margin_at(text, keys[0].start) is not None
    return style.write(value, margin_at(text, neighbour.start) if neighbour and spread else None)
