"""Cutting the clauses of a proof down to a minimal conflict, with the QuickXplain algorithm."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from muster.audit.clock import Undecided
from muster.audit.index import CatalogueIndex, Clauses, Question
from muster.audit.result import Conflict
from muster.audit.search import Search
from muster.syntax.tree import Path

_GUESSES = 4


class ConflictFinder:
    def __init__(self, index: CatalogueIndex, search: Search) -> None:
        self._search = search
        self._limits = index.detachment_limits
        self._earlier: dict[Hashable, list[Clauses]] = defaultdict(list)
        """What ruled out other units of the same slots, latest first."""

    def minimise(self, question: Question, clauses: Clauses) -> Conflict:
        """The smallest conflict among the clauses that there is time to find."""
        smallest = clauses

        def rules_out(some: Clauses) -> bool:
            nonlocal smallest
            if self._search.is_possible(question, some):
                return False
            smallest = min(some, smallest, key=len)
            return True

        unit, limits = question.unit, self._limits
        earlier = self._earlier[unit and unit.slots]
        own = clauses & unit.constraints if unit else Clauses()
        try:
            # Most often the cause is the unit's own constraints, or what ruled out a similar unit.
            guesses = (guess for guess in [own, *earlier[:_GUESSES]] if rules_out(guess | limits))
            suspects = next(guesses, clauses) - limits
            ranked = sorted(suspects, key=lambda path: (path not in own, "slots" not in path, path))
            needed = _quickxplain(limits, ranked, rules_out)
            # The numbers of detachments go last, so the rest is minimal with them and without.
            minimal = needed | _quickxplain(needed, sorted(limits, reverse=True), rules_out)
        except Undecided:
            return Conflict(smallest)
        if not needed <= own:
            earlier[:] = [needed, *(conflict for conflict in earlier if conflict != needed)]
        return Conflict(minimal, minimal=True)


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
