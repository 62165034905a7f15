"""What the output formats are given: plain data, with lines and columns counted from 1."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from muster.check import Checker, Report
from muster.fixes import safe_fixes
from muster.model.fields import Record
from muster.project.paths import shown
from muster.project.source import Source
from muster.reading.document import BYTE_ORDER_MARK
from muster.reading.kinds import Kind
from muster.reading.reading import site_of
from muster.rules.army_rules.faults import BrokenRules
from muster.rules.diagnostics import Diagnostic, File, Severity
from muster.rules.feature_rules import TABLE_UNMATCHED, UNKNOWN_DOCUMENT
from muster.rules.json_text import ENCODING
from muster.syntax.text import Text

_CONTEXT = 100
_NOT_OURS = Diagnostic(
    UNKNOWN_DOCUMENT,
    'This is neither a catalogue (it would have "detachment_types") '
    'nor a list (it would have "catalogue_version").',
    0,
    0,
)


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
    fixable: bool = False
    owners: tuple[str, ...] = ()
    """The codes of the records around the token, which tell it from an identical one elsewhere."""


class FileResult(Struct, gc=False):
    path: str
    kind: Kind | Literal["table"] | None
    points: int | None
    messages: list[Message]
    lacks_baseline: bool = False
    unreadable: str | None = None


def _span(text: Text, start: int, end: int) -> Span:
    line, column, end_line, end_column = text.span(start, end)
    return Span(line + 1, column + 1, end_line + 1, end_column + 1)


def _excerpt(content: str, start: int, end: int, column: int) -> tuple[str, str, str]:
    before = content[start - min(column - 1, _CONTEXT) : start]
    rest = content[start : start + 2 * _CONTEXT].partition("\n")[0].partition("\r")[0]
    length = min(end - start, len(rest))
    after = "" if length > _CONTEXT else rest[length : length + _CONTEXT]
    return before, rest[: min(length, _CONTEXT)], after


def check_file(checker: Checker, source: Source, with_owners: bool = False) -> FileResult:
    kind = source.reading.kind
    if source.unreadable:
        return FileResult(shown(source.path), None, None, [], unreadable=source.unreadable)
    if kind is None and source.path not in checker.emptied:
        return result_of(source, Report([_NOT_OURS]))
    result = result_of(source, checker.diagnose(source), with_owners)
    result.kind = kind or checker.emptied[source.path]
    if catalogue := source.loaded_catalogue:
        baseline = checker.baseline_of(source)
        result.lacks_baseline = baseline is None or baseline.is_unreadable_for(catalogue.version)
    return result


def result_of(source: Source, report: Report, with_owners: bool = False) -> FileResult:
    # A mistake in data is reported like any other, while Python that fails stops the run.
    if report.unchecked is not None and not isinstance(report.unchecked, BrokenRules):
        raise report.unchecked
    path, fixable, messages = shown(source.path), _safely_fixable(source), []
    for fault in report.diagnostics:
        message = message_of(source, path, fault)
        message.fixable = fault.start in fixable and fault.rule.has_safe_fix
        message.fixable |= fault.rule is ENCODING and source.encoding_fault is BYTE_ORDER_MARK
        message.owners = _owners(source, fault) if with_owners else ()
        messages.append(message)
    points = report.costing.total if report.costing else None
    return FileResult(path, source.reading.kind, points, messages)


def _safely_fixable(source: Source) -> set[int]:
    """Return where each fault starts that `--fix` would mend."""
    if not (source.reading.faults and source.writable_back):
        return set()
    return {fault.start for fault, _ in safe_fixes(source)}


def message_of(file: File, path: str, fault: Diagnostic) -> Message:
    """`path` is the file's, as it is shown."""
    related = []
    for note in fault.notes:
        span = _span((note.file or file).text, note.start, note.end)
        related.append(Related(shown(note.file.path) if note.file else path, span, note.message))
    span = _span(file.text, fault.start, fault.end)
    excerpt = _excerpt(file.text.content, fault.start, fault.end, span.column)
    return Message(fault.rule.name, fault.severity, fault.message, span, related, excerpt)


def _owners(source: Source, fault: Diagnostic) -> tuple[str, ...]:
    if source.reading.model is None:
        return ()
    site = site_of(source.reading, fault)
    records = (site.at(site.path[:depth]) for depth in range(1, len(site.path) + 1))
    return tuple(
        str(getattr(record, key, None) or "")
        for record in records
        if isinstance(record, Record)
        for key in ("code", "unit", "category", "type")
    )


def count(results: list[FileResult], severity: Severity) -> int:
    return sum(entry.severity == severity for result in results for entry in result.messages)


def exit_status(results: list[FileResult], strict: bool) -> int:
    return int(count(results, "error") > 0 or (strict and count(results, "warning") > 0))


def table_results(verdicts: Iterable[tuple[File, list[Diagnostic]]]) -> list[FileResult]:
    """A table may serve several projects, and a row need only match in one of them."""
    by_path: dict[str, dict[tuple[int, str | None], Message]] = {}
    for file, faults in verdicts:
        name, found = shown(file.path), {}
        for fault in faults:
            why = None if fault.rule is TABLE_UNMATCHED else fault.message
            found[fault.start, why] = message_of(file, name, fault)
        earlier = by_path.get(name, found)
        by_path[name] = {
            key: message
            for key, message in (earlier | found).items()
            if key[1] is not None or (key in earlier and key in found)
        }
    return [FileResult(name, "table", None, [*found.values()]) for name, found in by_path.items()]
