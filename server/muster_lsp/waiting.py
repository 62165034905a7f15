"""A request that needs the disk waits by itself, while edits and other requests go past it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcRequestCancelled

from muster_lsp.server import ContentModified, Json
from muster_lsp.session import Session

Needs = Callable[[], asyncio.Future[Any] | None]
"""Gives what a request must wait for, if anything."""

_SECONDS_BEFORE_PROGRESS = 0.5


def document_of(message: Json) -> str:
    with suppress(KeyError, TypeError):
        return str(message["params"]["textDocument"]["uri"])
    return ""


class Requests:
    def __init__(self, session: Session) -> None:
        self._session, self._server = session, session.editor.server
        self.needs: dict[str, Needs] = {}
        """By method. Any other request only waits for what the editor has just opened."""
        self._waiting: dict[int | str, tuple[str, asyncio.Task[None]]] = {}
        """The document that each request has a place in, and the task that will answer it."""

    def submit(self, message: Json) -> None:
        """Answer a request at once if it can be, so that it sees just the edits before it."""
        method, uri, server = message["method"], document_of(message), self._server
        if method == types.SHUTDOWN:
            for request in list(self._waiting):
                self.cancel(request)
        elif needed := self.needs.get(method, self._session.loaded)():
            self._waiting[message["id"]] = uri, asyncio.create_task(self._answer(message, needed))
            return
        server.protocol.dispatch(message)

    def cancel(self, request: int | str) -> None:
        if request in self._waiting:
            self._refuse(request, JsonRpcRequestCancelled())
        elif running := self._server.protocol.running(request):
            running.cancel()

    def outdate(self, uri: str) -> None:
        """Give up on the requests about a document, whose text has moved on."""
        for request in [request for request, (own, _) in self._waiting.items() if own == uri]:
            self._refuse(request, ContentModified("The file has just changed; try again."))

    def _refuse(self, request: int | str, error: JsonRpcException | ContentModified) -> None:
        self._waiting.pop(request)[1].cancel()
        self._server.protocol.refuse(request, error)

    async def _answer(self, message: Json, needed: asyncio.Future[Any]) -> None:
        progress = asyncio.create_task(self._show_progress(message["id"]))
        try:
            await asyncio.wait([needed])  # Unlike a bare `await`, it isn't cancelled with us.
            del self._waiting[message["id"]]
            self._server.protocol.dispatch(message)
            if running := self._server.protocol.running(message["id"]):
                await asyncio.wait([running])
        finally:
            progress.cancel()

    async def _show_progress(self, request: int | str) -> None:
        """Show a notice with a Cancel button, from when the wait gets long until it is over."""
        await asyncio.sleep(_SECONDS_BEFORE_PROGRESS)
        if not self._session.editor.capability("window.work_done_progress"):
            return
        notices, token = self._server.work_done_progress, f"muster-request-{request}"
        with suppress(JsonRpcException):
            await notices.create_async(token)
            notices.begin(
                token,
                types.WorkDoneProgressBegin("Muster is reading the project", cancellable=True),
            )
            notices.tokens[token].add_done_callback(lambda _: self.cancel(request))
            try:
                await asyncio.Event().wait()
            finally:
                notices.end(token, types.WorkDoneProgressEnd())
