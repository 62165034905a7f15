"""One catalogue as a table would leave it: its edits, and the rows that can't be trusted there."""

from collections.abc import Container, Iterator
from enum import StrEnum
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from muster.model.catalogue import Catalogue, Group, Option, Unit
from muster.model.schema import to_dict
from muster.project.paths import shown
from muster.project.source import Source
from muster.project.writing import Patch
from muster.reading.document import Document
from muster.reading.patching import text_edits_in_copies
from muster.rules.fix import Append, Remove, Set, value_at
from muster.rules.keys import DUPLICATE_KEY
from muster.syntax.style import Style
from muster.syntax.tree import Path
from muster.tables.adding import with_open_detachment
from muster.tables.cells import Value, in_words
from muster.tables.check import TableComparison
from muster.tables.columns import WHICH
from muster.tables.deciding import Decision
from muster.tables.matching import Named, stands_for
from muster.tables.retiring import Retirement
from muster.tables.rows import Row
from muster.wording import quote

Part = TypeVar("Part", Catalogue, Unit, Group, Option)

_PARTS = {Catalogue: "units", Unit: "option_groups", Group: "options"}
_BOUNDS = ("min_models", "max_models", "min", "max")


class Cause(StrEnum):
    """Why rows are refused. Each ends a sentence that starts with their number."""

    UNMATCHED = "with nothing to match"
    UNUSABLE = "with a value that can't be used"
    UNCLEAR = "with two meanings"
    DISPUTED = "at odds with other rows"
    ILLEGAL = "that would break a catalogue"


class Refusal(NamedTuple):
    row: Row
    cause: Cause
    reason: str


class Update(NamedTuple):
    patch: Patch
    old: Catalogue | None
    """None for a new catalogue."""
    new: Catalogue
    values: int
    """How many of them change, in what was there before."""
    added: int
    retired: int


