"""A catalogue's baseline from git. Catalogues are matched by code, so moving one hides nothing."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from muster.project import git
from muster.project.config import Config
from muster.project.discovery import discover
from muster.project.paths import CONFIG_NAME, is_within, project_root, relative
from muster.project.project import Project
from muster.project.source import Source, holds_nothing, identify
from muster.reading.kinds import Kind
from muster.versions.baseline import Baseline, Gap, Snapshot, Wanted, natural_order
from muster.versions.blobs import Blobs
from muster.versions.main_line import MOST_COMMITS, MainLine
from muster.wording import printable, quote

MOST_REVISIONS = 50
_LAST_FEW = 3
"""How many revisions are searched in a file that is gone, or is a stub left by a move."""
_BEYOND_LIMIT = (
    f"This version began before the catalogue's last {MOST_REVISIONS} revisions or the main line's "
    f"last {MOST_COMMITS:,} commits, which is as far as Muster looks back. A new version ends this."
)


class _Revision(NamedTuple):
    """One content of a file, and the ages of the first and the last commit to hold it."""

    blob: str
    first: int
    last: int


class _Release(NamedTuple):
    """One content of a catalogue that was, or may have been, published."""

    age: int
    blob: str
    label: str
    certain: bool = True


class GitBase:
    def __init__(self, line: MainLine, project: Project, present: Mapping[str, str]) -> None:
        """`present` is the code of each of the project's saved catalogues, by its real path."""
        self.line = line
        self.blobs = Blobs(line.root)
        self._project = project
        self._present = present
        self._name = printable(line.name)
        self._files = line.files_at(line.tip)
        self._looked_for: dict[str, bool] = {}
        """Whether each file was on disk, of those outside the project that an answer rests on."""

    def baseline(self, wanted: Wanted) -> Baseline | None:
        """Return None for a catalogue that was never committed."""
        line, code = self.line, wanted.code
        path = self._git_name(wanted.path)
        if reason := self._why_unreadable(path):
            return Baseline(code, gap=Gap(reason))
        paths, releases, versions, gap = self.history(path, code)
        if not (versions or gap) and path not in line.files_at(line.head):
            return None
        saved = wanted.saved_blobs(like=line.tip)

        def snapshot(blob: str, label: str, certain: bool = True) -> Snapshot:
            content = wanted.content(blob, saved, self.blobs.reader.read)
            return Snapshot(label, self._version(blob), content, certain)

        fork = [snapshot(blob, self._name) for blob in self._at_merge_base(paths, code)]
        needed = {wanted.version, *wanted.other_versions, *(earlier.version for earlier in fork)}
        snapshots = [
            snapshot(blob, label, certain)
            for _, blob, label, certain in releases
            if wanted.version is None or self._version(blob) in needed
        ]
        if line.is_guess and line.shallow_commits:
            gap = Gap(line.shallow_advice)
        return Baseline(code, snapshots, fork, frozenset(versions), not line.checked_out, gap)

    def history(
        self, path: str, code: str
    ) -> tuple[list[str], list[_Release], set[str], Gap | None]:
        """Return a catalogue's files, its releases (oldest first), its versions, and any gap."""
        twins = (other for other, its in self._present.items() if its == code)
        paths = list(dict.fromkeys(map(self._git_name, (path, *sorted(twins)))))
        try:
            paths = self._with_predecessors(paths, code)
            revisions = [revision for path in paths for revision in self._revisions(path)]
            revisions.sort(key=lambda revision: revision.first)
            holding = (revision for revision in revisions if self._holds(revision.blob, code))
            revisions = list(islice(holding, MOST_REVISIONS + 1))[::-1]
            releases = [*self._releases(revisions), *self._releases_aside(paths, code, revisions)]
        except git.GitError as error:
            # A partial clone still has the tip, which is enough to tell of an edit.
            tip = self._files.get(path, "")
            releases = [_Release(0, tip, self._name)] if self._holds(tip, code) else []
            return paths, releases, set(), unreadable(error)
        releases.sort(key=lambda release: -release.age)
        versions = {self._version(revision.blob) for revision in revisions}
        versions |= {self._version(release.blob) for release in releases}
        return paths, releases, versions, self._gap(revisions)

    def _releases(self, revisions: list[_Revision]) -> Iterator[_Release]:
        """Yield those of some revisions, oldest first, that may have been published."""
        commits = self.line.commits
        versions = [self._version(revision.blob) for revision in revisions]
        for index, (blob, first, last) in enumerate(revisions):
            was_published = self.line.was_published(range(last, first + 1))
            if was_published is not False:
                # What a version held when a new one replaced it is taken to have been released.
                was_replaced = not {*versions[index + 1 : index + 2]} <= {*versions[: index + 1]}
                commit = commits[min(first, len(commits) - 1)]
                label = f"{self._name} (commit {commit[:7]})" if last else self._name
                yield _Release(first, blob, label, was_published or was_replaced)

    def _releases_aside(
        self, paths: list[str], code: str, revisions: list[_Revision]
    ) -> Iterator[_Release]:
        """Yield what was published off the line, or tagged before the revisions that were read."""
        read = max((revision.first for revision in revisions), default=-1)
        for commit, age, changed in self._tags_and_side_tips:
            tag = self.line.tags.get(commit)
            label = f"the tag {printable(tag)}" if tag else f"{self._name} (commit {commit[:7]})"
            if age > read or commit not in self.line.ages:
                blobs = self._tagged_blobs(paths, code, age, changed)
                yield from (_Release(age, blob, label) for blob in blobs)

    def _tagged_blobs(
        self, paths: list[str], code: str, age: int, changed: dict[str, str]
    ) -> list[str]:
        """Return what held a catalogue in a commit that `changed` some files since this age."""
        blobs = []
        for path in paths:
            held = (blob for blob, first, last in self._revisions(path) if last <= age <= first)
            blobs.append(changed.get(path, next(held, "")))
        # On that branch it may have been in a file that the main line never had.
        return [blob for blob in blobs if self._holds(blob, code)] or [
            changed[path]
            for path in self._own(changed)
            if self._holds(changed[path], code)
            and (path in self._present or self._has_no_catalogue(path))
        ]

    @cached_property
    def _tags_and_side_tips(self) -> list[tuple[str, int, dict[str, str]]]:
        """Each one's commit, its age on the line or where it left it, and its new blobs since."""
        line, aside = self.line, self.line.published_aside
        pairs = [f"{commit} {line.commits[age]}" for commit, age in aside.items()]
        return [(commit, line.ages[commit], {}) for commit in line.tags if commit in line.ages] + [
            (commit, aside[commit], {line.absolute(path): new for path, _, new in changes})
            for commit, changes in zip(aside, self.blobs.changes(pairs), strict=True)
        ]

    def _gap(self, revisions: list[_Revision]) -> Gap | None:
        if not revisions:
            return None
        line, age, version = self.line, revisions[0].first, self._version(revisions[0].blob)
        if len(revisions) > MOST_REVISIONS or age == len(line.commits):
            return Gap(_BEYOND_LIMIT, version, may_hide_any=False)
        if line.commits[age] in line.shallow_commits:
            return Gap(line.shallow_advice, version, version == self._version(revisions[-1].blob))
        return None

    def _at_merge_base(self, paths: list[str], code: str) -> list[str]:
        files = self.line.files_at(self.line.merge_base)
        blobs = [files[path] for path in paths if self._holds(files.get(path, ""), code)]
        if files.get(paths[0]) in blobs:
            return blobs[:1]
        return sorted(blobs, key=lambda blob: natural_order(self._version(blob)), reverse=True)

    def _holds(self, blob: str, code: str) -> bool:
        return bool(blob) and self.blobs.identity(blob)[:2] == ("catalogue", code)

    def _version(self, blob: str) -> str:
        return self.blobs.identity(blob).version

    @cached_property
    def _changes(self) -> dict[str, list[tuple[int, str]]]:
        """For each file, the age of each commit that changed it, and the blob that it replaced."""
        found: dict[str, list[tuple[int, str]]] = {}
        for age, changes in enumerate(self.blobs.changes(self.line.commits_with_first_parents)):
            for path, old, _ in changes:
                found.setdefault(path, []).append((age, old))
        return {self.line.absolute(path): changes for path, changes in found.items()}

    def _revisions(self, path: str) -> Iterator[_Revision]:
        """Yield a file's revisions on the line, newest first."""
        blob, last = self._files.get(path, ""), 0
        for age, old in (*self._changes.get(path, ()), (len(self.line.commits), "")):
            if blob:
                yield _Revision(blob, age, last)
            blob, last = old, age + 1

    def _git_name(self, path: str) -> str:
        """On Windows and macOS, git's name for a file may differ in case or Unicode form."""
        if path in self._files:
            return path
        name = next((name for name in self._files if _folded(name) == _folded(path)), path)
        with suppress(OSError):
            if not os.path.samefile(name, path):
                return path
        return name

    def _with_predecessors(self, current: list[str], code: str) -> list[str]:
        """Return the files that have a catalogue's code, and those that it was moved from."""
        if all(self._arrival(path, code).first == len(self.line.commits) - 1 for path in current):
            return current
        paths = [*current, *filter(self._has_no_catalogue, sorted(self._vacated[code]))]
        # Another project's file, or another catalogue's, counts only if it lost the code just as
        # one of ours gained it.
        for path in paths:
            arrival = self._arrival(path, code)
            before = self._last_held_at.get(arrival.first + 1, {})
            if not any(self._holds(before.get(own, ""), code) for own in paths):
                left = [other for other, blob in before.items() if self._lost(other, blob, code)]
                paths += [other for other in left if before[other] == arrival.blob] or left
        return paths

    def _arrival(self, path: str, code: str) -> _Revision:
        """Return a file's first revision with the code. One that isn't on the line has age -1."""
        oldest_first = reversed(list(self._revisions(path)))
        holding = (revision for revision in oldest_first if self._holds(revision.blob, code))
        return next(holding, _Revision("", -1, -1))

    @cached_property
    def _last_held_at(self) -> dict[int, dict[str, str]]:
        """By a commit's age, the files' blobs that no later commit on the line has kept."""
        found = {0: self._files}
        for path, changes in self._changes.items():
            for age, old in changes:
                found.setdefault(age + 1, {})[path] = old
        return found

    @cached_property
    def _vacated(self) -> dict[str, set[str]]:
        """By code, the project's files that lately held a catalogue, and aren't one of its own."""
        committed, found = self._changes.keys() | self._files.keys(), defaultdict(set)
        configs = (path for path in committed if os.path.basename(path) == CONFIG_NAME)
        for path in self._own(committed - self._present.keys(), map(os.path.dirname, configs)):
            for revision in islice(self._revisions(path), _LAST_FEW):
                kind, code, _ = self.blobs.identity(revision.blob)
                if kind == "catalogue":
                    found[code].add(path)
        return found

    def _own(self, paths: Iterable[str], once_nested: Iterable[str] = ()) -> Iterator[str]:
        """Yield the JSON files that belong to the project by where they lie, bar its lists."""
        project, root = self._project, self._project.root
        nested = [*once_nested, *(project.discovery.nested if project.discovery else ())]
        nested = [folder for folder in nested if not is_within(root, folder)]
        for path in paths:
            is_nested = any(is_within(path, folder) for folder in nested)
            if is_within(path, root) and not is_nested and self._may_be_catalogue(path):
                yield path

    def _may_be_catalogue(self, path: str) -> bool:
        project, source = self._project, self._project.saved.get(path)
        if not path.lower().endswith(".json") or (source and source.identity.kind == "list"):
            return False
        inside = is_within(path, project.root)
        return not (inside and project.config.excludes(relative(path, project.root)))

    def _lost(self, path: str, blob: str, code: str) -> bool:
        """Return whether a file held a catalogue that its own project no longer has there."""
        may_have = self._may_be_catalogue(path) and (path in self._present or self._is_gone(path))
        if not (may_have and self._holds(blob, code)):
            return False
        root = project_root(os.path.dirname(path), ())
        if root == self._project.root:
            return True
        others = discover(root, Config(), passing_over="nothing").files
        return not any(Source(other).identity[:2] == ("catalogue", code) for other in others)

    def _has_no_catalogue(self, path: str) -> bool:
        """A file that is only hidden from the project still has its catalogue."""
        source = self._project.saved.get(path)
        return self._is_gone(path) or (source is not None and source.identity.kind is None)

    def _is_gone(self, path: str) -> bool:
        is_there = _is_regular_file(path)
        if path not in self._project.saved:
            self._looked_for[path] = is_there
        return not (is_there or path in self._left_out)

    @cached_property
    def _left_out(self) -> set[str]:
        """The files that a sparse checkout has, but doesn't put on disk."""
        entries = git.run(self.line.root, "ls-files", "-t", "-z").split("\0")
        return {self.line.absolute(entry[2:]) for entry in entries if entry.startswith("S ")}

    def is_outdated(self) -> bool:
        """Return whether a file outside the project that an answer rests on has come or gone."""
        return any(_is_regular_file(path) != was for path, was in self._looked_for.items())

    def _why_unreadable(self, path: str) -> str | None:
        """Return why nothing can be said about a file's version."""
        line = self.line
        if line.shallow_commits and not (line.checked_out or line.merge_base):
            return line.shallow_advice
        # A new file may have been moved from any that is gone.
        paths = [path] if path in self._files else self._gone_since_tip
        unknown = [path for path in paths if not self.blobs.identity(self._files[path]).kind]
        if name := git.clean_filter(line.root, unknown):
            return (
                f"Git stores this file through the filter {quote(name)}, so Muster can't read what "
                "the version was published with. Take the file out of that filter in "
                '.gitattributes, or name a folder of published copies as "base" in muster.toml.'
            )
        return None

    @cached_property
    def _gone_since_tip(self) -> list[str]:
        missing = (path for path in self._files if not os.path.lexists(path))
        return [path for path in missing if path not in self._left_out]

    def lost_catalogues(self, codes: set[str]) -> dict[str, bytes]:
        """Return the project's catalogues at the merge base whose codes it no longer has."""
        files, lost = self.line.files_at(self.line.merge_base), {}
        for path in self._own(files):
            if path in self._project.saved or self._is_gone(path):
                kind, code, _ = self.blobs.identity(files[path])
                if kind == "catalogue" and code not in codes:
                    lost[path] = self.blobs.reader.read(files[path])
        return lost

    def committed_kind(self, path: str) -> Kind | None:
        """Return what a file was in the last commit in which it wasn't blank."""
        path = self._git_name(path)
        if path not in self._files:
            # After `git mv`, only the index tells which committed file this is.
            staged = git.staged_blobs(self.line.root).get(relative(path, self.line.root))
            path = next((name for name, blob in self._files.items() if blob == staged), "")
        for revision in islice(self._revisions(path), MOST_REVISIONS) if path else ():
            data = self.blobs.reader.read(revision.blob)
            if not holds_nothing(data):
                return identify(data, path).kind
        return None


def unreadable(error: git.GitError) -> Gap:
    return Gap(f"What this version was published with can't be seen. {error}")


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _is_regular_file(path: str) -> bool:
    return os.path.isfile(path) and os.path.realpath(path) == path
