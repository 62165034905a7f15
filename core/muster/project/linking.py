"""Which catalogue each list takes, and which catalogues are only archived copies."""

import os
import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from muster.model.army_rules import RulesFile
from muster.model.catalogue import Catalogue
from muster.project.paths import is_within, relative, shown
from muster.project.project import Project
from muster.project.source import Buffer, Source
from muster.rules.army_rules.faults import BrokenRules, RulesCheck, for_rules
from muster.rules.army_rules.judging import ArmyRules
from muster.rules.codes import meant_code
from muster.rules.diagnostics import Finding, Note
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
        self._spare = spare
        self._chosen = chosen
        self._neighbours = neighbours
        self.own = own

    def link(self, army: Source) -> Link:
        if isinstance(self._chosen, Source):
            return Link(self._chosen)
        _, code, version = army.identity
        if not code or self.project.discovery is None:
            return Link()
        found = self._candidates(army)
        if not found:
            return Link(failure=self._unknown(code))
        if len(found) > 1 and self._chosen is None:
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

    def constraints_for(self, army: Source) -> list[Constraint]:
        """Return all that judges a list beyond its catalogue, whichever project it is in."""
        linker = self.home_of(army)
        game = linker.home_of(linker.link(army).catalogue or army)
        # The game's army rules come first, then those of the list's project, such as an event's.
        found: dict[object, Constraint] = {
            path: home._army_rules(path, home.project.source_at(path))
            for home in {game.project: game, linker.project: linker}.values()
            for path in home.project.army_rules
        }
        for own in self.own(army):
            if not isinstance(own, Source):
                found[id(own)] = own
            elif own.path not in found:
                found[own.path] = linker._army_rules(own.path, self.source_at(own.path) or own)
        return list(found.values())

    def _army_rules(self, path: str, rules: Source | None) -> Constraint:
        name = quote(shown(path))
        if rules is None or rules.identity.kind != "rules":
            why = "can't be read" if rules is None or rules.unreadable else 'has no "army_rules"'
            return BrokenRules(f"{name} {why}, so this list can't be checked.")
        findings, constraint = self.check_rules(rules)
        if rules.loads and not findings:
            return constraint
        fault = rules.first_error or rules.reading.locator.fault(findings[0])
        line, message = rules.text.position(fault.start)[0] + 1, for_rules(fault).message
        return BrokenRules(
            f"Line {line} of {name} has an error, so this list can't be checked: {message}",
            Note("The error.", fault.start, fault.end, rules),
        )

    def check_rules(self, rules: Source) -> tuple[list[Finding], ArmyRules]:
        """Return a rules file's faults beyond those of its text, and its rules as a constraint."""
        names = [source.names for source in self._other_catalogues(rules)]
        state = self.project.catalogues_state, set(self.published_copies), names
        last_state, check = rules.rules_check or (None, None)
        if check is None or state != last_state:
            names = [source.names for source in self.catalogues_of_rules(rules)]
            if check is None or check.catalogues != names:  # Most edits change no code.
                check = RulesCheck(names)
            rules.rules_check = state, check
        assert isinstance(rules.reading.model, RulesFile)
        return check(rules.reading.model)

    def catalogues_of_rules(self, rules: Source) -> list[Source]:
        """Return the catalogues that a rules file may name. An old copy keeps no code alive."""
        own, _ = without_archived([(self, source) for source in self.own_catalogues()])
        return [source for _, source in own] + self._other_catalogues(rules)

    def _other_catalogues(self, rules: Source) -> list[Source]:
        if self._chosen is not None:
            return self.catalogues()
        is_games = rules.path in self.project.army_rules and self.project.has_catalogues
        return [] if is_games else list(self._spare())

    def rules_files(self) -> Iterator[tuple[Source, RulesFile]]:
        """Yield the project's rules files, whether or not muster.toml names them."""
        named = filter(None, map(self.project.source_at, self.project.army_rules))
        for source in dict.fromkeys([*named, *self.project.members("rules", "")]):
            if source.identity.kind == "rules" and isinstance(source.reading.model, RulesFile):
                yield source, source.reading.model

    def rules_naming(self, catalogue: str, unit: str) -> list[str]:
        """Return the army rules that name a catalogue's unit, each as `"Name" (rules.json:3)`."""
        found = []
        for source, file in self.rules_files():
            for index, rule in enumerate(file.army_rules):
                mentioned = ((key, code) for _, key, code in rule.mentions())
                if rule.is_for(catalogue) and ("units", unit) in mentioned:
                    start = source.reading.locator.place(("army_rules", index))[0]
                    place = f"{shown(source.path)}:{source.text.position(start)[0] + 1}"
                    found.append(f"{quote(rule.name)} ({place})" if rule.name else place)
        return found

    def lists_of(self, catalogue: Source) -> list[Source]:
        """Return the lists that take the catalogue, whichever project they are in."""
        return self._own_lists_of(catalogue) + self.guests_of(catalogue)

    def guests_of(self, catalogue: Source) -> list[Source]:
        """Return the other projects' lists that take the catalogue, unsaved ones too."""
        return [army for linker in self._neighbours() for army in linker._own_lists_of(catalogue)]

    def _own_lists_of(self, catalogue: Source) -> list[Source]:
        lists = self.project.members("list", catalogue.identity.code)
        return [army for army in lists if self.link(army).catalogue is catalogue]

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
        if self._chosen is not None:
            return [self._chosen] if isinstance(self._chosen, Source) else list(self._chosen)
        return [*self.own_catalogues(), *self._spare()]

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
        if self._chosen is not None:
            return [source for source in self.catalogues() if source.identity.code == code]
        own = self.project.members("catalogue", code)
        if self.project.is_listed(army):
            own = list(filter(self._is_shared, own))
        return own or [source for source in self._spare() if source.identity.code == code]

    def _is_shared(self, catalogue: Source) -> bool:
        """Opening an ignored catalogue must not hand it to lists that the checker sees alone."""
        unsaved = isinstance(catalogue, Buffer) and catalogue.stamp is None
        return unsaved or self.project.is_listed(catalogue)

    def _unknown(self, code: str) -> Finding:
        codes = {source.identity.code: source for source in self.catalogues()}
        nameless = codes.pop("", None)
        near = closest(code, sorted(codes))
        where = "This project has" if self._chosen is None else "Among those given, there is"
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


class Follower(NamedTuple):
    source: Source
    stays_on: Source | None
    """Another file with the catalogue's code that the list takes, such as an archived copy."""


def followers(linker: Linker, catalogue: Source) -> Iterator[Follower]:
    """Yield the lists that a new version of the catalogue bears on."""
    _, code, version = catalogue.identity
    linker = linker.home_of(catalogue)
    for army in sorted(linker.project.members("list", code), key=_BY_PATH):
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
    yield from (Follower(army, None) for army in linker.guests_of(catalogue))


def _folders_up(army: Source, catalogue: Source) -> int:
    return relative(catalogue.path, os.path.dirname(army.path)).split("/").count("..")
