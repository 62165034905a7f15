"""One JSON file, as saved or as open in an editor."""

from functools import cached_property
from typing import TYPE_CHECKING

from muster.model.catalogue import Catalogue
from muster.project.discovery import Discovery, Stamp
from muster.project.identity import Identity, glance, guess, identity_of, read_file
from muster.reading.document import Document, Reading, document_of
from muster.reading.encoding import BYTE_ORDER_MARK, decode
from muster.reading.kinds import kind_by_name
from muster.rules.lints import Linter
from muster.rules.validation import Validator
from muster.syntax.problem import Problem

if TYPE_CHECKING:
    from muster.versions.baseline import Baseline

_WORTH_GUESSING = 32 * 1024


class Source:
    """A file as it is saved. It is read when first needed, and can be released again."""

    def __init__(self, path: str, stamp: Stamp | None = None, frugal: bool = False) -> None:
        """`frugal` drops the bytes after a first glance, to bound a large project's memory."""
        self._frugal = frugal
        self.path = path
        self.stamp = stamp
        """None for a file that the walk didn't find: ignored, excluded or never saved."""
        self.unreadable: str | None = None
        self.encoding_fault: Problem | None = None
        self.baseline: Baseline | None = None
        self._fixed_kind = kind_by_name(path)
        self._document: Document | None = None
        self._identity: Identity | None = None
        self._guessed = False
        self._data: bytes | None = None

    @property
    def document(self) -> Document:
        if self._document is None:
            kind = self._identity.kind if self._identity and not self._guessed else self._fixed_kind
            self._document, self.encoding_fault = document_of(self.saved_bytes, kind)
        return self._document

    @property
    def reading(self) -> Reading:
        return self.document.reading

    @property
    def identity(self) -> Identity:
        if self._identity is None:
            if self._document is None:
                self._identity = glance(self.saved_bytes, self.path)
            self._identity = self._identity or identity_of(self.reading)
            if self._identity.kind is None or (self._frugal and self._document is None):
                self.release()
        return self._identity

    def guess_identity(self) -> None:
        """Spare a big file its glance. The caller must read it, and then see if `misjudged`."""
        if self._identity is None and self.stamp and self.stamp[1] > _WORTH_GUESSING:
            self._identity = guess(self.path)
            self._guessed = self._identity is not None

    @property
    def misjudged(self) -> bool:
        return self._guessed and identity_of(self.reading) != self._identity

    @property
    def refused(self) -> bool:
        """Whether the engine would refuse the file as it is saved."""
        return not self.reading.loads or self.encoding_fault is not None

    @property
    def loads(self) -> bool:
        """Whether the engine would take the text as it is now, in the encoding it is saved in."""
        return self.reading.loads and self.encoding_fault is None

    @property
    def writable_back(self) -> bool:
        """Text in another encoding than UTF-8 was decoded with losses."""
        return self.encoding_fault in (None, BYTE_ORDER_MARK) and not self.reading.too_large

    @property
    def loaded_catalogue(self) -> Catalogue | None:
        model = self.reading.model
        return model if isinstance(model, Catalogue) and self.reading.loads else None

    @cached_property
    def linter(self) -> Linter:
        return Linter()

    @cached_property
    def validator(self) -> Validator:
        return Validator()

    def release(self) -> None:
        self._document = self._data = None
        for cache in ("linter", "validator"):
            self.__dict__.pop(cache, None)

    @property
    def saved_bytes(self) -> bytes:
        try:
            self._data = read_file(self.path) if self._data is None else self._data
        except OSError as error:
            self.unreadable = error.strerror or str(error)
        return self._data or b""


def changed_sources(discovery: Discovery, last: Discovery | None = None) -> list[Source]:
    """A source for each file that is new or different since the last discovery."""
    known, frugal = last.files if last else {}, discovery.is_large
    found = discovery.files.items()
    return [Source(path, stamp, frugal) for path, stamp in found if known.get(path) != stamp]


class Buffer(Source):
    """A file that is open in an editor, whose text may be ahead of what is saved."""

    def __init__(self, path: str, text: str) -> None:
        super().__init__(path)
        self._document = Document(text, self._fixed_kind)
        self._saved = Identity(None)
        self._saved_broken = False
        self.saved_catalogue: tuple[bytes, Catalogue] | None = None

    def look_at_disk(self, data: bytes | None) -> None:
        """Editors hide the encoding, and a half-typed catalogue only counts once it is saved."""
        text, self.encoding_fault = ("", None) if data is None else decode(data)
        saved = self.reading
        if data is not None and text != saved.text.content:
            saved = document_of(data, self._fixed_kind)[0].reading
        self._saved = identity_of(saved)
        self._saved_broken = data is not None and not saved.loads
        self.saved_catalogue = None
        if data and isinstance(saved.model, Catalogue) and saved.loads and not self.encoding_fault:
            self.saved_catalogue = data, saved.model

    @property
    def identity(self) -> Identity:
        now = identity_of(self.reading)
        # A catalogue keeps its lists while its code, or all of it, is being retyped.
        if self._saved.kind == "catalogue" and now.kind != "list":
            return Identity("catalogue", now.code or self._saved.code, now.version)
        return now

    @property
    def refused(self) -> bool:
        return self.encoding_fault is not None or (self._saved_broken and not self.reading.loads)

    def release(self) -> None:
        """The editor's text exists nowhere else."""
