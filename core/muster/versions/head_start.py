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
        root = nearest_with(".git", folder) if is_root else None
        self._logs: dict[tuple[str, str | None], FileLog] = {}
        self._thread = Thread(target=self._read, args=(root, base))
        if root is not None:
            self._thread.start()

    def _read(self, root: str, base: str | None) -> None:
        # Whoever needs the log then asks again, and reports the failure.
        with suppress(git.GitError, UnknownRef):
            log = FileLog(MainLine(root, base))
            log.read_latest()
            self._logs[root, base] = log

    def wait(self) -> None:
        if self._thread.is_alive():
            self._thread.join()

    def take(self, root: str, base: str | None) -> FileLog | None:
        """The log, if it is the one that was read and nobody has taken it."""
        self.wait()
        return self._logs.pop((root, base), None)
