"""From the paths on the command line to projects and the files to look at in each."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from muster.errors import CannotCheck
from muster.project.config import load_config
from muster.project.discovery import discover
from muster.project.linking import Linker, without_archived
from muster.project.paths import (
    CONFIG_NAME,
    DRAFT_ENDING,
    canonical,
    drafted_file,
    folder_of,
    is_within,
    nearest_with,
    project_root,
    shown,
)
from muster.project.project import Project
from muster.project.source import Source, changed_sources, is_blank
from muster.versions.published import Published
from muster.wording import listing, printable

_SMALL_FILE = 16 * 1024
"""Up to this size, opening a file twice costs more than keeping all of it."""


class Targets(NamedTuple):
    sources: dict[Project, dict[str, Source]]
    named: set[str]
    """The files that were named one by one."""
    folders: list[str]
    unreadable: dict[str, str]
    """The folders that couldn't be listed, and why."""

    def others_among_lists(self) -> list[str]:
        """Return the other files in the walked folders, bar notes beside catalogues."""
        kinds = {
            path: source.identity.kind
            for sources in self.sources.values()
            for path, source in sources.items()
        }
        held = {(os.path.dirname(path), kind) for path, kind in kinds.items()}
        return sorted(
            entry.path
            for project in self.sources
            for folder in (project.discovery.folders if project.discovery else ())
            if any(is_within(folder, named) for named in self.folders)
            for entry in os.scandir(folder)
            if (folder, "list") in held
            or (folder, "catalogue") not in held
            or ".json" in entry.name.lower()
            if entry.is_file()
            and not kinds.get(entry.path)
            and entry.name != CONFIG_NAME
            and entry.name[0] != "."
        )

    def catalogues_named_beside(self, project: Project) -> list[Source]:
        """Return the catalogues that other arguments bring. Nested projects stay apart."""
        arguments = [*self.named, *self.folders]
        own = [
            argument
            for argument in arguments
            if any(is_within(path, argument) for path in self.sources[project])
        ]
        others = set(arguments).difference(own if len(own) == 1 else ())
        return [
            source
            for sources in self.sources.values()
            for path, source in sources.items()
            if source.identity.kind == "catalogue"
            and any(is_within(path, argument) for argument in others)
        ]


def cant_read(reasons: Mapping[str, str]) -> list[str]:
    """A line for each file or folder, given why by its path."""
    return [f"Can't read {shown(path)}: {why}." for path, why in reasons.items()]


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


def expanded(arguments: Sequence[str]) -> Iterator[str]:
    """The shells of Windows leave `lists\\*.json` for the program to expand."""
    for argument in arguments:
        if ("*" in argument or "?" in argument) and not os.path.lexists(argument):
            from glob import glob

            yield from sorted(glob(argument.replace("[", "[[]"))) or [argument]
        else:
            yield argument


def find_targets(arguments: Sequence[str], tracked_only: bool = False) -> Targets:
    paths = list(dict.fromkeys(map(existing_path, expanded(arguments or ["."]))))
    folders = [path for path in paths if os.path.isdir(path)]
    workspace = [os.getcwd(), *sorted(folders, key=len)]
    roots = {folder: project_root(folder, workspace) for folder in set(map(folder_of, paths))}
    targets = Targets({}, set(paths).difference(folders), folders, {})
    projects: dict[str, Project] = {}

    pending = sorted(set(roots.values()))
    for root in pending:
        project = projects[root] = Project(root, load_config(root))
        named = [folder for folder in folders if roots[folder] == root]
        found = discover(
            root, project.config, named, passing_over="untracked" if tracked_only else "ignored"
        )
        project.take(found, changed_sources(found, small=_SMALL_FILE))
        _mention_drafts(found.drafts)
        wanted = _within(folders, found.links)
        targets.sources[project] = {
            path: source for path, source in project.saved.items() if wanted(path)
        }
        targets.unreadable.update(item for item in found.unreadable.items() if wanted(item[0]))
        pending += [folder for folder in found.nested if wanted(folder) and folder not in pending]

    for path in sorted(targets.named):
        project = projects[roots[os.path.dirname(path)]]
        if path not in project.saved:
            project.add(Source(path))
        targets.sources[project][path] = project.saved[path]
    if len(projects) > 1:
        _drop_repeats(targets)
    return targets


def _mention_drafts(drafts: list[str]) -> None:
    if files := sorted({shown(file) for file in map(drafted_file, drafts) if file}):
        note = (
            f"An earlier run was cut off before it had changed {listing(files)}, though it may "
            "have changed other files. Run the same command again to finish it, or else delete "
            f"the {DRAFT_ENDING} files beside these."
        )
        print(printable(note), file=sys.stderr)


def _drop_repeats(targets: Targets) -> None:
    """Links can put one file in several projects. It counts in the one that really holds it."""
    real_paths = {
        path: os.path.realpath(path) for sources in targets.sources.values() for path in sources
    }
    seen = {path for path, real in real_paths.items() if path == real}
    counted: set[str] = set()
    for sources in targets.sources.values():
        for path in list(sources):
            real = real_paths[path]
            if real in counted or (path != real and real in seen):
                del sources[path]
            else:
                counted.add(real)


def chosen_catalogues(
    arguments: Sequence[str], targets: Targets
) -> tuple[Source | list[Source] | None, list[Linker]]:
    """A single file serves every list. Of several, each list takes the one with its code.

    Also returns the linkers of their projects, whose army rules come with them.
    """
    files: list[Source] = []
    in_folders: list[Source] = []
    homes: dict[Linker, None] = {}
    for argument in arguments:
        path = existing_path(argument)
        known = next((found[path] for found in targets.sources.values() if path in found), None)
        if os.path.isdir(path) or (not known and nearest_with(CONFIG_NAME, folder_of(path))):
            for linker, source in current_catalogues([argument]):
                homes[linker] = None
                (in_folders if os.path.isdir(path) else files).append(source)
        else:
            files.append(catalogue_file(known or Source(path), argument))
    if len(arguments) == len(files) == 1:
        return files[0], list(homes)
    named = {source.identity.code for source in files}
    files += (source for source in in_folders if source.identity.code not in named)
    return files or None, list(homes)


def current_catalogues(
    arguments: Sequence[str], may_be_empty: bool = False
) -> list[tuple[Linker, Source]]:
    """Return the catalogues under the paths. Archived ones are left out, with a note."""
    targets, found = find_targets(arguments), []
    if targets.unreadable:
        raise CannotCheck(*cant_read(targets.unreadable))
    for project, sources in targets.sources.items():
        published = Published(project)
        published.refuse_emptied(sources.values())
        linker = Linker(project, published.copies)
        for path, source in sorted(sources.items()):
            kind = source.identity.kind
            if kind == "catalogue" or source.unreadable or (path in targets.named and not kind):
                found.append((linker, catalogue_file(source, shown(path))))
            elif not kind and is_blank(source):  # Without git, nothing tells what it held.
                print(printable(f"Left out {shown(path)}, which is empty."), file=sys.stderr)
    if not (found or may_be_empty):
        raise CannotCheck(f"Found no catalogue in {', '.join(arguments) or 'this folder'}.")
    current, notes = without_archived(found, targets.named)
    for note in notes:
        print(note, file=sys.stderr)
    return current
