"""Cutting the clauses of a proof down to a set from which none can be dropped."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from muster.audit.clauses import Clauses, detachment_clauses
from muster.audit.clock import Undecided
from muster.audit.question import Question
from muster.audit.search import Search
from muster.audit.verdict import Clash
from muster.model.catalogue import Catalogue
from muster.rules.finding import Path

_GUESSES = 4


class Shrinker:
    def __init__(self, catalogue: Catalogue, search: Search) -> None:
        self._search = search
        self._frame = frozenset(detachment_clauses(catalogue))
        self._earlier: dict[Hashable, list[Clauses]] = defaultdict(list)
        """What ruled out other units of the same slots, latest first."""

    def shrink(self, question: Question, clash: Clash) -> Clash:
        """The smallest clash that there is time to find."""
        smallest = clash.clauses

        def rules_out(clauses: Clauses) -> bool:
            nonlocal smallest
            if self._search.is_possible(question, clauses):
                return False
            smallest = min(clauses, smallest, key=len)
            return True

        recruit, frame = question.recruit, self._frame
        earlier = self._earlier[recruit and recruit.homes]
        own = frozenset(
            path
            for path in clash.clauses
            if recruit and path[0] == "constraints" and recruit.mask >> int(path[1]) & 1
        )
        try:
            # The numbers of detachments go last, so the rest is minimal with them and without.
            guesses = (one for one in [own, *earlier[:_GUESSES]] if rules_out(one | frame))
            suspects = next(guesses, clash.clauses) - frame
            ranked = sorted(suspects, key=lambda path: (path not in own, "slots" not in path, path))
            needed = _needed(frame, ranked, rules_out)
            minimal = needed | _needed(needed, sorted(frame, reverse=True), rules_out)
        except Undecided:
            return Clash(smallest)
        if not needed <= own:
            earlier[:] = [needed, *(one for one in earlier if one != needed)]
        return Clash(minimal, minimal=True)


def _needed(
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
    of_second = _needed(given.union(first), second, rules_out)
    return of_second | _needed(given | of_second, first, rules_out)
