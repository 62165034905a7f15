"""The light bulb: quick fixes for a stretch of text, and the safe fixes all at once."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Literal, NamedTuple

from muster.assist.bump import bump_fixes, move_lists_fixes
from muster.assist.context import Context
from muster.assist.repeat_edit import copy_fixes
from muster.check import Report
from muster.errors import ConstraintsFailed
from muster.fixes import fixes_for, patches_for, safe_fixes, safe_patch
from muster.project.army_rules import constraints_for
from muster.project.writing import Patch
from muster.reading.patching import text_edits
from muster.rules.catalogue.copies import COPIES_DIFFER
from muster.rules.diagnostics import ILLEGAL, Diagnostic
from muster.rules.feature_rules import VERSION_NOT_BUMPED
from muster.rules.fix import Fix
from muster.rules.lists.expectations import EXPECTATION
from muster.rules.lists.remedies import NO_REMEDY, remedies
from muster.wording import plural

ActionKind = Literal["quickfix", "source.fixAll"]

_MOST_FIXED_FAULTS = 50
_FEW_SELECTIONS = 100
"""Up to this size, seeking remedies is too quick to hold up the next keystroke."""


class Action(NamedTuple):
    title: str
    kind: ActionKind
    patches: Callable[[], list[Patch]]
    diagnostic: Diagnostic | None = None
    preferred: bool = False
    edits_other_files: bool = False
    """Whether it is a job whose patches are best made only once it is picked."""
    outcome: str = ""
    """What to tell the user afterwards."""
    fix: Fix | None = None


_Offer = tuple[Fix, Diagnostic | None, bool]
"""A fix, the fault that it is for, and whether it is that fault's likeliest."""


def actions(
    context: Context, start: int, end: int, wanted: Callable[[str], bool], asked: bool = True
) -> list[Action]:
    """Return what can be done between two offsets, the likeliest first.

    `asked` is False when the editor merely wonders whether to show its light bulb.
    """
    offers = _offers(context, start, end, asked) if wanted("quickfix") else ()
    found = list(_quick_fixes(context, offers))
    if wanted("source.fixAll") and (safe := safe_fixes(context.source)):
        title = f"Apply {plural(len(safe), 'safe fix', 'safe fixes')}"
        found.append(Action(title, "source.fixAll", lambda: [safe_patch(context.source, safe)]))
    return found


def _offers(context: Context, start: int, end: int, asked: bool) -> Iterator[_Offer]:
    report = context.checker.diagnose(context.source)
    here = [fault for fault in report.diagnostics if fault.start <= end and start <= fault.end]
    repeats = list(copy_fixes(context, start))
    for diagnostic in here[:_MOST_FIXED_FAULTS]:
        fixes = fixes_for(context.checker, context.source, report, diagnostic)
        if diagnostic.rule is VERSION_NOT_BUMPED:
            fixes = bump_fixes(context)
        elif diagnostic.rule is COPIES_DIFFER:
            # Its own fix would take back the edit that made this copy differ.
            fixes = repeats + fixes
        yield from ((fix, diagnostic, fix is fixes[0]) for fix in fixes)
    yield from ((fix, None, False) for fix in (*move_lists_fixes(context, start, end), *repeats))
    illegal = (fault for fault in here if fault.rule.family is ILLEGAL or fault.rule is EXPECTATION)
    if violation := next(illegal, None):
        yield from ((fix, violation, False) for fix in _remedies(context, report, asked))


def _remedies(context: Context, report: Report, asked: bool) -> list[Fix]:
    army, lookup = context.army, context.lookup
    if army is None or lookup is None or not report.loads or report.unchecked or report.is_legal:
        return []
    if not asked and sum(len(part.units) for part in army.detachments) > _FEW_SELECTIONS:
        return []
    try:
        found = remedies(army, lookup, constraints_for(context.linker, context.source))
    except ConstraintsFailed:
        return []  # Whoever loaded them reports it.
    # VS Code hides a disabled action, so this is one that only says why there are no others.
    advice = f"{NO_REMEDY} Mend its problems one at a time."
    return found or [Fix(NO_REMEDY.rstrip("."), [], outcome=advice)]


def _quick_fixes(context: Context, offers: Iterable[_Offer]) -> Iterator[Action]:
    """Keep the first of the offers that make the same change, whatever their words."""
    changes: list[object] = []
    for fix, fault, preferred in offers:
        is_job = bool(fix.elsewhere or (fix.outcome and fix.edits))
        edits = fix.edits if is_job else text_edits(context.reading, fix.edits, fault)
        if (edits, fix.elsewhere) not in changes:
            changes.append((edits, fix.elsewhere))
            patches = partial(patches_for, context.linker, context.source, fix, fault)
            yield Action(fix.title, "quickfix", patches, fault, preferred, is_job, fix.outcome, fix)
