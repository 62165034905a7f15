"""Which of a price list's prices are written, which are refused, and which only counted."""

from typing import Any

from muster.tables.game import Game
from muster.tables.refusals import Cause
from muster.tables.statements import Statement
from muster.wording import plural

_LEAST_JUMP = 15


def sift(game: Game, rows: list[Statement]) -> list[Statement]:
    """Refuse the unsure prices that would change something, and drop the other unsure ones."""
    found = {it: _today(game, it) for it in rows if it.target.kind and it.file.is_price_list}
    sure = {thing for row, (things, _) in found.items() if not row.doubt for thing in things}
    changing = set()
    for row, (things, prices) in found.items():
        new: Any = row.values.get("points")
        for old in () if row.doubt or row.flaw else prices:
            if abs(new - old) >= _LEAST_JUMP and max(old, new) >= 2 * min(old, new) >= 0:
                reason = f"{new} is far from today's {old}, so it may be something else's price."
                game.refuse([row], Cause.UNSURE, f"{reason} If it is right, put it in a table.")
        # What also has a sure price is another army's here.
        if things <= sure or (things & sure and not row.target.catalogue):
            things.clear()
        changing |= things if prices != {new} else set()
    for row, (things, _) in found.items():
        if things & changing:  # A unit's sizes go together, as they all make its price line.
            game.refuse([row], Cause.UNSURE, row.doubt)
    kept = [row for row in rows if not row.doubt or row in game.refusals]
    if count := len(rows) - len(kept):
        game.notes.append(f"Passed over {plural(count, 'unsure price')}: unchanged, or others'.")
    return kept


def _today(game: Game, row: Statement) -> tuple[set[object], set[int]]:
    """Return the things that a row may be for, and what they cost now."""
    found = game.find(row.target)
    if row.target.kind == "option":
        things = {(unit, it.item.code) for it in found for unit in it.owners("unit")}
        return set(things), {it.item.points for it in found}
    game.listed.update(firsts := {step.steps[0] for step in found})
    prices = set()
    for first in firsts:
        units = [step.item for step in first.steps if step in found]
        size = row.size[0] if row.size else units[0].min_models
        for unit in [it for it in units if it.min_models <= size <= it.max_models][:1]:
            prices.add(unit.points + (size - unit.min_models) * unit.points_per_model)
    return set(firsts), prices
