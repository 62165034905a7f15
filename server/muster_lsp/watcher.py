"""Following the disk and git. All reading of folders and running of git is done on a thread."""

import asyncio
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile

from muster.errors import CannotCheck
from muster.project.config import CONFIG_NAME, Config, load_config
from muster.project.discovery import Discovery, Stamp, discover, stamp_at
from muster.project.identity import read_file
from muster.project.paths import is_within, nearest_with
from muster.project.project import Project
from muster.project.source import Buffer, Source, changed_sources
from muster.versions.main_line import git_stamp
from muster_lsp.baselines import Baselines, FirstSights
from muster_lsp.publisher import Publisher
from muster_lsp.workspace import Workspace

_POLL_SECONDS = 1.0
_POLL_SHARE = 30
"""Polling rests at least this many times as long as it works."""
_TYPING_SECONDS = 0.3

_log = logging.getLogger(__name__)


class _Seen:
    """What a project's configuration and repositories were at the last look."""

    def __init__(self, baselines: Baselines) -> None:
        self.config: Stamp | None = None
        self.git: object = None
        self.baselines = baselines


class Watcher:
    def __init__(
        self, workspace: Workspace, publisher: Publisher, warn: Callable[[str], None]
    ) -> None:
        self._workspace = workspace
        self._publisher = publisher
        self._show = warn
        self._warned: set[str] = set()
        self._seen: dict[str, _Seen] = {}
        self.first_sights = FirstSights()
        self._changed = False
        self._wanted = asyncio.Event()
        self.idle = asyncio.Event()
        """Set when the open files' projects are up to date with all that the editor reported."""
        self.last_keystroke = 0.0

    def request(self) -> None:
        self._wanted.set()
        self.idle.clear()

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
                self._changed, started = False, time.monotonic()
                try:
                    await self._refresh()
                except Exception:
                    _log.exception("Can't look at the workspace")
                    self._settle(set(self._publisher.held))
                idle_cost = 0 if self._changed else time.monotonic() - started
                rest = max(_POLL_SECONDS, idle_cost * _POLL_SHARE)

    async def _refresh(self) -> None:
        workspace, held = self._workspace, set(self._publisher.held)
        self._rehome_buffers()
        roots = [file.project.root for file in workspace.open.values() if file.needs_project]
        roots += map(workspace.root_for, workspace.folders)
        roots = list(filter(None, dict.fromkeys(roots)))
        for root in roots:
            found = await self._discover(workspace.project_at(root))
            roots += [one for one in found.nested if workspace.in_folders(one) and one not in roots]
        for root, project in list(workspace.projects.items()):
            if root not in roots and not project.buffers:
                del workspace.projects[root]
                self._seen.pop(root, None)
                self._publisher.stale_shown()
        projects = [(workspace.projects[root], self._seen[root].baselines) for root in roots]
        for project, baselines in projects:
            await baselines.gather(list(project.buffers.values()), self._rebased)
        self._settle(held)
        for project, baselines in projects:
            shown = [one for one in project.sources() if workspace.find(one.path)]
            # The closed files can wait if there is something newer to look at.
            unhurried = takewhile(lambda _: not self._wanted.is_set(), shown)
            await baselines.gather(unhurried, self._rebased)

    def _rebased(self, source: Source) -> None:
        self._changed = True
        self._publisher.stale([source.path])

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

    async def _discover(self, project: Project) -> Discovery:
        unused = Baselines(project, self.first_sights, self._warn)
        seen = self._seen.setdefault(project.root, _Seen(unused))
        stamp = stamp_at(os.path.join(project.root, CONFIG_NAME))
        reconfigured = stamp != seen.config
        if reconfigured:
            seen.config, seen.git = stamp, None
            project.config = self._config(project.root)
        folders = [one for one in self._workspace.folders if is_within(one, project.root)]
        last = project.discovery
        found, fresh, git = await asyncio.to_thread(_scan, project, folders, seen.git)
        if git != seen.git or await seen.baselines.copies_changed():
            seen.git, seen.baselines = git, unused
        outdated = (project.saved.keys() - found.files.keys()).union(one.path for one in fresh)
        touched = fresh + [project.saved[path] for path in outdated & project.saved.keys()]
        everything = reconfigured or last is None
        if not (everything or touched):
            project.discovery = found
            return found
        self._changed = True
        project.take(found, fresh)
        self._publisher.stale(source.path for source in touched)
        if everything or any(one.identity.kind == "catalogue" for one in touched):
            self._publisher.stale_project(project)
            self._publisher.stale_shown()
        return found

    def _config(self, root: str) -> Config:
        self._warned.clear()
        try:
            return load_config(root)
        except CannotCheck as error:
            self._warn(f"{error} Muster is using its defaults until this is mended.")
            return Config()

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._show(message)


def _scan(
    project: Project, folders: list[str], last_git: object
) -> tuple[Discovery, list[Source], object]:
    """The discovery, a source for each new or changed file, and the state of the repositories."""
    last = project.discovery
    roots = {
        nearest_with(".git", folder) for folder in (project.root, *(last.ignored if last else ()))
    }
    git = [git_stamp(root) for root in sorted(filter(None, roots))]
    found = discover(project.root, project.config, folders, last if git == last_git else None)
    fresh = changed_sources(found, last)
    for source in fresh:
        _ = source.identity
    return found, fresh, git
