"""A file's diagnostics. The server and the checker both call this, so they can't disagree."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple, get_args

from msgspec.structs import replace

from muster.errors import ConstraintsFailed
from muster.model.army import ArmyList
from muster.model.army_rules import ArmyRule
from muster.model.catalogue import Catalogue
from muster.project.army_rules import check_rules, constraints_for, rules_files
from muster.project.linking import Linker
from muster.project.paths import shown
from muster.project.project import Project
from muster.project.source import Buffer, Source, is_blank, read_file
from muster.reading.kinds import SPECS, Kind
from muster.reading.reading import site_of
from muster.rules import feature_rules as rules
from muster.rules.army_rules.faults import BROKEN_ARMY_RULES, UNUSED_ARMY_RULES, BrokenRules
from muster.rules.catalogue.categories import without_limited
from muster.rules.costing import Costing
from muster.rules.diagnostics import MOST_FINDINGS, Diagnostic, File, Finding, Note, Severity
from muster.rules.json_text import SYNTAX
from muster.rules.lists.own_constraints import check_own_constraints
from muster.rules.lists.validation import Verdict
from muster.rules.lookup import Lookup
from muster.rules.spelling import BAD_CODE, with_existing_code
from muster.versions.baseline import Baseline
from muster.wording import quote

if TYPE_CHECKING:
    from muster.tables.check import Tables


class Report(NamedTuple):
    diagnostics: list[Diagnostic]
    catalogue: Source | None = None
    """The catalogue that a list takes."""
    verdict: Verdict | None = None
    """A list's verdict, as far as it and its catalogue can be read, whatever muster.toml says."""
    loads: bool = False
    """Whether the engine would load a list and its catalogue, so that the verdict is final."""
    unchecked: ConstraintsFailed | None = None
    """Why the application's own constraints are missing from the verdict."""

    @property
    def costing(self) -> Costing | None:
        return self.verdict.costing if self.verdict and self.loads else None

    @property
    def is_legal(self) -> bool:
        is_final = self.loads and self.unchecked is None
        return is_final and self.verdict is not None and not self.verdict.violations


