"""Offsets and pages from the core, as the protocol's JSON."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec
from lsprotocol import types
from msgspec import Struct

from muster.rules.diagnostics import Diagnostic, File
from muster.syntax.text import ColumnUnit, Text
from muster.wording import Page, render
from muster_lsp.workspace import Workspace

Json = dict[str, Any]

_ENCODER = msgspec.json.Encoder()
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error.value,
    "warning": types.DiagnosticSeverity.Warning.value,
    # Editors keep the protocol's own hints out of their lists of problems.
    "hint": types.DiagnosticSeverity.Information.value,
}


def encode(data: object) -> bytes:
    try:
        return _ENCODER.encode(data)
    except UnicodeEncodeError:  # A lone surrogate from a buffer or a file name.
        return json.dumps(msgspec.to_builtins(data)).encode()


class Position(Struct, gc=False, order=True):
    line: int
    character: int


class Range(Struct, gc=False):
    start: Position
    end: Position


class ContentChange(Struct, gc=False):
    text: str
    range: Range | None = None


class _Versioned(Struct, gc=False):
    uri: str
    version: int


class DidChange(Struct, gc=False, rename="camel"):
    text_document: _Versioned
    content_changes: list[ContentChange]


class _Related(Struct, gc=False):
    location: Json
    message: str


class WireDiagnostic(Struct, gc=False, rename="camel", omit_defaults=True):
    range: Range
    severity: int
    source: str
    message: str
    code: str | None = None
    related_information: list[_Related] | None = None


class Wire:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.unit: ColumnUnit = "utf-16"
        self.takes_related_information = False

    def offset(self, text: Text, position: types.Position | Position) -> int:
        return text.offset(position.line, position.character, self.unit)

    def span(self, text: Text, range_: types.Range | Range) -> tuple[int, int]:
        start, end = self.offset(text, range_.start), self.offset(text, range_.end)
        return min(start, end), max(start, end)

    def position(self, text: Text, offset: int) -> Position:
        return Position(*text.position(offset, self.unit))

    def range(self, text: Text, start: int, end: int) -> Range:
        line, column, end_line, end_column = text.span(start, end, self.unit)
        return Range(Position(line, column), Position(end_line, end_column))

    def location(self, file: File, start: int, end: int) -> Json:
        return {
            "uri": self._workspace.uri_of(file.path),
            "range": self.range(file.text, start, end),
        }

    def diagnostic(self, file: File, diagnostic: Diagnostic) -> WireDiagnostic:
        related = [
            _Related(self.location(note.file or file, note.start, note.end), note.message)
            for note in (diagnostic.notes if self.takes_related_information else ())
        ]
        range_, level = (
            self.range(file.text, diagnostic.start, diagnostic.end),
            _SEVERITIES[diagnostic.severity],
        )
        return WireDiagnostic(
            range_, level, "muster", diagnostic.message, diagnostic.rule.name, related or None
        )


def markup(page: Page, formats: Sequence[types.MarkupKind] | None) -> Json | str:
    """A client that names no format knows only bare strings."""
    markdown = types.MarkupKind.Markdown in (formats or ())
    value = render(page, markdown)
    return {"kind": "markdown" if markdown else "plaintext", "value": value} if formats else value
