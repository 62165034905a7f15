"""A file that is open in an editor, whose text may be ahead of what is saved."""

import os

from muster.model.catalogue import Catalogue
from muster.project.identity import Identity, identity_of, read_file
from muster.project.source import Source
from muster.project.stamps import stamp_at
from muster.reading.document import Document, document_of
from muster.reading.encoding import decode


class Buffer(Source):
    def __init__(self, path: str, text: str) -> None:
        super().__init__(path)
        self._document = Document(text, self._fixed_kind)
        self._saved = Identity(None)
        self._saved_broken = False
        self._unedited: set[int] = set()
        """Of the text when it last matched its file, and of the file's latest text."""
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
        if self._saved.kind == "catalogue" and now.kind != "list":
            return Identity("catalogue", now.code or self._saved.code, now.version)
        return now

    @property
    def refused(self) -> bool:
        return self.encoding_fault is not None or (self._saved_broken and not self.reading.loads)

    def release(self) -> None:
        """The editor's text exists nowhere else."""


def _digest(text: str) -> int:
    """Editors make mixed line ends alike as they load a file, which is no edit."""
    return hash(text.replace("\r\n", "\n"))
