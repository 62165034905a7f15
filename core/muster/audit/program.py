"""A question as an integer program, which any army that keeps the given clauses satisfies.

It starts loose in two ways, so a solution may not make such an army: the detachments of a type are
added up, and a pool's prices have no gaps. `Detail` says where it must be exact.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from muster.audit import bits
from muster.audit.clauses import (
    FEWEST_DETACHMENTS,
    MOST_DETACHMENTS_IN_ARMY,
    Clauses,
    constraint_mask,
    slot_clause,
    type_clause,
)
from muster.audit.clock import Clock, Undecided
from muster.audit.engine import HIGHEST_LIMIT, MOST_DETACHMENTS, MOST_SELECTIONS
from muster.audit.pools import Pool, Supply
from muster.audit.question import Question
from muster.audit.roster import Home
from muster.audit.solving import solve
from muster.model.army import Detachment, Selection
from muster.model.catalogue import Count

_MOST_UNITS = MOST_DETACHMENTS * MOST_SELECTIONS
_sum = LinearExpr.sum


class Detail(NamedTuple):
    types: frozenset[str] = frozenset()
    """The types whose detachments are counted one by one."""
    prices: frozenset[int] = frozenset()
    """The sets of prices whose gaps are respected."""


class Draft(NamedTuple):
    detachments: tuple[Detachment, ...]
    limit: int
    missed_prices: frozenset[int]
    """The sets of prices that didn't add up to what the solution spends."""


class _Purchase(NamedTuple):
    """Selections priced within one run: how many, and how many steps up from its first in all."""

    run: bits.Run
    number: LinearExpr
    steps: IntVar | int


class _Intake(NamedTuple):
    """What one slot takes from one pool."""

    pool: Pool
    slot: int
    numbers: list[IntVar]
    """One for each of the type's blocks."""
    purchases: list[_Purchase]