class Checker(NamedTuple):
    """All that a project's files are judged by."""

    linker: Linker
    baseline_of: Callable[[Source], Baseline | None] = lambda source: None
    limit: int | None = None
    """A points limit to judge every list at, in place of its own."""
    tables: "Tables | None" = None
    emptied: Mapping[str, Kind] = {}
    """What each blank file was when it was committed, by its path."""

    @property
    def project(self) -> Project:
        return self.linker.project

    def diagnose(self, source: Source) -> Report:
        if source.path in self.emptied and is_blank(source):
            kind = SPECS[self.emptied[source.path]].noun
            message = f"This file is empty, but was committed as a {kind}; restore it or delete it."
            return Report([Diagnostic(SYNTAX, message, 0, 0)])
        if source.identity.kind is None:
            return Report([])  # Known to be other JSON, which may be big, so not read again.
        reading = source.reading
        if reading.kind is None or source.unreadable:
            return Report([])
        faults = reading.with_encoding_fault(source.encoding_fault)
        if reading.kind == "rules":
            return Report(graded(self.project, source, faults + self._check_rules(source)))
        if reading.too_large:
            return Report(graded(self.project, source, faults))
        if isinstance(reading.model, Catalogue):
            faults = self._with_existing_codes(source, faults, reading.lookup)
            return Report(graded(self.project, source, faults + self._check_catalogue(source)))
        return self._check_list(source, faults)

    def diagnostics(self, source: Source) -> list[Diagnostic]:
        return self.diagnose(source).diagnostics

    def army_of(self, source: Source) -> ArmyList:
        """A list as it is judged."""
        army = source.reading.model
        assert isinstance(army, ArmyList)
        return army if self.limit is None else replace(army, points_limit=self.limit)

    def earlier(self, catalogue: Source) -> Catalogue | None:
        baseline = self.baseline_of(catalogue)
        return baseline.earlier if baseline else None

    def _check_catalogue(self, source: Source) -> list[Diagnostic]:
        copies, code = self.linker.published_copies, source.identity.code
        if source.path in copies and any(
            other.path not in copies for other in self.project.members("catalogue", code)
        ):
            return []  # A published copy must stay as it is, so only what stops it loading is told.
        reading, baseline = source.reading, self.baseline_of(source)
        findings = source.linter.check(reading.lookup, partial(self.earlier, source))
        findings = without_limited(findings, reading.lookup.catalogue, self._army_rules)
        if baseline is not None and (catalogue := source.loaded_catalogue):
            findings += baseline.check(catalogue)
        if self.tables is not None:
            findings = self.tables.check(source, findings)
        findings += self._duplicate(source)
        return self._placed(source, findings)

    def _army_rules(self) -> Iterator[ArmyRule]:
        for source, file in rules_files(self.project):
            if source.path in self.project.army_rules:
                yield from file.army_rules

    def _check_rules(self, source: Source) -> list[Diagnostic]:
        findings, project = check_rules(self.linker, source)[0], self.project
        given = (own.path for own in self.linker.own(source) if isinstance(own, Source))
        if project.has_catalogues and not project.army_rules and source.path not in given:
            setting = f"army_rules = [{quote(project.name_of(source))}]"
            message = f"To have these rules judge every list, put {setting} in muster.toml."
            findings = [*findings, Finding(UNUSED_ARMY_RULES, message, path=("army_rules",))]
        return self._placed(source, findings)

    def _duplicate(self, source: Source) -> list[Finding]:
        _, code, version = source.identity
        twins = self.linker.twins(source) if code and version else []
        if source not in twins[1:]:
            return []
        first = twins[0]
        message = (
            f"{quote(self.project.name_of(first))} is also version {quote(version)} "
            f"of the catalogue {quote(code)}."
        )
        note = Note("The other catalogue.", *first.reading.locator.place(("code",))[:2], first)
        return [Finding(rules.DUPLICATE_CATALOGUE, message, path=("code",), notes=(note,))]

    def _check_list(self, source: Source, faults: list[Diagnostic]) -> Report:
        catalogue, failure = self.linker.link(source)
        lookup, verdict, unchecked = lookup_of(catalogue), None, None
        findings = [] if failure is None else [failure]
        loads = catalogue is not None and source.loads and catalogue.loads
        if catalogue is not None and catalogue.refused:
            findings.append(self._broken(catalogue))
        if lookup is not None:
            army = self.army_of(source)
            verdict = source.validator.check(army, lookup)
            try:
                own = constraints_for(self.linker, source) if loads else ()
                found = check_own_constraints(own, army, lookup.catalogue, verdict.costing)
                verdict.violations.extend(found)
            except ConstraintsFailed as error:
                unchecked = error
                findings.append(_unchecked(error))
            findings += self._unexpected(source, verdict, loads and not unchecked)
        faults = self._with_existing_codes(source, faults, lookup)
        faults += self._placed(source, findings, catalogue)
        return Report(graded(self.project, source, faults), catalogue, verdict, loads, unchecked)

    def _placed(
        self, source: Source, findings: list[Finding], causes_in: Source | None = None
    ) -> list[Diagnostic]:
        if not findings:
            return []  # The text needn't be gone through for a locator.
        note = partial(causes_in.reading.locator.note, file=causes_in) if causes_in else None
        return [source.reading.locator.fault(one, note) for one in self._capped(source, findings)]

    def _capped(self, source: Source, findings: list[Finding]) -> list[Finding]:
        if len(findings) <= MOST_FINDINGS:
            return findings
        config = self.project.config
        ignored = config.ignored_rules(self.project.name_of(source))
        kept = [finding for finding in findings if finding.rule.name not in ignored]
        kept.sort(key=lambda finding: get_args(Severity).index(config.severity(finding.rule)))
        if len(kept) > MOST_FINDINGS:
            last = kept[MOST_FINDINGS]
            message = f"{last.message} This file has more problems than can be shown."
            kept[MOST_FINDINGS:] = [replace(last, message=message, if_absent=None)]
        return kept

    def _unexpected(self, source: Source, verdict: Verdict, loads: bool) -> list[Finding]:
        expectation = self.project.config.expectations.get(self.project.name_of(source))
        if expectation is None:
            return verdict.violations
        # A half-read file can't show whether the test passes, and has errors of its own.
        return expectation.check(verdict) if loads else []

    def _broken(self, catalogue: Source) -> Finding:
        name = quote(self.project.name_of(catalogue))
        message = f"The engine refuses the catalogue {name}, so this list can't be loaded with it."
        first = catalogue.first_error
        notes = (Note(first.message, first.start, first.end, catalogue),) if first else ()
        return Finding(rules.BROKEN_CATALOGUE, message, path=("catalogue",), notes=notes)

    def _with_existing_codes(
        self, source: Source, faults: list[Diagnostic], lookup: Lookup | None
    ) -> list[Diagnostic]:
        """The reader sees one file at a time, so it can't know which code a bad one stands for."""
        reading, catalogues = source.reading, self.linker.read_catalogues
        return [
            with_existing_code(fault, site_of(reading, fault, lookup, catalogues))
            if fault.rule is BAD_CODE
            else fault
            for fault in faults
        ]


def _unchecked(error: ConstraintsFailed) -> Finding:
    if isinstance(error, BrokenRules):
        return Finding(BROKEN_ARMY_RULES, str(error), path=("id",), notes=error.notes)
    return Finding(rules.CONSTRAINT_FAILED, " ".join(error.args), path=("id",))


def lookup_of(catalogue: Source | None) -> Lookup | None:
    """Return the file's lookup, if it is a catalogue that can be read at least in part."""
    if catalogue is None or catalogue.reading.kind != "catalogue" or catalogue.reading.too_large:
        return None
    return catalogue.reading.lookup


def graded(project: Project, source: File, faults: Iterable[Diagnostic]) -> list[Diagnostic]:
    """The faults in the order of the text, at the severities that muster.toml gives them."""
    config, diagnostics = project.config, sorted(faults, key=attrgetter("start"))
    if diagnostics and (ignored := config.ignored_rules(project.name_of(source))):
        diagnostics = [fault for fault in diagnostics if fault.rule.name not in ignored]
    return list(map(config.graded, diagnostics)) if config.levels else diagnostics


def config_report(path: str, messages: Iterable[str]) -> tuple[File, Report] | None:
    """Put each of muster.toml's faults on the line that it names, or the first word it quotes."""
    try:
        file, faults = Buffer(path, read_file(path).decode("utf-8-sig", "replace")), []
    except OSError:
        return None
    for message in messages:
        reason = message.removeprefix(f"{shown(path)}: ")
        word = re.search(r'"([^"]+)"', re.sub(r'\A"\w+" has', "", reason))
        line = file.text.position(max(0, file.text.content.find(word[1] if word else "")))[0]
        if numbered := re.search(r"\(at line (\d+)", reason):
            line = int(numbered[1]) - 1
        faults.append(Diagnostic(rules.BAD_CONFIGURATION, reason, *file.text.line_span(line)))
    return file, Report(faults)
