"""The tree of a text that the reader has already accepted, built only where somebody looks.

Such a text is strict JSON, and its keys are plain ASCII and don't repeat. msgspec gives the length
of each value at C speed, so nothing is tokenised on the way to a place.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import repeat
from operator import sub
from typing import TypedDict

from msgspec import Raw
from msgspec.json import Decoder

from muster.syntax.elements import Element, Items, Run
from muster.syntax.lexer import GLANCE, LITERAL, STRING, Damage, Token
from muster.syntax.scanner import LONGEST_SCAN
from muster.syntax.tree import ANYTHING, Array, Member, Node, Object, Shape

_MEMBERS = Decoder(dict[str, Raw]).decode
_ITEMS = Decoder(list[Raw]).decode
_VALUE = Decoder().decode
_NEXT_KEY = re.compile(r'[\s{,]*("[^"]*")\s*(:)\s*').match
_UNDAMAGED = Damage.NONE
_NEXT_ITEM = re.compile(r"[\s,]*").match

_Place = tuple[re.Match[str], Raw]
"""A match from before a key up to its value, and the value's text."""


class CleanObject(Object):
    __slots__ = ("_found", "_source", "_text")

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
        self.start, self.end, self.shape, self.accepted = start, end, shape, accepted
        self.closed, self.damage = True, _UNDAMAGED
        self._text, self._source = text, source
        self._found: dict[str, Member | _Place] | None = None
        """The members by key. A place gives way to its member once that is asked for."""

    @property
    def members(self) -> list[Member]:
        return [*filter(None, map(self.member, self._found or self._find()))]

    def member(self, name: str) -> Member | None:
        members = self._found or self._find()
        found = members.get(name)
        if isinstance(found, tuple):
            key, source = found
            found = members[name] = _member(name, key, _node(self._text, key.end(), source))
        return found

    def _find(self) -> dict[str, Member | _Place]:
        text, offset = self._text, self.start
        found: dict[str, Member | _Place] = {}
        for name, value in _MEMBERS(self._source or _as_bytes(text[offset : self.end])).items():
            key = _NEXT_KEY(text, offset)
            assert key is not None
            found[name] = key, value
            offset = key.end() + len(value)
        self._found = found
        return found


def clean_root(text: str, shape: Shape, model: object) -> Object:
    """Build the root, whose arrays are runs like the parser's, so that an edit can reuse them.

    `model` has an attribute for each of them, with the value of each item.
    """
    root = Object(text.index("{"), shape)
    root.end, root.closed, root.accepted = text.rindex("}") + 1, True, model
    offset = root.start
    for name, source in _top_level(shape)(_as_bytes(text)).items():
        key = _NEXT_KEY(text, offset)
        assert key is not None
        if isinstance(source, Raw):
            value = _node(text, key.end(), source)
        else:
            item = shape.child(name).item or ANYTHING
            value = _run(text, key.end(), source, item, getattr(model, name))
        root.members.append(_member(name, key, value))
        offset = value.end
    return root


@cache
def _top_level(shape: Shape) -> Callable[[bytes], dict[str, Raw | list[Raw]]]:
    """Decodes the members and the arrays' items in one pass over the text."""
    keys = {name: list[Raw] if value.item else Raw for name, value in (shape.keys or {}).items()}
    return Decoder(TypedDict("TopLevel", keys, total=False)).decode  # type: ignore[operator]


def _run(
    text: str, start: int, sources: list[Raw], shape: Shape, values: Iterable[object]
) -> Array:
    starts = _starts(text, start, sources)
    node = _array(start, text.index("]", starts[-1] + len(sources[-1]) if starts else start) + 1)
    strides = [*map(sub, [*starts[1:], node.end - 1], starts)]
    reaches = [stride + GLANCE for stride in strides]
    elements = [*map(Element, map(len, sources), strides, reaches)]
    run = Run(shape, starts, elements, [*values], [0] * len(starts), max(reaches, default=0))
    node.items = Items(run, partial(clean_element, text))
    return node


def clean_runs(root: Node | None) -> list[Run]:
    """Return the runs of a `clean_root` that the parser would have made too."""
    values = [member.value for member in root.members] if isinstance(root, Object) else []
    arrays = [value.items for value in values if isinstance(value, Array)]
    runs = [items.run for items in arrays if isinstance(items, Items)]
    # The parser takes a longer item apart, and what it reuses must be what it would have made.
    return [run for run in runs if run.longest_reach < LONGEST_SCAN]


def clean_element(text: str, run: Run, index: int) -> Node:
    start, element = run.starts[index], run.elements[index]
    return CleanObject(text, start, start + element.length, run.shape, run.values[index])


def _as_bytes(text: str) -> bytes:
    """Encode one byte for each character, so that msgspec's lengths count characters."""
    return text.encode("latin-1", "replace")


def _member(name: str, key: re.Match[str], value: Node) -> Member:
    return Member(Token(STRING, *key.span(1), name), name, key.start(2), value)


def _node(text: str, start: int, source: Raw) -> Node:
    if text[start] == "{":
        return CleanObject(text, start, start + len(source), ANYTHING, None, source)
    if text[start] != "[":
        end = start + len(source)
        return Token(STRING if text[start] == '"' else LITERAL, start, end, _VALUE(text[start:end]))
    node, sources = _array(start, start + len(source)), _ITEMS(source)
    node.items = [*map(_node, repeat(text), _starts(text, start, sources), sources)]
    return node


def _array(start: int, end: int) -> Array:
    node = Array(start, ANYTHING)
    node.end, node.closed = end, True
    return node


def _starts(text: str, start: int, items: list[Raw]) -> list[int]:
    """Return where each item of the array at `start` begins."""
    starts, offset = [], start + 1
    for item in items:
        offset = _NEXT_ITEM(text, offset).end()  # type: ignore[union-attr]
        starts.append(offset)
        offset += len(item)
    return starts
