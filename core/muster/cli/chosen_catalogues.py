"""`--catalogue`: the catalogues that lists are held to, whatever their own projects have."""

import os
from collections.abc import Iterator, Sequence

from muster.cli.targets import Targets, catalogue_file, existing_path, find_targets
from muster.errors import CannotCheck
from muster.project.paths import is_within, relative
from muster.project.source import Source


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
    """Its catalogues, without those in an archive or in a folder below another of their code."""
    found = list(_catalogues_in(folder))
    if not found:
        raise CannotCheck(f"Found no catalogue in {argument}.")
    folders: dict[str, set[str]] = {}
    for source in found:
        folders.setdefault(source.identity.code, set()).add(os.path.dirname(source.path))
    return [
        source
        for source in found
        if not any(
            is_within(source.path, above)
            for above in folders[source.identity.code] - {os.path.dirname(source.path)}
        )
    ]


def _catalogues_in(folder: str) -> Iterator[Source]:
    for project, sources in find_targets([folder]).sources.items():
        base = project.config.base and os.path.abspath(
            os.path.join(project.root, project.config.base)
        )
        for path, source in sources.items():
            archived = "archiv" in os.path.dirname(relative(path, folder)).lower()
            published = base and is_within(path, base) and not is_within(folder, base)
            if source.identity.kind == "catalogue" and not (archived or published):
                yield source
