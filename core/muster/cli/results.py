"""What the output formats are given: plain data, with lines and columns counted from 1."""

from msgspec import Struct

from muster.analysis.check import Report
from muster.project.paths import shown
from muster.project.source import Source
from muster.reading.kinds import Kind
from muster.rules.table import Severity
from muster.syntax.text import Text

_CONTEXT = 100


class Span(Struct, gc=False):
    line: int
    column: int
    end_line: int
    end_column: int


class Related(Struct, gc=False):
    path: str
    span: Span
    message: str


class Message(Struct, gc=False):
    rule: str
    severity: Severity
    message: str
    span: Span
    related: list[Related]
    excerpt: tuple[str, str, str]
    """The token, between enough of its line on either side."""
    fixable: bool


class FileResult(Struct, gc=False):
    path: str
    kind: Kind | None
    points: int | None
    messages: list[Message]
    lacks_baseline: bool = False
    unreadable: str | None = None
    misjudged: bool = False
    """The file isn't what its first lines suggested, so any result may be wrong."""


def _span(text: Text, start: int, end: int) -> Span:
    (line, column), (end_line, end_column) = text.position(start), text.position(end)
    return Span(line + 1, column + 1, end_line + 1, end_column + 1)


def _excerpt(text: Text, start: int, end: int, span: Span) -> tuple[str, str, str]:
    first, last = text.line_span(span.line - 1)
    end = max(start, min(end, last))
    if end - start > _CONTEXT:
        end = last = start + _CONTEXT
    content = text.content
    before = content[max(first, start - _CONTEXT) : start]
    return before, content[start:end], content[end : min(last, end + _CONTEXT)]


def result_of(source: Source, report: Report) -> FileResult:
    text = source.reading.text
    entries = []
    for severity, problem in report.diagnostics:
        related = []
        for note in problem.notes:
            other = report.file_of(note, source)
            span = _span(other.reading.text, note.start, note.end)
            related.append(Related(shown(other.path), span, note.message))
        span = _span(text, problem.start, problem.end)
        excerpt = _excerpt(text, problem.start, problem.end, span)
        fixable = problem.safe and source.writable_back
        entries.append(
            Message(problem.rule, severity, problem.message, span, related, excerpt, fixable)
        )
    points = report.costing.total if report.costing else None
    return FileResult(shown(source.path), source.reading.kind, points, entries)


def count(results: list[FileResult], severity: Severity) -> int:
    return sum(entry.severity == severity for result in results for entry in result.messages)


def exit_status(results: list[FileResult], strict: bool) -> int:
    return int(count(results, "error") > 0 or (strict and count(results, "warning") > 0))
