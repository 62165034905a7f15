"""What a constraint reports, and what programs are given."""

from collections.abc import Mapping

from msgspec import Struct

from muster.syntax.tree import Path


class Violation(Struct, frozen=True):
    """A way in which a list is illegal, with the same rule and values as the engine gives."""

    rule: str
    message: str
    values: Mapping[str, str | int] = {}
    path: Path = ()
