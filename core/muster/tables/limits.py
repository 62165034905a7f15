"""What a unit's rows change outside it: its constraints, which its steps share, and its slot."""

from typing import Any

from msgspec.structs import replace

from muster.model.catalogue import Count, Slot
from muster.model.steps import is_step
from muster.rules.codes import free_code
from muster.rules.fix import Append, Remove, Set
from muster.tables.drafts import Draft
from muster.tables.game import Game
from muster.tables.refusals import Cause
from muster.tables.values import agreed, narrowest


def resolve_limits(game: Game, first: Draft) -> None:
    steps, rows, catalogue = first.steps, game.unit_rows[first], first.catalogue.item
    kept = {step.item.code: step for step in steps if not step.retirer}
    limit = agreed(game, first, "limit", narrowest(game, rows, "limit")) if kept else None
    causes = [limit and limit.row, steps[-1].maker, *(row for row in rows if not row.is_idle)]
    row, category = next(filter(None, causes), rows[0]), _own_category(first)
    selected = {("category", category), *(("unit", step.item.code) for step in steps)}
    before = {at: it for at, it in enumerate(catalogue.constraints) if it.selector in selected}
    rules: dict[int, Any] = dict(before) if kept else {}
    old = [step.item.code for step in steps if not step.maker]
    on_steps = [{replace(it, unit=None) for it in rules.values() if it.unit == at} for at in old]
    if len(steps) > 1 and (limit or (steps[-1].maker and any(on_steps))):
        if any(own != on_steps[0] for own in on_steps):
            reason = "The steps of this unit have different constraints, and so can't share them."
            game.refuse([row], Cause.UNCLEAR, reason)
        category = category or free_code(first.code, game.categories(first.catalogue))
        own = {at: it for at, it in rules.items() if it.unit in (None, first.item.code)}
        rules = {at: replace(it, unit=None, category=category) for at, it in own.items()}
    rules = {at: it for at, it in rules.items() if it.unit is None or it.unit in kept}
    for step in kept.values():
        if category and category not in step.wanted.categories:
            step.give(row, categories=(*step.wanted.categories, category))
    if limit:
        counts = {at: it for at, it in rules.items() if type(it) is Count and it.scope == "army"}
        counts = counts or {-1: Count(category=category) if category else Count(first.item.code)}
        capped = {at: it for at, it in counts.items() if it.max is not None} or counts
        rules |= {at: replace(it, max=limit.value) for at, it in capped.items()}
        if (fewest := max(it.min for it in counts.values())) > limit.value:
            game.refuse([row], Cause.ILLEGAL, f"A constraint wants at least {fewest} of this unit.")
    for at in sorted(before.keys() | rules.keys()):
        was, new, path = before.get(at), rules.get(at), ("constraints", at)
        if not (was and new):
            first.edits.append((row, Remove(path) if was else Append(path[:1], new)))
        elif was.selector != new.selector:
            first.edits.append((row, Set(path, new)))
        elif was != new:
            first.edits.append((row, Set((*path, "max"), new.max)))


def _own_category(first: Draft) -> str | None:
    """Return the category that is there to count the unit's steps, and that no other unit has."""
    old, catalogue = [step.item for step in first.steps if not step.maker], first.catalogue.item
    counted = {first.code, *(rule.category for rule in catalogue.constraints)}
    counted -= {slot.category for kind in catalogue.detachment_types for slot in kind.slots}
    for category in counted.intersection(first.item.categories) if any(map(is_step, old)) else ():
        if {unit for unit in catalogue.units if category in unit.categories} == set(old):
            return category
    return None


def add_slot(step: Draft) -> None:
    """Where the only detachment type has no bounds, a new first category gets a slot."""
    (kind, *others), given = step.catalogue.item.detachment_types, step.values.get("categories")
    row, first = given.row if given else step.maker, step.wanted.categories[:1]
    is_open = not others and all(slot == Slot(slot.category) for slot in kind.slots)
    if row and first and is_open and Slot(*first) not in kind.slots and not step.retirer:
        is_new = all(unit.categories[:1] != first for unit in step.catalogue.item.units)
        step.edits += [(row, Append(("detachment_types", 0, "slots"), Slot(*first)))] * is_new
