"""The faults of tables' rows, over all the projects of a run."""

from collections.abc import Iterable

from muster.analysis.check import Diagnostic
from muster.cli.results import FileResult, message_of
from muster.project.paths import shown
from muster.rules.fault import File
from muster.rules.tables import TABLE_UNMATCHED


def table_results(verdicts: Iterable[tuple[File, list[Diagnostic]]]) -> list[FileResult]:
    """A table may serve several projects, and a row need only match in one of them."""
    by_path: dict[str, list[tuple[File, list[Diagnostic]]]] = {}
    for file, diagnostics in verdicts:
        by_path.setdefault(file.path, []).append((file, diagnostics))
    results = []
    for path, each in by_path.items():
        name = shown(path)
        unmatched = set.intersection(*(_unmatched_rows(found) for _, found in each))
        messages = {
            (one.fault.start, one.fault.rule is TABLE_UNMATCHED or one.fault.message): message_of(
                file, name, one
            )
            for file, found in each
            for one in found
            if one.fault.rule is not TABLE_UNMATCHED or one.fault.start in unmatched
        }
        results.append(FileResult(name, "table", None, list(messages.values())))
    return results


def _unmatched_rows(diagnostics: list[Diagnostic]) -> set[int]:
    return {one.fault.start for one in diagnostics if one.fault.rule is TABLE_UNMATCHED}
