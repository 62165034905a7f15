"""The server's state: the projects that the editor has open, and the files that it is editing.

Only the event loop changes it. Slow work gets a frozen copy on a thread, and reports back.
"""

import asyncio
import os
import re
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pygls.uris import to_fs_path

from muster.assist.context import Context
from muster.check import Checker, Report, graded
from muster.errors import ConstraintsFailed, Refused
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.project.linking import Linker, OwnConstraints
from muster.project.paths import canonical, is_within, project_root, relative, stamp_at
from muster.project.project import Project
from muster.project.source import Buffer, Identity, Source
from muster.rules.costing import Costing
from muster.rules.diagnostics import File
from muster.rules.lists.own_constraints import Constraint, Violation, load_constraints
from muster.syntax.text import Text
from muster.tables.table import Table
from muster_lsp.live_project import LiveProject
from muster_lsp.live_tables import OpenTable

_THIS_MACHINE = re.compile(r"\Afile://localhost/", re.IGNORECASE)
_VIEW = re.compile(r"(?!untitled:)[\w+.-]{2,}:")
"""A document such as `git:…` shows something, like an old revision, that serves no list."""


def spelled_path(uri: str) -> str:
    """Return the path as the editor spells it, or the URI itself if it has none."""
    is_file = uri.lower().startswith("file:")
    path = to_fs_path(_THIS_MACHINE.sub("file:///", uri)) if is_file else None
    return uri if path is None else os.path.normpath(path)


@dataclass
class OpenFile:
    """A JSON file in the editor."""

    uri: str
    version: int
    buffer: Buffer
    project: LiveProject
    published_as: Identity | None = None
    """What it was when its diagnostics were last sent."""

    @property
    def text(self) -> Text:
        return self.buffer.text

    @property
    def needs_project(self) -> bool:
        """Whether to walk its folder, which other JSON in, say, a home folder must not set off."""
        return self.buffer.identity.kind is not None or not self.text.content.strip()


class LiveConstraints:
    """The file that `--constraints` names, as it was last saved."""

    def __init__(self, path: str) -> None:
        self.path = os.path.realpath(path)
        self.stamp = stamp_at(self.path)
        self._loaded: list[Constraint] | ConstraintsFailed | None = None
        is_data = self.path.lower().endswith(".json")
        self.own: OwnConstraints = [Source(self.path) if is_data else self]

    def check(self, army: ArmyList, catalogue: Catalogue, costing: Costing) -> Iterable[Violation]:
        if self._loaded is None:
            try:
                self._loaded = load_constraints(self.path)
            except ConstraintsFailed as error:
                self._loaded = error
        if isinstance(self._loaded, ConstraintsFailed):
            raise ConstraintsFailed(*self._loaded.args)
        for constraint in self._loaded:
            yield from constraint.check(army, catalogue, costing)


