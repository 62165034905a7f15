"""One file's text, read as far as it can be, and read again in part after each edit.

After any edits, the reading equals that of a fresh `Document` with the same text.
"""

from functools import cached_property
from itertools import compress
from operator import attrgetter

import msgspec
from msgspec.structs import replace

from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.model.schema import ListOf
from muster.model.unread import unread
from muster.reading.encoding import decode
from muster.reading.fast_path import DOCUMENT_SHAPE, decode_clean
from muster.reading.kinds import (
    SPECS,
    Kind,
    has_escaped_letters,
    kind_by_keys,
    kind_despite_damage,
    likely_kind,
)
from muster.reading.locating import Locator
from muster.reading.walker import Walker
from muster.rules.catalogue.soundness import Soundness
from muster.rules.fault import Fault
from muster.rules.finding import Finding
from muster.rules.keys import DUPLICATE_KEY
from muster.rules.lookup import Lookup
from muster.rules.text import ENCODING, TOO_LARGE, slip_fault
from muster.syntax.elements import Run, surviving
from muster.syntax.lexer import CONFLICT
from muster.syntax.parser import CleanItems, Parse, parse
from muster.syntax.slip import Slip
from muster.syntax.text import Edit, Text
from muster.syntax.tree import Node, Object, Path

LARGEST = 4 * 1024 * 1024
_OVERSIZE = Fault(
    TOO_LARGE, f"This file is over 4 MiB ({LARGEST:,} bytes), the most the engine reads.", 0, 0
)

Model = Catalogue | ArmyList


class Reading:
    """What one version of a text says."""

    def __init__(
        self, text: Text, kind: Kind | None, model: Model | None, parsed: Parse | None
    ) -> None:
        self.text = text
        self.kind = kind
        """None for JSON that isn't ours."""
        self.model = model
        self.parsed = parsed
        """None until somebody asks for a place in a text that the fast path accepted."""
        self.faults: list[Fault] = []
        """Why the engine would refuse the text, and its repeated keys."""
        self.findings: list[Finding] = []
        """Those of the faults that were found on the model."""
        self.partly_read: list[Path] = []
        """A catalogue's units, detachment types and constraints that hold unread values."""

    @cached_property
    def loads(self) -> bool:
        return all(fault.rule is DUPLICATE_KEY for fault in self.faults)

    @property
    def is_certain(self) -> bool:
        """False once a bracket has been guessed, or one side of a merge conflict skipped."""
        guessed = self.parsed is not None and self.parsed.adrift
        return not guessed and all(fault.message != CONFLICT for fault in self.faults)

    @property
    def too_large(self) -> bool:
        return self.faults[:1] == [_OVERSIZE]

    def with_encoding_fault(self, fault: Fault | None) -> list[Fault]:
        """The faults, with that of the saved bytes, which the text doesn't show."""
        if fault is None or any(one.rule in (ENCODING, TOO_LARGE) for one in self.faults[:1]):
            return self.faults
        length = len(self.text.content)
        start = min(fault.start, length)
        return [replace(fault, start=start, end=min(start + 1, length)), *self.faults]

    @property
    def root(self) -> Node | None:
        if self.parsed is None:
            self.parsed = parse(self.text.content, DOCUMENT_SHAPE, clean=self._clean_items())
        return self.parsed.root

    @cached_property
    def locator(self) -> Locator:
        return Locator(self.root, SPECS[self.kind or "catalogue"])

    @cached_property
    def lookup(self) -> Lookup:
        """A catalogue by code, with its unread and refused parts marked."""
        assert isinstance(self.model, Catalogue)
        return Lookup(self.model, self.partly_read + [one.path for one in self.findings])

    def _clean_items(self) -> CleanItems:
        """Where each item of a clean text ends, learnt without decoding anything again."""
        if self.kind is None or self.model is None:
            return {}
        members = msgspec.json.decode(self.text.content, type=dict[str, msgspec.Raw])
        clean = {}
        for name, key in SPECS[self.kind].keys.items():
            if isinstance(key.spec, ListOf) and (values := getattr(self.model, name)):
                sources = msgspec.json.decode(members[name], type=list[msgspec.Raw])
                lengths = [len(str(source, "utf-8")) for source in sources]
                clean[name] = list(zip(lengths, values, strict=True))
        return clean


