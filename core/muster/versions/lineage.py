"""Which committed files have held a catalogue. Catalogues are matched by code, not by name."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice

from muster.project.config import Config
from muster.project.discovery import discover
from muster.project.paths import CONFIG_NAME, Stamp, is_within, relative, stamp_at
from muster.project.project import Project
from muster.project.source import Identity, Source
from muster.versions.file_log import FileLog
from muster.versions.main_line import MainLine

_LAST_FEW = 3
"""The revisions to search in a file that is no catalogue now, such as a stub left by a move."""


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


class Lineage:
    def __init__(
        self, line: MainLine, log: FileLog, project: Project, identity: Callable[[str], Identity]
    ) -> None:
        self._line = line
        self._log = log
        self._project = project
        self._identity = identity
        self.looked_at: dict[str, Stamp | None] = {}
        """The files on disk that the answers depend on, beside the project's own."""

    def holds(self, blob: str | None, code: str) -> bool:
        return blob is not None and self._identity(blob)[:2] == ("catalogue", code)

    def git_name(self, path: str) -> str:
        """On Windows and macOS, git's name for a file may differ in case or Unicode form."""
        if path in self._log.files:
            return path
        name = self._by_folded_name.get(_folded(path), path)
        with suppress(OSError):
            if not os.path.samefile(name, path):
                return path
        return name

    @cached_property
    def _by_folded_name(self) -> dict[str, str]:
        return {_folded(path): path for path in self._log.files}

    def paths(self, code: str, current: list[str], present: Mapping[str, str]) -> list[str]:
        """The `current` files with the code, and those that they were moved from."""
        log = self._log
        log.read_all()
        paths = list(current)
        if all(self._came_at(path, code) == len(log.commits) - 1 for path in paths):
            return paths
        committed = log.changes.keys() | log.files.keys()
        folders = {
            os.path.dirname(one) for one in committed if os.path.basename(one) == CONFIG_NAME
        }
        nested = [one for one in folders if not is_within(self._project.root, one)]
        candidates = {path for path in committed.difference(paths) if self._may_count(path)}
        paths += [
            path
            for path in sorted(candidates - present.keys())
            if self._is_in_project(path, nested)
            and any(self.holds(one.blob, code) for one in islice(log.revisions(path), _LAST_FEW))
            and not self._is_still_at(path, code)
        ]
        # Another project's file, or another catalogue's, counts only if it lost the code just as
        # one of ours gained it: either since the line's tip, or in one commit.
        if not any(self.holds(log.files.get(path), code) for path in paths):
            paths += [
                path
                for path in sorted(candidates.difference(paths))
                if (path in present or not self._is_file(path))
                and self.holds(log.files.get(path), code)
                and not (self._is_still_at(path, code) or self._stayed_in_its_project(path, code))
            ]
        for path in paths:
            age = self._came_at(path, code)
            if age is not None and not self._lost_at(age, paths, code):
                lost = self._lost_at(age, candidates.difference(paths), code, path)
                paths += [one for one in lost if not self._stayed_in_its_project(one, code)]
        return paths

    def lost_catalogues(self, files: Mapping[str, str], codes: set[str]) -> list[str]:
        """Which of some committed files hold a catalogue that the project no longer has."""
        ours = (one for one in files if self._may_count(one) and self._is_in_project(one))
        identities = {path: self._identity(files[path]) for path in ours}
        return [
            path
            for path, (kind, code, _) in identities.items()
            if kind == "catalogue" and code not in codes and not self._is_still_at(path, code)
        ]

    def _came_at(self, path: str, code: str) -> int | None:
        """The age of the commit in which a file first held the catalogue."""
        oldest_first = reversed(list(self._log.revisions(path)))
        first = next((one for one in oldest_first if self.holds(one.blob, code)), None)
        return None if first is None else self._log.first_age(first)

    def _lost_at(self, age: int, paths: Iterable[str], code: str, heir: str = "") -> list[str]:
        """The files that lost the catalogue in a commit; just those that `heir` equals, if any."""
        changes = self._log.changes
        lost = {
            path: change.old
            for path in sorted(paths)
            for change in changes.get(path, ())
            if change.age == age
            and self.holds(change.old, code)
            and not self.holds(change.new, code)
        }
        gained = [change.new for change in changes.get(heir, ()) if change.age == age]
        return [path for path, blob in lost.items() if blob in gained] or list(lost)

    def _may_count(self, path: str) -> bool:
        project, source = self._project, self._project.saved.get(path)
        if not path.lower().endswith(".json") or (source and source.identity.kind == "list"):
            return False
        inside = is_within(path, project.root)
        return not (inside and project.config.excludes(relative(path, project.root)))

    def _is_in_project(self, path: str, once_nested: Iterable[str] = ()) -> bool:
        root = self._project.root
        if not is_within(path, root) or any(is_within(path, one) for one in once_nested):
            return False
        return self._root_of(path) in (root, self._line.root)

    def _root_of(self, path: str) -> str:
        """The nearest folder above a file that has a muster.toml now, else the repository's."""
        folder = os.path.dirname(path)
        while len(folder) > len(self._line.root):
            config = os.path.join(folder, CONFIG_NAME)
            if config not in self.looked_at:
                self.looked_at[config] = stamp_at(config)
            if self.looked_at[config] is not None:
                return folder
            folder = os.path.dirname(folder)
        return self._line.root

    def _is_still_at(self, path: str, code: str) -> bool:
        """Such a file didn't move, though it is hidden from the project. A link doesn't count."""
        if not self._is_file(path):
            return path in self._line.left_out
        return Source(path).identity[:2] == ("catalogue", code)

    def _stayed_in_its_project(self, path: str, code: str) -> bool:
        """Whether a file is another project's, which still has the catalogue under some name."""
        if self._is_in_project(path):
            return False
        found = discover(self._root_of(path), Config(), passing_over="nothing")
        self.looked_at |= {one: stamp_at(one) for one in found.landmarks}
        return any(self._is_still_at(one, code) for one in found.files)

    def _is_file(self, path: str) -> bool:
        self.looked_at[path] = stamp_at(path)
        return os.path.isfile(path) and os.path.realpath(path) == path
