"""What `muster check` does."""

import sys
from argparse import Namespace
from functools import partial

from muster.cli import terminal
from muster.cli.batch import Batch
from muster.cli.results import FileResult, check_file, exit_status
from muster.cli.targets import existing_path, expanded, find_targets
from muster.errors import CannotCheck
from muster.versions.head_start import HeadStart


def check(options: Namespace, head_start: HeadStart) -> int:
    targets = find_targets(options.paths, options.tracked)
    failures = []
    if options.fix:
        from muster.cli.fixing import fix_files

        failures += fix_files(targets, sys.stdout if options.format == "text" else sys.stderr)
    tables = list(map(existing_path, expanded(options.table)))
    batch = Batch(targets, options, options.base, tables, head_start)
    results = batch.map(partial(check_file, with_owners=options.format in ("gitlab", "sarif")))
    results += batch.table_results()
    failures += batch.failures(results)
    results = [result for result in results if not result.unreadable]
    results.sort(key=lambda result: result.path)
    if results:
        sys.stdout.write(_render(results, options.format))
        if options.format not in ("text", "json"):
            sys.stderr.write(terminal.render_summary(results))
    elif not failures:
        where = ", ".join(options.paths) or "this folder"
        failures.append(f"Found no catalogue or list in {where}.")
    if failures:
        raise CannotCheck(*failures)
    return exit_status(results, options.strict)


def _render(results: list[FileResult], format: str) -> str:
    if format in ("text", "concise"):
        return terminal.render(results) if format == "text" else terminal.render_concise(results)
    from muster.cli.formats import RENDERERS

    return RENDERERS[format](results)
