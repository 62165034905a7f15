"""The command line. Each command's module is imported only when it runs."""

import argparse
import errno
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from muster import __version__
from muster.errors import CannotCheck, Interrupted, Refused
from muster.wording import printable

INTERRUPTED = 130
CLOSED_PIPE = 141

_COMMANDS = {
    "check": "report every fault",
    "show": "write lists out for people",
    "table": "export prices to a table, or apply a table's",
    "bump": "give changed catalogues their next version",
    "release": "mark catalogues as published, without git",
    "diff": "report what changed in catalogues",
    "audit": "prove whether a catalogue's rules can be met",
    "explain": "explain a rule, or list them all",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = _Parser(
        prog="muster",
        description="Check wargame catalogues and army lists exactly as the engine would.",
        epilog="Exit status: 0 no error, 1 an error (with --strict, a warning), 2 couldn't check.",
    )
    parser.add_argument("--version", action="version", version=f"muster {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    if arguments and (name := arguments[0]) in _COMMANDS:
        command = commands.add_parser(name, description=_COMMANDS[name].capitalize() + ".")
        import_module(f"muster.cli.{name}").add_arguments(command)
    else:
        for name, summary in _COMMANDS.items():
            commands.add_parser(name, help=summary)
    options = parser.parse_args(arguments)
    try:
        status: int = import_module(f"muster.cli.{options.command}").run(options)
    except (CannotCheck, Refused, Interrupted) as error:
        for line in error.args:
            print(f"muster: {printable(line)}", file=sys.stderr)
        return INTERRUPTED if isinstance(error, Interrupted) else 2
    return status


def _import_msgspec_alone() -> None:
    """Its optional typing_extensions adds nothing to this Python, and a tenth to a small check."""
    if sys.modules.setdefault("typing_extensions", None) is None:  # type: ignore[arg-type]
        import_module("msgspec")
        del sys.modules["typing_extensions"]


def run() -> NoReturn:
    # Reading makes many objects and few cycles, so collecting is mostly wasted time.
    gc.set_threshold(200_000, 5, 1000)
    _import_msgspec_alone()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = main()
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except OSError as error:
        # Windows calls a write to a closed pipe an invalid argument.
        closed = error.errno in (errno.EPIPE, errno.EINVAL) and error.filename is None
        status = CLOSED_PIPE if closed else 2
        if not closed:
            print(f"muster: {printable(str(error))}", file=sys.stderr)
    sys.stderr.flush()
    # Skips freeing every model one by one, and a second failed flush into a closed pipe.
    os._exit(status)
