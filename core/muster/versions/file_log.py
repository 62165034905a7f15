"""What each JSON file has held on the main line, read only as far as is asked."""

from collections.abc import Iterable, Iterator
from itertools import count, zip_longest
from typing import NamedTuple

from muster.project import git
from muster.versions.main_line import ENDINGS, MOST_COMMITS, MainLine

COMMITS_AT_ONCE = 1_000


class FileChange(NamedTuple):
    age: int
    """How many commits came after the one that made it."""
    old: str | None
    new: str | None
    """The blobs. None where there was no regular file."""


class Revision(NamedTuple):
    """One content of a file."""

    path: str
    blob: str
    last_age: int
    """That of the last commit to hold it."""
    later_changes: int


class FileLog:
    def __init__(self, line: MainLine) -> None:
        self.line = line
        self._next = line.tip
        """The first commit that hasn't been read. Empty at the end of the history."""
        self.files = line.files_at(line.tip)
        self.commits: list[str] = []
        self.changes: dict[str, list[FileChange]] = {}
        """Newest first, as far as has been read."""
        self._merged_lately = False

    def revisions(self, path: str) -> Iterator[Revision]:
        """Newest first."""
        blob, last_age = self.files.get(path), 0
        for later_changes in count():
            if blob is not None:
                yield Revision(path, blob, last_age, later_changes)
            change = self._change(path, later_changes)
            if change is None:
                return
            blob, last_age = change.old, change.age + 1

    def arrival(self, revision: Revision, within: int = MOST_COMMITS) -> FileChange | None:
        """The change that brought a revision, unless it is more than so many commits old."""
        return self._change(revision.path, revision.later_changes, within)

    def first_age(self, revision: Revision) -> int:
        """That of the oldest commit that can be seen to hold a revision."""
        arrival = self.arrival(revision)
        return max(len(self.commits) - 1, 0) if arrival is None else arrival.age

    @property
    def merged_lately(self) -> bool:
        """Whether there is a merge among the commits that are read first."""
        self.read_latest()
        return self._merged_lately

    def differing_in(self, commits: list[str]) -> list[dict[str, str | None]]:
        """For each of some commits, the blobs of the files in which it differs from the tip."""
        found: list[dict[str, str | None]] = [{} for _ in commits]
        pairs = [(self.line.tip, commit) for commit in commits]
        for index, path, blob, _ in _differences(self.line, pairs) if pairs else ():
            found[index][path] = blob
        return found

    def read_latest(self) -> None:
        self._read_more(COMMITS_AT_ONCE)

    def read_all(self) -> None:
        while self._read_more(MOST_COMMITS):
            pass

    def _change(self, path: str, index: int, within: int = MOST_COMMITS) -> FileChange | None:
        while len(self.changes.get(path, ())) <= index:
            if not self._read_more(within):
                return None
        change = self.changes[path][index]
        return change if change.age < within else None

    def _read_more(self, within: int) -> bool:
        if not self._next or len(self.commits) >= within:
            return False
        rows = self.line.first_parents("--parents", self._next, most=COMMITS_AT_ONCE + 1)
        if not self.commits:
            self._merged_lately = any(row.count(" ") > 1 for row in rows)
        found = [row.partition(" ")[0] for row in rows]
        commits = found[:COMMITS_AT_ONCE]
        pairs = zip_longest(commits, found[1:], fillvalue="")
        for index, path, old, new in _differences(self.line, pairs):
            change = FileChange(len(self.commits) + index, old, new)
            self.changes.setdefault(path, []).append(change)
        self.commits += commits
        self._next = "".join(found[COMMITS_AT_ONCE:])
        return True


def _differences(
    line: MainLine, pairs: Iterable[tuple[str, str]]
) -> Iterator[tuple[int, str, str | None, str | None]]:
    """Between each commit and an older one: the pair's index, a path, its old and new blob."""
    feed = "".join(f"{commit} {older}".rstrip() + "\n" for commit, older in pairs)
    options = "--stdin", "-r", "-z", "--raw", "--root", "--no-renames", "--always"
    patterns = (f":(icase)*{ending}" for ending in ENDINGS)
    output = git.run(line.root, "diff-tree", *options, "--", *patterns, feed=feed)
    fields, index = iter(output.split("\0")), -1
    for field in fields:
        if not field.startswith(":"):  # A commit's id comes before its changes.
            index += 1
            continue
        old_mode, new_mode, old, new, _ = field[1:].split()
        path = line.absolute(next(fields))
        yield index, path, _if_regular(old_mode, old), _if_regular(new_mode, new)


def _if_regular(mode: str, blob: str) -> str | None:
    return blob if mode.startswith("100") else None
