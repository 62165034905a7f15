"""Following the disk and git. All reading of folders and running of git is done on a thread."""

import asyncio
import logging
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import chain, takewhile

from muster.check import Report
from muster.errors import CannotCheck
from muster.project.config import Config, load_config
from muster.project.discovery import Discovery, discover, excludes_file
from muster.project.git import refs_stamp
from muster.project.paths import Stamp, is_within, nearest_with, shown, stamp_at
from muster.project.project import Project
from muster.project.source import Source, changed_sources, is_blank, read_file
from muster.rules.diagnostics import Diagnostic, File
from muster.rules.feature_rules import BAD_CONFIGURATION
from muster.syntax.text import Text
from muster_lsp.live_tables import PlainFile
from muster_lsp.publisher import Publisher
from muster_lsp.workspace import Workspace

_POLL_SECONDS = 1.0
_POLL_SHARE = 30
"""Polling rests at least this many times as long as it works."""
_TYPING_SECONDS = 0.3

_log = logging.getLogger(__name__)
_excludes_file = cache(excludes_file)


class _Seen:
    """What a project's configuration and repositories were at the last look."""

    config: Stamp | None = None
    config_fault: str | None = None
    git: object = None


class Watcher:
    def __init__(
        self, workspace: Workspace, publisher: Publisher, reconfigured: Callable[[], None]
    ) -> None:
        self._workspace = workspace
        self._publisher = publisher
        self._reconfigured = reconfigured
        self._seen: dict[Project, _Seen] = {}
        self._changed = False
        self._wanted = asyncio.Event()
        self.idle = asyncio.Event()
        """Set when the open files' projects are up to date with all that the editor reported."""
        self.last_keystroke = 0.0

    def request(self) -> None:
        self._wanted.set()
        self.idle.clear()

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
        for constraints in chain(*workspace.constraints.values()):
            if constraints.forget_if_changed():
                self._publisher.stale_all()
        self._look_at_buffers()
        roots = [file.project.root for file in workspace.open.values() if file.needs_project]
        roots += map(workspace.root_for, workspace.folders)
        roots = list(filter(None, dict.fromkeys(roots)))
        for root in roots:
            project = workspace.project_at(root)
            if project.discovery is None:
                self._publisher.all_found.clear()
            nested = filter(workspace.in_folders, (await self._look_at_project(project)).nested)
            roots += [inner for inner in nested if inner not in roots]
        for root, project in list(workspace.projects.items()):
            if root not in roots and not project.buffers:
                workspace.forget_project(root)
                self._seen.pop(project, None)
                self._publisher.stale_all()
        self._publisher.all_found.set()
        projects = [(workspace.projects[root], workspace.baselines[root]) for root in roots]
        for project, baselines in projects:
            await baselines.gather(list(project.buffers.values()), self._rebased)
        self._settle(held)
        for project, baselines in projects:
            reported = [source for source in project.catalogues() if workspace.find(source.path)]
            # The closed files can wait if there is something newer to look at.
            unhurried = takewhile(lambda _: not self._wanted.is_set(), reported)
            await baselines.gather(unhurried, self._rebased)

    def _rebased(self, source: Source) -> None:
        self._changed = True
        self._publisher.stale([source.path])

    def _settle(self, held: set[str]) -> None:
        self._publisher.all_found.set()
        self._publisher.held -= held
        self._publisher.publish_edited()
        if not self._wanted.is_set():
            self.idle.set()

    def _look_at_buffers(self) -> None:
        for path, file in self._workspace.open.items():
            if not os.path.isabs(path):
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

    async def _look_at_project(self, project: Project) -> Discovery:
        seen = self._seen.setdefault(project, _Seen())
        baselines, last = self._workspace.baselines[project.root], project.discovery
        stamp = stamp_at(project.config_path)
        everything = stamp != seen.config or last is None
        if stamp != seen.config:
            seen.config, seen.git = stamp, None
            self._reconfigured()
            try:
                project.config, seen.config_fault = load_config(project.root), None
            except CannotCheck as error:
                project.config = Config()
                seen.config_fault = f"{error} Muster is using its defaults until this is mended."
        folders = [folder for folder in self._workspace.folders if is_within(folder, project.root)]
        found, fresh, git = await asyncio.to_thread(_scan, project, folders, seen.git)
        gone = (project.saved.keys() - found.files.keys()).union(source.path for source in fresh)
        outdated = [project.saved[path] for path in gone & project.saved.keys()]
        if fresh or outdated:
            project.take(found, fresh)
        project.discovery = found
        # A catalogue's history is found by where the project's catalogues are.
        moved = _catalogue_places(fresh) != _catalogue_places(outdated)
        if rebased := moved or git != seen.git or await baselines.copies_changed():
            seen.git, copies = git, baselines.copies
            await baselines.invalidate()
            everything |= baselines.copies != copies
        await self._find_emptied(project, list(project.saved.values()) if rebased else fresh)
        tables = self._workspace.tables[project.root]
        everything |= await tables.refresh(moved, catalogues_saved=bool(_catalogue_places(fresh)))
        if everything:
            self._publisher.stale_shown()
            self._publisher.stale_project(project)
        if everything or fresh or outdated:
            self._changed = True
            touched = fresh + outdated
            self._publisher.stale(source.path for source in touched)
            touched += filter(None, (project.buffers.get(path) for path in gone))
            self._publisher.stale_dependents(source.identity for source in touched)
        self._check_config(project, seen)
        return found

    def _check_config(self, project: Project, seen: _Seen) -> None:
        """Show in muster.toml what would stop the checker."""
        path, workspace = project.config_path, self._workspace
        messages = [
            *filter(None, [seen.config_fault]),
            *workspace.tables[project.root].entry_faults,
        ]
        try:
            project.require_expected_lists()
        except CannotCheck as error:
            messages.append(str(error))
        if workspace.config_faults.pop(path, None) or messages:
            self._publisher.stale([path])
        if messages:
            workspace.config_faults[path] = _placed_in_config(path, messages)

    async def _find_emptied(self, project: Project, sources: list[Source]) -> None:
        emptied, baselines = self._workspace.emptied, self._workspace.baselines[project.root]
        for source in sources:
            blank = source.identity.kind is None and is_blank(source)
            kind = await baselines.committed_kind(source) if blank else None
            if emptied.pop(source.path, None) != kind:
                self._publisher.stale([source.path])
            if kind is not None:
                emptied[source.path] = kind


