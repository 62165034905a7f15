"""Which project a file belongs to."""

import os
from collections.abc import Iterable

from muster.project.paths import CONFIG_NAME, is_within, nearest_with


def project_root(folder: str, workspace_folders: Iterable[str]) -> str:
    """The nearest folder with a muster.toml, else the git root, else the first workspace folder
    that holds this one, else this one."""
    return (
        nearest_with(CONFIG_NAME, folder)
        or nearest_with(".git", folder)
        or next((one for one in workspace_folders if is_within(folder, one)), folder)
    )


def canonical(path: str, workspace_folders: Iterable[str]) -> str:
    """The one name for a file or folder, however links lead to it.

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
