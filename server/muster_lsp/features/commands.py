"""Muster's own requests, behind the VS Code extension's commands and status bar."""

import asyncio
from typing import Any

from muster.analysis.check import diagnose
from muster.assist.bump import bump, following_version
from muster.assist.changes import change_reporter
from muster.assist.context import Context
from muster.errors import Refused
from muster.model.catalogue import Catalogue
from muster.model.skeletons import SKELETONS, new_list, whole_file
from muster.syntax.style import Style
from muster.wording.markup import render
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json


def _context(ls: MusterServer, uri: str) -> Context:
    context = ls.session.context(uri)
    if context is None or context.reading.kind is None:
        raise Refused("This file is neither a catalogue nor a list.")
    return context


def status(ls: MusterServer, params: Any) -> Json | None:
    context = ls.session.context(params.uri)
    if context is None or context.reading.kind is None:
        return None
    report = diagnose(context.project, context.source)
    errors = sum(one.severity == "error" for one in report.diagnostics)
    limit = context.army.points_limit if context.army else 0
    # Lowering a rule in muster.toml doesn't make the engine accept the list.
    accepted = report.costing and context.verdict and not context.verdict.violations
    return {
        "kind": context.reading.kind,
        "points": report.costing.total if report.costing else None,
        "limit": limit if limit > 0 else None,
        "legal": bool(accepted) if context.army else not errors,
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
        data = new_list(_context(ls, params.catalogue).required_catalogue.reading.lookup.catalogue)
    text, snippet = whole_file(data, Style())
    return {"snippet": snippet + "\n", "text": text + "\n"}


def bump_version(ls: MusterServer, params: Any) -> Json:
    context = _context(ls, params.uri)
    return ls.session.wire.workspace_edit(bump(context, following_version(context)))


async def changes(ls: MusterServer, params: Any) -> Json:
    page = await asyncio.to_thread(change_reporter(_context(ls, params.uri)))
    return {"markdown": render(page, markdown=True) + "\n"}
