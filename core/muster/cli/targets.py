"""From the paths on the command line to projects and the files to look at in each."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from muster.errors import CannotCheck
from muster.project.config import load_config
from muster.project.discovery import discover
from muster.project.paths import is_within
from muster.project.project import Project
from muster.project.roots import canonical, folder_of, project_root
from muster.project.source import Source, changed_sources


class Targets(NamedTuple):
    sources: dict[Project, dict[str, Source]]
    named: set[str]
    """The files that were named one by one."""
    folders: list[str]
    unreadable: dict[str, str]
    """The folders that couldn't be listed, and why."""


def existing_path(path: str) -> str:
    try:
        os.stat(path)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise CannotCheck(f"Can't read {path}: {reason}.") from None
    return canonical(os.path.abspath(path), [os.getcwd()])


def catalogue_file(source: Source, argument: str) -> Source:
    if source.identity.kind != "catalogue" or source.unreadable:
        raise CannotCheck(f"{argument}: {source.unreadable or 'This is no catalogue'}.")
    return source


def _within(folders: list[str], links: dict[str, str]) -> Callable[[str], bool]:
    """Whether a path is in the folders, or is what a link in them leads to."""
    places = list(folders)
    for place in places:
        places += {real for link, real in links.items() if is_within(link, place)} - set(places)
    prefixes = tuple(place.rstrip(os.sep) + os.sep for place in places)

    def holds(path: str) -> bool:
        return (path + os.sep).startswith(prefixes) or (
            len(places) > len(folders) and (os.path.realpath(path) + os.sep).startswith(prefixes)
        )

    return holds


def find_targets(arguments: Sequence[str]) -> Targets:
    paths = list(dict.fromkeys(map(existing_path, arguments or ["."])))
    folders = [path for path in paths if os.path.isdir(path)]
    workspace = [os.getcwd(), *sorted(folders, key=len)]
    roots = {folder: project_root(folder, workspace) for folder in set(map(folder_of, paths))}
    targets = Targets({}, set(paths).difference(folders), folders, {})
    projects: dict[str, Project] = {}

    pending = sorted(set(roots.values()))
    for root in pending:
        project = projects[root] = Project(root, load_config(root))
        found = discover(root, project.config, [one for one in folders if roots[one] == root])
        project.take(found, changed_sources(found))
        wanted = _within(folders, found.links)
        targets.sources[project] = {
            path: one for path, one in project.saved.items() if wanted(path)
        }
        targets.unreadable.update(item for item in found.unreadable.items() if wanted(item[0]))
        pending += [one for one in found.nested if wanted(one) and one not in pending]

    for path in sorted(targets.named):
        project = projects[roots[os.path.dirname(path)]]
        if path not in project.saved:
            project.add(Source(path))
        targets.sources[project][path] = project.saved[path]
    return targets
