"""The object that every handler gets: pygls' dispatch, without its store of documents."""

import asyncio
import logging
import re
from collections.abc import Callable
from concurrent.futures import Future
from enum import Enum, EnumType
from functools import partial, reduce
from itertools import count
from typing import Any, TypeVar, cast

import msgspec
from cattrs import Converter
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams, PyglsError
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, default_converter, lsp_method

from muster import __version__
from muster.errors import CannotCheck, Refused
from muster_lsp.session import Session
from muster_lsp.wire import DidChange, Json, encode
from muster_lsp.workspace import ConstraintsFiles, Workspace

Result = TypeVar("Result")
Needs = Callable[[], asyncio.Future[Any] | None]
"""Gives what a request must wait for, if anything."""

_REQUEST_NUMBERS = count(1)


class ContentModified(Refused):
    """A request was about a text that has been edited since."""

    code = types.LSPErrorCodes.ContentModified.value


class _Capabilities(dict[str, Any]):
    """A client's, left as JSON: having cattrs learn their hundred classes would slow the start."""

    def __getattr__(self, name: str) -> object:
        value = self.get(re.sub("_(.)", lambda letter: letter[1].upper(), name))
        return _Capabilities(value) if isinstance(value, dict) else value


def _tolerant_converter() -> Converter:
    """Later versions of the protocol add values to its enums, which must not fail a message."""

    def member_or_value(value: object, enum: type[Enum]) -> object:
        return next((member for member in enum if member.value == value), value)

    converter: Converter = default_converter()  # type: ignore[no-untyped-call]
    converter.register_structure_hook(types.ClientCapabilities, lambda data, _: _Capabilities(data))
    for cls in vars(types).values():
        if isinstance(cls, EnumType):
            converter.register_structure_hook(cls, member_or_value)
            converter.register_unstructure_hook(cls, lambda item: getattr(item, "value", item))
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

    def dispatch(self, message: Json) -> None:
        if message.get("method") == types.TEXT_DOCUMENT_DID_CHANGE:
            # Going through pygls' classes would add a tenth to a keystroke in a small file.
            self.session.change(msgspec.convert(message.get("params"), DidChange))
            return
        try:
            self.handle_message(self.structure_message(message))
        except (JsonRpcException, AttributeError):
            if "id" in message and "method" in message:
                self.refuse(message["id"], JsonRpcInvalidParams())

    def running(self, request: int | str) -> asyncio.Future[Any] | None:
        """Return the task of a request whose handler has started, and not yet answered."""
        task: object = self._request_futures.get(request)
        return task if isinstance(task, asyncio.Future) else None

    def send(self, message: dict[str, object]) -> None:
        """Send plain JSON data, which msgspec writes far faster than lsprotocol's classes."""
        body = encode({"jsonrpc": self.VERSION, **message})
        if self.writer is not None:
            self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def send_unanswered(self, method: str, params: object = None) -> None:
        """Send a request whose answer, even a refusal, is of no interest."""
        request = f"muster-{next(_REQUEST_NUMBERS)}"
        self._request_futures[request] = Future()
        self.send({"id": request, "method": method, **({"params": params} if params else {})})

    def as_json(self, value: object) -> dict[str, Any]:
        """Turn an lsprotocol object into plain data."""
        data: dict[str, Any] = self._converter.unstructure(value)
        return data

    def refuse(self, request: int | str, error: JsonRpcException | Refused | CannotCheck) -> None:
        code = getattr(error, "code", types.LSPErrorCodes.RequestFailed.value)
        self._send_response(request, error=types.ResponseError(code, str(error)))

    def _send_handler_result(self, future: Future[Any], *, msg_id: int | str) -> None:
        error = None if future.cancelled() else future.exception()
        if isinstance(error, Refused | CannotCheck):
            # An answer for the user, and no fault to log.
            self._request_futures.pop(msg_id, None)
            self.refuse(msg_id, error)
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


class MusterServer(LanguageServer):
    protocol: MusterProtocol

    def __init__(self, constraints: ConstraintsFiles) -> None:
        super().__init__(
            "muster",
            __version__,
            protocol_cls=MusterProtocol,
            converter_factory=_tolerant_converter,
        )
        self.session = Session(self.protocol.send, partial(self.tell, warning=True), constraints)
        self.protocol.session = self.session
        self.needs: dict[str, Needs] = {}
        """By method. Any other request only waits for what the editor has just opened."""

    def waiting_feature(self, method: str, needs: Needs) -> Callable[[Any], Any]:
        self.needs[method] = needs
        return self.feature(method)

    async def on_thread(self, job: Callable[[Workspace], Result]) -> Result:
        """Run a job that takes long or runs git, on its own copy of the workspace."""
        workspace = self.session.workspace.frozen()

        def run() -> Result:
            for project in workspace.projects.values():
                project.detach()
            return job(workspace)

        return await asyncio.to_thread(run)

    def capability(self, path: str) -> Any:
        """Return a client capability by its dotted path, or None."""
        parts, whole = path.split("."), cast(Any, self.client_capabilities)
        return reduce(lambda part, name: getattr(part, name, None), parts, whole)

    def tell(self, message: str, warning: bool = False) -> None:
        kind = types.MessageType.Warning if warning else types.MessageType.Info
        self.window_show_message(types.ShowMessageParams(kind, message))

    def report_server_error(
        self, error: Exception, source: type[PyglsError | JsonRpcException]
    ) -> None:
        """Only log the error, since a pop-up at each keystroke would be worse than the fault."""
        logging.getLogger(__name__).error("%s", error)
