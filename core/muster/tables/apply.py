"""Apply Table, for the command line and the editor alike: from a table's changes to patches."""

import os
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from muster.errors import Refused, RefusedFile
from muster.model.catalogue import Catalogue
from muster.model.schema import to_dict
from muster.project.army_rules import rules_naming
from muster.project.linking import Chosen, Linker
from muster.project.paths import shown
from muster.project.project import configured_tables
from muster.project.source import Source
from muster.project.writing import Patch
from muster.reading.document import Document
from muster.reading.patching import CopyPatcher, text_edits
from muster.rules.fix import Append, Remove, edited
from muster.rules.keys import DUPLICATE_KEY
from muster.syntax.style import Style
from muster.syntax.tree import Path
from muster.tables.changes import Change, bundled
from muster.tables.columns import ALL
from muster.tables.drafts import Edit, Known, stands_for
from muster.tables.refusals import Cause, rest_table
from muster.tables.resolve import resolve
from muster.tables.statements import only_edits
from muster.tables.table import Table, current, known
from muster.wording import listing, plural, quote


class Update(NamedTuple):
    patch: Patch
    old: Catalogue | None
    """None for a new catalogue."""
    new: Catalogue
    changes: Sequence[Change]


def extent(updates: Sequence[Update]) -> str:
    """Say how much the updates change, as in "3 values in 2 files", after "Changed"."""
    counts, files = Counter[str](), plural(len(updates), "file")
    for _, edit, places, _ in (change for update in updates for change in update.changes):
        counts[{Append: "addition", Remove: "removal"}.get(type(edit), "new value")] += len(places)
    if counts.keys() <= {"new value"}:
        return f"{plural(counts.total(), 'value')} in {files}"
    return f"{files}, with {listing(plural(n, noun) for noun, n in counts.items())}"


class TablePlan:
    """What applying a table would change. Unless it is `partial`, one refusal stops all of it."""

    def __init__(self, path: str, chosen: Chosen, add: bool, partial: bool, folder: str) -> None:
        """`add` takes unmatched rows as new. New catalogues go in `folder`."""
        self._add, self._folder = add, folder
        homes = {source.path: (linker, source) for linker, source in chosen}
        linkers = {linker.project: linker for linker, _ in chosen}.values()
        listed = [{os.path.realpath(it) for it in configured_tables(at.project)} for at in linkers]
        # A table under `tables` is judged as `check` judges it: whole, and beside the others.
        together = {it for tables in listed if os.path.realpath(path) in tables for it in tables}
        others = known(it for linker in linkers for it in current(linker) if it.path not in homes)
        self._known = known(source for _, source in chosen)
        self._known += (other._replace(is_chosen=bool(together)) for other in others)
        rows, notes = (table := Table(path)).read(self._known)
        cells = {row.target.catalogue for row in rows}
        has = {it for it in cells if any(stands_for(it, at.model) for at in self._known)}
        whole = cells if together else (cells - has - {"", ALL} if add else ())
        self._rows = [row if row.target.catalogue in whole else only_edits(row) for row in rows]
        for other in sorted(together - {os.path.realpath(path)}):
            exceptions, _ = Table(other).read(self._known)
            self._rows += (replace(row, held=frozenset(["status"])) for row in exceptions)
        _require_loading(chosen, cells)
        resolution = resolve(self._rows, self._known, add, folder)
        own = {it.row: it for it in resolution.refusals if it.row.file is table}
        causes = {it.other for it in own.values() if it.cause is Cause.FOLLOWS}
        self.refusals = [it for it in resolution.refusals if it.row in own or it.row in causes]
        self.updates, patcher = list[Update](), CopyPatcher()
        self.rest = rest_table(self.refusals, resolution.exceptions) if self.refusals else None
        """The rows that are left out, as the text of a CSV file."""
        self.notes = [f"{shown(path)}: {note.message}" for note in notes] + resolution.notes
        self.can_partial = False
        """Whether some rows are refused, and the others would write something."""
        for file, (catalogue, changes, _, rowless) in resolution.revisions.items():
            (linker, source), model = homes.get(file, (None, None)), catalogue.model
            changes = bundled(changes, lambda row: row.file is table)
            if model.units and not source:
                self.notes += [f"Left out the changes to {shown(file)}."] * bool(changes)
                continue
            if rowless and len(together) < 2:
                names = listing((quote(model.units[at].name) for at in rowless), most=20)
                self.notes.append(f"In {quote(model.name)}, the table has no row for {names}.")
            self.can_partial |= bool(changes and self.refusals)
            if changes and (partial or not self.refusals):
                self.updates.append(done := update(catalogue, changes, source, patcher))
                self.notes += (f"{shown(file)}: {note}" for note in _left_to_do(done, linker))
        if self.updates and any(row.exported for row in self._rows):
            self.notes.append("Once this is applied, export again before you edit any more.")
        self._has_moved_on = resolution.has_moved_on

    @property
    def can_add(self) -> bool:
        """Whether `add` would make something of a row that was refused."""
        if self._add or all(refusal.cause is not Cause.UNMATCHED for refusal in self.refusals):
            return False
        added = resolve(self._rows, self._known, True, self._folder)
        return len(added.refusals) < len(self.refusals)

    def outcome(self, verb: str, updates: Sequence[Update]) -> str:
        """Sum up, with a verb such as "Changed"."""
        rows = plural(len(self.refusals), "row")
        if self.updates:
            return f"{verb} {extent(updates)}." + f" Left out {rows}." * bool(self.refusals)
        if self.refusals:
            return f"Nothing was changed, because {rows} can't be applied."
        agreed = "The catalogues already agree with the table."
        return "The table has no edits to apply." if self._has_moved_on else agreed


