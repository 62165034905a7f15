"""The one way to change users' files: atomically, and only the text that an edit was made for."""

import os
import shutil
import tempfile
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from muster.errors import CannotCheck, Refused
from muster.project.paths import shown
from muster.project.source import Buffer, Source, read_file
from muster.reading.patching import text_edits
from muster.rules.diagnostics import Diagnostic
from muster.rules.fix import PathEdit
from muster.syntax.text import Edit, apply_edits
from muster.wording import quote


class Patch:
    """`project.writing` puts these on disk, and the server turns them into a workspace edit."""

    def __init__(self, source: Source, edits: Sequence[Edit], removes_bom: bool = False) -> None:
        # An editor holds a buffer's text whole, however its file is saved.
        if not (source.writable_back or isinstance(source, Buffer)):
            name = quote(os.path.basename(source.path))
            raise Refused(f"{name} can't be read whole, or isn't saved as UTF-8; mend that first.")
        self.path = source.path
        self.text = source.text
        self.edits = edits
        self._old_start = BOM_UTF8 if source.encoding_fault else b""
        self._new_start = b"" if removes_bom else self._old_start

    @classmethod
    def of(
        cls, source: Source, edits: Iterable[PathEdit], fault: Diagnostic | None = None
    ) -> "Patch":
        return cls(source, text_edits(source.reading, edits, fault))

    def saved_bytes_if_unchanged(self) -> bytes | None:
        try:
            saved = read_file(self.path)
        except OSError:
            return None
        return saved if saved == self._old_start + self.text.content.encode() else None

    @property
    def content(self) -> str:
        return apply_edits(self.text.content, self.edits)

    @property
    def bytes(self) -> bytes:
        return self._new_start + self.content.encode()


def write_patches(patches: Sequence[Patch]) -> None:
    """Change all of the files or none. Raises `CannotCheck`, with the file and the reason."""
    with ExitStack() as staging:
        staged = []
        for patch in patches:
            old = _require_unchanged(patch)
            with _explained(patch.path):
                staged.append((patch, old, staging.enter_context(_Draft(patch.path, patch.bytes))))
        with ExitStack() as undo:
            for patch, old, draft in staged:
                _require_unchanged(patch)
                with _explained(patch.path):
                    draft.install()
                undo.callback(write_atomically, patch.path, old)
            undo.pop_all()


def write_atomically(path: str, data: bytes) -> None:
    """Write a whole file, such as a report, so that an interruption leaves the old or the new."""
    with _explained(path):
        if os.path.exists(path) and not os.path.isfile(path):  # Such as /dev/stdout.
            with open(path, "wb") as device:
                device.write(data)
            return
        with _Draft(path, data) as draft:
            draft.install()


def _require_unchanged(patch: Patch) -> bytes:
    saved = patch.saved_bytes_if_unchanged()
    if saved is None:
        raise CannotCheck(
            f"{shown(patch.path)} was changed while Muster worked on it, so it was left alone."
        )
    return saved


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotCheck(f"Can't write {shown(path)}: {error.strerror}.") from None


class _Draft:
    """A file's new content, complete on disk beside it."""

    def __init__(self, path: str, data: bytes) -> None:
        self._path, self._data = os.path.realpath(path), data
        self._in_place = False
        self._keep = False

    def __enter__(self) -> "_Draft":
        exists = os.path.exists(self._path)
        if exists:
            # Renaming over a read-only file would succeed, against its owner's wish.
            open(self._path, "r+b").close()
        handle, self._draft = tempfile.mkstemp(dir=os.path.dirname(self._path), prefix=".muster-")
        with ExitStack() as failure, open(handle, "wb") as file:
            failure.push(self)
            if exists:
                self._copy_attributes()
            else:
                os.chmod(self._draft, 0o666 & ~_umask())
            file.write(self._data)
            file.flush()
            os.utime(self._draft)
            os.fsync(handle)
            failure.pop_all()
        return self

    def _copy_attributes(self) -> None:
        old, new = os.stat(self._path), os.stat(self._draft)
        self._in_place = old.st_nlink > 1
        if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
            try:
                shutil.chown(self._draft, old.st_uid, old.st_gid)
            except PermissionError:
                self._in_place = True
        shutil.copystat(self._path, self._draft)

    def install(self) -> None:
        if not self._in_place:
            os.replace(self._draft, self._path)
            return
        # Renaming would lose the file's other names or its owner. The draft stays if this fails.
        with open(self._path, "r+b") as file:
            self._keep = True
            file.write(self._data)
            file.truncate()
            file.flush()
            os.fsync(file.fileno())
        self._keep = False

    def __exit__(self, *_: object) -> None:
        if not self._keep:
            with suppress(FileNotFoundError):
                os.unlink(self._draft)


def _umask() -> int:
    """It can only be read by setting it."""
    mask = os.umask(0o077)
    os.umask(mask)
    return mask
