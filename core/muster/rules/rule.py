"""What a rule is. Each is declared beside its check, in a module that the registry lists."""

from typing import Literal, NamedTuple

from msgspec import Struct

Severity = Literal["error", "warning", "hint"]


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
