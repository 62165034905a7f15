"""The server over real stdio, under the capabilities of three editors."""

import asyncio
import json

import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from tests.support.client import PATIENCE, SERVER, covered, position
from tests.support.repository import write
from tests.support.samples import army, game

ENCODINGS = {"visual-studio-code": "utf-16", "neovim@v0.11.0": "utf-8", "emacs": "utf-32"}
LAYOUTS = {
    "one line": lambda data: json.dumps(data, ensure_ascii=False),
    "crlf": lambda data: json.dumps(data, ensure_ascii=False, indent=1).replace("\n", "\r\n"),
}


@pytest_lsp.fixture(params=ENCODINGS, config=ClientServerConfig(server_command=SERVER))
async def client(request, lsp_client: LanguageClient, tmp_path):
    write(tmp_path / "game.json", game())
    lsp_client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: None)
    start = types.InitializeParams(client_capabilities(request.param), root_uri=tmp_path.as_uri())
    result = await lsp_client.initialize_session(start)
    lsp_client.encoding = result.capabilities.position_encoding
    assert lsp_client.encoding == ENCODINGS[request.param]
    assert result.capabilities.text_document_sync.change == types.TextDocumentSyncKind.Incremental
    yield
    await lsp_client.shutdown_session()


async def published(client, uri, send):
    client.diagnostics.pop(uri, None)
    send()
    async with asyncio.timeout(PATIENCE):
        while uri not in client.diagnostics:
            await asyncio.sleep(0.005)
    return client.diagnostics[uri]


async def test_a_typo_after_emoji_and_a_line_separator(client, tmp_path):
    for layout in LAYOUTS:
        await mend_a_typo(client, (tmp_path / f"{layout}.json").as_uri(), layout)


async def mend_a_typo(client, uri, layout):
    text = (
        LAYOUTS[layout](army(name="🐉é\u2028🐉"))
        .replace('"scouts"', '"🐉": 1, "unit": "scuots"')
        .replace('"unit": "🐉"', '"🐉"')
    )
    document = types.TextDocumentIdentifier(uri)
    opening = types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "js", 1, text))
    found = await published(client, uri, lambda: client.text_document_did_open(opening))
    as_json = client.protocol._converter.unstructure
    assert [
        (fault.code, covered(text, as_json(fault.range), client.encoding)) for fault in found
    ] == [
        ("unknown-key", '"🐉"'),
        ("unknown-unit", '"scuots"'),
    ]

    inside = types.Position(**position(text, text.index("scuots"), client.encoding))
    completions = await client.text_document_completion_async(
        types.CompletionParams(document, inside)
    )
    scouts = next(item for item in completions.items if item.label == "scouts")
    assert "Reed Scouts" in str((await client.completion_item_resolve_async(scouts)).documentation)

    change = types.TextDocumentContentChangePartial(
        scouts.text_edit.range, scouts.text_edit.new_text
    )
    edit = types.DidChangeTextDocumentParams(
        types.VersionedTextDocumentIdentifier(2, uri), [change]
    )
    found = await published(client, uri, lambda: client.text_document_did_change(edit))
    assert [fault.code for fault in found] == ["unknown-key"]
    hover = await client.text_document_hover_async(types.HoverParams(document, inside))
    assert "72 points" in hover.contents.value
