"""One catalogue as a table would leave it: its edits, and the rows that can't be trusted there."""

from collections.abc import Collection
from functools import cache
from itertools import chain, starmap
from operator import itemgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from muster.model.catalogue import Catalogue, Group, Unit
from muster.model.schema import to_dict
from muster.project.paths import shown
from muster.project.source import Source
from muster.project.writing import Patch
from muster.reading.document import Document
from muster.reading.patching import CopyPatcher, InnerEdit, text_edits
from muster.reading.reading import Reading, site_of
from muster.rules.fix import Append, Set, value_at
from muster.rules.keys import DUPLICATE_KEY
from muster.syntax.style import Style
from muster.syntax.text import Edit
from muster.syntax.tree import Path
from muster.tables.adding import Growth
from muster.tables.cells import Value, in_words
from muster.tables.check import TableComparison
from muster.tables.columns import WHICH
from muster.tables.deciding import Decision
from muster.tables.matching import Matches
from muster.tables.naming import Named, stands_for
from muster.tables.new_catalogues import with_open_detachment
from muster.tables.refusals import Cause, Refusal, held_back
from muster.tables.retiring import GROUP_DEPTH, Retirement
from muster.tables.rows import Row
from muster.wording import quote

_PARTS: dict[type, str] = {Catalogue: "units", Unit: "option_groups", Group: "options"}
_BOUNDS = ("min_models", "max_models", "min", "max")
_FINDING_KEYS = ("name", "status", "min_models", "max_models")


class Update(NamedTuple):
    patch: Patch
    old: Catalogue | None
    """None for a new catalogue."""
    new: Catalogue
    values: int
    """How many of them change, in what was there before."""
    added: int
    retired: int


class _Outcome:
    """What the rows write in one unit's own keys, or in one group. Copies share theirs."""

    def __init__(self) -> None:
        self.values: dict[Path, dict[str, Value]] = {}
        """By the path from the unit or group. The "status" is among them for what is retired."""
        self.edits: tuple[Set, ...] = ()
        """The same for the things that were there before, and stay."""
        self.count = 0
        self.changes: list[tuple[str, Row]] = []
        self.retired: list[Path] = []
        self.inheriting: set[Row] = set()
        """The rows among the changes whose empty cells could mean "the same as above"."""


