"""Offsets and pages from the core, as the protocol's JSON."""

from collections.abc import Sequence
from typing import Any

from lsprotocol import types
from msgspec import Struct

from muster.analysis.check import Diagnostic, Report
from muster.assist.context import Edits
from muster.project.source import Source
from muster.syntax.text import ColumnUnit, Text
from muster.wording.markup import Page, render
from muster_lsp.workspace import Workspace

Json = dict[str, Any]

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error.value,
    "warning": types.DiagnosticSeverity.Warning.value,
    "hint": types.DiagnosticSeverity.Hint.value,
}


class Position(Struct, gc=False):
    line: int
    character: int


class Range(Struct, gc=False):
    start: Position
    end: Position


class Wire:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.unit: ColumnUnit = "utf-16"

    def offset(self, text: Text, position: types.Position) -> int:
        return text.offset(position.line, position.character, self.unit)

    def span(self, text: Text, range_: types.Range) -> tuple[int, int]:
        start, end = self.offset(text, range_.start), self.offset(text, range_.end)
        return min(start, end), max(start, end)

    def position(self, text: Text, offset: int) -> Position:
        return Position(*text.position(offset, self.unit))

    def range(self, text: Text, start: int, end: int) -> Range:
        return Range(self.position(text, start), self.position(text, end))

    def location(self, source: Source, start: int, end: int) -> Json:
        uri = self._workspace.uri_of(source.path)
        return {"uri": uri, "range": self.range(source.reading.text, start, end)}

    def workspace_edit(self, edits: Edits) -> Json:
        changes = {
            self._workspace.uri_of(source.path): [
                {"range": self.range(source.reading.text, start, end), "newText": text}
                for start, end, text in found
            ]
            for source, found in edits.items()
        }
        return {"changes": changes}

    def diagnostic(self, source: Source, report: Report, diagnostic: Diagnostic) -> Json:
        severity, problem = diagnostic
        data: Json = {
            "range": self.range(source.reading.text, problem.start, problem.end),
            "severity": _SEVERITIES[severity],
            "code": problem.rule,
            "source": "muster",
            "message": problem.message,
        }
        if problem.notes:
            data["relatedInformation"] = [
                {
                    "location": self.location(report.file_of(note, source), note.start, note.end),
                    "message": note.message,
                }
                for note in problem.notes
            ]
        return data


def markup(page: Page, formats: Sequence[types.MarkupKind] | None) -> Json | str:
    """A client that names no format knows only bare strings."""
    markdown = types.MarkupKind.Markdown in (formats or ())
    value = render(page, markdown)
    return {"kind": "markdown" if markdown else "plaintext", "value": value} if formats else value
