"""Which project a file belongs to."""

import os
from collections.abc import Iterable

from muster.project.config import CONFIG_NAME
from muster.project.paths import is_within, nearest_with


def project_root(folder: str, workspace_folders: Iterable[str]) -> str:
    """The nearest folder with a muster.toml, else the git root, else the first workspace folder
    that holds this one, else this one."""
    return (
        nearest_with(CONFIG_NAME, folder)
        or nearest_with(".git", folder)
        or next((one for one in workspace_folders if is_within(folder, one)), folder)
    )


def folder_of(path: str) -> str:
    return path if os.path.isdir(path) else os.path.dirname(path)
