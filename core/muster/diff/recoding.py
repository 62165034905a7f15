"""Carrying a list from one version of its catalogue to another, across new codes and steps."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from muster.diff.renames import Coded, all_options, surely_the_same
from muster.diff.steps import resizings, with_new_steps
from muster.model.army import ArmyList, Selection
from muster.model.catalogue import Catalogue, Unit
from muster.rules.fix import RenameKey, Set


class Recoding(NamedTuple):
    """The change of one code in a list."""

    edit: Set | RenameKey
    old: str
    new: str


class NewCodes:
    """The changes of code that are sure enough to rewrite a list for."""

    def __init__(self, earlier: Iterable[Catalogue], new: Catalogue) -> None:
        self._types: dict[str, str] = {}
        self._units: dict[str, str] = {}
        self._steps: dict[str, list[Unit]] = {}
        self._options: dict[tuple[str, str], str] = {}
        """By the unit's new code and the option's old one."""
        for old in earlier:
            for resizing in resizings(old, new):
                self._steps |= {unit.code: resizing.new for unit in resizing.old}
                old = with_new_steps(old, new, resizing)
            units = list(surely_the_same(old.units, new.units))
            self._types |= _new_codes(surely_the_same(old.detachment_types, new.detachment_types))
            self._units |= _new_codes(units)
            for was, now in units:
                if was.option_groups != now.option_groups:
                    options = _new_codes(surely_the_same(all_options(was), all_options(now)))
                    self._options |= {(now.code, code): options[code] for code in options}

    def recodings(self, army: ArmyList) -> Iterator[Recoding]:
        for at, detachment in enumerate(army.detachments):
            if kind := self._types.get(detachment.type):
                yield Recoding(Set(("detachments", at, "type"), kind), detachment.type, kind)
            for index, selection in enumerate(detachment.units):
                path = "detachments", at, "units", index
                if (unit := self._unit_for(selection)) != selection.unit:
                    yield Recoding(Set((*path, "unit"), unit), selection.unit, unit)
                for old in selection.options:
                    if (new := self._options.get((unit, old), old)) not in selection.options:
                        yield Recoding(RenameKey((*path, "options", old), new), old, new)

    def _unit_for(self, selection: Selection) -> str:
        code, models = selection.unit, selection.models
        steps = self._steps.get(code, ())
        holding = [step.code for step in steps if step.min_models <= models <= step.max_models]
        return holding[0] if len(holding) == 1 else self._units.get(code, code)


def _new_codes(pairs: Iterable[tuple[Coded, Coded]]) -> dict[str, str]:
    return {was.code: now.code for was, now in pairs if was.code != now.code}
