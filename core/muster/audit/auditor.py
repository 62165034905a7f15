"""The audit's questions, in order, and what came of them."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from muster.audit.clashes import Shrinker
from muster.audit.clock import Clock, Undecided
from muster.audit.question import Question
from muster.audit.referee import Referee
from muster.audit.roster import Roster
from muster.audit.search import Search
from muster.audit.verdict import Clash, Verdict
from muster.audit.witnesses import Witnesses
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue

_SHARES = (0.05, 0.5, 0.9)
"""How much of the remaining time one question gets, in each round."""
_SMALLEST_SHARE = 0.3
_SHORTEST_TURN = 2.0
"""Seconds. Ever shorter turns would spend the last of the time and settle nothing."""


def audit(catalogue: Catalogue, limit: int | None, clock: Clock) -> Verdict:
    verdict = Verdict(catalogue, limit)
    with suppress(Undecided):
        _Auditor(verdict, clock).audit()
    return verdict


def find_example(catalogue: Catalogue, code: str, limit: int | None, clock: Clock) -> Verdict:
    """A verdict on one unit alone. Its list is the smallest that there is time to find."""
    verdict = Verdict(catalogue, limit)
    with suppress(Undecided):
        _Auditor(verdict, clock).find_example(code)
    return verdict


class _Auditor:
    def __init__(self, verdict: Verdict, clock: Clock) -> None:
        self._verdict = verdict
        self._clock = clock
        self._catalogue = catalogue = verdict.catalogue
        self._limit = verdict.limit
        clock.task = "Pricing the units"
        self._roster = roster = Roster(catalogue, clock)
        verdict.cheapest = {code: one.prices.cheapest for code, one in roster.recruits.items()}
        referee = Referee(catalogue)
        self._search = Search(roster, referee, clock)
        self._shrinker = Shrinker(catalogue, self._search)
        self._witnesses = Witnesses(roster, referee, verdict.limit)
        verdict.unit_lists, verdict.type_lists = self._witnesses.of_unit, self._witnesses.of_type

    def audit(self) -> None:
        verdict, recruits = self._verdict, self._roster.recruits
        self._settle_game()
        kinds = self._catalogue.detachment_types
        positions = self._roster.type_positions
        for share in _SHARES:
            if verdict.smallest_limit_undecided:
                self._find_smallest(max(share, _SMALLEST_SHARE))
            self._each(
                "Trying detachment types",
                verdict.undecided_types,
                lambda code: self._settle_type(code, positions[code]),
                share,
            )
            # Dearest first: where one unit fits, a cheaper one like it does too.
            units = sorted(verdict.undecided_units, key=lambda code: -(verdict.cheapest[code] or 0))
            self._each("Trying units", units, self._settle_unit, share)

        def explain_type(code: str) -> None:
            question = Question(self._limit, kind=positions[code])
            verdict.unusable[code] = self._shrinker.shrink(question, verdict.unusable[code])

        def explain_unit(code: str) -> None:
            question = Question(self._limit, recruits[code])
            verdict.unfieldable[code] = self._shrinker.shrink(question, verdict.unfieldable[code])

        self._each("Explaining detachment types", [*verdict.unusable], explain_type, 0.5)
        verdict.stranded = {
            code: kinds[homes[0][0]].code
            for code in verdict.unfieldable
            if (homes := recruits[code].homes)
            and verdict.cheapest[code] is not None
            and all(kinds[kind].code in verdict.unusable for kind, _ in homes)
        }
        units = [code for code in verdict.unfieldable if code not in verdict.stranded]
        self._each("Explaining units", units, explain_unit, 0.5)

    def find_example(self, code: str) -> None:
        verdict = self._verdict
        self._settle_game()
        if not verdict.playable:
            return
        self._settle_unit(code)
        question = Question(self._limit, self._roster.recruits[code])
        if code in verdict.unfieldable:
            verdict.unfieldable[code] = self._shrinker.shrink(question, verdict.unfieldable[code])
            return
        self._clock.task = "Trimming the list"
        with self._clock.share(_SHARES[0], _SHORTEST_TURN):
            if self._limit is None:
                self._keep(code, self._search.smallest(question))
            limit = verdict.unit_lists[code].points_limit
            self._keep(code, self._search.smallest(question._replace(limit=limit)))

    def _keep(self, code: str, army: ArmyList | None) -> None:
        if army is not None:
            self._verdict.unit_lists[code] = army

    def _each(
        self, task: str, codes: Sequence[str], work: Callable[[str], None], share: float
    ) -> None:
        for number, code in enumerate(codes, 1):
            self._clock.task = f"{task} ({number} of {len(codes)})" if len(codes) > 1 else task
            with suppress(Undecided), self._clock.share(share, _SHORTEST_TURN):
                self._clock.check()
                work(code)

    def _settle_game(self) -> None:
        self._clock.task = "Looking for a legal army"
        question = Question(self._limit)
        answer = self._search.answer(question)
        if isinstance(answer, ArmyList):
            self._verdict.army = answer
            self._witnesses.add(answer)
        else:
            self._clock.task = "Finding the rules that clash"
            with self._clock.share(0.8):
                self._verdict.clash = self._shrinker.shrink(question, Clash(answer))
            self._verdict.never_playable = self._limit is None

    def _find_smallest(self, share: float) -> None:
        self._clock.task = "Finding the smallest limit"
        with suppress(Undecided), self._clock.share(share):
            self._verdict.smallest_army = army = self._search.smallest(Question(None))
            self._verdict.never_playable = army is None

    def _settle_type(self, code: str, position: int) -> None:
        if code not in self._witnesses.of_type:
            self._settle(Question(self._limit, kind=position), code, self._verdict.unusable)

    def _settle_unit(self, code: str) -> None:
        recruit = self._roster.recruits[code]
        if not self._witnesses.fit(recruit):
            self._settle(Question(self._limit, recruit), code, self._verdict.unfieldable)

    def _settle(self, question: Question, code: str, clashes: dict[str, Clash]) -> None:
        answer = self._search.answer(question)
        if isinstance(answer, ArmyList):
            self._witnesses.add(answer)
        else:
            clashes[code] = Clash(answer)
