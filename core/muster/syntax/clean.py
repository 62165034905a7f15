"""The tree of a text that the reader has already accepted, built only where somebody looks.

Such a text is strict JSON, and its keys are plain ASCII and don't repeat. msgspec gives the length
of each value at C speed, so nothing is tokenised on the way to a place.
"""

import re
from functools import partial
from itertools import repeat
from operator import sub

from msgspec import Raw
from msgspec.json import Decoder

from muster.syntax.elements import Element, Items, Run
from muster.syntax.lexer import GLANCE, STRING, Lexer, Token
from muster.syntax.scanner import LONGEST_SCAN
from muster.syntax.shape import ANYTHING, Shape
from muster.syntax.tree import Array, Member, Node, Object

_MEMBERS = Decoder(dict[str, Raw]).decode
_ITEMS = Decoder(list[Raw]).decode
_NEXT_KEY = re.compile(r'[\s{,]*("[^"]*")\s*(:)\s*').match
_NEXT_ITEM = re.compile(r"[\s,]*").match


class CleanObject(Object):
    __slots__ = ("_built", "_places", "_source", "_text")

    def __init__(
        self,
        text: str,
        start: int,
        end: int,
        shape: Shape = ANYTHING,
        accepted: object = None,
        source: Raw | None = None,
    ) -> None:
        """`source` is the object's own text as `_as_bytes` gives it, if that is at hand."""
        super().__init__(start, shape)
        self.end, self.closed, self.accepted = end, True, accepted
        self._text, self._source = text, source
        self._places: dict[str, tuple[re.Match[str], Raw]] | None = None
        self._built: dict[str, Member] = {}

    @property
    def members(self) -> list[Member]:
        if not self._members:
            self._members = [*filter(None, map(self.member, self.places))]
        return self._members

    def member(self, name: str) -> Member | None:
        if name not in self._built and name in self.places:
            self._built[name] = self._build(name)
        return self._built.get(name)

    @property
    def places(self) -> dict[str, tuple[re.Match[str], Raw]]:
        """For each key: a match from before it up to its value, and the value's text."""
        if self._places is None:
            text, offset = self._text, self.start
            self._places = places = {}
            for name, value in _MEMBERS(self._source or _as_bytes(text[offset : self.end])).items():
                key = _NEXT_KEY(text, offset)
                assert key is not None
                places[name] = key, value
                offset = key.end() + len(value)
        return self._places

    def _build(self, name: str) -> Member:
        key, value = self.places[name]
        member = Member(Token(STRING, *key.span(1), name))
        member.colon = key.start(2)
        member.value = self._value(name, key.end(), value)
        return member

    def _value(self, name: str, start: int, source: Raw) -> Node:
        return _node(self._text, start, source)


class _CleanRoot(CleanObject):
    """Its arrays are runs, like those that the parser makes, so that an edit can reuse them."""

    __slots__ = ()

    def _value(self, name: str, start: int, source: Raw) -> Node:
        if self._text[start] != "[":
            return super()._value(name, start, source)
        node, values = _array(start, source), getattr(self.accepted, name)
        starts, sources = _items(self._text, start, source)
        strides = [*map(sub, [*starts[1:], node.end - 1], starts)]
        reaches = [stride + GLANCE for stride in strides]
        elements = [*map(Element, map(len, sources), strides, reaches)]
        shape = self.shape.child(name).item or ANYTHING
        run = Run(shape, starts, elements, [*values], [0] * len(starts), max(reaches, default=0))
        node.items = Items(run, partial(clean_element, self._text))
        return node


def clean_root(text: str, shape: Shape, model: object) -> Object:
    """`model` has an attribute for each top-level array, with the value of each item."""
    return _CleanRoot(text, text.index("{"), text.rindex("}") + 1, shape, model)


def clean_runs(root: Node | None) -> list[Run]:
    """Those that the parser would have made, in place of a `clean_root`."""
    values = [member.value for member in root.members] if isinstance(root, Object) else []
    arrays = [value.items for value in values if isinstance(value, Array)]
    runs = [items.run for items in arrays if isinstance(items, Items)]
    # The parser takes a longer item apart, and what it reuses must be what it would have made.
    return [run for run in runs if run.longest_reach < LONGEST_SCAN]


def clean_element(text: str, run: Run, index: int) -> Node:
    start, element = run.starts[index], run.elements[index]
    return CleanObject(text, start, start + element.length, run.shape, run.values[index])


def _as_bytes(text: str) -> bytes:
    """One byte for each character, so that msgspec's lengths count characters."""
    return text.encode("latin-1", "replace")


def _node(text: str, start: int, source: Raw) -> Node:
    if text[start] == "{":
        return CleanObject(text, start, start + len(source), source=source)
    if text[start] != "[":
        return Lexer(text).token(start)
    node = _array(start, source)
    node.items = [*map(_node, repeat(text), *_items(text, start, source))]
    return node


def _array(start: int, source: Raw) -> Array:
    node = Array(start, ANYTHING)
    node.end, node.closed = start + len(source), True
    return node


def _items(text: str, start: int, source: Raw) -> tuple[list[int], list[Raw]]:
    """Where each item of an array starts, and its text."""
    starts, sources, offset = [], _ITEMS(source), start + 1
    for item in sources:
        offset = _NEXT_ITEM(text, offset).end()  # type: ignore[union-attr]
        starts.append(offset)
        offset += len(item)
    return starts, sources
