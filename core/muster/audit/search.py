"""Answering a question with the solver, from as few of the rules as it takes.

Most constraints never matter to a given question, and each one splits the pools. So a constraint
joins the program only once a drafted army breaks it. What can't be done under some of the rules
can't be done under all.
"""

from collections.abc import Hashable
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
from muster.audit.program import Detail, Draft, Program
from muster.audit.question import Question
from muster.audit.referee import Referee
from muster.audit.roster import Roster
from muster.model.army import ArmyList
from muster.rules.finding import Violation


class Search:
    def __init__(self, roster: Roster, referee: Referee, clock: Clock) -> None:
        self._roster = roster
        self._referee = referee
        self._clock = clock
        catalogue = roster.catalogue
        self._usual = _constraints(roster.floors).union(
            slot_clauses(catalogue), detachment_clauses(catalogue)
        )
        self._known: dict[Hashable, tuple[float, float]] = {}
        """For like questions: the highest price that was possible, and the lowest that wasn't."""

    def answer(self, question: Question) -> ArmyList | Clauses:
        """A legal list, or clauses that rule one out."""
        own = _constraints(question.recruit.mask if question.recruit else 0)
        clauses, detail = self._usual | own, Detail()
        while not self._known_impossible(question, clauses):
            draft = Program(self._roster, question, clauses, detail, self._clock).solve()
            if draft is None:
                self._remember(question, clauses, possible=False)
                break
            army = self._referee.accepted(draft.detachments, question.limit)
            if army is not None and (not question.smallest or army.points_limit <= draft.limit):
                return army
            violations = self._referee.violations(draft.detachments, draft.limit)
            broken = {one.causes[0].path for one in violations if one.rule == "constraint"}
            if broken <= clauses:
                detail = _sharpened(detail, draft, violations)
            self._usual |= broken - own
            clauses |= broken
        return clauses

    def is_possible(self, question: Question, clauses: Clauses) -> bool:
        """Whether there would be such an army if the catalogue had only these clauses."""
        key, price = self._likeness(question, clauses)
        possible, impossible = self._known.get(key, (-inf, inf))
        if not possible < price < impossible:
            return price <= possible
        detail = Detail()
        while draft := Program(self._roster, question, clauses, detail, self._clock).solve():
            violations = [
                one
                for one in self._referee.violations(draft.detachments, draft.limit)
                if one.rule == "points-limit"
                or (one.rule == "constraint" and one.causes[0].path in clauses)
            ]
            if not violations:
                break
            detail = _sharpened(detail, draft, violations)
        self._remember(question, clauses, possible=draft is not None)
        return draft is not None

    def _known_impossible(self, question: Question, clauses: Clauses) -> bool:
        key, price = self._likeness(question, clauses)
        return price >= self._known.get(key, (-inf, inf))[1]

    def _remember(self, question: Question, clauses: Clauses, possible: bool) -> None:
        key, price = self._likeness(question, clauses)
        highest, lowest = self._known.get(key, (-inf, inf))
        self._known[key] = (price, lowest) if possible else (highest, price)

    def _likeness(self, question: Question, clauses: Clauses) -> tuple[Hashable, int]:
        """Questions with one key differ only in a unit's price, and a lower one is never worse."""
        recruit = question.recruit
        if recruit is None or recruit.prices.cheapest is None:
            return (question, clauses), 0
        pool = self._roster.pool([recruit], constraint_mask(clauses))
        if not pool.complete:
            return (question, clauses), 0
        prices = pool.prices if pool.mask & self._roster.least_shares else None
        return (question.limit, clauses, recruit.homes, pool.mask, prices), pool.cheapest


def _constraints(mask: int) -> Clauses:
    return frozenset(map(constraint_clause, bits.members(mask)))


def _sharpened(detail: Detail, draft: Draft, violations: list[Violation]) -> Detail:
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
