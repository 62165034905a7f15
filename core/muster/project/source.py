"""One JSON file, as it is saved."""

from functools import cached_property

from muster.model.catalogue import Catalogue
from muster.project.discovery import Discovery
from muster.project.identity import Identity, glance, identity_of, read_file
from muster.project.stamps import Stamp
from muster.reading.document import Document, Reading, document_of
from muster.reading.encoding import BYTE_ORDER_MARK
from muster.reading.kinds import kind_by_name
from muster.reading.placing import Placer
from muster.rules.fault import Fault
from muster.rules.linter import Linter
from muster.rules.lists.validation import Validator
from muster.syntax.text import Text


class Source:
    """A file as it is saved. It is read when first needed, and can be released again."""

    def __init__(self, path: str, stamp: Stamp | None = None, frugal: bool = False) -> None:
        """`frugal` drops the bytes after a first glance, to bound a large project's memory."""
        self._frugal = frugal
        self.path = path
        self.stamp = stamp
        """None for a file that the walk didn't find: ignored, excluded or never saved."""
        self.unreadable: str | None = None
        self.encoding_fault: Fault | None = None
        self._fixed_kind = kind_by_name(path)
        self._document: Document | None = None
        self._identity: Identity | None = None
        self._data: bytes | None = None

    @property
    def document(self) -> Document:
        if self._document is None:
            self._document, self.encoding_fault = self._decode()
        return self._document

    def read_in_advance(self) -> None:
        """Safe on another thread, since nobody else sees the document until it has been read."""
        if self._document is None:
            document, fault = self._decode()
            _ = document.reading
            if self._document is None:
                self.encoding_fault, self._document = fault, document

    def _decode(self) -> tuple[Document, Fault | None]:
        kind = self._identity.kind if self._identity else self._fixed_kind
        return document_of(self.saved_bytes, kind)

    @property
    def reading(self) -> Reading:
        return self.document.reading

    @property
    def text(self) -> Text:
        return self.document.text

    @property
    def identity(self) -> Identity:
        if self._identity is None:
            if self._document is None:
                self._identity = glance(self.saved_bytes, self.path)
            self._identity = self._identity or identity_of(self.reading)
            if self._identity.kind is None or (self._frugal and self._document is None):
                self.release()
        return self._identity

    @property
    def size(self) -> int:
        return self.stamp[1] if self.stamp else 0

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
        reading = self.reading
        # A file that loads gets edits anywhere, which takes the whole of its tree.
        partial = reading.too_large or (reading.stopped_early and reading.loads)
        return self.encoding_fault in (None, BYTE_ORDER_MARK) and not partial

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

    @cached_property
    def placer(self) -> Placer:
        return Placer()

    def release(self) -> None:
        self._document = self._data = None
        for cache in ("linter", "validator", "placer"):
            self.__dict__.pop(cache, None)

    @property
    def saved_bytes(self) -> bytes:
        try:
            self._data = read_file(self.path) if self._data is None else self._data
        except OSError as error:
            self.unreadable = error.strerror or str(error)
        return self._data or b""


def changed_sources(
    discovery: Discovery, last: Discovery | None = None, small: int = 0
) -> list[Source]:
    """A source for each file that is new or different since the last discovery.

    Even in a large project, a file of up to `small` bytes is kept from its first glance on.
    """
    known, is_large = last.files if last else {}, discovery.is_large
    return [
        Source(path, stamp, frugal=is_large and stamp[1] > small)
        for path, stamp in discovery.files.items()
        if known.get(path) != stamp
    ]
