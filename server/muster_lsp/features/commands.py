"""The requests behind the extension's commands for one file, and its status bar."""

from typing import Any

from muster.errors import Refused
from muster.model.catalogue import Catalogue
from muster.model.skeletons import SKELETONS, new_list, whole_file
from muster.project.linking import is_archived
from muster.sheets.content import sheet_of_file
from muster.sheets.formats import as_html
from muster.syntax.style import Style
from muster_lsp.connection import Json
from muster_lsp.editor import Editor


def catalogues(editor: Editor, params: Any) -> list[Json]:
    """List the workspace's catalogues, and mark the one that a given file is or takes."""
    workspace, uri = editor.workspace, getattr(params, "uri", None)
    context = workspace.context(uri) if uri else None
    return [
        {
            "uri": workspace.uri_of(source.path),
            "code": model.code,
            "name": model.name,
            "version": model.version,
            "active": context is not None and source is context.catalogue,
            "published": source.path in project.baselines.copies,
            "archived": is_archived(workspace.linker(project), source),
        }
        for project in workspace.all_projects()
        for source, model in project.read_catalogues()
    ]


def new_file(editor: Editor, params: Any) -> Json:
    data = SKELETONS[Catalogue]
    if params.kind == "list":
        catalogue = editor.workspace.required_context(params.catalogue).required_catalogue
        data = new_list(catalogue.reading.lookup.catalogue)
    text, snippet = whole_file(data, Style())
    return {"snippet": snippet + "\n", "text": text + "\n"}


def sheet(editor: Editor, params: Any) -> Json:
    context = editor.workspace.required_context(params.uri)
    if context.reading.kind != "list":
        raise Refused("Only an army list can be shown as a sheet.")
    checker, source = context.checker, context.source
    return {"html": as_html([sheet_of_file(checker, source, checker.diagnose(source))])}


def status(editor: Editor, params: Any) -> Json | None:
    context = editor.workspace.context(params.uri)
    if context is None or context.reading.model is None:
        return None
    report = context.checker.diagnose(context.source)
    errors = sum(diagnostic.severity == "error" for diagnostic in report.diagnostics)
    costing = report.verdict and report.verdict.costing
    army = context.army
    return {
        "kind": context.reading.kind,
        "code": army.id if army else context.source.identity.code,
        "points": costing.total if costing and costing.is_priced else None,
        "limit": army.points_limit if army and army.points_limit > 0 else None,
        "legal": report.is_legal if army else not errors,
        "checked": army is None or (report.loads and report.unchecked is None),
        "errors": errors,
    }
