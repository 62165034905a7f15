"""A question as an integer program, which any army that keeps the given clauses satisfies.

The program is a relaxation, so a solution may not make a legal army: it adds up the detachments of
a type, and ignores the gaps between a unit's prices. A `Refinement` says where it must be exact.
"""

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise
from typing import NamedTuple

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from muster.audit.clock import Clock, Undecided
from muster.audit.index import Clauses, Question, SlotPosition
from muster.audit.prices import PriceSet, as_ranges, split_total
from muster.audit.shortlist import Candidates, UnitClass
from muster.model.army import Detachment, Selection
from muster.model.catalogue import Count
from muster.model.schema import HIGHEST_LIMIT, MOST_DETACHMENTS, MOST_SELECTIONS

_MOST_UNITS = MOST_DETACHMENTS * MOST_SELECTIONS
_POLL_SECONDS = 0.1
# Python can't handle Ctrl-C while its main thread is inside the solver.
_SOLVER_THREAD = ThreadPoolExecutor(1)
_sum = LinearExpr.sum


class Refinement(NamedTuple):
    types: frozenset[str] = frozenset()
    """The types whose detachments are counted one by one."""
    prices: frozenset[PriceSet] = frozenset()
    """The sets of prices whose gaps are respected."""


class Solution(NamedTuple):
    detachments: tuple[Detachment, ...]
    limit: int
    missed_prices: frozenset[PriceSet]
    """The sets of prices that didn't add up to what the solver spent on them."""


class _Variables(NamedTuple):
    """What one slot takes from one class of units."""

    units: UnitClass
    slot: int
    numbers: list[IntVar]
    """How many selections, for each of the variables that count the type's detachments."""
    spending: list[tuple[range, LinearExpr, IntVar | int]]
    """For each range of prices: how many selections, and their steps above its start in all."""


