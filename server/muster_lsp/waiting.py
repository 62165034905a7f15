"""A request that needs the disk waits by itself, while edits and other requests go past it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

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
        self.needs: dict[str, Needs] = {types.SHUTDOWN: lambda: None}
        """By method. Any other request only waits for what the editor has just opened."""
        self._documents: dict[int | str, str] = {}
        """The document that each request has a place in, from its wait until its answer."""

    def submit(self, message: Json) -> None:
        """Answer a request at once if it can be, so that it sees just the edits before it."""
        if needed := self.needs.get(message["method"], self._session.loaded)():
            self._server.protocol.dispatch_after(needed, message)
            self._documents[message["id"]] = document_of(message)
            asyncio.create_task(self._follow(message["id"]))  # noqa: RUF006
        else:
            self._server.protocol.dispatch(message)

    def cancel(self, request: int | str, reason: ContentModified | None = None) -> None:
        if running := self._server.protocol.running(request):
            running.cancel(reason)

    def outdate(self, uri: str) -> None:
        """Give up on the requests about a document, whose text has moved on."""
        for request, document in self._documents.items():
            if document == uri:
                self.cancel(request, ContentModified("The file has just changed; try again."))

    async def _follow(self, request: int | str) -> None:
        progress = asyncio.create_task(self._show_progress(request))
        while running := self._server.protocol.running(request):
            await asyncio.wait([running])
        progress.cancel()
        del self._documents[request]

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
