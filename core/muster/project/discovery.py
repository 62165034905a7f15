"""Finding a project's JSON files."""

import os
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from muster.project import git
from muster.project.config import Config
from muster.project.paths import (
    CONFIG_NAME,
    DRAFT_ENDING,
    Stamp,
    canonical,
    is_within,
    nearest_with,
    relative,
    stamp_at,
    stamp_of,
)

PassingOver = Literal["ignored", "untracked", "nothing"]

TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".txt")
_LARGE = 8 * 1024 * 1024
_EDITOR_LITTER = (".#", "._", "~$")
_JUNCTION_TAG = 0xA0000003


class Discovery(Struct):
    files: dict[str, Stamp] = {}
    tables: dict[str, Stamp] = {}
    """The files that could be tables, whether or not muster.toml names them."""
    folders: list[str] = []
    """The folders that were walked."""
    nested: list[str] = []
    """The real paths of the other projects inside this one."""
    unreadable: dict[str, str] = {}
    """Folders that couldn't be listed, and why."""
    landmarks: dict[str, Stamp | None] = {}
    """Folders, and the files that tell git what to ignore. While these stay, so does `ignored`."""
    ignored: dict[str, set[str]] = {}
    """What git ignores, by the folder that it was asked in."""
    links: dict[str, str] = {}
    """The real path that each link leads to."""
    drafts: list[str] = []
    """New contents that a killed run never put in their files' place."""
    army_rules: list[str] = []
    """The paths that muster.toml gives for them, whether or not they are there."""

    @property
    def is_large(self) -> bool:
        """Whether the files are too big to keep them all in memory."""
        return sum(size for _, size, _ in self.files.values()) > _LARGE


def discover(
    root: str,
    config: Config,
    also: Iterable[str] = (),
    last: Discovery | None = None,
    passing_over: PassingOver = "ignored",
) -> Discovery:
    """`also` are folders that the user named, to be walked even if hidden or ignored.

    Given the `last` discovery, git runs only if what it ignores may have changed.
    """
    also = list(also)
    if last is not None:
        again = _Walk(root, config, passing_over, dict(last.ignored)).run(also)
        same_names = {*again.files, *again.tables} == {*last.files, *last.tables}
        if same_names and again.landmarks == last.landmarks:
            return again
    return _Walk(root, config, passing_over, {}).run(also)


