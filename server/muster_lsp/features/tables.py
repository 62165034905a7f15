"""Export Table and Apply Table."""

import os
from typing import Any

from muster.diff.folding import captions
from muster.errors import Refused, RefusedFile
from muster.project.linking import Chosen, without_archived
from muster.project.paths import is_within, shown
from muster.project.source import is_blank
from muster.tables.apply import TablePlan, Update
from muster.tables.export import WouldLoseWork, export_table
from muster.tables.refusals import refusal_lines
from muster_lsp.connection import Json
from muster_lsp.editor import Editor
from muster_lsp.features.writing import proposed
from muster_lsp.workspace import Workspace


def export(editor: Editor, params: Any) -> Json:
    workspace = editor.workspace
    if uri := getattr(params, "uri", None):
        context = workspace.required_context(uri)
        chosen: Chosen = [(context.linker, context.required_catalogue)]
        notes: list[str] = []
    else:
        chosen, notes = _current_catalogues(workspace)
    if not chosen:
        raise Refused("There is no saved catalogue in this workspace.")
    path = _table_path(workspace, params.output)
    try:
        message = export_table(chosen, path, force=getattr(params, "force", False))
    except WouldLoseWork as error:
        return {"message": str(error), "written": False}
    return {"message": " ".join([message, *notes]), "written": True}


def apply(editor: Editor, params: Any) -> Json:
    """Plan a table. The edit and what is said of it leave out the files under `without`."""
    workspace, path = editor.workspace, _table_path(editor.workspace, params.table)
    add, in_part = getattr(params, "add", False), getattr(params, "partial", False)
    # A table that is kept in one project isn't for the workspace's others.
    chosen, notes = _current_catalogues(workspace, workspace.root_for(os.path.dirname(path)))
    plan = TablePlan(path, chosen, add, in_part, _folder_for(workspace, path))
    unticked = set(map(workspace.path_of, getattr(params, "without", ())))
    ticked = [update for update in plan.updates if update.patch.path not in unticked]
    return {
        "edit": proposed(editor, [update.patch for update in ticked]),
        "summary": plan.outcome("This changes", ticked),
        "message": plan.outcome("Changed", ticked),
        "files": [_described(workspace, update) for update in plan.updates],
        "refusals": refusal_lines(plan.refusals),
        "notes": notes + plan.notes,
        "canAdd": plan.can_add,
        "canPartial": plan.can_partial,
        "rest": plan.rest,
    }


def _described(workspace: Workspace, update: Update) -> Json:
    path, lines = update.patch.path, captions(update.old, update.new)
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
    return max([root, *holding], key=len) if holding else next(iter(workspace.folders), root)


def _current_catalogues(workspace: Workspace, root: str = "") -> tuple[Chosen, list[str]]:
    """Return the catalogues that aren't archived, and a note on the others.

    They are those of the projects under `root`, if these have any.
    """
    for project in workspace.projects.values():
        for path, kind in project.baselines.emptied.items():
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
