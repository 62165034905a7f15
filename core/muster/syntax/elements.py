"""The items of the top-level arrays: the grain in which parsing is reused after an edit."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, pairwise
from typing import Any, overload

from msgspec import Struct

from muster.syntax.shape import Shape
from muster.syntax.slip import Slip
from muster.syntax.text import Edit
from muster.syntax.tree import Node

CLEAN_EFFORT = 10
"""What an item counts for when it is accepted whole."""


class Element(Struct, eq=False):
    """What parsing one item and the comma after it gave. Offsets count from the item's start."""

    length: int
    stride: int
    """The distance to the next token."""
    reach: int
    """How much text the result depends on."""
    value: object | None
    """What the shape accepted it as, if it is clean."""
    slips: Sequence[Slip] = ()
    effort: int = CLEAN_EFFORT
    # The parser's state after the item.
    guessed_bracket: bool = False
    quiet: bool = False
    stopped: bool = False
    # Room for a reader to keep what it derives from the item, for as long as the item lives.
    walk: Any = None
    spans: dict[Hashable, tuple[int, int, bool]] | None = None


class Run:
    """Consecutive elements of one shape, and where each starts."""

    __slots__ = ("elements", "gaps", "longest_reach", "shape", "starts")

    def __init__(
        self, shape: Shape, starts: list[int], elements: list[Element], longest_reach: int = 0
    ) -> None:
        self.shape = shape
        self.starts = starts
        self.elements = elements
        self.longest_reach = longest_reach
        self.gaps: list[int] = []
        """The elements that don't start where the one before ends, as stray text lies between."""

    def part(self, first: int, stop: int, shift: int = 0) -> "Run":
        starts = self.starts[first:stop]
        if shift:
            starts = [start + shift for start in starts]
        return Run(self.shape, starts, self.elements[first:stop], self.longest_reach)

    def extend(self, other: "Run") -> None:
        self._note_gap(other.starts[0])
        self.starts += other.starts
        self.elements += other.elements
        self.longest_reach = max(self.longest_reach, other.longest_reach)

    def append(self, start: int, element: Element) -> None:
        self._note_gap(start)
        self.starts.append(start)
        self.elements.append(element)
        self.longest_reach = max(self.longest_reach, element.reach)

    def _note_gap(self, start: int) -> None:
        if self.starts and self.starts[-1] + self.elements[-1].stride != start:
            self.gaps.append(len(self.starts))

    def unbroken_parts(self) -> list["Run"]:
        cuts = pairwise([0, *self.gaps, len(self.starts)])
        return [self.part(*cut) for cut in cuts] if self.gaps else [self]


class Parse(Struct):
    root: Node | None
    slips: list[Slip]
    """Those outside the runs. Each element keeps its own."""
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

    @overload
    def __getitem__(self, index: int) -> Node: ...
    @overload
    def __getitem__(self, index: slice) -> list[Node]: ...
    def __getitem__(self, index: int | slice) -> Node | list[Node]:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        index = range(len(self))[index]
        if index not in self._nodes:
            self._nodes[index] = self._parse(self.run, index)
        return self._nodes[index]

    def keep(self, index: int, node: Node) -> None:
        self._nodes[index] = node
