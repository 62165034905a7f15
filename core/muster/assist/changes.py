"""The change report for a catalogue as it is in the editor."""

import os
from collections.abc import Callable

from muster.assist.context import Context
from muster.errors import CannotCheck, Refused
from muster.versions.history import Wanted
from muster.versions.published import Published, catalogue_codes
from muster.versions.report import loaded_lists, report_changes
from muster.versions.report_page import report_page
from muster.wording.markup import Page


def change_reporter(context: Context) -> Callable[[], Page]:
    """The result runs git and touches no buffer, so it can be called on another thread."""
    project, source = context.project, context.required_catalogue
    catalogue, name = source.loaded_catalogue, project.name_of(source)
    if catalogue is None:
        raise Refused("The catalogue has errors, so mend those first.")
    if not os.path.isabs(source.path):
        raise Refused("The catalogue has never been saved, so there is nothing to compare with.")
    lists = loaded_lists((project.name_of(one), one) for one in context.linker.lists_of(source))
    wanted, present = Wanted(source.path, catalogue.code, None), catalogue_codes(project)
    baseline = context.checker.baseline_of(source)
    first_sight = baseline.snapshots[:1] if baseline else ()

    def report() -> Page:
        try:
            since, earlier = Published(project).earlier(wanted, present)
        except CannotCheck:
            if not first_sight or first_sight[0].comparison is None:
                raise
            since, earlier = first_sight[0].label, iter([first_sight[0].comparison.old])
        return report_page([report_changes(name, catalogue, since, earlier, lists)])

    return report
