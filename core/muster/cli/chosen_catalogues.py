"""`--catalogue`: the catalogues that lists are held to, whatever their own projects have."""

import os
import sys
from collections.abc import Sequence

from muster.cli.targets import Targets, catalogue_file, existing_path, find_targets
from muster.errors import CannotCheck
from muster.project.archives import without_archived
from muster.project.linking import Linker
from muster.project.source import Source
from muster.versions.published import Published


def chosen_catalogues(arguments: Sequence[str], targets: Targets) -> Source | list[Source] | None:
    """A single file serves every list. Of several, each list takes the one with its code."""
    files, in_folders = [], []
    for argument in arguments:
        path = existing_path(argument)
        if os.path.isdir(path):
            in_folders += _current_in(path, argument)
        else:
            known = (sources[path] for sources in targets.sources.values() if path in sources)
            files.append(catalogue_file(next(known, None) or Source(path), argument))
    if len(arguments) == len(files) == 1:
        return files[0]
    named = {source.identity.code for source in files}
    return files + [one for one in in_folders if one.identity.code not in named] or None


def _current_in(folder: str, argument: str) -> list[Source]:
    found = []
    for project, sources in find_targets([folder]).sources.items():
        linker = Linker(project, Published(project).copies)
        found += [(linker, one) for one in sources.values() if one.identity.kind == "catalogue"]
    if not found:
        raise CannotCheck(f"Found no catalogue in {argument}.")
    current, notes = without_archived(found)
    for note in notes:
        print(note, file=sys.stderr)
    return [source for _, source in current]
