"""Writing JSON, and snippets of it, in the style of a file."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from muster.syntax.text import LINE_BREAK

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
