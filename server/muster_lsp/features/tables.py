"""The requests behind Export Table and Apply Table."""

import asyncio
import os
from typing import Any

from muster.diff.changes import Comparison
from muster.diff.folding import fold
from muster.errors import Refused
from muster.project.linking import Linker, without_archived
from muster.project.paths import is_within, shown
from muster.project.source import Source
from muster.tables.apply import TablePlan, extent, read_table
from muster.tables.export import TableExport
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json


def register(server: MusterServer) -> None:
    server.editing_feature("muster/exportTable")(export_table)
    server.editing_feature("muster/applyTable")(apply_table)


async def export_table(ls: MusterServer, params: Any) -> Json:
    if uri := getattr(params, "uri", None):
        context = ls.session.required_context(uri)
        chosen, notes = [(context.linker, context.required_catalogue)], list[str]()
    else:
        chosen, notes = _catalogues(ls)
    export = TableExport(chosen, _path(ls, params.output))
    return {"message": " ".join([await asyncio.to_thread(export.write), *notes]), "written": True}


async def apply_table(ls: MusterServer, params: Any) -> Json:
    path = _path(ls, params.table)
    tables = await asyncio.to_thread(read_table, path, _catalogues(ls)[0])
    chosen, notes = _catalogues(ls)  # Files may have been opened or closed meanwhile.
    # A table that is kept in one project isn't for the workspace's others.
    root = ls.session.workspace.root_for(os.path.dirname(path))
    own = [one for one in chosen if is_within(one[0].project.root, root)]
    plan = TablePlan(tables, own or chosen)
    files = [
        {
            "uri": ls.session.workspace.uri_of(update.patch.path),
            "path": shown(update.patch.path),
            "changes": [
                line.sentence() for line in fold([Comparison(update.old).changes(update.new)])
            ],
        }
        for update in plan.updates
    ]
    refusals = [f"{shown(row.file.path)}, {row.label}: {why}" for row, _, why in plan.refusals]
    unticked = set(map(ls.session.workspace.path_of, getattr(params, "without", ())))
    plan.updates = [update for update in plan.updates if update.patch.path not in unticked]
    patches = [] if refusals else [update.patch for update in plan.updates]
    return {
        "edit": ls.session.workspace_edit(patches) if patches else None,
        "summary": f"This changes {extent(plan.updates)}."
        if files and not refusals
        else plan.verdict,
        "message": f"Changed {extent(plan.updates)}.",
        "files": files,
        "refusals": refusals,
        "notes": notes + plan.notes,
        "canAdd": False,
    }


def _path(ls: MusterServer, uri: str) -> str:
    path = ls.session.workspace.path_of(uri)
    if not os.path.isabs(path):
        raise Refused("A table must be a saved file on this computer.")
    return path


def _catalogues(ls: MusterServer) -> tuple[list[tuple[Linker, Source]], list[str]]:
    """The current ones, and a note on the others."""
    workspace = ls.session.workspace
    found = [
        (linker, source)
        for project in workspace.projects.values()
        for linker in [workspace.linker(project)]
        for source in linker.own_catalogues()
        if project.is_listed(source) and workspace.find(source.path)
    ]
    if not found:
        raise Refused("There is no saved catalogue in this workspace.")
    return without_archived(found)
