"""Messages are read ahead on a thread and taken in batches, in order. Nothing here waits.

So a burst of edits is read once, and a request that is already cancelled is never worked on.
"""

import asyncio
import gc
import os
import threading
from collections import deque
from functools import partial
from typing import Any, BinaryIO, cast

from lsprotocol import types
from pygls import io_
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidRequest,
    JsonRpcRequestCancelled,
    JsonRpcServerNotInitialized,
)

from muster.project.paths import PATH_NAMER
from muster_lsp.faults import logged
from muster_lsp.server import MusterServer
from muster_lsp.waiting import Requests, document_of
from muster_lsp.wire import Json

_PARENT_CHECK_SECONDS = 1.0
_IDLE_SECONDS = 2.0
_YOUNG_COLLECTIONS = 20


class _Inbox:
    """Stands in for the protocol in pygls' reading loop, and only collects."""

    structure_message = None

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._messages: deque[Json] = deque()
        self._arrived = asyncio.Event()

    def read(self, stream: BinaryIO) -> None:
        try:
            io_.run(threading.Event(), stream, cast(Any, self))
        finally:
            self.handle_message({"method": types.EXIT})

    def handle_message(self, message: object) -> None:
        if isinstance(message, dict):
            self._messages.append(message)
            self._loop.call_soon_threadsafe(self._arrived.set)

    async def batch(self) -> list[Json]:
        idle = self._loop.call_later(_IDLE_SECONDS, _collect_garbage)
        while not self._messages:
            self._arrived.clear()
            await self._arrived.wait()
        idle.cancel()
        return [self._messages.popleft() for _ in range(len(self._messages))]


def _collect_garbage() -> None:
    """Beside a large table a full collection takes a tenth of a second, so it waits for a lull."""
    if gc.get_count()[2] > _YOUNG_COLLECTIONS:
        gc.collect()


class _Outbox(io_.StdoutWriter):
    def write(self, data: bytes) -> None:
        try:
            super().write(data)
        except OSError:
            os._exit(1)  # The editor is gone.


async def serve(server: MusterServer, source: BinaryIO, sink: BinaryIO) -> int:
    """Handle messages until the editor is done, and return the exit status."""
    inbox, requests, watchdog = _Inbox(), Requests(server), None
    PATH_NAMER.set(server.session.workspace.shown)
    server.protocol.set_writer(_Outbox(sink))
    threading.Thread(target=inbox.read, args=(source,), daemon=True).start()
    while True:
        batch = await inbox.batch()
        cancelled = [
            message["params"].get("id")
            for message in batch
            if message.get("method") == types.CANCEL_REQUEST
            and isinstance(message.get("params"), dict)
        ]
        for message in batch:
            if message.get("method") == types.EXIT:
                return 0 if server.protocol.is_shut_down else 1
            with logged("Can't handle a message"):
                _take(server, requests, message, cancelled)
        if watchdog is None and server.process_id:
            watchdog = asyncio.create_task(_exit_with_editor(server.process_id, inbox))
        server.session.publisher.publish_edited()


def _take(server: MusterServer, requests: Requests, message: Json, cancelled: list[object]) -> None:
    method = message.get("method")
    if method and (refusal := _refusal(server, message, cancelled)):
        if "id" in message:
            server.protocol.refuse(message["id"], refusal)
    elif method == types.CANCEL_REQUEST:
        requests.cancel(message["params"]["id"])
    elif method and "id" in message:
        requests.submit(message)
    else:
        uri, handle = document_of(message), partial(server.protocol.dispatch, message)
        if method in (types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE):
            requests.outdate(uri)
        server.session.in_turn(uri, handle)


def _refusal(
    server: MusterServer, message: Json, cancelled: list[object]
) -> JsonRpcException | None:
    is_initialize = message["method"] == types.INITIALIZE
    if not (server.protocol.is_initialized or is_initialize):
        return JsonRpcServerNotInitialized()
    if server.protocol.is_shut_down or (is_initialize and server.protocol.is_initialized):
        return JsonRpcInvalidRequest()
    return JsonRpcRequestCancelled() if "id" in message and message["id"] in cancelled else None


async def _exit_with_editor(editor: int, inbox: _Inbox) -> None:
    """Exit when the editor dies, even if a process that it started holds our input open."""
    # On Windows, signal 0 is no probe. A process in another container never shows at all.
    if os.name == "posix" and _is_alive(editor):
        while _is_alive(editor):
            await asyncio.sleep(_PARENT_CHECK_SECONDS)
        inbox.handle_message({"method": types.EXIT})


def _is_alive(process: int) -> bool:
    try:
        os.kill(process, 0)
    except (OSError, OverflowError) as error:
        return not isinstance(error, ProcessLookupError)
    return True
