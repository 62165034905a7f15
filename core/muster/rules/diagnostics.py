"""Rules, and what they report: a finding on a model's path, or a diagnostic in a text."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import replace

from muster.rules.fix import Fixes
from muster.syntax.text import Text
from muster.syntax.tree import Path

Severity = Literal["error", "warning", "hint"]
Values = dict[str, str | int]


class Family(NamedTuple):
    title: str
    severity: Severity
    fixed: bool = False
    """Whether `muster.toml` is forbidden to lower it."""


class Rule(Struct, frozen=True, eq=False):
    name: str
    family: Family
    meaning: str
    remedy: str
    has_safe_fix: bool = False
    """Whether a fault's first fix may be safe. `--fix` builds no other rule's fixes."""


FAMILIES = (
    REFUSED := Family("The engine refuses the file", "error", fixed=True),
    ILLEGAL := Family("The engine calls the list illegal", "error"),
    UNEXPECTED := Family("A list that serves as a test fails", "error"),
    UNCHECKED := Family("It can't be checked", "error", fixed=True),
    WRONG := Family("It loads, but is wrong", "warning"),
    ODD := Family("It loads, and looks odd", "hint"),
    UNPLAYABLE := Family("The audit proves the game unplayable", "error"),
    UNUSABLE := Family("The audit proves a part unusable", "warning"),
)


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


class Diagnostic(Struct, frozen=True):
    rule: Rule
    message: str
    start: int
    end: int
    notes: tuple[Note, ...] = ()
    fixes: Fixes | None = None
    path: Path | None = None
    """The path in the model, or None for a fault that was found in the text."""
    written: bool = True
    """Whether the file has the path's key. If not, its record is marked instead."""
    level: Severity | None = None
    """Stands in for the rule's own severity."""

    @property
    def severity(self) -> Severity:
        return self.level or self.rule.family.severity

    def moved(self, distance: int) -> "Diagnostic":
        notes = [replace(it, start=it.start + distance, end=it.end + distance) for it in self.notes]
        return replace(self, start=self.start + distance, end=self.end + distance, notes=(*notes,))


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
    level: Severity | None = None

    def under(self, *prefix: str | int) -> "Finding":
        """A finding about a part, as one about the whole."""
        causes = tuple([Cause(cause.message, prefix + cause.path) for cause in self.causes])
        return replace(self, path=prefix + self.path, causes=causes)


class Violation(Struct, frozen=True):
    """A way in which a list is illegal, with the same rule and values as the engine gives."""

    rule: str
    message: str
    values: Mapping[str, str | int] = {}
    path: Path = ()


def values_of(place: Path, **more: str | int) -> Values:
    """Return the engine's values for a detachment or a selection, which it numbers from 1."""
    numbers = zip(("detachment", "unit"), place[1::2], strict=False)
    return {key: int(position) + 1 for key, position in numbers} | more
