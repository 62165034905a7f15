"""Answering a question with the solver, from as little of the catalogue as it takes.

A list is first sought among a few units, under all the rules. A proof is sought among all the
units, under a few rules: each constraint splits the pools, so it joins the program only once a
drafted army breaks it. What can't be done under some of the rules can't be done under all.
"""

from collections.abc import Hashable
from contextlib import suppress
from math import inf

from muster.audit import bits
from muster.audit.clauses import (
    Clauses,
    constraint_clause,
    constraint_mask,
    detachment_clauses,
    slot_clauses,
)
from muster.audit.clock import Clock, Undecided
from muster.audit.engine import HIGHEST_LIMIT
from muster.audit.pools import Supply
from muster.audit.program import Detail, Draft, Program
from muster.audit.question import Question
from muster.audit.referee import Referee
from muster.audit.roster import Roster
from muster.audit.shortlist import Shortlists
from muster.model.army import ArmyList
from muster.model.catalogue import PointsShare
from muster.rules.finding import Finding

_FIRST_CEILING = 8


class Search:
    def __init__(self, roster: Roster, referee: Referee, clock: Clock) -> None:
        self._roster = roster
        self._referee = referee
        self._clock = clock
        self._shortlists = Shortlists(roster)
        self._everything = Supply.within(roster, HIGHEST_LIMIT)
        catalogue = roster.catalogue
        self._structure = frozenset([*slot_clauses(catalogue), *detachment_clauses(catalogue)])
        self._all_clauses = self._structure | _constraints(roster.floors | roster.caps)
        self._known: dict[Hashable, tuple[float, float]] = {}
        """For like questions: the highest price that was possible, and the lowest that wasn't."""

    def answer(self, question: Question) -> ArmyList | Clauses:
        """A legal list, or clauses that rule one out."""
        own = question.recruit.mask if question.recruit else 0
        clauses = self._structure | _constraints(own & self._roster.caps)
        if not self.is_possible(question, clauses):
            return clauses
        answer = self._shortlisted(question) or self._pursue(
            self._everything, question, clauses | _constraints(self._roster.floors)
        )
        if isinstance(answer, ArmyList):
            self._shortlists.learn_from(answer)
        return answer

    def smallest(self, question: Question) -> ArmyList | None:
        """The list at the smallest limit, or with the fewest selections at the question's limit."""
        question = question._replace(smallest=True)
        prices = (one.prices.cheapest or 0 for one in self._roster.recruits.values())
        dearest, ceiling = max(prices), _FIRST_CEILING
        clauses = self._structure | _constraints(self._roster.floors)
        # Low limits come first, because they leave few units to think about.
        while question.limit is None and ceiling < dearest:
            supply = Supply.within(self._roster, ceiling)
            answer = self._pursue(supply, question._replace(ceiling=ceiling), clauses)
            if isinstance(answer, ArmyList):
                return answer
            clauses, ceiling = answer, min(ceiling * 3 // 2, HIGHEST_LIMIT)
        answer = self._pursue(self._everything, question, clauses)
        return answer if isinstance(answer, ArmyList) else None

    def is_possible(self, question: Question, clauses: Clauses) -> bool:
        """Whether there would be such an army if the catalogue had only these clauses."""
        if self._priced_out(question, clauses):
            return False
        key, price = self._likeness(question, clauses)
        highest, lowest = self._known.get(key, (-inf, inf))
        if not highest < price < lowest:
            return price <= highest
        detail = Detail()
        while draft := Program(self._everything, question, clauses, detail, self._clock).solve():
            violations = [
                one
                for one in self._referee.violations(draft.detachments, draft.limit)
                if one.rule.name == "points-limit"
                or (one.rule.name == "constraint" and one.causes[0].path in clauses)
            ]
            if not violations:
                break
            detail = _sharpened(detail, draft, violations)
        self._known[key] = (price, lowest) if draft else (highest, price)
        return draft is not None

    def _priced_out(self, question: Question, clauses: Clauses) -> bool:
        """The commonest proof needs no solver: the unit alone costs more than is allowed."""
        recruit, limit = question.recruit, question.limit or question.ceiling
        if recruit is None:
            return False
        positions = bits.members(recruit.mask & constraint_mask(clauses))
        rules = (self._roster.catalogue.constraints[index] for index in positions)
        allowed = [rule.allowance(limit)[1] for rule in rules if isinstance(rule, PointsShare)]
        return recruit.prices.cheapest is None or recruit.prices.cheapest > min([limit, *allowed])

    def _shortlisted(self, question: Question) -> ArmyList | None:
        for supply in self._shortlists.supplies(question):
            with suppress(Undecided), self._clock.share(0.2):
                answer = self._pursue(supply, question, self._all_clauses)
                if isinstance(answer, ArmyList):
                    return answer
        return None

    def _pursue(self, supply: Supply, question: Question, clauses: Clauses) -> ArmyList | Clauses:
        """Adds clauses and detail until a draft is legal, or the supply is proved to have none."""
        detail = Detail()
        while draft := Program(supply, question, clauses, detail, self._clock).solve():
            army = self._referee.accepted(draft.detachments, question.limit)
            if army is not None and (not question.smallest or army.points_limit <= draft.limit):
                return army
            violations = self._referee.violations(draft.detachments, draft.limit)
            broken = {one.causes[0].path for one in violations if one.rule.name == "constraint"}
            if broken <= clauses:
                detail = _sharpened(detail, draft, violations)
            clauses |= broken
        return clauses

    def _likeness(self, question: Question, clauses: Clauses) -> tuple[Hashable, int]:
        """Questions with one key differ only in a unit's price, and a lower one is never worse."""
        recruit = question.recruit
        if recruit is None:
            return (question, clauses), 0
        pool = self._everything.pool([recruit], constraint_mask(clauses))
        if not pool.complete:
            return (question, clauses), 0
        prices = pool.prices if pool.mask & self._roster.least_shares else None
        return (question.limit, clauses, recruit.homes, pool.mask, prices), pool.cheapest


def _constraints(mask: int) -> Clauses:
    return frozenset(map(constraint_clause, bits.members(mask)))


def _sharpened(detail: Detail, draft: Draft, violations: list[Finding]) -> Detail:
    """More detail where the draft broke a rule that its program kept."""
    uneven = {
        draft.detachments[int(one.values["detachment"]) - 1].type
        for one in violations
        if "detachment" in one.values
    }
    sharper = Detail(detail.types | uneven, detail.prices | draft.missed_prices)
    if sharper == detail:
        raise Undecided  # The army is legal, but as a file it is too large for the engine.
    return sharper
