"""Messages to and from the editor as plain JSON, which msgspec writes far faster than pygls."""

import json
import logging
import re
from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, NamedTuple
from uuid import uuid4

import msgspec

from muster.errors import CannotCheck, Refused

Json = dict[str, Any]
RequestId = int | str

NOT_INITIALIZED, INVALID_REQUEST, INTERNAL_ERROR = -32002, -32600, -32603
CANCELLED, CONTENT_MODIFIED, REQUEST_FAILED = -32800, -32801, -32803
_LENGTH = re.compile(rb"Content-Length: (\d+)\r\n")


class Declined(Refused):
    """A refusal for which the protocol has a code of its own."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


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

    @contextmanager
    def refusing(self, request: RequestId) -> Iterator[None]:
        """Answer with what is raised here, or for a cancelled task, with the given reason."""
        try:
            yield
        except (Exception, CancelledError) as raised:
            error = raised
            if isinstance(raised, CancelledError):
                error = next(iter(raised.args), Declined(CANCELLED, "The request was cancelled."))
            if is_fault := not isinstance(error, Refused | CannotCheck):
                logging.getLogger(__package__).exception("Can't answer a request")
            code = getattr(error, "code", INTERNAL_ERROR if is_fault else REQUEST_FAILED)
            self.send({"id": request, "error": {"code": code, "message": str(error)}})
