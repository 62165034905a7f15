"""The editor as a feature sees it: its files, what it can do, and how it counts positions."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from muster.assist.context import Context
from muster.project.paths import shown
from muster.rules.diagnostics import Diagnostic, File
from muster.syntax.text import ColumnUnit, Text
from muster.wording import Page, quote, render
from muster_lsp.connection import CONTENT_MODIFIED, Connection, Declined, Json
from muster_lsp.workspace import Workspace

if TYPE_CHECKING:
    from lsprotocol import types

Handler = Callable[["Editor", Any], Any]
"""Answers a request, given its parameters."""

SEVERITIES = {"error": 1, "warning": 2, "hint": 3}
"""Also for messages. A hint goes as information, or no list of problems would show it."""
_RELATED = "textDocument.publishDiagnostics.relatedInformation"


class Position(Struct, gc=False, order=True):
    line: int
    character: int

    def moved(self, old: "Position", new: "Position") -> "Position":
        """Return where it is once the text that started at `old` starts at `new`."""
        shift = new.character - old.character if self.line == old.line else 0
        return Position(self.line + new.line - old.line, self.character + shift)


class Range(Struct, gc=False):
    start: Position
    end: Position

    def moved(self, old: Position, new: Position) -> "Range":
        return Range(self.start.moved(old, new), self.end.moved(old, new))


@dataclass
class Editor:
    connection: Connection
    workspace: Workspace
    capabilities: Json = field(default_factory=dict)
    process_id: int | None = None
    unit: ColumnUnit = "utf-16"
    edited: set[str] = field(default_factory=set)
    """The files that a job's answer has edits for."""

    def capability(self, path: str) -> Any:
        """Return a client capability by its dotted path, or None."""
        part: Any = self.capabilities
        for name in path.split("."):
            part = part.get(name) if isinstance(part, dict) else None
        return part

    @property
    def is_our_extension(self) -> bool:
        return bool(self.capability("experimental.musterFileChanges"))

    def tell(self, message: str, severity: str = "hint") -> None:
        params = {"type": SEVERITIES[severity], "message": message}
        self.connection.notify("window/showMessage", params)

    def located(self, params: Any) -> tuple[Context, int] | None:
        """Return the file that a request is about, and the cursor's offset in it."""
        context = self.workspace.context(params.text_document.uri)
        return (context, self.offset(context.reading.text, params.position)) if context else None

    def offset(self, text: Text, position: "types.Position | Position") -> int:
        return text.offset(position.line, position.character, self.unit)

    def span(self, text: Text, range_: "types.Range | Range") -> tuple[int, int]:
        start, end = self.offset(text, range_.start), self.offset(text, range_.end)
        return min(start, end), max(start, end)

    def position(self, text: Text, offset: int) -> Position:
        return Position(*text.position(offset, self.unit))

    def range(self, text: Text, start: int, end: int) -> Range:
        line, column, end_line, end_column = text.span(start, end, self.unit)
        return Range(Position(line, column), Position(end_line, end_column))

    def location(self, file: File, start: int, end: int) -> Json:
        return {"uri": self.workspace.uri_of(file.path), "range": self.range(file.text, start, end)}

    def diagnostic(self, file: File, diagnostic: Diagnostic) -> Json:
        sent: Json = {
            "range": self.range(file.text, diagnostic.start, diagnostic.end),
            "severity": SEVERITIES[diagnostic.severity],
            "source": "muster",
            "message": diagnostic.message,
            "code": diagnostic.rule.name,
        }
        for note in diagnostic.notes if diagnostic.notes and self.capability(_RELATED) else ():
            location = self.location(note.file or file, note.start, note.end)
            related = {"location": location, "message": note.message}
            sent.setdefault("relatedInformation", []).append(related)
        return sent


async def on_thread(job: Handler, editor: Editor, params: Any, pool: Executor | None = None) -> Any:
    """Run a job that takes long or runs git, on its own copy of the workspace."""
    frozen = replace(editor, workspace=editor.workspace.frozen(), edited=set())

    def run() -> Any:
        frozen.workspace.detach()
        return job(frozen, params)

    answer = await asyncio.get_running_loop().run_in_executor(pool, copy_context().run, run)
    for path in frozen.edited:
        if editor.workspace.version_of(path) != frozen.workspace.version_of(path):
            raise Declined(CONTENT_MODIFIED, f"{quote(shown(path))} has just changed; try again.")
    return answer


def markup(page: Page, formats: Sequence[str] | None) -> Json | str:
    """Render a page in a format that the client takes, or as a bare string if it names none."""
    markdown = "markdown" in (formats or ())
    value = render(page, markdown)
    return {"kind": "markdown" if markdown else "plaintext", "value": value} if formats else value
