"""A few promising types and units. An army is often among them, and is then found far sooner."""

from collections.abc import Iterator
from heapq import nsmallest

from muster.audit.bits import members
from muster.audit.pools import Supply
from muster.audit.question import Question
from muster.audit.roster import Home, Recruit, Roster
from muster.model.army import ArmyList

_WIDTHS = (1, 3)


class Shortlists:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._promising: dict[tuple[Home, int], list[Recruit]] = {}
        self._usable: set[int] = set()
        self._seed_kinds: set[int] = set()
        self._seed_units: list[Recruit] = []

    def learn_from(self, army: ArmyList) -> None:
        """The first army goes on every shortlist, since its units can keep the rules."""
        roster = self._roster
        kinds = {roster.type_positions[one.type] for one in army.detachments}
        self._usable |= kinds
        if not self._seed_kinds:
            self._seed_kinds = kinds
            codes = {one.unit for detachment in army.detachments for one in detachment.units}
            self._seed_units = [roster.recruits[code] for code in sorted(codes)]

    def supplies(self, question: Question) -> Iterator[Supply]:
        """Narrowest first."""
        kinds = self._roster.catalogue.detachment_types
        wanted = list(range(len(kinds))) if question.kind is None else [question.kind]
        if question.recruit is not None:
            wanted = [kind for kind, _ in question.recruit.homes]
        wanted.sort(key=lambda kind: (kind not in self._seed_kinds, kind not in self._usable))
        for width in _WIDTHS:
            chosen = self._seed_kinds.union(wanted[:width])
            homes = [(kind, index) for kind in chosen for index in range(len(kinds[kind].slots))]
            residents = {
                home: [*self._best(home, width), *(u for u in self._seed_units if home in u.homes)]
                for home in homes
            }
            yield Supply(self._roster, chosen, residents)

    def _best(self, home: Home, width: int) -> list[Recruit]:
        """The least constrained and the cheapest, in the slot and for each least."""
        if (home, width) not in self._promising:
            residents = self._roster.residents[home]
            helpers = (
                [one for one in residents if one.mask >> index & 1]
                for index in members(self._roster.floors)
            )
            best: list[Recruit] = []
            for group in residents, *helpers:
                best += group[:width]
                best += nsmallest(width, group, key=lambda one: one.prices.cheapest or 0)
            self._promising[home, width] = list(dict.fromkeys(best))
        return self._promising[home, width]
