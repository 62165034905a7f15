"""A small blocking LSP client over real stdio, for the tests and the benchmark."""

import json
import re
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import SimpleQueue

import msgspec

SERVER = [sys.executable, "-m", "muster_lsp", "--stdio"]
PATIENCE = 30
MARKDOWN = ["markdown", "plaintext"]
RICH = {
    "textDocument": {
        "completion": {"completionItem": {"snippetSupport": True, "documentationFormat": MARKDOWN}},
        "hover": {"contentFormat": MARKDOWN},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "rename": {"prepareSupport": True},
        "publishDiagnostics": {"relatedInformation": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
    }
}
LINE_BREAK = re.compile(r"\r\n|\r|\n")
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def position(text, offset, encoding="utf-16"):
    lines = LINE_BREAK.split(text[:offset])
    codec, size = CODECS[encoding]
    return {
        "line": len(lines) - 1,
        "character": len(lines[-1].encode(codec, "surrogatepass")) // size,
    }


def offset_of(text, place, encoding="utf-16"):
    start = [0, *(found.end() for found in LINE_BREAK.finditer(text))][place["line"]]
    codec, size = CODECS[encoding]
    head = text[start : start + place["character"]].encode(codec)[: place["character"] * size]
    return start + len(head.decode(codec))


def covered(text, range_, encoding="utf-16"):
    return text[
        offset_of(text, range_["start"], encoding) : offset_of(text, range_["end"], encoding)
    ]


def apply(text, edits):
    spans = [
        (offset_of(text, edit["range"]["start"]), offset_of(text, edit["range"]["end"]), index)
        for index, edit in enumerate(edits)
    ]
    limit = len(text)
    for start, end, index in sorted(spans, reverse=True):
        assert start <= end <= limit, "edits overlap"
        text, limit = text[:start] + edits[index]["newText"] + text[end:], start
    return text


def edits_by_uri(workspace_edit):
    versioned = workspace_edit.get("documentChanges", ())
    return workspace_edit.get("changes") or {
        change["textDocument"]["uri"]: change["edits"] for change in versioned
    }


class RequestFailed(Exception):
    pass


class Client:
    def __init__(
        self,
        root=None,
        capabilities=RICH,
        command=SERVER,
        env=None,
        quiet=True,
        initialize=True,
        **more,
    ):
        """`quiet` demands that the server logs nothing, so that no fault goes unseen."""
        self._quiet = quiet
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=env
        )
        self.log = []
        self.publications = []
        self.latest = {}
        self.messages = []
        self.responses = {}
        self.texts = {}
        self.versions = {}
        self._ids = count(1)
        self._inbox = SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()
        self._logger = threading.Thread(
            target=self.log.extend, args=(self.process.stderr,), daemon=True
        )
        self._logger.start()
        start = {"processId": None, "rootUri": root and root.as_uri(), "capabilities": capabilities}
        self._start = start | more
        if initialize:
            self.initialize()

    def initialize(self):
        self.capabilities = self.request("initialize", self._start)["capabilities"]
        self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(OSError):
            self.process.stdin.close()
        try:
            self.process.wait(10)
        finally:
            self.process.kill()
        self._logger.join(5)
        assert not (self._quiet and self.log), b"".join(self.log).decode()

    def _read(self):
        stream = self.process.stdout
        while header := stream.readline():
            while stream.readline().strip():
                pass
            self._inbox.put(stream.read(int(header.split(b":")[1])))
        self._inbox.put(None)

    def send(self, *messages):
        bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
        self.process.stdin.write(
            b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(b), b) for b in bodies)
        )
        self.process.stdin.flush()

    def notify(self, method, params):
        self.send({"method": method, "params": params})

    def until(self, condition):
        """Take in messages until the condition holds."""
        while not condition():
            body = self._inbox.get(timeout=PATIENCE)
            assert body is not None, b"".join(self.log).decode()
            message = msgspec.json.decode(body)
            if message.get("method") == "textDocument/publishDiagnostics":
                self.publications.append(message["params"])
                self.latest[message["params"]["uri"]] = message["params"]
            elif "method" not in message:
                self.responses[message["id"]] = message
            else:
                self.messages.append(message)
                if "id" in message:
                    self.send({"id": message["id"], "result": None})

    def prepared(self, method, params):
        return {"id": next(self._ids), "method": method, "params": params}

    def request(self, method, params):
        message = self.prepared(method, params)
        self.send(message)
        self.until(lambda: message["id"] in self.responses)
        response = self.responses.pop(message["id"])
        if "error" in response:
            raise RequestFailed(response["error"]["message"])
        return response["result"]

    def ask(self, feature, file, offset=None, **more):
        """A request about a file, or about an offset in it."""
        uri = uri_of(file)
        place = {} if offset is None else {"position": position(self.texts[uri], offset)}
        return self.request(
            f"textDocument/{feature}", {"textDocument": {"uri": uri}} | place | more
        )

    def open(self, file, text=None):
        """Returns the first diagnostics."""
        uri = uri_of(file)
        self.texts[uri] = file.read_bytes().decode() if text is None else text
        self.versions[uri] = self.versions.get(uri, 0) + 1
        item = {"uri": uri, "languageId": "json", "version": self.versions[uri]}
        self.notify("textDocument/didOpen", {"textDocument": item | {"text": self.texts[uri]}})
        return self.current(file)

    def close(self, file):
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri_of(file)}})

    def change(self, file, start, end, new, encoding="utf-16"):
        """The message for an edit, not yet sent."""
        uri = uri_of(file)
        text = self.texts[uri]
        range_ = {"start": position(text, start, encoding), "end": position(text, end, encoding)}
        self.texts[uri] = text[:start] + new + text[end:]
        return self.changes(file, [{"range": range_, "text": new}])

    def changes(self, file, content_changes):
        uri = uri_of(file)
        self.versions[uri] += 1
        document = {"uri": uri, "version": self.versions[uri]}
        params = {"textDocument": document, "contentChanges": content_changes}
        return {"method": "textDocument/didChange", "params": params}

    def replace(self, file, old, new):
        """Type over the first occurrence, and return the diagnostics."""
        start = self.texts[uri_of(file)].index(old)
        self.send(self.change(file, start, start + len(old), new))
        return self.current(file)

    def set_text(self, file, text):
        self.texts[uri_of(file)] = text
        self.send(self.changes(file, [{"text": text}]))
        return self.current(file)

    def save(self, file):
        file.write_bytes(self.texts[file.as_uri()].encode())
        self.notify("textDocument/didSave", {"textDocument": {"uri": file.as_uri()}})

    def current(self, file):
        uri = uri_of(file)
        self.until(lambda: self.latest.get(uri, {}).get("version") == self.versions[uri])
        return self.latest[uri]["diagnostics"]

    def shown(self, file):
        return self.latest.get(uri_of(file), {}).get("diagnostics", [])

    def expect(self, file, *rules):
        """Wait until exactly these rules are shown for the file."""
        self.until(lambda: codes(self.shown(file)) == list(rules))
        return self.shown(file)


def uri_of(file):
    return file.as_uri() if isinstance(file, Path) else file


def codes(diagnostics):
    return [diagnostic.get("code") for diagnostic in diagnostics]
