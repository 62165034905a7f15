"""What an audit has shown. Whatever has neither a list nor a conflict here is undecided."""

from collections.abc import Container
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from muster.audit.index import Clauses
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.rules.lookup import Bans


class Conflict(NamedTuple):
    """Clauses that are proved to rule out an army."""

    clauses: Clauses
    minimal: bool = False


@dataclass
class AuditResult:
    catalogue: Catalogue
    limit: int | None
    army: ArmyList | None = None
    conflict: Conflict | None = None
    """Why there is no legal army."""
    smallest_army: ArmyList | None = None
    never_playable: bool = False
    """Whether it is proved that no points limit has a legal army."""
    unit_lists: dict[str, ArmyList] = field(default_factory=dict)
    type_lists: dict[str, ArmyList] = field(default_factory=dict)
    unfieldable: dict[str, Conflict] = field(default_factory=dict)
    unusable: dict[str, Conflict] = field(default_factory=dict)
    stranded: dict[str, str] = field(default_factory=dict)
    """The units that only unusable types allow, each with the first of those."""
    too_dear: set[str] = field(default_factory=set)
    """The unfieldable units that a legal army at a higher limit does hold."""
    cheapest: dict[str, int | None] = field(default_factory=dict)

    @property
    def playable(self) -> bool | None:
        if self.army is None and self.conflict is None:
            return None
        return self.army is not None

    @property
    def smallest_limit(self) -> int | None:
        return None if self.smallest_army is None else self.smallest_army.points_limit

    @property
    def smallest_limit_undecided(self) -> bool:
        return self.smallest_army is None and not self.never_playable

    @cached_property
    def units(self) -> list[str]:
        """The codes of the units that aren't banned."""
        bans = Bans(self.catalogue.constraints)
        return [unit.code for unit in self.catalogue.units if bans.on(unit) is None]

    @cached_property
    def types(self) -> list[str]:
        return [kind.code for kind in self.catalogue.detachment_types]

    @property
    def unfieldable_units(self) -> list[str]:
        return self._ruled_out(self.units, self.unfieldable)

    @property
    def too_dear_units(self) -> list[str]:
        return [code for code in self.units if code in self.too_dear]

    @property
    def unusable_types(self) -> list[str]:
        return self._ruled_out(self.types, self.unusable)

    @property
    def undecided_units(self) -> list[str]:
        return self._open(self.units, self.unit_lists.keys() | self.unfieldable.keys())

    @property
    def undecided_types(self) -> list[str]:
        return self._open(self.types, self.type_lists.keys() | self.unusable.keys())

    @property
    def complete(self) -> bool:
        return self.playable is not None and not (
            self.smallest_limit_undecided or self.undecided_units or self.undecided_types
        )

    def _ruled_out(self, codes: list[str], conflicts: Container[str]) -> list[str]:
        return [code for code in codes if self.conflict is not None or code in conflicts]

    def _open(self, codes: list[str], settled: Container[str]) -> list[str]:
        return [code for code in codes if self.conflict is None and code not in settled]
