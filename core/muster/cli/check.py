"""`muster check`."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial

from muster.cli import terminal
from muster.cli.batch import Batch
from muster.cli.formats import RENDERERS
from muster.cli.options import add_base, add_format, add_list_options, add_paths, add_strict
from muster.cli.results import check_file, exit_status
from muster.cli.targets import existing_path, expanded, find_targets
from muster.errors import CannotCheck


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
        help="compare with this CSV or .xlsx file; may be repeated",
    )


def run(options: Namespace) -> int:
    targets = find_targets(options.paths, options.tracked)
    failures = []
    if options.fix:
        from muster.cli.fixing import fix_files

        failures += fix_files(targets, sys.stdout if options.format == "text" else sys.stderr)
    batch = Batch(targets, options, options.base, list(map(existing_path, expanded(options.table))))
    results = batch.map(partial(check_file, with_owners=options.format in ("gitlab", "sarif")))
    results += batch.table_results()
    failures += batch.failures(results)
    results = [result for result in results if not result.unreadable]
    results.sort(key=lambda result: result.path)
    if results:
        renderers = RENDERERS | {"text": terminal.render, "concise": terminal.render_concise}
        sys.stdout.write(renderers[options.format](results))
        if options.format not in ("text", "json"):
            sys.stderr.write(terminal.render_summary(results))
    elif not failures:
        where = ", ".join(options.paths) or "this folder"
        failures.append(f"Found no catalogue or list in {where}.")
    if failures:
        raise CannotCheck(*failures)
    return exit_status(results, options.strict)
