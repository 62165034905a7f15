"""What counts as published for a project: a git line, or a file or folder."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from muster.errors import CannotCheck
from muster.model.catalogue import Catalogue
from muster.project import git
from muster.project.config import Config
from muster.project.discovery import Stamp, discover, stamp_at
from muster.project.identity import loaded_catalogue
from muster.project.paths import nearest_with
from muster.project.project import Project
from muster.project.source import Source
from muster.versions.baseline import Baseline, Snapshot
from muster.versions.history import History, Wanted
from muster.versions.main_line import MainLine, UnknownRef
from muster.wording.words import printable, quote


class Published:
    """Everything here may run git, so the server calls it off the keystroke path."""

    def __init__(self, project: Project, base: str | None = None) -> None:
        """`base` overrides muster.toml's, and a path in it counts from the working directory."""
        self._project = project
        self._base = base or project.config.base
        self._histories: dict[str, History | git.GitError] = {}
        self._copies: list[Source] | None = None
        self._copies_path: str | None = None
        self.copies: set[str] = set()
        """The files that `base` names, if it is no git ref."""
        if self._base is not None:
            self._find_base(self._base, os.getcwd() if base else project.root)

    def _find_base(self, base: str, folder: str) -> None:
        try:
            if isinstance(self.history(self._project.root), History):
                return
        except UnknownRef:
            pass
        path = os.path.abspath(os.path.join(folder, base))
        if not os.path.exists(path):
            raise CannotCheck(
                f"The base {quote(base)} is no git ref, file or folder here; "
                "if it is a branch, fetch it first."
            )
        self._copies_path, self._stamps = path, _files_in(path)
        self._copies = [
            one for one in map(Source, self._stamps) if one.identity.kind == "catalogue"
        ]
        self.copies = {os.path.realpath(one.path) for one in self._copies}
        if not self._copies:
            raise CannotCheck(f"The base {quote(base)} holds no catalogue.")

    def copies_changed(self) -> bool:
        return self._copies_path is not None and _files_in(self._copies_path) != self._stamps

    def history(self, folder: str) -> History | git.GitError:
        root = nearest_with(".git", folder)
        if root is None:
            return git.NoGit("this is not a git repository")
        if root not in self._histories:
            try:
                self._histories[root] = History(MainLine(root, self._base), self._project)
            except git.GitError as error:
                self._histories[root] = error
        return self._histories[root]

    def prepare(self) -> None:
        """Ask git now for what every catalogue will need. Any failure shows in `baseline`."""
        with suppress(git.GitError, UnknownRef):
            history = self.history(self._project.root) if self._copies is None else None
            if isinstance(history, History):
                _ = history.line.revisions

    def baseline(self, wanted: Wanted, present: Mapping[str, str]) -> Baseline | None:
        """None when there is nothing to compare with: no git, or not committed yet."""
        wanted = wanted._replace(path=os.path.realpath(wanted.path))
        if self._copies is not None:
            snapshots = [
                Snapshot(printable(self._base or ""), one.identity.version, one.saved_bytes)
                for one in self._copies_of(wanted)
            ]
            return Baseline(wanted.code, snapshots) if snapshots else None
        try:
            history = self.history(os.path.dirname(wanted.path))
            if isinstance(history, git.GitError):
                raise history
            return history.baseline(wanted, present) if history.line.tip else None
        except (git.NoGit, UnknownRef):
            return None
        except git.GitError as error:
            message = (
                f"Git can't show what the version was published with: {printable(str(error))}."
            )
            return Baseline(wanted.code, hidden=message if wanted.version else None)

    def earlier(
        self, wanted: Wanted, present: Mapping[str, str]
    ) -> tuple[str, Iterator[Catalogue | None]]:
        """What to report changes since, and the catalogue there (None where it didn't load)."""
        wanted = wanted._replace(path=os.path.realpath(wanted.path))
        if self._copies is not None:
            copies = self._copies_of(wanted)
            return self._base or "", (loaded_catalogue(one.saved_bytes) for one in copies)
        history = self._history_with_merge_base(os.path.dirname(wanted.path))
        blobs = history.line.files_at_merge_base
        paths = history.paths_of(wanted.code, blobs, present)
        paths.sort(key=lambda path: (path != wanted.path, path))
        found = history.read(blobs[path] for path in paths)
        return history.line.name, (loaded_catalogue(data) for _, data in found)

    def removed(self, present: Mapping[str, str]) -> tuple[str, dict[str, Catalogue]]:
        """Since what, and the catalogues by their old paths whose codes the project has lost."""
        if self._copies is not None:
            since = self._base or ""
            found = {one.path: loaded_catalogue(one.saved_bytes) for one in self._copies}
        else:
            history = self.history(self._project.root)
            if isinstance(history, git.GitError):
                return "", {}
            since, found = history.line.name, history.catalogues_gone(present)
        codes = set(present.values())
        return since, {path: one for path, one in found.items() if one and one.code not in codes}

    def _history_with_merge_base(self, folder: str) -> History:
        history = self.history(folder)
        advice = "name an older file or folder with --base"
        if isinstance(history, git.GitError):
            raise CannotCheck(f"There is nothing to compare with, as {history}; {advice}.")
        if history.line.merge_base is None or (
            history.line.is_guess and history.line.shallow_commits
        ):
            if history.line.shallow_commits:
                raise CannotCheck(history.shallow_advice())
            raise CannotCheck(f"No commit is shared with {history.line.name}; {advice}.")
        return history

    def _copies_of(self, wanted: Wanted) -> list[Source]:
        return [
            one
            for one in self._copies or ()
            if one.identity.code == wanted.code and os.path.realpath(one.path) != wanted.path
        ]


def _files_in(path: str) -> dict[str, Stamp | None]:
    if not os.path.isdir(path):
        return {path: stamp_at(path)}
    # Published copies are often ignored by git, and count all the same.
    found = discover(path, Config(), passing_over="nothing")
    files: dict[str, Stamp | None] = dict(found.files)
    for nested in found.nested:
        files |= _files_in(nested)
    return files


def catalogue_codes(project: Project) -> dict[str, str]:
    """The `present` argument: the code of each of the project's catalogues, by real path."""
    return {os.path.realpath(one.path): one.identity.code for one in project.catalogues()}
