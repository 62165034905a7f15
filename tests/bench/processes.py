"""Running commands, and what Linux tells of a process's time and memory."""

import os
import re
import subprocess
import time
from pathlib import Path

_QUIET_SECONDS = 0.4


def command(root, *arguments, status=0):
    def run():
        done = subprocess.run(arguments, cwd=root, capture_output=True)
        assert done.returncode == status, (done.stdout + done.stderr).decode()[-2000:]

    return run


def peak_mib(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def processor_ms(process):
    """With that of the children that it has waited for."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) * 1000 / os.sysconf("SC_CLK_TCK")


def until_idle(process):
    """The process's processor time, once that has stopped growing."""
    while True:
        before = processor_ms(process)
        time.sleep(_QUIET_SECONDS)
        has_children = any(
            path.read_text() for path in Path(f"/proc/{process.pid}/task").glob("*/children")
        )
        if processor_ms(process) == before and not has_children:
            return before
