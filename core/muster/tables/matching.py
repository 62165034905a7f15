"""Which rows speak for each unit and option of a catalogue, kept up to date as it is edited."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from muster.model.catalogue import Catalogue, Group, Option, Unit
from muster.model.fields import CODE, UNREAD_NUMBER, UNREAD_TEXT
from muster.rules.lookup import distinct_groups
from muster.rules.memo import PerItem
from muster.syntax.tree import Path
from muster.tables.cells import Value, as_seen, fold_name
from muster.tables.damage import damage_to
from muster.tables.rows import Row, Target

Named = Catalogue | Unit | Group | Option
Claim = tuple[Row, Target]


class Cover(NamedTuple):
    """A unit or an option, and the row that decides each of its keys."""

    path: Path
    """From the unit, so that it is empty for the unit itself."""
    item: Unit | Option
    rows: dict[str, Row]

    def stale_keys(self) -> list[str]:
        return [
            key
            for key, row in self.rows.items()
            if (value := getattr(self.item, key)) != row.values[key]
            and _differs(value, row.values[key])
        ]

    def damage(self) -> str | None:
        """Why the name that the table gives is a spreadsheet's accident, if it is one."""
        if "name" not in self.stale_keys():
            return None
        return damage_to(self.item.name, str(self.rows["name"].values["name"]))

    def new_values(self, keys: Iterable[str]) -> dict[str, Value]:
        values = {key: self.rows[key].values[key] for key in keys}
        # An unwritten "max_models" follows "min_models", away from what the table says.
        if "min_models" in values and "max_models" in self.rows:
            most = self.rows["max_models"].values["max_models"]
            if most != values["min_models"]:
                values["max_models"] = most
        return values


def _differs(value: object, wanted: object) -> bool:
    if isinstance(value, str):
        return value != UNREAD_TEXT and as_seen(value) != as_seen(str(wanted))
    return UNREAD_TEXT not in value if isinstance(value, tuple) else value != UNREAD_NUMBER


class Conflict(NamedTuple):
    """Two rows that disagree, of which neither is narrower. They are given by their indexes."""

    row: int
    earlier: int
    key: str


class Matches:
    """What the rows say of one unit, or of one group."""

    __slots__ = ("conflicts", "covers", "rows", "stale")

    def __init__(self) -> None:
        self.rows: set[int] = set()
        """The indexes of those that match, even if narrower ones beat them."""
        self.covers: list[Cover] = []
        self.stale: list[Cover] = []
        """The covers whose item differs from its rows."""
        self.conflicts: list[Conflict] = []

    def add(self, path: Path, item: Unit | Option, claims: Sequence[Claim]) -> None:
        self.rows.update(row.index for row, _ in claims)
        if len(claims) == 1 and not claims[0][0].only_overrides:
            deciding = dict.fromkeys(claims[0][0].values, claims[0][0])
        else:
            deciding = dict(self._decide(claims))
        if deciding:
            self.covers.append(cover := Cover(path, item, deciding))
            if cover.stale_keys():
                self.stale.append(cover)

    def _decide(self, claims: Sequence[Claim]) -> Iterator[tuple[str, Row]]:
        given = (key for row, _ in claims if not row.only_overrides for key in row.values)
        for key in dict.fromkeys(given):
            rivals = [claim for claim in claims if key in claim[0].values]
            targets = {target for _, target in rivals}
            beaten = {one for one in targets if any(it.is_narrower_than(one) for it in targets)}
            best = (row for row, target in rivals if target not in beaten)
            first, *others = sorted(best, key=lambda row: row.index)
            if against := [row for row in others if row.values[key] != first.values[key]]:
                self.conflicts += (Conflict(row.index, first.index, key) for row in against)
            else:
                yield key, first

    def include(self, position: int, group: "Matches") -> None:
        def placed(covers: list[Cover]) -> Iterator[Cover]:
            for path, item, rows in covers:
                yield Cover(("option_groups", position, *path), item, rows)

        self.rows |= group.rows
        self.conflicts += group.conflicts
        self.covers += placed(group.covers)
        self.stale += placed(group.stale)


