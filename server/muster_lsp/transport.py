"""Messages are read ahead on a thread and handled in batches, strictly in order.

So a burst of edits is read once, and a request that is already cancelled is never worked on.
"""

import asyncio
import logging
import os
import threading
from collections import deque
from contextlib import suppress
from typing import Any, BinaryIO, cast

import msgspec
from lsprotocol import types
from pygls import io_
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcRequestCancelled,
    JsonRpcServerNotInitialized,
)

from muster_lsp.server import MusterServer
from muster_lsp.wire import DidChange

Message = dict[str, Any]

_PARENT_CHECK_SECONDS = 1.0


class _Inbox:
    """Stands in for the protocol in pygls' reading loop, and only collects."""

    structure_message = None

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._messages: deque[Message] = deque()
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

    async def batch(self) -> list[Message]:
        while not self._messages:
            self._arrived.clear()
            await self._arrived.wait()
        return [self._messages.popleft() for _ in range(len(self._messages))]


class _Outbox(io_.StdoutWriter):
    def write(self, data: bytes) -> None:
        try:
            super().write(data)
        except OSError:
            os._exit(1)  # The editor is gone.


async def serve(server: MusterServer, source: BinaryIO, sink: BinaryIO) -> int:
    """Handle messages until the editor is done, and return the exit status."""
    inbox = _Inbox()
    server.protocol.set_writer(_Outbox(sink))
    threading.Thread(target=inbox.read, args=(source,), daemon=True).start()
    watchdog = None
    while True:
        batch = await inbox.batch()
        cancelled = [
            message["params"].get("id")
            for message in batch
            if message.get("method") == types.CANCEL_REQUEST
            and isinstance(message.get("params"), dict)
        ]
        for message in batch:
            method = message.get("method")
            if method == types.EXIT:
                return 0 if server.protocol.is_shut_down else 1
            if method == types.CANCEL_REQUEST:
                continue  # Its request is refused below, or was answered in an earlier batch.
            if method and (refusal := _refusal(server, message, cancelled)):
                if "id" in message:
                    server.protocol.refuse(message["id"], refusal)
                continue
            await server.session.opened(except_to_type_in=_typed_in(message))
            if method and "id" in message:
                edits = server.editing_requests.get(str(method))
                await (
                    server.session.caught_up() if edits and edits() else server.session.settled()
                )
            _dispatch(server, message)
        if watchdog is None and server.process_id:
            watchdog = asyncio.create_task(_exit_with_editor(server.process_id, inbox))
        server.session.publisher.publish_edited()


def _refusal(
    server: MusterServer, message: Message, cancelled: list[object]
) -> JsonRpcException | None:
    is_initialize = message["method"] == types.INITIALIZE
    if not (server.protocol.is_initialized or is_initialize):
        return JsonRpcServerNotInitialized()
    if server.protocol.is_shut_down or (is_initialize and server.protocol.is_initialized):
        return JsonRpcInvalidRequest()
    return JsonRpcRequestCancelled() if "id" in message and message["id"] in cancelled else None


def _typed_in(message: Message) -> str | None:
    with suppress(KeyError, TypeError):
        if message["method"] == types.TEXT_DOCUMENT_DID_CHANGE:
            return str(message["params"]["textDocument"]["uri"])
    return None


def _dispatch(server: MusterServer, message: Message) -> None:
    if message.get("method") == types.TEXT_DOCUMENT_DID_CHANGE:
        # Going through pygls' classes would add a tenth to a keystroke in a small file.
        try:
            server.session.change(msgspec.convert(message.get("params"), DidChange))
        except Exception:
            logging.getLogger(__name__).exception("Can't apply an edit")
        return
    try:
        server.protocol.handle_message(server.protocol.structure_message(message))
    except (JsonRpcException, AttributeError):
        if "id" in message and "method" in message:
            server.protocol.refuse(message["id"], JsonRpcInvalidParams())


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
    except ProcessLookupError:
        return False
    except (OSError, OverflowError):
        pass
    return True
