from lsprotocol import types

from muster.analysis.check import diagnose
from muster.assist import rename as renaming
from muster.assist.fixes import fixes_for
from muster.assist.safe_fixes import replacement_edit, safely_fixable
from muster.wording.words import plural
from muster_lsp.features.common import located
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json

_MOST_FIXED_PROBLEMS = 50


def prepare_rename(ls: MusterServer, params: types.PrepareRenameParams) -> Json | None:
    place = located(ls, params)
    found = place and renaming.renamable(*place)
    if place is None or found is None:
        return None
    symbol, token = found
    range_ = ls.session.wire.range(place[0].reading.text, token.start + 1, token.end - 1)
    return {"range": range_, "placeholder": symbol.code}


def rename(ls: MusterServer, params: types.RenameParams) -> Json | None:
    place = located(ls, params)
    edits = place and renaming.rename(*place, params.new_name)
    return None if edits is None else ls.session.wire.workspace_edit(edits)


def code_action(ls: MusterServer, params: types.CodeActionParams) -> list[Json]:
    context, wire = ls.session.context(params.text_document.uri), ls.session.wire
    if context is None:
        return []
    source, only = context.source, params.context.only

    def wanted(kind: str) -> bool:
        return not only or any(
            f"{kind}.".startswith(f"{getattr(one, 'value', one)}.") for one in only
        )

    actions = []
    if wanted("quickfix"):
        # By range, not by the diagnostics sent back: an editor may hide those that it has itself.
        start, end = wire.span(context.reading.text, params.range)
        report = diagnose(context.project, source)
        here = [
            one
            for one in report.diagnostics
            if one.problem.start <= end and start <= one.problem.end
        ]
        actions += [
            {
                "title": fix.title,
                "kind": "quickfix",
                "diagnostics": [wire.diagnostic(source, report, diagnostic)],
                "isPreferred": fix.preferred,
                "edit": wire.workspace_edit(fix.edits),
            }
            for diagnostic in here[:_MOST_FIXED_PROBLEMS]
            for fix in fixes_for(context, diagnostic.problem)
        ]
    if wanted("source.fixAll") and (safe := safely_fixable(context.reading)):
        edit = wire.workspace_edit({source: list(map(replacement_edit, safe))})
        title = f"Apply {plural(len(safe), 'safe fix', 'safe fixes')}"
        actions.append({"title": title, "kind": "source.fixAll", "edit": edit})
    return actions
