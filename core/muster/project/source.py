"""One JSON file, as it is saved or as an editor holds it."""

import os
from copy import copy
from functools import cached_property
from typing import NamedTuple, Self

from muster.errors import RefusedFile
from muster.model.catalogue import Catalogue
from muster.project.discovery import Discovery
from muster.project.paths import Stamp, shown, stamp_at
from muster.reading.document import (
    BYTE_ORDER_MARK,
    LARGEST_SKIMMED,
    Document,
    Reading,
    decode,
    document_of,
)
from muster.reading.kinds import IDENTITY_KEYS, Kind, kind_by_name
from muster.reading.skimming import skim
from muster.rules.army_rules.faults import UNREAD_NAMES, RulesCheck
from muster.rules.army_rules.words import Names, names_in
from muster.rules.diagnostics import Diagnostic
from muster.rules.keys import DUPLICATE_KEY
from muster.rules.linter import Linter
from muster.rules.lists.validation import Validator
from muster.syntax.text import Text


class Identity(NamedTuple):
    """A catalogue's code and version, or those that a list asks for. Empty where unread."""

    kind: Kind | None
    code: str = ""
    version: str = ""


def read_file(path: str, most: int = LARGEST_SKIMMED + 1) -> bytes:
    """The file's bytes, or enough of them to tell that it is too large."""
    with open(path, "rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size or most, most))


def loaded_catalogue(data: bytes) -> Catalogue | None:
    """The catalogue in these bytes, if the engine would load it."""
    document, fault = document_of(data, "catalogue")
    model = document.reading.model
    return model if isinstance(model, Catalogue) and document.reading.loads and not fault else None


def identity_of(reading: Reading) -> Identity:
    kind = reading.kind
    keys = IDENTITY_KEYS[kind] if kind else ()
    return Identity(kind, *(getattr(reading.model, key) for key in keys))


def glance(data: bytes, path: str) -> Identity | None:
    """Return the file's identity, or None if it takes a full reading to tell."""
    top = skim(data)
    if top is None:
        return None
    kind = kind_by_name(path) or top.kind
    if kind is None:
        return Identity(None)
    values = top.identity(kind).values()
    # The full reading also takes a misspelt key for the right one.
    return Identity(kind, *values) if all(values) else None


def identify(data: bytes, path: str) -> Identity:
    return glance(data, path) or identity_of(document_of(data, kind_by_name(path))[0].reading)


class Source:
    """A file as it is saved. It is read when first needed, and can be released again."""

    def __init__(self, path: str, stamp: Stamp | None = None, frugal: bool = False) -> None:
        """`frugal` drops the bytes after a first glance, to bound a large project's memory."""
        self._frugal = frugal
        self.path = path
        self.stamp = stamp
        """The file's time and size, or None if it is ignored, excluded or never saved."""
        self.unreadable: str | None = None
        self.encoding_fault: Diagnostic | None = None
        self._fixed_kind = kind_by_name(path)
        self._document: Document | None = None
        self._identity: Identity | None = None
        self._data: bytes | None = None
        self._names: Names | None = None
        self.rules_check: tuple[object, RulesCheck] | None = None
        """A rules file's check, and the state of the catalogues that it was made for."""

    @property
    def document(self) -> Document:
        """Two threads may ask at once, or release it, so a document is only shared once read."""
        document = self._document
        if document is None:
            kind = self._identity.kind if self._identity else self._fixed_kind
            document, self.encoding_fault = document_of(self.saved_bytes, kind)
            _ = document.reading
            self._document = document
        return document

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
        return not self.loads

    @property
    def loads(self) -> bool:
        """Whether the engine would take the text as it is now, in the encoding it is saved in."""
        return self.reading.loads and self.encoding_fault is None

    @property
    def first_error(self) -> Diagnostic | None:
        faults = self.reading.with_encoding_fault(self.encoding_fault)
        return next((fault for fault in faults if fault.rule is not DUPLICATE_KEY), None)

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

    @property
    def required_catalogue(self) -> Catalogue:
        """The catalogue, for a job that can't go on without it. Raises `RefusedFile`."""
        catalogue = self.loaded_catalogue
        if catalogue is None or not self.loads:
            raise RefusedFile(shown(self.path))
        return catalogue

    @property
    def names(self) -> Names:
        """A catalogue's codes, which outlast `release`, as army rules are checked by all."""
        if self._names is None:
            was_read, model = self._document is not None, self.reading.model
            self._names = UNREAD_NAMES
            if isinstance(model, Catalogue) and not self.reading.too_large:
                self._names = names_in(model)
            if self._frugal and not was_read:
                self.release()
        return self._names

    @cached_property
    def linter(self) -> Linter:
        return Linter()

    @cached_property
    def validator(self) -> Validator:
        return Validator()

    def frozen(self) -> Self:
        """Return a copy for another thread, which later edits and checks leave alone."""
        twin = copy(self)
        twin.rules_check = None
        Source.release(twin)
        twin._document = copy(self._document)
        return twin

    def release(self) -> None:
        if self.rules_check is not None:
            return  # Lists of every catalogue need it.
        self._document = self._data = None
        for cache in ("linter", "validator"):
            self.__dict__.pop(cache, None)

    @property
    def saved_bytes(self) -> bytes:
        data = self._data
        try:
            data = self._data = read_file(self.path) if data is None else data
        except OSError as error:
            self.unreadable = error.strerror or str(error)
        return data or b""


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


class Buffer(Source):
    def __init__(self, path: str, text: str) -> None:
        super().__init__(path)
        self._document = Document(text, self._fixed_kind)
        self._saved = Identity(None)
        self._saved_broken = False
        self._named: Reading | None = None
        self._unedited: set[int] = set()
        """Digests of the text when it last matched its file, and of the file's latest text."""
        self.saved_catalogue: tuple[bytes, Catalogue] | None = None

    def look_at_disk(self) -> None:
        """Editors hide the encoding, and a half-typed catalogue only counts once it is saved."""
        self.stamp = stamp_at(self.path) if os.path.isabs(self.path) else None
        try:
            data = read_file(self.path) if self.stamp else None
        except OSError:
            data = None
        text, self.encoding_fault = ("", None) if data is None else decode(data)
        saved = self.reading
        if data is not None and text == saved.text.content:
            self.mark_saved()
        elif data is not None:
            self._unedited = (self._unedited & {_digest(saved.text.content)}) | {_digest(text)}
            saved = document_of(data, self._fixed_kind)[0].reading
        self._saved = identity_of(saved)
        self._saved_broken = data is not None and not saved.loads
        self.saved_catalogue = None
        if data and isinstance(saved.model, Catalogue) and saved.loads and not self.encoding_fault:
            self.saved_catalogue = data, saved.model

    def mark_saved(self) -> None:
        self._unedited = {_digest(self.text.content)}

    @property
    def is_leftover(self) -> bool:
        """Whether its file has gone, and it holds no work that could bring the file back."""
        return (
            self.stamp is None
            and bool(self._unedited)
            and _digest(self.text.content) in self._unedited
        )

    @property
    def identity(self) -> Identity:
        now = identity_of(self.reading)
        # A catalogue keeps its lists while its code, or all of it, is being retyped.
        if self._saved.kind == "catalogue" and now.kind in ("catalogue", None):
            return Identity("catalogue", now.code or self._saved.code, now.version)
        return now

    @property
    def names(self) -> Names:
        if self._named is not self.reading:
            self._named, self._names = self.reading, None
        return super().names

    @property
    def refused(self) -> bool:
        return self.encoding_fault is not None or (self._saved_broken and not self.reading.loads)

    def release(self) -> None:
        """The editor's text exists nowhere else."""


def _digest(text: str) -> int:
    """Editors make mixed line ends alike as they load a file, which is no edit."""
    return hash(text.replace("\r\n", "\n"))


_NOTHING = b' \t\r\n{}[]"\0\xef\xbb\xbf\xfe\xff'
"""Also the zeros that a crash leaves, and byte-order marks."""
_GLIMPSE = 64


def holds_nothing(data: bytes) -> bool:
    return data.strip(_NOTHING).replace(b"\0", b"") in (b"", b"null")


def is_blank(source: Source) -> bool:
    if isinstance(source, Buffer):
        return holds_nothing(source.text.content.encode(errors="replace"))
    try:
        opening = read_file(source.path, _GLIMPSE).translate(None, _NOTHING)
        return b"null".startswith(opening) and holds_nothing(read_file(source.path))
    except OSError:
        return False
