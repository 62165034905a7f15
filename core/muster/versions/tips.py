"""Which of the main line's commits were once its tip, so that people could take what they hold.

Git doesn't record that. Reflogs, tags, merges and a CI run's push each tell a part of it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import zip_longest
from typing import Literal, NamedTuple

import msgspec

from muster.project import git
from muster.versions.main_line import MOST_COMMITS, MainLine

WasTip = Literal["yes", "no", "unknown"]

_COMMIT_ID = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")
_MERGED_BRANCH = re.compile(
    r"Merge (?:remote-tracking )?branch(?:es)? '(?P<source>[^']*)'.*?(?: into (?P<target>\S+))?"
)


class SideTip(NamedTuple):
    """A commit that was the tip, and that the line now reaches only by a merge's second parent."""

    commit: str
    fork_age: int
    """That of the line's newest commit among its ancestors."""


class _GitHubEvent(msgspec.Struct):
    before: str = ""
    after: str = ""
    ref: str = ""
    pull_request: msgspec.Raw = msgspec.Raw()


class Tips:
    def __init__(self, line: MainLine) -> None:
        self._line = line
        self._moves = [*self._reflog(), *self._push()]
        moved = (commit for old, new, _ in self._moves for commit in (old, new) if commit)
        self._tips = {line.tip, *self._tagged(), *moved}

    @cached_property
    def _known(self) -> set[int]:
        return {self._line.ages[commit] for commit in self._tips if commit in self._line.ages}

    @cached_property
    def _leaps(self) -> dict[int, set[str]]:
        """By a tip's age, the commits from which the line moved to it in one step."""
        ages, leaps = self._line.ages, defaultdict(set)
        for old, new, is_one_step in self._moves:
            if old and is_one_step and new in ages:
                leaps[ages[new]].add(old)
        return leaps

    def aside(self, commits: list[str], most: int) -> list[SideTip]:
        """The latest tips that were merged into these, the line's last commits. Newest first."""
        ages = {commit: age for age, commit in enumerate(commits)}
        if self._tips <= ages.keys():
            return []
        options = "--parents", "--topo-order", f"--max-count={MOST_COMMITS}"
        listed = git.run(self._line.root, "rev-list", *options, commits[0], f"^{commits[-1]}", "--")
        forks, found = dict(ages), []
        for commit, *parents in map(str.split, reversed(listed.splitlines())):
            if commit not in ages:
                forks[commit] = min(
                    (forks.get(one, len(ages)) for one in parents), default=len(ages)
                )
                if commit in self._tips:
                    found.append(SideTip(commit, forks[commit]))
        return found[::-1][:most]

    def any_of(self, ages: range) -> WasTip:
        """Whether one of these successive commits was ever the tip."""
        if any(age in ages for age in self._known):
            return "yes"
        next_tip = max(age for age in self._known if age < ages.start)
        if any(
            self._length(old, next_tip) > ages[-1] - next_tip
            for old in self._leaps.get(next_tip, ())
        ):
            return "no"
        return "yes" if any(age in ages for age in self._merged) else "unknown"

    def _length(self, old: str, new_age: int) -> int:
        """How many of the line's commits a leap brought."""
        ages = self._line.ages
        if old in ages:
            return ages[old] - new_age
        # The old tip was rewritten, or merged into a branch that the line then moved to.
        try:
            return len(self._line.first_parents(list(ages)[new_age], f"^{old}"))
        except git.GitError:
            return 0

    def _tagged(self) -> list[str]:
        fields = "--format=%(objectname) %(*objectname)"
        return git.run(self._line.root, "for-each-ref", fields, "refs/tags").split()

    @cached_property
    def _merged(self) -> set[int]:
        """A merge into the line was the tip, and so was its first parent."""
        line, found = self._line, set[int]()
        rows = line.first_parents("--merges", "--encoding=UTF-8", "--format=:%s", line.tip)
        for header, subject in zip(rows[::2], rows[1::2], strict=True):
            age = line.ages.get(header.removeprefix("commit "))
            if age is not None and _merges_into(line.branch, subject[1:]):
                found |= {age, age + 1}
        return found

    def _reflog(self) -> Iterator[tuple[str, str, bool]]:
        """Each move of the line's ref. A fetch may have taken in several moves made elsewhere."""
        line = self._line
        entries = (
            [one.split(" ", 1) for one in line.reflog("%H %gs", line.ref)] if line.branch else []
        )
        oldest = ""
        with suppress(git.GitError):
            if entries:
                oldest = git.run(line.root, "rev-parse", f"{line.ref}@{{{len(entries)}}}").strip()
        copied = re.compile(rf"^(fetch|pull|clone)|@{{u|/{re.escape(line.branch or '')}(:|$)")
        is_remote = line.ref.startswith("refs/remotes/")
        for (new, action), before in zip_longest(entries, entries[1:], fillvalue=[oldest]):
            is_one_step = action == "update by push" if is_remote else not copied.search(action)
            yield before[0], new, is_one_step

    def _push(self) -> Iterator[tuple[str, str, bool]]:
        """The push that CI is running for, unless it went to another branch."""
        setting, event = os.environ.get, _GitHubEvent()
        with (
            suppress(OSError, ValueError, msgspec.MsgspecError),
            open(setting("GITHUB_EVENT_PATH", ""), "rb") as file,
        ):
            event = msgspec.json.decode(file.read(), type=_GitHubEvent)
        old = event.before or setting("CI_COMMIT_BEFORE_SHA", "")
        new = event.after or setting("CI_COMMIT_SHA") or self._line.head
        branch = event.ref.removeprefix("refs/heads/") or setting("CI_COMMIT_BRANCH")
        branch = branch or setting("CI_COMMIT_REF_NAME")
        elsewhere = len(event.pull_request) or branch not in (None, self._line.branch or branch)
        # A branch's first push, and a run for anything but a push, have an id of zeros.
        if _COMMIT_ID.fullmatch(old) and old.strip("0") and not elsewhere:
            yield old, new, True


def _merges_into(line: str | None, subject: str) -> bool:
    """Whether a merge's subject is git's, GitHub's or GitLab's for taking a branch into the line.

    Any other merge may have been made to catch up with the line, and been pushed only later.
    """
    merge = _MERGED_BRANCH.fullmatch(subject)
    if merge is None:
        return subject.startswith("Merge pull request ")
    source, target = merge.groups()
    # Git leaves out the target if it has one of the usual names.
    names = {line} if line and target else {line, "main", "master"}
    if target and target.startswith("'"):  # GitLab's, where the source may be a fork's main line.
        return target.strip("'") in names
    is_own = source in names or ("remote-tracking" in subject and source.partition("/")[2] in names)
    return not is_own and (target is None or target in names)
