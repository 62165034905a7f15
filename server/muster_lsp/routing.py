"""Where each message goes. A request that needs the disk waits by itself, and the rest go past."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcRequestCancelled

from muster_lsp.editor import Handler
from muster_lsp.server import ContentModified, Json
from muster_lsp.session import Session

Needs = Callable[[], asyncio.Future[Any] | None]
"""Gives what a request must wait for, if anything."""

_SECONDS_BEFORE_PROGRESS = 0.5


def _document_of(message: Json) -> str:
    with suppress(KeyError, TypeError):
        return str(message["params"]["textDocument"]["uri"])
    return ""


class Router:
    def __init__(self, session: Session) -> None:
        self.session, self._server = session, session.editor.server
        self.needs: dict[str, Needs] = {types.SHUTDOWN: lambda: None}
        """By method. Any other request only waits for what the editor has just opened."""
        self._documents: dict[int | str, str] = {}
        """The document that each request has a place in, from its wait until its answer."""

    def add(
        self, method: str, answer: Handler, needs: Needs | None = None, options: Any = None
    ) -> None:
        self.needs[method] = needs or self.session.loaded
        self._server.feature(method, options)(partial(answer, self.session.editor))

    def take(self, message: Json, is_cancelled: bool) -> None:
        """Documents go past pygls, whose store breaks lines at U+2028 and is slow on long lines."""
        protocol, uri = self._server.protocol, _document_of(message)
        method, params = message.get("method", ""), message.get("params", {})
        is_request, refusal = method and "id" in message, method and protocol.refusal(method)
        if refusal or (is_request and is_cancelled):
            if is_request:
                protocol.refuse(message["id"], refusal or JsonRpcRequestCancelled())
        elif method == types.TEXT_DOCUMENT_DID_OPEN:
            item = params["textDocument"]
            self.session.open(uri, item["version"], item["languageId"], item["text"])
        elif method == types.TEXT_DOCUMENT_DID_CHANGE:
            self._outdate(uri)
            self.session.change(uri, params["textDocument"]["version"], params["contentChanges"])
        elif method == types.TEXT_DOCUMENT_DID_CLOSE:
            self._outdate(uri)
            self.session.close(uri)
        elif method == types.CANCEL_REQUEST:
            self._cancel(params["id"])
        elif is_request and (needed := self.needs.get(method, self.session.loaded)()):
            protocol.dispatch_after(needed, message)
            self._documents[message["id"]] = uri
            asyncio.create_task(self._follow(message["id"]))  # noqa: RUF006
        else:
            protocol.dispatch(message)  # At once, so that a request sees just the edits before it.

    def _cancel(self, request: int | str, reason: ContentModified | None = None) -> None:
        if running := self._server.protocol.running(request):
            running.cancel(reason)

    def _outdate(self, uri: str) -> None:
        """Give up on the requests about a document, whose text has moved on."""
        for request, document in self._documents.items():
            if document == uri:
                self._cancel(request, ContentModified("The file has just changed; try again."))

    async def _follow(self, request: int | str) -> None:
        progress = asyncio.create_task(self._show_progress(request))
        while running := self._server.protocol.running(request):
            await asyncio.wait([running])
        progress.cancel()
        del self._documents[request]

    async def _show_progress(self, request: int | str) -> None:
        """Show a notice with a Cancel button, from when the wait gets long until it is over."""
        await asyncio.sleep(_SECONDS_BEFORE_PROGRESS)
        if not self.session.editor.capability("window.work_done_progress"):
            return
        notices, token = self._server.work_done_progress, f"muster-request-{request}"
        with suppress(JsonRpcException):
            await notices.create_async(token)
            begin = types.WorkDoneProgressBegin("Muster is reading the project", cancellable=True)
            notices.begin(token, begin)
            notices.tokens[token].add_done_callback(lambda _: self._cancel(request))
            try:
                await asyncio.Event().wait()
            finally:
                notices.end(token, types.WorkDoneProgressEnd())
