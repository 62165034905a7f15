"""What a rule reports, once it has a place in a text."""

from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from muster.rules.fix import Fixes
from muster.rules.rule import Rule
from muster.syntax.text import Text
from muster.syntax.tree import Path


class File(Protocol):
    @property
    def path(self) -> str: ...

    @property
    def text(self) -> Text: ...


class Note(Struct, frozen=True):
    """A second place that explains a fault. `file` is None for the fault's own file."""

    message: str
    start: int
    end: int
    file: File | None = None


class Fault(Struct, frozen=True):
    rule: Rule
    message: str
    start: int
    end: int
    notes: tuple[Note, ...] = ()
    fixes: Fixes | None = None
    path: Path | None = None
    """None for a fault that was found in the text, and not on the model."""
    written: bool = True
    """False when the file leaves the path's key out, so that its record is marked instead."""
    mild: bool = False
    """This instance is only worth a hint, whatever its rule's severity."""

    def moved(self, distance: int) -> "Fault":
        notes = []
        for one in self.notes:
            notes.append(Note(one.message, one.start + distance, one.end + distance, one.file))
        start, end = self.start + distance, self.end + distance
        return replace(self, start=start, end=end, notes=tuple(notes))
