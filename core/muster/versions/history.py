"""Gathering a catalogue's baseline from the main line."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from muster.model.catalogue import Catalogue
from muster.project import git
from muster.project.project import Project
from muster.project.source import holds_nothing, identify, loaded_catalogue
from muster.reading.document import LARGEST
from muster.reading.kinds import Kind
from muster.versions.baseline import Baseline, Content, Gap, Snapshot, natural_order
from muster.versions.blobs import Blobs, Wanted
from muster.versions.file_log import COMMITS_AT_ONCE, FileLog, Revision
from muster.versions.lineage import Lineage
from muster.versions.main_line import MOST_COMMITS
from muster.versions.tips import SideTip, Tips, WasTip
from muster.wording import printable, quote

MOST_REVISIONS = 50
_CHEAP_BYTES = 256 * 1024
_BEYOND_LIMIT = (
    f"This version began before the catalogue's last {MOST_REVISIONS} revisions or the main line's "
    f"last {MOST_COMMITS:,} commits, which is as far as Muster looks back. A new version ends this."
)


class _Trail(NamedTuple):
    """The revisions that hold a catalogue, newest first, and what hides the older ones."""

    revisions: list[Revision]
    gap: Gap | None = None


class History:
    def __init__(self, log: FileLog, project: Project, blobs: Blobs) -> None:
        self.line = line = log.line
        self.log = log
        self.reader = git.BlobReader(line.root, LARGEST)
        self._blobs = blobs
        # Not a method: a cycle would leave git running until the next garbage collection.
        self._identity = partial(blobs.identity, read=self.reader.read)
        self.lineage = Lineage(line, self.log, project, self._identity)

    def baseline(self, wanted: Wanted, present: Mapping[str, str]) -> Baseline | None:
        """None for a catalogue that was never committed. `present` is the code of each
        catalogue in the project, by path."""
        line, code = self.line, wanted.code
        saved = self._blobs.saved_as(wanted, like=line.tip)
        twins = sorted(path for path, its in present.items() if its == code and path != wanted.path)
        paths = [self.lineage.git_name(path) for path in (wanted.path, *twins)]
        if reason := self._unreadable(paths[0]):
            return Baseline(code, gap=Gap(reason))
        revisions, gap = self._trail(wanted, paths, present)
        if not (revisions or gap) and paths[0] not in line.files_at(line.head):
            return None

        def content(blob: str) -> Content | None:
            if blob not in saved:
                return self._blobs.content(blob, wanted, self.reader.read)
            model = wanted.saved[1] if wanted.saved and wanted.version is None else None
            return self._blobs.content(blob, wanted, lambda _: model) if model else None

        name = printable(line.name)
        fork = [
            Snapshot(name, self._version(blob), content(blob))
            for blob in self._at_merge_base(code, paths, present)
        ]
        is_broken_off = gap is not None and not gap.oldest_version
        aside = [] if is_broken_off else list(self._aside(code, paths, revisions))
        versions = {self._version(one.blob) for one in revisions}
        versions |= {self._version(blob) for _, blob in aside}
        # Those of a saved file's own version, and of the version that it was bumped from.
        needed = {wanted.version, *(one.version for one in fork)} if wanted.version else versions
        published = list(self._published(revisions, versions & needed))
        snapshots = [
            Snapshot(self._label(one), self._version(one.blob), content(one.blob), certain)
            for one, certain in published
        ]
        # Newest first, each going right after the revision that it forked from.
        for tip, blob in sorted(aside, key=lambda one: one[0].fork_age):
            if (version := self._version(blob)) in needed:
                place = sum(self.log.first_age(one) >= tip.fork_age for one, _ in published)
                label = f"{name} (commit {tip.commit[:7]})"
                snapshots.insert(place, Snapshot(label, version, content(blob)))
        if line.is_guess and line.shallow_commits:
            gap = Gap(line.shallow_advice)
        return Baseline(code, snapshots, fork, frozenset(versions), not line.checked_out, gap)

    def lost_catalogues(self, codes: set[str]) -> dict[str, Catalogue | None]:
        """The project's catalogues at the merge base whose codes it no longer has."""
        files = self.line.files_at(self.line.merge_base)
        lost = self.lineage.lost_catalogues(files, codes)
        return {path: loaded_catalogue(self.reader.read(files[path])) for path in lost}

    def committed_kind(self, path: str) -> Kind | None:
        """What a file was in the last commit in which it wasn't blank."""
        log, path = self.log, self.lineage.git_name(path)
        if path not in log.files:
            # After `git mv`, only the index tells which committed file this is.
            staged = self.line.staged(path)
            path = next((one for one, blob in log.files.items() if blob == staged), path)
        for revision in islice(log.revisions(path), MOST_REVISIONS if path in log.files else 0):
            data = self.reader.read(revision.blob)
            if not holds_nothing(data):
                return identify(data, path).kind
        return None

    def _version(self, blob: str) -> str:
        return self._identity(blob).version

    def _label(self, revision: Revision) -> str:
        name = printable(self.line.name)
        if revision.last_age == 0:
            return name
        return f"{name} (commit {self.log.commits[self.log.first_age(revision)][:7]})"

    def _unreadable(self, path: str) -> str | None:
        """Why nothing can be said about a file's version."""
        line, blob = self.line, self.log.files.get(path)
        if line.shallow_commits and not (line.checked_out or line.merge_base):
            return line.shallow_advice
        if name := self._filter_hiding([path]) if blob else self._filter_hiding_a_move:
            return (
                f"Git stores this file through the filter {quote(name)}, so Muster can't read what "
                "the version was published with. Take the file out of that filter in "
                '.gitattributes, or name a folder of published copies as "base" in muster.toml.'
            )
        return None

    def _filter_hiding(self, paths: list[str]) -> str | None:
        """The clean filter that makes one of these committed files unrecognisable."""
        files = self.log.files
        return self.line.filter_of([one for one in paths if not self._identity(files[one]).kind])

    @cached_property
    def _filter_hiding_a_move(self) -> str | None:
        """A filtered file that is gone may be the one that a new catalogue was moved from."""
        gone = [one for one in self.log.files if not os.path.lexists(one)]
        gone = [one for one in gone if one not in self.line.left_out]
        return self.line.filter_of(gone) and self._filter_hiding(gone)

    def _trail(self, wanted: Wanted, paths: list[str], present: Mapping[str, str]) -> _Trail:
        recent = self._recent(wanted.code, paths)
        if recent is None:
            return self._whole_trail(wanted.code, paths, present)
        oldest = natural_order(self._version(recent[-1].blob))
        if wanted.version is not None and natural_order(wanted.version) > oldest:
            return _Trail(recent)
        # An edited file gets the very answer that it would get once it is saved.
        revisions, gap = self._whole_trail(wanted.code, paths, present)
        older = [
            one
            for one in revisions
            if one not in recent and natural_order(self._version(one.blob)) <= oldest
        ]
        trail = recent + older
        return _Trail(trail, gap and Gap(gap.reason, self._version(trail[-1].blob), False))

    def _recent(self, code: str, paths: list[str]) -> list[Revision] | None:
        """A file's last revisions, if they show its version beginning and versions only rising.

        Older ones then matter only to a version that goes back, and reading them all would take
        longer than the whole check. Past the version before, only what is cheap is read.
        """
        log, holds = self.log, self.lineage.holds
        found: list[Revision] = []
        orders: list[list[str]] = []
        older_bytes = 0
        with suppress(git.GitError):
            if not holds(log.files.get(paths[0]), code):
                return None
            for revision in islice(log.revisions(paths[0]), MOST_REVISIONS):
                if holds(revision.blob, code):
                    found.append(revision)
                    orders.append(natural_order(self._version(revision.blob)))
                if orders[-1] != orders[0]:
                    older_bytes += self._blobs.size(revision.blob)
                    if older_bytes > _CHEAP_BYTES:
                        break
                    arrival = log.arrival(revision, within=COMMITS_AT_ONCE)
                    if arrival is None or arrival.old is None:
                        break
        if not older_bytes or orders != sorted(orders, reverse=True):
            return None
        if len({tuple(order[::2]) for order in orders}) > 1:
            return None  # Words such as "spring" have no order, and come round again.
        lately = (one.old for one in log.changes[paths[0]] if one.age < COMMITS_AT_ONCE)
        if list(lately).count(found[-1].blob) > 1:
            return None  # A release was reverted, and its version may be in use again.
        twins = [log.files[path] for path in paths[1:] if holds(log.files.get(path), code)]
        return None if any(natural_order(self._version(b)) >= orders[0] for b in twins) else found

    def _whole_trail(self, code: str, paths: list[str], present: Mapping[str, str]) -> _Trail:
        log, holds, reason = self.log, self.lineage.holds, None
        try:
            paths = self.lineage.paths(code, paths, present)
            every = sorted(
                (one for path in paths for one in log.revisions(path)), key=log.first_age
            )
            found = list(islice((r for r in every if holds(r.blob, code)), MOST_REVISIONS + 1))
        except git.GitError as error:
            latest = islice(log.revisions(paths[0]), paths[0] in log.files)
            return _Trail([one for one in latest if holds(one.blob, code)], Gap(failed(error)))
        if len(found) > MOST_REVISIONS or (found and log.arrival(found[-1]) is None):
            reason = _BEYOND_LIMIT
        elif found and log.commits[log.first_age(found[-1])] in self.line.shallow_commits:
            reason = self.line.shallow_advice
        gap = reason and Gap(reason, self._version(found[-1].blob), reason != _BEYOND_LIMIT)
        return _Trail(found, gap or None)

    def _at_merge_base(self, code: str, paths: list[str], present: Mapping[str, str]) -> list[str]:
        files, holds = self.line.files_at(self.line.merge_base), self.lineage.holds
        if holds(files.get(paths[0]), code):
            return [files[paths[0]]]
        found = [files.get(path) for path in self.lineage.paths(code, paths, present)]
        blobs = [blob for blob in found if blob and holds(blob, code)]
        return sorted(blobs, key=lambda blob: natural_order(self._version(blob)), reverse=True)

    def _published(
        self, revisions: list[Revision], versions: set[str]
    ) -> Iterator[tuple[Revision, bool]]:
        """Those of these versions that may have been at the tip, oldest first, and if they were."""
        oldest_first, seen = revisions[::-1], set()
        its_versions = [self._version(one.blob) for one in oldest_first]
        for revision, version, following in zip(
            oldest_first, its_versions, [*its_versions[1:], None], strict=False
        ):
            seen.add(version)
            if version in versions and (was_tip := self._was_tip(revision)) != "no":
                # What a version held when a new one replaced it is taken to have been released.
                yield revision, was_tip == "yes" or following not in seen

    def _aside(
        self, code: str, paths: list[str], revisions: list[Revision]
    ) -> Iterator[tuple["SideTip", str]]:
        """The side tips that held the catalogue, each with its blob."""
        log, blobs = self.log, {one.blob for one in revisions}
        for path in dict.fromkeys([*paths, *(one.path for one in revisions)]):
            # Those that the trail left out are too old to matter, and costly to read.
            passed_over = {change.old for change in log.changes.get(path, ())} - blobs
            for tip, differing in self.side_tips:
                blob = differing.get(path, log.files.get(path))
                if blob and blob not in passed_over and self.lineage.holds(blob, code):
                    yield tip, blob

    @cached_property
    def side_tips(self) -> list[tuple["SideTip", dict[str, str | None]]]:
        """With the files in which each differs from the line's tip."""
        if not self.log.merged_lately:
            return []
        tips = self._tips.aside(self.log.commits[:COMMITS_AT_ONCE], MOST_REVISIONS)
        return list(zip(tips, self.log.differing_in([one.commit for one in tips]), strict=True))

    def _was_tip(self, revision: Revision) -> "WasTip":
        if revision.last_age == 0:
            return "yes"
        last = max(revision.last_age, self.log.first_age(revision))
        return self._tips.any_of(range(revision.last_age, last + 1))

    @cached_property
    def _tips(self) -> "Tips":
        return Tips(self.line)


def failed(error: git.GitError) -> str:
    return f"What this version was published with can't be seen. {error}"
