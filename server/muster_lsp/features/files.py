"""Muster's own requests about files, behind the extension's New commands."""

from typing import Any

from muster.model.catalogue import Catalogue
from muster.model.skeletons import SKELETONS, new_list, whole_file
from muster.project.linking import is_archived
from muster.syntax.style import Style
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json


def register(server: MusterServer) -> None:
    server.feature("muster/catalogues")(catalogues)
    server.feature("muster/newFile")(new_file)


def catalogues(ls: MusterServer, params: Any) -> list[Json]:
    """List the workspace's catalogues, and mark the one that the file in front is or takes."""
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
