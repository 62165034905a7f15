"""Edits that keep a file's indentation, line ends and order."""

from collections.abc import Sequence

from muster.syntax.style import Style
from muster.syntax.text import LINE_BREAK, Edit
from muster.syntax.tree import Array, Member, Node, Object


def space_before(text: str, offset: int) -> int:
    """Where the whitespace that ends at the offset starts."""
    while offset and text[offset - 1] in " \t\r\n":
        offset -= 1
    return offset


def _margin(text: str, offset: int) -> str | None:
    """The indentation, if the offset is the first thing on its line."""
    lines = LINE_BREAK.split(text[space_before(text, offset) : offset])
    return lines[-1] if len(lines) > 1 else None


def add_member(
    text: str, node: Object, name: str, value: object, order: Sequence[str] = ()
) -> Edit:
    """Add a key after the one that comes closest before it in `order`, or else at the end."""
    style, members = Style.of(text), [one for one in node.members if one.value is not None]
    before = members
    if name in order:
        earlier = order[: order.index(name)]
        before = [one for one in members if one.name in earlier]
        before.sort(key=lambda one: earlier.index(one.name))
    neighbour = before[-1] if before else next(iter(members), None)
    margin = _margin(text, neighbour.start) if neighbour else None
    written = f'"{name}"{style.colon}{style.write(value, margin, levels=_spread(value))}'
    if neighbour is None:
        return Edit(node.start + 1, node.start + 1, written + (style.comma if node.members else ""))
    separator = style.comma if margin is None else f",{style.newline}{margin}"
    if before:
        return Edit(neighbour.end, neighbour.end, separator + written)
    return Edit(neighbour.start, neighbour.start, written + separator)


def _spread(value: object) -> int:
    """An array of objects gets a line for each; anything else stays on one."""
    return int(isinstance(value, list) and any(isinstance(item, dict) for item in value))


def append_item(text: str, node: Array, value: object) -> Edit:
    style = Style.of(text)
    if not node.items:
        return Edit(node.start + 1, node.start + 1, style.write(value))
    last = node.items[-1]
    margin = _margin(text, last.start)
    spread = isinstance(last, Object) and last.members and _margin(text, last.members[0].start)
    separator = style.comma if margin is None else f",{style.newline}{margin}"
    return Edit(last.end, last.end, separator + style.write(value, margin if spread else None))


def remove_member(node: Object, member: Member) -> Edit:
    members = node.members
    index = members.index(member)
    if index + 1 < len(members):
        return Edit(member.start, members[index + 1].start, "")
    if index:
        return Edit(members[index - 1].end, member.end, "")
    return Edit(node.start + 1, node.end - 1 if node.closed else member.end, "")


def replace_node(text: str, node: Node, value: object) -> Edit:
    return Edit(node.start, node.end, Style.of(text).write(value))
