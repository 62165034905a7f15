"""Something wrong at a place in a text."""

from msgspec import Struct
from msgspec.structs import replace


class Note(Struct, frozen=True, gc=False):
    """A second place that explains a problem. `file` is None for the problem's own file."""

    message: str
    start: int
    end: int
    file: str | None = None


class Problem(Struct, frozen=True, gc=False):
    rule: str
    message: str
    start: int
    end: int
    notes: tuple[Note, ...] = ()
    replacement: str | None = None
    """Text to put in the problem's place, where one is obvious."""
    safe: bool = False
    """Whether the replacement can't change what the author meant."""
    subject: str | None = None
    """The key or code that a fix would add."""
    mild: bool = False
    """This instance is only worth a hint, whatever its rule's severity."""

    def moved(self, distance: int) -> "Problem":
        notes = self.notes and tuple(
            replace(note, start=note.start + distance, end=note.end + distance)
            for note in self.notes
        )
        return replace(self, start=self.start + distance, end=self.end + distance, notes=notes)
