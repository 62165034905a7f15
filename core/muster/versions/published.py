"""What counts as published for a project: a git line, or a file or folder."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress

from muster.errors import CannotCheck, RefusedFile
from muster.model.catalogue import Catalogue
from muster.project import git
from muster.project.paths import Stamp, nearest_with, shown, stamp_at
from muster.project.project import Project
from muster.project.source import Source, is_blank
from muster.reading.kinds import Kind
from muster.versions.baseline import Baseline, Gap
from muster.versions.blobs import Blobs, Wanted
from muster.versions.file_log import FileLog
from muster.versions.folder_base import Copies, files_in
from muster.versions.history import History, failed
from muster.versions.main_line import MainLine, UnknownRef
from muster.wording import printable, quote


class Published:
    """Everything here may run git, so the server calls it off the keystroke path."""

    def __init__(
        self,
        project: Project,
        base: str | None = None,
        blobs: Blobs | None = None,
        strict: bool = True,
    ) -> None:
        """`base` overrides muster.toml's, and a path in it counts from the working directory.

        An unusable base raises `CannotCheck` if `strict`, and is otherwise kept in `failure`.
        """
        self._project = project
        self._base = base or project.config.base
        self._blobs = blobs or Blobs()
        self._histories: dict[tuple[str, str | None], History | git.GitError] = {}
        self._copies: Copies | None = None
        self._base_files: tuple[str, dict[str, Stamp | None]] | None = None
        """The path that a base which is no git ref stands for, and what was there."""
        self.failure: CannotCheck | None = None
        try:
            if self._base is not None:
                self._find_base(self._base, os.getcwd() if base else project.root)
        except CannotCheck as error:
            if strict:
                raise
            self.failure = error
        self.copies: set[str] = self._copies.paths if self._copies else set()
        """The files that `base` names, if it is no git ref."""

    def _find_base(self, base: str, folder: str) -> None:
        problem = f"The base {quote(base)} is no file or folder here, and"
        try:
            self._history(self._project.root)
        except UnknownRef:
            problem += " no git ref; if it is a branch, fetch it first."
        except git.GitError as error:
            problem += f" git can't look it up. {error}"
        else:
            return
        path = os.path.abspath(os.path.join(folder, base))
        sources = [*self._project.saved.values()]
        files = files_in(path)
        self._base_files = path, files
        if os.path.exists(path):
            self._copies = Copies(files, base, self._blobs)
        # One base serves every project in a run, and a submodule may have no use for it.
        elif self._project.buffers or any(one.identity.kind == "catalogue" for one in sources):
            raise CannotCheck(problem)

    def _history(self, folder: str, base: str | None = None) -> History:
        root, base = nearest_with(".git", folder), base or self._base
        if root is None:
            raise git.NoRepository("This is not a git repository.")
        if (root, base) not in self._histories:
            try:
                log = FileLog(MainLine(root, base))
                self._histories[root, base] = History(log, self._project, self._blobs)
            except git.GitError as error:
                self._histories[root, base] = error
        history = self._histories[root, base]
        if isinstance(history, git.GitError):
            raise history
        return history

    def copies_changed(self) -> bool:
        """Whether a file has changed that a baseline depends on, outside git and the project."""
        if self._base_files is not None:
            base, files = self._base_files
            return files_in(base) != files
        histories = (one for one in self._histories.values() if isinstance(one, History))
        looked_at = (item for one in histories for item in one.lineage.looked_at.items())
        return any(stamp_at(path) != stamp for path, stamp in looked_at)

    @property
    def advice(self) -> str | None:
        """How to get baselines, where a repository has none only for want of git."""
        missing = (one for one in self._histories.values() if isinstance(one, git.NotInstalled))
        return next(map(str, missing), None)

    def prepare(self) -> None:
        """Ask git now for what most catalogues will need. Any failure shows in `baseline`."""
        files = self._project.discovery.files if self._project.discovery else {}
        with suppress(git.GitError, UnknownRef):
            if self._copies is None and files:
                history = self._history(self._project.root)
                # The largest file is likely to be a catalogue, and stands for them all.
                largest = max(files, key=lambda path: files[path][1])
                if largest in history.log.files:
                    history.log.arrival(next(history.log.revisions(largest)))
                history.line.files_at(history.line.merge_base)
                _ = history.side_tips

    def rest(self) -> None:
        """Stop git until it is needed again, since on Windows it locks the repository's files."""
        for history in self._histories.values():
            if isinstance(history, History):
                history.reader.close()

    def baseline(self, wanted: Wanted, present: Mapping[str, str]) -> Baseline | None:
        """None when there is nothing to compare with: no git, or not committed yet."""
        wanted = wanted._replace(path=os.path.realpath(wanted.path))
        if self.failure is not None:
            return Baseline(wanted.code)
        if self._copies is not None:
            return self._copies.baseline(wanted)
        try:
            history = self._history(os.path.dirname(wanted.path))
            return history.baseline(wanted, present) if history.line.tip else None
        except (git.NoRepository, git.NotInstalled, UnknownRef):
            return None
        except git.GitError as error:
            return Baseline(wanted.code, gap=Gap(failed(error)))

    def committed_kind(self, path: str) -> Kind | None:
        """What a file that is blank now was when it was last committed with something in it."""
        path = os.path.realpath(path)
        try:
            return self._history(os.path.dirname(path), "HEAD").committed_kind(path)
        except (git.GitError, UnknownRef):
            return None

    def emptied(self, sources: Iterable[Source]) -> dict[str, Kind]:
        """The `committed_kind` of those files that are blank and have one, by path."""
        blank = (one.path for one in sources if one.identity.kind is None and is_blank(one))
        return {path: kind for path in blank if (kind := self.committed_kind(path))}

    def refuse_emptied(self, sources: Iterable[Source]) -> None:
        """Raises `CannotCheck` if one of these files is a catalogue that has lost its content."""
        for path, kind in self.emptied(sources).items():
            if kind == "catalogue":
                raise RefusedFile(shown(path))

    def name_for(self, path: str) -> str:
        """What a file's changes are since. Raises `CannotCheck` if there is nothing to go by."""
        if self.failure is not None:
            raise CannotCheck(*self.failure.args)
        if self._copies is not None:
            return self._copies.name
        advice = "An older file or folder can serve as the base instead."
        try:
            line = self._history(os.path.dirname(os.path.realpath(path))).line
        except git.GitError as error:
            raise CannotCheck(f"There is nothing to compare with. {error} {advice}") from None
        except UnknownRef:
            raise CannotCheck(f"The repository of {quote(path)} lacks the base.") from None
        if line.shallow_commits and (line.is_guess or not line.merge_base):
            raise CannotCheck(line.shallow_advice)
        if not line.merge_base:
            raise CannotCheck(f"No commit is shared with {printable(line.name)}. {advice}")
        return line.name

    def removed(self, present: Mapping[str, str]) -> tuple[str, dict[str, Catalogue]]:
        """Since what, and the catalogues by their old paths whose codes the project has lost."""
        codes = set(present.values())
        if self._copies is not None:
            since, found = self._copies.name, self._copies.lost_catalogues(codes)
        else:
            try:
                history = self._history(self._project.root)
            except (git.GitError, UnknownRef):
                return "", {}
            since, found = history.line.name, history.lost_catalogues(codes)
        return since, {path: one for path, one in found.items() if one}


def catalogue_codes(project: Project) -> dict[str, str]:
    """The `present` argument: the code of each of the project's saved catalogues, by real path."""
    catalogues = (one for one in project.saved.values() if one.identity.kind == "catalogue")
    return {os.path.realpath(one.path): one.identity.code for one in catalogues}
