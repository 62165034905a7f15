"""Which catalogue each list takes, and which catalogues are only archived copies."""

import os
import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from muster.model.catalogue import Catalogue
from muster.project.paths import is_within, relative
from muster.project.project import Project
from muster.project.source import Buffer, Source
from muster.rules.codes import meant_code
from muster.rules.diagnostics import Finding
from muster.rules.feature_rules import AMBIGUOUS_CATALOGUE, UNKNOWN_CATALOGUE
from muster.rules.fix import Fix, Site, setting
from muster.rules.lists.own_constraints import Constraint
from muster.wording import closest, did_you_mean, listing, plural, quote

_BY_PATH = attrgetter("path")

OwnConstraints = Sequence[Constraint | Source]
"""What `--constraints` gives: constraints in Python, or a file of army rules."""


class Link(NamedTuple):
    """A list's catalogue, or why it has none. Both are None while the list's code is unread."""

    catalogue: Source | None = None
    failure: Finding | None = None


class Linker:
    def __init__(
        self,
        project: Project,
        published_copies: Collection[str] = (),
        spare: Callable[[], Iterable[Source]] = tuple,
        chosen: Source | Collection[Source] | None = None,
        neighbours: Callable[[], Iterable["Linker"]] = tuple,
        own: Callable[[Source], OwnConstraints] = lambda army: (),
    ) -> None:
        """Link the lists of one project.

        `published_copies` are the files that `base` names, which are there to be compared with.
        `spare` gives catalogues for the lists whose own project has none with their code.
        `chosen` replaces the project's catalogues: one for every list, or several to take by code.
        `neighbours` gives the linkers of an editor's other projects, whose lists may share one.
        `own` gives the constraints that the run, or a list's folder, has for that list.
        """
        self.project = project
        self.published_copies = published_copies
        self.spare = spare
        self.chosen = chosen
        self._neighbours = neighbours
        self.own = own

    def link(self, army: Source) -> Link:
        if isinstance(self.chosen, Source):
            return Link(self.chosen)
        _, code, version = army.identity
        if not code or self.project.discovery is None:
            return Link()
        found = self._candidates(army)
        if not found:
            return Link(failure=self._unknown(code))
        if len(found) > 1 and self.chosen is None:
            found = _best(found, self.project.is_listed)
            found = _best(found, lambda source: _shared_folders(source.path, army.path))
            # A version that is being retyped may well be the list's.
            found = _best(found, lambda source: source.identity.version in (version, ""))
            found = _best(found, lambda source: source.path not in self.published_copies)
        found.sort(key=_BY_PATH)
        if any(other.reading.model != found[0].reading.model for other in found[1:]):
            if any(not source.reading.loads and not source.refused for source in found):
                return Link()
            names = listing(quote(self.project.name_of(source)) for source in found[:4])
            message = f"{names} differ, and each could be the catalogue {quote(code)}."
            return Link(failure=Finding(AMBIGUOUS_CATALOGUE, message, path=("catalogue",)))
        return Link(found[0])

    def lists_of(self, catalogue: Source) -> list[Source]:
        """Return the lists that take the catalogue, whichever project they are in."""
        return [
            army
            for linker in (self, *self._neighbours())
            for army in linker.project.members("list", catalogue.identity.code)
            if linker.link(army).catalogue is catalogue
        ]

    def homes(self, *sources: Source) -> Iterable["Linker"]:
        """Return a linker for each project that holds any of the files."""
        return {home.project: home for home in map(self.home_of, sources)}.values()

    def home_of(self, source: Source) -> "Linker":
        """Return the linker of the project that holds the file."""
        linkers = (self, *self._neighbours())
        return next(
            (home for home in linkers if home.project.source_at(source.path) is source), self
        )

    def source_at(self, path: str) -> Source | None:
        found = (linker.project.source_at(path) for linker in (self, *self._neighbours()))
        return next(filter(None, found), None)

    def twins(self, catalogue: Source) -> list[Source]:
        """Return the project's catalogues of this code and version, the given one included."""
        found = (
            twin
            for twin in self.project.members("catalogue", catalogue.identity.code)
            if twin.identity == catalogue.identity
            and self.project.is_listed(twin)
            and twin.path not in self.published_copies
        )
        return sorted(found, key=_BY_PATH)

    def catalogues(self) -> list[Source]:
        """Return every catalogue that a list could take."""
        if self.chosen is not None:
            return [self.chosen] if isinstance(self.chosen, Source) else list(self.chosen)
        return [*self.own_catalogues(), *self.spare()]

    def own_catalogues(self) -> list[Source]:
        return list(filter(self._is_shared, self.project.catalogues()))

    def read_catalogues(self) -> Iterator[Catalogue]:
        """Yield a catalogue for each code."""
        by_code = {source.identity.code: source for source in reversed(self.catalogues())}
        for code, source in sorted(by_code.items()):
            if code and isinstance(model := source.reading.model, Catalogue):
                yield model
                self.project.release_if_large(code)

    def _candidates(self, army: Source) -> list[Source]:
        code = army.identity.code
        if self.chosen is not None:
            return [source for source in self.catalogues() if source.identity.code == code]
        own = self.project.members("catalogue", code)
        if self.project.is_listed(army):
            own = list(filter(self._is_shared, own))
        return own or [source for source in self.spare() if source.identity.code == code]

    def _is_shared(self, catalogue: Source) -> bool:
        """Opening an ignored catalogue must not hand it to lists that the checker sees alone."""
        unsaved = isinstance(catalogue, Buffer) and catalogue.stamp is None
        return unsaved or self.project.is_listed(catalogue)

    def _unknown(self, code: str) -> Finding:
        codes = {source.identity.code: source for source in self.catalogues()}
        nameless = codes.pop("", None)
        near = closest(code, sorted(codes))
        where = "This project has" if self.chosen is None else "Among those given, there is"
        message = f"{where} no catalogue {quote(code)}{did_you_mean(near)}"
        if near is None and nameless is not None:
            name = quote(self.project.name_of(nameless))
            message = f"{message[:-1]}, though the code of {name} is unreadable."

        def fixes(site: Site) -> Iterator[Fix]:
            # By name too, which takes reading them all and so stays out of the message.
            for meant in dict.fromkeys([near, meant_code(code, site.catalogues())]):
                if meant is not None:
                    yield setting(site, meant)

        return Finding(UNKNOWN_CATALOGUE, message, path=("catalogue",), fixes=fixes)


