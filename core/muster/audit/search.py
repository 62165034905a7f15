"""Answering a question with the solver, from as little of the catalogue as it takes.

A list is first sought among a few units, under all the rules. A proof is sought among all the
units by lazy constraint generation: each constraint makes the program larger, so it joins only
once a solution breaks it. What can't be done under some of the rules can't be done under all.
"""

from contextlib import suppress

from muster.audit.clock import Clock, Undecided
from muster.audit.index import CatalogueIndex, Clauses, Question
from muster.audit.program import IntegerProgram, Refinement, Solution
from muster.audit.shortlist import Candidates, Shortlists
from muster.audit.witnesses import army_of, witness
from muster.model.army import ArmyList
from muster.model.schema import HIGHEST_LIMIT
from muster.rules.diagnostics import Finding
from muster.rules.lists.constraints import CONSTRAINT
from muster.rules.lists.validation import POINTS_LIMIT, validate_list


class Search:
    def __init__(self, index: CatalogueIndex, clock: Clock) -> None:
        self.index = index
        self._clock = clock
        self._shortlists = Shortlists(index)
        self._everything = Candidates(index, index.lookup.types.positions.values(), index.units_in)

    def answer(self, question: Question) -> ArmyList | Clauses:
        """A legal list, or clauses that rule one out."""
        index, clauses = self.index, self.index.slots_and_detachment_limits
        if question.unit is not None:
            clauses |= question.unit.constraints & index.maximums
        if not self.is_possible(question, clauses):
            return clauses
        answer = self._from_shortlists(question) or self._solve_lazily(
            self._everything, question, clauses | index.minimums
        )
        if isinstance(answer, ArmyList):
            self._shortlists.learn_from(answer)
        return answer

    def smallest(self, question: Question) -> ArmyList | None:
        """The list at the smallest limit, or with the fewest selections at the question's limit."""
        index, question = self.index, question._replace(smallest=True)
        clauses = index.slots_and_detachment_limits | index.minimums
        answer = self._solve_lazily(self._everything, question, clauses)
        return answer if isinstance(answer, ArmyList) else None

    def is_possible(self, question: Question, clauses: Clauses) -> bool:
        """Whether there would be such an army if the catalogue had only these clauses."""
        if self._is_too_dear(question, clauses):
            return False
        refinement = Refinement()
        while solution := self._solve(self._everything, question, clauses, refinement):
            violations = [
                violation
                for violation in self._violations(solution)
                if violation.rule is POINTS_LIMIT
                or (violation.rule is CONSTRAINT and violation.causes[0].path in clauses)
            ]
            if not violations:
                return True
            refinement = _refined(refinement, solution, violations)
        return False

    def _is_too_dear(self, question: Question, clauses: Clauses) -> bool:
        """The commonest proof needs no solver: the unit alone costs more than is allowed."""
        unit, limit = question.unit, question.limit or HIGHEST_LIMIT
        if unit is None:
            return False
        shares = filter(None, map(self.index.shares.get, unit.constraints & clauses))
        allowed = min([limit, *(rule.allowance(limit)[1] for rule in shares)])
        return unit.prices.cheapest is None or unit.prices.cheapest > allowed

    def _from_shortlists(self, question: Question) -> ArmyList | None:
        clauses = self.index.slots_and_detachment_limits.union(self.index.constraints)
        for candidates in self._shortlists.narrowest_first(question):
            with suppress(Undecided), self._clock.share(0.2):
                answer = self._solve_lazily(candidates, question, clauses)
                if isinstance(answer, ArmyList):
                    return answer
        return None

    def _solve_lazily(
        self, candidates: Candidates, question: Question, clauses: Clauses
    ) -> ArmyList | Clauses:
        """Adds clauses and refinements until a solution is legal, or there is none."""
        refinement = Refinement()
        while solution := self._solve(candidates, question, clauses, refinement):
            army = witness(self.index, solution.detachments, question.limit)
            if army is not None and (not question.smallest or army.points_limit <= solution.limit):
                return army
            violations = self._violations(solution)
            broken = {
                violation.causes[0].path for violation in violations if violation.rule is CONSTRAINT
            }
            if broken <= clauses:
                refinement = _refined(refinement, solution, violations)
            clauses |= broken
        return clauses

    def _solve(
        self, candidates: Candidates, question: Question, clauses: Clauses, refinement: Refinement
    ) -> Solution | None:
        return IntegerProgram(candidates, question, clauses, refinement, self._clock).solve()

    def _violations(self, solution: Solution) -> list[Finding]:
        army = army_of(self.index.catalogue, solution.detachments, solution.limit)
        return validate_list(army, self.index.lookup).violations


def _refined(refinement: Refinement, solution: Solution, violations: list[Finding]) -> Refinement:
    """Makes the program exact where its solution broke a rule that it was meant to keep."""
    uneven = {
        solution.detachments[int(violation.values["detachment"]) - 1].type
        for violation in violations
        if "detachment" in violation.values
    }
    refined = Refinement(refinement.types | uneven, refinement.prices | solution.missed_prices)
    if refined == refinement:
        raise Undecided  # The army is legal, but as a file it is too large for the engine.
    return refined
