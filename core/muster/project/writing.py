"""The one way to change users' files: atomically, and only the text that an edit was made for."""

import os
import shutil
import signal
import time
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from threading import current_thread, main_thread
from typing import BinaryIO, TypeVar

from muster.errors import CannotCheck, Interrupted, Refused
from muster.project.paths import DRAFT_ENDING, drafted_file, shown
from muster.project.source import Buffer, Source, read_file
from muster.reading.patching import text_edits
from muster.rules.diagnostics import Diagnostic
from muster.rules.fix import PathEdit
from muster.syntax.text import Edit, apply_edits
from muster.wording import listing, quote

Result = TypeVar("Result")

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
"""Seconds between tries at a file that is locked."""


class Patch:
    """Edits to one file, tied to the text that they were made for."""

    def __init__(self, source: Source, edits: Sequence[Edit], removes_bom: bool = False) -> None:
        # An editor holds a buffer's text whole, however its file is saved.
        if not (source.writable_back or isinstance(source, Buffer)):
            name = quote(os.path.basename(source.path))
            raise Refused(f"{name} can't be read whole, or isn't saved as UTF-8; mend that first.")
        self.path = source.path
        self.text = source.text
        self.edits = edits
        self.is_new = False
        self._old_start = BOM_UTF8 if source.encoding_fault else b""
        self._new_start = b"" if removes_bom else self._old_start

    @classmethod
    def of(
        cls, source: Source, edits: Iterable[PathEdit], fault: Diagnostic | None = None
    ) -> "Patch":
        return cls(source, text_edits(source.reading, edits, fault))

    @staticmethod
    def new_file(path: str, content: str) -> "Patch":
        patch = Patch(Buffer(path, ""), [Edit(0, 0, content)])
        patch.is_new = True
        return patch

    @staticmethod
    def first_line(path: str, line: str) -> "Patch":
        """Put a line at the top of a UTF-8 file, which may be yet to make."""
        if not os.path.lexists(path):
            return Patch.new_file(path, line + "\n")
        text = read_file(path).decode()
        start, ending = int(text.startswith("\ufeff")), "\r\n" if "\r\n" in text else "\n"
        return Patch(Buffer(path, text), [Edit(start, start, line + ending)])

    def is_current(self) -> bool:
        """Whether the file on disk is still what the edits were made for."""
        return _holds(self.path, self.old_bytes)

    @cached_property
    def old_bytes(self) -> bytes | None:
        return None if self.is_new else self._old_start + self.text.content.encode()

    @cached_property
    def content(self) -> str:
        return apply_edits(self.text.content, self.edits)

    @cached_property
    def bytes(self) -> bytes:
        return self._new_start + self.content.encode()


def write_patches(patches: Sequence[Patch]) -> None:
    """Change all of the files or none. Raises `CannotCheck`, with the file and the reason."""
    with _signals_held() as signals, ExitStack() as staging:
        installers = []
        for patch in patches:
            _require_current(patch)
            with _explained(patch.path):
                if patch.is_new:
                    os.makedirs(os.path.dirname(patch.path), exist_ok=True)
                installers.append(staging.enter_context(_drafted(patch.path, patch.bytes)))
            if signals:
                raise stopped_after([])
        _swap(patches, installers)
    _remove_older_drafts([patch.path for patch in patches])
    if signals:
        raise stopped_after(patches)


def stopped_after(written: Sequence[Patch]) -> Interrupted:
    if written:
        return Interrupted(f"Stopped, but only after changing {_named(written)}.")
    return Interrupted("Stopped. Nothing was changed.")


def _swap(patches: Sequence[Patch], installers: Sequence[Callable[[], None]]) -> None:
    for done, (patch, install) in enumerate(zip(patches, installers, strict=True)):
        try:
            _require_current(patch)
            with _explained(patch.path):
                install()
        except CannotCheck as error:
            if left := [earlier for earlier in patches[:done] if not _undo(earlier)]:
                why = f"The change to {_named(left)} couldn't be undone. No other file has changed."
                raise CannotCheck(*error.args, why) from None
            raise


