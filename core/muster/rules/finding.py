"""What a rule reports on a model: a path, not yet a place in a text."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from muster.rules.fault import Note
from muster.rules.fix import Fixes
from muster.rules.rule import Rule
from muster.syntax.tree import Path as Path

MOST_FINDINGS = 10_000
"""In one file. Nobody reads more, and finding a place for each takes time."""


class Cause(Struct, frozen=True, gc=False):
    """The place in the catalogue that explains a finding."""

    message: str
    path: Path


class Finding(Struct, frozen=True):
    rule: Rule
    message: str
    values: Mapping[str, str | int] = {}
    """For a rule of the engine's, the values that it reports."""
    path: Path = ()
    on: Literal["value", "key"] = "value"
    causes: tuple[Cause, ...] = ()
    notes: tuple[Note, ...] = ()
    """Places in files that have no model, such as a table."""
    if_absent: str | None = None
    """The message to use when the file leaves the path's key out."""
    fixes: Fixes | None = None
    mild: bool = False

    def under(self, *prefix: str | int) -> "Finding":
        """A finding about a part, as one about the whole."""
        causes = tuple([Cause(cause.message, prefix + cause.path) for cause in self.causes])
        return replace(self, path=prefix + self.path, causes=causes)


class UnderItem:
    """Makes an item's findings the whole file's, and remembers them while the item stays put."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._known: dict[int, tuple[Sequence[Finding], list[Finding]]] = {}

    def __call__(self, index: int, findings: Sequence[Finding]) -> list[Finding]:
        known = self._known.get(index)
        if known is None or known[0] is not findings:
            known = self._known[index] = findings, [one.under(self._key, index) for one in findings]
        return known[1]