class Cells:
    """The cells of one column, by the codes and names that they stand for.

    Some have a second meaning, for a catalogue in which the first finds nothing. A cell that looks
    like a code may be a name, and a name that the table changes may have been changed already.
    """

    def __init__(self, cells: Iterable[str], renames: Iterable[tuple[str, str]] = ()) -> None:
        self._codes: set[str] = set()
        self._names: dict[str, list[str]] = {}
        self._second_meanings: dict[str, list[str]] = {}
        for cell in sorted(set(cells) - {""}):
            if is_code := CODE.matches(cell):
                self._codes.add(cell)
            by_name = self._second_meanings if is_code else self._names
            by_name.setdefault(fold_name(cell), []).append(cell)
        for old, new in renames:
            if old and old not in self._codes:
                self._second_meanings.setdefault(fold_name(new), []).append(old)
        self.fell_back: set[str] = set()
        """The cells that have matched by their second meaning."""
        self.settled: set[str] = set()
        """The cells whose first meaning is known to match, and which so have no second."""

    def first_naming(self, item: Named) -> list[str]:
        by_name = self._names.get(fold_name(item.name), []) if self._names else []
        return [item.code, *by_name] if item.code in self._codes else by_name

    def naming(self, item: Named) -> list[str]:
        """Those that stand for an item, after the empty one, which stands for any."""
        found = ["", *self.first_naming(item)]
        for cell in self._second_meanings.get(fold_name(item.name), ()):
            if cell not in found and cell not in self.settled:
                found.append(cell)
                self.fell_back.add(cell)
        return found


def items_in(catalogue: Catalogue, column: str) -> Iterable[Named]:
    """All that a cell of the column could stand for, with some repeats."""
    if column in ("catalogue", "unit"):
        return catalogue.units if column == "unit" else [catalogue]
    groups = distinct_groups(catalogue.units)
    return groups if column == "group" else chain.from_iterable(one.options for one in groups)


class Matcher:
    """Matches one catalogue, as it changes, with the rows that are about it."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        self.claims = claims
        self._on_units: dict[str, list[Claim]] = {}
        self._on_options: dict[tuple[str, str, str], list[Claim]] = {}
        self._options_of: dict[str, set[str]] = {}
        """The option cells that go with each unit cell."""
        for claim in claims:
            kind, _, unit, group, option = claim[1]
            if kind == "unit":
                self._on_units.setdefault(unit, []).append(claim)
            else:
                self._on_options.setdefault((unit, group, option), []).append(claim)
                self._options_of.setdefault(unit, set()).add(option)
        self._columns = {
            column: Cells((getattr(one, column) for _, one in claims), _renames(claims, column))
            for column in ("unit", "group", "option")
        }
        self._forget()

    def _forget(self) -> None:
        self._per_unit = PerItem[Unit, Matches](lambda unit: [self._match_unit(unit)])
        self._option_cells = lru_cache(maxsize=4096)(self._name_options)
        self._group_matches = lru_cache(maxsize=4096)(self._match_group)

    def match(self, catalogue: Catalogue) -> list[Matches]:
        """For each unit in turn."""
        if not self.claims:
            return []
        found = self._per_unit(catalogue.units)
        # Second meanings are rare, so the whole catalogue is searched only once one was used.
        for column, cells in self._columns.items():
            if cells.fell_back:
                firsts = chain.from_iterable(map(cells.first_naming, items_in(catalogue, column)))
                if (settled := cells.fell_back.intersection(firsts)) != cells.settled:
                    cells.settled = settled
                    self._forget()
                    return self.match(catalogue)
        return [matches[0] for _, matches in found]

    def _match_unit(self, unit: Unit) -> Matches:
        matches, cells = Matches(), self._columns["unit"].naming(unit)
        if claims := [claim for cell in cells for claim in self._on_units.get(cell, ())]:
            matches.add((), unit, claims)
        cells = [cell for cell in cells if cell in self._options_of]
        for position, group in enumerate(unit.option_groups if cells else ()):
            # Copies of a group share their matches, unless a row names the unit of one.
            named = self._option_cells(group)[1]
            apt = tuple(cell for cell in cells if not self._options_of[cell].isdisjoint(named))
            if apt:
                matches.include(position, self._group_matches(group, apt))
        return matches

    def _name_options(self, group: Group) -> tuple[list[list[str]], set[str]]:
        """The cells that stand for each option, and all of them together."""
        cells = list(map(self._columns["option"].naming, group.options))
        return cells, set().union(*cells)

    def _match_group(self, group: Group, unit_cells: tuple[str, ...]) -> Matches:
        matches, group_cells = Matches(), self._columns["group"].naming(group)
        for position, option_cells in enumerate(self._option_cells(group)[0]):
            keys = product(unit_cells, group_cells, option_cells)
            if claims := [claim for key in keys for claim in self._on_options.get(key, ())]:
                matches.add(("options", position), group.options[position], claims)
        return matches


def _renames(claims: Sequence[Claim], column: str) -> Iterator[tuple[str, str]]:
    for row, target in claims:
        if target.kind == column and "name" in row.values:
            yield getattr(target, column), str(row.values["name"])