class Document:
    def __init__(self, content: str, kind: Kind | None = None, saved: bytes | None = None) -> None:
        """`kind` overrides what the keys say. `saved` is the content in UTF-8, if it is at hand."""
        self.text = Text(content)
        self._fixed_kind = kind
        self._saved = saved
        self._soundness: Soundness | None = None
        self._reading: Reading | None = None
        self._runs: list[Run] = []

    def edit(self, edit: Edit) -> None:
        if self._reading is not None:
            self.prepare_for_edits()
            self._runs = self._reading.parsed.runs if self._reading.parsed else []
        self._runs = surviving(self._runs, edit)
        self.text = self.text.edited(edit)
        self._reading = self._saved = None

    def prepare_for_edits(self) -> None:
        """Do now what the first edit would otherwise wait for."""
        if self.reading.kind is not None:
            _ = self.reading.root, self.text.byte_size

    @property
    def reading(self) -> Reading:
        if self._reading is None:
            self._reading = self._read()
            self._runs, self._saved = [], None
        return self._reading

    def _read(self) -> Reading:
        text = self.text
        size = self.text.byte_size if self._saved is None else len(self._saved)
        content = text.content if size <= LARGEST else text.content[:LARGEST]
        reading = None
        if not self._runs:
            likely = self._fixed_kind or likely_kind(content)
            if likely is None and not has_escaped_letters(content):
                return Reading(text, None, None, None)
            if likely is not None and size <= LARGEST:
                model = decode_clean(SPECS[likely], self._saved or content)
                reading = Reading(text, likely, model, None) if isinstance(model, Model) else None
        reading = reading or self._read_tolerantly(content)
        if size > LARGEST:
            reading.faults = [_OVERSIZE] if reading.kind else []
        elif isinstance(reading.model, Catalogue):
            self._soundness = self._soundness or Soundness()
            reading.findings = self._soundness.check(reading.model)
            reading.faults += (reading.locator.fault(one) for one in reading.findings)
        reading.faults.sort(key=attrgetter("start"))
        return reading

    def _read_tolerantly(self, content: str) -> Reading:
        parsed = parse(content, DOCUMENT_SHAPE, self._runs)
        root = parsed.root
        keys = {member.name for member in root.members} if isinstance(root, Object) else ()
        kind = self._fixed_kind or kind_by_keys(keys)
        if kind is None and (parsed.adrift or (parsed.slips and not keys)):
            kind = kind_despite_damage(content, root)
        if kind is None:
            return Reading(self.text, None, None, parsed)
        walker, spec = Walker(content), SPECS[kind]
        model = unread(spec) if root is None else walker.read(root, spec, f"A {kind}")
        assert isinstance(model, Model)
        reading = Reading(self.text, kind, model, parsed)
        reading.faults = [*map(slip_fault, _slips(parsed, content)), *walker.faults]
        if isinstance(model, Catalogue):
            for key in ("units", "detachment_types", "constraints"):
                reading.partly_read += (
                    (key, one) for one in walker.partly_read(getattr(model, key))
                )
        return reading


def document_of(data: bytes, kind: Kind | None) -> tuple[Document, Fault | None]:
    """The document in a file's bytes, and why the engine would refuse those bytes."""
    text, fault = decode(data[: LARGEST + 1])
    return Document(text, kind, data if fault is None or len(data) > LARGEST else None), fault


def _slips(parsed: Parse, content: str) -> list[Slip]:
    slips = list(parsed.slips)
    for run in parsed.runs:
        of_each = list(map(attrgetter("slips"), run.elements))
        for start, found in compress(zip(run.starts, of_each, strict=True), of_each):
            slips += (slip.moved(start) for slip in found)
    slips.sort(key=attrgetter("start"))
    # The markers of one merge conflict may lie in different elements, yet are one slip.
    kept, in_conflict = [], False
    for slip in slips:
        if slip.message != CONFLICT:
            kept.append(slip)
            continue
        opens = content[slip.start] == "<"
        if opens or not in_conflict:
            kept.append(slip)
        in_conflict = opens
    return kept