Chosen = Sequence[tuple[Linker, Source]]
"""The catalogues that a job is for, each with its project's linker."""


def _best(sources: list[Source], merit: Callable[[Source], int]) -> list[Source]:
    highest = max(map(merit, sources))
    return [source for source in sources if merit(source) == highest]


def _shared_folders(path: str, other: str) -> int:
    same = map(str.__eq__, path.split(os.sep)[:-1], other.split(os.sep)[:-1])
    return len(list(takewhile(bool, same)))


_YEAR_OR_VERSION = r"(?:[\W\d_]|v(?=\d))*"
_ARCHIVE = f"(?i){_YEAR_OR_VERSION}archiv(?:e[sd]?)?{_YEAR_OR_VERSION}"


def is_archived(linker: Linker, catalogue: Source) -> bool:
    """Whether it is published, in an archive, or in a folder below another of its code."""
    project, folder = linker.project, os.path.dirname(catalogue.path)
    if catalogue.path in linker.published_copies:
        return True
    if any(re.fullmatch(_ARCHIVE, name) for name in project.name_of(catalogue).split("/")[:-1]):
        return True
    others = filter(project.is_listed, project.members("catalogue", catalogue.identity.code))
    folders = {os.path.dirname(other.path) for other in others} - {folder}
    return any(is_within(folder, above) for above in folders)


def without_archived(
    found: list[tuple[Linker, Source]], named: Container[str] = ()
) -> tuple[list[tuple[Linker, Source]], list[str]]:
    """Drop archived copies, unless they are named or are all there is, and return a note too."""
    current = [
        (linker, source)
        for linker, source in found
        if source.path in named or not is_archived(linker, source)
    ] or found
    left_out = set(found).difference(current)
    copies = sum(source.path in linker.published_copies for linker, source in left_out)
    what = [plural(copies, "published copy", "published copies")] if copies else []
    if archived := len(left_out) - copies:
        what.append(plural(archived, "archived catalogue"))
    return current, [f"Left out {listing(what)}."] if what else []


def followers(linker: Linker, catalogue: Source) -> Iterator[tuple[Source, Source | None]]:
    """Yield the lists that a new version of the catalogue bears on.

    Each comes with the other file of that code that it stays on, if any, such as an archived copy.
    """
    _, code, version = catalogue.identity
    linker = linker.home_of(catalogue)
    own = set(linker.project.members("list", code))
    for army in sorted(own, key=_BY_PATH):
        taken = linker.link(army).catalogue
        # Until its version changes, a catalogue can't be told from a copy of how it was.
        if taken is catalogue or (taken is None and army.identity.version == version):
            yield army, None
        elif taken is not None:
            is_nearer = _folders_up(army, taken) < _folders_up(army, catalogue)
            is_only_base = taken.path in linker.published_copies and not is_nearer
            yield army, None if is_only_base else taken
    yield from ((army, None) for army in linker.lists_of(catalogue) if army not in own)


def _folders_up(army: Source, catalogue: Source) -> int:
    return relative(catalogue.path, os.path.dirname(army.path)).split("/").count("..")
