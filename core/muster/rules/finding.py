"""What a rule reports: a path into a model, not yet a place in a text."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

Path = tuple[str | int, ...]


class Cause(Struct, frozen=True, gc=False):
    """The place in the catalogue that explains a finding."""

    message: str
    path: Path


class Finding(Struct, frozen=True, gc=False):
    rule: str
    message: str
    values: Mapping[str, str | int] = field(default_factory=dict)
    path: Path = ()
    on: Literal["value", "key"] = "value"
    causes: tuple[Cause, ...] = ()
    if_absent: str | None = None
    """The message to use when the file leaves the path's key out."""
    suggestion: str | int | None = None
    """A value to put at the path."""
    subject: str | None = None
    """The code that a fix would add."""
    mild: bool = False

    def under(self, *prefix: str | int) -> "Finding":
        """A finding about a part, as one about the whole."""
        causes = tuple(Cause(cause.message, prefix + cause.path) for cause in self.causes)
        return replace(self, path=prefix + self.path, causes=causes)


class Violation(Finding, frozen=True):
    """A way in which a list is illegal, with the same rule and values as the engine gives."""