class Workspace:
    def __init__(self, constraints: Mapping[str | None, str]) -> None:
        """`constraints` has each folder's file, or "". The key None stands for all the others."""
        self.folders: dict[str, str] = {}
        """Each workspace folder's canonical path, with the editor's spelling of it."""
        self.paths: dict[str, str] = {}
        """The canonical path of each open URI."""
        self.open: dict[str, OpenFile] = {}
        self.open_tables: dict[str, OpenTable] = {}
        self.projects: dict[str, LiveProject] = {}
        self.unsaved = LiveProject()
        """Holds the new files that have no place on disk yet."""
        self.all_found = asyncio.Event()
        """Clear while a project's files are being found, since it may hold a list's catalogue."""
        self.constraints = {
            folder and os.path.realpath(folder): LiveConstraints(file) if file else None
            for folder, file in constraints.items()
        }

    def frozen(self) -> "Workspace":
        """Return a copy that later edits leave alone, for another thread to read."""
        projects = {*self.all_projects(), *(file.project for file in self.open.values())}
        twin, twins = copy(self), {project: copy(project) for project in projects}
        for project in twins.values():
            project.buffers = {}
        twin.projects = {root: twins[project] for root, project in self.projects.items()}
        twin.unsaved, twin.open, twin.paths = twins[self.unsaved], {}, dict(self.paths)
        for path, file in self.open.items():
            _ = file.buffer.reading  # On the loop, as a copy shares what reading remembers.
            project = twins[file.project]
            project.buffers[path] = file.buffer.frozen()
            twin.open[path] = replace(file, buffer=project.buffers[path], project=project)
        twin.open_tables = {path: copy(table) for path, table in self.open_tables.items()}
        return twin

    def detach(self) -> None:
        """Give a frozen copy saved files of its own, as what a check remembers isn't shareable."""
        for project in self.projects.values():
            sources, project.saved = project.saved.values(), {}
            project.add(*(source.frozen() for source in sources))

    # Paths and URIs

    def path_of(self, uri: str) -> str:
        """Return a path that is the same however the URI is spelled, and through any link."""
        if uri in self.paths:
            return self.paths[uri]
        path = spelled_path(uri)
        if not os.path.isabs(path) or "\0" in path:
            return path.replace(os.sep, "/").lstrip("/")
        return canonical(path, sorted(self.folders.values(), key=len))

    def uri_of(self, path: str) -> str:
        if file := self.opened(path):
            return file.uri
        for folder, spelled in self.folders.items():
            if is_within(path, folder):
                return Path(spelled, path[len(folder) :].lstrip(os.sep)).as_uri()
        return Path(path).as_uri() if os.path.isabs(path) else path

    def opened(self, path: str) -> OpenFile | OpenTable | None:
        return self.open.get(path) or self.open_tables.get(path)

    def version_of(self, path: str) -> int | None:
        file = self.opened(path)
        return file.version if file else None

    def in_folders(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self.folders)

    def shown(self, path: str) -> str:
        """Return a path as messages give it. With several folders, it starts with its folder."""
        folders = sorted(self.folders, key=len)
        for top in [*folders, *sorted(self.projects, key=len)]:
            if is_within(path, top):
                return relative(path, os.path.dirname(top) if len(folders) > 1 else top)
        return path

    # Projects

    def root_for(self, folder: str) -> str:
        return project_root(folder, sorted(self.folders, key=len))

    def project_at(self, root: str) -> LiveProject:
        if root not in self.projects:
            self.projects[root] = LiveProject(root, self.open_tables)
        return self.projects[root]

    def project_for(self, path: str) -> LiveProject:
        if os.path.isabs(path):
            return self.project_at(self.root_for(os.path.dirname(path)))
        return LiveProject() if _VIEW.match(path) else self.unsaved

    def all_projects(self) -> list[LiveProject]:
        return [*self.projects.values(), self.unsaved]

    def find(self, path: str) -> tuple[LiveProject, Source] | None:
        """Return the JSON file at a path, with its project, if it is to have diagnostics."""
        if file := self.open.get(path):
            return (file.project, file.buffer) if file.project.holds(file.buffer) else None
        for project in self.projects.values():
            # With no folder open, the files beside an open one are all there is to go by.
            if path in project.saved and (not self.folders or self.in_folders(path)):
                return project, project.saved[path]
        return None

    def read_table(self, path: str) -> Table:
        """Read any table, from the editor if it is open there. Raises `CannotCheck`."""
        table = self.open_tables.get(path)
        return Table(path, table.typed if table else None)

    # Checking

    def linker(self, project: LiveProject) -> Linker:
        def neighbours() -> list[Linker]:
            return [self.linker(other) for other in self.all_projects() if other is not project]

        copies, spare = project.baselines.copies, partial(self._spare, project)
        own = partial(self._constraints_for, project)
        return Linker(project, copies, spare, neighbours=neighbours, own=own)

    def _spare(self, project: Project) -> list[Source]:
        """Return the other folders' catalogues, which serve as they do in `muster check A B`.

        The projects that nest in one folder stay apart. An unsaved list may take any catalogue.
        """
        own = [folder for folder in self.folders if _has_files_in(project, folder)]
        serving = self.folders.keys() - (own if len(own) == 1 else ())
        return [
            source
            for other in self.projects.values()
            if other is not project
            for source in Linker(other).own_catalogues()
            if not project.root or any(is_within(source.path, folder) for folder in serving)
        ]

    def checker(self, project: LiveProject, source: Source | None = None) -> Checker:
        """Return what judges a project's files. A list is judged with its catalogue's project."""
        linker = self.linker(project)
        # Most workspaces are a single project, where this would only slow each keystroke.
        may_be_guest = len(self.projects) > 1 or not project.root
        if source and may_be_guest and source.identity.kind == "list":
            home = linker.home_of(linker.link(source).catalogue or source).project
            project = self.projects.get(home.root, project)
        baselines, tables = project.baselines, project.tables.tables
        return Checker(linker, baselines.known.get, tables=tables, emptied=baselines.emptied)

    def _constraints_for(self, project: LiveProject, army: Source) -> OwnConstraints:
        """Return those of the innermost folder that holds the list, or else its catalogue."""
        folder = self._constrained_folder(army)
        if folder is None and len(self.constraints) > 1:
            catalogue = self.linker(project).home_of(army).link(army).catalogue
            folder = self._constrained_folder(catalogue or army)
        constraints = self.constraints.get(folder)
        return constraints.own if constraints else ()

    def _constrained_folder(self, source: Source) -> str | None:
        folders = (top for top in self.constraints if top and is_within(source.path, top))
        return max(folders, key=len, default=None)

    def project_of_table(self, path: str) -> LiveProject | None:
        """Return the project that has the file under `tables`."""
        return next((own for own in self.projects.values() if path in own.tables.paths), None)

    def diagnose(self, path: str) -> tuple[File, Report] | None:
        if found := self.find(path):
            return found[1], self.checker(*found).diagnose(found[1])
        if (project := self.project_of_table(path)) and (read := project.tables.read.get(path)):
            return read.file, Report(graded(project, read.file, read.faults))
        configured = (own for own in self.projects.values() if own.config_path == path)
        return next((project.config_report for project in configured), None)

    def context(self, uri: str) -> Context | None:
        found = self.find(self.path_of(uri))
        return found and Context(self.checker(*found), found[1])

    def required_context(self, uri: str) -> Context:
        context = self.context(uri)
        if context is None or context.reading.kind is None:
            raise Refused("This file is neither a catalogue nor a list.")
        return context


def _has_files_in(project: Project, folder: str) -> bool:
    if not project.root or not is_within(folder, project.root):
        return is_within(project.root, folder)
    nested = project.discovery.nested if project.discovery else ()
    return not any(is_within(folder, root) for root in nested)
