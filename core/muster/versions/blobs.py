"""What git's commits changed and what its blobs hold, remembered from one run to the next.

Telling that a version was never used before takes every old copy of a catalogue, which costs as
much as the whole check. An id names one content for ever, so the answers are kept in git's folder.
"""

import os
from contextlib import suppress

import msgspec

from muster.project import git
from muster.project.paths import CONFIG_NAME
from muster.project.source import Identity, glance, identify
from muster.reading.document import LARGEST

ENDINGS = (".json", CONFIG_NAME)
"""The endings of the committed files that matter here."""

FileChange = tuple[str, str, str]
"""A file's path in git, and its old and new blob. A blob is empty if there was no regular file."""


class _Cache(msgspec.Struct):
    identities: dict[str, Identity] = {}
    changes: dict[str, tuple[FileChange, ...]] = {}


class Blobs:
    def __init__(self, root: str) -> None:
        self._root = root
        self.reader = git.BlobReader(root, LARGEST)
        self._path = os.path.join(git.git_folders(root)[1], "muster-cache")
        self._cache, self._has_grown = _Cache(), False
        with suppress(OSError, ValueError, msgspec.MsgspecError):
            if os.path.isfile(self._path):
                with open(self._path, "rb") as file:
                    self._cache = msgspec.msgpack.decode(file.read(), type=_Cache)

    def identity(self, blob: str) -> Identity:
        if blob not in self._cache.identities:
            self._cache.identities[blob] = _identify(self.reader.read(blob))
            self._has_grown = True
        return self._cache.identities[blob]

    def changes(self, pairs: list[str]) -> list[tuple[FileChange, ...]]:
        """Return what changed in each pair, which is a commit's id, a space and an older one's."""
        known = self._cache.changes
        if unknown := [pair for pair in pairs if pair not in known]:
            known.update(zip(unknown, self._ask_for_changes(unknown), strict=True))
            self._has_grown = True
        return [known[pair] for pair in pairs]

    def _ask_for_changes(self, pairs: list[str]) -> list[tuple[FileChange, ...]]:
        options = "--stdin", "-r", "-z", "--raw", "--root", "--no-renames", "--always"
        patterns = (f":(icase)*{ending}" for ending in ENDINGS)
        feed = "\n".join(pairs) + "\n"
        output = git.run(self._root, "diff-tree", *options, "--", *patterns, feed=feed)
        found: list[list[FileChange]] = []
        for field in (fields := iter(output.split("\0")[:-1])):
            if field.startswith(":"):
                old_mode, new_mode, old, new, _ = field[1:].split()
                was_regular, is_regular = old_mode.startswith("100"), new_mode.startswith("100")
                found[-1].append((next(fields), old * was_regular, new * is_regular))
            else:  # A commit's id comes before its changes.
                found.append([])
        return list(map(tuple, found))

    def close(self) -> None:
        """Save what is new, and stop git until the next read: on Windows it locks its files."""
        self.reader.close()
        if self._has_grown:
            self._has_grown = False
            # Removing it first means that a link in its place is never written through.
            with suppress(OSError):
                os.remove(self._path)
            with suppress(OSError, ValueError), open(self._path, "xb") as file:
                file.write(msgspec.msgpack.encode(self._cache))


def _identify(data: bytes) -> Identity:
    """A catalogue's code and version usually come before its units, which then needn't be read."""
    units = data.find(b'"units"', 0, 2048)
    opening = glance(data[:units] + b'"units":[]}', "") if units > 0 else None
    return opening if opening and opening.kind else identify(data, "")
