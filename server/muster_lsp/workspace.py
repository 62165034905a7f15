"""The projects that the editor has open, and the files that it is editing in them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from pygls.uris import to_fs_path

from muster.check import Checker, Report
from muster.errors import ConstraintsFailed
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.project.config import Config
from muster.project.discovery import Discovery
from muster.project.linking import Linker
from muster.project.paths import EDITOR_FOLDERS, canonical, is_within, project_root, stamp_at
from muster.project.project import Project
from muster.project.source import Buffer, Source
from muster.reading.kinds import Kind
from muster.rules.costing import Costing
from muster.rules.diagnostics import File
from muster.rules.lists.own_constraints import Constraint, Violation, load_constraints
from muster.syntax.text import Edit, Text
from muster.tables.files import TableFile
from muster_lsp.baselines import Baselines, FirstSights
from muster_lsp.live_tables import LiveTables, OpenTable, typed_text

SLOW_TO_READ = 1024 * 1024
_THIS_MACHINE = re.compile(r"\Afile://localhost/", re.IGNORECASE)
_VIEW = re.compile(r"(?!untitled:)[\w+.-]{2,}:")
"""A document such as `git:…` shows something, like an old revision, that serves no list."""

ConstraintsFiles = Mapping[str | None, str]
"""The constraints file of each folder, or "" for none. The key None stands for all the others."""


def spelled_path(uri: str) -> str:
    """Return the path as the editor spells it, or the URI itself if it has none."""
    is_file = uri.lower().startswith("file:")
    path = to_fs_path(_THIS_MACHINE.sub("file:///", uri)) if is_file else None
    return uri if path is None else os.path.normpath(path)


class OpenFile:
    """A JSON file in the editor."""

    def __init__(self, uri: str, version: int, buffer: Buffer, project: Project) -> None:
        self.uri = uri
        self.version = version
        self.buffer = buffer
        self.project = project
        self.was_held = False

    @property
    def text(self) -> Text:
        return self.buffer.text

    def edit(self, edit: Edit) -> None:
        self.buffer.document.edit(edit)

    @property
    def needs_project(self) -> bool:
        """Whether to walk its folder, which other JSON in, say, a home folder must not set off."""
        return self.buffer.identity.kind is not None or not self.text.content.strip()


class LiveConstraints:
    """A file's constraints as a single constraint, loaded again each time that it is saved."""

    def __init__(self, path: str) -> None:
        self._path = os.path.abspath(path)
        self._stamp = stamp_at(self._path)
        self._loaded: list[Constraint] | ConstraintsFailed | None = None

    def forget_if_changed(self) -> bool:
        last, self._stamp = self._stamp, stamp_at(self._path)
        if self._stamp != last:
            self._loaded = None
        return self._stamp != last

    def check(self, army: ArmyList, catalogue: Catalogue, costing: Costing) -> Iterable[Violation]:
        if self._loaded is None:
            try:
                self._loaded = load_constraints(self._path)
            except ConstraintsFailed as error:
                self._loaded = error
        if isinstance(self._loaded, ConstraintsFailed):
            raise ConstraintsFailed(*self._loaded.args)
        for constraint in self._loaded:
            yield from constraint.check(army, catalogue, costing)