class IntegerProgram:
    def __init__(
        self,
        candidates: Candidates,
        question: Question,
        clauses: Clauses,
        refinement: Refinement,
        clock: Clock,
    ) -> None:
        self._candidates = candidates
        self._index = candidates.index
        self._catalogue = catalogue = candidates.index.catalogue
        self._question = question
        self._clauses = clauses
        self._refinement = refinement
        self._clock = clock
        self._model = model = CpModel()
        self._limit = model.new_int_var(question.limit or 1, question.limit or HIGHEST_LIMIT, "")
        self._types: dict[int, tuple[list[IntVar], list[_Variables]]] = {}
        """For each type, its number of detachments (or a 0 or 1 for each), and what they take."""
        self._wanted: list[IntVar] = []
        fewest = catalogue.min_detachments if ("min_detachments",) in clauses else 0
        most = catalogue.max_detachments if ("max_detachments",) in clauses else MOST_DETACHMENTS
        for position in candidates.types:
            clock.check()
            self._add_type(position, most)
        self._taken = [choice for _, taken in self._types.values() for choice in taken]
        detachments = _sum([number for numbers, _ in self._types.values() for number in numbers])
        model.add_linear_constraint(detachments, fewest, most)
        if question.unit is not None:
            model.add(_sum(self._wanted) >= 1)
        if question.type_position is not None:
            model.add(self._types[question.type_position][0][0] >= 1)
        self._add_constraints()
        # Even when any army will do, a small one is less likely to break a maximum.
        by_limit = question.smallest and question.limit is None
        model.minimize(self._limit if by_limit else detachments + _number(self._taken))

    def solve(self) -> Solution | None:
        """Return a solution, or None if it is proved that no such army exists."""
        question = self._question
        solver = _solve(self._model, self._clock, optimal=question.smallest)
        solution = None if solver is None else self._solution(solver)
        if solution is None or question.smallest:
            reach = solution.limit if solution else question.limit or HIGHEST_LIMIT
            if any(choice.units.known_up_to < reach for choice in self._taken):
                raise Undecided  # A price that wasn't worked out might have done better.
        return solution

    def _add_type(self, position: int, most: int) -> None:
        kind = self._catalogue.detachment_types[position]
        if kind.max is not None and ("detachment_types", position, "max") in self._clauses:
            most = min(most, kind.max)
        sizes = [1] * most if kind.code in self._refinement.types else [most]
        detachments = [self._model.new_int_var(0, size, "") for size in sizes]
        for earlier, later in pairwise(detachments):
            self._model.add(earlier >= later)  # Symmetry breaking: the used ones come first.
        taken: list[_Variables] = []
        for index, slot in enumerate(kind.slots):
            binding = ("detachment_types", position, "slots", index) in self._clauses
            in_slot = self._add_slot((position, index), sizes, binding and slot.min > 0)
            if binding:
                self._bound_each(detachments, in_slot, slot.min, slot.max)
            taken += in_slot
        self._bound_each(detachments, taken, 0, MOST_SELECTIONS)
        for clause, rule in self._index.per_detachment.items():
            if clause in self._clauses:
                selected = [choice for choice in taken if clause in choice.units.constraints]
                self._bound_each(detachments, selected, rule.min, rule.max)
        self._types[position] = detachments, taken

    def _add_slot(self, slot: SlotPosition, sizes: list[int], compulsory: bool) -> list[_Variables]:
        candidates, unit = self._candidates, self._question.unit
        classes = candidates.classes(slot, self._clauses, compulsory)
        taken = [self._variables(units, slot[1], sizes) for units in classes]
        if unit is not None and slot in unit.slots:
            alone = candidates.class_of([unit], self._clauses)
            taken.append(self._variables(alone, slot[1], sizes))
            self._wanted += taken[-1].numbers
        return taken

    def _variables(self, units: UnitClass, slot: int, sizes: list[int]) -> _Variables:
        model = self._model
        numbers = [model.new_int_var(0, size * MOST_SELECTIONS, "") for size in sizes]
        ranges = as_ranges(units.prices, exact=units.prices in self._refinement.prices)
        in_ranges: list[LinearExpr] = [_sum(numbers)]
        if len(ranges) > 1:
            in_ranges = [model.new_int_var(0, _MOST_UNITS, "") for _ in ranges]
            model.add(_sum(in_ranges) == _sum(numbers))
        variables = _Variables(units, slot, numbers, [])
        for prices, number in zip(ranges, in_ranges, strict=True):
            steps: IntVar | int = 0
            if len(prices) > 1:
                steps = model.new_int_var(0, HIGHEST_LIMIT // prices.step, "")
                model.add(steps <= (len(prices) - 1) * number)
            variables.spending.append((prices, number, steps))
        return variables

    def _bound_each(
        self, detachments: list[IntVar], taken: list[_Variables], least: int, most: int | None
    ) -> None:
        for index, how_many in enumerate(detachments if taken or least else ()):
            number = _sum([choice.numbers[index] for choice in taken])
            if least:
                self._model.add(number >= least * how_many)
            if most is not None:
                self._model.add(number <= most * how_many)

    def _add_constraints(self) -> None:
        model, limit, index = self._model, self._limit, self._index
        model.add(_spent(self._taken) <= limit)
        for clause, rule in index.constraints.items():
            if clause not in self._clauses or clause in index.per_detachment:
                continue
            selected = [choice for choice in self._taken if clause in choice.units.constraints]
            if not (selected or clause in index.minimums):
                continue
            if isinstance(rule, Count):
                most = _MOST_UNITS if rule.max is None else rule.max
                model.add_linear_constraint(_number(selected), rule.min, most)
            else:
                spent = model.new_int_var(0, HIGHEST_LIMIT, "")
                model.add(spent == _spent(selected))
                model.add(100 * spent >= rule.min_percent * limit)
                model.add(100 * spent <= rule.max_percent * limit)

    def _solution(self, solver: CpSolver) -> Solution:
        detachments = []
        missed: set[PriceSet] = set()
        for position, (numbers, taken) in self._types.items():
            kind = self._catalogue.detachment_types[position]
            held: dict[int, list[Selection]] = defaultdict(list)
            for choice in sorted(taken, key=self._dealing_order):
                prices = self._prices_paid(choice, solver, missed)
                for index, number in enumerate(map(solver.value, choice.numbers)):
                    held[index] += (choice.units.selection(prices.pop()) for _ in range(number))
            for index, number in enumerate(map(solver.value, numbers)):
                # Dealt out like cards, so that each slot's units are spread as evenly as can be.
                hands = (tuple(held[index][first::number]) for first in range(number))
                detachments += [Detachment(kind.code, units=hand) for hand in hands]
        return Solution(tuple(detachments), solver.value(self._limit), frozenset(missed))

    def _dealing_order(self, taken: _Variables) -> tuple[object, ...]:
        counted = taken.units.constraints & self._index.per_detachment.keys()
        return taken.slot, sorted(counted, reverse=True)

    def _prices_paid(self, taken: _Variables, solver: CpSolver, missed: set[PriceSet]) -> list[int]:
        paid: list[int] = []
        for prices, variable, steps in taken.spending:
            if number := solver.value(variable):
                self._clock.check()
                total = number * prices.start + solver.value(steps) * prices.step
                found = split_total(total, number, taken.units.prices, prices)
                if sum(found) != total:
                    missed.add(taken.units.prices)
                paid += found
        return paid


def _number(taken: Iterable[_Variables]) -> LinearExpr:
    return _sum([number for choice in taken for number in choice.numbers])


def _spent(taken: Iterable[_Variables]) -> LinearExpr:
    spending = (part for choice in taken for part in choice.spending)
    return _sum([prices.start * number + prices.step * steps for prices, number, steps in spending])


def _solve(model: CpModel, clock: Clock, optimal: bool) -> CpSolver | None:
    """The solver holding a solution, or None if it proves that there is none."""
    clock.check()
    solver = CpSolver()
    settings = solver.parameters
    settings.max_time_in_seconds = clock.remaining
    settings.stop_after_first_solution = not optimal
    settings.catch_sigint_signal = False
    # One worker gives the same answers on every run. The programs are small and many, so the
    # costlier kinds of presolving don't pay.
    settings.num_workers = 1
    settings.linearization_level = 2
    settings.cp_model_probing_level = 0
    settings.symmetry_level = 0
    settings.max_presolve_iterations = 1
    running = _SOLVER_THREAD.submit(solver.solve, model)
    try:
        while wait([running], _POLL_SECONDS).not_done:
            clock.tick()
    finally:
        while not running.done():
            solver.stop_search()
            wait([running], _POLL_SECONDS)
    status = running.result()
    if status == cp_model.INFEASIBLE:
        return None
    if status == cp_model.OPTIMAL or (status == cp_model.FEASIBLE and not optimal):
        return solver
    raise Undecided
