"""`muster check --fix`."""

from typing import TextIO

from muster.assist.safe_fixes import describe, replacement_edit, safely_fixable
from muster.cli.targets import Targets
from muster.project.paths import shown, write_atomically
from muster.project.source import Source
from muster.syntax.text import apply_edits
from muster.wording.words import printable


def fix_files(targets: Targets, log: TextIO) -> list[str]:
    """Apply the safe fixes and say what they changed. Returns what couldn't be written."""
    failures = []
    for project, sources in targets.sources.items():
        for path, source in sources.items():
            name = printable(shown(path))
            try:
                changes = _fix(source)
            except OSError as error:
                failures.append(f"Can't write {name}: {error.strerror}.")
                continue
            if changes:
                log.write("".join(f"Fixed {name}:{change}.\n" for change in changes))
                sources[path] = Source(path, source.stamp)
                project.add(sources[path])
            source.release()
    return failures


def _fix(source: Source) -> list[str]:
    reading, fault = source.reading, source.encoding_fault
    if reading.kind is None or not source.writable_back:
        return []
    problems, text = safely_fixable(reading), reading.text
    changes = ["1:1: remove the byte-order mark"] if fault else []
    for problem in problems:
        line, column = text.position(problem.start)
        action = describe(problem, text.content)
        changes.append(f"{line + 1}:{column + 1}: {action[0].lower()}{action[1:]}")
    if changes:
        fixed = apply_edits(text.content, list(map(replacement_edit, problems)))
        write_atomically(source.path, fixed.encode())
    return changes
