"""`muster show`."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial

from msgspec.structs import replace

from muster.check import Checker
from muster.cli.batch import Batch
from muster.cli.options import add_list_options, add_output, add_paths
from muster.cli.output import output_format, require_text_name, write_output
from muster.cli.results import FileResult, check_file, exit_status, result_of
from muster.cli.targets import find_targets
from muster.errors import CannotCheck
from muster.project.source import Source
from muster.rules.feature_rules import CONSTRAINT_FAILED
from muster.rules.lists.expectations import EXPECTATION
from muster.sheets.content import Sheet, sheet_of_file
from muster.sheets.formats import FORMATS
from muster.wording import printable


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_output(parser, FORMATS)
    add_list_options(parser)


def run(options: Namespace) -> int:
    require_text_name(
        options.output,
        "Use a name that ends in .html: a browser prints that to PDF, and Word and Excel open it.",
    )
    format = output_format(options, FORMATS)
    targets = find_targets(options.paths)
    batch = Batch(targets, options, tables=())
    found = batch.map(partial(_show_file, with_remedies=format != "summary"))
    found += ((result, None) for result in batch.table_results())
    found.sort(key=lambda pair: pair[0].path)
    results = [result for result, _ in found]
    failures = batch.failures(results)
    if sheets := [sheet for _, sheet in found if sheet]:
        write_output(FORMATS[format](sheets), options.output)
    elif not failures:
        failures.append(f"Found no list in {', '.join(options.paths) or 'this folder'}.")
    for result, sheet in found:
        if sheet is None and exit_status([result], strict=False):
            path = printable(result.path)
            print(f"muster: {path} has errors, which `muster check` shows.", file=sys.stderr)
        for message in result.messages:
            # A sheet gives the game's verdict, whatever muster.toml expects.
            if message.rule == EXPECTATION.name and message.severity == "error":
                why = f"muster: {result.path} fails its [expect] entry. {message.message}"
                print(printable(why), file=sys.stderr)
            elif message.rule == CONSTRAINT_FAILED.name:
                failures.append(message.message)
    if failures:
        raise CannotCheck(*failures)
    return exit_status(results, strict=False)


def _show_file(
    checker: Checker, source: Source, with_remedies: bool
) -> tuple[FileResult, Sheet | None]:
    """Other files are checked too, so that the exit status is that of `muster check`."""
    if source.reading.kind != "list" or source.unreadable:
        return check_file(checker, source), None
    report = checker.diagnose(source)
    # A constraint that fails on one list must not cost the others their sheets.
    result = result_of(source, report._replace(unchecked=None))
    sheet = sheet_of_file(checker, source, report, with_remedies)
    return result, replace(sheet, file=result.path)