class Revision:
    def __init__(
        self, comparison: TableComparison, growth: Growth | None, left_out: Collection[Row]
    ) -> None:
        """The comparison's catalogue has had its growth, and new things are still bare."""
        self._catalogue, self._left_out = comparison.catalogue, left_out
        self._added = growth.added if growth else {}
        self.refusals: list[Refusal] = []
        self.moved_on: list[str] = []
        """The values that have changed since they were exported, and are left."""
        self._outcomes: dict[Path, _Outcome] = {}
        self._shared = cache(self._outcome)
        for path, row in self._added.items():
            self._doubt_reach(path, row)
            if doubt := row.file.doubt_letters(" ".join(row.cells.values())):
                self.refusals.append(Refusal(row, Cause.UNCLEAR, doubt))
        for index, unit in enumerate(comparison.units):
            for inner, part in unit.parts():
                self._take(("units", index, *inner), part)
        for index in growth.widened if growth else ():
            outcome = self._outcomes.setdefault(("units", index), _Outcome())
            if "max_models" not in outcome.values.get((), ()):
                outcome.edits += (Set(("max_models",), self._catalogue.units[index].max_models),)
                outcome.count += 1
        outcomes = self._outcomes.items()
        retired = (path + inner for path, outcome in outcomes for inner in outcome.retired)
        self.retirement = Retirement(self._catalogue, retired)

    @property
    def changes_matches(self) -> bool:
        """Whether rows might find other things afterwards than they do now."""
        outcomes = set(self._outcomes.values())
        return any(key in _FINDING_KEYS for outcome in outcomes for key, _ in outcome.changes)

    def would_write(self, rows: list[Row], key: str) -> bool:
        """Whether a value that these rows give is one to apply."""
        is_left_out = any(row in self._left_out for row in rows)
        return not is_left_out and any(row.is_edited(key) for row in rows)

    def _is_new(self, path: Path) -> bool:
        return path in self._added or path[:2] in self._added

    def _take(self, path: Path, part: Matches) -> None:
        for inner, decision in part.decisions if self._left_out else ():
            self._require_all_rows(path + inner, decision)
        new = (
            [inner for inner, _ in part.stale if self._is_new(path + inner)] if self._added else ()
        )
        if part.stale and (outcome := self._shared(part, tuple(new))).values:
            self._outcomes[path] = outcome
            for row in outcome.inheriting:
                self._doubt_reach(path, row)

    def _outcome(self, part: Matches, new: tuple[Path, ...]) -> _Outcome:
        outcome = _Outcome()
        for inner, decision in part.stale:
            keys = [key for key in decision.stale if self._accepts(decision, key, inner in new)]
            if not keys:
                continue
            values = outcome.values[inner] = decision.new_values(keys)
            outcome.changes += [(key, row) for key in keys for row in decision.rows[key]]
            if decision.is_retired:
                outcome.retired.append(inner)
            elif inner not in new:
                outcome.edits += tuple(Set((*inner, key), value) for key, value in values.items())
                outcome.count += len(keys)
        outcome.inheriting = {row for _, row in outcome.changes if row.above}
        return outcome

    def _accepts(self, decision: Decision, key: str, is_new: bool) -> bool:
        """Whether a key that differs is to be written. If a row is to blame, it is refused."""
        rows, item = decision.rows[key], decision.item
        if any(row in self._left_out for row in rows):
            return False
        row = next((row for row in rows if row.is_edited(key)), rows[0])
        if row.exported is not None and key != "status" and not is_new:
            now = getattr(item, key)
            state = f'{quote(item.name)} now has "{key}": {in_words(now)}'
            if not row.is_edited(key):
                self.moved_on.append(state)
                return False
            if not row.had(key, now):
                why = "which is newer than this export"
                if not row.exported:
                    why = 'and "exported" holds another row\'s record, as after a sort without it'
                reason = (
                    f"{state}, {why}. To keep that value, type it here. "
                    'To replace it, empty this row\'s "exported" cell, or export again.'
                )
                self.refusals.append(Refusal(row, Cause.UNCLEAR, reason))
        if doubt := decision.doubts.get(key):
            if key == "name":
                renaming = f"{quote(item.name)} to {in_words(decision.values[key])}"
                doubt = f"This would rename {renaming}. {doubt}"
            self.refusals += (Refusal(row, Cause.UNCLEAR, doubt) for row in rows)
        return not doubt

    def _doubt_reach(self, path: Path, row: Row) -> None:
        """Refuse a row that writes here only if its empty cells don't mean the same as above."""
        for column, cell in row.above.items():
            depth = 2 * WHICH.index(column)
            owner = value_at(self._catalogue, path[:depth])
            # A row that is about a unit doesn't go on from the unit above it.
            is_inside = depth == 0 or len(path) > 2
            if is_inside and isinstance(owner, Named) and not stands_for(cell, owner):
                reason = (
                    f'The empty "{column}" could mean {quote(cell)}, as above, or every '
                    f"{column}. Write the {column} in this row too, or * for all."
                )
                self.refusals.append(Refusal(row, Cause.UNCLEAR, reason))
                return

    def _require_all_rows(self, path: Path, decision: Decision) -> None:
        """Refuse the rows that need one which is left out, to make a thing or give it a value."""
        needs = [(rows, rows) for rows in decision.rows.values() if len(rows) > 1]
        if maker := self._added.get(path):
            needs.append(([maker], [row for row, _ in decision.claims]))
        for rows, needed in needs:
            if other := next((row for row in needed if row in self._left_out), None):
                self.refusals += (held_back(row, other) for row in rows if not row.only_overrides)

    def update(self, source: Source | None, path: str, patcher: CopyPatcher) -> Update | None:
        """Return the change to the catalogue's file, or to a new one, if the engine takes it."""
        removes = self.retirement.removes
        kept = {at: outcome for at, outcome in self._outcomes.items() if not removes(at)}
        added = [at for at in self._added if not (self._is_new(at[:-2]) or removes(at))]
        retired = [at for at in self.retirement.retired if not self._is_new(at)]
        values = sum(outcome.count for outcome in kept.values())
        if not (values or added or retired):
            return None
        if source is None:
            whole = with_open_detachment(self._with_values((), self._catalogue))
            patch = Patch.new_file(path, Style().write(to_dict(whole), "") + "\n")
        else:
            patch = Patch(source, self._text_edits(source.reading, kept, added, patcher))
        if (new := self._reread(patch)) is None:
            return None
        old = source.loaded_catalogue if source else None
        return Update(patch, old, new, values, len(added), len(retired))

    def _text_edits(
        self, reading: Reading, kept: dict[Path, _Outcome], added: list[Path], patcher: CopyPatcher
    ) -> list[Edit]:
        in_groups: dict[Path, tuple[InnerEdit, ...]] = {}
        others: list[InnerEdit] = []
        for path, outcome in kept.items():
            if len(path) < GROUP_DEPTH:
                others += (Set(path + edit.path, edit.value) for edit in outcome.edits)
            elif outcome.edits:
                in_groups[path] = outcome.edits
        appends = (
            Append(at[:-1], self._with_values(at, value_at(self._catalogue, at))) for at in added
        )
        removals = (edit for edit in self.retirement.edits() if not self._is_new(edit.path))
        for edit in chain[InnerEdit](appends, removals):
            group, inner = edit.path[:GROUP_DEPTH], edit.path[GROUP_DEPTH:]
            if inner:
                in_groups[group] = (*in_groups.get(group, ()), replace(edit, path=inner))
            else:
                others.append(edit)
        edits = text_edits(reading, others) + patcher.text_edits(reading, in_groups)
        return sorted(edits, key=itemgetter(0, 1))

    def _with_values(self, path: Path, item: Any) -> Any:
        """Return a new thing with the table's values, in itself and in its parts."""
        outcome = self._outcomes.get(path[:GROUP_DEPTH])
        values: dict[str, object] = (
            dict(outcome.values.get(path[GROUP_DEPTH:], ())) if outcome else {}
        )
        if key := _PARTS.get(type(item)):
            parts = (((*path, key, at), part) for at, part in enumerate(getattr(item, key)))
            kept = ((at, part) for at, part in parts if not self.retirement.removes(at))
            values[key] = tuple(starmap(self._with_values, kept))
        return replace(item, **values)

    def _reread(self, patch: Patch) -> Catalogue | None:
        """Return the new catalogue, unless values that are each fine don't go together."""
        reading = Document(patch.content, "catalogue").reading
        if reading.loads and isinstance(reading.model, Catalogue):
            return reading.model
        by_unit: dict[str, list[tuple[str, Row]]] = {}
        changes = [(at, [("status", row)]) for at, row in self._added.items()]
        for at, own in changes + [(at, outcome.changes) for at, outcome in self._outcomes.items()]:
            by_unit.setdefault(self._catalogue.units[int(at[1])].code, []).extend(own)
        for fault in reading.faults:
            if fault.rule is not DUPLICATE_KEY:
                unit = reading.model and value_at(reading.model, site_of(reading, fault).path[:2])
                if isinstance(unit, Unit) and unit.code in by_unit:
                    rows, what = _suspects(by_unit[unit.code]), f"{quote(unit.name)} in "
                else:
                    rows, what = _suspects([*chain(*by_unit.values())], ("status",)), ""
                reason = f"The engine would refuse {what}{shown(patch.path)}: {fault.message}"
                self.refusals += (Refusal(row, Cause.ILLEGAL, reason) for row in rows)
        return None


def _suspects(changes: list[tuple[str, Row]], likeliest: tuple[str, ...] = _BOUNDS) -> list[Row]:
    """Return the rows that most likely made a catalogue break one of the engine's limits."""
    for keys in likeliest, ("status",):
        if rows := [row for key, row in changes if key in keys]:
            return rows
    return [row for _, row in changes]
