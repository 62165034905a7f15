"""pygls' dispatch, with messages that are quicker to write and more tolerantly read."""

import asyncio
import json
import logging
import re
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from enum import EnumType
from functools import partial
from typing import Any, cast
from uuid import uuid4

import msgspec
from cattrs import Converter
from lsprotocol import types
from pygls import exceptions
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from muster import __version__
from muster.errors import CannotCheck, Refused

Json = dict[str, Any]


def encode(data: object) -> bytes:
    try:
        return msgspec.json.encode(data)
    except UnicodeEncodeError:  # A lone surrogate from a buffer or a file name.
        return json.dumps(msgspec.to_builtins(data)).encode()


@contextmanager
def logged(message: str) -> Iterator[None]:
    """A fault of our own in one file or message must not stop the others."""
    try:
        yield
    except Exception:
        logging.getLogger(__package__).exception(message)


class ContentModified(Refused):
    """A request was about a text that has been edited since."""

    code = types.LSPErrorCodes.ContentModified.value


class _Capabilities(dict[str, Any]):
    """A client's, left as JSON: having cattrs learn their hundred classes would slow the start."""

    def __getattr__(self, name: str) -> object:
        value = self.get(re.sub("_(.)", lambda letter: letter[1].upper(), name))
        return _Capabilities(value) if isinstance(value, dict) else value


class MusterProtocol(LanguageServerProtocol):
    def __init__(self, server: LanguageServer, converter: Converter) -> None:
        super().__init__(server, converter)
        converter.register_structure_hook(types.ClientCapabilities, lambda it, _: _Capabilities(it))
        # Later versions of the protocol add values to its enums, which must not fail a message.
        for enum in (own for own in vars(types).values() if isinstance(own, EnumType)):
            converter.register_structure_hook(enum, lambda value, _: value)
            converter.register_unstructure_hook(enum, lambda item: getattr(item, "value", item))

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def refusal(self, method: str) -> JsonRpcException | None:
        """Return why a message is out of turn, if it is."""
        is_first = self._workspace is None
        if is_first != (method == types.INITIALIZE) or self._shutdown:
            too_early = exceptions.JsonRpcServerNotInitialized()
            return too_early if is_first else exceptions.JsonRpcInvalidRequest()
        return None

    def dispatch(self, message: Json) -> None:
        try:
            self.handle_message(self.structure_message(message))
        except (JsonRpcException, AttributeError):
            if "id" in message and "method" in message:
                self.refuse(message["id"], exceptions.JsonRpcInvalidParams())

    def running(self, request: int | str) -> asyncio.Future[Any] | None:
        """Return the task that a request is in. Cancelling it with an error answers with that."""
        task: object = self._request_futures.get(request)
        return task if isinstance(task, asyncio.Future) else None

    def dispatch_after(self, needed: asyncio.Future[Any], message: Json) -> None:
        async def wait() -> None:
            await asyncio.wait([needed])  # Unlike a bare `await`, it isn't cancelled with us.
            task.remove_done_callback(answer)
            del self._request_futures[request]
            self.dispatch(message)

        request, task = message["id"], cast(Any, asyncio.create_task(wait()))
        task.add_done_callback(answer := partial(self._send_handler_result, msg_id=request))
        self._request_futures[request] = task

    def send(self, message: Json) -> None:
        """Send plain JSON data, which msgspec writes far faster than lsprotocol's classes."""
        body = encode({"jsonrpc": self.VERSION, **message})
        if self.writer is not None:
            with suppress(OSError):  # The editor is gone, as the end of the input will show.
                self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def send_unanswered(self, method: str, params: object = None) -> None:
        """Send a request whose answer, even a refusal, is of no interest."""
        request = str(uuid4())
        self._request_futures[request] = Future()
        self.send({"id": request, "method": method, **({"params": params} if params else {})})

    def as_json(self, value: object) -> Json:
        """Turn an lsprotocol object into plain data."""
        return dict(self._converter.unstructure(value))

    def refuse(self, request: int | str, error: JsonRpcException | Refused | CannotCheck) -> None:
        code = getattr(error, "code", types.LSPErrorCodes.RequestFailed.value)
        self._send_response(request, error=types.ResponseError(code, str(error)))

    def _send_handler_result(self, future: Future[Any], *, msg_id: int | str) -> None:
        try:
            error = future.exception()
        except asyncio.CancelledError as cancelled:
            error = next(iter(cancelled.args), None)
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
        else:
            is_typed = hasattr(result, "__attrs_attrs__")
            self.send({"id": msg_id, "result": self.as_json(result) if is_typed else result})


class MusterServer(LanguageServer):
    protocol: MusterProtocol

    def __init__(self) -> None:
        super().__init__("muster", __version__, protocol_cls=MusterProtocol)

    def report_server_error(self, error: Exception, source: object) -> None:
        """Only log the error, since a pop-up at each keystroke would be worse than the fault."""
        logging.getLogger(__name__).error("%s", error)
