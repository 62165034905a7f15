"""Units whose steps have changed: one that became steps, or a step that changed its size."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from muster.model.catalogue import Catalogue, CatalogueConstraint, Unit
from muster.model.steps import is_step, plain_code, plain_name


class Resizing(NamedTuple):
    """Those of a unit's steps whose sizes have changed, smallest first."""

    old: list[Unit]
    new: list[Unit]


def resizings(old: Catalogue, new: Catalogue) -> list[Resizing]:
    """A step that was only added, removed or given a new code is no resizing."""
    found: dict[tuple[str, str], Resizing] = defaultdict(lambda: Resizing([], []))
    shared = _shared_names(old) | _shared_names(new)
    for side, (these, others) in enumerate([(old, new), (new, old)]):
        kept = {(unit.code, _size(unit)) for unit in others.units}
        for unit in sorted(these.units, key=_size):
            if (unit.code, _size(unit)) not in kept:
                name = plain_name(unit)
                found[name, plain_code(unit) if name in shared else ""][side].append(unit)
    stepped = {plain_name(unit) for unit in (*old.units, *new.units) if is_step(unit)}
    return [
        Resizing(was, now)
        for (name, _), (was, now) in found.items()
        if name in stepped and was and now and [*map(_size, was)] != [*map(_size, now)]
    ]


def _shared_names(catalogue: Catalogue) -> set[str]:
    """Return the names that stand for several units, as one unit's steps don't overlap."""
    sizes = pairwise(sorted((plain_name(unit), *_size(unit)) for unit in catalogue.units))
    return {name for (name, _, most), (other, least, _) in sizes if name == other and least <= most}


def _size(unit: Unit) -> tuple[int, int]:
    return unit.min_models, unit.max_models


def with_new_steps(old: Catalogue, new: Catalogue, resizing: Resizing) -> Catalogue:
    """Return the old catalogue as it would be if nothing but the resizing had happened."""
    name, codes = plain_name(resizing.new[0]), {unit.code for unit in resizing.old}
    others = [*old.units, *(unit for unit in new.units if plain_name(unit) != name)]
    in_use = {category for unit in others for category in unit.categories}

    def remade(step: Unit) -> Unit:
        was = min(resizing.old, key=lambda unit: abs(unit.max_models - step.max_models))
        # Steps share a category of their own, so that one count can limit them together.
        shared = (category for category in step.categories if category not in in_use)
        return replace(step, categories=(*was.categories, *shared), option_groups=was.option_groups)

    def successors(rule: CatalogueConstraint) -> Iterator[CatalogueConstraint]:
        if rule.unit in codes and rule not in new.constraints:
            for step in resizing.new:
                yield replace(rule, unit=step.code)
                for category in {*step.categories} - in_use:
                    yield replace(rule, unit=None, category=category)

    units = [*(unit for unit in old.units if unit not in resizing.old), *map(remade, resizing.new)]
    rules = (
        next(filter(new.constraints.__contains__, successors(rule)), rule)
        for rule in old.constraints
    )
    return replace(old, units=tuple(units), constraints=tuple(rules))
