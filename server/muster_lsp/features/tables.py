"""The requests behind Export Table and Apply Table."""

import asyncio
import os
from typing import Any

from muster.errors import Refused
from muster.project.archives import is_archived
from muster.project.linking import Linker
from muster.project.paths import is_within
from muster.project.source import Source
from muster_lsp.features.common import required_context
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json

_MOST_REFUSALS = 10


def register(server: MusterServer) -> None:
    server.editing_feature("muster/exportTable")(export_table)
    server.editing_feature("muster/applyTable")(apply_table)


async def export_table(ls: MusterServer, params: Any) -> Json:
    from muster.analysis.table_transfer import TableExport

    if uri := getattr(params, "uri", None):
        context = required_context(ls, uri)
        chosen = [(context.linker, context.required_catalogue)]
    else:
        chosen = _catalogues(ls)
    export = TableExport(chosen, _path(ls, params.output))
    return {"message": await asyncio.to_thread(export.write)}


async def apply_table(ls: MusterServer, params: Any) -> Json:
    from muster.analysis.table_transfer import TablePlan
    from muster.analysis.tables import Tables

    path = _path(ls, params.table)
    tables = await asyncio.to_thread(Tables.read, [path])
    chosen = _catalogues(ls)
    # A table that is kept in one project isn't for the workspace's others.
    root = ls.session.workspace.root_for(os.path.dirname(path))
    own = [one for one in chosen if is_within(one[0].project.root, root)]
    plan = TablePlan(tables, own or chosen)
    if plan.refusals:
        lines = [f"In {row.label}: {reason}" for row, reason in plan.refusals[:_MOST_REFUSALS]]
        more = ["And more."] if len(plan.refusals) > len(lines) else []
        raise Refused("\n".join([plan.verdict, *lines, *more, *plan.notes]))
    patches = [update.patch for update in plan.updates]
    message = f"The table changes {plan.extent}." if patches else plan.verdict
    return {
        "edit": ls.session.workspace_edit(patches) if patches else None,
        "message": " ".join([message, *plan.notes]),
    }


def _path(ls: MusterServer, uri: str) -> str:
    path = ls.session.workspace.path_of(uri)
    if not os.path.isabs(path):
        raise Refused("A table must be a saved file on this computer.")
    return path


def _catalogues(ls: MusterServer) -> list[tuple[Linker, Source]]:
    workspace = ls.session.workspace
    found = [
        (linker, source)
        for project in workspace.projects.values()
        for linker in [workspace.checker(project).linker]
        for source in linker.catalogues()
        if project.is_listed(source) and workspace.find(source.path)
        if not is_archived(linker, source)
    ]
    if not found:
        raise Refused("There is no saved catalogue in this workspace.")
    return found
