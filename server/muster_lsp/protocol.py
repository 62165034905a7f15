"""pygls' dispatch, without its document store and with a faster way out."""

import json
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, lsp_method

if TYPE_CHECKING:
    from muster_lsp.server import MusterServer

_ENCODER = msgspec.json.Encoder()


def encode(data: object) -> bytes:
    try:
        return _ENCODER.encode(data)
    except UnicodeEncodeError:  # A lone surrogate from a buffer or a file name.
        return json.dumps(msgspec.to_builtins(data)).encode()


class MusterProtocol(LanguageServerProtocol):
    """pygls' own store breaks lines at U+2028, and takes a second for an edit on a long line."""

    _server: "MusterServer"

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._server.session.open(params.text_document)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        self._server.session.change(params.text_document, params.content_changes)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._server.session.close(params.text_document.uri)

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def send(self, message: dict[str, object]) -> None:
        """Plain JSON data, which msgspec writes many times faster than lsprotocol's classes."""
        body = encode({"jsonrpc": self.VERSION, **message})
        if self.writer is not None:
            self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def send_unanswered(self, method: str, params: object) -> None:
        """A request whose answer, a refusal too, is of no interest."""
        self._request_futures[method] = Future()
        self.send({"id": method, "method": method, "params": params})

    def refuse(self, request: int | str, error: JsonRpcException) -> None:
        self._send_response(request, error=error.to_response_error())

    def _send_response(
        self, msg_id: int | str, result: Any = None, error: types.ResponseError | None = None
    ) -> None:
        if error is not None:
            self.send({"id": msg_id, "error": {"code": error.code, "message": error.message}})
        elif hasattr(result, "__attrs_attrs__"):
            self.send({"id": msg_id, "result": self._converter.unstructure(result)})
        else:
            self.send({"id": msg_id, "result": result})
