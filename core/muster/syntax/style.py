"""Writing JSON, and snippets of it, in the style of a file."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from muster.syntax.text import LINE_BREAK

ALL_LEVELS = 9

_SAMPLE = 4000
_INDENT = re.compile(r"[\r\n]([ \t]+)\S")
_TIGHT_COLON = re.compile(r'\s*\{\s*"[^"]*":\S')
_PADDED_OBJECT = re.compile(r'\{ "[\w.-]+":')
# Only a formatter gives lines of their own to a unit's categories, or to a selection's options.
_FULLY_SPREAD = re.compile(r'(\[|: ?\{)[\r\n]\s*"')


class Blank(NamedTuple):
    """A value that the author is expected to type over."""

    default: str | int | bool | list[object] | dict[str, object]
    choices: tuple[str, ...] = ()
    """All the words that can stand here, if they are few."""
    is_end: bool = False
    """Whether the cursor stays inside this empty array when the other blanks are done."""


class Style(NamedTuple):
    colon: str = ": "
    comma: str = ", "
    newline: str = "\n"
    indent: str = "  "
    padding: str = ""
    """Inside the braces of an object on one line."""
    is_one_line: bool = False
    is_fully_spread: bool = False

    @classmethod
    def of(cls, text: str) -> "Style":
        sample = text[:_SAMPLE]
        space = "" if _TIGHT_COLON.match(sample) else " "
        newline, indent = LINE_BREAK.search(sample), _INDENT.search(sample)
        return cls(
            ":" + space,
            "," + space,
            newline[0] if newline else "\n",
            indent[1] if indent else "  ",
            " " if _PADDED_OBJECT.search(sample) else "",
            is_one_line=LINE_BREAK.search(sample.strip()) is None,
            is_fully_spread=_FULLY_SPREAD.search(sample) is not None,
        )

    def write(self, value: object, margin: str | None = None, levels: int = ALL_LEVELS) -> str:
        """JSON on one line; or, given the line's indentation, spread over so many levels."""

        def leaf(value: object) -> str:
            return _scalar(value.default if isinstance(value, Blank) else value)

        return self._write(value, margin, levels, leaf)

    def snippet(self, value: object, margin: str | None = None, levels: int = ALL_LEVELS) -> str:
        """The same in the snippet syntax of editors, with a tab stop at each blank."""
        stops = count(1)

        def leaf(value: object) -> str:
            if isinstance(value, Blank):
                return _tab_stop(value, 0 if value.is_end else next(stops))
            return as_snippet(_scalar(value))

        return self._write(value, margin, levels, leaf)

    def _write(
        self, value: object, margin: str | None, levels: int, leaf: Callable[[object], str]
    ) -> str:
        if not isinstance(value, dict | list) or not value:
            return leaf(value)
        margin = margin if levels > 0 else None
        inner = None if margin is None else margin + self.indent
        items = value.values() if isinstance(value, dict) else value
        parts: Iterator[str] = (self._write(item, inner, levels - 1, leaf) for item in items)
        opener, closer, padding = "[", "]", ""
        if isinstance(value, dict):
            opener, closer, padding = "{", "}", self.padding
            parts = map(self.colon.join, zip(map(leaf, value), parts, strict=True))
        if margin is None:
            return f"{opener}{padding}{self.comma.join(parts)}{padding}{closer}"
        lines = ",".join(f"{self.newline}{inner}{part}" for part in parts)
        return f"{opener}{lines}{self.newline}{margin}{closer}"


def is_array_of_objects(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def as_snippet(text: str) -> str:
    """The snippet that inserts exactly this text."""
    return text.replace("\\", "\\\\").replace("$", "\\$")


def _tab_stop(blank: Blank, number: int) -> str:
    text = _scalar(blank.default)
    if isinstance(blank.default, list | dict):
        return f"{text[0]}${number}{text[-1]}"
    quote = '"' * isinstance(blank.default, str)
    default = as_snippet(text.removeprefix(quote).removesuffix(quote)).replace("}", "\\}")
    offered = f"|{','.join(blank.choices)}|" if blank.choices else default and f":{default}"
    return f"{quote}${{{number}{offered}}}{quote}"


_scalar = json.JSONEncoder(ensure_ascii=False).encode
