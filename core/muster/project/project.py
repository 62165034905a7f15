"""The files under one root, and which catalogue each list takes."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from muster.model.catalogue import Catalogue
from muster.project.config import Config
from muster.project.discovery import Discovery
from muster.project.paths import relative
from muster.project.source import Buffer, Source
from muster.reading.kinds import Kind
from muster.rules.finding import Finding
from muster.wording.words import closest, did_you_mean, listing, quote


class Link(NamedTuple):
    """A list's catalogue, or why it has none. Both are None while the list's code is unread."""

    catalogue: Source | None = None
    failure: Finding | None = None


class Project:
    def __init__(self, root: str, config: Config) -> None:
        self.root = root
        self.config = config
        self.discovery: Discovery | None = None
        """None until the files have been found, before which no list can be linked."""
        self.forced_catalogue: Source | None = None
        self.neighbours: Callable[[], Iterable[Project]] = tuple
        """Projects to take a catalogue from when this one has none: for unsaved files."""
        self.published_copies: set[str] = set()
        """The files that `base` names, which are there to be compared with."""
        self.saved: dict[str, Source] = {}
        self.buffers: dict[str, Buffer] = {}
        self._large = False
        self._index: dict[tuple[Kind | None, str], list[Source]] | None = None

    def take(self, discovery: Discovery, sources: Iterable[Source]) -> None:
        """Install a discovery, with the sources for the files that are new or changed in it."""
        self.discovery = discovery
        self._large = discovery.is_large
        self.saved = {path: one for path, one in self.saved.items() if path in discovery.files}
        self.add(*sources)

    def add(self, *sources: Source) -> None:
        self.saved.update((source.path, source) for source in sources)
        self._index = None

    def sources(self) -> list[Source]:
        return list((self.saved | self.buffers).values())

    def name_of(self, source: Source) -> str:
        return relative(source.path, self.root) if os.path.isabs(source.path) else source.path

    def is_listed(self, source: Source) -> bool:
        """Whether the walk found it, unlike an ignored copy that somebody opened or named."""
        return self.discovery is not None and source.path in self.discovery.files

    def twins(self, catalogue: Source) -> list[Source]:
        """The project's catalogues with this one's code and version, itself included."""
        found = (
            one
            for one in self.members("catalogue", catalogue.identity.code)
            if one.identity == catalogue.identity
            and self.is_listed(one)
            and one.path not in self.published_copies
        )
        return sorted(found, key=lambda one: one.path)

    def members(self, kind: Kind, code: str) -> list[Source]:
        """The catalogues with a code, or the lists that ask for it."""
        if self._index is None:
            self._index = {}
            for source in self.saved.values():
                self._index.setdefault(source.identity[:2], []).append(source)
        found = [one for one in self._index.get((kind, code), ()) if one.path not in self.buffers]
        return found + [one for one in self.buffers.values() if one.identity[:2] == (kind, code)]

    def release_if_large(self, code: str) -> None:
        """In a large project, let go of a catalogue and its lists unless one of them is open."""
        if self._large and all(one.identity.code != code for one in self.buffers.values()):
            for source in self.members("catalogue", code) + self.members("list", code):
                source.release()

    def catalogues(self) -> Iterator[Source]:
        for project in [self, *self.neighbours()]:
            yield from (one for one in project.sources() if one.identity.kind == "catalogue")

    def read_catalogues(self) -> Iterator[tuple[Source, Catalogue]]:
        """Each of the project's own with a readable code. A large project's are let go in turn."""
        for source in self.sources():
            model = source.reading.model if source.identity.kind == "catalogue" else None
            if isinstance(model, Catalogue) and model.code:
                yield source, model
                self.release_if_large(model.code)

    def lists_of(self, catalogue: Source) -> list[Source]:
        lists = self.members("list", catalogue.identity.code)
        return [one for one in lists if self.link(one).catalogue is catalogue]

    def link(self, army: Source) -> Link:
        _, code, version = army.identity
        if self.forced_catalogue is not None:
            return Link(self.forced_catalogue)
        if not code or self.discovery is None:
            return Link()
        found = self.members("catalogue", code)
        found = found or [
            one for other in self.neighbours() for one in other.members("catalogue", code)
        ]
        if len(found) > 1:
            found = _best(found, self.is_listed)
            found = _best(found, lambda one: _shared_folders(one.path, army.path))
            # A version that is being retyped may well be the list's.
            found = _best(found, lambda one: one.identity.version in (version, ""))
            found = _best(found, lambda one: one.path not in self.published_copies)
            found.sort(key=lambda one: one.path)
        if not found:
            return Link(failure=self._unknown(code))
        if any(one.reading.model != found[0].reading.model for one in found[1:]):
            if any(not one.reading.loads and not one.refused for one in found):
                return Link()
            names = listing(quote(self.name_of(one)) for one in found[:4])
            message = f"{names} differ, and each could be the catalogue {quote(code)}."
            return Link(failure=Finding("ambiguous-catalogue", message, path=("catalogue",)))
        return Link(found[0])

    def _unknown(self, code: str) -> Finding:
        codes = {one.identity.code: one for one in self.catalogues()}
        nameless = codes.pop("", None)
        near = closest(code, sorted(codes))
        message = f"This project has no catalogue {quote(code)}{did_you_mean(near)}"
        if near is None and nameless is not None:
            message = (
                f"{message[:-1]}, though the code of {quote(self.name_of(nameless))} is unreadable."
            )
        return Finding("unknown-catalogue", message, path=("catalogue",), suggestion=near)


def _best(sources: list[Source], merit: Callable[[Source], int]) -> list[Source]:
    highest = max(map(merit, sources))
    return [source for source in sources if merit(source) == highest]


def _shared_folders(one: str, other: str) -> int:
    same = map(str.__eq__, one.split(os.sep)[:-1], other.split(os.sep)[:-1])
    return len(list(takewhile(bool, same)))
