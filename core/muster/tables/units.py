"""What a unit's own rows make of it: its sizes, its steps and its prices."""

from collections import defaultdict

from msgspec.structs import replace

from muster.model.catalogue import Unit
from muster.model.fields import UNREAD_NUMBER
from muster.model.steps import is_step, plain_name, step_name, without_size
from muster.rules.codes import free_code
from muster.rules.lookup import has_repeats
from muster.rules.phrases import from_to
from muster.tables.cells import Size
from muster.tables.columns import RETIRED
from muster.tables.drafts import Draft, Given
from muster.tables.game import Game
from muster.tables.limits import add_slot, resolve_limits
from muster.tables.refusals import Cause, place_of
from muster.tables.statements import Statement
from muster.tables.values import agreed, decide, differs, narrowest
from muster.wording import listing, quote

_SIZED = {"points", "points_per_model", "min_models", "max_models"}
"""The keys in which the steps of one unit differ."""

Rows = list[Statement]


def resolve_unit(game: Game, first: Draft) -> None:
    rows, steps, loose = game.unit_rows[first], list(first.steps), Rows()
    if first.maker and (sizes := sorted(row.size for row in rows if row.size)):
        most = max(high for _, high in sizes) if any(map(_gives_slope, rows)) else sizes[0][1]
        first.item = replace(first.item, min_models=sizes[0][0], max_models=most)
    for_all = [row for row in rows if not row.size and set(game.found[row]).issuperset(steps)]
    for row in rows:
        named = [step for step in game.found[row] if step.steps is first.steps]
        if row.size and steps[1:]:
            named = [step for step in steps if _holds(step.item, row.size)][:1]
            loose += [] if named else [row]
        elif steps[1:] and row in for_all and row.target.names_unit and _SIZED & row.values.keys():
            named = [step for step in steps if not is_step(step.item)]
            reason = f'{quote(row.target.unit)} comes in steps. Put the size under "models".'
            game.refuse([] if named else [row], Cause.UNCLEAR, reason)
        elif row.status == RETIRED and row.target.unit == first.code and len(named) < len(steps):
            reason = f'{quote(first.code)} could be one step or all the steps. Give its "models".'
            game.refuse([row], Cause.UNCLEAR, f"{reason} For all, write the unit's name.")
        for step in named:
            step.rows.append(row)
    for step in steps:
        loose += _resolve_step(game, step)
    if loose:
        _add_steps(game, steps, loose, [row for row in for_all if _SIZED.isdisjoint(row.values)])
    for step in first.steps:
        # A step's name ends in its most models, unless a row for it alone takes that away.
        name, cause = step.wanted.name, step.values.get("name") or step.values.get("max_models")
        is_kept = cause and (cause.row.size or cause.row in for_all or name != without_size(name))
        if len(steps) == 1 < len(first.steps) or (is_step(step.item) and is_kept):
            row = cause.row if cause else first.steps[-1].rows[0]
            step.give(row, name=step_name(without_size(name), step.wanted.max_models))
    kept = [step.wanted for step in first.steps if not step.retirer]
    is_parted = len(set(map(plain_name, kept))) > 1 and any(it.size for it in rows if it.by_code)
    if is_parted or has_repeats([unit.max_models for unit in kept]):
        game.refuse(rows, Cause.ILLEGAL, "The steps would have different names, or one size.")
    is_reshaped = any(it.maker or it.retirer or "categories" in it.values for it in first.steps)
    if is_reshaped or any("limit" in row.values for row in rows):
        resolve_limits(game, first)
        for step in first.steps:
            add_slot(step)


def _holds(unit: Unit, size: Size) -> bool:
    return unit.min_models <= size[0] and size[1] <= unit.max_models


