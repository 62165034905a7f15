"""What one version of a text says."""

from collections.abc import Callable, Iterable
from functools import cached_property

from msgspec.structs import replace

from muster.model.catalogue import Catalogue
from muster.reading.fast_path import DOCUMENT_SHAPE
from muster.reading.kinds import SPECS, Kind, Model
from muster.reading.locating import Locator
from muster.rules.army_rules.faults import for_rules
from muster.rules.diagnostics import Diagnostic, Finding
from muster.rules.fix import Earlier, Site
from muster.rules.json_text import ENCODING, TOO_LARGE
from muster.rules.keys import DUPLICATE_KEY
from muster.rules.lookup import Lookup
from muster.syntax.clean import clean_root
from muster.syntax.cursor import cursor_at
from muster.syntax.elements import Parse
from muster.syntax.lexer import CONFLICT
from muster.syntax.text import Text
from muster.syntax.tree import Node, Path

MOST_FAULTS = 5000
"""In the syntax, and again in the keys and values. With more, the reader stops."""


class Reading:
    def __init__(
        self, text: Text, kind: Kind | None, model: Model | None, parsed: Parse | None
    ) -> None:
        self.text = text
        self.kind = kind
        """The kind of file, or None for JSON that isn't ours."""
        self.model = model
        self.parsed = parsed
        """The parse, or None if the fast path took the text or it isn't ours."""
        self.faults: list[Diagnostic] = []
        """Why the engine would refuse the text, and its repeated keys."""
        self.findings: list[Finding] = []
        """The faults that were found on the model."""
        self.partly_read: list[Path] = []
        """A catalogue's units, detachment types and constraints that hold unread values."""
        self.stopped_early = False
        """Whether so much is wrong that the faults, and perhaps the tree, cover only the start."""

    @cached_property
    def loads(self) -> bool:
        return all(fault.rule is DUPLICATE_KEY for fault in self.faults)

    @property
    def is_certain(self) -> bool:
        """Whether no bracket was guessed, and no side of a merge conflict skipped."""
        guessed = self.parsed is not None and self.parsed.guessed_bracket
        return not guessed and all(fault.message != CONFLICT for fault in self.faults)

    @property
    def too_large(self) -> bool:
        return bool(self.faults) and self.faults[0].rule is TOO_LARGE

    def with_encoding_fault(self, fault: Diagnostic | None) -> list[Diagnostic]:
        """The faults, with that of the saved bytes, which the text doesn't show."""
        if fault is None or any(first.rule in (ENCODING, TOO_LARGE) for first in self.faults[:1]):
            return self.faults
        fault = for_rules(fault) if self.kind == "rules" else fault
        length = len(self.text.content)
        start = min(fault.start, length)
        return [replace(fault, start=start, end=min(start + 1, length)), *self.faults]

    @cached_property
    def root(self) -> Node | None:
        if self.parsed is not None:
            return self.parsed.root
        return clean_root(self.text.content, DOCUMENT_SHAPE, self.model) if self.model else None

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.root, SPECS[self.kind or "catalogue"])

    @cached_property
    def lookup(self) -> Lookup:
        """A catalogue by code, with its unread and refused parts marked."""
        assert isinstance(self.model, Catalogue)
        return Lookup(self.model, self.partly_read + [finding.path for finding in self.findings])


def site_of(
    reading: Reading,
    fault: Diagnostic,
    lookup: Lookup | None = None,
    catalogues: Callable[[], Iterable[Catalogue]] = tuple,
    earlier: Earlier = lambda: None,
) -> Site:
    assert reading.model is not None
    path, container = fault.path or (), (fault.path or ())[:-1]
    if fault.path is None and (cursor := cursor_at(reading.root, fault.start, True)):
        path, container = cursor.path if cursor.token is None else cursor.full_path, cursor.path
    marked = reading.text.content[fault.start : fault.end] if fault.written else None
    return Site(path, container, marked, reading.model, lookup, catalogues, earlier)
