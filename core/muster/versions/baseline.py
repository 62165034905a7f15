"""The version check itself. It never runs git: all that it needs was gathered beforehand."""

import re
import zlib
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from muster.diff.changes import Change, Comparison, summary
from muster.model.catalogue import Catalogue
from muster.model.fields import VERSION
from muster.project.source import loaded_catalogue
from muster.rules.diagnostics import Finding
from muster.rules.feature_rules import NO_BASELINE, VERSION_NOT_BUMPED
from muster.wording import quote


def next_version(version: str, taken: Container[str] = ()) -> str:
    """`2026.1` → `2026.2`, `1.09` → `1.10`, `3.0-beta` → `3.0-beta.2`."""
    while True:
        stem = version.rstrip("0123456789")
        digits = version[len(stem) :]
        if not digits:
            stem = stem if re.search(r"[_.+-]\Z", stem) or not stem else stem + "."
            digits = "1"
        number = str(int(digits) + 1).zfill(len(digits))[-VERSION.longest :]
        version = stem[: VERSION.longest - len(number)] + number
        if version not in taken:
            return version


def natural_order(version: str) -> list[str]:
    """A sort key that puts `1.10` after `1.9`."""
    parts = re.split("([0-9]+)", version)
    return [part.zfill(VERSION.longest) if part.isdigit() else part for part in parts]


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
        """None when the engine wouldn't have loaded it."""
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


class Snapshot(NamedTuple):
    label: str
    """Where it is from, to follow the word "since"."""
    version: str
    content: Content | None
    """None when it is known to be that of the file being checked."""
    certain: bool = True
    """False if the history can't tell whether it was ever published."""

    @property
    def loads(self) -> bool:
        return self.content is None or self.content.comparison is not None

    @property
    def catalogue(self) -> Catalogue | None:
        comparison = self.content and self.content.comparison
        return comparison.old if comparison else None

    def changes(self, catalogue: Catalogue) -> list[Change]:
        comparison = self.content and self.content.comparison
        return comparison.differences(catalogue) if comparison else []


class Gap(NamedTuple):
    """History that can't be read."""

    reason: str
    """With the remedy."""
    oldest_version: str = ""
    """That of the oldest revision that can be. Empty if no version can be judged."""
    may_hide_any: bool = True
    """False if the versions in the gap can be taken to come before that one."""


class Baseline(Struct, frozen=True):
    """What one catalogue has been published as."""

    code: str
    snapshots: Sequence[Snapshot] = ()
    """Oldest first. For a file that isn't being edited, versions that don't matter are left out."""
    fork: Sequence[Snapshot] = ()
    """The files that held it where the checkout left the main line, the likeliest first."""
    versions: frozenset[str] = frozenset()
    """Those that have been used."""
    on_branch: bool = False
    gap: Gap | None = None

    def check(self, catalogue: Catalogue) -> list[Finding]:
        if catalogue.code != self.code:
            return []
        version, published = quote(catalogue.version), self.contradicted_by(catalogue)
        if published is None:
            reason = self.hidden(catalogue.version)
            return [Finding(NO_BASELINE, reason, path=("version",))] if reason else []
        message = (
            f"The content has changed, but the version is still {version}: "
            f"{summary(published.changes(catalogue))} since {published.label}."
        )
        if not published.certain:
            first = next(self._loading(catalogue.version))
            message += (
                " That is fine if the commit was only published along with the later ones."
                if first is published
                else f" That is fine if this content was published first, on {first.label}."
            )
        return [
            Finding(
                VERSION_NOT_BUMPED,
                message,
                path=("version",),
                level=None if published.certain else "hint",
            )
        ]

    def contradicted_by(self, catalogue: Catalogue) -> Snapshot | None:
        """The other content that the catalogue's version names, or may name."""
        same = self._loading(catalogue.version)
        first = next(same, None)
        if first is None:
            return None
        known = first if first.certain else next((one for one in same if one.certain), first)
        differing = [one for one in dict.fromkeys([known, first]) if one.changes(catalogue)]
        if not differing or self._is_untouched(catalogue):
            return None
        # Going back to the first content undoes a change, if that content was ever published.
        return differing[0] if first in differing else known._replace(certain=False)

    def _loading(self, version: str) -> Iterator[Snapshot]:
        return (one for one in self.snapshots if one.version == version and one.loads)

    def reference(self, catalogue: Catalogue) -> Snapshot | None:
        """What to report changes since: above all, what the version warning is about."""
        if published := self.contradicted_by(catalogue):
            return published
        loading = [one for one in self.fork if one.loads]
        fork = next((one for one in loading if one.version == catalogue.version), None)
        if fork is not None or not loading:
            return fork
        # A bump also releases what was committed to the main line under the old version.
        old = loading[0].catalogue
        published = self.contradicted_by(old) if old else None
        return published if published and published.certain else loading[0]

    @property
    def earlier(self) -> Catalogue | None:
        """The content that edits are compared with. None if the file is known to be the same."""
        return next((one.catalogue for one in self.fork if one.loads), None)

    @property
    def is_idle(self) -> bool:
        """Whether the file is known to be just as published, so that this adds no diagnostic."""
        return not (self.gap or any(one.content for one in (*self.snapshots, *self.fork)))

    def hidden(self, version: str) -> str | None:
        """Why it can't be seen what a version was published with."""
        if self.gap is None:
            return None
        reason, oldest, may_hide_any = self.gap
        may_be_there = may_hide_any or natural_order(version) < natural_order(oldest)
        is_unseen = version not in self.versions and may_be_there
        return reason if is_unseen or oldest in ("", version) else None

    def is_unreadable_for(self, version: str) -> bool:
        """Whether the version was published only in files that the engine would refuse."""
        found = [one for one in self.snapshots if one.version == version]
        return bool(found) and not any(one.loads for one in found)

    def _is_untouched(self, catalogue: Catalogue) -> bool:
        return self.on_branch and any(
            one.version == catalogue.version and one.loads and not one.changes(catalogue)
            for one in self.fork
        )