def _placed_in_config(path: str, messages: list[str]) -> tuple[File, Report]:
    """Put each message on the line that it names, or else on the first word that it quotes."""
    text, faults = Text(""), []
    with suppress(OSError):
        text = Text(read_file(path).decode("utf-8-sig", "replace"))
    for message in messages:
        reason = message.removeprefix(f"{shown(path)}: ")
        word = re.search(r'"([^"]+)"', reason.removeprefix('"tables" has'))
        line = text.position(max(0, text.content.find(word[1] if word else "")))[0]
        if numbered := re.search(r"\(at line (\d+)", reason):
            line = int(numbered[1]) - 1
        faults.append(Diagnostic(BAD_CONFIGURATION, reason, *text.line_span(line)))
    return PlainFile(path, text), Report(faults)


def _catalogue_places(sources: list[Source]) -> set[tuple[str, str]]:
    catalogues = (source for source in sources if source.identity.kind == "catalogue")
    return {(source.path, source.identity.code) for source in catalogues}


def _scan(
    project: Project, folders: list[str], last_git: object
) -> tuple[Discovery, list[Source], object]:
    """Return what is there, a source for each new or changed file, and the state of git."""
    last = project.discovery
    roots = {
        nearest_with(".git", folder) for folder in (project.root, *(last.ignored if last else ()))
    }
    git: list[object] = [refs_stamp(root) for root in sorted(filter(None, roots))]
    git += (stamp_at(path) for root in sorted(filter(None, roots)) for path in _excludes_file(root))
    found = discover(project.root, project.config, folders, last if git == last_git else None)
    # A file that appeared just after git was asked may be one that it ignores.
    known = last or Discovery.empty()
    while found.ignored and not found.files.keys() <= known.files.keys():
        known, found = found, discover(project.root, project.config, folders)
    fresh = changed_sources(found, last)
    for source in fresh:
        _ = source.identity
        if source.path in project.buffers:
            source.release()  # The buffer stands in for it.
    return found, fresh, git