class Revision:
    def __init__(
        self, comparison: TableComparison, added: dict[Path, Row], left_out: Container[Row]
    ) -> None:
        """The comparison's catalogue holds the `added` things already, and they are still bare."""
        self._catalogue, self._added, self._left_out = comparison.catalogue, added, left_out
        self.refusals: list[Refusal] = []
        self.moved_on: list[str] = []
        """The values that have changed since they were exported, and are left."""
        self._values: dict[Path, dict[str, Value]] = {}
        self._changes: list[tuple[Path, str, Row]] = []
        """Each key that changes, and why. A thing's "status" is whether it exists."""
        for path, row in added.items():
            self._change(path, "status", row)
        for path, decision in comparison.stale():
            if keys := [key for key in decision.stale if self._takes(path, decision, key)]:
                self._values[path] = decision.new_values(keys)
        for index, unit in enumerate(comparison.units if added else ()):
            for path, decision in unit.decisions:
                self._require_all_rows(("units", index, *path), decision)
        retired = [path for path, values in self._values.items() if "status" in values]
        self.retirement = Retirement(self._catalogue, retired)

    @property
    def changes_matches(self) -> bool:
        """Whether rows might find other things afterwards than they do now."""
        return any(key in ("name", "status", *_BOUNDS[:2]) for _, key, _ in self._changes)

    def would_write(self, rows: list[Row], key: str) -> bool:
        """Whether a value that these rows give is one to apply."""
        is_left_out = any(row in self._left_out for row in rows)
        return not is_left_out and any(row.is_edited(key) for row in rows)

    def _is_new(self, path: Path) -> bool:
        return path in self._added or path[:2] in self._added

    def _takes(self, path: Path, decision: Decision, key: str) -> bool:
        """Whether a key that differs is to be written. If a row is to blame, it is refused."""
        rows, item = decision.rows[key], decision.item
        if any(row in self._left_out for row in rows) or (key == "status" and self._is_new(path)):
            return False
        row = next((row for row in rows if row.is_edited(key)), rows[0])
        if row.exported is not None and key != "status" and not self._is_new(path):
            now = getattr(item, key)
            state = f'{quote(item.name)} now has "{key}": {in_words(now)}'
            if not row.is_edited(key):
                self.moved_on.append(state)
                return False
            if not row.had(key, now):
                reason = (
                    f"{state}, which is newer than this export. To keep that, type it here. "
                    'To replace it, empty this row\'s "exported" cell.'
                )
                self.refusals.append(Refusal(row, Cause.UNCLEAR, reason))
        if doubt := decision.doubts.get(key):
            if key == "name":
                renaming = f"{quote(item.name)} to {in_words(decision.values[key])}"
                doubt = f"This would rename {renaming}. {doubt}"
            self.refusals += (Refusal(row, Cause.UNCLEAR, doubt) for row in rows)
            return False
        for row in rows:
            self._change(path, key, row)
        return True

    def _change(self, path: Path, key: str, row: Row) -> None:
        """Note a change, and refuse its row if the empty cells may not reach that far."""
        self._changes.append((path, key, row))
        for column, cell in row.above.items():
            depth = 2 * WHICH.index(column)
            if depth < len(path):
                owner = value_at(self._catalogue, path[:depth])
                assert isinstance(owner, Named)
                if not stands_for(cell, owner):
                    reason = (
                        f'The empty "{column}" could mean {quote(cell)}, as above, or every '
                        f"{column}. Write the {column} in this row too, or * for all."
                    )
                    self.refusals.append(Refusal(row, Cause.UNCLEAR, reason))
                    return

    def _require_all_rows(self, path: Path, decision: Decision) -> None:
        """A new thing isn't made without a row that is left out, or it would get a wrong value."""
        maker = self._added.get(path)
        for row, _ in decision.claims if maker else ():
            if maker and row in self._left_out:
                reason = f"This can't be added without {row.label_from(maker)}, which is left out."
                self.refusals.append(Refusal(maker, Cause.DISPUTED, reason))

    def update(self, source: Source | None, path: str) -> Update | None:
        """Return the change to the catalogue's file, or to a new one, if the engine takes it."""
        if not self._changes:
            return None
        removes = self.retirement.removes
        changed = {
            at: values
            for at, values in self._values.items()
            if not (self._is_new(at) or removes(at))
        }
        added = [at for at in self._added if not (self._is_new(at[:-2]) or removes(at))]
        if source is None:
            whole = with_open_detachment(self._with_values((), self._catalogue))
            patch = Patch.new_file(path, Style().write(to_dict(whole), "") + "\n")
        else:
            patch = Patch(source, text_edits_in_copies(source.reading, self._edits(changed, added)))
        if (new := self._reread(patch)) is None:
            return None
        values = len({(at, key) for at, key, _ in self._changes if at in changed})
        old = source.loaded_catalogue if source else None
        return Update(patch, old, new, values, len(added), len(self.retirement.retired))

    def _edits(
        self, changed: dict[Path, dict[str, Value]], added: list[Path]
    ) -> Iterator[Set | Append | Remove]:
        for path, values in changed.items():
            yield from (Set((*path, key), value) for key, value in values.items())
        for path in added:
            item = value_at(self._catalogue, path)
            assert isinstance(item, Unit | Group | Option)
            yield Append(path[:-1], self._with_values(path, item))  # type: ignore[type-var]
        yield from self.retirement.edits()

    def _with_values(self, path: Path, item: Part) -> Part:
        """Return a new thing with the table's values, in itself and in its parts."""
        values: dict[str, object] = dict(self._values.get(path, ()))
        if key := _PARTS.get(type(item)):
            parts = enumerate(getattr(item, key))
            values[key] = tuple(self._with_values((*path, key, at), part) for at, part in parts)
        return replace(item, **values)

    def _reread(self, patch: Patch) -> Catalogue | None:
        """Return the new catalogue, unless values that are each fine don't go together."""
        reading = Document(patch.content, "catalogue").reading
        if reading.loads and isinstance(reading.model, Catalogue):
            return reading.model
        by_unit: dict[str, list[tuple[Path, str, Row]]] = {}
        for change in self._changes:
            by_unit.setdefault(self._catalogue.units[int(change[0][1])].code, []).append(change)
        for fault in reading.faults:
            if fault.rule is not DUPLICATE_KEY:
                unit = value_at(reading.model, (fault.path or ())[:2])
                changes, what = self._changes, ""
                if isinstance(unit, Unit) and unit.code in by_unit:
                    changes, what = by_unit[unit.code], f"{quote(unit.name)} in "
                reason = f"The engine would refuse {what}{shown(patch.path)}: {fault.message}"
                self.refusals += (Refusal(row, Cause.ILLEGAL, reason) for row in _suspects(changes))
        return None


def _suspects(changes: list[tuple[Path, str, Row]]) -> list[Row]:
    """Return the rows that most likely made a catalogue break one of the engine's bounds."""
    for keys in _BOUNDS, ("status",):
        if rows := [row for _, key, row in changes if key in keys]:
            return rows
    return [row for _, _, row in changes]
