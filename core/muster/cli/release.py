"""`muster release`."""

import sys
from argparse import ArgumentParser, Namespace

from muster.check import Checker
from muster.cli.options import add_paths
from muster.cli.targets import cant_read, find_targets
from muster.errors import CannotCheck
from muster.project.linking import Linker
from muster.project.project import configured_tables
from muster.tables.check import Tables
from muster.versions.comparing import Compared
from muster.versions.published import Published
from muster.versions.release import NotFit, plan_release, publish


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)


def run(options: Namespace) -> int:
    targets, releases = find_targets(options.paths), []
    if targets.unreadable:
        raise CannotCheck(*cant_read(targets.unreadable))
    for project, sources in targets.sources.items():
        published = Published(project, strict=False)  # The folder may be yet to make.
        linker = Linker(project, published.copies)
        compared = Compared(linker, published, sources.values())
        paths = configured_tables(project)
        tables = Tables.read(paths, linker) if paths else None
        checker = Checker(linker, published.baseline_of, tables=tables)
        releases += plan_release(compared, checker.diagnostics, targets.named)
    try:
        print(publish(releases))
    except NotFit as error:
        print(error, file=sys.stderr)
        return 1
    return 0
