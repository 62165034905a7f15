"""Muster's own requests, behind the extension's commands. The jobs themselves are the core's."""

import asyncio
import os
from typing import Any

from muster.check import Checker
from muster.diff.changes import Comparison
from muster.diff.folding import fold
from muster.diff.report import report_page
from muster.errors import Refused, RefusedFile
from muster.model.catalogue import Catalogue
from muster.model.skeletons import SKELETONS, new_list, whole_file
from muster.project.linking import Chosen, is_archived, without_archived
from muster.project.paths import is_within, shown
from muster.project.source import Source, is_blank
from muster.sheets.content import sheet_of_file
from muster.sheets.formats import as_html
from muster.syntax.style import Style
from muster.tables.apply import TablePlan, extent, read_table
from muster.tables.export import TableExport, WouldLoseWork
from muster.tables.revision import Update
from muster.versions.bump import bump_outcome, bump_patches
from muster.wording import render
from muster_lsp.baselines import Baselines
from muster_lsp.features.writing import proposed
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json
from muster_lsp.workspace import Workspace


def register(server: MusterServer) -> None:
    server.feature("muster/catalogues")(catalogues)
    server.feature("muster/newFile")(new_file)
    server.feature("muster/sheet")(sheet)
    server.editing_feature("muster/bumpVersion")(bump_version)
    server.editing_feature("muster/changes")(changes)
    server.editing_feature("muster/exportTable")(export_table)
    server.editing_feature("muster/applyTable")(apply_table)


def catalogues(ls: MusterServer, params: Any) -> list[Json]:
    """List the workspace's catalogues, and mark the one that a given file is or takes."""
    workspace = ls.session.workspace
    context = ls.session.context(params.uri) if getattr(params, "uri", None) else None
    return [
        {
            "uri": workspace.uri_of(source.path),
            "path": project.name_of(source),
            "code": model.code,
            "name": model.name,
            "version": model.version,
            "active": context is not None and source is context.catalogue,
            "archived": is_archived(workspace.linker(project), source),
        }
        for project, source, model in workspace.catalogues()
    ]


def new_file(ls: MusterServer, params: Any) -> Json:
    data = SKELETONS[Catalogue]
    if params.kind == "list":
        catalogue = ls.session.required_context(params.catalogue).required_catalogue
        data = new_list(catalogue.reading.lookup.catalogue)
    text, snippet = whole_file(data, Style())
    return {"snippet": snippet + "\n", "text": text + "\n"}


def sheet(ls: MusterServer, params: Any) -> Json:
    context = ls.session.required_context(params.uri)
    if context.reading.kind != "list":
        raise Refused("Only an army list can be shown as a sheet.")
    checker, source = context.checker, context.source
    return {"html": as_html([sheet_of_file(checker, source, checker.diagnose(source))])}


# Versions


async def bump_version(ls: MusterServer, params: Any) -> Json:
    bumps = []
    for baselines, checker, source in _to_compare(ls, params):
        bumps += await baselines.bumps(checker, source)
    patches = bump_patches(bumps)
    edit = proposed(ls, patches) if patches else None
    return {"edit": edit, "message": bump_outcome(bumps)}


async def changes(ls: MusterServer, params: Any) -> Json:
    reports = []
    for baselines, checker, source in _to_compare(ls, params):
        reports += await baselines.reports(checker, source)
    if not reports:
        raise Refused("There is no saved catalogue in this workspace.")
    return {"markdown": render(report_page(reports), markdown=True) + "\n"}


def _to_compare(ls: MusterServer, params: Any) -> list[tuple[Baselines, Checker, Source | None]]:
    """Return the catalogue of the request's file in its project, or else every project whole."""
    workspace = ls.session.workspace
    source = None
    projects = [
        project
        for project in workspace.projects.values()
        # A file that was opened from elsewhere doesn't bring its whole project along.
        if not workspace.folders or any(map(workspace.in_folders, project.saved))
    ]
    if uri := getattr(params, "uri", None):
        context = ls.session.required_context(uri)
        source = context.required_catalogue
        projects = [context.linker.home_of(source).project]
        if not projects[0].root:
            raise Refused(
                "The catalogue has never been saved, so there is nothing to compare with."
            )
    return [
        (workspace.baselines[project.root], workspace.checker(project), source)
        for project in projects
    ]


