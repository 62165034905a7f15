"""One file's text, read as far as it can be, and read again in part after each edit.

After any edits, the reading equals that of a fresh `Document` with the same text.
"""

import json
from operator import attrgetter

from msgspec.structs import replace

from muster.model.catalogue import Catalogue
from muster.reading.fast_path import decode_clean
from muster.reading.kinds import SPECS, Kind, likely_kind
from muster.reading.reading import Reading as Reading
from muster.reading.skimming import skim
from muster.reading.tolerant import read_tolerantly
from muster.rules.army_rules.faults import for_rules
from muster.rules.catalogue.soundness import Soundness
from muster.rules.diagnostics import MOST_FINDINGS, Diagnostic
from muster.rules.json_text import ENCODING, TOO_LARGE
from muster.syntax.clean import clean_runs
from muster.syntax.elements import Run, surviving
from muster.syntax.text import Edit, Text

_ADVICE = "save it again as UTF-8 without BOM"
BYTE_ORDER_MARK = Diagnostic(
    ENCODING, f"The engine refuses this file's invisible byte-order mark (BOM); {_ADVICE}.", 0, 0
)


def decode(data: bytes) -> tuple[str, Diagnostic | None]:
    """The text as an editor would show it, which is without a byte-order mark."""
    encoding = json.detect_encoding(data)
    if not encoding.startswith("utf-8"):
        message = f"This file is saved as {encoding[:6].upper()}, which the engine refuses; "
        return data.decode(encoding, "replace"), Diagnostic(ENCODING, f"{message}{_ADVICE}.", 0, 0)
    try:
        return data.decode(encoding), BYTE_ORDER_MARK if encoding == "utf-8-sig" else None
    except UnicodeDecodeError as error:
        start = len(error.object[: error.start].decode())
        message = (
            f"The byte 0x{error.object[error.start]:02X} here is not UTF-8, so the file is "
            f"probably in Latin-1 or Windows-1252, which the engine refuses; {_ADVICE}."
        )
        return data.decode(encoding, "replace"), Diagnostic(ENCODING, message, start, start + 1)


LARGEST = 4 * 1024 * 1024
LARGEST_SKIMMED = 32 * 1024 * 1024
"""Up to this size all of a file's keys are seen, and beyond it only those at its start."""
_OVERSIZE = Diagnostic(
    TOO_LARGE, f"This file is over 4 MiB ({LARGEST:,} bytes), the most the engine reads.", 0, 0
)


class Document:
    def __init__(self, content: str, kind: Kind | None = None, saved: bytes | None = None) -> None:
        """`kind` overrides what the keys say. `saved` is the content in UTF-8, if it is at hand."""
        self.text = Text(content)
        self._fixed_kind = kind
        self._saved = saved
        self._soundness: Soundness | None = None
        self._reading: Reading | None = None
        self._runs: list[Run] = []
        """The items that were parsed before, and that no edit has touched since."""

    def edit(self, edit: Edit) -> None:
        if self._reading is not None:
            self._runs = self._runs_to_keep(self._reading)
        self._runs = surviving(self._runs, edit)
        self.text = self.text.edited(edit)
        self._reading = self._saved = None

    def prepare_for_edits(self) -> None:
        """Do now what the first edit would otherwise wait for."""
        if self.reading.kind is not None:
            _ = self._runs_to_keep(self.reading), self.text.byte_size, self.text.position(0)

    @property
    def reading(self) -> Reading:
        if self._reading is None:
            self._reading, self._saved = self._read(), None
        return self._reading

    def _runs_to_keep(self, reading: Reading) -> list[Run]:
        """Return the latest runs, or the earlier ones while a slip such as `/*` hides items."""
        latest = reading.parsed.runs if reading.parsed else clean_runs(reading.root)
        if len(reading.text.content) > LARGEST:  # The item at the cut was only read in part.
            latest = surviving(latest, Edit(LARGEST, len(reading.text.content), ""))
        return max(latest, self._runs, key=lambda runs: sum(len(run.starts) for run in runs))

    def _read(self) -> Reading:
        size = self.text.byte_size if self._saved is None else len(self._saved)
        if size > LARGEST:
            return self._read_oversize(size)
        reading = self._read_within_limit()
        if isinstance(reading.model, Catalogue):
            self._soundness = self._soundness or Soundness()
            reading.findings = self._soundness.check(reading.model)
            reading.faults += (
                reading.locator.fault(finding) for finding in reading.findings[:MOST_FINDINGS]
            )
        elif reading.kind == "rules":
            reading.faults = list(map(for_rules, reading.faults))
        reading.faults.sort(key=attrgetter("start"))
        return reading

    def _read_within_limit(self) -> Reading:
        text, kind = self.text, self._fixed_kind
        if not self._runs:
            likely, source = kind or likely_kind(text.content), self._saved or text.content
            if likely is None:
                return Reading(text, None, None, None)
            if model := decode_clean(SPECS[likely], source):
                return Reading(text, likely, model, None)
            if kind is None and (top := skim(source)):
                kind = top.kind
                if kind is None:
                    return Reading(text, None, None, None)
        return read_tolerantly(text, text.content, kind, self._runs)

    def _read_oversize(self, size: int) -> Reading:
        """Parse only the start, and skim the rest for the keys that tell what the file is."""
        kind, start = self._fixed_kind, self.text.content[:LARGEST]
        top = skim(self._saved or self.text.content) if size <= LARGEST_SKIMMED else None
        if top is not None:
            kind = kind or top.kind
        if kind is None and (top is not None or likely_kind(start) is None):
            return Reading(self.text, None, None, None)
        reading = read_tolerantly(self.text, start, kind, self._runs)
        if reading.kind is not None and reading.model is not None:
            reading.faults = [for_rules(_OVERSIZE) if reading.kind == "rules" else _OVERSIZE]
            if top is not None:
                reading.model = replace(reading.model, **top.identity(reading.kind))
        return reading


def document_of(data: bytes, kind: Kind | None) -> tuple[Document, Diagnostic | None]:
    """The document in a file's bytes, and why the engine would refuse those bytes."""
    text, fault = decode(data[: LARGEST + 1])
    return Document(text, kind, data if fault is None or len(data) > LARGEST else None), fault
