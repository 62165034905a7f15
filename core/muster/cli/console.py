"""What the terminal can show."""

import os
import sys
from typing import TextIO

_VIRTUAL_TERMINAL_PROCESSING = 0x4


def takes_escapes(stream: TextIO) -> bool:
    """Whether the stream is a terminal that colours text and moves the cursor when told to."""
    return stream.isatty() and os.environ.get("TERM") != "dumb" and _enable_escapes(stream)


def _enable_escapes(stream: TextIO) -> bool:
    """The classic Windows console prints them as they are until it is asked not to."""
    if sys.platform != "win32":
        return True
    import ctypes
    import msvcrt

    kernel, mode = ctypes.windll.kernel32, ctypes.c_uint32()
    console = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
    return bool(
        kernel.GetConsoleMode(console, ctypes.byref(mode))
        and kernel.SetConsoleMode(console, mode.value | _VIRTUAL_TERMINAL_PROCESSING)
    )
