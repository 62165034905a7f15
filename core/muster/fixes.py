"""A fault's fixes as patches, and the safe ones of `--fix` and `source.fixAll`."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from muster.check import Checker, Report, lookup_of
from muster.model.catalogue import Catalogue
from muster.project.linking import Linker
from muster.project.source import Buffer, Source
from muster.project.writing import Patch
from muster.reading.patching import text_edits
from muster.reading.reading import site_of
from muster.rules.diagnostics import Diagnostic
from muster.rules.fix import Fix


def fixes_for(checker: Checker, source: Source, report: Report, fault: Diagnostic) -> list[Fix]:
    """Return a fault's fixes, the likeliest first."""
    if fault.fixes is None:
        return []
    lookup = lookup_of(report.catalogue or source)
    catalogues, earlier = checker.linker.read_catalogues, partial(checker.earlier, source)
    site = site_of(source.reading, fault, lookup, catalogues, earlier)
    return list(fault.fixes(replace(site, history=partial(history, checker, source))))


def history(checker: Checker, source: Source) -> Iterator[Catalogue]:
    """Yield a catalogue as it was last saved, and then as it was at the baseline."""
    if isinstance(source, Buffer) and source.saved_catalogue:
        yield source.saved_catalogue[1]
    if earlier := checker.earlier(source):
        yield earlier


def patches_for(linker: Linker, source: Source, fix: Fix, fault: Diagnostic | None) -> list[Patch]:
    patches = [Patch.of(source, fix.edits, fault)] if fix.edits else []
    for path, edits in fix.elsewhere.items():
        other = linker.source_at(path)
        assert other is not None
        patches.append(Patch.of(other, edits))
    return patches


def safe_fixes(source: Source) -> list[tuple[Diagnostic, Fix]]:
    """Return the fixes that can't change what the author meant."""
    reading, found = source.reading, []
    for fault in reading.faults if reading.is_certain else ():
        if fault.rule.has_safe_fix and fault.fixes is not None:
            first = next(iter(fault.fixes(site_of(reading, fault))), None)
            if first is not None and first.safe:
                found.append((fault, first))
    return found


def safe_patch(source: Source, fixes: list[tuple[Diagnostic, Fix]]) -> Patch:
    edits = [edit for fault, fix in fixes for edit in text_edits(source.reading, fix.edits, fault)]
    return Patch(source, edits, removes_bom=True)
