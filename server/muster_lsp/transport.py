"""Messages are read ahead on a thread and taken in batches, in order. Nothing here waits.

So a burst of edits is read once, and a request that is already cancelled is never worked on.
"""

import asyncio
import gc
import os
import threading

from muster.project.paths import PATH_NAMER
from muster_lsp.connection import Connection, Json, logged
from muster_lsp.routing import Router
from muster_lsp.session import Session

_PARENT_CHECK_SECONDS = 1.0
_IDLE_SECONDS = 2.0
_YOUNG_COLLECTIONS = 40
_LONGEST_STANDSTILL_SECONDS = 0.02


class _Inbox:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._messages: asyncio.Queue[Json] = asyncio.Queue()
        self._all_handled = threading.Event()
        gc.callbacks.append(self._give_way)

    def _give_way(self, phase: str, info: object) -> None:
        """Halt a job's thread at its next collection, so that it can't slow a keystroke down."""
        if phase == "start" and threading.current_thread().name.startswith("asyncio"):
            self._all_handled.wait(_LONGEST_STANDSTILL_SECONDS)

    def read(self, connection: Connection) -> None:
        try:
            for message in connection.messages():
                self.put(message)
        finally:
            self.put({"method": "exit"})

    def put(self, message: object) -> None:
        if isinstance(message, dict):
            self._all_handled.clear()
            self._loop.call_soon_threadsafe(self._messages.put_nowait, message)

    async def batch(self) -> list[Json]:
        idle = self._loop.call_later(_IDLE_SECONDS, _collect_garbage)
        if self._messages.empty():
            self._all_handled.set()
        first = await self._messages.get()
        idle.cancel()
        return [first, *(self._messages.get_nowait() for _ in range(self._messages.qsize()))]


def _collect_garbage() -> None:
    """Beside a large table a full collection takes a tenth of a second, so it waits for a lull."""
    if gc.get_count()[2] > _YOUNG_COLLECTIONS:
        gc.collect()


async def serve(session: Session) -> int:
    """Handle messages until the editor is done, and return the exit status."""
    router, inbox, watchdog = Router(session), _Inbox(), None
    PATH_NAMER.set(session.workspace.shown)
    threading.Thread(target=inbox.read, args=(session.editor.connection,), daemon=True).start()
    while True:
        batch = await inbox.batch()
        cancels = [own.get("params") for own in batch if own.get("method") == "$/cancelRequest"]
        for message in batch:
            if message.get("method") == "exit":
                return 0 if router.is_shut_down else 1
            with logged("Can't handle a message"):
                router.take(message, {"id": message.get("id")} in cancels)
        if watchdog is None and session.editor.process_id:
            watchdog = asyncio.create_task(_exit_with_editor(session.editor.process_id, inbox))
        session.publisher.publish_edited()


async def _exit_with_editor(editor: int, inbox: _Inbox) -> None:
    """Exit when the editor dies, even if a process that it started holds our input open."""
    # On Windows, signal 0 is no probe. A process in another container never shows at all.
    if os.name == "posix" and _is_alive(editor):
        while _is_alive(editor):
            await asyncio.sleep(_PARENT_CHECK_SECONDS)
        inbox.put({"method": "exit"})


def _is_alive(process: int) -> bool:
    try:
        os.kill(process, 0)
    except (OSError, OverflowError) as error:
        return not isinstance(error, ProcessLookupError)
    return True
