"""The requests behind Bump Catalogue Version and Show Changes."""

import asyncio
from typing import Any

from muster.analysis.bump import following_version
from muster.assist.changes import change_reporter
from muster.project.patch import Patch
from muster.rules.fix import Set
from muster.wording.markup import render
from muster_lsp.features.common import required_context
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json


def register(server: MusterServer) -> None:
    server.editing_feature("muster/bumpVersion")(bump_version)
    server.feature("muster/changes")(changes)


def bump_version(ls: MusterServer, params: Any) -> Json:
    context = required_context(ls, params.uri)
    version = following_version(context.source, context.checker.baseline_of(context.source))
    return ls.session.workspace_edit([Patch.of(context.source, [Set(("version",), version)])])


async def changes(ls: MusterServer, params: Any) -> Json:
    page = await asyncio.to_thread(change_reporter(required_context(ls, params.uri)))
    return {"markdown": render(page, markdown=True) + "\n"}