class Program:
    def __init__(
        self, supply: Supply, question: Question, clauses: Clauses, detail: Detail, clock: Clock
    ) -> None:
        self._supply = supply
        self._roster = supply.roster
        self._catalogue = catalogue = supply.roster.catalogue
        self._question = question
        self._clauses = clauses
        self._active = constraint_mask(clauses)
        self._detail = detail
        self._clock = clock
        self._model = model = CpModel()
        self._limit = model.new_int_var(question.limit or 1, question.limit or question.ceiling, "")
        self._types: dict[int, tuple[list[IntVar], list[_Intake]]] = {}
        """Each type's blocks, which are numbers of detachments, and what they take."""
        self._wanted: list[IntVar] = []
        capped = MOST_DETACHMENTS_IN_ARMY in clauses
        most = catalogue.max_detachments if capped else MOST_DETACHMENTS
        for position in supply.kinds:
            clock.check()
            self._add_type(position, most)
        self._intakes = [one for _, intakes in self._types.values() for one in intakes]
        detachments = _sum([block for blocks, _ in self._types.values() for block in blocks])
        fewest = catalogue.min_detachments if FEWEST_DETACHMENTS in clauses else 0
        model.add_linear_constraint(detachments, fewest, most)
        if question.recruit is not None:
            model.add(_sum(self._wanted) >= 1)
        if question.kind is not None:
            model.add(self._types[question.kind][0][0] >= 1)
        self._add_army_rules()
        # Even when any army will do, aiming for a small one keeps it clear of the mosts.
        by_limit = question.smallest and question.limit is None
        model.minimize(self._limit if by_limit else detachments + _number(self._intakes))

    def solve(self) -> Draft | None:
        """None is a proof that no such army exists."""
        question = self._question
        solver = solve(self._model, self._clock, best=question.smallest)
        draft = None if solver is None else self._draft(solver)
        if draft is None or question.smallest:
            reach = draft.limit if draft else question.limit or question.ceiling
            if any(one.pool.known_up_to < reach for one in self._intakes):
                raise Undecided  # A price that wasn't worked out might have done better.
        return draft

    def _add_type(self, position: int, most: int) -> None:
        model, kind = self._model, self._catalogue.detachment_types[position]
        if kind.max is not None and type_clause(position) in self._clauses:
            most = min(most, kind.max)
        sizes = [1] * most if kind.code in self._detail.types else [most]
        blocks = [model.new_int_var(0, size, "") for size in sizes]
        for earlier, later in pairwise(blocks):
            model.add(earlier >= later)
        intakes: list[_Intake] = []
        for index, slot in enumerate(kind.slots):
            binding = slot_clause(position, index) in self._clauses
            taken = self._add_slot((position, index), sizes, binding and slot.min > 0)
            if binding:
                self._bound_each(blocks, taken, slot.min, slot.max)
            intakes += taken
        self._bound_each(blocks, intakes, 0, MOST_SELECTIONS)
        for index in bits.members(self._active & self._roster.per_detachment):
            rule = self._catalogue.constraints[index]
            assert isinstance(rule, Count)
            selected = [one for one in intakes if one.pool.mask >> index & 1]
            self._bound_each(blocks, selected, rule.min, rule.max)
        self._types[position] = blocks, intakes

    def _add_slot(self, home: Home, sizes: list[int], compulsory: bool) -> list[_Intake]:
        pools = self._supply.pools(home, self._active, compulsory)
        intakes = [self._intake(pool, home[1], sizes) for pool in pools]
        recruit = self._question.recruit
        if recruit is not None and home in recruit.homes:
            intakes.append(self._intake(self._supply.pool([recruit], self._active), home[1], sizes))
            self._wanted += intakes[-1].numbers
        return intakes

    def _intake(self, pool: Pool, slot: int, sizes: list[int]) -> _Intake:
        model = self._model
        numbers = [model.new_int_var(0, size * MOST_SELECTIONS, "") for size in sizes]
        if pool.prices.bit_count() == 1:
            runs = [bits.Run(pool.cheapest)]
        elif pool.prices in self._detail.prices:
            runs = bits.runs(pool.prices)
        else:
            runs = [bits.hull(pool.prices)]
        shares: list[LinearExpr] = [_sum(numbers)]
        if len(runs) > 1:
            shares = [model.new_int_var(0, _MOST_UNITS, "") for _ in runs]
            model.add(_sum(shares) == _sum(numbers))
        purchases = []
        for run, number in zip(runs, shares, strict=True):
            steps = model.new_int_var(0, HIGHEST_LIMIT // run.step, "") if run.steps else 0
            if run.steps:
                model.add(steps <= run.steps * number)
            purchases.append(_Purchase(run, number, steps))
        return _Intake(pool, slot, numbers, purchases)

    def _bound_each(
        self, blocks: list[IntVar], intakes: list[_Intake], least: int, most: int | None
    ) -> None:
        for index, detachments in enumerate(blocks if intakes or least else ()):
            number = _sum([one.numbers[index] for one in intakes])
            if least:
                self._model.add(number >= least * detachments)
            if most is not None:
                self._model.add(number <= most * detachments)

    def _add_army_rules(self) -> None:
        model, limit = self._model, self._limit
        model.add(_spent(self._intakes) <= limit)
        for index in bits.members(self._active & ~self._roster.per_detachment):
            rule = self._catalogue.constraints[index]
            selected = [one for one in self._intakes if one.pool.mask >> index & 1]
            if not (selected or self._roster.floors >> index & 1):
                continue
            if isinstance(rule, Count):
                most = _MOST_UNITS if rule.max is None else rule.max
                model.add_linear_constraint(_number(selected), rule.min, most)
            else:
                spent = model.new_int_var(0, HIGHEST_LIMIT, "")
                model.add(spent == _spent(selected))
                model.add(100 * spent >= rule.min_percent * limit)
                model.add(100 * spent <= rule.max_percent * limit)

    def _draft(self, solver: CpSolver) -> Draft:
        detachments = []
        missed: set[int] = set()
        for position, (blocks, intakes) in self._types.items():
            kind = self._catalogue.detachment_types[position]
            held: dict[int, list[Selection]] = defaultdict(list)
            for intake in sorted(intakes, key=self._dealing_order):
                prices = self._prices_paid(intake, solver, missed)
                for index, number in enumerate(intake.numbers):
                    held[index] += (
                        intake.pool.selection(prices.pop()) for _ in range(solver.value(number))
                    )
            for index, number_of in enumerate(map(solver.value, blocks)):
                # Dealt out like cards, so that each slot's units are spread as evenly as can be.
                hands = (tuple(held[index][first::number_of]) for first in range(number_of))
                detachments += [Detachment(kind.code, units=hand) for hand in hands]
        return Draft(tuple(detachments), solver.value(self._limit), frozenset(missed))

    def _dealing_order(self, intake: _Intake) -> tuple[int, int]:
        return intake.slot, intake.pool.mask & self._roster.per_detachment

    def _prices_paid(self, intake: _Intake, solver: CpSolver, missed: set[int]) -> list[int]:
        prices: list[int] = []
        for run, variable, steps in intake.purchases:
            if number := solver.value(variable):
                self._clock.check()
                total = number * run.first + solver.value(steps) * run.step
                found = bits.terms(intake.pool.prices & run.as_bits(), number, total)
                if sum(found) != total:
                    missed.add(intake.pool.prices)
                prices += found
        return prices


def _number(intakes: Iterable[_Intake]) -> LinearExpr:
    return _sum([number for one in intakes for number in one.numbers])


def _spent(intakes: Iterable[_Intake]) -> LinearExpr:
    purchases = (purchase for one in intakes for purchase in one.purchases)
    return _sum([run.first * number + run.step * steps for run, number, steps in purchases])
