"""Apply Table, for the command line and the editor alike: a plan for all the catalogues."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from muster.errors import RefusedFile
from muster.model.catalogue import Catalogue
from muster.project.linking import Chosen
from muster.project.paths import shown
from muster.project.project import Project, configured_tables
from muster.project.source import Source
from muster.reading.patching import CopyPatcher
from muster.tables.adding import Growth, target_to_add, what_it_lacks
from muster.tables.agreement import Agreement
from muster.tables.cells import fold_name
from muster.tables.check import (
    RowFault,
    Summary,
    TableComparison,
    Tables,
    explainer_for,
    matched_in,
)
from muster.tables.columns import NEW, RECORD, RETIRED
from muster.tables.files import TableFile
from muster.tables.new_catalogues import NewCatalogues
from muster.tables.record import exported_values
from muster.tables.refusals import (
    Cause,
    Refusal,
    one_cause_each,
    place_of,
    refusal_lines,
)
from muster.tables.revision import Revision, Update
from muster.tables.rows import Row
from muster.tables.strays import may_retire_another, overreaching, put_under_titles
from muster.wording import Progress, listing, plural, quote

_MOST_NAMED = 20


def read_table(path: str, chosen: Chosen) -> Tables:
    """Read a table to apply, with those that muster.toml lists beside it as its exceptions."""
    others: list[str] = []
    is_listed = False
    for project in _projects(chosen):
        listed = {_file_at(table): table for table in configured_tables(project)}
        if listed.pop(_file_at(path), None):
            others, is_listed = [*others, *listed.values()], True
    catalogues = [source for project in _projects(chosen) for source in project.catalogues()]
    file, *exceptions = (TableFile(table, None, catalogues) for table in [path, *others])
    tables = Tables([file], exceptions)
    for row in tables.rows if chosen and not is_listed else ():
        # With another row's record, nothing is known to be unedited, or safe to replace.
        row.exported = exported_values(row.cells) or ({} if RECORD in row.cells else None)
    return tables


def _projects(chosen: Chosen) -> list[Project]:
    return list(dict.fromkeys(linker.project for linker, _ in chosen))


def _file_at(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))


def extent(updates: Sequence[Update]) -> str:
    """Say how much the updates change, as in "3 values in 2 files", after "Changed"."""
    counts = {
        "new value": sum(update.values for update in updates),
        "addition": sum(update.added for update in updates),
        "removal": sum(update.retired for update in updates),
    }
    files = plural(len(updates), "file")
    if not (counts["addition"] or counts["removal"]):
        return f"{plural(counts['new value'], 'value')} in {files}"
    return f"{files}, with {listing(plural(n, noun) for noun, n in counts.items() if n)}"


class _Draft(NamedTuple):
    """A catalogue that the table is for. One that it makes has no source, and no units yet."""

    path: str
    source: Source | None
    old: Catalogue
    comparison: TableComparison


class TablePlan:
    """What applying a table would change. Unless it is `partial`, one refusal stops all of it."""

    def __init__(
        self,
        tables: Tables,
        chosen: Chosen,
        add: bool = False,
        partial: bool = False,
        folder: str = "",
        progress: Progress = lambda task: None,
    ) -> None:
        """`add` takes unmatched rows as new. New catalogues go in `folder`."""
        self._tables, self._chosen, self._add, self._progress = tables, chosen, add, progress
        self._rows = [row for row in tables.rows if not row.only_overrides]
        self._drafts: list[_Draft] = []
        self._before: list[Summary] = []
        """The chosen catalogues' summaries, as they are now."""
        walks = (project.discovery for project in _projects(chosen))
        self._agreement = Agreement(is_resuming=any(walk and walk.drafts for walk in walks))
        self._patcher = CopyPatcher()
        self._first_notes = list(tables.notes)
        """The notes that don't depend on which rows are left out."""
        self._has_moved_on = False
        for number, (linker, source) in enumerate(chosen, 1):
            progress(f"Comparing catalogue {number} of {len(chosen)}")
            self._compare(source, linker.project)
        self.refusals: list[Refusal] = []
        self._take_titles()
        self._to_add = dict.fromkeys(self._rows_to_add())
        self._is_for_one = len(chosen) + self._add_catalogues(folder or os.getcwd()) == 1
        self.updates: list[Update] = []
        self.notes: list[str] = []
        left_out = {refusal.row for refusal in self.refusals} if partial else set()
        # Leaving a row out can change what others do, so the rest are planned again.
        while refused := [
            refusal for refusal in self._plan(left_out) if refusal.row not in left_out
        ]:
            self.refusals += refused
            if not partial:
                break
            left_out.update(refusal.row for refusal in refused)
        self.refusals = one_cause_each(self.refusals)
        if self.refusals and not partial:
            self.updates = []
        if self.updates and any(row.exported for row in self._rows):
            self.notes.append("Once this is applied, export again before you edit any more.")

    @property
    def can_add(self) -> bool:
        """Whether `add` would try a row that was refused."""
        unmatched = (refusal.row for refusal in self.refusals if refusal.cause is Cause.UNMATCHED)
        # A price list has no categories or groups, so all that it can add is a size.
        rows = (row for row in unmatched if row.size or not row.sheet.worksheet.is_price_list)
        return not self._add and any(row.status != NEW for row in rows)

    @property
    def has_other_rows(self) -> bool:
        """Whether some row wasn't refused."""
        return not {refusal.row for refusal in self.refusals}.issuperset(self._rows)

    @property
    def verdict(self) -> str:
        """The last word when there is nothing to write."""
        if self.refusals:
            return f"Nothing was changed, because {self._refused_rows} can't be applied."
        if self._has_moved_on:
            return "The table has no edits to apply."
        return "The catalogues already agree with the table."

    @property
    def left_out(self) -> str:
        return f"Left out {self._refused_rows}."

    @property
    def _refused_rows(self) -> str:
        return plural(len({refusal.row for refusal in self.refusals}), "row")

    def refusal_lines(self) -> list[str]:
        return refusal_lines(self.refusals)

    def _compare(self, source: Source, project: Project) -> None:
        catalogue, loads = source.reading.model, source.reading.loads
        if not isinstance(catalogue, Catalogue):
            raise RefusedFile(shown(source.path))
        comparison = self._tables.compare(catalogue, project.codes("catalogue"))
        self._before.append(comparison.summary(loads))
        if loads and source.writable_back:
            self._drafts.append(_Draft(source.path, source, catalogue, comparison))
            self._agreement.add(comparison)
            self._note_rowless_units(comparison)
        elif not catalogue.code or any(not row.only_overrides for row in comparison.rows.values()):
            raise RefusedFile(shown(source.path))

    @cached_property
    def _elsewhere(self) -> list[Summary]:
        """The summaries of the other catalogues, since one may take its part of a whole table."""
        chosen = {source for _, source in self._chosen}
        return [
            self._tables.summary(linker, source)
            for linker in {linker.project: linker for linker, _ in self._chosen}.values()
            for source in linker.project.catalogues()
            if source not in chosen and source.reading.loads
        ]

    def _catalogue_names(self) -> set[tuple[str, str]]:
        """Return the codes and names of all the current catalogues."""
        vocabularies = (summary.vocabulary for summary in self._before + self._elsewhere)
        return {title for words in vocabularies if words for title in words.catalogue}

    def _take_titles(self) -> None:
        """Set aside the rows that have turned out to be titles."""
        matched = matched_in(self._before)
        titles = {row for row in self._rows if row.may_be_title and row.index not in matched}
        put_under_titles(self._rows, titles, self._catalogue_names)
        if texts := [quote(row.text) for row in self._rows if row in titles]:
            self._first_notes.append(f"Passed over as titles: {_some(texts)}.")
        self._rows = [row for row in self._rows if row not in titles]

    def _rows_to_add(self) -> list[Row]:
        sound = [row for row in self._rows if not row.flaws and row.status != RETIRED]
        matched = matched_in(self._before)
        unmatched = {row for row in sound if row.index not in matched and _was_typed(row)}
        if not self._add or not unmatched:
            return [row for row in sound if row.status == NEW]
        matched = matched_in(self._elsewhere)
        unmatched = {row for row in unmatched if row.index not in matched}
        return [row for row in sound if row.status == NEW or row in unmatched]

    def _add_catalogues(self, folder: str) -> int:
        """Start the catalogues that new units name, and return how many there are."""
        rows = [row for row in self._to_add if target_to_add(row).kind == "unit"]
        if not rows:
            return 0
        codes = {code for project in _projects(self._chosen) for code in project.codes("catalogue")}
        new = NewCatalogues(rows, self._catalogue_names(), codes, folder)
        self.refusals += new.refusals
        for path, catalogue in new.by_path.items():
            comparison = self._tables.compare(catalogue, new.codes)
            self._drafts.append(_Draft(path, None, catalogue, comparison))
        return len(new.by_path)

    def _plan(self, left_out: set[Row]) -> list[Refusal]:
        """Work out the updates and notes without some rows, and return what is refused."""
        self.updates, self.notes = [], list(self._first_notes)
        to_add = {row.index for row in self._to_add if row not in left_out}
        refusals: list[Refusal] = []
        summaries, moved_on = [], []
        revised: list[tuple[_Draft, Revision, Update | None]] = []
        for number, draft in enumerate(self._drafts, 1):
            self._progress(f"Working on catalogue {number} of {len(self._drafts)}")
            comparison = draft.comparison
            comparison.update(draft.old)
            rows = [comparison.rows[index] for index in sorted(comparison.rows.keys() & to_add)]
            growth = Growth(comparison, rows, self._is_for_one) if rows else None
            if growth:
                refusals += growth.refusals
                comparison.update(growth.catalogue)
                self._agreement.add_growth(comparison, growth.added)
            revision = Revision(comparison, growth, left_out)
            update = revision.update(draft.source, draft.path, self._patcher)
            revised.append((draft, revision, update))
            self.updates += [update] if update else []
            refusals += revision.refusals
            moved_on += revision.moved_on
            summaries.append(comparison.summary())
            if along := revision.retirement.taken_along:
                self.notes.append(f"{shown(draft.path)}: Retiring takes along {listing(along)}.")
            if update and (names := _without_slot(update)):
                note = f"No detachment type has a slot for {_some(names)}. Add one by hand."
                self.notes.append(f"{shown(draft.path)}: {note}")
        self._has_moved_on = bool(moved_on)
        if moved_on:
            self.notes.append(f"Left what has changed since the export: {_some(moved_on)}.")
        faults = self._faults(summaries)
        refusals += map(self._refusal_for, faults)
        misses = {row: miss for row, _, miss in faults if miss and row in left_out}
        refusals += overreaching(self._rows, misses)
        refusals += (Refusal(row, Cause.UNCLEAR, why) for row, why in self._agreement.doubts())
        refusals += self._other_rows(summaries)
        if any(refusal.row not in left_out for refusal in refusals):
            return refusals
        return list(self._unfit_afterwards(revised, left_out))

    def _faults(self, summaries: list[Summary]) -> list[RowFault]:
        faults = self._tables.row_faults(summaries)
        if faults and self._elsewhere:
            faults = self._tables.row_faults(summaries + self._elsewhere)
        # A row that an export wrote is no fault of the user's, whatever has become of its subject.
        return [fault for fault in faults if fault.miss is None or _was_typed(fault.row)]

    def _refusal_for(self, fault: RowFault) -> Refusal:
        row, message = fault.row, fault.diagnostic.message
        if fault.miss is None:
            return Refusal(row, Cause.UNUSABLE if row.flaws else Cause.DISPUTED, message)
        lack = what_it_lacks(row, fault.miss, self._is_for_one) if row in self._to_add else None
        return Refusal(row, Cause.UNMATCHED, f"{message} {lack}" if lack else message)

    def _note_rowless_units(self, comparison: TableComparison) -> None:
        catalogue = comparison.catalogue
        # Rows of the tables beside this one don't make it a complete list.
        is_own = (
            bool(decision.rows) for unit in comparison.units for _, decision in unit.decisions
        )
        if (positions := comparison.left_out()) and 2 * sum(is_own) > len(catalogue.units):
            names = _some([quote(catalogue.units[index].name) for index in positions])
            note = f"In {quote(catalogue.name)}, the table has no row for {names}."
            self._first_notes.append(note)

    def _other_rows(self, summaries: list[Summary]) -> Iterator[Refusal]:
        """Count the rows that match nothing here and are no fault, but doubt a misspelt one."""
        matched = matched_in(summaries)
        rows = [row for row in self._rows if row.index not in matched and not row.flaws]
        elsewhere = matched_in(self._elsewhere) if rows else set()
        if number := sum(row.index in elsewhere for row in rows):
            rows = [row for row in rows if row.index not in elsewhere]
            self.notes.append(
                f"Left out {plural(number, 'row')} about the project's other catalogues."
            )
        if number := sum(not _was_typed(row) for row in rows):
            self._has_moved_on = True
            self.notes.append(
                f"Left out {plural(number, 'row')} about things gone since the export."
            )
        retired = [row for row in rows if row.status == RETIRED]
        cells = {fold_name(cell) for row in self._rows if retired for cell in row.cells.values()}
        for row, miss in zip(retired, map(explainer_for(summaries).explain, retired), strict=True):
            if may_retire_another(row, miss, cells):
                yield Refusal(row, Cause.UNCLEAR, f"{miss.message} If it is gone, remove this row.")
            else:
                self.notes.append(f"{place_of([row])}: Nothing to retire. {miss.message}")

    def _unfit_afterwards(
        self, revised: list[tuple[_Draft, Revision, Update | None]], left_out: set[Row]
    ) -> Iterator[Refusal]:
        """Refuse the rows that the applied table would no longer check clean with."""
        if not any(revision.changes_matches for _, revision, _ in revised):
            return
        retiring: set[int] = set()
        unfit: set[Row] = set()
        for draft, revision, update in revised:
            if revision.changes_matches:
                comparison = draft.comparison
                for index in {path[1] for path in revision.retirement.retired}:
                    retiring |= comparison.units[int(index)].rows
                comparison.update(update.new if update else draft.old)
                stale = (
                    (decision.rows[key], key)
                    for _, decision in comparison.stale()
                    for key in decision.stale
                )
                unfit.update(rows[0] for rows, key in stale if revision.would_write(rows, key))
                unfit.update(self._adding_again(comparison, left_out))
        faults = self._faults([draft.comparison.summary() for draft in self._drafts])
        for row in unfit.union(fault.row for fault in faults):
            if row.index in retiring:
                reason = "This row is about something that the table retires. Retire it here too."
            else:
                reason = (
                    "This row goes by a name that the table changes. Write the code in its place."
                )
            yield Refusal(row, Cause.DISPUTED, reason)

    def _adding_again(self, comparison: TableComparison, left_out: set[Row]) -> list[Row]:
        """Return the `new` rows that would miss what they made, because it was renamed."""
        rows = [row for row in self._to_add if row.status == NEW and row not in left_out]
        rows = [row for row in rows if row.index in comparison.rows]
        growth = Growth(comparison, rows, self._is_for_one)
        if not growth.added:
            return []
        grown = self._tables.compare(growth.catalogue, {growth.catalogue.code})
        retirement = Revision(grown, growth, left_out).retirement
        return [row for path, row in growth.added.items() if not retirement.removes(path)]


def _without_slot(update: Update) -> list[str]:
    """Return the names of the new units that no list can take."""
    slots = {slot.category for kind in update.new.detachment_types for slot in kind.slots}
    old = {unit.code for unit in update.old.units} if update.old else set()
    new = (unit for unit in update.new.units if unit.code not in old)
    return [quote(unit.name) for unit in new if slots.isdisjoint(unit.categories)]


def _was_typed(row: Row) -> bool:
    """Whether a person wrote or edited the row, and not an export alone."""
    return row.exported is None or any(map(row.is_edited, row.values))


def _some(words: list[str]) -> str:
    return listing(dict.fromkeys(words), most=_MOST_NAMED)
