"""`muster check --fix`."""

from typing import TextIO

from muster.analysis.fixes import safe_fixes, safe_patch
from muster.cli.targets import Targets
from muster.errors import CannotCheck
from muster.project.paths import shown
from muster.project.source import Source
from muster.project.writing import write_patches
from muster.wording.words import printable


def fix_files(targets: Targets, log: TextIO) -> list[str]:
    """Apply the safe fixes and say what they changed. Returns what couldn't be written."""
    failures: list[str] = []
    for project, sources in targets.sources.items():
        for path, source in sources.items():
            name, unfinished = printable(shown(path)), True
            while unfinished:
                try:
                    changes = _fix(source)
                except CannotCheck as error:
                    failures += error.args
                    changes = []
                log.write("".join(f"Fixed {name}:{change}.\n" for change in changes))
                # The reader stops after thousands of faults, so more may lie beyond them.
                unfinished = bool(changes) and source.reading.stopped_early
                source = sources[path] = Source(path, source.stamp)
            project.add(source)
    return failures


def _fix(source: Source) -> list[str]:
    if source.identity.kind is None or source.reading.kind is None or not source.writable_back:
        return []
    fixes = safe_fixes(source)
    changes = ["1:1: remove the byte-order mark"] if source.encoding_fault else []
    for fault, fix in fixes:
        line, column = source.text.position(fault.start)
        changes.append(f"{line + 1}:{column + 1}: {fix.title[0].lower()}{fix.title[1:]}")
    if changes:
        write_patches([safe_patch(source, fixes)])
    return changes
