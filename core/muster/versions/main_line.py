"""The main line of a git repository: its commits, and which of them were published.

A commit's age is how many came after it on the line. A commit was published if it is tagged, or
was once the line's tip. Git doesn't record tips, but reflogs, merges and CI each tell of some.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import msgspec

from muster.project import git
from muster.project.paths import CONFIG_NAME
from muster.project.source import read_file
from muster.versions.blobs import ENDINGS

MOST_COMMITS = 10_000

_LOCAL, _REMOTE, _TAG = "refs/heads/", "refs/remotes/", "refs/tags/"
_ORIGIN = _REMOTE + "origin/"
_USUAL_LINES = (
    *(_ORIGIN + name for name in ("HEAD", "main", "master")),
    *(_LOCAL + name for name in ("main", "master")),
    _ORIGIN + "trunk",
    _LOCAL + "trunk",
)
_MERGED_BRANCH = (
    r"Merge (?:remote-tracking )?branch(?:es)? '(?P<source>[^']*)'.*?(?: into (?P<target>\S+))?"
)


class UnknownRef(Exception):
    pass


class _Move(NamedTuple):
    """A move of the line's tip from one commit to another."""

    old: str
    new: str
    is_one_step: bool
    """False for a fetch, which may take in several moves that were made elsewhere."""


class _GitHubEvent(msgspec.Struct):
    before: str = ""
    after: str = ""
    ref: str = ""
    pull_request: msgspec.Raw = msgspec.Raw()


