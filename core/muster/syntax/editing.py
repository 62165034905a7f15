"""Edits that keep a file's indentation, line ends and order."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from muster.syntax.text import LINE_BREAK, Edit
from muster.syntax.tree import Array, Member, Node, Object

_SAMPLE = 2000
_INDENT = re.compile(r"[\r\n]([ \t]+)\S")
_TIGHT_COLON = re.compile(r'\s*\{\s*"[^"]*":\S')


class Blank(NamedTuple):
    """A value that the author is expected to type over."""

    default: str | int | bool | list[object] | dict[str, object]


class Style(NamedTuple):
    colon: str = ": "
    comma: str = ", "
    newline: str = "\n"
    indent: str = "  "

    @classmethod
    def of(cls, text: str) -> "Style":
        sample = text[:_SAMPLE]
        space = "" if _TIGHT_COLON.match(sample) else " "
        newline, indent = LINE_BREAK.search(sample), _INDENT.search(sample)
        return cls(
            ":" + space, "," + space, newline[0] if newline else "\n", indent[1] if indent else "  "
        )

    def write(self, value: object, margin: str | None = None, levels: int = 9) -> str:
        """JSON on one line; or, given the line's indentation, spread over so many levels."""
        return self._write(value, margin, levels, lambda blank: _scalar(blank.default))

    def snippet(self, value: object, margin: str | None = None, levels: int = 9) -> str:
        """The same with a tab stop at each blank. `value` holds nothing that needs escaping."""
        stops = count(1)

        def stop(blank: Blank) -> str:
            text = _scalar(blank.default)
            if isinstance(blank.default, list | dict):
                return f"{text[0]}${next(stops)}{text[-1]}"
            quote = '"' * isinstance(blank.default, str)
            inner = re.sub(r"[$}\\]", r"\\\g<0>", text.removeprefix(quote).removesuffix(quote))
            return f"{quote}${{{next(stops)}{':' if inner else ''}{inner}}}{quote}"

        return self._write(value, margin, levels, stop)

    def _write(
        self, value: object, margin: str | None, levels: int, blank: Callable[[Blank], str]
    ) -> str:
        if isinstance(value, Blank):
            return blank(value)
        if not isinstance(value, dict | list) or not value:
            return _scalar(value)
        margin = margin if levels > 0 else None
        inner = None if margin is None else margin + self.indent
        items = value.values() if isinstance(value, dict) else value
        parts: Iterator[str] = (self._write(item, inner, levels - 1, blank) for item in items)
        opener, closer = "[]"
        if isinstance(value, dict):
            opener, closer = "{}"
            parts = map(self.colon.join, zip(map(_scalar, value), parts, strict=True))
        if margin is None:
            return opener + self.comma.join(parts) + closer
        lines = ",".join(f"{self.newline}{inner}{part}" for part in parts)
        return f"{opener}{lines}{self.newline}{margin}{closer}"


def _scalar(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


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
