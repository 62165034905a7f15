"""Cutting the clauses of a proof down to a minimal conflict, with the QuickXplain algorithm."""

from collections.abc import Callable, Sequence

from muster.audit.clock import Undecided
from muster.audit.index import Clauses, Question
from muster.audit.result import Conflict
from muster.audit.search import Search
from muster.syntax.tree import Path


def minimise(search: Search, question: Question, clauses: Clauses) -> Conflict:
    """The smallest conflict among the clauses that there is time to find."""
    smallest = clauses

    def rules_out(some: Clauses) -> bool:
        nonlocal smallest
        if search.is_possible(question, some):
            return False
        smallest = min(some, smallest, key=len)
        return True

    limits = search.index.detachment_limits
    own = clauses & question.unit.constraints if question.unit else Clauses()
    try:
        # Most often the cause is among the unit's own constraints.
        suspects = (own if rules_out(own | limits) else clauses) - limits
        ranked = sorted(suspects, key=lambda path: (path not in own, "slots" not in path, path))
        needed = _quickxplain(limits, ranked, rules_out)
        # The numbers of detachments go last, so the rest is minimal with them and without.
        needed |= _quickxplain(needed, sorted(limits, reverse=True), rules_out)
    except Undecided:
        return Conflict(smallest)
    return Conflict(needed, minimal=True)


def _quickxplain(
    given: Clauses, suspects: Sequence[Path], rules_out: Callable[[Clauses], bool]
) -> Clauses:
    """A minimal part of the suspects that, with `given`, rules the army out as all of them do.

    Halving finds a few among hundreds in few solves, and favours the earlier ones.
    """
    if not suspects or rules_out(given):
        return frozenset()
    if len(suspects) == 1:
        return frozenset(suspects)
    first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
    of_second = _quickxplain(given.union(first), second, rules_out)
    return of_second | _quickxplain(given | of_second, first, rules_out)