class _Walk:
    def __init__(
        self, root: str, config: Config, passing_over: PassingOver, ignored: dict[str, set[str]]
    ) -> None:
        self._root = root
        self._config = config
        self._passing_over = passing_over
        self._configured = os.path.exists(os.path.join(root, CONFIG_NAME))
        self._found = Discovery(ignored=ignored)
        self._seen: set[str] = set()
        """Real paths, so that a link neither loops nor makes a file its own duplicate."""
        self._links: deque[tuple[os.DirEntry[str], str, set[str]]] = deque()
        """Each link with its real folder. Links are followed last, so real names come first."""

    def run(self, also: list[str]) -> Discovery:
        in_git = nearest_with(".git", self._root) is not None
        self._walk(self._root, self._ignored_in(self._root) if in_git else set())
        for folder in also:
            self._walk(folder, set())
        real_root = os.path.realpath(self._root)
        while self._links:
            entry, real_folder, ignored = self._links.popleft()
            real = os.path.realpath(entry.path)
            if real != real_root and (is_within(real_root, real) or is_within(real_folder, real)):
                continue  # It leads upwards, perhaps to the whole disk.
            self._found.links[entry.path] = real
            if os.path.isdir(real):
                self._walk(entry.path, ignored)
            else:
                self._add(entry, real)
        # Army rules count even where they are ignored, excluded or outside the project.
        for name in self._config.army_rules:
            path = os.path.normpath(os.path.join(self._root, name))
            self._found.army_rules.append(path := canonical(path, [self._root]))
            if os.path.isfile(path) and (stamp := stamp_at(path)):
                self._found.files[path] = stamp
        return self._found

    def _ignored_in(self, folder: str) -> set[str]:
        if self._passing_over == "nothing":
            return set()
        self._found.landmarks.update((path, stamp_at(path)) for path in ignore_sources(folder))
        if folder not in self._found.ignored:
            self._found.ignored[folder] = ignored_paths(folder, self._passing_over == "untracked")
        return self._found.ignored[folder]

    def _walk(self, top: str, ignored: set[str]) -> None:
        pending = [(top, os.path.realpath(top), ignored)]
        while pending:
            folder, real, ignored = pending.pop()
            if real in self._seen:
                continue
            self._seen.add(real)
            self._found.landmarks[folder] = None
            entries = self._entries(folder)
            if folder != self._root:
                if CONFIG_NAME in entries or (".git" in entries and not self._configured):
                    self._found.nested.append(real)
                    continue
                if ".git" in entries:
                    ignored = self._ignored_in(folder)
            if entries:
                self._found.folders.append(folder)
            for name, entry in sorted(entries.items()):
                if name == ".gitignore":
                    self._found.landmarks[entry.path] = stamp_at(entry.path)
                elif entry.path in ignored or name == "node_modules":
                    continue
                elif not (entry.is_symlink() or entry.is_dir()):
                    self._add(entry, real + os.sep + name)
                elif name.startswith(".") or self._excluded(entry.path + os.sep):
                    continue
                elif entry.is_symlink() or _is_junction(entry):
                    self._links.append((entry, real, ignored))
                else:
                    pending.append((entry.path, os.path.join(real, name), ignored))

    def _entries(self, folder: str) -> dict[str, os.DirEntry[str]]:
        try:
            with os.scandir(folder) as listing:
                return {entry.name: entry for entry in listing}
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                self._found.unreadable[folder] = error.strerror or str(error)
            return {}

    def _add(self, entry: os.DirEntry[str], real: str) -> None:
        name = entry.name.lower()
        is_json = name.endswith(".json")
        if name.endswith(DRAFT_ENDING):
            self._found.drafts.append(entry.path)
        if not (is_json or name.endswith(TABLE_ENDINGS)) or name.startswith(_EDITOR_LITTER):
            return
        # Deleted since the listing, or a link that leads nowhere.
        with suppress(OSError):
            if real not in self._seen and entry.is_file() and not self._excluded(entry.path):
                self._seen.add(real)
                found = self._found.files if is_json else self._found.tables
                found[entry.path] = stamp_of(entry.stat())

    def _excluded(self, path: str) -> bool:
        return self._config.excludes(relative(path, self._root))


def _is_junction(folder: os.DirEntry[str]) -> bool:
    """Windows' other kind of link, which passes for a plain folder."""
    return getattr(folder.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION_TAG


def ignored_paths(folder: str, or_untracked: bool = False) -> set[str]:
    which = ["-o"] if or_untracked else ["-oi", "--exclude-standard"]
    try:
        listed = git.run(folder, "ls-files", "-z", *which, "--directory")
    except git.GitError:
        return set()
    paths = {os.path.normpath(os.path.join(folder, name)) for name in listed.split("\0") if name}
    # Git also lists a folder that merely holds nothing else, until somebody adds a file to it.
    return paths - set(map(os.path.dirname, paths))


def ignore_sources(folder: str) -> list[str]:
    """The files outside a folder whose change can change what git ignores in it."""
    root = nearest_with(".git", folder)
    if root is None:
        return []
    own, shared = git.git_folders(root)
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    sources = [
        os.path.join(own, "index"),  # A tracked file is never ignored.
        os.path.join(shared, "config"),
        os.path.join(shared, "info", "exclude"),
        os.path.join(settings, "git", "ignore"),
    ]
    while folder != root:
        folder = os.path.dirname(folder)
        sources.append(os.path.join(folder, ".gitignore"))
    return sources


def excludes_file(root: str) -> list[str]:
    """The file that `core.excludesFile` names, if any. Unlike the other sources, it takes git."""
    try:
        named = git.run(root, "config", "--path", "--get", "core.excludesFile")
    except git.GitError:
        return []
    return [os.path.join(root, named.removesuffix("\n"))]
