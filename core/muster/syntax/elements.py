"""The items of the top-level arrays: the grain in which parsing is reused after an edit."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain, compress, count, pairwise
from typing import Any

from msgspec import Struct

from muster.syntax.lexer import Slip
from muster.syntax.text import Edit
from muster.syntax.tree import Node, Shape


class Element(Struct, eq=False):
    """What parsing one item and the comma after it gave. Offsets count from the item's start."""

    length: int
    stride: int
    """The distance to the next token."""
    reach: int
    """How much text the result depends on."""
    slips: Sequence[Slip] = ()
    # The parser's state after the item.
    guessed_bracket: bool = False
    quiet: bool = False
    stopped: bool = False
    # Room for a reader to keep what it derives from the item, for as long as the item lives.
    walk: Any = None
    spans: dict[Hashable, tuple[int, int, bool]] | None = None
    fault: Any = None


class Run(Struct, eq=False):
    """Consecutive elements of one shape.

    What each keystroke needs of every element is kept in lists of its own, which are quick to scan.
    """

    shape: Shape
    starts: list[int] = []
    elements: list[Element] = []
    values: list[object] = []
    """What the shape accepted each item as, or None."""
    efforts: list[int] = []
    """What parsing each element took, in tokens. 0 for one that has nothing wrong."""
    longest_reach: int = 0
    gaps: list[int] = []
    """The elements that don't start where the one before ends, as stray text lies between."""

    def faulty(self) -> Iterator[tuple[int, int, Element]]:
        """The index and start of each element that has something wrong, and the element."""
        for index in compress(count(), self.efforts):
            yield index, self.starts[index], self.elements[index]

    def part(self, first: int, stop: int, shift: int = 0) -> "Run":
        cut = slice(first, stop)
        starts = [start + shift for start in self.starts[cut]] if shift else self.starts[cut]
        columns = self.elements[cut], self.values[cut], self.efforts[cut]
        return Run(self.shape, starts, *columns, self.longest_reach)

    def extend(self, other: "Run") -> None:
        if self.starts and self.starts[-1] + self.elements[-1].stride != other.starts[0]:
            self.gaps.append(len(self.starts))
        self.starts += other.starts
        self.elements += other.elements
        self.values += other.values
        self.efforts += other.efforts
        self.longest_reach = max(self.longest_reach, other.longest_reach)

    def unbroken_parts(self) -> list["Run"]:
        cuts = pairwise([0, *self.gaps, len(self.starts)])
        return [self.part(*cut) for cut in cuts] if self.gaps else [self]


class Parse(Struct):
    root: Node | None
    slips: list[Slip]
    """The slips outside the runs. Each element keeps its own."""
    runs: list[Run]
    guessed_bracket: bool


def surviving(runs: Sequence[Run], edit: Edit) -> list[Run]:
    """The parts of the runs that never looked at the edited text, at their new offsets."""
    shift = len(edit.text) - (edit.end - edit.start)
    parts = []
    for run in chain.from_iterable(map(Run.unbroken_parts, runs)):
        first = 0
        touched = bisect_left(run.starts, edit.start)
        for index in range(bisect_left(run.starts, edit.start - run.longest_reach), touched):
            if run.starts[index] + run.elements[index].reach > edit.start:
                parts.append(run.part(first, index))
                first = index + 1
        parts.append(run.part(first, touched))
        parts.append(run.part(bisect_left(run.starts, edit.end), len(run.starts), shift))
    return [part for part in parts if part.starts]


class Items(Sequence[Node]):
    """The nodes of a run, each parsed when first asked for."""

    def __init__(self, run: Run, parse: Callable[[Run, int], Node]) -> None:
        self.run = run
        self._parse = parse
        self._nodes: dict[int, Node] = {}

    def __len__(self) -> int:
        return len(self.run.starts)

    def __getitem__(self, index: int) -> Node:  # type: ignore[override]
        index = range(len(self))[index]
        if index not in self._nodes:
            self._nodes[index] = self._parse(self.run, index)
        return self._nodes[index]

    def keep(self, index: int, node: Node) -> None:
        self._nodes[index] = node
