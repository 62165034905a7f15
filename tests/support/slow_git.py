"""A git that takes its time, as on a cold disk or a network drive."""

import os
import shutil
import time
from contextlib import contextmanager

from tests.support.client import PATIENCE
from tests.support.repository import write


class SlowGit:
    def __init__(self, folder, seconds=0):
        """Each call takes the seconds, in a process that is given `environment`."""
        self._gate, self._caught = folder / "gate", folder / "caught"
        script = f"""#!/bin/sh
            while [ -e "{self._gate}" ]; do : > "{self._caught}"; sleep 0.02; done
            sleep {seconds}
            exec "{shutil.which("git")}" "$@"
        """
        write(folder / "git", script).chmod(0o755)
        self.environment = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}

    @contextmanager
    def stopped(self):
        """No call ends in this block, so a test needs no clock."""
        self._caught.unlink(missing_ok=True)
        self._gate.touch()
        try:
            yield
        finally:
            self._gate.unlink()

    def wait_for_call(self):
        deadline = time.monotonic() + PATIENCE
        while not self._caught.exists():
            assert time.monotonic() < deadline, "git was never run"
            time.sleep(0.01)
