"""Gathering a catalogue's baseline from the main line. Catalogues are matched by code."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from muster.model.catalogue import Catalogue
from muster.project import git
from muster.project.identity import Identity, glance, identify, loaded_catalogue, read_file
from muster.project.paths import is_within, relative
from muster.project.project import Project
from muster.reading.document import LARGEST
from muster.versions.baseline import Baseline, Snapshot
from muster.versions.main_line import MainLine, Revision
from muster.wording.words import printable

MOST_REVISIONS = 50


class Wanted(NamedTuple):
    """The catalogue to gather a baseline for."""

    path: str
    code: str
    version: str | None
    """None for a file in an editor, whose text and version may yet become anything."""
    saved: tuple[bytes, Catalogue] | None = None
    """The saved file and its model, where the caller has them already."""


class History:
    def __init__(self, line: MainLine, project: Project) -> None:
        self.line = line
        self._project = project
        self._identities: dict[str, Identity] = {}

    def baseline(self, wanted: Wanted, present: Mapping[str, str]) -> Baseline | None:
        """None for a catalogue that was never committed. `present` is the code of each
        catalogue in the project, by path."""
        line = self.line
        known = self._saved_blob(wanted)
        paths = self.paths_of(wanted.code, line.latest_blobs, present, known)
        for path in paths:
            before = self._before_commit(line.revisions[path][-1].age, present.keys() - paths)
            paths += self._holding(wanted.code, before)
        revisions = sorted(one for path in paths for one in line.revisions[path])[:MOST_REVISIONS]
        revisions.reverse()
        snapshots, versions, oldest = [], set(), None
        for revision, version, data in self._contents(revisions, wanted, known):
            oldest = oldest or (revision, version)
            versions.add(version)
            if wanted.version in (None, version):
                label = printable(line.name)
                if revision != revisions[-1]:
                    label += f" (commit {line.commits[revision.age][:7]})"
                snapshots.append(_snapshot(label, version, data, wanted))
                if data is None:
                    break  # Nothing later can be the version's first content.
        if oldest is None and wanted.path not in line.files_at_head:
            return None
        differs = any(not snapshot.is_current for snapshot in snapshots)
        fork = self._fork(wanted, present, known) if differs and not line.checked_out else []
        hidden = None
        if wanted.version is not None and line.shallow_commits:
            hidden = self._hidden(oldest, bool(snapshots), wanted.version)
            if differs and not line.checked_out and line.merge_base is None:
                snapshots, hidden = [], self.shallow_advice()
        return Baseline(wanted.code, snapshots, frozenset(versions), fork, hidden)

    def paths_of(
        self,
        code: str,
        blobs: Mapping[str, str],
        present: Mapping[str, str],
        known: Mapping[str, bytes] | None = None,
    ) -> list[str]:
        """Which of some committed files hold the catalogue, wherever it has moved since."""

        def holding(paths: Iterable[str]) -> list[str]:
            return self._holding(
                code, {one: blobs[one] for one in paths if one in blobs}, known or ()
            )

        found = holding(path for path, its_code in present.items() if its_code == code)
        # Its old name may have been given to another catalogue.
        return (found or holding(present)) + holding(self.vanished(blobs))

    def _holding(
        self, code: str, blobs: Mapping[str, str], known: Collection[str] = ()
    ) -> list[str]:
        self._identify(set(blobs.values()).difference(known))
        return [
            path
            for path, blob in blobs.items()
            if blob in known or self._identities[blob][:2] == ("catalogue", code)
        ]

    def _before_commit(self, age: int, paths: Iterable[str]) -> dict[str, str]:
        """What those of the files that a commit changed held before it."""
        return {
            path: older.blob
            for path in paths
            for newer, older in pairwise(self.line.revisions.get(path, ()))
            if newer.age == age
        }

    def vanished(self, blobs: Mapping[str, str]) -> list[str]:
        """The committed files that the project no longer has under that name."""
        project = self._project
        files = project.discovery.files if project.discovery else {}
        return [
            path
            for path in blobs.keys() - files.keys()
            if not (
                is_within(path, project.root)
                and project.config.excludes(relative(path, project.root))
            )
            and not os.path.lexists(path)
        ]

    def catalogues_gone(self, present: Mapping[str, str]) -> dict[str, Catalogue | None]:
        """The project's catalogues at the merge base whose codes it no longer has."""
        blobs, codes = self.line.files_at_merge_base, set(present.values())
        paths = [path for path in self.vanished(blobs) if is_within(path, self._project.root)]
        paths += present.keys() & blobs.keys()
        self._identify({blobs[path] for path in paths})
        identities = {path: self._identities[blobs[path]] for path in paths}
        gone = [
            path
            for path, one in identities.items()
            if one.kind == "catalogue" and one.code not in codes
        ]
        contents = self.read(blobs[path] for path in gone)
        return {
            path: loaded_catalogue(data) for path, (_, data) in zip(gone, contents, strict=True)
        }

    def read(self, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        return git.read_blobs(self.line.root, blobs, LARGEST)

    def _identify(self, blobs: Collection[str]) -> None:
        for blob, data in self.read(blob for blob in blobs if blob not in self._identities):
            self._identities[blob] = identify(data, "")

    def _saved_blob(self, wanted: Wanted) -> dict[str, bytes]:
        """The saved file by its blob id, which spares asking git for what is already here."""
        try:
            data = wanted.saved[0] if wanted.saved else read_file(wanted.path)
        except OSError:
            return {}
        return {git.blob_id(data, like=self.line.tip): data}

    def _contents(
        self, revisions: list[Revision], wanted: Wanted, known: Mapping[str, bytes]
    ) -> Iterator[tuple[Revision, str, bytes | None]]:
        """The revisions that hold the catalogue; the content is None where it is the file's own."""
        fetched = self.read(one.blob for one in revisions if one.blob not in known)
        for revision in revisions:
            if revision.blob in known and wanted.version is not None:
                yield revision, wanted.version, None
                continue
            data = known.get(revision.blob)
            data = next(fetched)[1] if data is None else data
            identity = self._identities.get(revision.blob) or glance(data, "")
            if identity is not None and identity[:2] == ("catalogue", wanted.code):
                yield revision, identity.version, data

    def _fork(
        self, wanted: Wanted, present: Mapping[str, str], known: Mapping[str, bytes]
    ) -> list[Snapshot]:
        blobs = self.line.files_at_merge_base
        paths = self.paths_of(wanted.code, blobs, present, known)
        revisions = [Revision(0, path, blobs[path]) for path in paths]
        found = self._contents(revisions, wanted, known)
        return [_snapshot("", version, data, wanted) for _, version, data in found]

    def _hidden(self, oldest: tuple[Revision, str] | None, seen: bool, version: str) -> str | None:
        """History is needed unless the version's first appearance, or the catalogue's, shows."""
        line = self.line
        cut_off = oldest is not None and line.commits[oldest[0].age] in line.shallow_commits
        if line.is_guess or (oldest and cut_off and (oldest[1] == version or not seen)):
            return self.shallow_advice()
        return None

    def shallow_advice(self) -> str:
        command = "git fetch --unshallow"
        if self.line.is_guess or not self.line.checked_out or self.line.merge_base is None:
            command += ' origin "+refs/heads/*:refs/remotes/origin/*"'
        return f"This shallow clone hides what the version was published with; run `{command}`."


def _snapshot(label: str, version: str, data: bytes | None, wanted: Wanted) -> Snapshot:
    if wanted.saved and data is wanted.saved[0]:
        return Snapshot(label, version, wanted.saved[1])
    snapshot = Snapshot(label, version, data)
    return snapshot.pack() if wanted.version is None else snapshot
