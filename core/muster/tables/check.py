"""Tables as a second source of truth: what they find in catalogues, and catalogues in them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from muster.model.catalogue import Catalogue, Group
from muster.project.linking import Linker, is_archived
from muster.project.paths import shown
from muster.project.source import Source
from muster.reading.document import Document
from muster.rules.catalogue.copies import COPIES_DIFFER, COPY_LEFT_BEHIND
from muster.rules.catalogue.copies_editing import edits_between
from muster.rules.catalogue.price_slips import MODEL_PRICE_LEFT_BEHIND, PRICE_JUMP
from muster.rules.diagnostics import Diagnostic, Finding, Note, UnderItem
from muster.rules.feature_rules import BAD_TABLE_ROW, TABLE_MISMATCH, TABLE_MISSING, TABLE_UNMATCHED
from muster.rules.fix import Fix, Set, Site, value_at
from muster.rules.memo import PerItem
from muster.syntax.tree import Path
from muster.tables.cells import fold_name, in_words
from muster.tables.columns import RETIRED
from muster.tables.deciding import Claim, Decision, Dispute
from muster.tables.files import TableFile
from muster.tables.matching import Matcher, Matches, Placed
from muster.tables.naming import Cells
from muster.tables.record import is_unedited
from muster.tables.retiring import Retirement
from muster.tables.rows import Row, Size, read_rows
from muster.tables.unmatched import Explainer, Miss, Vocabulary
from muster.wording import listing, quote

_YIELDING_HINTS = (COPIES_DIFFER, PRICE_JUMP, MODEL_PRICE_LEFT_BEHIND)
"""The hints that don't object to a value that a table gives."""
_MOST_NAMED = 3


class Summary(NamedTuple):
    """What one catalogue means for the tables' rows, as plain data. Rows are given by index."""

    matched: frozenset[int] = frozenset()
    deciding: frozenset[int] = frozenset()
    disputes: frozenset[Dispute] = frozenset()
    other_sizes: frozenset[tuple[int, Size]] = frozenset()
    vocabulary: Vocabulary | None = None


class TableComparison:
    """One catalogue against the rows that are about it. An edit costs only what it changed."""

    def __init__(self, catalogue: Catalogue, claims: Sequence[Claim], cells: list[str]) -> None:
        self.cells = cells
        """The `catalogue` cells that stand for it."""
        self.rows = {row.index: row for row, _ in claims}
        self.catalogue = catalogue
        self._matcher = Matcher(claims)
        self.columns = self._matcher.columns
        self._findings, self._under_unit = PerItem(self._mismatches), UnderItem("units")
        self._summary: Summary | None = None
        self.units = self._matcher.match(catalogue)

    def update(self, catalogue: Catalogue) -> None:
        if catalogue is not self.catalogue:
            self.units = self._matcher.match(catalogue)
            self.catalogue, self._summary = catalogue, None

    def summary(self, is_whole: bool = True) -> Summary:
        """A row may well match the part of a half-typed catalogue that can't be read."""
        if not is_whole:
            rows = frozenset(index for index, row in self.rows.items() if not row.may_be_title)
            return Summary(rows, rows, vocabulary=Vocabulary.of(self.catalogue, False))
        if self._summary is None:
            matched = frozenset().union(*(unit.rows for unit in self.units))
            self._summary = Summary(
                matched,
                frozenset().union(*(unit.deciding for unit in self.units)),
                frozenset().union(*(unit.disputes for unit in self.units)),
                frozenset().union(*(unit.other_sizes for unit in self.units)),
                Vocabulary.of(self.catalogue, whole=len(matched) < len(self.rows)),
            )
        return self._summary

    def stale(self) -> Iterator[Placed]:
        """Give the decisions that the catalogue differs from, with paths from its root."""
        for index, unit in enumerate(self.units):
            for path, decision in unit.all_stale():
                yield ("units", index, *path), decision

    def left_out(self) -> list[int]:
        """Return the positions of the units with no row, if most units have one."""
        rowless = [index for index, unit in enumerate(self.units) if not unit.decisions]
        return rowless if 2 * len(rowless) < len(self.units) else []

    def findings(self, is_whole: bool) -> list[Finding]:
        by_unit = self._findings(self.units)
        found = [finding for index, own in by_unit for finding in self._under_unit(index, own)]
        for index in self.left_out() if is_whole else ():
            name = quote(self.catalogue.units[index].name)
            message = f"{name} has no row in the tables, though most units here have one."
            found.append(Finding(TABLE_MISSING, message, path=("units", index, "name")))
        return found

    def overrules(self, finding: Finding) -> bool:
        """Whether it is a hint that objects only to values which the table gives."""
        if finding.rule is COPY_LEFT_BEHIND:
            group, changed = finding.path[:4], finding.causes[0].path[:4]
            old, new = value_at(self.catalogue, group), value_at(self.catalogue, changed)
            assert isinstance(old, Group) and isinstance(new, Group)
            edits = edits_between(old, new)
            return all(
                isinstance(edit, Set) and self._confirms(group + edit.path) for edit in edits
            )
        return finding.rule in _YIELDING_HINTS and self._confirms(finding.path)

    def _confirms(self, path: Path) -> bool:
        decisions = self.units[int(path[1])].all_decisions() if self.units else ()
        return any(at == path[2:-1] and decision.confirms(path[-1]) for at, decision in decisions)

    def _mismatches(self, unit: Matches) -> list[Finding]:
        stale = unit.all_stale()
        return [
            self._mismatch(path, decision, key)
            for path, decision in stale
            for key in decision.stale
        ]

    def _mismatch(self, path: Path, decision: Decision, key: str) -> Finding:
        row, item, doubt = decision.rows[key][0], decision.item, decision.doubts.get(key)
        name, table = quote(item.name or item.code), os.path.basename(row.file.path)
        wanted = in_words(decision.values.get(key, row.values.get(key)))
        if key == "status":
            message = f"{table} says that {name} is retired."
        elif key in decision.values:
            message = f'{name} has "{key}": {in_words(getattr(item, key))}, '
            message += f"but {table} says {wanted}."
        else:
            message = f"{name} doesn't cost what {table} says."
        return Finding(
            TABLE_MISMATCH,
            f"{message} {doubt}" if doubt else message,
            path=(*path, "code" if key == "status" else key),
            notes=(row.note(f"The table says {wanted} in {row.label}."),),
            fixes=None if doubt else partial(self._fixes, decision, key),
        )

    def _fixes(self, decision: Decision, key: str, site: Site) -> Iterator[Fix]:
        row, now = decision.rows[key][0], getattr(decision.item, key, None)
        alike = [
            (path, other)
            for path, other in self.stale()
            if key in other.stale and key not in other.doubts and other.rows[key][0] is row
            if getattr(other.item, key, None) == now
        ]
        yield self._fix([(site.path[:-1], decision)], key, "")
        if len(alike) > 1:
            yield self._fix(alike, key, f" in all {len(alike)} such copies in this catalogue")

    def _fix(self, places: list[Placed], key: str, where: str) -> Fix:
        first = places[0][1]
        if key == "status":
            retirement = Retirement(self.catalogue, [path for path, _ in places])
            title = f"Remove {quote(first.item.name)}{where}"
            along = retirement.taken_along
            return Fix(f"{title}, with {listing(along)}" if along else title, retirement.edits())
        # Either bound by itself could end up on the wrong side of the other.
        keys = next(
            (pair for pair in (("min_models", "max_models"), ("min", "max")) if key in pair), [key]
        )
        edits = [
            Set((*path, name), value)
            for path, decision in places
            for name, value in decision.new_values(
                [stale for stale in decision.stale if stale in keys]
            ).items()
        ]
        return Fix(f'Change "{key}" to {in_words(first.values[key])}{where}', edits)


