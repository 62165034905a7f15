"""The projects that the editor has open, and the buffers in them."""

import os
from collections.abc import Iterator
from pathlib import Path

from pygls.uris import to_fs_path

from muster.model.catalogue import Catalogue
from muster.project.config import Config
from muster.project.discovery import Discovery
from muster.project.paths import is_within
from muster.project.project import Project
from muster.project.roots import canonical, project_root
from muster.project.source import Buffer, Source


def spelled_path(uri: str) -> str:
    """The path as the editor spells it; the URI itself if it has none."""
    path = to_fs_path(uri) if uri.lower().startswith("file:") else None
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
        return self.buffer.identity.kind is not None or not self.buffer.reading.text.content.strip()


class Workspace:
    def __init__(self) -> None:
        self.folders: dict[str, str] = {}
        """Each workspace folder's canonical path, with the editor's spelling of it."""
        self.paths: dict[str, str] = {}
        """The canonical path of each open URI."""
        self.projects: dict[str, Project] = {}
        self.open: dict[str, OpenFile] = {}
        self.unsaved = Project("", Config())
        """Holds the buffers that have no place on disk."""
        self.unsaved.take(Discovery.empty(), ())
        self.unsaved.neighbours = self.projects.values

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
            self.projects[root] = Project(root, Config())
        return self.projects[root]

    def project_for(self, path: str) -> Project:
        if not os.path.isabs(path):
            return self.unsaved
        return self.project_at(self.root_for(os.path.dirname(path)))

    def in_folders(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self.folders)

    def find(self, path: str) -> tuple[Project, Source] | None:
        """The file, if it is one to show diagnostics for."""
        if path in self.open:
            project = self.open[path].project
            excluded = project.config.excludes(project.name_of(self.open[path].buffer))
            return None if excluded else (project, self.open[path].buffer)
        for project in self.projects.values():
            # With no folder open, the files beside an open one are all there is to go by.
            if path in project.saved and (not self.folders or self.in_folders(path)):
                return project, project.saved[path]
        return None

    def catalogues(self) -> Iterator[tuple[Project, Source, Catalogue]]:
        for project in [*self.projects.values(), self.unsaved]:
            yield from ((project, *found) for found in project.read_catalogues())

    def uri_of(self, path: str) -> str:
        if path in self.open:
            return self.open[path].uri
        for folder, spelled in self.folders.items():
            if is_within(path, folder):
                return Path(spelled, path[len(folder) :].lstrip(os.sep)).as_uri()
        return Path(path).as_uri() if os.path.isabs(path) else path
