"""Finding a project's JSON files."""

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from muster.project import git
from muster.project.config import CONFIG_NAME, Config
from muster.project.paths import nearest_with, relative

Stamp = tuple[int, int, int]

_LARGE = 32 * 1024 * 1024
_EDITOR_LITTER = (".#", "._")


def stamp_of(status: os.stat_result) -> Stamp:
    return max(status.st_mtime_ns, status.st_ctime_ns), status.st_size, status.st_ino


def stamp_at(path: str) -> Stamp | None:
    try:
        return stamp_of(os.stat(path))
    except (OSError, ValueError):
        return None


class Discovery(NamedTuple):
    files: dict[str, Stamp]
    nested: list[str]
    """The roots of other projects inside this one."""
    unreadable: dict[str, str]
    """Folders that couldn't be listed, and why."""
    landmarks: dict[str, Stamp | None]
    """Folders and .gitignore files: while these and the file names stay, so does `ignored`."""
    ignored: dict[str, set[str]]
    """What git ignores, by the folder that it was asked in."""
    links: dict[str, str]
    """The real path that each symbolic link leads to."""

    @property
    def is_large(self) -> bool:
        """Whether the files are too big to keep them all in memory."""
        return sum(size for _, size, _ in self.files.values()) > _LARGE

    @classmethod
    def empty(cls) -> "Discovery":
        return cls({}, [], {}, {}, {}, {})


def discover(
    root: str,
    config: Config,
    also: Iterable[str] = (),
    last: Discovery | None = None,
    asking_git: bool = True,
) -> Discovery:
    """`also` are folders that the user named, to be walked even if hidden or ignored.

    Given the `last` discovery, git runs only if what it ignores may have changed.
    """
    also = list(also)
    if last is not None:
        again = _Walk(root, config, dict(last.ignored)).run(also)
        if again.landmarks == last.landmarks and again.files.keys() == last.files.keys():
            return again
    return _Walk(root, config, {} if asking_git else defaultdict(set)).run(also)


class _Walk:
    def __init__(self, root: str, config: Config, ignored: dict[str, set[str]]) -> None:
        self._root = root
        self._config = config
        self._configured = os.path.exists(os.path.join(root, CONFIG_NAME))
        self._found = Discovery.empty()._replace(ignored=ignored)
        self._seen: set[str] = set()
        """Real paths, so that a link neither loops nor makes a file its own duplicate."""
        self._links: list[tuple[os.DirEntry[str], set[str]]] = []

    def run(self, also: list[str]) -> Discovery:
        in_git = nearest_with(".git", self._root) is not None
        self._walk(self._root, self._ignored_in(self._root) if in_git else set())
        for folder in also:
            self._walk(folder, set())
        while self._links:
            entry, ignored = self._links.pop(0)
            real = self._found.links[entry.path] = os.path.realpath(entry.path)
            if os.path.isdir(real):
                self._walk(entry.path, ignored)
            else:
                self._add(entry, real)
        return self._found

    def _ignored_in(self, folder: str) -> set[str]:
        try:
            return self._found.ignored[folder]
        except KeyError:
            return self._found.ignored.setdefault(folder, git.ignored_paths(folder))

    def _walk(self, top: str, ignored: set[str]) -> None:
        pending = [(top, os.path.realpath(top), ignored)]
        while pending:
            folder, real, ignored = pending.pop()
            if real in self._seen:
                continue
            self._seen.add(real)
            self._found.landmarks[folder] = None
            try:
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError as error:
                if not isinstance(error, FileNotFoundError):
                    self._found.unreadable[folder] = error.strerror or str(error)
                continue
            if folder != self._root:
                if CONFIG_NAME in entries or (".git" in entries and not self._configured):
                    self._found.nested.append(folder)
                    continue
                if ".git" in entries:
                    ignored = self._ignored_in(folder)
            for name, entry in sorted(entries.items()):
                if entry.path in ignored or name == "node_modules":
                    continue
                if entry.is_symlink() or entry.is_dir():
                    if name.startswith(".") or self._excluded(entry.path + os.sep):
                        continue
                    if entry.is_symlink():
                        self._links.append((entry, ignored))
                    else:
                        pending.append((entry.path, os.path.join(real, name), ignored))
                else:
                    self._add(entry, real + os.sep + name)

    def _add(self, entry: os.DirEntry[str], real: str) -> None:
        name = entry.name
        try:
            if name == ".gitignore":
                self._found.landmarks[entry.path] = stamp_of(entry.stat())
            elif (
                name.lower().endswith(".json")
                and not name.startswith(_EDITOR_LITTER)
                and real not in self._seen
                and entry.is_file()
                and not self._excluded(entry.path)
            ):
                self._seen.add(real)
                self._found.files[entry.path] = stamp_of(entry.stat())
        except OSError:
            pass  # Deleted since the listing, or a link that leads nowhere.

    def _excluded(self, path: str) -> bool:
        return self._config.excludes(relative(path, self._root))
