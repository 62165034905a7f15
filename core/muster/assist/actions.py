"""What can be done about a stretch of text: quick fixes, and the safe fixes all at once."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, NamedTuple

from muster.assist.bump import move_lists_fixes
from muster.assist.context import Context
from muster.assist.copies import copy_fixes
from muster.check import Report
from muster.errors import ConstraintsFailed
from muster.fixes import fixes_for, patches_for, safe_fixes, safe_patch
from muster.project.writing import Patch
from muster.rules.diagnostics import ILLEGAL, Diagnostic
from muster.rules.fix import Fix
from muster.rules.lists.remedies import remedies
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


def actions(
    context: Context, start: int, end: int, wanted: Callable[[str], bool], asked: bool = True
) -> list[Action]:
    """`asked` is False when the editor merely wonders whether to show its light bulb."""
    found = list(_quick_fixes(context, start, end, asked)) if wanted("quickfix") else []
    if wanted("source.fixAll") and (safe := safe_fixes(context.source)):
        title = f"Apply {plural(len(safe), 'safe fix', 'safe fixes')}"
        found.append(Action(title, "source.fixAll", lambda: [safe_patch(context.source, safe)]))
    return found


def _quick_fixes(context: Context, start: int, end: int, asked: bool) -> Iterator[Action]:
    report = context.checker.diagnose(context.source)
    here = [one for one in report.diagnostics if one.start <= end and start <= one.end]
    for diagnostic in here[:_MOST_FIXED_FAULTS]:
        fixes = fixes_for(context.checker, context.source, report, diagnostic)
        for index, fix in enumerate(fixes):
            yield _quick_fix(context, fix, diagnostic, preferred=index == 0)
    for fix in [*move_lists_fixes(context, start, end), *copy_fixes(context, start, end)]:
        yield _quick_fix(context, fix, None, preferred=False)
    violation = next((one for one in here if one.rule.family is ILLEGAL), None)
    if violation is not None:
        for fix in _remedies(context, report, asked):
            yield _quick_fix(context, fix, violation, preferred=False)


def _remedies(context: Context, report: Report, asked: bool) -> list[Fix]:
    army, lookup = context.army, context.lookup
    if army is None or lookup is None or not report.loads or report.unchecked:
        return []
    if not asked and sum(len(one.units) for one in army.detachments) > _FEW_SELECTIONS:
        return []
    try:
        return remedies(army, lookup, context.checker.constraints)
    except ConstraintsFailed:
        return []  # Whoever loaded them reports it.


def _quick_fix(
    context: Context, fix: Fix, diagnostic: Diagnostic | None, preferred: bool
) -> Action:
    patches = partial(patches_for, context.project, context.source, fix, diagnostic)
    return Action(fix.title, "quickfix", patches, diagnostic, preferred, bool(fix.elsewhere))
