"""Text with a line index that survives edits.

The index is kept by block, so an edit or a position costs the same in a file of 150,000 lines
as in a file of one very long line.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise, repeat
from operator import itemgetter, sub
from typing import Literal, NamedTuple

ColumnUnit = Literal["utf-8", "utf-16", "utf-32"]

BLOCK_SIZE = 4096
LINE_BREAK = re.compile(r"\r\n?|\n")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply_edits(content: str, edits: Sequence[Edit]) -> str:
    """Apply edits that don't overlap. Those at one offset keep their order."""
    pieces: list[str] = []
    position = 0
    for start, end, text in sorted(edits, key=itemgetter(0, 1)):
        pieces += (content[position:start], text)
        position = end
    pieces.append(content[position:])
    return "".join(pieces)


def difference(old: str, new: str) -> Edit:
    """Return one edit that turns `old` into `new`, within a block of the smallest."""
    shared = min(len(old), len(new))
    head = tail = 0
    while head + BLOCK_SIZE <= shared and old.startswith(new[head : head + BLOCK_SIZE], head):
        head += BLOCK_SIZE
    while head + tail + BLOCK_SIZE <= shared and old.endswith(
        new[len(new) - tail - BLOCK_SIZE : len(new) - tail], 0, len(old) - tail
    ):
        tail += BLOCK_SIZE
    return Edit(head, len(old) - tail, new[head : len(new) - tail])


def width(text: str, unit: ColumnUnit) -> int:
    if unit == "utf-32" or text.isascii():
        return len(text)
    codec, size = _CODECS[unit]
    return len(text.encode(codec, "surrogatepass")) // size


def _with_feeds(text: str) -> str:
    """The text with a line feed for each lone carriage return, so that one ends every line."""
    return _LONE_RETURN.sub("\n", text) if "\r" in text else text


