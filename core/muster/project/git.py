"""Running git so that a repository's settings can't make it start a program.

Use only commands that read objects, refs or the index. Those that look at the files' contents
(`status`, `diff`, `hash-object`, `cat-file --filters`) run the repository's filters.
"""

import os
import re
import sys
import weakref
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from muster.errors import CannotCheck
from muster.project.paths import Stamp, nearest_with, stamp_at
from muster.wording import printable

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
    """The message gives git's reason, and the remedy where one is known."""


class NoRepository(GitError):
    pass


class NotInstalled(GitError):
    pass


def _installed(name: str) -> list[str]:
    # Not left to the system, which on Windows would look in the project's folder first.
    paths = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    return [path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)]


def _is_stub(program: str) -> bool:
    """Without Apple's developer tools, macOS has a git that only opens a dialog to install them."""
    if (sys.platform, program) != ("darwin", "/usr/bin/git"):
        return False
    from subprocess import DEVNULL, call

    tools = _installed("xcode-select")
    return not tools or call([tools[0], "-p"], stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL) != 0


@cache
def _program() -> str:
    for program in _installed("git.exe" if os.name == "nt" else "git"):
        if not _is_stub(program):
            return program
    raise NotInstalled("Git is not installed, or not on the PATH; get it from git-scm.com.")


def serves(folder: str) -> bool:
    """Return whether the folder is in a repository, and git is there to read it."""
    with suppress(NotInstalled):
        return bool(nearest_with(".git", folder) and _program())
    return False


def _environment() -> dict[str, str]:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_KEPT)
    }
    return inherited | {
        "LC_ALL": "C",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_FLUSH": "0",  # Or a long history comes through the pipe a line at a time.
        # A partial clone fetches what it lacks, through a program that its settings choose.
        "GIT_NO_LAZY_FETCH": "1",
        # For a git too old to know that variable. An empty name would allow the URL `::x`.
        "GIT_ALLOW_PROTOCOL": f"none-{os.urandom(16).hex()}",
    }


def _start(folder: str, *arguments: str) -> "Popen[bytes]":
    from subprocess import PIPE, Popen

    settings = [part for setting in _SETTINGS for part in ("-c", setting)]
    command = [_program(), "--no-pager", "-C", folder, *settings, *arguments]
    environment = _environment()
    try:
        return Popen(
            command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment, creationflags=_NO_WINDOW
        )
    except (OSError, ValueError) as error:
        raise GitError(f"Git can't be started: {printable(str(error))}.") from None


def _failure(errors: bytes) -> GitError:
    text = errors.decode(errors="replace")
    fatal = re.search(r"^fatal: (.*)", text, re.MULTILINE)
    reason = (fatal[1] if fatal else text.partition("\n")[0]).rstrip(".") or "an object is missing"
    if "not a git repository" in reason:
        return NoRepository("This is not a git repository.")
    remedy = ""
    if trust := re.search(r"git config --global --add safe\.directory .*", text):
        remedy = f" The folder belongs to another user; if you trust it, run `{trust[0]}`."
    elif re.search("promisor remote|lazy fetching", text):
        remedy = " This is a partial clone; run `git fetch --refetch --no-filter` to complete it."
    return GitError(printable(f"Git says: {reason}.{remedy}"))


def run(folder: str, *arguments: str, feed: str = "") -> str:
    process = _start(folder, *arguments)
    output, errors = process.communicate(os.fsencode(feed))
    if process.returncode:
        raise _failure(errors)
    return os.fsdecode(output)


def blob_id(data: bytes, like: str) -> str:
    """Return the id that git gives these bytes, in the format of another id."""
    import hashlib

    digest = hashlib.new("sha1" if len(like) == 40 else "sha256", usedforsecurity=False)
    digest.update(b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest()


class BlobReader:
    """Reads blobs through one git process, since starting it costs more than a read."""

    def __init__(self, folder: str, largest: int) -> None:
        self._folder = folder
        self._largest = largest
        self._running: dict[int, tuple[Popen[bytes], Callable[[], bytes | None]]] = {}
        """Git and the way to stop it, by our process id, since a forked worker needs its own."""

    def read(self, blob: str) -> bytes:
        """Return a blob's bytes, or none if it is past the largest size."""
        if os.getpid() not in self._running:
            process = _start(self._folder, "cat-file", "--batch")
            self._running[os.getpid()] = process, weakref.finalize(self, _stop, process)
        process, _ = self._running[os.getpid()]
        assert process.stdin is not None and process.stdout is not None
        try:
            os.write(process.stdin.fileno(), blob.encode() + b"\n")
            size = int(process.stdout.readline().rpartition(b" ")[2])
        except (OSError, ValueError):
            raise _failure(self.close()) from None
        if size > self._largest:
            self.close()
            return b""
        data = process.stdout.read(size)
        if process.stdout.read(1) != b"\n":
            raise _failure(self.close())
        return data

    def close(self) -> bytes:
        """Stop git until the next read, and return what it wrote about errors."""
        running = self._running.pop(os.getpid(), None)
        return (running and running[1]()) or b""


def _stop(process: "Popen[bytes]") -> bytes:
    process.kill()
    return process.communicate()[1]


def git_folders(root: str) -> tuple[str, str]:
    """Return a checkout's own git folder, and the one that it shares with other worktrees."""

    def pointer(path: str, folder: str) -> str | None:
        try:
            with open(path, encoding="utf-8") as file:
                return os.path.join(folder, file.read().removeprefix("gitdir:").strip())
        except (OSError, ValueError):
            return None

    own = pointer(os.path.join(root, ".git"), root) or os.path.join(root, ".git")
    return own, pointer(os.path.join(own, "commondir"), own) or own


def refs_stamp(root: str) -> list[tuple[str, Stamp | None]]:
    """Return something that changes with every commit, fetch, tag and switch of branch."""
    own, shared = git_folders(root)
    paths = [os.path.join(own, "HEAD")]
    paths += (os.path.join(shared, name) for name in ("packed-refs", "shallow"))
    for top in ("refs", "reftable"):
        # Git replaces a ref by renaming, which touches the folder that holds it.
        paths += (folder for folder, _, _ in os.walk(os.path.join(shared, top)))
    return [(path, stamp_at(path)) for path in paths]


def clean_filter(root: str, paths: Collection[str]) -> str | None:
    """Return the filter, such as `lfs`, that one of these files passes on its way into git."""
    feed = "".join(path + "\0" for path in paths)
    answer = feed and run(root, "check-attr", "-z", "--stdin", "filter", feed=feed)
    names = answer.split("\0")[2::3]
    return next((name for name in names if name not in ("unspecified", "unset", "set")), None)


def staged_blobs(root: str) -> dict[str, str]:
    """Return the blob of each JSON file in the index, by its path in git."""
    return _staged_blobs(root, stamp_at(os.path.join(git_folders(root)[0], "index")))


@lru_cache(maxsize=1)
def _staged_blobs(root: str, _stamp: Stamp | None) -> dict[str, str]:
    listed = run(root, "ls-files", "--stage", "-z", "--", ":(icase)*.json")
    entries = (entry.split("\t", 1) for entry in listed.split("\0")[:-1])
    return {path: about.split()[1] for about, path in entries}
