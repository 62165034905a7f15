"""Which rows speak for each unit, group and option of a catalogue, as it is edited."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from muster.model.catalogue import Catalogue, Group, Unit
from muster.model.steps import is_step, plain_name, step_name, without_size
from muster.rules.memo import Column, PerItem
from muster.syntax.tree import Path
from muster.tables.cells import fold_name
from muster.tables.columns import RETIRED
from muster.tables.deciding import SIZED_KEYS, Claim, Decision, Dispute
from muster.tables.naming import Cells, Named, items_in
from muster.tables.rows import Row, Size

Placed = tuple[Path, Decision]
"""A decision, and the path to its item from its unit or group. That is empty for those."""


class Matches:
    """What the rows say of one unit, or of one group and its options. Copies share theirs."""

    def __init__(self) -> None:
        self.decisions: list[Placed] = []
        self.stale: list[Placed] = []
        """The decisions whose item differs from its rows."""
        self.groups: list[tuple[Path, Matches]] = []
        """A unit's groups that have rows. The next three sum them up too."""
        self.rows: set[int] = set()
        """The indexes of the rows that match, even if narrower ones beat them."""
        self.deciding: set[int] = set()
        """The indexes of the matching rows that have a say."""
        self.disputes: list[Dispute] = []
        self.other_sizes: list[tuple[int, Size]] = []
        """The rows that name the unit at a size that it lacks, each with the unit's range."""
        self.steps_of = ""
        """The unit's plain name, if it is one of several steps."""

    def add(self, path: Path, decision: Decision) -> None:
        self.rows.update([row.index for row, _ in decision.claims])
        self.deciding.update(
            [row.index for key, rows in decision.rows.items() if key != "status" for row in rows]
        )
        self.disputes += decision.disputes
        self.decisions.append((path, decision))
        if decision.stale:
            self.stale.append((path, decision))

    def include(self, position: int, group: "Matches") -> None:
        self.groups.append((("option_groups", position), group))
        self.rows |= group.rows
        self.deciding |= group.deciding
        self.disputes += group.disputes

    def parts(self) -> list[tuple[Path, "Matches"]]:
        """Return a unit's own matches and its groups', each with its path from the unit."""
        return [((), self), *self.groups]

    def all_decisions(self) -> Iterator[Placed]:
        return (
            (at + path, decision) for at, part in self.parts() for path, decision in part.decisions
        )

    def all_stale(self) -> Iterator[Placed]:
        return ((at + path, decision) for at, part in self.parts() for path, decision in part.stale)


class _Step(NamedTuple):
    name: str
    """The plain name."""
    most: int
    fewest: int
    code: str
    is_numbered: bool

    @classmethod
    def of(cls, unit: Unit) -> "_Step":
        return cls(plain_name(unit), unit.max_models, unit.min_models, unit.code, is_step(unit))


