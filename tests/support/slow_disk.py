"""A server whose disk hangs at one file, as a network drive may."""

import sys
import time
from contextlib import contextmanager

from tests.support.client import PATIENCE

_SERVER = """
import os, pathlib, sys, time
from muster_lsp.__main__ import run

gate = sys.argv.pop()

def hang(event, arguments):
    if event in ("open", "os.rename"):
        path = arguments[event == "os.rename"]
        while os.path.exists(os.path.join(gate, f"{event} {os.path.basename(str(path))}")):
            pathlib.Path(gate, "caught").touch()
            time.sleep(0.02)

sys.addaudithook(hang)
run()
"""


class SlowDisk:
    def __init__(self, folder):
        self._folder = folder
        self.command = [sys.executable, "-c", _SERVER, str(folder)]

    @contextmanager
    def stopped_at(self, event, file, client, request):
        """Send the request, and keep it at an "open" or "os.rename" of the file for the block."""
        gate, deadline = self._folder / f"{event} {file.name}", time.monotonic() + PATIENCE
        gate.touch()
        try:
            client.send(request)
            while not (self._folder / "caught").exists():
                assert time.monotonic() < deadline, "the file was never reached"
                time.sleep(0.01)
            yield
        finally:
            gate.unlink()
