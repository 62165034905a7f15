"""`muster diff`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

import msgspec

from muster.analysis.changes import report_changes, report_removal
from muster.cli.compared import Compared, compared_projects, name_of
from muster.cli.formats import as_json
from muster.cli.options import add_base, add_format, add_paths
from muster.cli.targets import find_targets
from muster.errors import CannotCheck
from muster.project.paths import is_within, shown
from muster.versions.changes import Change
from muster.versions.report import CatalogueReport
from muster.versions.report_page import report_page
from muster.wording.markup import render


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_format(parser, "json", "markdown")
    add_base(parser)


def run(options: Namespace) -> int:
    targets = find_targets(options.paths)
    with compared_projects(targets, options.base) as projects:
        by_path = {one.path: one for each in projects for one in _reports(each, targets.folders)}
    if not by_path:
        besides = ", other than the base itself" if options.base else ""
        raise CannotCheck(f"Found no catalogue to compare{besides}.")
    reports = [by_path[path] for path in sorted(by_path)]
    if options.format == "json":
        sys.stdout.write(as_json({"catalogues": list(map(_report_as_data, reports))}))
    else:
        print(render(report_page(reports), markdown=options.format == "markdown"))
    return 0


def _reports(compared: Compared, folders: list[str]) -> Iterator[CatalogueReport]:
    project, published = compared.linker.project, compared.published
    for source, baseline in compared.catalogues():
        since = published.name_for(source.path)
        yield report_changes(compared.linker, source, baseline, since, name_of)
    whole = any(is_within(project.root, folder) for folder in folders)
    since, removed = published.removed(compared.present) if folders else ("", {})
    for path, old in removed.items():
        if whole or any(is_within(path, folder) for folder in folders):
            yield report_removal(project, shown(path), old, since, name_of)


def _report_as_data(report: CatalogueReport) -> dict[str, object]:
    data: dict[str, object] = msgspec.structs.asdict(report)
    return data | {"changes": list(map(_change_as_data, report.changes))}


def _change_as_data(change: Change) -> dict[str, object]:
    old, new = change.old, change.new
    data: dict[str, object] = msgspec.structs.asdict(change)
    del data["name"], data["within_name"]
    return data | {"difference": new - old if type(old) is int and type(new) is int else None}
