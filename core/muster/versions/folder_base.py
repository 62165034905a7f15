"""A file or folder of published catalogues, which `base` can name in place of a git line."""

import os
from collections.abc import Iterable

from muster.errors import CannotCheck
from muster.model.catalogue import Catalogue
from muster.project import git
from muster.project.config import Config
from muster.project.discovery import discover
from muster.project.paths import Stamp, stamp_at
from muster.project.source import Source, loaded_catalogue
from muster.versions.baseline import Baseline, Snapshot, Wanted, natural_order, shared_content
from muster.wording import printable, quote


class FolderBase:
    def __init__(self, files: Iterable[str], name: str) -> None:
        self.name = printable(name)
        sources = (Source(os.path.realpath(path), frugal=True) for path in files)
        self._copies = [source for source in sources if source.identity.kind == "catalogue"]
        self.paths = {copy.path for copy in self._copies}
        if not self._copies:
            raise CannotCheck(f"The base {quote(name)} holds no catalogue.")

    def baseline(self, wanted: Wanted) -> Baseline | None:
        snapshots = [
            self._snapshot(copy, wanted)
            for copy in self._copies
            if copy.identity.code == wanted.code and copy.path != wanted.path
        ]
        latest_first = sorted(snapshots, key=lambda copy: natural_order(copy.version), reverse=True)
        versions = frozenset(snapshot.version for snapshot in snapshots)
        return Baseline(wanted.code, snapshots, latest_first, versions) if snapshots else None

    def lost_catalogues(self, codes: set[str]) -> dict[str, Catalogue | None]:
        lost = (copy for copy in self._copies if copy.identity.code not in codes)
        return {copy.path: loaded_catalogue(copy.saved_bytes) for copy in lost}

    def _snapshot(self, copy: Source, wanted: Wanted) -> Snapshot:
        data = copy.saved_bytes
        copy.release()
        content = shared_content(git.blob_id(data, like=""), wanted, lambda _: data)
        return Snapshot(self.name, copy.identity.version, content)


def files_in(path: str) -> dict[str, Stamp | None]:
    if not os.path.isdir(path):
        return {path: stamp_at(path)}
    # Published copies are often ignored by git, and count all the same.
    found = discover(path, Config(), passing_over="nothing")
    files: dict[str, Stamp | None] = dict(found.files)
    for nested in found.nested:
        files |= files_in(nested)
    return files
