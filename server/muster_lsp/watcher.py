"""Following the disk and git. All reading of folders and running of git is done on a thread."""

import asyncio
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress

from muster.project.config import CONFIG_NAME, Config, load_config
from muster.project.errors import CannotCheck
from muster.project.identity import read_file
from muster.project.paths import is_within, nearest_with
from muster.project.project import Project
from muster.project.source import Buffer, Source, changed_sources
from muster.project.survey import Stamp, Survey, stamp_at, survey
from muster.versions.baseline import Baseline, Snapshot
from muster.versions.history import Wanted
from muster.versions.line import git_stamp
from muster.versions.published import Published, catalogue_codes
from muster_lsp.publisher import Publisher
from muster_lsp.workspace import Workspace

_POLL_SECONDS = 1.0
_POLL_SHARE = 30
"""Polling rests at least this many times as long as it works."""
_TYPING_SECONDS = 0.3

_log = logging.getLogger(__name__)


class _Seen:
    """What a project's configuration and repositories were at the last look."""

    def __init__(self) -> None:
        self.config: Stamp | None = None
        self.git: object = None
        self.published: Published | None = None
        self.gathered: dict[str, tuple[Source, object]] = {}
        """For each catalogue with a current baseline, what it was gathered for."""


class Watcher:
    def __init__(
        self, workspace: Workspace, publisher: Publisher, warn: Callable[[str], None]
    ) -> None:
        self._workspace = workspace
        self._publisher = publisher
        self._warn = warn
        self._warned: dict[str, str] = {}
        self._seen: dict[str, _Seen] = {}
        self._first_sights: dict[str, Baseline | None] = {}
        self._wanted = asyncio.Event()
        self.idle = asyncio.Event()
        """Set when the open files' projects are up to date with all that the editor reported."""
        self.last_keystroke = 0.0

    def request(self) -> None:
        self._wanted.set()
        self.idle.clear()

    def opened(self, buffer: Buffer) -> None:
        """With no git history to go by, a catalogue is compared with how it was first seen."""
        catalogue, baseline = buffer.loaded_catalogue, None
        if catalogue is not None and os.path.isabs(buffer.path):
            snapshot = Snapshot("the file was opened", catalogue.version, catalogue)
            baseline = Baseline(catalogue.code, [snapshot])
        self._first_sights.setdefault(buffer.path, baseline)

    def look_at_disk(self, buffer: Buffer) -> None:
        buffer.stamp = stamp_at(buffer.path) if os.path.isabs(buffer.path) else None
        try:
            buffer.look_at_disk(read_file(buffer.path) if buffer.stamp else None)
        except OSError:
            buffer.look_at_disk(None)

    async def run(self) -> None:
        rest = _POLL_SECONDS
        while True:
            # Not every editor watches files, and none watches a worktree's git folder.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), rest)
            if self._wanted.is_set() or time.monotonic() - self.last_keystroke > _TYPING_SECONDS:
                self._wanted.clear()
                started = time.monotonic()
                try:
                    changed = await self._refresh()
                except Exception:
                    _log.exception("Can't look at the workspace")
                    self._settle(set(self._publisher.held))
                    changed = False
                rest = max(
                    _POLL_SECONDS, 0 if changed else (time.monotonic() - started) * _POLL_SHARE
                )

    async def _refresh(self) -> bool:
        workspace, changed = self._workspace, False
        held = set(self._publisher.held)
        self._rehome_buffers()
        pending = [
            file.project.root
            for file in workspace.open.values()
            if file.project.root and file.needs_project
        ]
        pending = list(
            dict.fromkeys(pending + [workspace.root_for(one) for one in workspace.folders])
        )
        for root in pending:
            project = workspace.project_at(root)
            changed |= await self._survey(project)
            nested = project.survey.nested if project.survey else ()
            pending += [one for one in nested if workspace.in_folders(one) and one not in pending]
        for root, project in list(workspace.projects.items()):
            if root not in pending and not project.buffers:
                del workspace.projects[root]
                self._seen.pop(root, None)
                self._publisher.stale_shown()
        for project in list(workspace.projects.values()):
            changed |= await self._gather(project, list(project.buffers.values()))
        self._settle(held)
        for project in list(workspace.projects.values()):
            closed = [one for one in project.saved.values() if one.path not in project.buffers]
            changed |= await self._gather(project, closed)
        return changed

    def _settle(self, held: set[str]) -> None:
        self._publisher.held -= held
        self._publisher.publish_edited()
        if not self._wanted.is_set():
            self.idle.set()

    def _rehome_buffers(self) -> None:
        """A new muster.toml, repository or workspace folder can move a file to another project."""
        for path, file in self._workspace.open.items():
            project = self._workspace.project_for(path)
            if project is not file.project:
                project.buffers[path] = file.project.buffers.pop(path)
                self._publisher.stale_project(file.project)
                self._publisher.stale_project(project)
                file.project = project
            if os.path.isabs(path) and stamp_at(path) != file.buffer.stamp:
                self.look_at_disk(file.buffer)
                self._publisher.stale([path])
                self._publisher.stale_family(project, file.buffer.identity.code)

    async def _survey(self, project: Project) -> bool:
        seen = self._seen.setdefault(project.root, _Seen())
        stamp = stamp_at(os.path.join(project.root, CONFIG_NAME))
        reconfigured = stamp != seen.config
        if reconfigured:
            seen.config, seen.git = stamp, None
            project.config = self._config(project.root)
        folders = [one for one in self._workspace.folders if is_within(one, project.root)]
        last = project.survey
        found, fresh, git = await asyncio.to_thread(_scan, project, folders, seen.git)
        published = seen.published
        if git != seen.git or (published and await asyncio.to_thread(published.copies_changed)):
            seen.git, seen.published, seen.gathered = git, None, {}
        gone = last.files.keys() - found.files.keys() if last else set()
        if not (reconfigured or fresh or gone or last is None):
            project.survey = found
            return False
        touched = [
            project.saved[path]
            for path in gone.union(one.path for one in fresh) & project.saved.keys()
        ]
        project.take(found, fresh)
        self._publisher.stale(source.path for source in touched + fresh)
        if (
            reconfigured
            or last is None
            or any(one.identity.kind == "catalogue" for one in touched + fresh)
        ):
            self._publisher.stale_project(project)
            self._publisher.stale_shown()
        return True

    def _config(self, root: str) -> Config:
        try:
            self._warned.pop(root, None)
            return load_config(root)
        except CannotCheck as error:
            self._warn(f"{error} Muster is using its defaults until this is mended.")
            return Config()

    async def _gather(self, project: Project, sources: list[Source]) -> bool:
        """Bring the baselines of the catalogues among these files up to date."""
        seen, changed, present = self._seen.get(project.root), False, None
        for source in sources:
            kind, code, version = source.identity
            is_open = isinstance(source, Buffer)
            if seen is None or kind != "catalogue" or not code:
                continue
            if seen.gathered.get(source.path) == (source, code):
                continue
            if not is_open and (self._wanted.is_set() or self._workspace.find(source.path) is None):
                continue
            present = present or catalogue_codes(project)
            wanted = Wanted(source.path, code, version)
            if isinstance(source, Buffer):
                wanted = Wanted(source.path, code, None, source.saved_catalogue)
            try:
                seen.published = seen.published or await asyncio.to_thread(Published, project)
                baseline = await asyncio.to_thread(seen.published.baseline, wanted, present)
            except CannotCheck as error:
                baseline = Baseline(code)
                if self._warned.get(project.root) != str(error):
                    self._warned[project.root] = str(error)
                    self._warn(str(error))
            if baseline is not None:
                baseline.hidden = None  # Advice on fetching is for CI, where it hides a failure.
            source.baseline = baseline or (self._first_sights.get(source.path) if is_open else None)
            seen.gathered[source.path] = source, code
            self._publisher.stale([source.path])
            changed = True
        return changed


def _scan(
    project: Project, folders: list[str], last_git: object
) -> tuple[Survey, list[Source], object]:
    """The survey, a source for each new or changed file, and the state of the repositories."""
    last = project.survey
    roots = {
        nearest_with(".git", folder) for folder in (project.root, *(last.ignored if last else ()))
    }
    git = [git_stamp(root) for root in sorted(filter(None, roots))]
    found = survey(project.root, project.config, folders, last if git == last_git else None)
    fresh = changed_sources(found, last)
    for source in fresh:
        _ = source.identity
    return found, fresh, git
