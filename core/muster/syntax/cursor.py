"""Where an offset lies in a tree."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from muster.syntax.elements import Items
from muster.syntax.lexer import Token
from muster.syntax.tree import Array, Member, Node, Object, Path


class Cursor(NamedTuple):
    containers: tuple[Object | Array, ...]
    """The objects and arrays around the offset, from the root inwards."""
    path: Path
    """The path of the innermost container."""
    member: Member | None = None
    """In an object, the last member that starts at or before the offset."""
    item: int | None = None
    """In an array, the last item that starts at or before the offset."""
    token: Token | None = None
    """The key or value that the offset touches."""

    @property
    def on_key(self) -> bool:
        return self.member is not None and self.token is self.member.key

    @property
    def full_path(self) -> Path:
        """The path of the member or item."""
        if self.member is not None:
            return (*self.path, self.member.name)
        return self.path if self.item is None else (*self.path, self.item)


def starts_of(items: Sequence[Node]) -> Sequence[int]:
    return items.run.starts if isinstance(items, Items) else [item.start for item in items]


def _holds(node: Object | Array, offset: int) -> bool:
    return node.start <= offset and (offset < node.end or (offset == node.end and not node.closed))


def cursor_at(root: Node | None, offset: int, enter_at_bracket: bool = False) -> Cursor | None:
    """Return where the offset lies, or None outside the root.

    An offset on an opening bracket is before its container, unless `enter_at_bracket`.
    """
    if not isinstance(root, Object | Array) or not _holds(root, offset):
        return None
    containers: list[Object | Array] = [root]
    path: list[str | int] = []
    while True:
        node = containers[-1]
        member, index, inner = None, None, None
        if isinstance(node, Object):
            position = bisect_right(node.members, offset, key=attrgetter("start")) - 1
            if position >= 0:
                member = node.members[position]
                inner = member.key if offset <= member.key.end else member.value
        elif (position := bisect_right(starts_of(node.items), offset) - 1) >= 0:
            index, inner = position, node.items[position]
        if (
            isinstance(inner, Object | Array)
            and _holds(inner, offset)
            and (enter_at_bracket or offset > inner.start)
        ):
            containers.append(inner)
            path.append(position if member is None else member.name)
            continue
        touched = inner if isinstance(inner, Token) and inner.start <= offset <= inner.end else None
        return Cursor(tuple(containers), tuple(path), member, index, touched)


def path_at(root: Node | None, offset: int) -> Path:
    cursor = cursor_at(root, offset, enter_at_bracket=True)
    if cursor is None:
        return ()
    return cursor.path if cursor.token is None else cursor.full_path
