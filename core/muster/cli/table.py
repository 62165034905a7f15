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
from muster.project.writing import Patch, write_patches
from muster.tables.apply import TablePlan, Update, extent
from muster.tables.refusals import refusal_lines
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
    apply.add_argument("--rest", metavar="FILE.csv", help="write the rows left out to a new table")
    apply.add_argument("--dry-run", action="store_true", help="show the changes, and write nothing")


def run(options: Namespace) -> int:
    return _export(options) if options.action == "export" else _apply(options)


def _export(options: Namespace) -> int:
    from muster.tables.export import WouldLoseWork, export_table  # Slow to import.

    path, chosen = os.path.abspath(options.output), current_catalogues(options.paths)
    with progress_line() as progress:
        try:
            progress(f"Exporting {plural(len(chosen), 'catalogue')}")
            done = export_table(chosen, path, options.force)
        except WouldLoseWork as error:
            raise CannotCheck(f"{error} Choose another name, or use --force.") from None
    print(printable(done))
    return 0


def _apply(options: Namespace) -> int:
    rest = options.rest and os.path.abspath(options.rest)
    if rest and (os.path.lexists(rest) or not rest.lower().endswith(".csv")):
        raise CannotCheck(
            f"--rest takes a new file's name that ends in .csv, unlike {shown(rest)}."
        )
    chosen = current_catalogues(options.paths, may_be_empty=True)
    folder = os.path.abspath(folder_of(options.paths[0]) if options.paths else ".")
    with progress_line() as progress:
        progress("Comparing the table with the catalogues")
        path = os.path.abspath(options.table)
        plan = TablePlan(path, chosen, options.add, options.partial, folder)
        if not (chosen or options.add or plan.updates or plan.can_partial):
            where = ", ".join(options.paths) or "this folder"
            raise CannotCheck(f"Found no catalogue in {where}. To start one, use --add.")
        patches = [update.patch for update in plan.updates]
        patches += [Patch.new_file(rest, plan.rest)] if rest and plan.rest else []
        if not options.dry_run:
            progress(f"Changing {extent(plan.updates)}")
            write_patches(patches)
    for note in plan.notes:
        print(printable(note), file=sys.stderr)
    lines = _change_lines(plan.updates) + refusal_lines(plan.refusals)
    lines.append(plan.outcome("Would change" if options.dry_run else "Changed", plan.updates))
    if plan.can_partial and not options.partial:
        lines.append("Use --partial to apply the other rows.")
    if plan.can_add:
        lines.append("Use --add to take the rows that match nothing as new.")
    if plan.refusals and rest:
        wrote = "Would write" if options.dry_run else "Wrote"
        lines.append(
            f"{wrote} the rows left out to {shown(rest)}. Mend or delete each, and apply it."
        )
    elif plan.refusals:
        lines.append("Use --rest FILE.csv to get the rows left out as a table to mend.")
    print("\n".join(map(printable, lines)))
    return 1 if plan.refusals else 0


def _change_lines(updates: list[Update]) -> list[str]:
    changes = [
        (update.new.name, Comparison(update.old, joins_copies=True).changes(update.new))
        for update in updates
        if update.old
    ]
    return folded_lines(changes) + [
        f"New catalogue {update.new.name} in {shown(update.patch.path)}, "
        f"with {plural(len(update.new.units), 'unit')}"
        for update in updates
        if update.old is None
    ]