class Matcher:
    """Matches one catalogue, as it changes, with the rows that are about it."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        self._claims: dict[tuple[str, ...], list[Claim]] = {}
        """By their cells, from the unit down to what they are about."""
        self._options_of: dict[str, set[str]] = {}
        """The option cells that go with each unit cell. A row about a group has an empty one."""
        for claim in claims:
            kind, _, unit, group, option = claim.target
            cells = (unit, group, option)[: ("unit", "group", "option").index(kind) + 1]
            self._claims.setdefault(cells, []).append(claim)
            if kind != "unit":
                self._options_of.setdefault(unit, set()).add(option)
        self.columns = {
            column: Cells(
                (getattr(target, column) for _, target in claims), _renames(claims, column)
            )
            for column in ("unit", "group", "option")
        }
        self._sizes, self._last_sizes = Column(_Step.of), list[_Step]()
        self._steps: dict[str, list[_Step]] = {}
        """The sizes of each unit that comes in steps, smallest first, by its plain name."""
        self._forget()

    def _forget(self) -> None:
        self._per_unit = PerItem[Unit, Matches](lambda unit: [self._match_unit(unit)])
        self._option_cells = lru_cache(maxsize=4096)(self._name_options)
        self._group_matches = lru_cache(maxsize=4096)(self._match_group)

    def match(self, catalogue: Catalogue) -> list[Matches]:
        """Return each unit's matches in turn."""
        if not self._claims:
            return []
        self._find_steps(catalogue.units)
        found = self._per_unit(catalogue.units)
        # Second meanings are rare, so the whole catalogue is searched only once one was used.
        for column, cells in self.columns.items():
            if cells.fell_back:
                firsts = chain.from_iterable(map(cells.first_naming, items_in(catalogue, column)))
                if (settled := cells.fell_back.intersection(firsts)) != cells.settled:
                    cells.settled = settled
                    self._forget()
                    return self.match(catalogue)
        return [matches[0] for _, matches in found]

    def _find_steps(self, units: Sequence[Unit]) -> None:
        sizes = self._sizes(units)
        if sizes is not self._last_sizes:
            self._last_sizes = sizes
            steps: dict[str, list[_Step]] = {size.name: [] for size in sizes if size.is_numbered}
            for size in sorted(size for size in sizes if size.name in steps):
                steps[size.name].append(size)
            if steps != self._steps:
                self._steps = steps
                self._forget()

    def _match_unit(self, unit: Unit) -> Matches:
        matches, cells = Matches(), self.columns["unit"].naming(unit)
        steps = self._steps.get(plain_name(unit), [])
        matches.steps_of = plain_name(unit) if steps else ""
        if claims := self._claims_on(unit, cells, steps, matches):
            matches.add((), Decision(unit, claims, is_stepped=bool(steps)))
        cells = [cell for cell in cells if cell in self._options_of]
        for position, group in enumerate(unit.option_groups if cells else ()):
            # Copies of a group share their matches, unless a row names the unit of one.
            named = self._option_cells(group)[1]
            apt = tuple(cell for cell in cells if not self._options_of[cell].isdisjoint(named))
            if apt and (found := self._group_matches(group, apt)).decisions:
                matches.include(position, found)
        return matches

    def _claims_on(
        self, unit: Unit, cells: list[str], steps: list[_Step], matches: Matches
    ) -> list[Claim]:
        """Return the claims on the unit itself, which for a step depend on their sizes."""
        named = [claim for cell in cells for claim in self._claims.get((cell,), ())]
        claims = [claim for claim in named if claim.row.size is None and _may_claim(claim, unit)]
        sized = [claim for claim in named if claim.row.size]
        if steps:
            by_code = (
                self._claims.get((step.code,), ()) for step in steps if step.code not in cells
            )
            sized += [claim for claim in chain.from_iterable(by_code) if claim.row.size]
            ranges = [(step.fewest, step.most) for step in steps]
            own = unit.min_models, unit.max_models
            if is_step(unit) and not all(step.is_numbered for step in steps):
                # A price with no size is for the step that has the plain name.
                claims = [claim for claim in claims if not _prices_plain_name(claim, unit)]
        else:
            given = {key: value for row, _ in named for key, value in row.values.items()}
            fewest, most = (given.get(key) for key in ("min_models", "max_models"))
            own = (
                fewest if isinstance(fewest, int) else unit.min_models,
                most if isinstance(most, int) else unit.max_models,
            )
            ranges = [own := (own[0], max(own))]
        for claim in sized:
            low, high = claim.row.size or own
            holding = (size for size in ranges if size[0] <= low and high <= size[1])
            if next(holding, None) == own:
                claims.append(claim)
            else:
                matches.other_sizes.append((claim.row.index, own))
        return claims

    def _name_options(self, group: Group) -> tuple[list[list[str]], set[str]]:
        """Return the cells that stand for each option, and all of them together."""
        cells = list(map(self.columns["option"].naming, group.options))
        return cells, set().union(*cells)

    def _match_group(self, group: Group, unit_cells: tuple[str, ...]) -> Matches:
        matches, group_cells = Matches(), self.columns["group"].naming(group)
        if claims := self._claims_at(group, unit_cells, group_cells):
            matches.add((), Decision(group, claims))
        wanted = set().union(*map(self._options_of.__getitem__, unit_cells))
        for position, option_cells in enumerate(self._option_cells(group)[0]):
            cells = [cell for cell in option_cells if cell in wanted]
            option = group.options[position]
            if cells and (claims := self._claims_at(option, unit_cells, group_cells, cells)):
                matches.add(("options", position), Decision(option, claims))
        return matches

    def _claims_at(self, item: Named, *cells: Sequence[str]) -> list[Claim]:
        named = [claim for key in product(*cells) for claim in self._claims.get(key, ())]
        return [claim for claim in named if _may_claim(claim, item)]


def _may_claim(claim: Claim, item: Named) -> bool:
    """A row that has retired "captain" must not go on to its namesake, "captain-2"."""
    if claim.row.status != RETIRED or (isinstance(item, Unit) and is_step(item)):
        return True
    return not item.code.startswith(f"{getattr(claim.target, claim.target.kind)}-")


def _prices_plain_name(claim: Claim, step: Unit) -> bool:
    cell = claim.target.unit
    is_plain = cell != step.code and fold_name(cell) == fold_name(plain_name(step))
    return is_plain and not claim.row.values.keys().isdisjoint(SIZED_KEYS)


def _renames(claims: Sequence[Claim], column: str) -> Iterator[tuple[str, str, Row]]:
    """Give each cell with the name that its row leaves. A step's name follows its most models."""
    for row, target in claims:
        if target.kind == column:
            cell, most = getattr(target, column), row.values.get("max_models")
            if "name" in row.values:
                yield cell, str(row.values["name"]), row
            elif isinstance(most, int) and without_size(cell) != cell:
                yield cell, step_name(without_size(cell), most), row
