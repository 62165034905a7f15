"""`muster table export` and `muster table apply`."""

import os
import sys
from argparse import ArgumentParser, Namespace

from muster.cli.options import add_paths
from muster.cli.targets import current_catalogues
from muster.cli.terminal import progress_line
from muster.diff.changes import Comparison
from muster.diff.folding import folded_lines
from muster.errors import CannotCheck
from muster.project.paths import folder_of, shown
from muster.project.writing import write_patches
from muster.tables.apply import TablePlan, extent, read_table
from muster.tables.columns import NEW
from muster.tables.export import TableExport, WouldLoseWork
from muster.tables.revision import Update
from muster.wording import plural, printable


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    export = actions.add_parser("export", help="write units and options to a table")
    add_paths(export)
    export.add_argument(
        "--output", required=True, metavar="FILE.csv|FILE.xlsx", help="the table to write"
    )
    export.add_argument("--force", action="store_true", help="replace FILE, whatever it holds")
    apply = actions.add_parser("apply", help="give units and options a table's values")
    apply.add_argument(
        "table", metavar="TABLE", help="a .csv or .xlsx file, or a price list in .txt"
    )
    add_paths(apply)
    apply.add_argument("--add", action="store_true", help="take rows that match nothing as new")
    apply.add_argument(
        "--partial", action="store_true", help="apply the rows that are clear, and name the others"
    )
    apply.add_argument("--dry-run", action="store_true", help="show the changes, and write nothing")


def run(options: Namespace) -> int:
    return _export(options) if options.action == "export" else _apply(options)


def _export(options: Namespace) -> int:
    path, chosen = os.path.abspath(options.output), current_catalogues(options.paths)
    with progress_line() as progress:
        try:
            done = TableExport(chosen, path, progress, options.force).write()
        except WouldLoseWork as error:
            raise CannotCheck(f"{error} Choose another name, or use --force.") from None
    print(printable(done))
    return 0


def _apply(options: Namespace) -> int:
    chosen = current_catalogues(options.paths, may_be_empty=True)
    with progress_line() as progress:
        progress("Reading the table")
        tables = read_table(os.path.abspath(options.table), chosen)
        if not (chosen or options.add or any(row.status == NEW for row in tables.rows)):
            where = ", ".join(options.paths) or "this folder"
            raise CannotCheck(f"Found no catalogue in {where}. To start one, use --add.")
        folder = os.path.abspath(folder_of(options.paths[0]) if options.paths else ".")
        plan = TablePlan(tables, chosen, options.add, options.partial, folder, progress)
        if not options.dry_run:
            progress(f"Changing {extent(plan.updates)}")
            write_patches([update.patch for update in plan.updates])
    for note in plan.notes:
        print(printable(note), file=sys.stderr)
    lines = _change_lines(plan.updates) + plan.refusal_lines()
    if plan.updates:
        done = f"{'Would change' if options.dry_run else 'Changed'} {extent(plan.updates)}."
        lines.append(f"{done} {plan.left_out}" if plan.refusals else done)
    else:
        lines.append(plan.verdict)
    if plan.refusals and plan.has_other_rows and not options.partial:
        lines.append("Use --partial to apply the other rows.")
    if plan.can_add:
        lines.append("Use --add to take the rows that match nothing as new.")
    print("\n".join(map(printable, lines)))
    return 1 if plan.refusals else 0


def _change_lines(updates: list[Update]) -> list[str]:
    changes = [
        (update.new.name, Comparison(update.old).changes(update.new))
        for update in updates
        if update.old
    ]
    return folded_lines(changes) + [
        f"New catalogue {update.new.name} in {shown(update.patch.path)}, "
        f"with {plural(len(update.new.units), 'unit')}"
        for update in updates
        if update.old is None
    ]
