"""`muster diff`."""

from argparse import ArgumentParser, Namespace

from muster.cli.formats import as_json
from muster.cli.options import add_base, add_constraints, add_output, add_paths, own_constraints
from muster.cli.output import output_format, require_text_name, write_output
from muster.cli.targets import find_targets
from muster.cli.terminal import progress_line
from muster.diff.changes import Change
from muster.diff.report import CatalogueReport, report_page
from muster.errors import CannotCheck
from muster.versions.comparing import Compared, change_reports
from muster.wording import render

_FORMATS = ("text", "json", "markdown")
_REPORT_KEYS = "path code name status since old_version new_version"
_CHANGE_KEYS = "subject action code within key old new breaking"
_LIST_KEYS = "path old_points new_points becomes_illegal reasons becomes_legal stays_on"


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_output(parser, _FORMATS)
    add_base(parser)
    add_constraints(parser)


def run(options: Namespace) -> int:
    require_text_name(options.output, "Write a .md or .txt file, and paste from that.")
    targets, constraints, found = find_targets(options.paths), own_constraints(options), {}
    with progress_line() as show:
        for project, sources in targets.sources.items():
            compared = Compared.saved(project, sources.values(), options.base, constraints, show)
            for report in change_reports(compared, targets.folders):
                found[report.path, report.code] = report
    if not found:
        besides = ", other than the base itself" if options.base else ""
        raise CannotCheck(f"Found no catalogue to compare{besides}.")
    reports = sorted(found.values(), key=lambda report: (report.path, report.status != "removed"))
    format = output_format(options, _FORMATS)
    if format == "json":
        text = as_json({"catalogues": list(map(_report_as_data, reports))})
    else:
        text = render(report_page(reports), markdown=format == "markdown") + "\n"
    write_output(text, options.output, is_json=format == "json")
    return 0


def _picked(record: object, keys: str) -> dict[str, object]:
    return {key: getattr(record, key) for key in keys.split()}


def _report_as_data(report: CatalogueReport) -> dict[str, object]:
    return _picked(report, _REPORT_KEYS) | {
        "changes": list(map(_change_as_data, report.changes)),
        "lists": [_picked(effect, _LIST_KEYS) for effect in report.lists],
    }


def _change_as_data(change: Change) -> dict[str, object]:
    old, new = change.old, change.new
    difference = new - old if type(old) is int and type(new) is int else None
    return _picked(change, _CHANGE_KEYS) | {"difference": difference}
