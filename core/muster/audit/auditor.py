"""The audit's questions, in order."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from muster.audit.clock import Clock, Undecided
from muster.audit.conflicts import minimise
from muster.audit.index import CatalogueIndex, Question
from muster.audit.result import AuditResult, Conflict
from muster.audit.search import Search
from muster.audit.witnesses import Witnesses
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue

_SHARES = (0.05, 0.5, 0.9)
"""How much of the remaining time one question gets, in each round."""
_SHARE_FOR_SMALLEST_LIMIT = 0.3
_SHORTEST_TURN = 2.0
"""Seconds. Ever shorter turns would spend the last of the time and settle nothing."""


def audit(
    catalogue: Catalogue, limit: int | None, clock: Clock, example: str | None = None
) -> AuditResult:
    """Audit a catalogue, or with `example`, find the smallest list that holds that unit."""
    result = AuditResult(catalogue, limit)
    with suppress(Undecided):
        auditor = _Auditor(result, clock)
        auditor.settle_game()
        if example is None:
            auditor.settle_all()
            auditor.explain_all()
        elif result.playable:
            auditor.find_example(example)
    return result


class _Auditor:
    def __init__(self, result: AuditResult, clock: Clock) -> None:
        self._result = result
        self._clock = clock
        self._limit = result.limit
        clock.task = "Pricing the units"
        self._index = index = CatalogueIndex(result.catalogue, clock)
        result.cheapest = {code: unit.prices.cheapest for code, unit in index.units.items()}
        self._search = Search(index, clock)
        self._witnesses = Witnesses(index, result.limit)
        self._at_any_limit = Witnesses(index, None)
        result.unit_lists, result.type_lists = self._witnesses.of_unit, self._witnesses.of_type

    def settle_game(self) -> None:
        self._clock.task = "Looking for a legal army"
        question = Question(self._limit)
        answer = self._search.answer(question)
        if isinstance(answer, ArmyList):
            self._result.army = answer
            self._witnesses.add(answer)
        else:
            self._clock.task = "Finding the rules that clash"
            with self._clock.share(0.8):
                self._result.conflict = minimise(self._search, question, answer)
            self._result.never_playable = self._limit is None

    def settle_all(self) -> None:
        result = self._result
        for share in _SHARES:
            if result.smallest_limit_undecided:
                self._clock.task = "Finding the smallest limit"
                with suppress(Undecided), self._clock.share(max(share, _SHARE_FOR_SMALLEST_LIMIT)):
                    result.smallest_army = self._search.smallest(Question(None))
                    result.never_playable = result.smallest_army is None
            self._each("Trying detachment types", result.undecided_types, self._settle_type, share)
            # Dearest first: where one unit fits, a cheaper one like it does too.
            units = sorted(result.undecided_units, key=lambda code: -(result.cheapest[code] or 0))
            self._each("Trying units", units, self._settle_unit, share)

    def explain_all(self) -> None:
        result, kinds = self._result, self._index.catalogue.detachment_types
        self._each("Explaining detachment types", [*result.unusable], self._explain_type, 0.5)
        for code in result.unfieldable:
            types = [kinds[at].code for at, _ in self._index.units[code].slots]
            if types and result.cheapest[code] is not None and result.unusable.keys() >= {*types}:
                result.stranded[code] = types[0]
        units = [code for code in result.unfieldable if code not in result.stranded]
        if self._limit is not None:
            self._each("Trying units at higher limits", units, self._try_higher_limits, 0.5)
        units = [code for code in units if code not in result.too_dear]
        self._each("Explaining units", units, self._explain_unit, 0.5)

    def find_example(self, code: str) -> None:
        self._settle_unit(code)
        if code in self._result.unfieldable:
            self._explain_unit(code)
            return
        self._clock.task = "Trimming the list"
        lists, question = self._result.unit_lists, self._about_unit(code)
        with self._clock.share(_SHARES[0], _SHORTEST_TURN):
            if self._limit is None:
                lists[code] = self._search.smallest(question) or lists[code]
            at_that_limit = question._replace(limit=lists[code].points_limit)
            lists[code] = self._search.smallest(at_that_limit) or lists[code]

    def _each(
        self, task: str, codes: Sequence[str], work: Callable[[str], None], share: float
    ) -> None:
        for number, code in enumerate(codes, 1):
            self._clock.task = f"{task} ({number} of {len(codes)})" if len(codes) > 1 else task
            with suppress(Undecided), self._clock.share(share, _SHORTEST_TURN):
                self._clock.check()
                work(code)

    def _about_type(self, code: str) -> Question:
        return Question(self._limit, type_position=self._index.lookup.types.positions[code])

    def _about_unit(self, code: str) -> Question:
        return Question(self._limit, self._index.units[code])

    def _settle_type(self, code: str) -> None:
        if code not in self._witnesses.of_type:
            self._settle(self._about_type(code), code, self._result.unusable)

    def _settle_unit(self, code: str) -> None:
        if not self._witnesses.fit(code):
            self._settle(self._about_unit(code), code, self._result.unfieldable)

    def _settle(self, question: Question, code: str, conflicts: dict[str, Conflict]) -> None:
        answer = self._search.answer(question)
        if isinstance(answer, ArmyList):
            self._witnesses.add(answer)
        else:
            conflicts[code] = Conflict(answer)

    def _try_higher_limits(self, code: str) -> None:
        if not self._at_any_limit.fit(code):
            answer = self._search.answer(Question(None, self._index.units[code]))
            if not isinstance(answer, ArmyList):
                return
            self._at_any_limit.add(answer)
        if self._at_any_limit.of_unit[code].points_limit > (self._limit or 0):
            self._result.too_dear.add(code)

    def _explain_type(self, code: str) -> None:
        conflicts = self._result.unusable
        conflicts[code] = minimise(self._search, self._about_type(code), conflicts[code].clauses)

    def _explain_unit(self, code: str) -> None:
        conflicts = self._result.unfieldable
        conflicts[code] = minimise(self._search, self._about_unit(code), conflicts[code].clauses)
