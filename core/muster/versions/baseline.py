"""The version check itself. It never runs git: all that it needs was gathered beforehand."""

import zlib
from collections.abc import Sequence
from functools import cached_property

from muster.model.catalogue import Catalogue
from muster.project.identity import loaded_catalogue
from muster.rules.finding import Finding
from muster.rules.versions import NO_BASELINE, VERSION_NOT_BUMPED
from muster.versions.changes import Comparison, summary
from muster.wording.words import quote


class Snapshot:
    """A catalogue as it once was. It is decoded only if it comes to be compared."""

    def __init__(self, label: str, version: str, content: bytes | Catalogue | None) -> None:
        """`content` is None when it is known to be that of the file being checked."""
        self.label = label
        self.version = version
        self.is_current = content is None
        self._content = content
        self._packed = False

    def pack(self) -> "Snapshot":
        if isinstance(self._content, bytes):
            self._content, self._packed = zlib.compress(self._content, 1), True
        return self

    @cached_property
    def comparison(self) -> Comparison | None:
        """None when the engine wouldn't have loaded it."""
        content, self._content = self._content, None
        if isinstance(content, bytes):
            content = loaded_catalogue(zlib.decompress(content) if self._packed else content)
        return None if content is None else Comparison(content)


class Baseline:
    """What one catalogue has been published as."""

    def __init__(
        self,
        code: str,
        snapshots: Sequence[Snapshot] = (),
        versions: frozenset[str] = frozenset(),
        fork: Sequence[Snapshot] = (),
        hidden: str | None = None,
    ) -> None:
        self.code = code
        self.snapshots = snapshots
        """Oldest first. Those of other versions may be left out for a file that isn't edited."""
        self.versions = versions.union(snapshot.version for snapshot in snapshots)
        self.fork = fork
        """The catalogue where this branch left the main line; empty on the main line."""
        self.hidden = hidden
        """Why history that matters can't be seen, and how to mend that."""

    def check(self, catalogue: Catalogue) -> list[Finding]:
        if catalogue.code != self.code:
            return []
        for snapshot in self.snapshots:
            if snapshot.version != catalogue.version:
                continue
            if snapshot.is_current:
                break
            if snapshot.comparison is None:
                continue
            changes = snapshot.comparison.changes(catalogue)
            if not changes or self._untouched(catalogue):
                break
            message = (
                f"The content has changed, but the version is still {quote(catalogue.version)}: "
                f"{summary(changes)} since {snapshot.label}."
            )
            return [Finding(VERSION_NOT_BUMPED, message, path=("version",))]
        return [Finding(NO_BASELINE, self.hidden, path=("version",))] if self.hidden else []

    @property
    def earlier(self) -> Catalogue | None:
        """The content that edits are compared with. None if the file is known to be the same."""
        for snapshot in self.fork or self.snapshots[-1:]:
            if not snapshot.is_current and snapshot.comparison:
                return snapshot.comparison.old
        return None

    def is_unreadable_for(self, version: str) -> bool:
        """Whether the version was published only in files that the engine would refuse."""
        found = [one for one in self.snapshots if one.version == version]
        return bool(found) and not any(one.is_current or one.comparison for one in found)

    def _untouched(self, catalogue: Catalogue) -> bool:
        return any(
            one.version == catalogue.version
            and (one.is_current or (one.comparison and not one.comparison.changes(catalogue)))
            for one in self.fork
        )
