"""The main line of a git repository, and where the checkout stands against it."""

import os
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from muster.project import git

MOST_COMMITS = 10_000

_DEFAULT_LINES = (
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
)


class UnknownRef(Exception):
    pass


class Revision(NamedTuple):
    age: int
    """Commits between it and the line's tip."""
    path: str
    blob: str


def _branch(ref: str) -> str | None:
    """`main`, for both `refs/heads/main` and `refs/remotes/origin/main`."""
    if ref.startswith("refs/heads/"):
        return ref.split("/", 2)[2]
    return ref.split("/", 3)[-1] if ref.startswith("refs/remotes/") else None


class MainLine:
    """Raises `git.GitError` where git can't be asked, and `UnknownRef` for a missing base."""

    def __init__(self, root: str, base: str | None) -> None:
        self.root = root
        self._base = base
        fields = "%(refname) %(objectname) %(symref)"
        candidates = git.start(root, "for-each-ref", f"--format={fields}", *_DEFAULT_LINES)
        try:
            self.head, self._head_ref = self._resolve("HEAD")
        finally:
            rows = [line.split() for line in git.finish(candidates).splitlines()]
        refs = {name: (commit, target[0] if target else name) for name, commit, *target in rows}
        if base is None:
            self.tip, self._ref = next(
                (refs[name] for name in _DEFAULT_LINES if name in refs), (self.head, "HEAD")
            )
        else:
            self.tip, self._ref = self._resolve(base)
            if not self.tip:
                raise UnknownRef(base)
        self.name = base or self._ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")

    def _resolve(self, name: str) -> tuple[str, str]:
        """A commit, and the full name of the ref if it is one. Both are empty if there is none."""
        if name.startswith(("-", "^")) or ".." in name:
            return "", ""
        try:
            output = git.run(
                self.root, "rev-parse", f"{name}^{{commit}}", "--symbolic-full-name", name, "--"
            )
        except git.GitError:
            return "", ""
        commit, ref, *_ = output.splitlines()
        return commit, ref

    @cached_property
    def commits(self) -> list[str]:
        """The first-parent history, newest first."""
        if not self.tip:
            return []
        limit = f"--max-count={MOST_COMMITS}"
        return git.run(self.root, "rev-list", "--first-parent", limit, self.tip, "--").split()

    @cached_property
    def revisions(self) -> dict[str, list[Revision]]:
        """Each content that each JSON file has had on the line, newest first."""
        found: dict[str, list[Revision]] = {}
        if len(self.commits) > 1:
            pairs = "".join(f"{commit} {parent}\n" for commit, parent in pairwise(self.commits))
            options = "--stdin", "-r", "-z", "--raw", "--no-renames", "--always"
            output = git.run(self.root, "diff-tree", *options, "--", ":(icase)*.json", feed=pairs)
            fields, age = iter(output.split("\0")), -1
            for field in fields:
                if not field.startswith(":"):
                    age += 1
                    continue
                _, mode, _, blob, _ = field.split()
                path = self._absolute(next(fields))
                if mode.startswith("100"):
                    found.setdefault(path, []).append(Revision(age, path, blob))
        for path, blob in self.files_at(self.commits[-1]).items() if self.commits else ():
            found.setdefault(path, []).append(Revision(len(self.commits) - 1, path, blob))
        return found

    @cached_property
    def latest_blobs(self) -> dict[str, str]:
        """The last content of each JSON file that the line has ever had."""
        return {path: found[0].blob for path, found in self.revisions.items()}

    def files_at(self, commit: str) -> dict[str, str]:
        """The blob of each JSON file in a commit."""
        files = {}
        for entry in git.run(self.root, "ls-tree", "-r", "-z", commit).split("\0"):
            if entry.startswith("100") and entry[-5:].lower() == ".json":
                about, _, path = entry.partition("\t")
                files[self._absolute(path)] = about.split()[2]
        return files

    @cached_property
    def files_at_head(self) -> dict[str, str]:
        return self.files_at(self.head) if self.head else {}

    @cached_property
    def merge_base(self) -> str | None:
        if self.head == self.tip or not self.head:
            return self.head or None
        try:
            return git.run(self.root, "merge-base", self.tip, self.head).strip()
        except git.GitError:
            return None

    @cached_property
    def files_at_merge_base(self) -> dict[str, str]:
        return self.files_at(self.merge_base) if self.merge_base else {}

    @cached_property
    def checked_out(self) -> bool:
        """Whether the checkout is on the line itself, and not on a branch from it."""
        line, branch = _branch(self._ref), _branch(self._head_ref)
        return line == branch if line and branch else self.head in self.commits

    @cached_property
    def shallow_commits(self) -> set[str]:
        try:
            with open(os.path.join(git_folders(self.root)[1], "shallow")) as file:
                return set(file.read().split())
        except OSError:
            return set()

    @property
    def is_guess(self) -> bool:
        """No main line was found, so the checkout's own history stands in for it."""
        return self._base is None and self._ref == "HEAD"

    def _absolute(self, path: str) -> str:
        return self.root + os.sep + path.replace("/", os.sep)


def git_folders(root: str) -> tuple[str, str]:
    """A checkout's own git folder, and the one that it shares with other worktrees."""

    def pointer(path: str, folder: str) -> str | None:
        try:
            with open(path, encoding="utf-8") as file:
                return os.path.join(folder, file.read().removeprefix("gitdir:").strip())
        except (OSError, ValueError):
            return None

    own = pointer(os.path.join(root, ".git"), root) or os.path.join(root, ".git")
    return own, pointer(os.path.join(own, "commondir"), own) or own


def git_stamp(root: str) -> list[tuple[str, int, int]]:
    """Changes whenever a commit, a fetch or a branch switch may have moved the line."""
    own, shared = git_folders(root)
    paths = [
        os.path.join(own, "HEAD"),
        *(os.path.join(shared, one) for one in ("packed-refs", "shallow")),
    ]
    for top in ("refs", "reftable"):
        # Git replaces a ref by renaming, which touches the folder that holds it.
        paths += (folder for folder, _, _ in os.walk(os.path.join(shared, top)))
    stamps = []
    for path in paths:
        try:
            status = os.stat(path)
            stamps.append((path, status.st_mtime_ns, status.st_ino))
        except OSError:
            continue
    return stamps
