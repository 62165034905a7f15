"""`muster-lsp --constraints`: an application's constraints, loaded again at each save."""

import os
from collections.abc import Callable, Iterable

from muster.errors import ConstraintsFailed
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.project.paths import stamp_at
from muster.rules.costing import Costing
from muster.rules.lists.own_constraints import Constraint, Violation, load_constraints


class LiveConstraints:
    """All of a file's constraints as one. After a failure, it fails on every list until a save."""

    def __init__(self, path: str, warn: Callable[[str], None], changed: Callable[[], None]) -> None:
        self.path = os.path.abspath(path)
        self._warn = warn
        self._changed = changed
        self._stamp: object = "not looked at yet"
        self._loaded: list[Constraint] | None = None

    def reload_if_changed(self) -> None:
        stamp = stamp_at(self.path)
        if stamp != self._stamp:
            self._stamp = stamp
            try:
                self._loaded = load_constraints(self.path)
            except ConstraintsFailed as error:
                self._fail(error)
            self._changed()

    def check(self, army: ArmyList, catalogue: Catalogue, costing: Costing) -> Iterable[Violation]:
        if self._loaded is None:
            raise ConstraintsFailed("Your own constraints can't be checked.")
        try:
            return [one for each in self._loaded for one in each.check(army, catalogue, costing)]
        except ConstraintsFailed as error:
            self._fail(error)
            self._changed()
            raise

    def _fail(self, error: ConstraintsFailed) -> None:
        self._loaded = None
        self._warn(f"{error}. No list counts as legal until your constraints are mended and saved.")