def _cuts(start: int, end: int) -> list[int]:
    """Return where each block of a stretch of text starts, then its end."""
    return [start, *range(start + BLOCK_SIZE, end - BLOCK_SIZE // 2, BLOCK_SIZE), end]


class Text:
    """An immutable text. Offsets count code points; lines and columns count from 0."""

    def __init__(self, content: str) -> None:
        self.content = content
        self._widths: dict[ColumnUnit, list[int]] = {}
        """For each unit asked for so far: the width before each block, then the total."""

    @cached_property
    def _fed(self) -> str:
        return _with_feeds(self.content)

    @cached_property
    def _starts(self) -> list[int]:
        """Return each block's offset, then the text's length."""
        return _cuts(0, len(self.content))

    @cached_property
    def _lines(self) -> list[int]:
        """The line on which each block starts, then the last line."""
        return [*accumulate(self._breaks(self._starts), initial=0)]

    @cached_property
    def byte_size(self) -> int:
        return width(self.content, "utf-8")

    def edited(self, edit: Edit) -> "Text":
        start, end, text = edit
        result = Text("".join((self.content[:start], text, self.content[end:])))
        removed = width(self.content[start:end], "utf-8")
        result.byte_size = self.byte_size - removed + width(text, "utf-8")
        # The edit decides whether a carriage return just before it is a lone one.
        before = max(start - 1, 0)
        changed = self.content[before:start] + text
        fed = _with_feeds(changed + self.content[end : end + 1])[: len(changed)]
        if self._fed is self.content and fed == changed:
            result._fed = result.content
        else:
            result._fed = "".join((self._fed[:before], fed, self._fed[end:]))
        first, stop = self._block_at(before), self._block_at(end) + 1
        cuts = _cuts(self._starts[first], self._starts[stop] + len(text) - (end - start))
        result._starts = _spliced(self._starts, first, stop, map(sub, cuts[1:], cuts))
        result._lines = _spliced(self._lines, first, stop, result._breaks(cuts))
        for unit, totals in self._widths.items():
            result._widths[unit] = _spliced(totals, first, stop, result._block_widths(cuts, unit))
        return result

    def position(self, offset: int, unit: ColumnUnit = "utf-32") -> tuple[int, int]:
        index = self._block_at(offset)
        start, line = self._starts[index], self._lines[index]
        if line_start := self._fed.rfind("\n", start, offset) + 1:
            line += self._fed.count("\n", start, line_start)
            return line, width(self.content[line_start:offset], unit)
        if not line:
            return 0, self._width_to(offset, unit, index)
        line_start = self._fed.rfind("\n", 0, self._starts[bisect_left(self._lines, line)]) + 1
        return line, self._width_to(offset, unit, index) - self._width_to(line_start, unit)

    def span(self, start: int, end: int, unit: ColumnUnit = "utf-32") -> tuple[int, int, int, int]:
        """Two positions. Most spans are one short token, whose end needs no second search."""
        line, column = self.position(start, unit)
        if end - start < BLOCK_SIZE and (token := self.content[start:end]).isprintable():
            return line, column, line, column + width(token, unit)
        return line, column, *self.position(end, unit)

    def offset(self, line: int, column: int, unit: ColumnUnit = "utf-32") -> int:
        """The offset of a position. One past its line's end stands for that end."""
        start, end = self.line_span(line)
        if unit == "utf-32":
            return min(start + column, end)
        target, totals = self._width_to(start, unit) + column, self._totals(unit)
        index = bisect_right(totals, target, 0, len(totals) - 1) - 1
        text = self.content[self._starts[index] : self._starts[index + 1]]
        wanted = target - totals[index]
        if totals[index + 1] - totals[index] != len(text):
            wanted = bisect_left(range(len(text)), wanted, key=lambda n: width(text[:n], unit))
        return min(self._starts[index] + wanted, end)

    def line_start(self, line: int) -> int:
        if line <= 0:
            return 0
        if line > self._lines[-1]:
            return len(self.content)
        index = bisect_left(self._lines, line) - 1
        block = self._fed[self._starts[index] : self._starts[index + 1]]
        return self._starts[index + 1] - len(block.split("\n", line - self._lines[index])[-1])

    def line_span(self, line: int) -> tuple[int, int]:
        """Return where a line starts and ends, without its line break."""
        start, end = self.line_start(line), self.line_start(line + 1)
        if line < self._lines[-1]:
            end -= 2 if self.content.endswith("\r\n", start, end) else 1
        return start, end

    def _block_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset, 0, len(self._starts) - 1) - 1

    def _breaks(self, cuts: list[int]) -> Iterator[int]:
        return map(self._fed.count, repeat("\n"), cuts, cuts[1:])

    def _block_widths(self, cuts: list[int], unit: ColumnUnit) -> Iterator[int]:
        return (width(self.content[start:end], unit) for start, end in pairwise(cuts))

    def _totals(self, unit: ColumnUnit) -> list[int]:
        if unit not in self._widths:
            self._widths[unit] = [*accumulate(self._block_widths(self._starts, unit), initial=0)]
        return self._widths[unit]

    def _width_to(self, offset: int, unit: ColumnUnit, index: int | None = None) -> int:
        """`index` is that of the offset's block, if it is known."""
        if unit == "utf-32":
            return offset
        index = self._block_at(offset) if index is None else index
        start, totals = self._starts[index], self._widths.get(unit) or self._totals(unit)
        if totals[index + 1] - totals[index] == self._starts[index + 1] - start:
            return totals[index] + offset - start
        return totals[index] + width(self.content[start:offset], unit)


def _spliced(totals: list[int], first: int, stop: int, sizes: Iterable[int]) -> list[int]:
    """Running totals, once the blocks from `first` up to `stop` give way to ones of these sizes."""
    middle = [*accumulate(sizes, initial=totals[first])]
    shift, later = middle[-1] - totals[stop], totals[stop + 1 :]
    return totals[:first] + middle + ([total + shift for total in later] if shift else later)
