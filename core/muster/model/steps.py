"""Steps: one unit at several prices, which the format can only hold as a unit for each.

A unit named `Wardens (10)`, where 10 is its `max_models`, is a step of "Wardens".
"""

import re
from collections.abc import Iterable

from muster.model.catalogue import Unit


def step_name(name: str, max_models: int) -> str:
    return f"{name} ({max_models})"


def without_size(name: str) -> str:
    """Return "Wardens" for "Wardens (10)", whether or not a unit of that size is so called."""
    return re.sub(r" \(\d+\)$", "", name)


def plain_name(unit: Unit) -> str:
    """Return "Wardens" for a step of the Wardens, and any other unit's own name."""
    return unit.name.removesuffix(step_name("", unit.max_models))


def plain_code(unit: Unit) -> str:
    """Return "wardens" for the step "wardens-10", and any other unit's own code."""
    return unit.code.removesuffix(f"-{unit.max_models}") if is_step(unit) else unit.code


def is_step(unit: Unit) -> bool:
    return plain_name(unit) != unit.name


def steps_of(unit: Unit, units: Iterable[Unit]) -> list[Unit]:
    """Return all the sizes that the unit comes in, smallest first, itself included.

    A unit with the plain name counts as one of them, since the smallest is often written so.
    """
    name = plain_name(unit)
    namesakes = [other for other in units if plain_name(other) == name]
    if not any(map(is_step, namesakes)):
        return [unit]
    return sorted(namesakes, key=lambda step: step.max_models)
