"""The requests behind Bump Catalogue Version and Show Changes."""

from typing import Any

from muster.check import Checker
from muster.diff.report import report_page
from muster.errors import Refused
from muster.project.source import Source
from muster.versions.bump import bump_outcome, bump_patches
from muster.wording import render
from muster_lsp.baselines import Baselines
from muster_lsp.features.common import required_context
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json


def register(server: MusterServer) -> None:
    server.editing_feature("muster/bumpVersion")(bump)
    server.editing_feature("muster/changes")(changes)


def _catalogue_of(ls: MusterServer, uri: str) -> tuple[Baselines, Checker, Source]:
    context, workspace = required_context(ls, uri), ls.session.workspace
    source = context.required_catalogue
    project = context.linker.home_of(source).project
    if project.root not in workspace.baselines:
        raise Refused("The catalogue has never been saved, so there is nothing to compare with.")
    return workspace.baselines[project.root], workspace.checker(project), source


async def bump(ls: MusterServer, params: Any) -> Json:
    baselines, checker, source = _catalogue_of(ls, params.uri)
    bumps = await baselines.bumps(checker, source)
    patches = bump_patches(bumps)
    edit = ls.session.workspace_edit(patches) if patches else None
    return {"edit": edit, "message": bump_outcome(bumps)}


async def changes(ls: MusterServer, params: Any) -> Json:
    baselines, checker, source = _catalogue_of(ls, params.uri)
    reports = await baselines.reports(checker, source)
    return {"markdown": render(report_page(reports), markdown=True) + "\n"}