def _require_loading(chosen: Chosen, cells: set[str]) -> None:
    """A catalogue that the engine refuses stops the job, unless no row can be about it."""
    for source in (it for _, it in chosen if not (it.reading.loads and it.writable_back)):
        model = source.reading.model
        is_named = isinstance(model, Catalogue) and model.code and cells.isdisjoint(("", ALL))
        if not is_named or any(stands_for(cell, model) for cell in cells):
            raise RefusedFile(shown(source.path))


def _left_to_do(done: Update, linker: Linker | None) -> Iterator[str]:
    old, new = ({it.code: it for it in at.units} if at else {} for at in (done.old, done.new))
    slots = {slot.category for kind in done.new.detachment_types for slot in kind.slots}
    added = (unit for unit in new.values() if unit.code not in old)
    if names := [quote(unit.name) for unit in added if slots.isdisjoint(unit.categories)]:
        yield f"No detachment type has a slot for {listing(names, most=20)}. Add one by hand."
    stepped = {change.unit for change in done.changes if change.edit.path == ("units",)}
    for code in (code for code in old if code in stepped or code not in new):
        if linker and (rules := rules_naming(linker, done.new.code, code)):
            what = "gets steps with codes of their own" if code in new else "is retired"
            yield f"{quote(old[code].name)} {what}. Mend the army rules {listing(rules, most=20)}."


def update(
    old: Known, changes: Sequence[Change], file: Source | None, patcher: CopyPatcher
) -> Update:
    """Write some changes to a catalogue's text, or to a new file, and read it back."""
    outer: list[Edit] = []
    inner: dict[tuple[Path, ...], list[Edit]] = defaultdict(list)
    for _, edit, places, _ in changes:
        if places[0] and edit.path:
            inner[places].append(edit)
        elif edit.path[-1:] != ("slots",) or edit not in outer:  # Several units may want one slot.
            outer += (replace(edit, path=place + edit.path) for place in places)
    if file is None:
        model: Any = old.model
        patch = Patch.new_file(old.path, Style().write(to_dict(edited(model, outer)), "") + "\n")
    else:
        found = text_edits(file.reading, outer) if outer else []
        found += patcher.text_edits(file.reading, inner)
        patch = Patch(file, sorted(found, key=itemgetter(0, 1)))
    reading = Document(patch.content, "catalogue", patch.bytes.removeprefix(BOM_UTF8)).reading
    for fault in (fault for fault in reading.faults if fault.rule is not DUPLICATE_KEY):
        raise Refused(f"The engine would refuse {shown(old.path)}: {fault.message}")
    return Update(patch, old.model if file else None, reading.lookup.catalogue, changes)
