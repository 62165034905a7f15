"""Which of the main line's commits were once its tip, so that people could take what they hold.

Git doesn't record that. Reflogs, tags, merges and a CI run's push each tell a part of it.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import Literal

import msgspec

from muster.project import git
from muster.versions.main_line import MainLine

WasTip = Literal["yes", "no", "unknown"]

_COMMIT_ID = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")


class _GitHubEvent(msgspec.Struct):
    before: str = ""
    after: str = ""
    ref: str = ""
    pull_request: msgspec.Raw = msgspec.Raw()


class Tips:
    def __init__(self, line: MainLine) -> None:
        self._line = line
        ages, tips = line.ages, [line.tip, *self._tagged()]
        self._leaps: dict[int, set[str]] = {}
        """By a tip's age, the commits from which the line moved to it in one step."""
        for old, new, is_one_step in (*self._reflog(), *self._push()):
            tips += old, new
            if old and is_one_step and new in ages:
                self._leaps.setdefault(ages[new], set()).add(old)
        self._known = {ages[commit] for commit in tips if commit in ages}
        self._merged = set(self._around_merges())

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

    def _around_merges(self) -> Iterator[int]:
        """A merge was the tip, and so was its first parent."""
        line = self._line
        # Made on a branch, to catch up with the line, which later took the branch whole.
        catching_up = re.compile(f"Merge [^']*'(.*/)?{re.escape(line.branch or '')}'.* into ")
        rows = line.first_parents("--merges", "--encoding=UTF-8", "--format=:%s", line.tip)
        for header, subject in zip(rows[::2], rows[1::2], strict=True):
            age = line.ages.get(header.removeprefix("commit "))
            if age is not None and not catching_up.match(subject, 1):
                yield from (age, age + 1)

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
