"""Bumping a version from the editor, and moving the lists after a bump by hand."""

from muster.assist.context import Context
from muster.rules.fix import Fix
from muster.versions.bump import Bump, plan_bump, version_due
from muster.wording import plural, quote

_MOST_NAMED = 3


def bump_version(context: Context) -> tuple[Bump, str]:
    """What to do for the file's catalogue, and what to tell the user."""
    source, checker = context.required_catalogue, context.checker
    baseline = checker.baseline_of(source)
    version = version_due(context.linker, source, baseline, on_hint=True)
    bump = plan_bump(context.linker, source, version, checker.constraints)
    if bump.is_new_version:
        news = [f"The version is now {quote(version)}."]
    elif reason := baseline.hidden(version) if baseline else None:
        news = [reason]
    else:
        news = [f"The version stays {quote(version)}: no other content is known to have had it."]
    if bump.moved:
        news.append(f"Moved {plural(len(bump.moved), 'list')} to it.")
    for army, why in bump.left[:_MOST_NAMED]:
        news.append(f"Not moved: {quote(context.project.name_of(army))}. {why}")
    if (more := len(bump.left) - _MOST_NAMED) > 0:
        news.append(f"{plural(more, 'other list')} didn't move either.")
    return bump, " ".join(news)


def move_lists_fixes(context: Context, start: int, end: int) -> list[Fix]:
    """On a catalogue's version, or a list's outdated one: move all the lists that stay legal."""
    catalogue = context.catalogue
    if catalogue is None or not (catalogue.loads and context.source.loads):
        return []
    version = catalogue.identity.version
    if context.army and context.army.catalogue_version == version:
        return []
    key = "catalogue_version" if context.army else "version"
    place = context.reading.locator.place((key,))
    if end < place[0] or start > place[1]:
        return []
    baseline = context.checker.baseline_of(catalogue)
    if version_due(context.linker, catalogue, baseline, on_hint=False) != version:
        return []  # The warning's own fix moves them, to the version that is due.
    bump = plan_bump(context.linker, catalogue, version, context.checker.constraints)
    # A list's own fix is enough where it is the only one.
    return [bump.fix()] if any(one is not context.source for one in bump.moved) else []
