"""Baselines without git: published copies, or the catalogues as the editor found them."""

import os
import re
import zlib
from collections.abc import Iterable
from typing import Any

from muster.project import git
from muster.project.config import Config
from muster.project.discovery import discover
from muster.project.paths import Stamp, stamp_at
from muster.project.project import Project
from muster.project.source import Source
from muster.versions.baseline import Baseline, Snapshot, Wanted, natural_order
from muster.wording import printable


class FolderBase:
    """The catalogues in the file or folder that `base` names."""

    def __init__(self, files: Iterable[str], name: str) -> None:
        self.name = printable(name)
        sources = (Source(os.path.realpath(path), frugal=True) for path in files)
        self._copies = [source for source in sources if source.identity.kind == "catalogue"]
        self._copies.sort(key=_lateness, reverse=True)
        self.paths = {copy.path for copy in self._copies}

    def baseline(self, wanted: Wanted) -> Baseline | None:
        namesakes = [copy for copy in self._copies if copy.identity.code == wanted.code]
        if not (copies := self._for(wanted, namesakes)):
            return None
        versions = [copy.identity.version for copy in copies]
        needed = {versions[0], wanted.version, *wanted.other_versions}
        saved = wanted.saved_blobs(like="")
        snapshots = [
            self._snapshot(copy, wanted, saved)
            for copy in copies
            if wanted.version is None or copy.identity.version in needed
        ]
        return Baseline(wanted.code, snapshots, snapshots, frozenset(versions))

    def lost_catalogues(self, codes: set[str]) -> dict[str, bytes]:
        """Return the latest copy of each catalogue whose code is not among these."""
        latest = {copy.identity.code: copy for copy in reversed(self._copies)}
        return {copy.path: self._read(copy) for code, copy in latest.items() if code not in codes}

    def _for(self, wanted: Wanted, namesakes: list[Source]) -> list[Source]:
        return [copy for copy in namesakes if copy.path != wanted.path]

    def _read(self, copy: Source) -> bytes:
        return Source(copy.path).saved_bytes

    def _snapshot(self, copy: Source, wanted: Wanted, saved: set[str]) -> Snapshot:
        data = self._read(copy)
        content = wanted.content(git.blob_id(data, like=""), saved, lambda _: data)
        return Snapshot(self.name, copy.identity.version, content)


def _lateness(copy: Source) -> tuple[Any, ...]:
    """Words such as "spring" and "autumn" have no order, so there the file's date decides."""
    version = copy.identity.version
    wordless = re.sub(r"(?i)(?<![a-z])(?!alpha|beta)[a-z]{3,}", "x", version)
    return natural_order(wordless), os.path.getmtime(copy.path), natural_order(version)


class StartingPoint(FolderBase):
    """A project's catalogues as they were at one moment, kept in memory."""

    def __init__(self, files: Iterable[str]) -> None:
        super().__init__(files, "the editor started")
        self._kept = {path: zlib.compress(Source(path).saved_bytes, 1) for path in self.paths}

    def _for(self, wanted: Wanted, namesakes: list[Source]) -> list[Source]:
        """A file is compared with its own past. One that was moved is found by its code."""
        return [copy for copy in namesakes if copy.path == wanted.path] or namesakes

    def _read(self, copy: Source) -> bytes:
        return zlib.decompress(self._kept[copy.path])


def starting_point(project: Project) -> StartingPoint | None:
    """Remember the project's saved catalogues, unless git or `base` gives it a baseline."""
    if project.config.base is not None or git.serves(project.root):
        return None
    saved = [*project.saved.values()]
    return StartingPoint(source.path for source in saved if source.identity.kind == "catalogue")


def files_in(path: str) -> dict[str, Stamp | None]:
    if not os.path.isdir(path):
        return {path: stamp_at(path)}
    # Published copies are often ignored by git, and count all the same.
    found = discover(path, Config(), passing_over="nothing")
    files: dict[str, Stamp | None] = dict(found.files)
    for nested in found.nested:
        files |= files_in(nested)
    return files
