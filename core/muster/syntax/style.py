"""Writing JSON, and snippets of it, in the style of a file."""

import json
import re
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from muster.syntax.text import LINE_BREAK

_SAMPLE = 4000
_INDENT = re.compile(r"[\r\n]([ \t]+)\S")
_TIGHT_COLON = re.compile(r'\s*\{\s*"[^"]*":\S')
_PADDED_OBJECT = re.compile(r'\{ "[\w.-]+":')
_FIRST_SHORT_ARRAY = re.compile(r'\[(\s*)"')
_INNERMOST_OBJECT = re.compile(r'\{(\s*)"[^][{}]*\}')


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
    spreads_short_arrays: bool = False
    """Whether each string of an array has a line of its own."""
    spreads_small_objects: bool = False
    """Whether each key has a line of its own even in an object that holds no array."""

    @classmethod
    def of(cls, text: str) -> "Style":
        sample = text[:_SAMPLE]
        space = "" if _TIGHT_COLON.match(sample) else " "
        newline, indent = LINE_BREAK.search(sample), _INDENT.search(sample)
        array = _FIRST_SHORT_ARRAY.search(sample)
        spreads_arrays = bool(array and LINE_BREAK.search(array[1]))
        objects = [bool(LINE_BREAK.search(gap)) for gap in _INNERMOST_OBJECT.findall(sample)]
        return cls(
            ":" + space,
            "," + space,
            newline[0] if newline else "\n",
            indent[1] if indent else "  ",
            " " if _PADDED_OBJECT.search(sample) else "",
            is_one_line=LINE_BREAK.search(sample.strip()) is None,
            spreads_short_arrays=spreads_arrays,
            spreads_small_objects=sum(objects) > len(objects) / 2 if objects else spreads_arrays,
        )

    def write(self, value: object, margin: str | None = None, spread: bool | None = None) -> str:
        """Return JSON on one line or, given the line's indentation, laid out as the file is.

        `spread` says whether the value's own parts get a line each, where a neighbour shows that.
        Whatever holds an array of objects is spread anyway.
        """
        return self._write(value, margin, spread, _plain)

    def snippet(self, value: object, margin: str | None = None, spread: bool | None = None) -> str:
        """Return the same text as `write` in snippet syntax, with a tab stop at each blank."""
        stops = count(1)

        def leaf(value: object) -> str:
            if isinstance(value, Blank):
                return _tab_stop(value, 0 if value.is_end else next(stops))
            return as_snippet(_scalar(value))

        return self._write(value, margin, spread, leaf)

    def _write(
        self, value: object, margin: str | None, spread: bool | None, leaf: Callable[[object], str]
    ) -> str:
        if not isinstance(value, dict | list) or not value:
            return leaf(value)
        inner = None
        if margin is not None and self._spreads(value, spread):
            inner = margin + self.indent
        items = value.values() if isinstance(value, dict) else value
        parts = [self._write(item, inner, None, leaf) for item in items]
        opener, closer, padding = "[", "]", ""
        if isinstance(value, dict):
            opener, closer, padding = "{", "}", self.padding
            parts = [leaf(key) + self.colon + part for key, part in zip(value, parts, strict=True)]
        if inner is None:
            return f"{opener}{padding}{self.comma.join(parts)}{padding}{closer}"
        lines = ",".join(f"{self.newline}{inner}{part}" for part in parts)
        return f"{opener}{lines}{self.newline}{margin}{closer}"

    def _spreads(self, value: dict[str, object] | list[object], spread: bool | None) -> bool:
        if isinstance(value, list):
            return _is_array_of_objects(value) or bool(spread) or self.spreads_short_arrays
        arrays = [part for part in map(_filled_in, value.values()) if isinstance(part, list)]
        if spread is None:
            return self.spreads_small_objects or bool(arrays)
        return spread or any(map(_is_array_of_objects, arrays))


def _is_array_of_objects(array: list[object]) -> bool:
    return any(isinstance(item, dict) for item in array)


def _filled_in(value: object) -> object:
    return value.default if isinstance(value, Blank) else value


def _plain(value: object) -> str:
    return _scalar(_filled_in(value))


def as_snippet(text: str) -> str:
    """Return the snippet that inserts exactly this text."""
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
