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
from muster.versions.baseline import Baseline, Snapshot, natural_order
from muster.versions.blobs import Blobs, Wanted
from muster.wording import printable, quote


class Copies:
    def __init__(self, files: Iterable[str], name: str, blobs: Blobs) -> None:
        self.name = printable(name)
        self._blobs = blobs
        sources = (Source(os.path.realpath(one), frugal=True) for one in files)
        self._sources = [one for one in sources if one.identity.kind == "catalogue"]
        self.paths = {one.path for one in self._sources}
        if not self._sources:
            raise CannotCheck(f"The base {quote(name)} holds no catalogue.")

    def baseline(self, wanted: Wanted) -> Baseline | None:
        snapshots = [
            self._snapshot(one, wanted)
            for one in self._sources
            if one.identity.code == wanted.code and one.path != wanted.path
        ]
        latest_first = sorted(snapshots, key=lambda one: natural_order(one.version), reverse=True)
        versions = frozenset(one.version for one in snapshots)
        return Baseline(wanted.code, snapshots, latest_first, versions) if snapshots else None

    def lost_catalogues(self, codes: set[str]) -> dict[str, Catalogue | None]:
        lost = (one for one in self._sources if one.identity.code not in codes)
        return {one.path: loaded_catalogue(one.saved_bytes) for one in lost}

    def _snapshot(self, source: Source, wanted: Wanted) -> Snapshot:
        data = source.saved_bytes
        source.release()
        content = self._blobs.content(git.blob_id(data, like=""), wanted, lambda _: data)
        return Snapshot(self.name, source.identity.version, content)


def files_in(path: str) -> dict[str, Stamp | None]:
    if not os.path.isdir(path):
        return {path: stamp_at(path)}
    # Published copies are often ignored by git, and count all the same.
    found = discover(path, Config(), passing_over="nothing")
    files: dict[str, Stamp | None] = dict(found.files)
    for nested in found.nested:
        files |= files_in(nested)
    return files
