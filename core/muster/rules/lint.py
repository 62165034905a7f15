"""The ways to declare a lint. Each is a decorator, and says when the lint must run again."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from muster.model.catalogue import Group, Unit
from muster.rules.diagnostics import Finding
from muster.rules.fix import Earlier
from muster.rules.lookup import Lookup

CatalogueCheck = Callable[[Lookup, Earlier], Iterable[Finding]]


class GroupLint(Struct, frozen=True):
    """Runs once for each distinct group. Its paths count from the group."""

    check: Callable[[Group], Iterable[Finding]]


class UnitLint(Struct, frozen=True):
    """Runs on each unit, and again when that is edited. Its paths count from the unit."""

    check: Callable[[Unit], Iterable[Finding]]


class CatalogueLint(Struct, frozen=True):
    """Decorates a class. Each file gets an instance, which is called after every edit."""

    create: Callable[[], CatalogueCheck]


Lint = GroupLint | UnitLint | CatalogueLint


def lint_when_changed(
    inputs: Callable[[Lookup], object],
) -> Callable[[Callable[[Lookup], Iterable[Finding]]], CatalogueLint]:
    """For a lint of the whole catalogue whose findings stay the same while `inputs` do."""

    def declare(lint: Callable[[Lookup], Iterable[Finding]]) -> CatalogueLint:
        class Remembering:
            seen: object = None

            def __call__(self, lookup: Lookup, earlier: Earlier) -> list[Finding]:
                if (now := inputs(lookup)) != self.seen:
                    self.findings, self.seen = list(lint(lookup)), now
                return self.findings

        return CatalogueLint(Remembering)

    return declare
