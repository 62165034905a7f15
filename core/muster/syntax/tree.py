"""A JSON text as a tree whose nodes know their offsets."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from muster.syntax.lexer import Damage, Token
from muster.wording import closest

Accept = Callable[[object], object | None]
"""Turns a decoded object into the reader's value, or gives None if anything is amiss."""


class Shape(Struct, eq=False):
    """An object with known `keys`, an array of `item`, or, with neither, anything."""

    keys: Mapping[str, "Shape"] | None = None
    item: "Shape | None" = None
    accept: Accept | None = None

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


Path = tuple[str | int, ...]


class Member(Struct, eq=False):
    """A key and its value. While it is being typed, it has no value and perhaps no colon."""

    key: Token
    name: str
    colon: int | None = None
    value: "Node | None" = None

    @property
    def start(self) -> int:
        return self.key.start

    @property
    def end(self) -> int:
        if self.value is not None:
            return self.value.end
        return self.key.end if self.colon is None else self.colon + 1


class Container:
    __slots__ = ("closed", "damage", "end", "shape", "start")

    def __init__(self, start: int, shape: Shape) -> None:
        self.start = self.end = start
        self.shape = shape
        self.closed = False
        self.damage = Damage.NONE


class Object(Container):
    __slots__ = ("_members", "accepted")

    def __init__(self, start: int, shape: Shape = ANYTHING) -> None:
        super().__init__(start, shape)
        self._members: list[Member] = []
        self.accepted: object | None = None
        """What the shape made of the object, when it was clean enough to skip."""

    @property
    def members(self) -> list[Member]:
        return self._members

    def member(self, name: str) -> Member | None:
        """The member that counts: the last of that name."""
        for member in reversed(self.members):
            if member.name == name:
                return member
        return None

    def get(self, name: str) -> "Node | None":
        member = self.member(name)
        return None if member is None else member.value


class Array(Container):
    __slots__ = ("items",)

    def __init__(self, start: int, shape: Shape) -> None:
        super().__init__(start, shape)
        self.items: Sequence[Node] = ()


Node = Token | Object | Array


def child(node: Node | None, step: str | int) -> Node | None:
    """Go one step down. An object keyed "0", "1", … serves as an array, and the other way round."""
    if isinstance(node, Object):
        return node.get(str(step))
    if isinstance(node, Array) and str(step).isdecimal() and int(step) < len(node.items):
        return node.items[int(step)]
    return None


def descend(node: Node | None, path: Path) -> Node | None:
    for step in path:
        node = child(node, step)
    return node
