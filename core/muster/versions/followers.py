"""The lists that a new version of a catalogue concerns."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from muster.project.linking import Linker
from muster.project.paths import relative
from muster.project.source import Source


class Follower(NamedTuple):
    source: Source
    stays_on: Source | None
    """Another file with the catalogue's code that the list takes, such as an archived copy."""


def followers(linker: Linker, catalogue: Source) -> Iterator[Follower]:
    _, code, version = catalogue.identity
    for army in sorted(linker.project.members("list", code), key=lambda one: one.path):
        taken = linker.link(army).catalogue
        if taken is None:
            # Until its version changes, a catalogue can't be told from a copy of how it was.
            if army.identity.version == version:
                yield Follower(army, None)
        elif taken is catalogue:
            yield Follower(army, None)
        else:
            is_nearer = _folders_up(army, taken) < _folders_up(army, catalogue)
            is_only_base = taken.path in linker.published_copies and not is_nearer
            yield Follower(army, None if is_only_base else taken)


def _folders_up(army: Source, catalogue: Source) -> int:
    return relative(catalogue.path, os.path.dirname(army.path)).split("/").count("..")
