"""Reusing the JSON of a file's diagnostics that a keystroke left alone, or only moved."""

from collections.abc import Sequence

from msgspec import Raw, Struct

from muster.rules.diagnostics import Diagnostic, File
from muster.syntax.text import Edit, Text
from muster_lsp.editor import Editor, Position
from muster_lsp.server import Json, encode


class _Sent(Struct):
    diagnostic: Diagnostic
    wire: Json
    json: Raw


class LastDiagnostics:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._sent: dict[int, _Sent] = {}
        """What was last sent, by the offset where each diagnostic starts."""
        self._edit: tuple[Edit, Position] | None = None
        """The edit since they were sent, and where it ended in the old text."""

    def edited(self, old: Text, edit: Edit) -> None:
        """Take note of an edit. This must be called for every edit, before it is made."""
        if self._edit is not None:
            self._sent = {}  # Several edits at once are rare enough to start afresh.
        self._edit = (edit, self._editor.position(old, edit.end)) if self._sent else None

    def encoded(self, file: File, diagnostics: Sequence[Diagnostic]) -> list[Raw]:
        (start, end, typed), old_end = self._edit or (Edit(0, 0, ""), Position(0, 0))
        resume = start + len(typed)
        new_end = self._editor.position(file.text, resume) if self._edit else old_end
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
                wire = self._editor.diagnostic(file, diagnostic)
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
    if old.message != new.message or old.rule is not new.rule or old.level != new.level:
        return False
    for note, other in zip(old.notes, new.notes, strict=False):
        moved_alike = note.start + shift == other.start and note.end + shift == other.end
        if note.file or not moved_alike or note.message != other.message:
            return False
    return old.end + shift == new.end and len(old.notes) == len(new.notes)


def _move(diagnostic: Json, old: Position, new: Position) -> bool:
    """Shift its ranges as the text after `old` is now after `new`. Return whether any moved."""
    places, has_moved = [diagnostic], False
    for related in diagnostic.get("relatedInformation", ()):
        places.append(related["location"])
    for place in places:
        if new.line != old.line or place["range"].start.line == old.line:
            place["range"], has_moved = place["range"].moved(old, new), True
    return has_moved
