"""What counts as published for a project: a git line with its tags, or a file or folder."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from muster.errors import CannotCheck, NothingPublished, Refused, RefusedFile
from muster.model.catalogue import Catalogue
from muster.project import git
from muster.project.paths import Stamp, nearest_with, shown
from muster.project.project import Project
from muster.project.source import Buffer, Source, is_blank, loaded_catalogue
from muster.reading.kinds import Kind
from muster.versions.baseline import Baseline, Wanted
from muster.versions.folder_base import FolderBase, StartingPoint, files_in
from muster.versions.git_base import GitBase, unreadable
from muster.versions.main_line import MainLine, UnknownRef
from muster.wording import printable, quote

_NOTHING_YET = "Nothing is published yet, so there is no release to compare with."


class Published:
    """Everything here may run git, so the server calls it off the keystroke path."""

    def __init__(
        self,
        project: Project,
        base: str | None = None,
        strict: bool = True,
        start: StartingPoint | None = None,
    ) -> None:
        """`base` overrides muster.toml's, and a path in it counts from the working directory.

        An unusable base raises `CannotCheck` if `strict`, and is otherwise kept in `failure`.
        `start` stands in where there is no git and no base.
        """
        self._project = project
        self._base = base or project.config.base
        self._start = None if self._base or git.serves(project.root) else start
        self._git_bases: dict[tuple[str, str | None], GitBase | git.GitError] = {}
        """By repository, since a project may have submodules, and by base."""
        self._folder: FolderBase | None = None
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
        self.copies: set[str] = self._folder.paths if self._folder else set()
        """The files that `base` names, if it is no git ref."""
        if base and project.config.base:  # Comparing with another base unpublishes nothing.
            self.copies = self.copies | Published(project, strict=False).copies

    def _find_base(self, base: str, folder: str) -> None:
        problem = f"The base {quote(base)} is no file or folder here, and"
        try:
            self._git_base(self._project.root)
        except UnknownRef:
            problem += " no git ref; if it is a branch, fetch it first."
        except git.GitError as error:
            problem += f" git can't look it up. {error}"
        else:
            return
        path = os.path.abspath(os.path.join(folder, base))
        self._base_files = path, files_in(path)
        found = FolderBase(self._base_files[1], base)
        if found.paths:
            self._folder = found
            return
        exists = os.path.exists(path)
        problem = f"The base {quote(base)} holds no catalogue." if exists else problem
        may_be_folder = os.path.isdir(path) if exists else not nearest_with(".git", folder)
        # One base serves every project in a run, and a submodule may have no use for it.
        if exists or self._project.buffers or self._present:
            is_ours = may_be_folder and base == self._project.config.base
            raise NothingPublished(problem) if is_ours else CannotCheck(problem)

    @property
    def base_path(self) -> str | None:
        """The real path of the base, if that is a file or folder."""
        return os.path.realpath(self._base_files[0]) if self._base_files else None

    @cached_property
    def is_empty(self) -> bool:
        """Whether nothing is published, in a project that publishes by copying."""
        if self._base is not None:
            return isinstance(self.failure, NothingPublished)
        folders = {self._project.root, *map(os.path.dirname, self._present)}
        return not any(nearest_with(".git", folder) for folder in folders)

    def folder_for_copies(self) -> str:
        """Return where a release goes, or raise with the reason why there is no such folder."""
        if self.failure is not None and not self.is_empty:
            raise CannotCheck(*self.failure.args)
        if self._base_files is None and not self.is_empty:
            raise Refused(
                "This project is in git, so publish a release by committing it and tagging it, "
                "as with `git tag 2026.1`."
            )
        default = os.path.join(self._project.root, "published")
        folder = self._base_files[0] if self._base_files else default
        if os.path.isfile(folder):
            raise Refused(f'{shown(folder)} is a file. Name a folder as "base" in muster.toml.')
        return folder

    @property
    def caveat(self) -> str | None:
        """What a report must add where it only goes back to the editor's start."""
        if self._start is None:
            return None
        return str(NothingPublished(_NOTHING_YET)) if self.is_empty else self.advice

    @cached_property
    def _present(self) -> dict[str, str]:
        """The code of each of the project's saved catalogues, by its real path."""
        sources = [*self._project.saved.values()]  # The server may add to them meanwhile.
        catalogues = (source for source in sources if source.identity.kind == "catalogue")
        return {os.path.realpath(source.path): source.identity.code for source in catalogues}

    def _git_base(self, folder: str, base: str | None = None) -> GitBase:
        root, base = nearest_with(".git", folder), base or self._base
        if root is None:
            raise git.NoRepository("This is not a git repository.")
        if (root, base) not in self._git_bases:
            try:
                line = MainLine(root, base)
                self._git_bases[root, base] = GitBase(line, self._project, self._present)
            except git.GitError as error:
                self._git_bases[root, base] = error
        found = self._git_bases[root, base]
        if isinstance(found, git.GitError):
            raise found
        return found

    def baseline(self, wanted: Wanted) -> Baseline | None:
        """Return None when there is nothing to compare with: no git, or not committed yet."""
        wanted = wanted._replace(path=os.path.realpath(wanted.path))
        if self.failure is not None:
            return Baseline(wanted.code)
        if self._folder is not None:
            # A published copy lacks no baseline, unless the copies are all that there is to check.
            is_copy = wanted.path in self.copies and not self._present.keys() <= self.copies
            return Baseline(wanted.code) if is_copy else self._folder.baseline(wanted)
        try:
            base = self._git_base(os.path.dirname(wanted.path))
            return base.baseline(wanted) if base.line.tip else None
        except (git.NoRepository, git.NotInstalled, UnknownRef):
            return self._start.baseline(wanted) if self._start else None
        except git.GitError as error:
            return Baseline(wanted.code, gap=unreadable(error))

    def baseline_of(self, source: Source, other_versions: Iterable[str] = ()) -> Baseline | None:
        """Return the baseline of a file as it is now, if it is a catalogue that loads."""
        catalogue = source.loaded_catalogue
        if catalogue is None:
            return None
        # An editor's text stands in for its file.
        data = source.text.content.encode() if isinstance(source, Buffer) else source.saved_bytes
        saved = data, catalogue
        return self.baseline(
            Wanted(source.path, catalogue.code, catalogue.version, saved, {*other_versions})
        )

    def prepare(self, sources: Iterable[Source]) -> None:
        """Read these catalogues' history once, for all workers. A failure shows in `baseline`."""
        for source in sources:
            kind, code, _ = source.identity
            if kind == "catalogue" and self._base_files is None:
                path = os.path.realpath(source.path)
                with suppress(git.GitError, UnknownRef):
                    base = self._git_base(os.path.dirname(path))
                    if base.line.tip:
                        base.history(path, code)
                        base.line.files_at(base.line.merge_base)
        self.rest()

    def rest(self) -> None:
        """Stop git until it is needed again."""
        for base in self._git_bases.values():
            if isinstance(base, GitBase):
                base.blobs.close()

    def is_outdated(self) -> bool:
        """Return whether a baseline rests on a file outside the project that has changed."""
        if self._base_files is not None:
            base, files = self._base_files
            return files_in(base) != files
        bases = self._git_bases.values()
        return any(isinstance(base, GitBase) and base.is_outdated() for base in bases)

    @property
    def advice(self) -> str | None:
        """How to get baselines, where a repository has none only for want of git."""
        errors = self._git_bases.values()
        return next((str(error) for error in errors if isinstance(error, git.NotInstalled)), None)

    def committed_kind(self, path: str) -> Kind | None:
        """Return what a blank file was when it was last committed with something in it."""
        path = os.path.realpath(path)
        with suppress(git.GitError, UnknownRef):
            return self._git_base(os.path.dirname(path), "HEAD").committed_kind(path)
        return None

    def emptied(self, sources: Iterable[Source]) -> dict[str, Kind]:
        """Return the `committed_kind` of those files that are blank and have one, by path."""
        blank = (source for source in sources if source.identity.kind is None and is_blank(source))
        return {source.path: kind for source in blank if (kind := self.committed_kind(source.path))}

    def refuse_emptied(self, sources: Iterable[Source]) -> None:
        """Raise `CannotCheck` if one of these files is a catalogue that has lost its content."""
        for path, kind in self.emptied(sources).items():
            if kind == "catalogue":
                raise RefusedFile(shown(path))

    def name_for(self, path: str) -> str:
        """Return what a file's changes are since, or raise `CannotCheck` if there is nothing."""
        if self.failure is not None:
            raise self.failure
        if folder := self._folder or self._start:
            return folder.name
        if self.is_empty:
            raise NothingPublished(_NOTHING_YET)
        advice = "An older file or folder can serve as the base instead."
        try:
            line = self._git_base(os.path.dirname(os.path.realpath(path))).line
        except git.GitError as error:
            raise CannotCheck(f"There is nothing to compare with. {error} {advice}") from None
        except UnknownRef:
            raise CannotCheck(f"The repository of {quote(shown(path))} lacks the base.") from None
        if line.shallow_commits and (line.is_guess or not line.merge_base):
            raise CannotCheck(line.shallow_advice)
        if not line.merge_base:
            raise CannotCheck(f"No commit is shared with {printable(line.name)}. {advice}")
        return line.name

    def removed(self) -> tuple[str, dict[str, Catalogue]]:
        """Return the base's name, and its catalogues whose codes the project has lost, by path."""
        own = (source for source in self._project.catalogues() if source.path not in self.copies)
        codes = {source.identity.code for source in own}
        if folder := self._folder or self._start:
            since, lost = folder.name, folder.lost_catalogues(codes)
        else:
            try:
                base = self._git_base(self._project.root)
            except (git.GitError, UnknownRef):
                return "", {}
            since, lost = base.line.name, base.lost_catalogues(codes)
        return since, {path: old for path, data in lost.items() if (old := loaded_catalogue(data))}
