"""The request handlers, named after the protocol's features. They return plain JSON data."""

from lsprotocol import types

from muster_lsp.features import actions, commands, completion, hover, inlay_hint, navigation
from muster_lsp.server import MusterServer


def register_features(server: MusterServer) -> None:
    completer = completion.Completer(server)
    feature = server.feature
    feature(
        types.TEXT_DOCUMENT_COMPLETION,
        types.CompletionOptions(trigger_characters=['"'], resolve_provider=True),
    )(lambda params: completer.completion(params))
    feature(types.COMPLETION_ITEM_RESOLVE)(lambda item: completer.resolve(item))
    feature(types.TEXT_DOCUMENT_HOVER)(hover.hover)
    feature(types.TEXT_DOCUMENT_INLAY_HINT)(inlay_hint.inlay_hint)
    feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, types.DocumentSymbolOptions(label="Muster"))(
        navigation.document_symbol
    )
    feature(types.WORKSPACE_SYMBOL)(navigation.workspace_symbol)
    feature(types.TEXT_DOCUMENT_DEFINITION)(navigation.definition)
    feature(types.TEXT_DOCUMENT_REFERENCES)(navigation.references)
    feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)(navigation.document_highlight)
    feature(types.TEXT_DOCUMENT_PREPARE_RENAME)(actions.prepare_rename)
    feature(types.TEXT_DOCUMENT_RENAME)(actions.rename)
    kinds = [types.CodeActionKind.QuickFix, types.CodeActionKind.SourceFixAll]
    feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(code_action_kinds=kinds))(
        actions.code_action
    )
    feature("muster/status")(commands.status)
    feature("muster/catalogues")(commands.catalogues)
    feature("muster/newFile")(commands.new_file)
    feature("muster/bumpVersion")(commands.bump_version)
    feature("muster/changes")(commands.changes)
