"""Paths are absolute strings: `pathlib` costs too much on thousands of files."""

import os

CONFIG_NAME = "muster.toml"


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
    """The path as the command line reports it."""
    return relative(path, os.getcwd())


def nearest_with(name: str, folder: str) -> str | None:
    """The folder, or the nearest one above it, that holds an entry of this name."""
    while not os.path.exists(os.path.join(folder, name)):
        folder, below = os.path.dirname(folder), folder
        if folder == below:
            return None
    return folder
