"""Muster's own requests about files, behind the extension's New commands."""

from typing import Any

from muster.model.catalogue import Catalogue
from muster.model.skeletons import SKELETONS, new_list, whole_file
from muster.syntax.style import Style
from muster_lsp.features.common import required_context
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json


def register(server: MusterServer) -> None:
    server.feature("muster/catalogues")(catalogues)
    server.feature("muster/newFile")(new_file)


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
