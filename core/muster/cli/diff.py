"""`muster diff`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

import msgspec

from muster.cli.formats import as_json
from muster.cli.options import add_base, add_format, add_paths
from muster.cli.targets import find_targets
from muster.errors import CannotCheck
from muster.project.linking import Linker
from muster.project.paths import is_within, shown
from muster.project.project import Project
from muster.project.source import Source
from muster.versions.history import Wanted
from muster.versions.published import Published, catalogue_codes
from muster.versions.report import CatalogueReport, loaded_lists, report_changes, report_removal
from muster.versions.report_page import difference, report_page
from muster.wording.markup import render


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_format(parser, "json", "markdown")
    add_base(parser)


def run(options: Namespace) -> int:
    targets = find_targets(options.paths)
    by_path = {
        report.path: report
        for project, sources in targets.sources.items()
        for report in _reports(project, list(sources.values()), targets.folders, options.base)
    }
    if not by_path:
        raise CannotCheck(
            "Found no catalogue to compare, other than the base itself."
            if options.base
            else "Found no catalogue to compare."
        )
    reports = [by_path[path] for path in sorted(by_path)]
    if options.format == "json":
        sys.stdout.write(as_json({"catalogues": list(map(_as_data, reports))}))
    else:
        print(render(report_page(reports), markdown=options.format == "markdown"))
    return 0


def _reports(
    project: Project, sources: list[Source], folders: list[str], base: str | None
) -> Iterator[CatalogueReport]:
    present = catalogue_codes(project)
    for source in sources:
        if source.unreadable:
            raise CannotCheck(f"Can't read {shown(source.path)}: {source.unreadable}.")
    published = Published(project, base)
    linker = Linker(project, published.copies)
    for source in sources:
        if source.identity.kind != "catalogue" or source.path in published.copies:
            continue
        new = source.loaded_catalogue
        if new is None or source.refused:
            name = shown(source.path)
            raise CannotCheck(f"The engine refuses {name}; `muster check` shows why.")
        since, earlier = published.earlier(Wanted(source.path, new.code, new.version), present)
        # The lists of the old version may link to the very copy that serves as the base.
        owners = {source.path, *published.copies}
        links = ((one, linker.link(one).catalogue) for one in project.members("list", new.code))
        lists = loaded_lists(
            (shown(one.path), one) for one, owner in links if owner and owner.path in owners
        )
        yield report_changes(shown(source.path), new, since, earlier, lists)
        source.release()
    whole = any(is_within(project.root, folder) for folder in folders)
    since, removed = published.removed(present) if folders else ("", {})
    for path, old in removed.items():
        if whole or any(is_within(path, folder) for folder in folders):
            lists = loaded_lists(
                (shown(one.path), one) for one in project.members("list", old.code)
            )
            yield report_removal(shown(path), old, since, lists)


def _as_data(report: CatalogueReport) -> dict[str, object]:
    data: dict[str, object] = msgspec.to_builtins(report)
    data["changes"] = [
        msgspec.to_builtins(change) | {"difference": difference(change)}
        for change in report.changes
    ]
    return data
