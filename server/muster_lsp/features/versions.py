"""The requests behind Bump Catalogue Version and Show Changes."""

import os
from typing import Any

from muster.analysis.changes import report_changes
from muster.assist.bump import bump_version
from muster.assist.context import Context
from muster.errors import Refused
from muster.versions.report_page import report_page
from muster.wording.markup import render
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
    baseline = context.checker.baseline_of(source)
    report = report_changes(context.linker, source, baseline, "", project.name_of)
    if not report.since:
        report.since = await ls.session.workspace.baselines[project.root].name_for(source)
    return {"markdown": render(report_page([report]), markdown=True) + "\n"}
