"""pygls' dispatch, without its document store and with a faster way out."""

from concurrent.futures import Future
from enum import Enum, EnumType
from itertools import count
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, default_converter, lsp_method

from muster.errors import CannotCheck, Refused
from muster_lsp.session import Session
from muster_lsp.wire import encode

_REQUEST_NUMBERS = count(1)


def tolerant_converter() -> Converter:
    """Later versions of the protocol add values to its enums, which must not fail a message."""

    def member_or_value(value: object, enum: type[Enum]) -> object:
        return next((member for member in enum if member.value == value), value)

    converter: Converter = default_converter()  # type: ignore[no-untyped-call]
    for cls in vars(types).values():
        if isinstance(cls, EnumType):
            converter.register_structure_hook(cls, member_or_value)
            converter.register_unstructure_hook(cls, lambda one: getattr(one, "value", one))
    return converter


class MusterProtocol(LanguageServerProtocol):
    """pygls' own store breaks lines at U+2028, and takes a second for an edit on a long line."""

    session: Session

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self.session.open(params.text_document)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.session.close(params.text_document.uri)

    @property
    def is_initialized(self) -> bool:
        return self._workspace is not None

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def send(self, message: dict[str, object]) -> None:
        """Plain JSON data, which msgspec writes many times faster than lsprotocol's classes."""
        body = encode({"jsonrpc": self.VERSION, **message})
        if self.writer is not None:
            self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def send_unanswered(self, method: str, params: object = None) -> None:
        """A request whose answer, a refusal too, is of no interest."""
        request = f"muster-{next(_REQUEST_NUMBERS)}"
        self._request_futures[request] = Future()
        self.send({"id": request, "method": method, **({"params": params} if params else {})})

    def as_json(self, value: object) -> dict[str, Any]:
        """One of lsprotocol's objects as plain data."""
        data: dict[str, Any] = self._converter.unstructure(value)
        return data

    def refuse(self, request: int | str, error: JsonRpcException) -> None:
        self._send_response(request, error=error.to_response_error())

    def _send_handler_result(self, future: Future[Any], *, msg_id: int | str) -> None:
        error = None if future.cancelled() else future.exception()
        if isinstance(error, Refused | CannotCheck):
            # An answer for the user, and no fault to log.
            self._request_futures.pop(msg_id, None)
            self.refuse(
                msg_id, JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value)
            )
        else:
            super()._send_handler_result(future, msg_id=msg_id)

    def _send_response(
        self, msg_id: int | str, result: Any = None, error: types.ResponseError | None = None
    ) -> None:
        if error is not None:
            self.send({"id": msg_id, "error": {"code": error.code, "message": error.message}})
        elif hasattr(result, "__attrs_attrs__"):
            self.send({"id": msg_id, "result": self.as_json(result)})
        else:
            self.send({"id": msg_id, "result": result})
