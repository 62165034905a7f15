"""Reading the main line's latest commits while the rest of Muster is still being imported.

On a long history the two take about as long. So this module must import little.
"""

import os
from contextlib import suppress
from threading import Thread

from muster.project import git
from muster.project.paths import CONFIG_NAME, nearest_with
from muster.versions.file_log import FileLog
from muster.versions.main_line import MainLine, UnknownRef


class HeadStart:
    def __init__(self, folder: str, base: str | None) -> None:
        """Git is asked only for a project's own folder, which is sure to have catalogues."""
        folder = os.path.realpath(folder)
        is_root = any(os.path.exists(os.path.join(folder, one)) for one in (".git", CONFIG_NAME))
        self._root = nearest_with(".git", folder) if is_root else None
        self._base = base
        self._log: FileLog | None = None
        self._thread = Thread(target=self._read)
        self._thread.start()

    def _read(self) -> None:
        # Whoever needs the log then asks again, and reports the failure.
        with suppress(git.GitError, UnknownRef):
            if self._root is not None:
                log = FileLog(MainLine(self._root, self._base))
                log.read_latest()
                self._log = log

    def wait(self) -> None:
        self._thread.join()

    def log(self, root: str, base: str | None) -> FileLog | None:
        """None unless it is the one that was read."""
        self.wait()
        return self._log if (root, base) == (self._root, self._base) else None
