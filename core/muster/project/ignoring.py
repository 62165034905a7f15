"""What git ignores, and the files that decide it."""

import os

from muster.project import git
from muster.project.paths import nearest_with


def ignored_paths(folder: str, or_untracked: bool = False) -> set[str]:
    which = ["-o"] if or_untracked else ["-oi", "--exclude-standard"]
    try:
        listed = git.run(folder, "ls-files", "-z", *which, "--directory")
    except git.GitError:
        return set()
    paths = {os.path.normpath(os.path.join(folder, one)) for one in listed.split("\0") if one}
    # Git also lists a folder that merely holds nothing else, until somebody adds a file to it.
    return paths - set(map(os.path.dirname, paths))


def ignore_sources(folder: str) -> list[str]:
    """The files outside a folder whose change can change what git ignores in it."""
    root = nearest_with(".git", folder)
    if root is None:
        return []
    own, shared = git_folders(root)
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


def git_folders(root: str) -> tuple[str, str]:
    """A checkout's own git folder, and the one that it shares with other worktrees."""

    def pointer(path: str, folder: str) -> str | None:
        try:
            with open(path, encoding="utf-8") as file:
                return os.path.join(folder, file.read().removeprefix("gitdir:").strip())
        except (OSError, ValueError):
            return None

    own = pointer(os.path.join(root, ".git"), root) or os.path.join(root, ".git")
    return own, pointer(os.path.join(own, "commondir"), own) or own