class Workspace:
    def __init__(self, warn: Callable[[str], None], constraints: ConstraintsFiles) -> None:
        self.folders: dict[str, str] = {}
        """Each workspace folder's canonical path, with the editor's spelling of it."""
        self.paths: dict[str, str] = {}
        """The canonical path of each open URI."""
        self.open: dict[str, OpenFile] = {}
        self.open_tables: dict[str, OpenTable] = {}
        self.projects: dict[str, Project] = {}
        self.baselines: dict[str, Baselines] = {}
        self.tables: dict[str, LiveTables] = {}
        """Projects, their baselines and their tables are all kept by the project's root."""
        self.unsaved = _rootless_project()
        """Holds the new files that have no place on disk yet."""
        self.first_sights = FirstSights()
        self.emptied: dict[str, Kind] = {}
        self.config_faults: dict[str, tuple[File, Report]] = {}
        self.constraints = {
            folder and os.path.realpath(folder): [LiveConstraints(file)] if file else []
            for folder, file in constraints.items()
        }
        self._warn = warn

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

    def update_shown_paths(self) -> None:
        """Have messages give paths from the workspace's folders, or else from a project's root."""
        EDITOR_FOLDERS[:] = [*sorted(self.folders, key=len), *sorted(self.projects, key=len)]

    # Projects

    def root_for(self, folder: str) -> str:
        return project_root(folder, sorted(self.folders, key=len))

    def project_at(self, root: str) -> Project:
        if root not in self.projects:
            project = self.projects[root] = Project(root, Config())
            self.baselines[root] = Baselines(project, self.first_sights, self._warn)
            self.tables[root] = LiveTables(project, self.open_tables)
            self.update_shown_paths()
        return self.projects[root]

    def forget_project(self, root: str) -> None:
        self.config_faults.pop(self.projects[root].config_path, None)
        del self.projects[root], self.baselines[root], self.tables[root]

    def project_for(self, path: str) -> Project:
        if os.path.isabs(path):
            return self.project_at(self.root_for(os.path.dirname(path)))
        return _rootless_project() if _VIEW.match(path) else self.unsaved

    def all_projects(self) -> list[Project]:
        return [*self.projects.values(), self.unsaved]

    def find(self, path: str) -> tuple[Project, Source] | None:
        """Return the JSON file at a path, with its project, if it is to have diagnostics."""
        if file := self.open.get(path):
            return (file.project, file.buffer) if file.project.holds(file.buffer) else None
        for project in self.projects.values():
            # With no folder open, the files beside an open one are all there is to go by.
            if path in project.saved and (not self.folders or self.in_folders(path)):
                return project, project.saved[path]
        return None

    def catalogues(self) -> Iterator[tuple[Project, Source, Catalogue]]:
        for project in self.all_projects():
            yield from ((project, *found) for found in project.read_catalogues())

    def read_table(self, path: str) -> TableFile:
        """Read any table, from the editor if it is open there. Raises `CannotCheck`."""
        catalogues = [
            source for project in self.projects.values() for source in project.catalogues()
        ]
        return TableFile(path, typed_text(self.open_tables.get(path)), catalogues)

    # Checking

    def linker(self, project: Project) -> Linker:
        def neighbours() -> list[Linker]:
            return [self.linker(other) for other in self.all_projects() if other is not project]

        copies = self.baselines[project.root].copies if project.root in self.baselines else ()
        return Linker(project, copies, partial(self._spare, project), neighbours=neighbours)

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

    def checker(self, project: Project, source: Source | None = None) -> Checker:
        """Return what judges a project's files. A list is judged with its catalogue's project."""
        linker, root = self.linker(project), project.root
        paths = [source.path if source else root]
        # Most workspaces are a single project, where this would only slow each keystroke.
        may_be_guest = len(self.projects) > 1 or len(self.constraints) > 1 or not root
        if source and may_be_guest and source.identity.kind == "list":
            catalogue = linker.link(source).catalogue or source
            root = linker.home_of(catalogue).project.root
            paths.append(catalogue.path)
        constraints = self._constraints_for(paths)
        if root not in self.projects:
            return Checker(linker, constraints=constraints)
        baseline_of, tables = self.baselines[root].of, self.tables[root].tables
        return Checker(linker, baseline_of, constraints, tables=tables, emptied=self.emptied)

    def _constraints_for(self, paths: list[str]) -> Sequence[Constraint]:
        """Return the constraints of the innermost folder that has any, for the first such path."""
        for path in paths:
            folders = [folder for folder in self.constraints if folder and is_within(path, folder)]
            if folders:
                return self.constraints[max(folders, key=len)]
        return self.constraints.get(None, ())

    def project_of_table(self, path: str) -> Project | None:
        """Return the project that has the file under `tables`."""
        roots = (root for root, tables in self.tables.items() if path in tables.paths)
        return next((self.projects[root] for root in roots), None)

    def diagnose(self, path: str) -> tuple[File, Report] | None:
        if path not in self.open and (project := self.project_of_table(path)):
            return self.tables[project.root].diagnose(self.linker(project), path)
        found = self.find(path)
        if found is None:
            return self.config_faults.get(path)
        project, source = found
        checker = self.checker(project, source)
        if source.identity.kind == "catalogue" and project.root:
            self.tables[project.root].remember(checker.linker, source)
        return source, checker.diagnose(source)


def _has_files_in(project: Project, folder: str) -> bool:
    if not project.root or not is_within(folder, project.root):
        return is_within(project.root, folder)
    nested = project.discovery.nested if project.discovery else ()
    return not any(is_within(folder, root) for root in nested)


def _rootless_project() -> Project:
    project = Project("", Config())
    project.take(Discovery.empty(), ())
    return project