def _resolve_step(game: Game, step: Draft) -> Rows:
    """Decide its values, and return the rows for the sizes that it doesn't hold."""
    decide(game, step, ["min_models", "max_models"])
    item, least = step.item, step.values.get("min_models")
    if least and "max_models" not in step.values:  # A unit of one size stays so.
        is_held = item.max_models > item.min_models or "max_models" in least.row.held
        step.give(least.row, max_models=item.max_models if is_held else least.value)
    unit, rows = step.wanted, step.rows
    loose = [row for row in rows if row.size and not _holds(unit, row.size)]
    may_widen = len(step.steps) == 1 and (_grows(item) or any(map(_gives_slope, rows)))
    if loose and may_widen and all(game.may_add(row) and row.is_priced for row in loose):
        ends = [unit.min_models, unit.max_models, *(end for row in loose for end in row.size or ())]
        step.give(loose[0], min_models=min(ends), max_models=max(ends))
    else:
        step.rows = [row for row in rows if not row.size or _holds(unit, row.size)]
    decide(game, step, ["status"])
    size = (row := step.retirer) and row.size
    is_whole = size == (unit.min_models, unit.max_models)
    if row and size and not (is_whole or (is_step(item) and size[1] == item.max_models)):
        reason = f"This could retire all of {quote(item.name)}, or only {from_to(*size, 'model')}."
        game.refuse([row], Cause.UNCLEAR, f'{reason} Empty "models", or set "max_models".')
    elif not row and UNREAD_NUMBER not in (getattr(unit, key) for key in _SIZED):
        _decide_prices(game, step, unit.min_models)
    decide(game, step, ["name", "categories"])
    kept = set(step.rows)
    return [row for row in rows if row not in kept]


def _add_steps(game: Game, old: list[Draft], loose: Rows, for_all: Rows) -> None:
    by_size: dict[Size, Rows] = defaultdict(list)
    for row in loose:
        if row.status == RETIRED:
            game.notes.append(f"{place_of([row])}: Nothing to retire at that size.")
        else:
            by_size[row.size or (0, 0)].append(row)
    first, name = old[0], plain_name(old[0].item)
    ranges = [(step.wanted.min_models, step.wanted.max_models) for step in old if not step.retirer]
    taken = {models for low, high in ranges for models in range(low, high + 1)}
    has = listing([from_to(*size, "model") for size in ranges] or ["no other size"], "or", most=6)
    for (low, high), rows in sorted(by_size.items()):
        maker = next((row for row in rows if game.may_add(row) and row.is_priced), None)
        if maker is None or not taken.isdisjoint(range(low, high + 1)):
            reason = f"{quote(name)} comes with {has}, not {from_to(low, high, 'model')}."
            if any(map(game.may_add, rows)):
                reason += ' A new size needs its "points", and can\'t overlap another.'
            game.refuse(rows, Cause.UNMATCHED, reason)
            continue
        taken.update(range(low, high + 1))
        nearest = min(old, key=lambda step: abs(step.item.max_models - high))
        code = free_code(f"{first.code}-{high}", first.catalogue.codes)
        unit = replace(nearest.item, code=code, name=step_name(name, high), points_per_model=0)
        step = Draft("unit", replace(unit, min_models=low, max_models=high), first.catalogue, maker)
        step.steps, step.rows = first.steps, rows + for_all
        step.steps.append(step)
        for group in nearest.parts:
            step.hold(group)
        game.refuse(_resolve_step(game, step), Cause.DISPUTED, "This step wouldn't hold its size.")


def _grows(unit: Unit) -> bool:
    return unit.points_per_model > 0 and unit.max_models > unit.min_models


def _gives_slope(row: Statement) -> bool:
    return bool(row.values.get("points_per_model")) or "points_each" in row.values


def _decide_prices(game: Game, step: Draft, smallest: int) -> None:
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
        by_size[low, low if _gives_slope(row) else high].append(row)
    prices = {size: it for size in by_size if (it := agreed(game, step, "points", by_size[size]))}
    if each := agreed(game, step, "points_each", narrowest(game, step.rows, "points_each")):
        if other := next(iter(prices.values()), slope):
            reason = f'"points_each" sets the price, but so does {other.row.label_from(each.row)}.'
            game.refuse([each.row], Cause.DISPUTED, reason, other.row)
        step.give(each.row, points=each.value * unit.min_models)
        step.values |= {"points_per_model": each} if unit.max_models > unit.min_models else {}
    elif prices and (doubt := _fit_line(step, prices, smallest, not slope and _grows(step.item))):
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
        given = (f"{prices[size].value} for {from_to(*size, 'model')}" for size in sorted(prices))
        line = "No whole price for each model makes" if may_tilt else f"{slope} a model won't make"
        return f"{line} {name} cost {listing(given, most=6)}."
    step.give(prices[first].row, points=base)
    if len(prices) > 1:
        step.give(prices[last].row, points_per_model=slope)
    return None
