"""Tables as a second source of truth: what they find in catalogues, and catalogues in them."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from muster.model.catalogue import Catalogue, Group
from muster.project.linking import Linker, is_archived
from muster.project.source import Source
from muster.reading.document import Document
from muster.rules.catalogue.copies import COPIES_DIFFER, COPY_LEFT_BEHIND
from muster.rules.catalogue.copies_editing import edits_between
from muster.rules.diagnostics import Diagnostic, Finding, Note
from muster.rules.feature_rules import BAD_TABLE_ROW, TABLE_MISMATCH, TABLE_UNMATCHED
from muster.rules.fix import Fix, Set, Site, value_at
from muster.rules.memo import PerItem
from muster.syntax.tree import Path
from muster.tables.cells import in_words
from muster.tables.files import TableFile
from muster.tables.matching import Cells, Claim, Conflict, Cover, Matcher, Matches
from muster.tables.rows import Row, read_rows
from muster.tables.unmatched import Explainer, Vocabulary
from muster.wording import quote


class Summary(NamedTuple):
    """What one catalogue means for the tables' rows, as plain data."""

    matched: frozenset[int] = frozenset()
    conflicts: frozenset[Conflict] = frozenset()
    vocabulary: Vocabulary | None = None


class TableComparison:
    """One catalogue against the rows that are about it. An edit costs only what it changed."""

    def __init__(self, claims: Sequence[Claim], cells: list[str]) -> None:
        self.cells = cells
        """The `catalogue` cells that stand for it."""
        self._rows = {row.index for row, _ in claims}
        self.has_rows = not all(row.only_overrides for row, _ in claims)
        self._matcher = Matcher(claims)
        self._findings = PerItem(self._mismatches)
        self._catalogue: Catalogue | None = None
        self._summary: Summary | None = None
        self.units: list[Matches] = []

    def update(self, catalogue: Catalogue) -> None:
        if catalogue is not self._catalogue:
            self.units = self._matcher.match(catalogue)
            self._catalogue, self._summary = catalogue, None

    def findings(self) -> list[Finding]:
        by_unit = self._findings(self.units)
        return [one.under("units", index) for index, found in by_unit for one in found]

    def summary(self, is_whole: bool) -> Summary:
        """A row may well match the part of a half-typed catalogue that can't be read."""
        assert self._catalogue is not None
        matched = frozenset(self._rows)
        if not is_whole:
            return Summary(matched, vocabulary=Vocabulary.of(self._catalogue, False))
        if self._summary is None:
            matched = frozenset().union(*(unit.rows for unit in self.units))
            conflicts = frozenset().union(*(unit.conflicts for unit in self.units))
            vocabulary = Vocabulary.of(self._catalogue, whole=matched != self._rows)
            self._summary = Summary(matched, conflicts, vocabulary)
        return self._summary

    def stale(self) -> Iterator[Cover]:
        """With paths that count from the catalogue."""
        for index, unit in enumerate(self.units):
            for path, item, rows in unit.stale:
                yield Cover(("units", index, *path), item, rows)

    def overrules(self, finding: Finding) -> bool:
        """Whether it is a hint about copies that objects only to values which the table gives."""
        if finding.rule is COPY_LEFT_BEHIND:
            group, changed = finding.path[:4], finding.causes[0].path[:4]
            old, new = value_at(self._catalogue, group), value_at(self._catalogue, changed)
            assert isinstance(old, Group) and isinstance(new, Group)
            edits = edits_between(old, new)
            return all(isinstance(one, Set) and self._confirms(group + one.path) for one in edits)
        return finding.rule is COPIES_DIFFER and self._confirms(finding.path)

    def _confirms(self, path: Path) -> bool:
        covers = self.units[int(path[1])].covers if self.units else ()
        cover = next((one for one in covers if one.path == path[2:-1]), None)
        return cover is not None and path[-1] in cover.rows.keys() - cover.stale_keys()

    def _mismatches(self, unit: Matches) -> list[Finding]:
        return [self._mismatch(cover, key) for cover in unit.stale for key in cover.stale_keys()]

    def _mismatch(self, cover: Cover, key: str) -> Finding:
        row, item = cover.rows[key], cover.item
        wanted = in_words(row.values[key])
        damage = cover.damage() if key == "name" else None
        return Finding(
            TABLE_MISMATCH,
            f'{quote(item.name or item.code)} has "{key}": {in_words(getattr(item, key))}, '
            f"but {os.path.basename(row.file.path)} says {wanted}. {damage or ''}".rstrip(),
            path=(*cover.path, key),
            notes=(Note(f"The table says {wanted} in {row.label}.", row.start, row.end, row.file),),
            fixes=None if damage else partial(self._fixes, cover, key),
        )

    def _fixes(self, cover: Cover, key: str, site: Site) -> Iterator[Fix]:
        row, now = cover.rows[key], getattr(cover.item, key)
        title = f'Change "{key}" to {in_words(row.values[key])}'

        def edits(one: Cover) -> list[Set]:
            # Either bound by itself could end up on the wrong side of the other.
            bounds = ("min_models", "max_models")
            return edits_for(one, bounds if key in bounds else (key,))

        yield Fix(title, edits(cover._replace(path=site.path[:-1])))
        alike = [
            one
            for one in self.stale()
            if one.rows.get(key) is row and getattr(one.item, key) == now
        ]
        if len(alike) > 1:
            every = [edit for one in alike for edit in edits(one)]
            yield Fix(f"{title} in all {len(alike)} such copies in this catalogue", every)


