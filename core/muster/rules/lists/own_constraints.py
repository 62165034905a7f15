"""An application's own constraints, and the form in which programs see violations."""

from collections.abc import Iterable, Mapping
from typing import Protocol

from msgspec import Struct

from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.rules.costing import Costing
from muster.rules.finding import Finding, Path
from muster.rules.lists.constraints import CONSTRAINT


class Violation(Struct, frozen=True):
    """A way in which a list is illegal, with the same rule and values as the engine gives."""

    rule: str
    message: str
    values: Mapping[str, str | int] = {}
    path: Path = ()


class Constraint(Protocol):
    """An application's own rule. It runs after the catalogue's, and keeps nothing between calls."""

    def check(
        self, army: ArmyList, catalogue: Catalogue, costing: Costing, /
    ) -> Iterable[Violation]: ...


def as_violation(finding: Finding) -> Violation:
    return Violation(finding.rule.name, finding.message, finding.values, finding.path)


def check_own_constraints(
    constraints: Iterable[Constraint], army: ArmyList, catalogue: Catalogue, costing: Costing
) -> list[Finding]:
    return [
        Finding(CONSTRAINT, violation.message, violation.values, violation.path)
        for constraint in constraints
        for violation in constraint.check(army, catalogue, costing)
    ]
