"""pygls' dispatch of requests, which reads them more tolerantly and answers in plain JSON."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from enum import EnumType
from functools import partial
from typing import Any
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from muster import __version__
from muster_lsp.connection import Json, RequestId
from muster_lsp.editor import Handler
from muster_lsp.session import Session

Needs = Callable[[], asyncio.Future[Any] | None]
"""Gives what a request must wait for, if anything."""

_SECONDS_BEFORE_PROGRESS = 0.5


class Dispatcher(LanguageServerProtocol):
    def __init__(self, session: Session) -> None:
        server = LanguageServer("muster", __version__)  # A protocol needs one, but it never runs.
        super().__init__(server, server.protocol._converter)
        self._session, self._connection = session, session.editor.connection
        self.needs: dict[str, Needs] = {}
        """By method. Any other request only waits for what the editor has just opened."""
        self.set_writer(StdoutWriter(self._connection.sink))
        # Later versions of the protocol add values to its enums, which must not fail a message.
        enums = (own for own in vars(types).values() if isinstance(own, EnumType))
        # What is resolved goes back as it came.
        for kind in *enums, types.CodeAction, types.CompletionItem:
            self._converter.register_structure_hook(kind, lambda value, _: value)

    def add(self, method: str, answer: Handler, needs: Needs | None = None) -> None:
        self.needs[method] = needs or self._session.loaded
        self.fm.feature(method)(partial(answer, self._session.editor))

    def needed_for(self, request: Json) -> asyncio.Future[Any] | None:
        return self.needs.get(request["method"], self._session.loaded)()

    def dispatch(self, message: Json) -> None:
        """Raises for a message that is malformed. The answers to `Connection.ask` are dropped."""
        if "method" in message or message.get("id") in self._request_futures:
            self.handle_message(self.structure_message(message))

    async def dispatch_after(self, needed: asyncio.Future[Any] | None, request: Json) -> None:
        """Return once the request is answered. This raises only if it was never dispatched."""
        if needed := needed or self.needed_for(request):
            await asyncio.wait([needed])  # Unlike a bare `await`, it isn't cancelled with us.
        self.dispatch(request)
        if running := self._request_futures.get(request["id"]):
            with suppress(asyncio.CancelledError, Exception):  # These are answered too.
                await asyncio.wrap_future(running)

    async def show_progress(self, task: asyncio.Future[None]) -> None:
        """Show a notice with a Cancel button, from when the wait gets long until it is over."""
        await asyncio.wait([task], timeout=_SECONDS_BEFORE_PROGRESS)
        if task.done() or not self._session.editor.capability("window.workDoneProgress"):
            return
        with suppress(JsonRpcException):
            await self.progress.create_async(token := str(uuid4()))
            begin = types.WorkDoneProgressBegin("Muster is reading the project", cancellable=True)
            self.progress.begin(token, begin)
            self.progress.tokens[token].add_done_callback(lambda _: task.cancel())
            await asyncio.wait([task])
            self.progress.end(token, types.WorkDoneProgressEnd())

    def _handle_cancel_notification(self, msg_id: RequestId) -> None:
        """Unlike pygls, log nothing if the answer is already on its way."""
        if running := self._request_futures.get(msg_id):
            running.cancel()

    def _send_handler_result(self, future: Future[Any], *, msg_id: RequestId) -> None:
        self._request_futures.pop(msg_id, None)
        with self._connection.refusing(msg_id):
            self._connection.answer(msg_id, future.result())
