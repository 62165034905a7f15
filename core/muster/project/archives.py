"""Telling a catalogue from the old copies of it that are kept beside it."""

import os
import re
from collections.abc import Container

from muster.project.linking import Linker
from muster.project.paths import is_within
from muster.project.source import Source
from muster.wording.words import plural

_YEAR_OR_VERSION = r"(?:[\W\d_]|v(?=\d))*"
_ARCHIVE = re.compile(f"{_YEAR_OR_VERSION}archiv(?:e[sd]?)?{_YEAR_OR_VERSION}", re.IGNORECASE)


def is_archived(linker: Linker, catalogue: Source) -> bool:
    """Whether it is published, in an archive, or in a folder below another of its code."""
    project, folder = linker.project, os.path.dirname(catalogue.path)
    if catalogue.path in linker.published_copies:
        return True
    if any(map(_ARCHIVE.fullmatch, project.name_of(catalogue).split("/")[:-1])):
        return True
    others = filter(project.is_listed, project.members("catalogue", catalogue.identity.code))
    folders = {os.path.dirname(one.path) for one in others} - {folder}
    return any(is_within(folder, above) for above in folders)


def without_archived(
    found: list[tuple[Linker, Source]], named: Container[str] = ()
) -> tuple[list[tuple[Linker, Source]], list[str]]:
    """Archived copies stay only if named, or if they are all there is. With a note on the rest."""
    current = [one for one in found if one[1].path in named or not is_archived(*one)] or found
    left_out = len(found) - len(current)
    return current, [f"Left out {plural(left_out, 'archived catalogue')}."] if left_out else []
