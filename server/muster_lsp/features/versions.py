"""The requests behind Bump Catalogue Version and Show Changes."""

import asyncio
import os
from typing import Any

from muster.assist.bump import bump_version
from muster.assist.context import Context
from muster.diff.report import report_page
from muster.errors import Refused
from muster.model.catalogue import Catalogue
from muster.project.paths import relative
from muster.project.project import Project
from muster.project.source import Source
from muster.versions.comparing import lost_catalogues, report_changes, report_removal, took_place_of
from muster.versions.published import Published, catalogue_codes
from muster.wording import render
from muster_lsp.features.common import required_context
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json


def register(server: MusterServer) -> None:
    server.editing_feature("muster/bumpVersion")(bump)
    server.editing_feature("muster/changes")(changes)


async def _with_baseline(ls: MusterServer, uri: str) -> Context:
    """The file's catalogue may be closed, and its baseline not gathered yet."""
    context = required_context(ls, uri)
    if baselines := ls.session.workspace.baselines.get(context.project.root):
        stale = ls.session.publisher.stale
        await baselines.gather([context.required_catalogue], lambda one: stale([one.path]))
    return required_context(ls, uri)


async def bump(ls: MusterServer, params: Any) -> Json:
    planned, message = bump_version(await _with_baseline(ls, params.uri))
    patches = planned.patches()
    return {"edit": ls.session.workspace_edit(patches) if patches else None, "message": message}


async def changes(ls: MusterServer, params: Any) -> Json:
    context = await _with_baseline(ls, params.uri)
    project, source = context.project, context.required_catalogue
    if not os.path.isabs(source.path):
        raise Refused("The catalogue has never been saved, so there is nothing to compare with.")
    present = catalogue_codes(project) | {os.path.realpath(source.path): source.identity.code}
    replaced = await asyncio.to_thread(_replaced_by, source, project, present)
    # Under a new code it has no history, however it was when it was opened.
    baseline = None if replaced else context.checker.baseline_of(source)
    constraints = context.checker.constraints
    report = report_changes(context.linker, source, baseline, "", project.name_of, constraints)
    if not report.since:
        report.since = await ls.session.workspace.baselines[project.root].name_for(source)
    removals = [
        report_removal(project, relative(path, project.root), old, report.since, project.name_of)
        for path, old in replaced
    ]
    reports = sorted([*removals, report], key=lambda one: one.path)
    return {"markdown": render(report_page(reports), markdown=True) + "\n"}


def _replaced_by(
    source: Source, project: Project, present: dict[str, str]
) -> list[tuple[str, Catalogue]]:
    """What the file was before its code changed, with its path."""
    published = Published(project)
    try:
        _, lost = lost_catalogues(published, present)
    finally:
        published.rest()
    return [one for one in lost.items() if took_place_of(source, one[0], published.copies)]
