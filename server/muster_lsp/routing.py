"""Where each message goes. A request that needs the disk waits by itself, and the rest go past.

Only requests go through pygls, which with the features takes longer to load than all the rest. So
they are loaded after the first opened file's diagnostics, or else for the first request.
"""

import asyncio
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from muster_lsp import connection
from muster_lsp.connection import Declined, Json, RequestId
from muster_lsp.handshake import ask_for_reports, initialize
from muster_lsp.session import Session

if TYPE_CHECKING:
    from muster_lsp.dispatch import Dispatcher

_OUTDATED = Declined(connection.CONTENT_MODIFIED, "The file has just changed; try again.")


def _document_of(message: Json) -> str:
    with suppress(KeyError, TypeError):
        return str(message["params"]["textDocument"]["uri"])
    return ""


class Router:
    def __init__(self, session: Session) -> None:
        self._session, self._connection = session, session.editor.connection
        self._is_started = self.is_shut_down = False
        self._dispatcher: Dispatcher | None = None
        self._put_off: dict[RequestId, tuple[asyncio.Task[None], str]] = {}
        """The requests that had to wait, until their answers, each with its document."""

    def take(self, message: Json, is_cancelled: bool) -> None:
        if "method" in message and "id" in message:
            with self._connection.refusing(message["id"]):
                self._take_request(message, is_cancelled)
        elif self._is_started and not self.is_shut_down:
            self._take_notice(message)

    def _take_notice(self, message: Json) -> None:
        """Take a notification, or the answer to a request of ours, which has no method."""
        session, uri, params = self._session, _document_of(message), message.get("params", {})
        match message.get("method"):
            case "textDocument/didChange":
                self._outdate(uri)
                session.change(uri, params["textDocument"]["version"], params["contentChanges"])
            case "textDocument/didOpen":
                item = params["textDocument"]
                session.open(uri, item["version"], item["languageId"], item["text"])
                _ = self._dispatcher_loading
            case "textDocument/didClose":
                self._outdate(uri)
                session.close(uri)
            case "textDocument/didSave":
                session.saved(uri)
            case "workspace/didChangeWatchedFiles":
                session.watcher.look()
            case "workspace/didChangeWorkspaceFolders":
                session.change_folders(params["event"]["added"], params["event"]["removed"])
            case "initialized":
                ask_for_reports(session.editor)
            case "$/cancelRequest" if params["id"] in self._put_off:
                self._put_off[params["id"]][0].cancel()
            case "$/cancelRequest" | "window/workDoneProgress/cancel" | None if self._dispatcher:
                self._dispatcher.dispatch(message)

    def _take_request(self, message: Json, is_cancelled: bool) -> None:
        method, request = message["method"], message["id"]
        dispatcher, needed = self._dispatcher, None
        if self.is_shut_down or self._is_started == (method == "initialize"):
            code = connection.INVALID_REQUEST if self._is_started else connection.NOT_INITIALIZED
            raise Declined(code, "This request is out of turn.")
        if method == "initialize":
            self._connection.answer(request, initialize(self._session, message["params"]))
            self._is_started = True
        elif method == "shutdown":
            for task, _ in self._put_off.values():
                task.cancel()
            self._connection.answer(request, None)
            self.is_shut_down = True
        elif is_cancelled:
            raise asyncio.CancelledError
        elif dispatcher and not (needed := dispatcher.needed_for(message)):
            dispatcher.dispatch(message)  # At once, so that it sees just the edits before it.
        else:
            task = asyncio.create_task(self._answer_later(message, needed))
            task.add_done_callback(partial(self._finish, request))
            self._put_off[request] = task, _document_of(message)

    @cached_property
    def _dispatcher_loading(self) -> "asyncio.Task[Dispatcher]":
        def load() -> "Dispatcher":
            from muster_lsp.app import create_dispatcher

            self._dispatcher = create_dispatcher(self._session)
            return self._dispatcher

        return asyncio.create_task(self._session.publisher.interpose(load))

    async def _answer_later(self, message: Json, needed: asyncio.Future[Any] | None) -> None:
        dispatcher = await asyncio.shield(self._dispatcher_loading)
        asyncio.create_task(dispatcher.show_progress(self._put_off[message["id"]][0]))  # noqa: RUF006
        await dispatcher.dispatch_after(needed, message)

    def _finish(self, request: RequestId, task: asyncio.Task[None]) -> None:
        del self._put_off[request]
        with self._connection.refusing(request):
            task.result()

    def _outdate(self, uri: str) -> None:
        """Give up on the requests about a document, whose text has moved on."""
        for task, document in self._put_off.values():
            if document == uri:
                task.cancel(_OUTDATED)
