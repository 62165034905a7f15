"""Export Table and Apply Table, for the command line and the editor alike."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from muster.errors import RefusedFile
from muster.model.catalogue import Catalogue, Unit
from muster.project.linking import Chosen, Linker
from muster.project.paths import shown
from muster.project.project import configured_tables
from muster.project.source import Source
from muster.project.writing import Patch
from muster.reading.document import Document
from muster.reading.patching import text_edits_in_copies
from muster.rules.feature_rules import TABLE_UNMATCHED
from muster.rules.keys import DUPLICATE_KEY
from muster.tables.cells import in_words
from muster.tables.check import Summary, TableComparison, Tables, edits_for
from muster.tables.columns import ALL
from muster.tables.matching import Cover
from muster.tables.rows import Row
from muster.wording import Progress, listing, plural, quote

_MOST_LISTED = 5


def _loaded(source: Source) -> Catalogue:
    catalogue = source.loaded_catalogue
    if catalogue is None or not source.writable_back:
        raise RefusedFile(shown(source.path))
    return catalogue


def tables_beside(path: str, chosen: Chosen) -> list[str]:
    """The tables that muster.toml lists along with this one, which may hold its exceptions."""
    others: list[str] = []
    for project in dict.fromkeys(linker.project for linker, _ in chosen):
        tables = {_file_at(one): one for one in configured_tables(project)}
        if tables.pop(_file_at(path), None):
            others += tables.values()
    return others


def _file_at(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))


class Update(NamedTuple):
    patch: Patch
    old: Catalogue
    new: Catalogue
    values: int
    """How many of them change."""


class Refusal(NamedTuple):
    row: Row
    reason: str


class TablePlan:
    """What applying tables would change. If any row is refused, nothing may be written."""

    def __init__(
        self, tables: Tables, chosen: Chosen, progress: Progress = lambda task: None
    ) -> None:
        self.updates: list[Update] = []
        self.refusals: list[Refusal] = []
        self.notes = list(tables.notes)
        self._tables = tables
        self._found: dict[tuple[Row, str], dict[object, list[str]]] = {}
        """For a key of a row with no unit, each value that its copies hold, and on which units."""
        summaries = []
        for number, (linker, source) in enumerate(chosen, 1):
            progress(f"Comparing catalogue {number} of {len(chosen)}")
            summaries.append(self._add(linker, source))
            linker.project.release_if_large(source.identity.code)
        self.refusals += self._unusable_rows(summaries, chosen)
        self.refusals += self._ambiguous_rows()
        self.refusals = sorted(dict.fromkeys(self.refusals), key=lambda one: one.row.index)

    @property
    def extent(self) -> str:
        values = plural(sum(update.values for update in self.updates), "value")
        return f"{values} in {plural(len(self.updates), 'file')}"

    @property
    def verdict(self) -> str:
        """When there is nothing to write."""
        if not self.refusals:
            return "The catalogues already agree with the table."
        rows = len({refusal.row for refusal in self.refusals})
        return f"Nothing was changed, because {plural(rows, 'row')} can't be applied."

    def _add(self, linker: Linker, source: Source) -> Summary:
        comparison = self._tables.compare(linker, source)
        if comparison is not None and source.identity.code and not comparison.has_rows:
            return comparison.summary(source.reading.loads)
        old = _loaded(source)
        assert comparison is not None
        summary, stale = comparison.summary(True), list(comparison.stale())
        self._note_values(old, comparison)
        for cover in stale:
            if damage := cover.damage():
                row = cover.rows["name"]
                renaming = f"{quote(cover.item.name)} to {in_words(row.values['name'])}"
                self.refusals.append(Refusal(row, f"This would rename {renaming}. {damage}"))
        if stale:
            edits = [edit for one in stale for edit in edits_for(one, one.rows)]
            patch = Patch(source, text_edits_in_copies(source.reading, edits))
            if (new := self._reread(patch, stale)) is not None:
                values = sum(len(cover.stale_keys()) for cover in stale)
                self.updates.append(Update(patch, old, new, values))
                if any(edit.path[-1] == "name" for edit in edits):
                    self.refusals += self._lost_by_renaming(linker, new, summary)
        return summary

    def _note_values(self, catalogue: Catalogue, comparison: TableComparison) -> None:
        for unit, matches in zip(catalogue.units, comparison.units, strict=False):
            for cover in matches.covers:
                for key, row in cover.rows.items():
                    if row.needs_agreement:
                        found = self._found.setdefault((row, key), {})
                        found.setdefault(getattr(cover.item, key), []).append(unit.name)

    def _reread(self, patch: Patch, stale: list[Cover]) -> Catalogue | None:
        """The new catalogue, unless values that are each fine don't go together."""
        reading = Document(patch.content, "catalogue").reading
        for fault in reading.faults:
            if fault.rule is not DUPLICATE_KEY:
                place = (fault.path or ())[:2]
                cover = next((one for one in stale if one.path == place), stale[0])
                keys = cover.stale_keys()
                row = cover.rows[next((key for key in keys if key.endswith("models")), keys[0])]
                what = quote(cover.item.name) if isinstance(cover.item, Unit) and place else "it"
                reason = f"The engine would refuse {what} in {shown(patch.path)}: {fault.message}"
                self.refusals.append(Refusal(row, reason))
        return reading.model if reading.loads and isinstance(reading.model, Catalogue) else None

    def _lost_by_renaming(self, linker: Linker, new: Catalogue, old: Summary) -> Iterator[Refusal]:
        """Checking against an applied table must be clean, whatever names it changed."""
        after = self._tables.compare_model(linker, new)
        summary = after.summary(True)
        lost = {
            *old.matched - summary.matched,
            *(one.row for one in summary.conflicts - old.conflicts),
        }
        lost.update(one.rows[key].index for one in after.stale() for key in one.stale_keys())
        reason = "This row goes by a name that the table changes. Write the code in its place."
        return (Refusal(self._tables.rows[index], reason) for index in lost)

    def _unusable_rows(self, summaries: list[Summary], chosen: Chosen) -> Iterator[Refusal]:
        faults = list(self._tables.row_faults(summaries))
        unmatched = {row.index for row, fault in faults if fault.rule is TABLE_UNMATCHED}
        elsewhere = unmatched and unmatched & self._matched_in_others(chosen)
        if elsewhere:
            rows = plural(len(elsewhere), "row")
            self.notes.append(f"Left out {rows} about the project's other catalogues.")
        return (Refusal(row, one.message) for row, one in faults if row.index not in elsewhere)

    def _matched_in_others(self, chosen: Chosen) -> set[int]:
        """One catalogue may take its part of a table that is for the whole project."""
        sources = {source for _, source in chosen}
        return {
            index
            for linker in {linker.project: linker for linker, _ in chosen}.values()
            for source in linker.project.catalogues()
            if source not in sources and source.reading.loads
            for index in self._tables.summary(linker, source).matched
        }

    def _ambiguous_rows(self) -> Iterator[Refusal]:
        for (row, key), found in self._found.items():
            if len(found) > 1:
                by_count = sorted(found.items(), key=lambda one: -len(one[1]))
                values = [f"{in_words(value)} on {_some(units)}" for value, units in by_count]
                if len(values) > _MOST_LISTED:
                    values[_MOST_LISTED:] = [plural(len(values) - _MOST_LISTED, "other value")]
                name = row.targets[-1].option or row.targets[-1].unit or ALL
                yield Refusal(
                    row,
                    f'The copies of {quote(name)} differ in "{key}": '
                    f'{listing(values)}. In a "unit" column, name the unit that you mean, '
                    "or write * to set them all.",
                )


def _some(units: list[str]) -> str:
    return quote(units[0]) if len(units) == 1 else f"{len(units)} units like {quote(units[0])}"