class RowFault(NamedTuple):
    row: Row
    diagnostic: Diagnostic
    miss: Miss | None = None
    """Why the row matches nothing, if that is its fault."""


class Tables:
    """The rows of several files count together, so that one file can hold another's exceptions."""

    def __init__(self, files: Sequence[TableFile], exceptions: Sequence[TableFile] = ()) -> None:
        """The rows of `exceptions` count only for the values that `files` give too."""
        self.files = files
        rows: list[Row] = []
        self.placed_notes: list[Note] = [note for file in files for note in read_rows(file, rows)]
        """On what was passed over, such as other columns."""
        own = len(rows)
        for file in exceptions:
            read_rows(file, rows)
        for row in rows[own:]:
            row.only_overrides = True
        self._take(rows)

    @classmethod
    def read(cls, paths: Iterable[str], catalogues: Sequence[Source] = ()) -> "Tables":
        """Raise `CannotCheck` for an unusable file. A price list needs the `catalogues`."""
        return cls([TableFile(path, catalogues=catalogues) for path in dict.fromkeys(paths)])

    @classmethod
    def of_rows(cls, rows: list[Row]) -> "Tables":
        tables = cls([])
        tables._take(rows)
        return tables

    def _take(self, rows: list[Row]) -> None:
        self.rows = rows
        self.reported: list[RowFault] = []
        """The faults that `faults` last gave, which quick fixes start from."""
        self._claims: dict[str, list[Claim]] = {}
        for row in rows:
            for target in row.targets:
                self._claims.setdefault(target.catalogue, []).append(Claim(row, target))
        self._catalogues = Cells(self._claims)
        self._comparisons: WeakKeyDictionary[Document, TableComparison] = WeakKeyDictionary()
        self._retires = any(row.status == RETIRED for row in rows)
        self._retired_units = {
            (fold_name(target.catalogue), fold_name(target.unit))
            for row in rows
            if row.status == RETIRED and row.size is None
            for target in row.targets
            if target.kind == "unit"
        }

    @property
    def notes(self) -> list[str]:
        return [
            f"{shown(note.file.path)}: {note.message}" for note in self.placed_notes if note.file
        ]

    def check(self, linker: Linker, source: Source, lints: list[Finding]) -> list[Finding]:
        """Return the lints that the tables leave standing, and then the tables' own findings."""
        comparison = self.comparison(linker, source)
        if comparison is None:
            return lints
        # Following an overruled hint would cause a mismatch, whose fix would bring the hint back.
        standing = [lint for lint in lints if not comparison.overrules(lint)]
        return standing + comparison.findings(source.reading.loads)

    def summary(self, linker: Linker, source: Source) -> Summary:
        comparison = self.comparison(linker, source)
        return Summary() if comparison is None else comparison.summary(source.reading.loads)

    def comparison(self, linker: Linker, source: Source) -> TableComparison | None:
        """Return a current catalogue's comparison, which is kept from edit to edit."""
        if is_archived(linker, source):
            return None
        catalogue = source.reading.model
        if not isinstance(catalogue, Catalogue):
            return None
        last = self._comparisons.get(source.document)
        comparison = self.compare(catalogue, linker.project.codes("catalogue"), last)
        self._comparisons[source.document] = comparison
        return comparison

    def compare(
        self, catalogue: Catalogue, codes: set[str], last: TableComparison | None = None
    ) -> TableComparison:
        """`codes` are those of all the project's catalogues."""
        self._catalogues.settled = codes
        cells = self._catalogues.naming(catalogue)
        if last is not None and last.cells == cells:
            last.update(catalogue)
            return last
        claims = [claim for cell in cells for claim in self._claims.get(cell, ())]
        return TableComparison(catalogue, claims, cells)

    def faults(self, summaries: Iterable[Summary]) -> dict[TableFile, list[Diagnostic]]:
        """Return each file's faults, given the summaries of all the catalogues."""
        self.reported = self.row_faults(list(summaries))
        found: dict[TableFile, list[Diagnostic]] = {file: [] for file in self.files}
        for row, fault, _ in self.reported:
            found[row.file].append(fault)
        return {file: sorted(faults, key=attrgetter("start")) for file, faults in found.items()}

    def row_faults(self, summaries: Sequence[Summary]) -> list[RowFault]:
        matched, explainer = matched_in(summaries), explainer_for(summaries)
        deciding = set[int]().union(*(summary.deciding for summary in summaries))
        faults = []
        for row in self.rows:
            is_unmatched = row.index not in matched
            if (row.only_overrides and row.index not in deciding) or (
                row.may_be_title and is_unmatched
            ):
                continue
            faults += [_bad_row(row, flaw) for flaw in row.flaws]
            if is_unmatched and not row.flaws and not self._should_be_gone(row):
                miss = explainer.explain(row)
                fault = Diagnostic(TABLE_UNMATCHED, miss.message, row.line.start, row.line.end)
                faults.append(RowFault(row, fault, miss))
        overridden: dict[Row, list[Dispute]] = {}
        for dispute in sorted(set[Dispute]().union(*(summary.disputes for summary in summaries))):
            row = self.rows[dispute.row]
            if not dispute.is_overridden:
                faults.append(_disagreement(row, self.rows[dispute.other], dispute.key))
            elif not (row.index in deciding or row.only_overrides or row.flaws):
                overridden.setdefault(row, []).append(dispute)
        return faults + [self._overridden(row, disputes) for row, disputes in overridden.items()]

    def _should_be_gone(self, row: Row) -> bool:
        """Whether the row retires what it is about, or that may have gone with a retired unit."""
        target = row.targets[0]
        if target.kind == "unit" or row.status == RETIRED or not self._retires:
            return row.status == RETIRED
        units = {
            (fold_name(catalogue), fold_name(target.unit)) for catalogue in (target.catalogue, "")
        }
        # An export gives an option once for all its units, so its row doesn't say whose it was.
        return not units.isdisjoint(self._retired_units) or is_unedited(row.cells)

    def _overridden(self, row: Row, disputes: list[Dispute]) -> RowFault:
        winners = {self.rows[dispute.other]: dispute.key for dispute in disputes}
        places = (
            f'{other.label_from(row)} gives "{key}": {in_words(other.values.get(key, "…"))}'
            for other, key in winners.items()
        )
        message = (
            "This row has no effect, because narrower rows override it wherever it matches: "
            f"{listing(places, most=_MOST_NAMED)}. Change those rows, or remove this one."
        )
        notes = (other.note("A narrower row.") for other in list(winners)[:_MOST_NAMED])
        return _bad_row(row, message, *notes)


def matched_in(summaries: Iterable[Summary]) -> set[int]:
    return set[int]().union(*(summary.matched for summary in summaries))


def explainer_for(summaries: Sequence[Summary]) -> Explainer:
    vocabularies = [summary.vocabulary for summary in summaries if summary.vocabulary]
    return Explainer(vocabularies, (size for summary in summaries for size in summary.other_sizes))


def _bad_row(row: Row, message: str, *notes: Note) -> RowFault:
    return RowFault(row, Diagnostic(BAD_TABLE_ROW, message, row.line.start, row.line.end, notes))


def _disagreement(row: Row, other: Row, key: str) -> RowFault:
    message = (
        f'"{key}" is {in_words(row.values[key])} here and {in_words(other.values[key])} in '
        f"{other.label_from(row)}, and neither row is narrower. Remove one, or make it name all "
        "that the other names and more."
    )
    return _bad_row(row, message, other.note("The other row."))
