"""The main line of a git repository, and where the checkout stands against it."""

import os
from collections.abc import Collection
from functools import cached_property, lru_cache

from muster.project import git
from muster.project.git import git_folders
from muster.project.paths import CONFIG_NAME, Stamp, relative, stamp_at

MOST_COMMITS = 10_000
ENDINGS = (".json", CONFIG_NAME)
"""Those of the committed files that matter here."""

_ORIGIN, _LOCAL = "refs/remotes/origin/", "refs/heads/"
_USUAL_LINES = (
    *(_ORIGIN + name for name in ("HEAD", "main", "master")),
    *(_LOCAL + name for name in ("main", "master")),
    _ORIGIN + "trunk",
    _LOCAL + "trunk",
)


class UnknownRef(Exception):
    pass


def _branch(ref: str) -> str | None:
    """`main`, for both `refs/heads/main` and `refs/remotes/origin/main`."""
    if ref.startswith(_LOCAL):
        return ref.removeprefix(_LOCAL)
    return ref.split("/", 3)[-1] if ref.startswith("refs/remotes/") else None


class MainLine:
    """Raises `git.GitError` where git can't be asked, and `UnknownRef` for a missing base."""

    def __init__(self, root: str, base: str | None) -> None:
        self.root = root
        self._files: dict[str, dict[str, str]] = {"": {}}
        fields = "--format=%(refname) %(objectname) %(symref)"
        listed = git.run(root, "for-each-ref", fields, "refs/heads", "refs/remotes")
        rows = (line.split(" ") for line in listed.split("\n") if line)
        refs = {name: (commit, target or name) for name, commit, target in rows}
        self.head, self._head_ref = self._resolve("HEAD")
        if base is None:
            self.tip, self.ref = refs[self._choose(refs)] if refs else (self.head, "HEAD")
        else:
            self.tip, self.ref = self._resolve(base)
            if not self.tip:
                raise UnknownRef(base)
        self.name = base or self.ref.removeprefix(_LOCAL).removeprefix("refs/remotes/")
        self.branch = _branch(self.ref)
        self.is_guess = base is None and not refs
        """With no branch at all, the checkout's own history stands in for the line."""

    def _choose(self, refs: dict[str, tuple[str, str]]) -> str:
        others_default = (name for name, (_, target) in refs.items() if target != name)
        if usual := next((one for one in (*_USUAL_LINES, *others_default) if one in refs), None):
            return usual
        branches = set(map(_branch, refs))
        branch = branches.pop() if len(branches) == 1 else self._first_branch()
        if branch is None:
            raise git.GitError(
                f'No branch is clearly the main line; name it as "base" in {CONFIG_NAME}.'
            )
        return next((one for one in (_ORIGIN + branch, _LOCAL + branch) if one in refs), min(refs))

    def _first_branch(self) -> str | None:
        """The branch that the repository began with, while its reflog remembers."""
        for line in reversed(self.reflog("%gD %gs", "--branches")):
            entry, _, action = line.partition(" ")
            if action.startswith(("commit (initial)", "clone:")):
                return entry.rpartition("@{")[0].removeprefix(_LOCAL)
        return None

    def reflog(self, fields: str, ref: str) -> list[str]:
        """Newest first."""
        options = "--walk-reflogs", "--encoding=UTF-8", f"--format={fields}"
        return git.run(self.root, "log", *options, ref, "--").split("\n")[:-1]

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
        commit, ref, *_ = output.split("\n")
        return commit, ref

    def first_parents(self, *arguments: str, most: int = MOST_COMMITS) -> list[str]:
        """The lines of `git rev-list` along first parents, newest first."""
        options = "--first-parent", f"--max-count={most}"
        return git.run(self.root, "rev-list", *options, *arguments, "--").split("\n")[:-1]

    @cached_property
    def ages(self) -> dict[str, int]:
        """For each commit of the line, how many came after it."""
        return {commit: age for age, commit in enumerate(self.first_parents(self.tip))}

    def files_at(self, commit: str) -> dict[str, str]:
        """The blob of each JSON file and muster.toml in a commit."""
        if commit not in self._files:
            files = {}
            for entry in git.run(self.root, "ls-tree", "-r", "-z", commit).split("\0"):
                if entry.startswith("100") and entry.lower().endswith(ENDINGS):
                    about, _, path = entry.partition("\t")
                    files[self.absolute(path)] = about.rpartition(" ")[2]
            self._files[commit] = files
        return self._files[commit]

    @cached_property
    def merge_base(self) -> str:
        """Empty if the checkout shares no commit with the line."""
        if self.head in (self.tip, ""):
            return self.head
        try:
            return git.run(self.root, "merge-base", self.tip, self.head).strip()
        except git.GitError:
            return ""

    @cached_property
    def checked_out(self) -> bool:
        """Whether the checkout is on the line itself, and not on a branch from it."""
        if self.branch and (branch := _branch(self._head_ref)):
            return self.branch == branch
        return self.head == self.tip or (self.head == self.merge_base and self.head in self.ages)

    @cached_property
    def shallow_commits(self) -> set[str]:
        try:
            with open(os.path.join(git_folders(self.root)[1], "shallow")) as file:
                return set(file.read().split())
        except OSError:
            return set()

    @property
    def shallow_advice(self) -> str:
        command = "git fetch --unshallow"
        if self.is_guess or not self.checked_out or not self.merge_base:
            command += ' origin "+refs/heads/*:refs/remotes/origin/*"'
        return f"This shallow clone hides what the version was published with; run `{command}`."

    @cached_property
    def left_out(self) -> set[str]:
        """The files that a sparse checkout has, but doesn't put on disk."""
        entries = git.run(self.root, "ls-files", "-t", "-z").split("\0")
        return {self.absolute(entry[2:]) for entry in entries if entry.startswith("S ")}

    def staged(self, path: str) -> str | None:
        """A file's blob in the index."""
        stamp = stamp_at(os.path.join(git_folders(self.root)[0], "index"))
        return _index(self.root, stamp).get(relative(path, self.root))

    def filter_of(self, paths: Collection[str]) -> str | None:
        """The clean filter, such as `lfs`, that one of these files passes on its way into git."""
        feed = "".join(path + "\0" for path in paths)
        answer = feed and git.run(self.root, "check-attr", "-z", "--stdin", "filter", feed=feed)
        names = answer.split("\0")[2::3]
        return next((one for one in names if one not in ("unspecified", "unset", "set")), None)

    def absolute(self, path: str) -> str:
        # The root of a drive already ends with a separator.
        return self.root.rstrip(os.sep) + os.sep + path.replace("/", os.sep)


@lru_cache(maxsize=1)
def _index(root: str, _stamp: Stamp | None) -> dict[str, str]:
    listed = git.run(root, "ls-files", "--stage", "-z", "--", ":(icase)*.json")
    entries = (entry.split("\t", 1) for entry in listed.split("\0")[:-1])
    return {path: about.split()[1] for about, path in entries}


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