# Tables


async def export_table(ls: MusterServer, params: Any) -> Json:
    workspace = ls.session.workspace
    if uri := getattr(params, "uri", None):
        context = ls.session.required_context(uri)
        chosen: Chosen = [(context.linker, context.required_catalogue)]
        notes: list[str] = []
    else:
        chosen, notes = _current_catalogues(workspace)
    if not chosen:
        raise Refused("There is no saved catalogue in this workspace.")
    path = _table_path(workspace, params.output)
    try:
        export = TableExport(chosen, path, force=getattr(params, "force", False))
    except WouldLoseWork as error:
        return {"message": str(error), "written": False}
    return {"message": " ".join([await asyncio.to_thread(export.write), *notes]), "written": True}


def apply_table(ls: MusterServer, params: Any) -> Json:
    """Plan a table. The edit and what is said of it leave out the files under `without`."""
    workspace = ls.session.workspace
    path = _table_path(workspace, params.table)
    add, partial = getattr(params, "add", False), getattr(params, "partial", False)
    # A table that is kept in one project isn't for the workspace's others.
    chosen, notes = _current_catalogues(workspace, workspace.root_for(os.path.dirname(path)))
    plan = TablePlan(read_table(path, chosen), chosen, add, partial, _folder_for(workspace, path))
    unticked = set(map(workspace.path_of, getattr(params, "without", ())))
    ticked = [update for update in plan.updates if update.patch.path not in unticked]
    left_out = f" {plan.left_out}" if plan.refusals else ""
    return {
        "edit": proposed(ls, [update.patch for update in ticked]) if ticked else None,
        "summary": f"This changes {extent(ticked)}." if plan.updates else plan.verdict,
        "message": f"Changed {extent(ticked)}.{left_out}",
        "files": [_described(workspace, update) for update in plan.updates],
        "refusals": plan.refusal_lines(),
        "notes": notes + plan.notes,
        "canAdd": plan.can_add,
    }


def _described(workspace: Workspace, update: Update) -> Json:
    path, old, new = update.patch.path, update.old, update.new
    if old is None:
        lines = [f"New catalogue: {new.name}"]
        lines += (f"New unit: {unit.name} ({unit.points} pts)" for unit in new.units)
    else:
        lines = [change.caption() for change in fold([Comparison(old).changes(new)])]
    return {"uri": workspace.uri_of(path), "path": shown(path), "changes": lines}


def _table_path(workspace: Workspace, uri: str) -> str:
    path = workspace.path_of(uri)
    if not os.path.isabs(path):
        raise Refused("A table must be a saved file on this computer.")
    return path


def _folder_for(workspace: Workspace, table: str) -> str:
    """Return the folder of the game that a table is for, where any new catalogue goes."""
    root = workspace.root_for(os.path.dirname(table))
    holding = [folder for folder in workspace.folders if is_within(table, folder)]
    if holding:
        return max([root, *holding], key=len)
    return next(iter(workspace.folders), root)


def _current_catalogues(workspace: Workspace, root: str = "") -> tuple[Chosen, list[str]]:
    """Return the catalogues that aren't archived, and a note on the others.

    They are those of the projects under `root`, if these have any.
    """
    for path, kind in workspace.emptied.items():
        if kind == "catalogue" and (emptied := workspace.find(path)) and is_blank(emptied[1]):
            raise RefusedFile(shown(path))
    found = [
        (linker, source)
        for linker in map(workspace.linker, workspace.projects.values())
        for source in linker.own_catalogues()
        if linker.project.is_listed(source) and workspace.find(source.path)
    ]
    own = [(linker, source) for linker, source in found if is_within(linker.project.root, root)]
    return without_archived(own if root and own else found)
