"""Telling whether a file has changed, without reading it."""

import os

Stamp = tuple[int, int, int]


def stamp_of(status: os.stat_result) -> Stamp:
    return max(status.st_mtime_ns, status.st_ctime_ns), status.st_size, status.st_ino


def stamp_at(path: str) -> Stamp | None:
    try:
        return stamp_of(os.stat(path))
    except (OSError, ValueError):
        return None
