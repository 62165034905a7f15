"""Edits to one file, tied to the text that they were made for."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence

from muster.errors import Refused
from muster.project.buffer import Buffer
from muster.project.identity import read_file
from muster.project.source import Source
from muster.reading.patching import text_edits
from muster.rules.fault import Fault
from muster.rules.fix import PathEdit
from muster.syntax.text import Edit, apply_edits
from muster.wording.words import quote


class Patch:
    """`project.writing` puts these on disk, and the server turns them into a workspace edit."""

    def __init__(self, source: Source, edits: Sequence[Edit], removes_bom: bool = False) -> None:
        # An editor holds a buffer's text whole, however its file is saved.
        if not (source.writable_back or isinstance(source, Buffer)):
            name = quote(os.path.basename(source.path))
            raise Refused(f"{name} can't be read whole, or isn't saved as UTF-8; mend that first.")
        self.path = source.path
        self.text = source.text
        self.edits = edits
        self._old_start = BOM_UTF8 if source.encoding_fault else b""
        self._new_start = b"" if removes_bom else self._old_start

    @classmethod
    def of(cls, source: Source, edits: Iterable[PathEdit], fault: Fault | None = None) -> "Patch":
        return cls(source, text_edits(source.reading, edits, fault))

    def saved_bytes_if_unchanged(self) -> bytes | None:
        try:
            saved = read_file(self.path)
        except OSError:
            return None
        return saved if saved == self._old_start + self.text.content.encode() else None

    @property
    def content(self) -> str:
        return apply_edits(self.text.content, self.edits)

    @property
    def bytes(self) -> bytes:
        return self._new_start + self.content.encode()
