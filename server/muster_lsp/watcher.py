"""Following the disk and git. Folders are read and git is run on threads, which report back.

Files, baselines and tables have a task each, so that finding a file never waits for history.
"""

import asyncio
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import takewhile

from muster.project.discovery import Discovery, discover, excludes_file
from muster.project.git import refs_stamp
from muster.project.paths import is_within, nearest_with, stamp_at
from muster.project.source import Source, changed_sources
from muster.versions.folder_base import StartingPoint, starting_point
from muster_lsp.baselines import Baselines
from muster_lsp.connection import logged
from muster_lsp.editor import Editor
from muster_lsp.live_project import LiveProject
from muster_lsp.publisher import Publisher
from muster_lsp.workspace import LiveConstraints

_POLL_SECONDS = 1.0
_POLL_SHARE = 30
"""Polling rests at least this many times as long as it works."""
_PAUSE_SECONDS = 0.1
"""The tables are checked again once typing has paused for this long."""

_excludes_file = cache(excludes_file)


class Watcher:
    def __init__(self, editor: Editor, publisher: Publisher) -> None:
        self._editor = editor
        self._workspace = editor.workspace
        self._publisher = publisher
        self._warned: set[str] = set()
        self._starts: dict[str, StartingPoint | None] = {}
        """These outlive their projects, which may close and open again."""
        self._look_wanted = asyncio.Event()
        self._latest_look: asyncio.Future[None]
        self._baselines_wanted = asyncio.Event()
        self.tables_wanted = asyncio.Event()

    def start(self) -> None:
        jobs = self._follow_files(), self._follow_baselines(), self._follow_tables()
        self._jobs = asyncio.gather(self._publisher.run(), *jobs)

    def look(self) -> asyncio.Future[None]:
        """Ask for a look at the disk. The future is done once one that starts later has ended."""
        if not self._look_wanted.is_set():
            self._look_wanted.set()
            self._latest_look = asyncio.Future()
        return self._latest_look

    def caught_up(self) -> asyncio.Future[None]:
        """Ask for that, and then for all that the diagnostics of the open files rest on."""
        return asyncio.create_task(self._catch_up(self.look(), with_baselines=True))

    def reports_taken_in(self) -> asyncio.Future[None] | None:
        """Ask just for the look that is under way, and the tables, if either is behind."""
        look, projects = self._latest_look, self._workspace.projects.values()
        if look.done() and all(own.tables.is_current(own.table_subjects) for own in projects):
            return None
        return asyncio.create_task(self._catch_up(look, with_baselines=False))

    async def _catch_up(self, look: asyncio.Future[None], with_baselines: bool) -> None:
        await look
        await self._resolve_tables(*self._workspace.projects.values())
        if with_baselines:
            await self._gather_open()

    async def _follow_files(self) -> None:
        rest = _POLL_SECONDS
        while True:
            # Not every editor watches files, and none watches a worktree's git folder.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._look_wanted.wait(), rest)
            is_poll, started = not self._look_wanted.is_set(), time.monotonic()
            look = self.look()
            self._look_wanted.clear()
            has_changed = False
            with logged("Can't look at the workspace"):
                has_changed = await self._look_at_workspace()
            self._workspace.all_found.set()
            self._baselines_wanted.set()
            self.tables_wanted.set()
            look.set_result(None)
            idle_cost = time.monotonic() - started if is_poll and not has_changed else 0
            rest = max(_POLL_SECONDS, idle_cost * _POLL_SHARE)

    async def _follow_baselines(self) -> None:
        wanted, unpaused = self._baselines_wanted, self._publisher.unpaused
        while await wanted.wait() and await unpaused.wait():
            wanted.clear()
            await self._gather_open()
            for project in list(self._workspace.projects.values()):
                shown = [own for own in project.catalogues() if self._workspace.find(own.path)]
                # The closed files can wait if there is something newer to look at.
                unhurried = takewhile(lambda _: not wanted.is_set(), shown)
                await self._gather(project, unhurried)

    async def _follow_tables(self) -> None:
        while await self.tables_wanted.wait():
            self.tables_wanted.clear()
            await asyncio.sleep(_PAUSE_SECONDS)
            if not self.tables_wanted.is_set():
                await self._resolve_tables(*self._workspace.projects.values())

    async def _resolve_tables(self, *projects: LiveProject) -> None:
        for project in projects:
            is_live = self._workspace.projects.get(project.root) is project
            if is_live and not project.tables.is_current(subjects := project.table_subjects):
                frozen = self._workspace.frozen()
                with logged("Can't check the tables"):
                    linker = frozen.linker(frozen.projects[project.root])
                    self._publisher.stale(await project.tables.resolve(subjects, linker))

    async def _gather_open(self) -> None:
        for project in list(self._workspace.projects.values()):
            await self._gather(project, list(project.buffers.values()))

    async def _gather(self, project: LiveProject, sources: Iterable[Source]) -> None:
        with logged("Can't read what was published"):
            await project.baselines.gather(project, sources, self._publisher.stale)

    async def _look_at_workspace(self) -> bool:
        """Return whether anything has changed."""
        workspace, has_changed = self._workspace, False
        for folder, constraints in workspace.constraints.items():
            if constraints and stamp_at(constraints.path) != constraints.stamp:
                workspace.constraints[folder] = LiveConstraints(constraints.path)
                self._publisher.stale_all()
        await self._look_at_buffers()
        roots = [file.project.root for file in workspace.open.values() if file.needs_project]
        roots += map(workspace.root_for, workspace.folders)
        roots = list(filter(None, dict.fromkeys(roots)))
        for root in roots:
            project = workspace.project_at(root)
            if project.discovery is None:
                workspace.all_found.clear()
            has_changed |= await self._look_at_project(project)
            nested = project.discovery.nested if project.discovery else ()
            roots += [own for own in nested if workspace.in_folders(own) and own not in roots]
        for root, project in list(workspace.projects.items()):
            if root not in roots and not project.buffers:
                del workspace.projects[root]
                self._publisher.stale_all()
        return has_changed

    async def _look_at_buffers(self) -> None:
        for path in list(filter(os.path.isabs, self._workspace.open)):
            await asyncio.sleep(0)  # After a switch of branch, each takes as long as a keystroke.
            if (file := self._workspace.open.get(path)) is None:
                continue
            # A new muster.toml, repository or workspace folder can move a file to another project.
            project = self._workspace.project_for(path)
            if project is not file.project:
                project.buffers[path] = file.project.buffers.pop(path)
                self._publisher.stale_project(file.project)
                self._publisher.stale_project(project)
                file.project = project
            if stamp_at(path) != file.buffer.stamp:
                was = file.buffer.identity
                file.buffer.look_at_disk()
                self._publisher.stale([path])
                self._publisher.stale_dependents([was, file.buffer.identity])

    async def _look_at_project(self, project: LiveProject) -> bool:
        is_new, publisher = project.discovery is None, self._publisher
        if reconfigured := project.reload_config():
            project.git_state = None
            self._warned.clear()
        folders = [folder for folder in self._workspace.folders if is_within(folder, project.root)]
        found, fresh, git_state = await asyncio.to_thread(_scan, project, folders)
        gone = (project.saved.keys() - found.files.keys()).union(source.path for source in fresh)
        outdated = [project.saved[path] for path in gone & project.saved.keys()]
        if fresh or outdated:
            project.take(found, fresh)
        project.discovery, copies = found, project.baselines.copies
        if is_new:
            first = self._starts.get(project.root)
            project.start = first or await asyncio.to_thread(starting_point, project)
            self._starts[project.root] = project.start
        # A catalogue's history is found by where the project's catalogues are.
        moved = _catalogue_places(fresh) != _catalogue_places(outdated)
        rebased = moved or git_state != project.git_state or await project.baselines.is_outdated()
        if rebased:
            await self._renew_baselines(project)
            project.git_state = git_state
        if project.tables.find(project):
            await self._resolve_tables(project)
        if is_new or reconfigured or project.baselines.copies != copies:
            publisher.stale_project(project)
        if touched := fresh + outdated:
            publisher.stale(source.path for source in touched)
            touched += filter(None, map(project.buffers.get, gone))
            publisher.stale_dependents(source.identity for source in touched)
        if project.check_config():
            publisher.stale([project.config_path])
        return rebased or bool(touched)

    async def _renew_baselines(self, project: LiveProject) -> None:
        published = await asyncio.to_thread(project.published)
        project.baselines = Baselines(published, project.baselines)
        if published.failure and (message := str(published.failure)) not in self._warned:
            self._warned.add(message)
            self._editor.tell(message, "warning")


def _catalogue_places(sources: list[Source]) -> set[tuple[str, str]]:
    catalogues = (source for source in sources if source.identity.kind == "catalogue")
    return {(source.path, source.identity.code) for source in catalogues}


def _scan(project: LiveProject, folders: list[str]) -> tuple[Discovery, list[Source], object]:
    """Return what is there, a source for each new or changed file, and the state of git."""
    last = project.discovery
    tops = project.root, *(last.ignored if last else ())
    roots = sorted(filter(None, {nearest_with(".git", folder) for folder in tops}))
    git: list[object] = [refs_stamp(root) for root in roots]
    git += (stamp_at(path) for root in roots for path in _excludes_file(root))
    is_same = git == project.git_state
    found = discover(project.root, project.config, folders, last if is_same else None)
    # A file that appeared just after git was asked may be one that it ignores.
    known = last or Discovery()
    while found.ignored and not found.files.keys() <= known.files.keys():
        known, found = found, discover(project.root, project.config, folders)
    fresh = changed_sources(found, last)
    for source in fresh:
        _ = source.identity
        if source.path in project.buffers:
            source.release()  # The buffer stands in for it.
    return found, fresh, git
