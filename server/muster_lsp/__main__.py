"""The `muster-lsp` command."""

import argparse
import asyncio
import gc
import os
import signal
import sys
from typing import NoReturn

from muster import __version__
from muster_lsp.connection import Connection
from muster_lsp.editor import Editor
from muster_lsp.session import Session
from muster_lsp.transport import serve
from muster_lsp.workspace import Workspace


def run() -> NoReturn:
    parser = argparse.ArgumentParser(prog="muster-lsp", description="Muster's language server.")
    parser.add_argument("--version", action="version", version=f"muster-lsp {__version__}")
    parser.add_argument("--stdio", action="store_true", help="the default, and the only transport")
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)
    parser.add_argument("--constraints", metavar="FILE", help="army rules or Python constraints")
    parser.add_argument(
        "--folder-constraints",
        nargs=2,
        action="append",
        default=[],
        metavar=("FOLDER", "FILE"),
        help="take this file instead, for the lists of one folder",
    )
    options = parser.parse_args()
    constraints = {None: options.constraints or ""} | dict(options.folder_constraints)

    # Own constraints may print or read, which must not touch the editor's streams. And on Windows,
    # a library that looks at standard input as it loads would hang while that is being read.
    # Python's own output may be unbuffered, and then a signal can cut a message short.
    connection = Connection(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = sys.stderr
    session = Session(Editor(connection, Workspace(constraints)))
    gc.freeze()
    # A collection stops every thread, so the young ones are kept small and the full ones rare.
    gc.set_threshold(700, 10, 1000)
    # A keystroke shouldn't wait long for a thread that is scanning files.
    sys.setswitchinterval(0.0005)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        status = asyncio.new_event_loop().run_until_complete(serve(session))
    except KeyboardInterrupt:
        status = 130
    session.writer.shutdown(cancel_futures=True)  # A job changes all of its files, or none.
    # An ordinary exit would wait for threads that are reading the input or running git.
    os._exit(status)


if __name__ == "__main__":
    run()
