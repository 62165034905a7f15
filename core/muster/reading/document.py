"""One file's text, read as far as it can be, and read again in part after each edit.

After any edits, the reading equals that of a fresh `Document` with the same text.
"""

from operator import attrgetter

from msgspec.structs import replace

from muster.model.catalogue import Catalogue
from muster.reading.encoding import decode
from muster.reading.fast_path import decode_clean
from muster.reading.kinds import IDENTITY_KEYS, SPECS, Kind, likely_kind
from muster.reading.reading import Model as Model
from muster.reading.reading import Reading as Reading
from muster.reading.skimming import skim
from muster.rules.catalogue.soundness import Soundness
from muster.rules.fault import Fault
from muster.rules.finding import MOST_FINDINGS
from muster.rules.text import TOO_LARGE
from muster.syntax.clean import clean_runs
from muster.syntax.elements import Run, surviving
from muster.syntax.scanner import RememberingScanner, scan
from muster.syntax.text import Edit, Text

LARGEST = 4 * 1024 * 1024
LARGEST_SKIMMED = 32 * 1024 * 1024
"""Up to this size all of a file's keys are seen, and beyond it only those at its start."""
_OVERSIZE = Fault(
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
        self._scanner: RememberingScanner | None = None

    def edit(self, edit: Edit) -> None:
        if self._reading is not None:
            self._runs = self._runs_to_keep(self._reading)
        self._runs = surviving(self._runs, edit)
        self._scanner = self._scanner or RememberingScanner()
        self.text = self.text.edited(edit)
        self._reading = self._saved = None

    def prepare_for_edits(self) -> None:
        """Do now what the first edit would otherwise wait for."""
        if self.reading.kind is not None:
            _ = (
                self._runs_to_keep(self.reading),
                self.text.byte_size,
                self.text.position(0),
            )

    @property
    def reading(self) -> Reading:
        if self._reading is None:
            self._reading, self._saved = self._read(), None
        return self._reading

    def _runs_to_keep(self, reading: Reading) -> list[Run]:
        """The earlier ones while a slip such as `/*` hides items, so that undoing it is quick."""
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
                reading.locator.fault(one) for one in reading.findings[:MOST_FINDINGS]
            )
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
        return self._read_tolerantly(text.content, kind)

    def _read_oversize(self, size: int) -> Reading:
        """Only the start is parsed. The keys that tell what the file is may come after that."""
        kind, start = self._fixed_kind, self.text.content[:LARGEST]
        top = skim(self._saved or self.text.content) if size <= LARGEST_SKIMMED else None
        if top is not None:
            kind = kind or top.kind
        if kind is None and (top is not None or likely_kind(start) is None):
            return Reading(self.text, None, None, None)
        reading = self._read_tolerantly(start, kind)
        if reading.kind is not None and reading.model is not None:
            reading.faults = [_OVERSIZE]
            if top is not None:
                identity = dict(
                    zip(IDENTITY_KEYS[reading.kind], top.identity(reading.kind), strict=True)
                )
                reading.model = replace(reading.model, **identity)
        return reading

    def _read_tolerantly(self, content: str, kind: Kind | None) -> Reading:
        from muster.reading.tolerant import read_tolerantly  # A clean file never needs it.

        return read_tolerantly(self.text, content, kind, self._runs, self._scanner or scan)


def document_of(data: bytes, kind: Kind | None) -> tuple[Document, Fault | None]:
    """The document in a file's bytes, and why the engine would refuse those bytes."""
    text, fault = decode(data[: LARGEST + 1])
    return Document(text, kind, data if fault is None or len(data) > LARGEST else None), fault
