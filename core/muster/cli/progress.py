"""One line on a terminal that says what a long job is doing."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from shutil import get_terminal_size
from time import monotonic

from muster.cli.console import takes_escapes

_PAUSE = 0.1
_CLEAR = "\r\x1b[K"


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Gives a function to call with the task. The line is wiped at the end."""
    if not takes_escapes(sys.stderr):
        yield lambda task: None
        return
    start = due = monotonic()

    def show(task: str) -> None:
        nonlocal due
        if (now := monotonic()) >= due:
            due = now + _PAUSE
            line = f"{task}, {now - start:.0f} s"[: get_terminal_size().columns - 1]
            print(_CLEAR + line, end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print(_CLEAR, end="", file=sys.stderr, flush=True)
