"""Running git so that a repository's settings can't make it start a program.

Use only plumbing commands that read objects, refs or the index. Those that look at the files'
contents (`status`, `diff`, `hash-object`, `cat-file --filters`) run the repository's filters.
"""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from muster.errors import CannotCheck

if TYPE_CHECKING:
    from subprocess import Popen

_KEPT = ("GIT_CONFIG", "GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_")
"""Git's other variables would change which repository it reads, or how it takes our arguments."""
_SETTINGS = (
    "safe.bareRepository=explicit",  # A committed folder may be laid out as a git directory.
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "log.showSignature=false",  # It would start gpg.program.
    "submodule.recurse=false",
)
_NO_WINDOW = 0x08000000 if os.name == "nt" else 0


class GitError(CannotCheck):
    pass


class NoGit(GitError):
    """There is no git program, or no repository."""


@cache
def _program() -> str:
    # Not left to the system, which on Windows would look in the project's folder first.
    for folder in filter(os.path.isabs, os.get_exec_path()):
        path = os.path.join(folder, "git.exe" if os.name == "nt" else "git")
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise NoGit("git is not installed")


def _environment() -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_KEPT)
    }
    return inherited | {
        "LC_ALL": "C",
        "GIT_OPTIONAL_LOCKS": "0",
        # A partial clone fetches what it lacks, through a program that its settings choose.
        "GIT_NO_LAZY_FETCH": "1",
        # For a git too old to know that variable. An empty name would allow the URL `::x`.
        "GIT_ALLOW_PROTOCOL": f"none-{os.urandom(16).hex()}",
    }


def start(folder: str, *arguments: str) -> "Popen[bytes]":
    from subprocess import PIPE, Popen

    settings = [part for setting in _SETTINGS for part in ("-c", setting)]
    command = [_program(), "--no-pager", "-C", folder, *settings, *arguments]
    environment = _environment()
    try:
        return Popen(
            command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment, creationflags=_NO_WINDOW
        )
    except (OSError, ValueError) as error:
        raise GitError(str(error)) from None


def finish(process: "Popen[bytes]", feed: str = "") -> str:
    output, errors = process.communicate(feed.encode())
    if process.returncode:
        reason = errors.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
        raise (NoGit if "not a git repository" in reason else GitError)(reason)
    return os.fsdecode(output)


def run(folder: str, *arguments: str, feed: str = "") -> str:
    return finish(start(folder, *arguments), feed)


def ignored_paths(folder: str) -> set[str]:
    try:
        listed = run(folder, "ls-files", "-z", "-oi", "--exclude-standard", "--directory")
    except GitError:
        return set()
    return {os.path.normpath(os.path.join(folder, one)) for one in listed.split("\0") if one}


def blob_id(data: bytes, like: str) -> str:
    """The id that git gives these bytes, in the format of another id."""
    import hashlib

    digest = hashlib.new("sha1" if len(like) == 40 else "sha256", usedforsecurity=False)
    digest.update(b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest()


def read_blobs(folder: str, ids: Iterable[str], largest: int) -> Iterator[tuple[str, bytes]]:
    """Each blob in turn, so that only one is in memory. One past `largest` comes back empty."""
    ids = list(ids)
    if not ids:
        return
    with start(folder, "cat-file", "--batch") as process:
        assert process.stdin is not None and process.stdout is not None
        for one in ids:
            try:
                os.write(process.stdin.fileno(), one.encode() + b"\n")
                size = int(process.stdout.readline().rpartition(b" ")[2])
            except (OSError, ValueError):
                raise GitError("this clone lacks the contents of older commits") from None
            data = process.stdout.read(size) if size <= largest else b""
            for left in range(size + 1 - len(data), 0, -largest):
                process.stdout.read(min(left, largest))
            yield one, data
