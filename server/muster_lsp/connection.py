"""Messages to and from the editor as plain JSON, which msgspec writes far faster than pygls."""

import json
import logging
import re
from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, NamedTuple, cast
from uuid import uuid4

import msgspec

from muster.errors import Refused

Json = dict[str, Any]
RequestId = int | str

_LENGTH = re.compile(rb"Content-Length: (\d+)\r\n")


class Declined(Refused):
    """A refusal for which the protocol has a code of its own."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


NOT_INITIALIZED, INVALID_REQUEST, CONTENT_MODIFIED, REQUEST_FAILED = -32002, -32600, -32801, -32803
CANCELLED = Declined(-32800, "The request was cancelled.")


def failure_of(task: Any) -> BaseException | None:
    """Return what a finished task raised, or the reason that it was cancelled with."""
    try:
        return cast(BaseException | None, task.exception())
    except CancelledError as cancelled:
        return next(iter(cancelled.args), CANCELLED)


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


class Connection(NamedTuple):
    source: BinaryIO
    sink: BinaryIO

    def messages(self) -> Iterator[object]:
        """Wait for each of the editor's messages, until its input ends."""
        length = 0
        for header in self.source:
            if found := _LENGTH.fullmatch(header):
                length = int(found[1])
            elif length and header.isspace():
                with logged("Can't read a message"):
                    yield json.loads(self.source.read(length))
                length = 0

    def send(self, message: Json) -> None:
        body = encode({"jsonrpc": "2.0", **message})
        with suppress(OSError):  # The editor is gone, as the end of the input will show.
            self.sink.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.sink.flush()

    def notify(self, method: str, params: Json) -> None:
        self.send({"method": method, "params": params})

    def ask(self, method: str, params: Json | None = None) -> None:
        """Send a request whose answer, even a refusal, is of no interest."""
        self.send({"id": str(uuid4()), "method": method, **({"params": params} if params else {})})

    def answer(self, request: RequestId, result: object) -> None:
        self.send({"id": request, "result": result})

    def refuse(self, request: RequestId, error: BaseException) -> None:
        code = getattr(error, "code", REQUEST_FAILED)
        self.send({"id": request, "error": {"code": code, "message": str(error)}})
