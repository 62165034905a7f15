"""The projects that the editor has open, and the buffers in them."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from pygls.uris import to_fs_path

from muster.check import Checker, Report
from muster.model.catalogue import Catalogue
from muster.project.config import Config
from muster.project.discovery import Discovery
from muster.project.linking import Linker
from muster.project.paths import EDITOR_FOLDERS, canonical, is_within, project_root
from muster.project.project import Project
from muster.project.source import Buffer, Source
from muster.reading.kinds import Kind
from muster.rules.diagnostics import File
from muster.rules.lists.own_constraints import Constraint
from muster_lsp.baselines import Baselines, FirstSights
from muster_lsp.live_tables import LiveTables

SLOW_TO_READ = 1024 * 1024
_THIS_MACHINE = re.compile(r"\Afile://localhost/", re.IGNORECASE)
_VIEW = re.compile(r"(?!untitled:)[\w+.-]{2,}:")
"""A document such as `git:…` shows something, like an old revision, that serves no list."""


def spelled_path(uri: str) -> str:
    """The path as the editor spells it; the URI itself if it has none."""
    is_file = uri.lower().startswith("file:")
    path = to_fs_path(_THIS_MACHINE.sub("file:///", uri)) if is_file else None
    return uri if path is None else os.path.normpath(path)


class OpenFile:
    def __init__(self, uri: str, version: int, buffer: Buffer, project: Project) -> None:
        self.uri = uri
        self.version = version
        self.buffer = buffer
        self.project = project
        self.was_held = False

    @property
    def needs_project(self) -> bool:
        """Opening other JSON in, say, a home folder must not set off a walk of it."""
        return self.buffer.identity.kind is not None or not self.buffer.text.content.strip()


class Workspace:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self.folders: dict[str, str] = {}
        """Each workspace folder's canonical path, with the editor's spelling of it."""
        self.paths: dict[str, str] = {}
        """The canonical path of each open URI."""
        self.projects: dict[str, Project] = {}
        self.baselines: dict[str, Baselines] = {}
        self.tables: dict[str, LiveTables] = {}
        """These three are by the project's root."""
        self.open: dict[str, OpenFile] = {}
        self.unsaved = _rootless_project()
        """Holds the new files that have no place on disk yet."""
        self.first_sights = FirstSights()
        self.emptied: dict[str, Kind] = {}
        self.constraints: Sequence[Constraint] = ()
        self._warn = warn

    def path_of(self, uri: str) -> str:
        """A path that is the same however the URI was spelled, and whatever links it goes by."""
        if uri in self.paths:
            return self.paths[uri]
        path = spelled_path(uri)
        if not os.path.isabs(path) or "\0" in path:
            return path.replace(os.sep, "/").lstrip("/")
        return canonical(path, sorted(self.folders.values(), key=len))

    def root_for(self, folder: str) -> str:
        return project_root(folder, sorted(self.folders, key=len))

    def project_at(self, root: str) -> Project:
        if root not in self.projects:
            project = self.projects[root] = Project(root, Config())
            self.baselines[root] = Baselines(project, self.first_sights, self._warn)
            self.tables[root] = LiveTables(project, self._warn)
            self.update_shown_paths()
        return self.projects[root]

    def update_shown_paths(self) -> None:
        """Have messages give paths from the workspace's folders, or else from a project's root."""
        EDITOR_FOLDERS[:] = [*sorted(self.folders, key=len), *sorted(self.projects, key=len)]

    def forget_project(self, root: str) -> None:
        del self.projects[root], self.baselines[root], self.tables[root]

    def project_for(self, path: str) -> Project:
        if os.path.isabs(path):
            return self.project_at(self.root_for(os.path.dirname(path)))
        return _rootless_project() if _VIEW.match(path) else self.unsaved

    def checker(self, project: Project) -> Checker:
        baselines = self.baselines.get(project.root)
        if baselines is None:
            linker = Linker(project, spare=self._saved_catalogues)
            return Checker(linker, constraints=self.constraints)
        linker, tables = Linker(project, baselines.copies), self.tables[project.root].tables
        return Checker(linker, baselines.of, self.constraints, tables=tables, emptied=self.emptied)

    def diagnose(self, path: str) -> tuple[File, Report] | None:
        for root, tables in self.tables.items():
            if path in tables.paths:
                return tables.diagnose(self.checker(self.projects[root]).linker, path)
        found = self.find(path)
        if found is None:
            return None
        project, source = found
        checker = self.checker(project)
        if source.identity.kind == "catalogue" and project.root:
            self.tables[project.root].remember(checker.linker, source)
        return source, checker.diagnose(source)

    def tables_of(self, project: Project) -> list[str]:
        return self.tables[project.root].paths if project.root else []

    def _saved_catalogues(self) -> Iterator[Source]:
        for project in self.projects.values():
            yield from Linker(project).catalogues()

    def in_folders(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self.folders)

    def find(self, path: str) -> tuple[Project, Source] | None:
        """The file, if it is one to show diagnostics for."""
        if file := self.open.get(path):
            return (file.project, file.buffer) if file.project.holds(file.buffer) else None
        for project in self.projects.values():
            # With no folder open, the files beside an open one are all there is to go by.
            if path in project.saved and (not self.folders or self.in_folders(path)):
                return project, project.saved[path]
        return None

    def catalogues(self) -> Iterator[tuple[Project, Source, Catalogue]]:
        for project in [*self.projects.values(), self.unsaved]:
            yield from ((project, *found) for found in project.read_catalogues())

    def version_of(self, path: str) -> int | None:
        return self.open[path].version if path in self.open else None

    def uri_of(self, path: str) -> str:
        if path in self.open:
            return self.open[path].uri
        for folder, spelled in self.folders.items():
            if is_within(path, folder):
                return Path(spelled, path[len(folder) :].lstrip(os.sep)).as_uri()
        return Path(path).as_uri() if os.path.isabs(path) else path


def _rootless_project() -> Project:
    project = Project("", Config())
    project.take(Discovery.empty(), ())
    return project
