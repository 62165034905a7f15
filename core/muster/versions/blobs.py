"""What git's blobs hold. An id names one content for ever, so nothing here goes out of date."""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakValueDictionary

from muster.model.catalogue import Catalogue
from muster.project import git
from muster.project.paths import stamp_at
from muster.project.source import Identity, glance, identify, read_file
from muster.versions.baseline import Content


class Wanted(NamedTuple):
    """The catalogue to gather a baseline for."""

    path: str
    code: str
    version: str | None
    """None for a file in an editor, whose text and version may yet become anything."""
    saved: tuple[bytes, Catalogue] | None = None
    """The saved file and its model, where the caller has them already."""


class Blobs:
    """The server keeps one of these, so that a commit costs only the blobs that it brought."""

    def __init__(self, compress: bool = False) -> None:
        self._compress = compress
        self._identities: dict[str, tuple[Identity, int]] = {}
        self._contents: WeakValueDictionary[tuple[str, bool], Content] = WeakValueDictionary()
        self._saved: dict[str, tuple[object, set[str]]] = {}

    def identity(self, blob: str, read: Callable[[str], bytes]) -> Identity:
        if blob not in self._identities:
            data = read(blob)
            self._identities[blob] = _identify(data), len(data)
        return self._identities[blob][0]

    def size(self, identified_blob: str) -> int:
        return self._identities[identified_blob][1]

    def content(
        self, blob: str, wanted: Wanted, read: Callable[[str], bytes | Catalogue]
    ) -> Content:
        """The same object each time, so that an unchanged baseline equals the last."""
        is_edited = wanted.version is None
        content = self._contents.get((blob, is_edited))
        if content is None:
            content = Content(read(blob), keep=is_edited, compress=self._compress)
            self._contents[blob, is_edited] = content
        return content

    def saved_as(self, wanted: Wanted, like: str) -> set[str]:
        """The ids that the saved file may have, which spares asking git for what is here."""
        if wanted.saved is not None:
            return self._ids(wanted.saved[0], like)
        if wanted.version is None:
            return set()
        stamp = stamp_at(wanted.path), len(like)
        if self._saved.get(wanted.path, [None])[0] != stamp:
            try:
                self._saved[wanted.path] = stamp, self._ids(read_file(wanted.path), like)
            except OSError:
                return set()
        return self._saved[wanted.path][1]

    def _ids(self, data: bytes, like: str) -> set[str]:
        # On Windows, git usually commits a file with other line endings than it has on disk.
        # Dropping one byte is three times faster than replacing two, and JSON takes it as space.
        forms = [data, data.replace(b"\r", b"")] if b"\r" in data else [data]
        found = {git.blob_id(form, like): form for form in forms}
        for blob in found:
            self.identity(blob, found.__getitem__)
        return set(found)


def _identify(data: bytes) -> Identity:
    """A catalogue's code and version usually come before its units, which then needn't be read."""
    units = data.find(b'"units"', 0, 2048)
    opening = glance(data[:units] + b'"units":[]}', "") if units > 0 else None
    return opening if opening and opening.kind else identify(data, "")
