"""`muster table export` and `muster table apply`."""

import os
import sys
from argparse import ArgumentParser, Namespace

from muster.cli.options import add_paths
from muster.cli.targets import current_catalogues
from muster.cli.terminal import progress_line
from muster.diff.changes import Comparison
from muster.diff.folding import folded_lines
from muster.project.paths import shown
from muster.project.writing import write_patches
from muster.tables.apply import TablePlan, tables_beside
from muster.tables.check import Tables
from muster.tables.export import TableExport
from muster.wording import printable


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    export = actions.add_parser("export", help="write units and options to a table")
    add_paths(export)
    export.add_argument(
        "--output", required=True, metavar="FILE.csv|FILE.xlsx", help="the table to write"
    )
    apply = actions.add_parser("apply", help="give units and options a table's values")
    apply.add_argument("table", metavar="TABLE", help="a .csv or .xlsx file")
    add_paths(apply)
    apply.add_argument("--dry-run", action="store_true", help="show the changes, and write nothing")


def run(options: Namespace) -> int:
    return _export(options) if options.action == "export" else _apply(options)


def _export(options: Namespace) -> int:
    chosen = current_catalogues(options.paths)
    with progress_line() as progress:
        done = TableExport(chosen, os.path.abspath(options.output), progress).write()
    print(printable(done))
    return 0


def _apply(options: Namespace) -> int:
    path, chosen = os.path.abspath(options.table), current_catalogues(options.paths)
    with progress_line() as progress:
        progress("Reading the table")
        plan = TablePlan(Tables.read([path], tables_beside(path, chosen)), chosen, progress)
        if not (plan.refusals or options.dry_run):
            progress(f"Changing {plan.extent}")
            write_patches([update.patch for update in plan.updates])
    for note in plan.notes:
        print(printable(note), file=sys.stderr)
    if plan.refusals or not plan.updates:
        lines = [f"{shown(row.file.path)}, {row.label}: {why}" for row, why in plan.refusals]
        lines.append(plan.verdict)
    else:
        changes = [(one.new.name, Comparison(one.old).changes(one.new)) for one in plan.updates]
        lines = folded_lines(changes)
        lines.append(f"{'Would change' if options.dry_run else 'Changed'} {plan.extent}.")
    print("\n".join(map(printable, lines)))
    return 1 if plan.refusals else 0
