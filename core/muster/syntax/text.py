"""Text with a line index that survives edits.

The index is kept by block, so an edit or a position costs the same in a file of 150,000 lines
as in a file of one very long line.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

ColumnUnit = Literal["utf-8", "utf-16", "utf-32"]

BLOCK_SIZE = 4096
LINE_BREAK = re.compile(r"\r\n?|\n")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply_edits(content: str, edits: Sequence[Edit]) -> str:
    """Apply edits that don't overlap. Those at one offset keep their order."""
    pieces: list[str] = []
    position = 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        pieces += (content[position:start], text)
        position = end
    pieces.append(content[position:])
    return "".join(pieces)


def difference(old: str, new: str) -> Edit:
    """One edit that turns `old` into `new`, within a block of the smallest."""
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


class _Block:
    """The measures of a stretch of text."""

    __slots__ = ("breaks", "length", "line_starts")

    def __init__(self, text: str) -> None:
        self.length = len(text)
        self.breaks = text.count("\n")
        if "\r" in text:
            self.breaks += text.count("\r") - text.count("\r\n")
        self.line_starts: list[int] | None = None
        """After each line break, counted from the block's start."""


def _split(text: str) -> list[_Block]:
    blocks, start = [], 0
    while len(text) - start > BLOCK_SIZE * 3 // 2:
        end = start + BLOCK_SIZE
        end += text.startswith("\r\n", end - 1)
        blocks.append(_Block(text[start:end]))
        start = end
    return [*blocks, _Block(text[start:])]


class Text:
    """An immutable text. Offsets count code points; lines and columns count from 0."""

    def __init__(self, content: str) -> None:
        self.content = content
        self._widths: dict[ColumnUnit, list[int]] = {}
        """For each unit asked for so far: the width before each block, then the total."""

    @cached_property
    def _blocks(self) -> list[_Block]:
        return _split(self.content)

    @cached_property
    def _starts(self) -> list[int]:
        """Each block's offset, then the text's length."""
        return [*accumulate((block.length for block in self._blocks), initial=0)]

    @cached_property
    def _lines(self) -> list[int]:
        """The line on which each block starts, then the last line."""
        return [*accumulate((block.breaks for block in self._blocks), initial=0)]

    @cached_property
    def byte_size(self) -> int:
        return width(self.content, "utf-8")

    def edited(self, edit: Edit) -> "Text":
        start, end, text = edit
        result = Text("".join((self.content[:start], text, self.content[end:])))
        removed = width(self.content[start:end], "utf-8")
        result.byte_size = self.byte_size - removed + width(text, "utf-8")
        # One character more on each side, so that a CRLF is never cut in two.
        first, stop = self._block_at(max(start - 1, 0)), self._block_at(end) + 1
        changed = result.content[
            self._starts[first] : self._starts[stop] + len(text) - (end - start)
        ]
        blocks = _split(changed)
        result._blocks = [*self._blocks[:first], *blocks, *self._blocks[stop:]]
        result._starts = _spliced(self._starts, first, stop, [one.length for one in blocks])
        result._lines = _spliced(self._lines, first, stop, [one.breaks for one in blocks])
        for unit, totals in self._widths.items():
            widths = [result._block_width(first + index, unit) for index in range(len(blocks))]
            result._widths[unit] = _spliced(totals, first, stop, widths)
        return result

    def position(self, offset: int, unit: ColumnUnit = "utf-32") -> tuple[int, int]:
        index = bisect_right(self._starts, offset, 0, len(self._blocks)) - 1
        start = self._starts[index]
        line_starts = self._blocks[index].line_starts or self._line_starts(index)
        breaks = bisect_right(line_starts, offset - start)
        line = self._lines[index] + breaks
        if breaks:
            return line, width(self.content[start + line_starts[breaks - 1] : offset], unit)
        line_start = self._width_to(self.line_start(line), unit) if line else 0
        return line, self._width_to(offset, unit, index) - line_start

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
        index = min(bisect_right(totals, target), len(self._blocks)) - 1
        text, wanted = self._text_of(index), target - totals[index]
        if totals[index + 1] - totals[index] != len(text):
            wanted = bisect_left(range(len(text)), wanted, key=lambda n: width(text[:n], unit))
        return min(self._starts[index] + wanted, end)

    def line_start(self, line: int) -> int:
        if line <= 0:
            return 0
        if line > self._lines[-1]:
            return len(self.content)
        index = bisect_left(self._lines, line) - 1
        return self._starts[index] + self._line_starts(index)[line - self._lines[index] - 1]

    def line_span(self, line: int) -> tuple[int, int]:
        """Where a line starts and ends, without its line break."""
        start, end = self.line_start(line), self.line_start(line + 1)
        if line < self._lines[-1]:
            end -= 2 if self.content.endswith("\r\n", start, end) else 1
        return start, end

    def _block_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset, 0, len(self._blocks)) - 1

    def _text_of(self, index: int) -> str:
        return self.content[self._starts[index] : self._starts[index + 1]]

    def _line_starts(self, index: int) -> list[int]:
        block = self._blocks[index]
        if block.line_starts is None:
            # Unlike `str`, `bytes` breaks lines only where the protocol does.
            lines = self._text_of(index).encode("latin-1", "replace").splitlines(keepends=True)
            block.line_starts = [*accumulate(map(len, lines[: block.breaks]))]
        return block.line_starts

    def _block_width(self, index: int, unit: ColumnUnit) -> int:
        return width(self._text_of(index), unit)

    def _totals(self, unit: ColumnUnit) -> list[int]:
        if unit not in self._widths:
            widths = (self._block_width(index, unit) for index in range(len(self._blocks)))
            self._widths[unit] = [*accumulate(widths, initial=0)]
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


def _spliced(totals: list[int], first: int, stop: int, sizes: list[int]) -> list[int]:
    """Running totals, once the blocks from `first` up to `stop` give way to ones of these sizes."""
    middle = [*accumulate(sizes, initial=totals[first])]
    shift, later = middle[-1] - totals[stop], totals[stop + 1 :]
    return totals[:first] + middle + ([total + shift for total in later] if shift else later)
