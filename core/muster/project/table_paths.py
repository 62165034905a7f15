"""The files that `tables` in muster.toml names."""

import os

from muster.errors import CannotCheck
from muster.project.discovery import TABLE_ENDINGS
from muster.project.paths import CONFIG_NAME, relative
from muster.project.project import Project
from muster.wording.words import listing, quote


def configured_tables(project: Project) -> list[str]:
    """Raises `CannotCheck` for an entry that names none, which would otherwise check nothing."""
    paths: list[str] = []
    for entry, matches in project.config.tables.items():
        path = os.path.normpath(os.path.join(project.root, entry.replace("\\", "/")))
        if os.path.isfile(path) and path.lower().endswith(TABLE_ENDINGS):
            found = [path]
        else:
            walked = project.discovery.tables if project.discovery else ()
            found = sorted(one for one in walked if matches(relative(one, project.root)))
        if not found:
            raise CannotCheck(
                f'{os.path.join(project.root, CONFIG_NAME)}: "tables" has {quote(entry)}, '
                f"which matches no {listing(TABLE_ENDINGS, 'or')} file."
            )
        paths += found
    return list(dict.fromkeys(paths))
