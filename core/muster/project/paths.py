"""Paths are absolute strings: `pathlib` costs too much on thousands of files."""

import os
from collections.abc import Callable, Iterable
from contextvars import ContextVar

CONFIG_NAME = "muster.toml"
DRAFT_ENDING = ".muster-draft"
PATH_NAMER: ContextVar[Callable[[str], str] | None] = ContextVar("path_namer", default=None)
"""How messages give a path, where that isn't from the working directory, as in an editor."""


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative(path: str, folder: str) -> str:
    """The path from the folder, with forward slashes."""
    if path.startswith(folder + os.sep):
        return path[len(folder) + 1 :].replace(os.sep, "/")
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:  # Another drive.
        return path


def shown(path: str) -> str:
    """Return the path as messages give it."""
    namer = PATH_NAMER.get()
    return namer(path) if namer else relative(path, os.getcwd())


def drafted_file(path: str) -> str | None:
    """Return the file that a draft, such as `.game.json.3fa9c1d2.muster-draft`, is to replace."""
    folder, name = os.path.split(path)
    if not name.endswith(DRAFT_ENDING):
        return None
    return os.path.join(folder, name[1:].rsplit(".", 2)[0])


def nearest_with(name: str, folder: str) -> str | None:
    """The folder, or the nearest one above it, that holds an entry of this name."""
    while not os.path.exists(os.path.join(folder, name)):
        folder, below = os.path.dirname(folder), folder
        if folder == below:
            return None
    return folder


def project_root(folder: str, workspace_folders: Iterable[str]) -> str:
    """The nearest folder with a muster.toml, else the git root, else the first workspace folder
    that holds this one, else this one."""
    return (
        nearest_with(CONFIG_NAME, folder)
        or nearest_with(".git", folder)
        or next((top for top in workspace_folders if is_within(folder, top)), folder)
    )


def canonical(path: str, workspace_folders: Iterable[str]) -> str:
    """Return the one name for a file or folder, however links lead to it.

    That is its real path, unless a link leads out of its project, which it then stays a part of.
    """
    real, folder = os.path.realpath(path), folder_of(path)
    root = project_root(folder, workspace_folders)
    real_root = os.path.realpath(root)
    if is_within(real, real_root):
        return real
    return os.path.join(real_root, os.path.relpath(path, root))


def folder_of(path: str) -> str:
    return path if os.path.isdir(path) else os.path.dirname(path)


Stamp = tuple[int, int, int]


def stamp_of(status: os.stat_result) -> Stamp:
    return max(status.st_mtime_ns, status.st_ctime_ns), status.st_size, status.st_ino


def stamp_at(path: str) -> Stamp | None:
    try:
        return stamp_of(os.stat(path))
    except (OSError, ValueError):
        return None
