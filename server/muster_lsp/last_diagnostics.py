"""Reusing the JSON of the diagnostics whose lines and columns a keystroke left alone."""

from collections.abc import Sequence

from msgspec import Raw

from muster.analysis.check import Diagnostic
from muster.rules.fault import File
from muster.syntax.text import LINE_BREAK, Edit, Text
from muster_lsp.wire import Wire, encode


class LastDiagnostics:
    """Those of one file. It must be told of every edit."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._known: dict[int, tuple[Diagnostic, Raw]] = {}
        """By the offset where each starts."""
        self._moved: tuple[int, int, int] | None = None
        """After one edit: its start, where the lines that it left alone resume, and their shift."""

    def edited(self, old: Text, edit: Edit) -> None:
        if self._moved is not None:
            self._known = {}  # Several edits at once are rare enough to start afresh.
        shift = len(edit.text) - (edit.end - edit.start)
        changed = old.content[max(edit.start - 1, 0) : edit.end] + edit.text
        next_line = old.line_start(old.position(edit.end)[0] + 1)
        keeps_lines = next_line < len(old.content) and not LINE_BREAK.search(changed)
        self._moved = (
            edit.start,
            (next_line if keeps_lines else len(old.content) + 1) + shift,
            shift,
        )

    def encoded(self, file: File, diagnostics: Sequence[Diagnostic]) -> list[Raw]:
        start, resume, shift = self._moved or (0, 0, 0)
        known, found = self._known, []
        self._known, self._moved = {}, None
        for diagnostic in diagnostics:
            fault = diagnostic.fault
            low, high = fault.start, fault.end
            for note in fault.notes:
                # A place in another file may have moved at any time.
                low = -1 if note.file else note.start if note.start < low else low
                high = note.end if note.end > high else high
            by = shift if low >= resume else 0 if low >= 0 and high < start else None
            last = None if by is None else known.get(fault.start - by)
            if last is not None and _is_same(last[0], diagnostic, by or 0):
                raw = last[1]
            else:
                raw = Raw(encode(self._wire.diagnostic(file, diagnostic)))
            self._known[fault.start] = diagnostic, raw
            found.append(raw)
        return found


def _is_same(old: Diagnostic, new: Diagnostic, shift: int) -> bool:
    was, now = old.fault, new.fault
    if was.message != now.message or was.rule is not now.rule or old.severity != new.severity:
        return False
    for one, other in zip(was.notes, now.notes, strict=False):
        moved_alike = one.start + shift == other.start and one.end + shift == other.end
        if one.file or not moved_alike or one.message != other.message:
            return False
    return was.end + shift == now.end and len(was.notes) == len(now.notes)
