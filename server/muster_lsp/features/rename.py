from lsprotocol import types

from muster.assist import rename as renaming
from muster_lsp.features.common import located
from muster_lsp.server import MusterServer
from muster_lsp.wire import Json


def register(server: MusterServer) -> None:
    server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)(prepare_rename)
    server.editing_feature(types.TEXT_DOCUMENT_RENAME)(rename)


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
    patches = place and renaming.rename(*place, params.new_name)
    return None if patches is None else ls.session.workspace_edit(patches)
