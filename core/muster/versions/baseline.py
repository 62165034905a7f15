"""The version warning's rule: a version names the content that was first published under it.

Nothing here runs git, so it can follow a keystroke. `Published` gathers what it needs beforehand.
"""

import re
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakValueDictionary

from msgspec import Struct

from muster.diff.changes import Change, Comparison, summary
from muster.model.catalogue import Catalogue
from muster.model.fields import VERSION
from muster.project.git import blob_id
from muster.project.source import Source, loaded_catalogue
from muster.rules.diagnostics import Finding
from muster.rules.feature_rules import NO_BASELINE, VERSION_NOT_BUMPED
from muster.wording import quote


def natural_order(version: str) -> list[tuple[bool, str]]:
    """Return a sort key that puts `1.10` after `1.9`, and `1.0` after `1.0-beta`."""
    return [
        (not re.match("-[A-Za-z]", part), part.zfill(VERSION.longest) if part.isdigit() else part)
        for part in re.split("([0-9]+)", version)
    ]


class Wanted(NamedTuple):
    """The catalogue to gather a baseline for."""

    path: str
    code: str
    version: str | None
    """None for a file that is being edited, whose text and version may yet become anything."""
    saved: tuple[bytes, Catalogue] | None = None
    """The saved file and its model, where the caller has them already."""
    other_versions: Collection[str] = ()
    """More versions whose contents are needed, such as those that its lists ask for."""
    compress: bool = False
    """Whether the baseline will be kept for long."""

    def saved_blobs(self, like: str) -> set[str]:
        """Return the ids that the saved file may have, which spares reading a copy of it."""
        if self.saved is None and self.version is None:
            return set()
        data = self.saved[0] if self.saved else Source(self.path).saved_bytes
        # On Windows, git usually commits a file with other line endings than it has on disk.
        # Dropping one byte is three times faster than replacing two, and JSON takes it as space.
        forms = [data, data.replace(b"\r", b"")] if b"\r" in data else [data]
        return {blob_id(form, like) for form in forms}

    def content(self, blob: str, saved: set[str], read: Callable[[str], bytes]) -> "Content | None":
        """Return a blob's content, or None if it is that of a file that isn't being edited.

        It is the same object while it is in use, so that an unchanged baseline equals the last.
        """
        is_edited = self.version is None
        if blob in saved and not is_edited:
            return None
        content = _in_use.get((blob, is_edited))
        if content is None:
            data = self.saved[1] if self.saved and blob in saved else read(blob)
            content = _in_use[blob, is_edited] = Content(data, is_edited, self.compress)
        return content


class Content:
    """A catalogue as it once was. It is decoded only if it comes to be compared."""

    def __init__(self, data: bytes | Catalogue, keep: bool = True, compress: bool = False) -> None:
        """`keep` holds on to the decoded model, which only a file that is being edited needs."""
        self._keep, self._compressed = keep, compress
        self._data: bytes | Comparison | None
        if isinstance(data, bytes):
            self._data = zlib.compress(data, 1) if compress else data
        else:
            self._data = Comparison(data)

    @property
    def comparison(self) -> Comparison | None:
        """Return None if the engine wouldn't have loaded it."""
        if not isinstance(self._data, bytes):
            return self._data
        found = _decoded(self._data, self._compressed)
        if self._keep:
            self._data = found
        return found


@lru_cache(maxsize=2)
def _decoded(data: bytes, compressed: bool) -> Comparison | None:
    catalogue = loaded_catalogue(zlib.decompress(data) if compressed else data)
    return None if catalogue is None else Comparison(catalogue)


_in_use: WeakValueDictionary[tuple[str, bool], Content] = WeakValueDictionary()


class Snapshot(NamedTuple):
    label: str
    """Where it is from, to follow the word "since"."""
    version: str
    content: Content | None
    """None when it is known to be the same as the file being checked."""
    certain: bool = True
    """False if the history can't tell whether it was ever published."""

    @property
    def loads(self) -> bool:
        return self.content is None or self.content.comparison is not None

    @property
    def catalogue(self) -> Catalogue | None:
        comparison = self.content and self.content.comparison
        return comparison.old if comparison else None

    def differences(self, catalogue: Catalogue) -> list[Change]:
        comparison = self.content and self.content.comparison
        return comparison.differences(catalogue) if comparison else []


class Gap(NamedTuple):
    """History that can't be read."""

    reason: str
    """The reason, with the remedy."""
    oldest_version: str = ""
    """The oldest version that can be seen, which may have begun earlier. Empty if none can."""
    may_hide_any: bool = True
    """False if the hidden versions can be taken to be lower than the oldest."""