class MainLine:
    """Raises `git.GitError` where git can't be asked, and `UnknownRef` for a missing base."""

    def __init__(self, root: str, base: str | None) -> None:
        self.root = root
        self._files: dict[str, dict[str, str]] = {"": {}}
        self.tags: dict[str, str] = {}
        """The name of each tagged commit's tag."""
        refs = {}
        fields = "--format=%(refname) %(objectname) %(*objectname) %(*objecttype) %(symref)"
        for row in self._lines("for-each-ref", fields, _LOCAL, _REMOTE, _TAG):
            name, commit, tagged, tagged_type, target = row.split(" ")
            if tagged_type == "tag":  # Before 2.45, git only looks through one tag here.
                [tagged] = self._lines("rev-parse", tagged + "^{}")
            if name.startswith(_TAG):
                self.tags[tagged or commit] = name.removeprefix(_TAG)
            else:
                refs[name] = commit, target or name
        self.head, self._head_ref = self._resolve("HEAD")
        if base is None:
            self.tip, self._ref = refs[self._choose(refs)] if refs else (self.head, "HEAD")
        else:
            self.tip, self._ref = self._resolve(base)
            if not self.tip:
                raise UnknownRef(base)
        self.name = base or self._ref.removeprefix(_LOCAL).removeprefix(_REMOTE)
        self._branch = _branch(self._ref)
        self.is_guess = base is None and not refs
        """With no branch at all, the checkout's own history stands in for the line."""

    def _lines(self, *arguments: str, feed: str = "") -> list[str]:
        return git.run(self.root, *arguments, feed=feed).split("\n")[:-1]

    def _choose(self, refs: dict[str, tuple[str, str]]) -> str:
        remote_heads = (name for name, (_, target) in refs.items() if target != name)
        if usual := next((name for name in (*_USUAL_LINES, *remote_heads) if name in refs), None):
            return usual
        branches = set(map(_branch, refs))
        branch = branches.pop() if len(branches) == 1 else self._first_branch()
        return next(
            (name for name in (_ORIGIN + branch, _LOCAL + branch) if name in refs), min(refs)
        )

    def _first_branch(self) -> str:
        """Return the branch that the repository began with, while its reflog remembers."""
        for entry, action in reversed(self._reflog("%gD", "--branches")):
            if action.startswith(("commit (initial)", "clone:")):
                return entry.rpartition("@{")[0].removeprefix(_LOCAL)
        raise git.GitError(
            f'No branch is clearly the main line; name it as "base" in {CONFIG_NAME}.'
        )

    def _reflog(self, field: str, ref: str) -> list[list[str]]:
        """Return a field and the action of each entry, newest first."""
        options = "--walk-reflogs", "--encoding=UTF-8", f"--format={field} %gs"
        return [row.split(" ", 1) for row in self._lines("log", *options, ref, "--")]

    def _resolve(self, name: str) -> tuple[str, str]:
        """Return a name's commit, and its full name if it is a ref. Both are empty if unknown."""
        if not (name.startswith(("-", "^")) or ".." in name):
            with suppress(git.GitError):
                commit = f"{name}^{{commit}}"
                found = self._lines("rev-parse", commit, "--symbolic-full-name", name, "--")
                return found[0], found[1]
        return "", ""

    @cached_property
    def _log(self) -> list[str]:
        """Each commit's id followed by its parents', newest first."""
        options = "--first-parent", "--parents", f"--max-count={MOST_COMMITS}"
        return self._lines("rev-list", *options, self.tip, "--")

    @cached_property
    def commits(self) -> list[str]:
        return [row[: len(self.tip)] for row in self._log]

    @property
    def commits_with_first_parents(self) -> list[str]:
        return [row[: 2 * len(self.tip) + 1] for row in self._log]

    @cached_property
    def ages(self) -> dict[str, int]:
        return {commit: age for age, commit in enumerate(self.commits)}

    def files_at(self, commit: str) -> dict[str, str]:
        """Return the blob of each JSON file and muster.toml in a commit."""
        if commit not in self._files:
            files = {}
            for entry in git.run(self.root, "ls-tree", "-r", "-z", commit).split("\0"):
                if entry.startswith("100") and entry.lower().endswith(ENDINGS):
                    about, _, path = entry.partition("\t")
                    files[self.absolute(path)] = about.rpartition(" ")[2]
            self._files[commit] = files
        return self._files[commit]

    def absolute(self, path: str) -> str:
        # The root of a drive already ends with a separator.
        return self.root.rstrip(os.sep) + os.sep + path.replace("/", os.sep)

    @cached_property
    def merge_base(self) -> str:
        """The commit where the checkout left the line. Empty if they share none."""
        if self.head in (self.tip, ""):
            return self.head
        with suppress(git.GitError):
            return self._lines("merge-base", self.tip, self.head)[0]
        return ""

    @cached_property
    def checked_out(self) -> bool:
        """Whether the checkout is on the line itself, and not on a branch from it."""
        if self._branch and (branch := _branch(self._head_ref)):
            return self._branch == branch
        return self.head in self.ages

    @cached_property
    def shallow_commits(self) -> set[str]:
        with suppress(OSError):
            shallow = read_file(os.path.join(git.git_folders(self.root)[1], "shallow"))
            return set(shallow.decode().split())
        return set()

    @property
    def shallow_advice(self) -> str:
        command = "git fetch --unshallow"
        if self.is_guess or not self.checked_out or not self.merge_base:
            command += ' origin "+refs/heads/*:refs/remotes/origin/*"'
        return f"This shallow clone hides what the version was published with; run `{command}`."

    def was_published(self, ages: range) -> bool | None:
        """Return whether any of some successive commits was published, or None if unknown."""
        published = self._published_ages
        if bisect_left(published, ages.start) < bisect_left(published, ages.stop):
            return True
        return False if all(age in self._passed_over for age in ages) else None

    @cached_property
    def _published_ages(self) -> list[int]:
        ages = {self.ages[commit] for commit in self._published if commit in self.ages}
        # A merge into the line was the tip, and so was its first parent.
        merged = {age + step for age in self._merges_into_line() for step in (0, 1)}
        return sorted(ages | (merged - self._passed_over))

    @cached_property
    def _passed_over(self) -> set[int]:
        """The ages of the commits that reached the line only along with a later one."""
        starts = self.ages | {commit: age for commit, (age, _) in self._branched_off.items()}
        return {
            age
            for old, new, is_one_step in self._moves
            if is_one_step and new in self.ages
            for age in range(self.ages[new] + 1, starts.get(old, 0))
        }

    def _merges_into_line(self) -> Iterator[int]:
        feed = "".join(row[: len(self.tip)] + "\n" for row in self._log if row.count(" ") > 1)
        options = "--no-walk", "--encoding=UTF-8", "--format=:%s", "--stdin"
        rows = self._lines("rev-list", *options, feed=feed) if feed else []
        for header, subject in zip(rows[::2], rows[1::2], strict=True):
            if _merges_into(self._branch, subject[1:]):
                yield self.ages[header.removeprefix("commit ")]

    @property
    def published_aside(self) -> dict[str, int]:
        """The published commits off the line, oldest first, with the age where each left it.

        They are tags on other branches, and tips that a pull has made a merge's second parent.
        A tip that was amended or rebased away doesn't count.
        """
        found = self._branched_off.items()
        return {commit: age for commit, (age, merged) in found if merged or commit in self.tags}

    @cached_property
    def _published(self) -> set[str]:
        tips = (commit for move in self._moves for commit in (move.old, move.new) if commit)
        return {self.tip, *self.tags, *tips}

    @cached_property
    def _branched_off(self) -> dict[str, tuple[int, bool]]:
        """For each tag and tip off the line, the age where it left, and whether it was merged."""
        aside = self._published.difference(self.ages)
        if not aside:
            return {}
        feed = "\n".join([*sorted(aside), self.tip, f"^{self.commits[-1]}", ""])
        options = "--parents", "--topo-order", "--ignore-missing", "--stdin"
        graph = [row.split() for row in self._lines("rev-list", *options, feed=feed)]
        merged, forks, oldest = {self.tip}, dict(self.ages), len(self.commits) - 1
        for commit, *parents in graph:
            merged.update(parents if commit in merged else ())
        for commit, *parents in reversed(graph):
            fork = min((forks.get(parent, oldest) for parent in parents), default=oldest)
            forks.setdefault(commit, fork)
        return {commit: (age, commit in merged) for commit, age in forks.items() if commit in aside}

    @cached_property
    def _moves(self) -> list[_Move]:
        return [*self._moves_in_reflog(), *self._push_in_ci()]

    def _moves_in_reflog(self) -> Iterator[_Move]:
        entries = self._reflog("%H", self._ref) if self._branch else []
        if not entries:
            return
        old, (first, action) = "", entries[-1]
        if first != self.commits[-1] and not action.startswith("clone:"):  # Else none came before.
            with suppress(git.GitError):
                old = self._lines("rev-parse", f"{self._ref}@{{{len(entries)}}}")[0]
        fetched = rf"^(fetch|pull|clone)|@{{u|/{re.escape(self._branch)}(:|$)"
        for new, action in reversed(entries):
            if self._ref.startswith(_REMOTE):
                yield _Move(old, new, action == "update by push")
            else:
                yield _Move(old, new, not re.search(fetched, action))
            old = new

    def _push_in_ci(self) -> Iterator[_Move]:
        """Yield the push that GitHub's or GitLab's CI is running for, if it went to the line."""
        setting, event = os.environ.get, _GitHubEvent()
        with suppress(OSError, ValueError, msgspec.MsgspecError):
            written = read_file(setting("GITHUB_EVENT_PATH", ""))
            event = msgspec.json.decode(written, type=_GitHubEvent)
        old = event.before or setting("CI_COMMIT_BEFORE_SHA", "")
        branch = event.ref.removeprefix(_LOCAL) or setting("CI_COMMIT_BRANCH")
        branch = branch or setting("CI_COMMIT_REF_NAME")
        elsewhere = len(event.pull_request) or branch not in (None, self._branch or branch)
        # A branch's first push, and a run for anything but a push, have an id of zeros.
        if old.strip("0") and re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", old) and not elsewhere:
            yield _Move(old, event.after or setting("CI_COMMIT_SHA") or self.head, True)


def _branch(ref: str) -> str:
    """Return `main` for both `refs/heads/main` and `refs/remotes/origin/main`."""
    if ref.startswith(_LOCAL):
        return ref.removeprefix(_LOCAL)
    return ref.split("/", 3)[-1] if ref.startswith(_REMOTE) else ""


def _merges_into(line: str, subject: str) -> bool:
    """Return whether a subject is git's, GitHub's or GitLab's for merging a branch into the line.

    Any other merge may have been made to catch up with the line, and been pushed only later.
    """
    merge = re.fullmatch(_MERGED_BRANCH, subject)
    if merge is None:
        return subject.startswith("Merge pull request ")
    source, target = merge.groups()
    # Git leaves out the target if it has one of the usual names.
    names = {line} if line and target else {line, "main", "master"}
    if target and target.startswith("'"):  # GitLab's, where the source may be a fork's main line.
        return target.strip("'") in names
    is_own = source in names or ("remote-tracking" in subject and source.partition("/")[2] in names)
    return not is_own and (target is None or target in names)
