"""`muster check`."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TextIO

from muster.cli import terminal
from muster.cli.batch import Batch
from muster.cli.formats import RENDERERS
from muster.cli.options import add_base, add_format, add_list_options, add_paths, add_strict
from muster.cli.results import check_file, exit_status
from muster.cli.targets import Targets, existing_path, expanded, find_targets
from muster.errors import CannotCheck
from muster.fixes import safe_fixes, safe_patch
from muster.project.paths import shown
from muster.project.source import Source
from muster.project.writing import Patch, stopped_after, write_patches
from muster.wording import printable

_FORMATS = {"text": terminal.render, "concise": terminal.render_concise, **RENDERERS}


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_format(parser, "concise", *RENDERERS)
    add_strict(parser)
    parser.add_argument("--fix", action="store_true", help="apply the safe fixes")
    parser.add_argument("--tracked", action="store_true", help="pass over what git doesn't track")
    add_base(parser)
    add_list_options(parser)
    parser.add_argument(
        "--table",
        action="append",
        default=[],
        help="compare with this table or price list; may be repeated",
    )


def run(options: Namespace) -> int:
    targets = find_targets(options.paths, options.tracked)
    if not options.fix:
        return _check(targets, options, [])
    log = sys.stdout if options.format == "text" else sys.stderr
    begun: list[Patch] = []
    try:
        return _check(targets, options, _fix_files(targets, log, begun))
    except KeyboardInterrupt:
        # Each file is written by itself, so only here is it known what the whole run changed.
        raise stopped_after([patch for patch in begun if not patch.is_current()]) from None


def _check(targets: Targets, options: Namespace, failures: list[str]) -> int:
    tables = list(map(existing_path, expanded(options.table)))
    batch = Batch(targets, options, options.base, tables)
    results = batch.map(partial(check_file, with_owners=options.format in ("gitlab", "sarif")))
    results += batch.table_results()
    failures += batch.failures(results)
    results = [result for result in results if not result.unreadable]
    results.sort(key=lambda result: result.path)
    if results:
        sys.stdout.write(_FORMATS[options.format](results))
        if options.format not in ("text", "json"):
            sys.stderr.write(terminal.render_summary(results))
    elif not failures:
        where = ", ".join(options.paths) or "this folder"
        failures.append(f"Found no catalogue or list in {where}.")
    if failures:
        raise CannotCheck(*failures)
    return exit_status(results, options.strict)


def _fix_files(targets: Targets, log: TextIO, begun: list[Patch]) -> list[str]:
    """Apply the safe fixes and say what they changed. Returns what couldn't be written."""
    failures: list[str] = []
    for project, sources in targets.sources.items():
        for path, source in sources.items():
            name, unfinished = printable(shown(path)), True
            while unfinished:
                try:
                    changes = _fix(source, begun)
                except CannotCheck as error:
                    failures += error.args
                    changes = []
                    begun.pop()
                log.write("".join(f"Fixed {name}:{change}.\n" for change in changes))
                # The reader stops after thousands of faults, so more may lie beyond them.
                unfinished = bool(changes) and source.reading.stopped_early
                source = sources[path] = Source(path, source.stamp)
            project.add(source)
    return failures


def _fix(source: Source, begun: list[Patch]) -> list[str]:
    if source.identity.kind is None or source.reading.kind is None or not source.writable_back:
        return []
    fixes = safe_fixes(source)
    changes = ["1:1: remove the byte-order mark"] if source.encoding_fault else []
    for fault, fix in fixes:
        line, column = source.text.position(fault.start)
        changes.append(f"{line + 1}:{column + 1}: {fix.title[0].lower()}{fix.title[1:]}")
    if changes:
        begun.append(safe_patch(source, fixes))
        write_patches(begun[-1:])
    return changes
