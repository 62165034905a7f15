"""`muster table export` and `muster table apply`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from muster.analysis.table_transfer import Chosen, TableExport, TablePlan, tables_beside
from muster.analysis.tables import Tables
from muster.cli.options import add_paths
from muster.cli.progress import progress_line
from muster.cli.targets import cant_read, catalogue_file, find_targets
from muster.errors import CannotCheck
from muster.project.archives import without_archived
from muster.project.linking import Linker
from muster.project.paths import shown
from muster.project.writing import write_patches
from muster.versions.changes import Comparison
from muster.versions.folding import folded_lines
from muster.versions.published import Published
from muster.wording.words import printable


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
    chosen = _catalogues(options.paths)
    with progress_line() as progress:
        done = TableExport(chosen, os.path.abspath(options.output), progress).write()
    print(printable(done))
    return 0


def _apply(options: Namespace) -> int:
    path, chosen = os.path.abspath(options.table), _catalogues(options.paths)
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


def _catalogues(paths: Sequence[str]) -> Chosen:
    targets, found = find_targets(paths), []
    if targets.unreadable:
        raise CannotCheck(*cant_read(targets.unreadable))
    for project, sources in targets.sources.items():
        linker = Linker(project, Published(project).copies)
        for path, source in sorted(sources.items()):
            kind = source.identity.kind
            if kind == "catalogue" or source.unreadable or (path in targets.named and not kind):
                found.append((linker, catalogue_file(source, shown(path))))
    if not found:
        raise CannotCheck(f"Found no catalogue in {', '.join(paths) or 'this folder'}.")
    current, notes = without_archived(found, targets.named)
    for note in notes:
        print(note, file=sys.stderr)
    return current
