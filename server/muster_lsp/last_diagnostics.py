"""Reusing the diagnostics that a keystroke left alone, or only moved."""

from collections.abc import Sequence

from msgspec import Raw, Struct

from muster.rules.diagnostics import Diagnostic, File
from muster.syntax.text import Edit, Text
from muster_lsp.wire import Position, Wire, WireDiagnostic, encode


class _Sent(Struct):
    diagnostic: Diagnostic
    wire: WireDiagnostic
    json: Raw


class LastDiagnostics:
    """Those of one file. It must be told of every edit."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._sent: dict[int, _Sent] = {}
        """By the offset where each starts."""
        self._edit: tuple[Edit, Position] | None = None
        """The one since then, and where it ended in the old text."""

    def edited(self, old: Text, edit: Edit) -> None:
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
            # One that touches the edit is made anew, as it may have moved with either side.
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
    """Of all its places. It starts below 0 if one is in another file, and so may have moved."""
    low, high = diagnostic.start, diagnostic.end
    for note in diagnostic.notes:
        low = -1 if note.file else note.start if note.start < low else low
        high = note.end if note.end > high else high
    return low, high


def _is_same(old: Diagnostic, new: Diagnostic, shift: int) -> bool:
    if old is new:
        return True
    if old.level != new.level:
        return False
    if old.message != new.message or old.rule is not new.rule or len(old.notes) != len(new.notes):
        return False
    for one, other in zip(old.notes, new.notes, strict=True):
        moved_alike = one.start + shift == other.start and one.end + shift == other.end
        if one.file or not moved_alike or one.message != other.message:
            return False
    return old.end + shift == new.end


def _move(diagnostic: WireDiagnostic, old: Position, new: Position) -> bool:
    """Follow the text that went on from `old` and now does from `new`. False if nothing moved."""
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
