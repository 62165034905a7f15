"""The core's offsets, diagnostics and pages, as the protocol's JSON."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec
from lsprotocol import types
from msgspec import Raw, Struct

from muster.rules.diagnostics import Diagnostic, File
from muster.syntax.text import ColumnUnit, Edit, Text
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
        range_ = self.range(file.text, diagnostic.start, diagnostic.end)
        level = _SEVERITIES[diagnostic.severity]
        return WireDiagnostic(
            range_, level, "muster", diagnostic.message, diagnostic.rule.name, related or None
        )


def markup(page: Page, formats: Sequence[types.MarkupKind] | None) -> Json | str:
    """Render a page in a format that the client takes, or as a bare string if it names none."""
    markdown = types.MarkupKind.Markdown in (formats or ())
    value = render(page, markdown)
    return {"kind": "markdown" if markdown else "plaintext", "value": value} if formats else value


class _Sent(Struct):
    diagnostic: Diagnostic
    wire: WireDiagnostic
    json: Raw


class LastDiagnostics:
    """Reuses the JSON of a file's diagnostics that a keystroke left alone, or only moved."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._sent: dict[int, _Sent] = {}
        """What was last sent, by the offset where each diagnostic starts."""
        self._edit: tuple[Edit, Position] | None = None
        """The edit since they were sent, and where it ended in the old text."""

    def edited(self, old: Text, edit: Edit) -> None:
        """Take note of an edit. This must be called for every edit, before it is made."""
        if self._edit is not None:
            self._sent = {}  # Several edits at once are rare enough to start afresh.
        self._edit = (edit, self._wire.position(old, edit.end)) if self._sent else None

    def encoded(self, file: File, diagnostics: Sequence[Diagnostic]) -> list[Raw]:
        (start, end, typed), old_end = self._edit or (Edit(0, 0, ""), Position(0, 0))
        resume = start + len(typed)
        new_end = self._wire.position(file.text, resume) if self._edit else old_end
        is_displaced = new_end != old_end
        last, found = self._sent, []
        self._sent, self._edit = {}, None
        for diagnostic in diagnostics:
            low, high = _extent(diagnostic)
            # A diagnostic that touches the edit is made anew: it may have moved with either side.
            is_after = low > resume
            shift = resume - end if is_after else 0
            is_untouched = is_after or (low >= 0 and high < start)
            sent = last.pop(diagnostic.start - shift, None) if is_untouched else None
            if sent is None or not _is_same(sent.diagnostic, diagnostic, shift):
                wire = self._wire.diagnostic(file, diagnostic)
                sent = _Sent(diagnostic, wire, Raw(encode(wire)))
            elif is_after and is_displaced and _move(sent.wire, old_end, new_end):
                sent.json = Raw(encode(sent.wire))
            sent.diagnostic, self._sent[diagnostic.start] = diagnostic, sent
            found.append(sent.json)
        return found


def _extent(diagnostic: Diagnostic) -> tuple[int, int]:
    """Return the span of all its places. It starts at -1 if a note is in another file."""
    low, high = diagnostic.start, diagnostic.end
    for note in diagnostic.notes:
        low, high = min(low, -1 if note.file else note.start), max(high, note.end)
    return low, high


def _is_same(old: Diagnostic, new: Diagnostic, shift: int) -> bool:
    if old is new:
        return True
    if old.level != new.level:
        return False
    if old.message != new.message or old.rule is not new.rule or len(old.notes) != len(new.notes):
        return False
    for note, other in zip(old.notes, new.notes, strict=True):
        moved_alike = note.start + shift == other.start and note.end + shift == other.end
        if note.file or not moved_alike or note.message != other.message:
            return False
    return old.end + shift == new.end


def _move(diagnostic: WireDiagnostic, old: Position, new: Position) -> bool:
    """Shift its ranges as the text after `old` is now after `new`. Return whether any moved."""
    lines, has_moved = new.line - old.line, False
    ranges = [diagnostic.range]
    for related in diagnostic.related_information or ():
        ranges.append(related.location["range"])
    for range_ in ranges:
        if lines or range_.start.line == old.line:
            has_moved = True
            for position in range_.start, range_.end:
                if position.line == old.line:
                    position.character += new.character - old.character
                position.line += lines
    return has_moved
