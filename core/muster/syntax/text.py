"""Text with a line index that survives edits.

The index is kept by block, so an edit or a position costs the same in a file of 150,000 lines
as in a file of one very long line.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, compress, count, repeat
from operator import attrgetter, is_
from typing import Literal, NamedTuple, cast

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
    """The measures of a stretch of text. All but the first two wait until they are needed."""

    __slots__ = ("breaks", "line_starts", "utf8", "utf16", "utf32")

    def __init__(self, text: str) -> None:
        self.utf32 = len(text)
        self.breaks = text.count("\n")
        if "\r" in text:
            self.breaks += text.count("\r") - text.count("\r\n")
        self.utf8: int | None = None
        self.utf16: int | None = None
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
        self._totals: dict[str, list[int]] = {}
        self._columns: dict[tuple[int, ColumnUnit], int] = {}

    @cached_property
    def _blocks(self) -> list[_Block]:
        return _split(self.content)

    @cached_property
    def _starts(self) -> list[int]:
        """Each block's offset."""
        return self._before("utf-32")[:-1]

    @cached_property
    def _lines(self) -> list[int]:
        return self._before("breaks")

    def edited(self, edit: Edit) -> "Text":
        start, end, text = edit
        result = Text("".join((self.content[:start], text, self.content[end:])))
        starts = self._before("utf-32")
        # One character more on each side, so that a CRLF is never cut in two.
        first, last = self._block_at(max(start - 1, 0)), self._block_at(end)
        changed = result.content[starts[first] : starts[last + 1] + len(text) - (end - start)]
        result._blocks = [*self._blocks[:first], *_split(changed), *self._blocks[last + 1 :]]
        return result

    @property
    def byte_size(self) -> int:
        return self._before("utf-8")[-1]

    def position(self, offset: int, unit: ColumnUnit = "utf-32") -> tuple[int, int]:
        index = bisect_right(self._starts, offset) - 1
        block, start = self._blocks[index], self._starts[index]
        line_starts = block.line_starts or self._line_starts(index)
        breaks = bisect_right(line_starts, offset - start)
        if breaks:
            start += line_starts[breaks - 1]
        if unit == "utf-32" or (unit == "utf-16" and block.utf16 == block.utf32):
            column = offset - start
        else:
            column = width(self.content[start:offset], unit)
        if breaks:
            return self._lines[index] + breaks, column
        return self._lines[index], self._first_column(index, unit) + column

    def offset(self, line: int, column: int, unit: ColumnUnit = "utf-32") -> int:
        """The offset of a position. One past its line's end stands for that end."""
        start, end = self.line_span(line)
        if unit == "utf-32":
            return min(start + column, end)
        target = self._width_to(start, unit) + column
        block = min(bisect_right(self._before(unit), target), len(self._blocks)) - 1
        block_start, block_end = self._before("utf-32")[block : block + 2]
        text, wanted = self.content[block_start:block_end], target - self._before(unit)[block]
        if self._before(unit)[block + 1] - self._before(unit)[block] != len(text):
            wanted = bisect_left(range(len(text)), wanted, key=lambda n: width(text[:n], unit))
        return min(block_start + wanted, end)

    def line_start(self, line: int) -> int:
        breaks = self._before("breaks")
        if line <= 0:
            return 0
        if line > breaks[-1]:
            return len(self.content)
        block = bisect_left(breaks, line) - 1
        return self._before("utf-32")[block] + self._line_starts(block)[line - breaks[block] - 1]

    def line_span(self, line: int) -> tuple[int, int]:
        """Where a line starts and ends, without its line break."""
        start, end = self.line_start(line), self.line_start(line + 1)
        if line < self._before("breaks")[-1]:
            end -= 2 if self.content.endswith("\r\n", start, end) else 1
        return start, end

    def _before(self, measure: str) -> list[int]:
        """The running total of a measure before each block, then the grand total."""
        totals = self._totals.get(measure)
        if totals is None:
            name = measure.replace("-", "")
            sizes = list(map(attrgetter(name), self._blocks))
            for index in compress(count(), map(is_, sizes, repeat(None))):
                sizes[index] = width(self._text_of(index), cast(ColumnUnit, measure))
                setattr(self._blocks[index], name, sizes[index])
            totals = self._totals[measure] = list(accumulate(sizes, initial=0))
        return totals

    def _text_of(self, index: int) -> str:
        start = self._starts[index]
        return self.content[start : start + self._blocks[index].utf32]

    def _first_column(self, index: int, unit: ColumnUnit) -> int:
        """The column at which a block starts."""
        if (index, unit) not in self._columns:
            line_start = self._width_to(self.line_start(self._lines[index]), unit)
            self._columns[index, unit] = self._before(unit)[index] - line_start
        return self._columns[index, unit]

    def _block_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _line_starts(self, index: int) -> list[int]:
        block = self._blocks[index]
        if block.line_starts is None:
            # Unlike `str`, `bytes` breaks lines only where the protocol does.
            lines = self._text_of(index).encode("ascii", "replace").splitlines(keepends=True)
            block.line_starts = list(accumulate(map(len, lines[: block.breaks])))
        return block.line_starts

    def _width_to(self, offset: int, unit: ColumnUnit) -> int:
        if unit == "utf-32":
            return offset
        block = self._block_at(offset)
        start, end = self._before("utf-32")[block : block + 2]
        before, after = self._before(unit)[block : block + 2]
        if after - before == end - start:
            return before + offset - start
        return before + width(self.content[start:offset], unit)
