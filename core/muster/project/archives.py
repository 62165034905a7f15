"""Telling a catalogue from the old copies of it that are kept beside it."""

import os
import re

from muster.project.linking import Linker
from muster.project.paths import is_within
from muster.project.source import Source

_ARCHIVE = re.compile(r"(?<![a-z])archiv(e[sd]?)?(?![a-z])", re.IGNORECASE)


def is_archived(linker: Linker, catalogue: Source) -> bool:
    """Whether it is published, in an archive, or in a folder below another of its code."""
    project, folder = linker.project, os.path.dirname(catalogue.path)
    if catalogue.path in linker.published_copies:
        return True
    if _ARCHIVE.search(os.path.dirname(project.name_of(catalogue))):
        return True
    others = filter(project.is_listed, project.members("catalogue", catalogue.identity.code))
    folders = {os.path.dirname(one.path) for one in others} - {folder}
    return any(is_within(folder, above) for above in folders)
