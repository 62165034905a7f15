"""The quick fixes that bump a version, and that move the lists after a bump by hand."""

from muster.assist.context import Context
from muster.rules.fix import Fix
from muster.versions.bump import Bump, plan_bump, version_due

_HOW_TO_MOVE = "It stays legal; to move it, use the quick fix on the new version."


def bump_fixes(context: Context) -> list[Fix]:
    """Return the fixes for a catalogue that has changed and kept its version."""
    source, baseline = context.source, context.checker.baseline_of(context.source)
    if not source.loads or source.path in context.linker.published_copies:
        return []
    version = version_due(context.linker, source, baseline, on_hint=True)
    bump = plan_bump(context.linker, source, version, baseline)
    if not bump.moved:
        return [bump.fix()]
    kept = [(army, _HOW_TO_MOVE) for army in bump.moved]
    return [bump.fix(), Bump(source, version, left=[*kept, *bump.left]).fix()]


def move_lists_fixes(context: Context, start: int, end: int) -> list[Fix]:
    """Offer to move the lists that stay legal, on a catalogue's version or a list's old one."""
    catalogue = context.catalogue
    if catalogue is None or not (catalogue.loads and context.source.loads):
        return []
    version, is_copy = catalogue.identity.version, catalogue.path in context.linker.published_copies
    if is_copy or (context.army and context.army.catalogue_version == version):
        return []
    key = "catalogue_version" if context.army else "version"
    place = context.reading.locator.place((key,))
    if end < place[0] or start > place[1]:
        return []
    baseline = context.checker.baseline_of(catalogue)
    if version_due(context.linker, catalogue, baseline, on_hint=False) != version:
        return []  # The warning's own fix moves them, to the version that is due.
    bump = plan_bump(context.linker, catalogue, version, baseline)
    # A list's own fix is enough where it is the only one.
    return [bump.fix()] if any(army is not context.source for army in bump.moved) else []
