"""Lints on prices: what extra models cost, and changes that look like slips of the hand."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from operator import attrgetter

from muster.model.catalogue import Catalogue, Group, Unit
from muster.model.steps import is_step, plain_name
from muster.rules.costing import option_points
from muster.rules.diagnostics import ODD, Cause, Finding, Rule
from muster.rules.fix import Earlier, Fix, Set, Site, change_to, setting
from muster.rules.linter import CatalogueLint, UnitFindings, UnitLint
from muster.rules.lookup import Lookup, group_capacity
from muster.rules.memo import Column, PerItem
from muster.syntax.tree import Path
from muster.wording import plural, quote

FREE_EXTRA_MODELS = Rule(
    "free-extra-models",
    ODD,
    "A unit grows at no cost, or a larger step costs no more than a smaller one.",
    "Set the price. If one covers the range, end the name with its largest size: `Wardens (10)`.",
)
DEAR_EXTRA_MODELS = Rule(
    "dear-extra-models",
    ODD,
    "`points_per_model` is at least `points`, which buys several models.",
    "Correct either.",
)
UNUSED_POINTS_PER_MODEL = Rule(
    "unused-points-per-model",
    ODD,
    "`points_per_model` prices models beyond `min_models`, and the unit can have none.",
    "Raise `max_models`, or put the whole price in `points`.",
)
PRICE_JUMP = Rule(
    "price-jump",
    ODD,
    "A price is three times, or a third of, the published one, and moved by 15 or more.",
    "Look for a lost or doubled digit. If meant, publishing ends the hint.",
)
MODEL_PRICE_LEFT_BEHIND = Rule(
    "model-price-left-behind",
    ODD,
    "`points` was published as `min_models` × `points_per_model`, and only one price has changed.",
    "Change the other. If meant, publishing ends the hint.",
)

_JUMP_FACTOR = 3
_JUMP_POINTS = 15


@UnitLint
def model_price(unit: Unit) -> Iterator[Finding]:
    each = unit.points_per_model
    if each > 0 and not _grows(unit):
        yield Finding(
            UNUSED_POINTS_PER_MODEL,
            f'"points_per_model" is never charged, since {quote(unit.code)} always has '
            f"{plural(unit.min_models, 'model')}.",
            path=("points_per_model",),
            causes=(Cause("The unit can't grow.", ("max_models",)),),
        )
    elif unit.min_models > 1 and each >= max(1, unit.points) and each >= _least_price(unit):
        yield Finding(
            DEAR_EXTRA_MODELS,
            f"Each extra model of {quote(unit.code)} costs {each}, "
            f"but its first {unit.min_models} together cost only {_least_price(unit)}.",
            path=("points_per_model",),
            fixes=partial(_even_out, unit),
        )


def _least_price(unit: Unit) -> int:
    """Much of a unit's price may stand in its compulsory options."""
    return unit.points + sum(
        group.min * min(option_points(option, 1, unit.min_models) for option in group.options)
        for group in unit.option_groups
        if group.min and group.options
    )


