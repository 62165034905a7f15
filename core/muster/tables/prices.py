"""From a unit's rows to its `points` and `points_per_model`."""

from collections import defaultdict

from muster.model.catalogue import Unit
from muster.tables.cells import Size, size_in_words
from muster.tables.drafts import Draft, Given
from muster.tables.game import Game
from muster.tables.refusals import Cause
from muster.tables.statements import Statement
from muster.tables.values import agreed, decide, differs, narrowest
from muster.wording import listing, quote


def price_at(unit: Unit, models: int) -> int:
    return unit.points + (models - unit.min_models) * unit.points_per_model


def grows(unit: Unit) -> bool:
    return unit.points_per_model > 0 and unit.max_models > unit.min_models


def gives_slope(row: Statement) -> bool:
    return bool(row.values.get("points_per_model")) or "points_each" in row.values


def decide_prices(game: Game, step: Draft, smallest: int) -> None:
    """A price with no size is for the `smallest`. If it takes steps, this becomes the first."""
    decide(game, step, ["points_per_model"])
    slope, unit = step.values.get("points_per_model"), step.wanted
    if slope and differs(step.item.points_per_model, slope.value) and not slope.row.is_priced:
        reason = (
            '"points_per_model" is only what each further model adds. For what every model pays, '
            'head the column "points_each". Otherwise give "points" in this row too.'
        )
        game.refuse([slope.row], Cause.UNCLEAR, reason)
    rows, by_size = narrowest(game, step.rows, "points"), defaultdict(list)
    for row in rows:
        low, high = row.size or (smallest, smallest)
        by_size[low, low if gives_slope(row) else high].append(row)
    prices = {size: it for size in by_size if (it := agreed(game, step, "points", by_size[size]))}
    if each := agreed(game, step, "points_each", narrowest(game, step.rows, "points_each")):
        if other := next(iter(prices.values()), slope):
            reason = f'"points_each" sets the price, but so does {other.row.label_from(each.row)}.'
            game.refuse([each.row], Cause.DISPUTED, reason, other.row)
        step.give(each.row, points=each.value * unit.min_models)
        step.values |= {"points_per_model": each} if unit.max_models > unit.min_models else {}
    elif prices and (doubt := _fit_line(step, prices, smallest, not slope and grows(step.item))):
        (low, high), (price, row) = min(prices.items())
        if len(prices) == 1 or (slope and slope.value):
            game.refuse(rows, Cause.UNCLEAR, f"{doubt} Give the price for just {smallest}.")
        elif any(map(game.may_add, rows)):
            step.give(row, min_models=low, max_models=high, points=price, points_per_model=0)
            step.rows = [row for row in step.rows if row.size in (None, (low, high))]
        else:
            game.refuse(rows, Cause.UNMATCHED, f"{doubt} Correct a price, or add them as steps.")


def _fit_line(step: Draft, prices: dict[Size, Given], smallest: int, may_tilt: bool) -> str | None:
    """Give the step the line that all the prices lie on, or say why there is none."""
    unit, (first, last) = step.wanted, (min(prices), max(prices))
    name, slope, price = quote(unit.name), unit.points_per_model, prices[first].value
    if len(prices) > 1 and may_tilt:
        slope = (prices[last].value - price) // max(last[1] - first[0], 1)
    elif may_tilt and first[0] != smallest and price != unit.points + (first[0] - smallest) * slope:
        return f'{price} could change "points" or "points_per_model" of {name}.'
    base = price - (first[0] - unit.min_models) * slope
    ends = ((models - unit.min_models, prices[size].value) for size in prices for models in size)
    if min(base, slope) < 0 or any(base + more * slope != cost for more, cost in ends):
        given = (f"{prices[size].value} for {size_in_words(size)}" for size in sorted(prices))
        line = "No whole price for each model makes" if may_tilt else f"{slope} a model won't make"
        return f"{line} {name} cost {listing(given, most=6)}."
    step.give(prices[first].row, points=base)
    if len(prices) > 1:
        step.give(prices[last].row, points_per_model=slope)
    return None