def edits_for(cover: Cover, keys: Collection[str]) -> list[Set]:
    """Bring these keys of a unit or option in line with the table."""
    values = cover.new_values(key for key in cover.stale_keys() if key in keys)
    return [Set((*cover.path, key), value) for key, value in values.items()]


class Tables:
    """The rows of several files count together, so that one file can hold another's exceptions."""

    def __init__(self, files: Sequence[TableFile], exceptions: Sequence[TableFile] = ()) -> None:
        """The rows of `exceptions` count only for the values that `files` give too."""
        self.files = files
        self.rows: list[Row] = []
        self.notes = [note for file in files for note in read_rows(file, self.rows)]
        """On the columns and sheets that are ignored."""
        own = len(self.rows)
        for file in exceptions:
            read_rows(file, self.rows)
        for row in self.rows[own:]:
            row.only_overrides, row.needs_agreement = True, False
        self._claims: dict[str, list[Claim]] = {}
        for row in self.rows:
            for target in row.targets:
                self._claims.setdefault(target.catalogue, []).append((row, target))
        self._catalogues = Cells(self._claims)
        self._comparisons: WeakKeyDictionary[Document, TableComparison] = WeakKeyDictionary()

    @classmethod
    def read(cls, paths: Iterable[str], exceptions: Iterable[str] = ()) -> "Tables":
        """Raises `CannotCheck` for a file that is no usable table."""
        return cls(*(list(map(TableFile, dict.fromkeys(each))) for each in (paths, exceptions)))

    def check(self, linker: Linker, source: Source, lints: list[Finding]) -> list[Finding]:
        """The lints that the tables leave standing, and then the mismatches."""
        comparison = self._covering(linker, source)
        if comparison is None:
            return lints
        # Following an overruled hint would cause a mismatch, whose fix would bring the hint back.
        return [one for one in lints if not comparison.overrules(one)] + comparison.findings()

    def summary(self, linker: Linker, source: Source) -> Summary:
        comparison = self._covering(linker, source)
        return Summary() if comparison is None else comparison.summary(source.reading.loads)

    def _covering(self, linker: Linker, source: Source) -> TableComparison | None:
        return None if is_archived(linker, source) else self.compare(linker, source)

    def compare(self, linker: Linker, source: Source) -> TableComparison | None:
        """None unless the file is a catalogue."""
        catalogue = source.reading.model
        if not isinstance(catalogue, Catalogue):
            return None
        comparison = self._comparisons.get(source.document)
        fresh = self.compare_model(linker, catalogue, comparison)
        self._comparisons[source.document] = fresh
        return fresh

    def compare_model(
        self, linker: Linker, catalogue: Catalogue, last: TableComparison | None = None
    ) -> TableComparison:
        self._catalogues.settled = linker.project.codes("catalogue")
        cells = self._catalogues.naming(catalogue)
        if last is None or last.cells != cells:
            last = TableComparison(
                [one for cell in cells for one in self._claims.get(cell, ())], cells
            )
        last.update(catalogue)
        return last

    def faults(self, summaries: Iterable[Summary]) -> dict[TableFile, list[Diagnostic]]:
        """Of each file, given the summaries of all the catalogues that the tables are for."""
        found: dict[TableFile, list[Diagnostic]] = {file: [] for file in self.files}
        for row, fault in self.row_faults(list(summaries)):
            found[row.file].append(fault)
        return {file: sorted(faults, key=attrgetter("start")) for file, faults in found.items()}

    def row_faults(self, summaries: Sequence[Summary]) -> Iterator[tuple[Row, Diagnostic]]:
        matched = set[int]().union(*(one.matched for one in summaries))
        explainer = Explainer([one.vocabulary for one in summaries if one.vocabulary])
        for row in (one for one in self.rows if not one.only_overrides):
            for flaw in row.flaws:
                yield row, Diagnostic(BAD_TABLE_ROW, flaw, row.start, row.end)
            if row.targets and row.index not in matched:
                yield row, Diagnostic(TABLE_UNMATCHED, explainer.explain(row), row.start, row.end)
        for conflict in sorted(set[Conflict]().union(*(one.conflicts for one in summaries))):
            yield self.rows[conflict.row], self._conflict(conflict)

    def _conflict(self, conflict: Conflict) -> Diagnostic:
        row, other, key = self.rows[conflict.row], self.rows[conflict.earlier], conflict.key
        place = other.label
        if other.file is not row.file:
            place += f" of {os.path.basename(other.file.path)}"
        message = (
            f'"{key}" is {in_words(row.values[key])} here and {in_words(other.values[key])} in '
            f"{place}, and neither row is narrower. Remove one, or make it name all that the "
            "other names and more."
        )
        note = Note("The other row.", other.start, other.end, other.file)
        return Diagnostic(BAD_TABLE_ROW, message, row.start, row.end, (note,))