def _even_out(unit: Unit, site: Site) -> list[Fix]:
    """Return both ways, first the one that leaves `points` nearer to the catalogue's usual."""
    models, whole = unit.min_models, unit.min_models * unit.points_per_model
    title = f'Change "points" to {whole}, for {models} models'
    fixes = [Fix(title, [Set((*site.container, "points"), whole)])]
    if each := round(unit.points / models):
        prices = sorted(other.points for other in getattr(site.model, "units", ()))
        fixes.insert(unit.points * whole < prices[len(prices) // 2] ** 2, setting(site, each))
    return fixes


@CatalogueLint
class FreeExtraModels:
    """A step is a range of sizes at one price, so it is compared with the step below it."""

    def __init__(self) -> None:
        self._free = UnitFindings(PerItem(_free_extra_models))
        self._column = Column(attrgetter("name", "max_models", "points"))
        self._prices: object = None

    def __call__(self, lookup: Lookup, earlier: Earlier) -> Iterator[Finding]:
        units = lookup.catalogue.units
        if (prices := self._column(units)) is not self._prices:
            # The smallest step is often written under the plain name.
            self._prices = prices
            self._stepped = {plain_name(it) for it in units if it.name[-1:] == ")" and is_step(it)}
            self._falls = list(_falls(units, self._stepped)) if self._stepped else []
        for finding in self._free(lookup):
            if units[int(finding.path[1])].name not in self._stepped:
                yield finding
        for below, index in self._falls:
            small, large = units[below], units[index]
            if lookup.is_lintable(below) and lookup.is_lintable(index) and _has_one_price(large):
                yield Finding(
                    FREE_EXTRA_MODELS,
                    f"{quote(large.name)} costs {large.points}, which is no more than the "
                    f"{small.points} of {quote(small.name)}.",
                    path=("units", index, "points"),
                    causes=(Cause("The smaller step's price.", ("units", below, "points")),),
                    fixes=change_to(small.points * large.max_models // small.max_models),
                )


def _falls(units: Sequence[Unit], stepped: set[str]) -> Iterator[tuple[int, int]]:
    """Yield the positions of each priced step and the next larger, where that costs no more."""
    named = ((plain_name(unit), unit.max_models, index) for index, unit in enumerate(units))
    steps = sorted(step for step in named if step[0] in stepped)
    for (name, size, below), (next_name, next_size, index) in pairwise(steps):
        is_next_step = name == next_name and size < next_size
        if is_next_step and units[below].points >= max(1, units[index].points):
            yield below, index


def _free_extra_models(unit: Unit) -> Iterator[Finding]:
    if _grows(unit) and _has_one_price(unit) and not is_step(unit):
        yield Finding(
            FREE_EXTRA_MODELS,
            f"{quote(unit.code)} can grow from {unit.min_models} to {unit.max_models} models "
            'at no cost, since "points_per_model" is 0.',
            path=("max_models",),
            causes=(Cause("Extra models are free.", ("points_per_model",)),),
        )


def _grows(unit: Unit) -> bool:
    return unit.max_models > unit.min_models


def _has_one_price(unit: Unit) -> bool:
    return not unit.points_per_model and not any(map(_charges_each_model, unit.option_groups))


def _charges_each_model(group: Group) -> bool:
    free = sum(option.max for option in group.options if not (option.per_model and option.points))
    return free < min(group.min, group_capacity(group))


@CatalogueLint
class PriceChanges:
    """Compares each unit with the published unit of its code."""

    _published: Catalogue | None = None

    def __call__(self, lookup: Lookup, earlier: Earlier) -> Iterator[Finding]:
        if (published := earlier()) is None:
            return
        if published is not self._published:
            self._published = published
            self._slips = UnitFindings(PerItem(partial(_slips, Lookup(published))))
        units = lookup.catalogue.units
        # A pasted unit that still has its original's code is no change to the original.
        doubtful = {units[index].code for index in lookup.doubts("units")}
        yield from (it for it in self._slips(lookup) if units[int(it.path[1])].code not in doubtful)


def _slips(published: Lookup, unit: Unit) -> Iterator[Finding]:
    old = published.units.get(unit.code)
    if old is None or old == unit:
        return
    jumps = list(_jump(unit.name, old.points_per_model, unit.points_per_model, "points_per_model"))
    if old.min_models == unit.min_models:  # Otherwise it is the price of another size.
        jumps += _jump(unit.name, old.points, unit.points, "points")
    # Making one price follow the other would only spread a slip.
    yield from jumps or _left_behind(old, unit)
    offered = published.options(old)
    for position, group in enumerate(unit.option_groups):
        if group in old.option_groups:
            continue
        for index, option in enumerate(group.options):
            _, was = offered.get(option.code, (position, option))
            if was.points != option.points and was.per_model == option.per_model:
                inside = ("option_groups", position, "options", index)
                yield from _jump(option.name, was.points, option.points, "points", inside)


def _jump(name: str, old: int, new: int, key: str, inside: Path = ()) -> Iterator[Finding]:
    low, high = sorted((old, new))
    # A first price is no multiple of anything.
    if old > 0 and high >= _JUMP_FACTOR * low and high - low >= _JUMP_POINTS:
        message = f'"{key}" of {quote(name)} has gone from {old} to {new}; is that meant?'
        yield Finding(PRICE_JUMP, message, path=(*inside, key), fixes=change_to(old))


def _left_behind(old: Unit, new: Unit) -> Iterator[Finding]:
    models, points, each = new.min_models, new.points, new.points_per_model
    was_even = 0 < old.points == old.min_models * old.points_per_model
    if not (was_even and _grows(new) and min(points, each) > 0) or points == models * each:
        return
    if points != old.points and each == old.points_per_model:
        changed, left, following = "points", "points_per_model", round(points / models)
    elif points == old.points and each != old.points_per_model:
        changed, left, following = "points_per_model", "points", models * each
    else:
        return
    change = f'"{changed}" has gone from {getattr(old, changed)} to {getattr(new, changed)}'
    yield Finding(
        MODEL_PRICE_LEFT_BEHIND,
        f'{change}, but "{left}" is still {getattr(new, left)}. '
        f"Every model of {quote(new.name)} used to cost the same.",
        path=(left,),
        causes=(Cause(f"{change}.", (changed,)),),
        fixes=None if following in (0, getattr(new, left)) else change_to(following),
    )
