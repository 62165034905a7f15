"""`muster diff`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

import msgspec

from muster.cli.compared import Compared, compared_projects, name_of
from muster.cli.formats import as_json
from muster.cli.options import add_base, add_constraints, add_format, add_paths, own_constraints
from muster.cli.targets import find_targets
from muster.diff.changes import Change
from muster.diff.report import CatalogueReport, report_page
from muster.errors import CannotCheck
from muster.project.paths import is_within, shown
from muster.rules.lists.own_constraints import Constraint
from muster.versions.comparing import lost_catalogues, report_changes, report_removal, took_place_of
from muster.wording import render


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_format(parser, "json", "markdown")
    add_base(parser)
    add_constraints(parser)


def run(options: Namespace) -> int:
    targets = find_targets(options.paths)
    constraints = own_constraints(options)
    with compared_projects(targets, options.base) as projects:
        found = {
            (one.path, one.code): one
            for each in projects
            for one in _reports(each, targets.folders, constraints)
        }
    if not found:
        besides = ", other than the base itself" if options.base else ""
        raise CannotCheck(f"Found no catalogue to compare{besides}.")
    reports = sorted(found.values(), key=lambda one: (one.path, one.status != "removed"))
    if options.format == "json":
        sys.stdout.write(as_json({"catalogues": list(map(_report_as_data, reports))}))
    else:
        print(render(report_page(reports), markdown=options.format == "markdown"))
    return 0


def _reports(
    compared: Compared, folders: list[str], constraints: list[Constraint]
) -> Iterator[CatalogueReport]:
    project, published = compared.linker.project, compared.published
    added = []
    for source, baseline in compared.catalogues():
        since = published.name_for(source.path)
        report = report_changes(compared.linker, source, baseline, since, name_of, constraints)
        added += [source] if report.status == "added" else []
        yield report
    whole = any(is_within(project.root, folder) for folder in folders)
    since, removed = lost_catalogues(published, compared.present) if folders or added else ("", {})
    for path, old in removed.items():
        is_recoded = any(took_place_of(source, path, published.copies) for source in added)
        if whole or is_recoded or any(is_within(path, folder) for folder in folders):
            yield report_removal(project, shown(path), old, since, name_of)


def _report_as_data(report: CatalogueReport) -> dict[str, object]:
    data: dict[str, object] = msgspec.structs.asdict(report)
    lists = list(map(msgspec.structs.asdict, report.lists))
    for effect in lists:
        del effect["name"], effect["is_priced"]
    return data | {"changes": list(map(_change_as_data, report.changes)), "lists": lists}


def _change_as_data(change: Change) -> dict[str, object]:
    old, new = change.old, change.new
    data: dict[str, object] = msgspec.structs.asdict(change)
    del data["name"], data["within_name"], data["records"]
    return data | {"difference": new - old if type(old) is int and type(new) is int else None}
