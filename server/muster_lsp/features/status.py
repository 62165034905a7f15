"""The request behind the extension's status bar."""

from typing import Any

from muster.model.army import ArmyList
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json


def register(server: MusterServer) -> None:
    server.feature("muster/status")(status)


def status(ls: MusterServer, params: Any) -> Json | None:
    context = ls.session.context(params.uri)
    model = context.reading.model if context else None
    if context is None or model is None:
        return None
    report = context.checker.diagnose(context.source)
    errors = sum(diagnostic.severity == "error" for diagnostic in report.diagnostics)
    costing = report.verdict and report.verdict.costing
    is_list = isinstance(model, ArmyList)
    limit = model.points_limit if isinstance(model, ArmyList) else 0
    return {
        "kind": context.reading.kind,
        "code": model.id if isinstance(model, ArmyList) else model.code,
        "points": costing.total if costing and costing.is_priced else None,
        "limit": limit if limit > 0 else None,
        "legal": report.is_legal if is_list else not errors,
        "checked": not is_list or (report.loads and report.unchecked is None),
        "errors": errors,
    }
