"""The server object that every handler gets."""

import logging
from collections.abc import Callable
from functools import reduce
from typing import Any, cast

from lsprotocol import types
from pygls.exceptions import JsonRpcException, PyglsError
from pygls.lsp.server import LanguageServer

from muster import __version__
from muster_lsp.protocol import MusterProtocol, tolerant_converter
from muster_lsp.session import Session


class MusterServer(LanguageServer):
    protocol: MusterProtocol

    def __init__(self, constraints_path: str | None) -> None:
        super().__init__(
            "muster", __version__, protocol_cls=MusterProtocol, converter_factory=tolerant_converter
        )
        self.session = Session(self.protocol.send, self._warn, constraints_path)
        self.protocol.session = self.session
        self.editing_requests: dict[str, Callable[[], bool]] = {}

    def editing_feature(
        self, method: str, options: object = None, when: Callable[[], bool] = lambda: True
    ) -> Callable[[Any], Any]:
        """For a request that edits closed files, and so waits for a fresh look at the disk."""
        self.editing_requests[method] = when
        return self.feature(method, options)

    def capability(self, path: str) -> Any:
        """A client capability by its dotted path, or None."""
        return reduce(
            lambda part, name: getattr(part, name, None),
            path.split("."),
            cast(Any, self.client_capabilities),
        )

    def _warn(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def report_server_error(
        self, error: Exception, source: type[PyglsError | JsonRpcException]
    ) -> None:
        """Into the log: a pop-up at each keystroke would be worse than the fault."""
        logging.getLogger(__name__).error("%s", error)
