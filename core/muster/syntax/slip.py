"""A place where a text isn't strict JSON."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace


class Slip(Struct, frozen=True, gc=False):
    kind: Literal["syntax", "encoding", "too-deep", "stopped"]
    """The kind "stopped" only marks where the parser gave up, perhaps on strict JSON."""
    message: str
    start: int
    end: int
    replacement: str | None = None
    """Text to put in the slip's place, where one is obvious."""
    safe: bool = False
    """Whether the replacement can't change what the author meant."""

    def moved(self, distance: int) -> "Slip":
        return replace(self, start=self.start + distance, end=self.end + distance)
