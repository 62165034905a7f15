"""The command line. Each command's module is imported only when it runs."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import NoReturn

from muster import __version__
from muster.errors import CannotCheck
from muster.wording.words import printable

INTERRUPTED = 130
CLOSED_PIPE = 141

# Asking for the terminal's width would import shutil and its compressors at every start.
_FORMATTER = partial(argparse.HelpFormatter, width=80)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="muster",
        formatter_class=_FORMATTER,
        description="Check wargame catalogues and army lists exactly as the engine would.",
        epilog="Exit status: 0 no error, 1 an error (with --strict, a warning), 2 couldn't check.",
    )
    parser.add_argument("--version", action="version", version=f"muster {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *formats: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name, help=summary, description=summary.capitalize() + ".", formatter_class=_FORMATTER
        )
        if formats:
            sub.add_argument("--format", choices=formats, default="text", help="default: text")
        return sub

    check = command("check", "report every fault", "text", "json", "github", "gitlab", "sarif")
    diff = command("diff", "report what changed in catalogues", "text", "json", "markdown")
    audit = command("audit", "prove whether a catalogue's rules can be met", "text", "json")
    for sub in (check, diff):
        sub.add_argument("paths", nargs="*", metavar="PATH", help="files and folders (default: .)")
        sub.add_argument(
            "--base", metavar="REF|PATH", help="what counts as published (default: the main line)"
        )
    for sub in (check, audit):
        sub.add_argument("--strict", action="store_true", help="fail on warnings too")
    check.add_argument("--fix", action="store_true", help="apply the safe fixes")
    check.add_argument("--catalogue", metavar="FILE", help="check every list against this one")
    check.add_argument("--constraints", metavar="FILE.py", help="also run this file's CONSTRAINTS")
    audit.add_argument("catalogue", metavar="CATALOGUE", help="a catalogue file")
    audit.add_argument("--limit", type=int, metavar="POINTS", help="audit at this points limit")
    audit.add_argument("--example", metavar="UNIT", help="print a legal list that holds this unit")
    audit.add_argument(
        "--time-limit", type=float, metavar="SECONDS", help="call the rest undecided after this"
    )
    explain = command("explain", "explain a rule, or list them all")
    explain.add_argument("rule", nargs="?", metavar="RULE")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        status: int = import_module(f"muster.cli.{options.command}").run(options)
    except CannotCheck as error:
        for line in error.args:
            print(f"muster: {printable(line)}", file=sys.stderr)
        return 2
    return status


def run() -> NoReturn:
    # Reading makes many objects and few cycles, so collecting is mostly wasted time.
    gc.set_threshold(200_000, 5, 1000)
    # Freeing one big block teaches glibc to keep freed memory, and not fault it in for each file.
    bytes(30 << 20)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = main()
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:
        status = CLOSED_PIPE
    except OSError as error:
        print(f"muster: {error}", file=sys.stderr)
        status = 2
    sys.stderr.flush()
    # Skips freeing every model one by one, and a second failed flush into a closed pipe.
    os._exit(status)
