"""Muster's own requests about files, behind the extension's status bar and New commands."""

from typing import Any

from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.model.skeletons import SKELETONS, new_list, whole_file
from muster.syntax.style import Style
from muster_lsp.features.common import required_context
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json


def register(server: MusterServer) -> None:
    server.feature("muster/status")(status)
    server.feature("muster/catalogues")(catalogues)
    server.feature("muster/newFile")(new_file)


def status(ls: MusterServer, params: Any) -> Json | None:
    context = ls.session.context(params.uri)
    model = context.reading.model if context else None
    if context is None or model is None:
        return None
    report = context.checker.diagnose(context.source)
    errors = sum(one.severity == "error" for one in report.diagnostics)
    costing = report.verdict and report.verdict.costing
    limit = model.points_limit if isinstance(model, ArmyList) else 0
    return {
        "kind": context.reading.kind,
        "code": model.id if isinstance(model, ArmyList) else model.code,
        "points": costing.total if costing and costing.exact else None,
        "limit": limit if limit > 0 else None,
        "legal": report.is_legal if isinstance(model, ArmyList) else not errors,
        "errors": errors,
    }


def catalogues(ls: MusterServer, params: Any) -> list[Json]:
    workspace = ls.session.workspace
    return [
        {
            "uri": workspace.uri_of(source.path),
            "path": project.name_of(source),
            "code": model.code,
            "name": model.name,
            "version": model.version,
        }
        for project, source, model in workspace.catalogues()
    ]


def new_file(ls: MusterServer, params: Any) -> Json:
    data = SKELETONS[Catalogue]
    if params.kind == "list":
        catalogue = required_context(ls, params.catalogue).required_catalogue
        data = new_list(catalogue.reading.lookup.catalogue)
    text, snippet = whole_file(data, Style())
    return {"snippet": snippet + "\n", "text": text + "\n"}