class Baseline(Struct, frozen=True):
    """What one catalogue has been published as."""

    code: str
    snapshots: Sequence[Snapshot] = ()
    """The published contents of the wanted versions, oldest first."""
    fork: Sequence[Snapshot] = ()
    """The files that held it where the checkout left the main line, the likeliest first."""
    versions: frozenset[str] = frozenset()
    """All the versions that have been used."""
    on_branch: bool = False
    gap: Gap | None = None

    def check(self, catalogue: Catalogue) -> list[Finding]:
        if catalogue.code != self.code:
            return []
        published = self.contradicted_by(catalogue)
        if not (published and published.certain) and (reason := self.hidden(catalogue.version)):
            return [Finding(NO_BASELINE, reason, path=("version",))]
        if published is None:
            return []
        message = (
            f"The content has changed, but the version is still {quote(catalogue.version)}: "
            f"{summary(published.differences(catalogue))} since {published.label}."
        )
        if published.certain:
            return [Finding(VERSION_NOT_BUMPED, message, path=("version",))]
        first = next(_loading(self.snapshots, catalogue.version))
        if first is published:
            message += " That is fine if the commit was only published along with the later ones."
        else:
            message += f" That is fine if this content was published first, on {first.label}."
        return [Finding(VERSION_NOT_BUMPED, message, path=("version",), level="hint")]

    def contradicted_by(self, catalogue: Catalogue) -> Snapshot | None:
        """Return the other content that the catalogue's version names, or may name."""
        same_version = _loading(self.snapshots, catalogue.version)
        first = next(same_version, None)
        if first is None:
            return None
        certain = (snapshot for snapshot in same_version if snapshot.certain)
        known = first if first.certain else next(certain, first)
        differing = [snapshot for snapshot in (known, first) if snapshot.differences(catalogue)]
        if not differing or self._is_untouched(catalogue):
            return None
        # Going back to the first content undoes a change, if that content was ever published.
        return differing[0] if first in differing else known._replace(certain=False)

    def _is_untouched(self, catalogue: Catalogue) -> bool:
        at_fork = _loading(self.fork, catalogue.version)
        return self.on_branch and any(not snapshot.differences(catalogue) for snapshot in at_fork)

    def reference(self, catalogue: Catalogue) -> Snapshot | None:
        """Return what to report changes since: above all, what the version warning is about."""
        same = self.contradicted_by(catalogue) or next(_loading(self.fork, catalogue.version), None)
        fork = next(_loading(self.fork), None)
        if same or fork is None:
            return same
        # A bump also releases what was committed to the main line under the old version.
        published = self.contradicted_by(old) if (old := fork.catalogue) else None
        return published if published and published.certain else fork

    @property
    def earlier(self) -> Catalogue | None:
        """Return the content that edits are compared with, unless the file is known to equal it."""
        fork = next(_loading(self.fork), None)
        if fork is None or self.on_branch:
            return fork.catalogue if fork else None
        # Committing an edit to the main line doesn't change what its version names.
        published = (first for first in _loading(self.snapshots, fork.version) if first.certain)
        return next(published, fork).catalogue

    def at_version(self, version: str) -> list[Catalogue]:
        """Return the first and the latest content that a list with this version was built from."""
        found = list(_loading([*self.snapshots, *reversed(self.fork)], version))
        return [old for snapshot in found[:1] + found[1:][-1:] if (old := snapshot.catalogue)]

    @property
    def is_idle(self) -> bool:
        """Whether the file is known to be just as published, so that this adds no diagnostic."""
        snapshots = *self.snapshots, *self.fork
        return not (self.gap or any(snapshot.content for snapshot in snapshots))

    def hidden(self, version: str) -> str | None:
        """Return why it can't be seen what a version was published with."""
        if self.gap is None:
            return None
        reason, oldest, may_hide_any = self.gap
        may_be_there = may_hide_any or natural_order(version) < natural_order(oldest)
        is_unseen = version not in self.versions and may_be_there
        return reason if is_unseen or oldest in ("", version) else None

    def floor(self, version: str) -> str | None:
        """Where history is hidden, return the version that a new one must be later than."""
        return max(self.versions, key=natural_order, default=version) if self.gap else None

    def is_unreadable_for(self, version: str) -> bool:
        """Return whether the version was published only in files that the engine would refuse."""
        is_published = any(snapshot.version == version for snapshot in self.snapshots)
        return is_published and not any(_loading(self.snapshots, version))


def _loading(snapshots: Sequence[Snapshot], version: str | None = None) -> Iterator[Snapshot]:
    """Yield the snapshots that the engine would load: all, or those of one version."""
    for snapshot in snapshots:
        if version in (None, snapshot.version) and snapshot.loads:
            yield snapshot