def _undo(patch: Patch) -> bool:
    """Put the old content back, unless somebody has saved the file since."""
    if not _holds(patch.path, patch.bytes):
        return False
    try:
        if (old := patch.old_bytes) is None:
            _retried(lambda: os.unlink(patch.path))
        else:
            write_atomically(patch.path, old)
    except (CannotCheck, OSError):
        return False
    return True


def _named(patches: Sequence[Patch]) -> str:
    return listing(dict.fromkeys(shown(patch.path) for patch in patches))


@contextmanager
def _signals_held() -> Iterator[list[int]]:
    """Collect the signals that would end the process, such as Ctrl-C. Only one thread gets any."""
    caught: list[int] = []
    with ExitStack() as handlers:
        for name in _STOP_SIGNALS if current_thread() is main_thread() else ():
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) != signal.SIG_IGN:
                old = signal.signal(number, lambda number, frame: caught.append(number))
                handlers.callback(signal.signal, number, old)
        yield caught


def write_atomically(path: str, data: bytes) -> None:
    """Write a whole file, such as a report, so that an interruption leaves the old or the new."""
    with _explained(path):
        if os.path.exists(path) and not os.path.isfile(path):  # Such as /dev/stdout.
            with open(path, "wb") as device:
                device.write(data)
            return
        with _drafted(path, data) as install:
            install()
    _remove_older_drafts([path])


def _remove_older_drafts(paths: Iterable[str]) -> None:
    """Clear away what a killed run left for these files, which have now been written."""
    written = set(map(os.path.realpath, paths))
    for folder in set(map(os.path.dirname, written)):
        with suppress(OSError):
            for name in os.listdir(folder):
                if drafted_file(draft := os.path.join(folder, name)) in written:
                    os.unlink(draft)


def _require_current(patch: Patch) -> None:
    if not patch.is_current():
        raise CannotCheck(
            f"{shown(patch.path)} was changed while Muster worked on it, so it was left alone."
        )


def _holds(path: str, data: bytes | None) -> bool:
    """Whether the file has just these bytes, or for None, doesn't exist."""
    if data is None:
        return not os.path.lexists(path)
    try:
        return _retried(lambda: read_file(path)) == data
    except OSError:
        return False


def _retried(action: Callable[[], Result]) -> Result:
    """Try again while a file is locked, as virus scanners and sync clients do on Windows."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotCheck(f"Can't write {shown(path)}: {error.strerror}.") from None


@contextmanager
def _drafted(path: str, data: bytes) -> Iterator[Callable[[], None]]:
    """Put a file's new content complete on disk beside it, and give the way to install that."""
    path = os.path.realpath(path)
    folder, name = os.path.split(path)
    draft = os.path.join(folder, f".{name}.{os.urandom(4).hex()}{DRAFT_ENDING}")
    if exists := os.path.exists(path):
        # Renaming over a read-only file would succeed, against its owner's wish.
        os.close(_retried(lambda: os.open(path, os.O_RDWR)))

    def overwrite() -> None:
        with _retried(lambda: open(path, "r+b")) as file:
            removal = clean_up.pop_all()  # The draft stays if this fails.
            _fill(file, data)
        removal.close()

    with ExitStack() as clean_up:
        with open(draft, "xb") as file:
            clean_up.callback(_discard, draft)
            can_replace = not exists or _copy_attributes(path, draft)
            _fill(file, data)
        os.utime(draft)
        yield partial(_retried, partial(os.replace, draft, path)) if can_replace else overwrite


def _copy_attributes(path: str, draft: str) -> bool:
    """Return False if renaming the draft would lose the file's other names or its owner."""
    old, new = os.stat(path), os.stat(draft)
    can_replace = old.st_nlink <= 1
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        try:
            shutil.chown(draft, old.st_uid, old.st_gid)
        except PermissionError:
            can_replace = False
    shutil.copystat(path, draft)
    return can_replace


def _fill(file: BinaryIO, data: bytes) -> None:
    file.write(data)
    file.truncate()
    file.flush()
    os.fsync(file.fileno())


def _discard(draft: str) -> None:
    with suppress(OSError):
        _retried(lambda: os.unlink(draft))
