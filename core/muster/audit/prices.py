"""Every price that a unit can have, found by dynamic programming as in the subset-sum problem."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache, reduce
from math import gcd
from operator import or_
from typing import NamedTuple

from muster.audit.clock import Clock
from muster.model.army import Selection
from muster.model.catalogue import Option, Unit
from muster.model.schema import HIGHEST_LIMIT, MOST_OPTION_ENTRIES
from muster.rules.costing import cheapest_selection, extra_models, option_points, selection_points
from muster.rules.lookup import Lookup, group_capacity

PriceSet = int
"""A bitset, in which bit `n` stands for `n` points. `prices << n` adds `n` to every price."""

_AFFORDABLE: PriceSet = (2 << HIGHEST_LIMIT) - 1
_MOST_WORK = 3_000_000
"""How many additions to a small set of prices one unit may take: a few seconds' worth."""

_State = tuple[int, int]
"""How many options of the current group are taken, and how many entries the selection has."""
_Layer = dict[_State, PriceSet]
"""What the options so far can cost, in each state."""


def lowest(prices: PriceSet) -> int:
    return (prices & -prices).bit_length() - 1


def at_least(prices: PriceSet, wanted: int) -> int:
    """The first price from `wanted` on, or else the highest."""
    wanted = max(wanted, 0)
    return wanted + lowest(above) if (above := prices >> wanted) else prices.bit_length() - 1


@lru_cache(maxsize=1024)
def as_ranges(prices: PriceSet, exact: bool) -> list[range]:
    """Ranges that hold exactly the prices, or else the shortest single one that holds them all."""
    first, *others = (bit.start() for bit in re.finditer("1", f"{prices:b}"[::-1]))
    if others and not exact:
        return [range(first, others[-1] + 1, gcd(*(price - first for price in others)))]
    ranges = [range(first, first + 1)]
    for price in others:
        last = ranges[-1]
        if len(last) == 1 or price == last[-1] + last.step:
            ranges[-1] = range(last.start, price + 1, price - last[-1])
        else:
            ranges.append(range(price, price + 1))
    return ranges


def split_total(total: int, count: int, prices: PriceSet, within: range) -> list[int]:
    """`count` prices that add up to `total`. It may miss if the prices leave gaps in the range."""
    prices &= int("1" + "1".rjust(within.step, "0") * (len(within) - 1), 2) << within.start
    chosen = []
    for left in range(count, 0, -1):
        chosen.append(at_least(prices, total // left))
        total -= chosen[-1]
    return chosen


class _Step(NamedTuple):
    """The choice of how often to take one option."""

    option: Option
    least: int
    most: int | None
    """The group's maximum, or None if its options can't exceed it."""
    closes_group: bool


class UnitPrices:
    def __init__(self, unit: Unit, lookup: Lookup, clock: Clock) -> None:
        self._unit = unit
        self._clock = clock
        most_entries = sum(min(group.max, len(group.options)) for group in unit.option_groups)
        self._counts_entries = most_entries > MOST_OPTION_ENTRIES
        self._work = 0
        self._of_options: dict[int, PriceSet] = {}
        self._selections: dict[int, Selection] = {}
        self.known_up_to = HIGHEST_LIMIT
        """Lower once `reachable` has given up: above this it holds only some of the prices."""
        self.cheapest: int | None = None
        """The lowest price, or None if no list could hold the unit, whatever the slots."""
        if all(group_capacity(group) >= group.min for group in unit.option_groups):
            self._find_cheapest(lookup)

    @cached_property
    def reachable(self) -> PriceSet:
        """Every price up to the highest points limit."""
        assert self.cheapest is not None
        prices = 1 << self.cheapest
        self._work = 0
        for models, base in self._sizes():
            scale = self._scale(models)
            if scale not in self._of_options:
                layers = self._layers(self._steps, scale, _MOST_WORK)
                if layers is None:
                    self.known_up_to = max(base - 1, self.cheapest)
                    break
                self._of_options[scale] = _union(layers[-1])
            prices |= self._of_options[scale] << base
        return prices & _AFFORDABLE

    def selection(self, price: int) -> Selection:
        """`price` is the cheapest, or a reachable one."""
        if price not in self._selections:
            models, rest = next(
                (models, price - base)
                for models, base in self._sizes()
                if self._of_options[self._scale(models)] >> price - base & 1
            )
            options = self._options_costing(self._steps, models, rest)
            self._selections[price] = Selection(self._unit.code, models, options)
        return self._selections[price]

    def _find_cheapest(self, lookup: Lookup) -> None:
        unit, selection = self._unit, cheapest_selection(self._unit)
        if len(selection.options) > MOST_OPTION_ENTRIES:
            # The engine can't read that many entries, so fewer and dearer options must do.
            steps = list(self._walk(compulsory_only=True))
            layers = self._layers(steps, unit.min_models)
            if not layers or not layers[-1]:
                return
            options = self._options_costing(steps, unit.min_models, lowest(_union(layers[-1])))
            selection = Selection(unit.code, unit.min_models, options)
        price = selection_points(selection, unit, lookup)
        if price is not None and price <= HIGHEST_LIMIT:
            self.cheapest = price
            self._selections[price] = selection

    def _sizes(self) -> Iterator[tuple[int, int]]:
        """Return each affordable number of models, with its price before options."""
        unit = self._unit
        for models in range(unit.min_models, unit.max_models + 1):
            base = unit.points + extra_models(unit, models) * unit.points_per_model
            if base <= HIGHEST_LIMIT:
                yield models, base

    def _scale(self, models: int) -> int:
        return models if self._charges_each_model else 1

    @cached_property
    def _charges_each_model(self) -> bool:
        return any(step.option.per_model and step.option.points for step in self._steps)

    @cached_property
    def _steps(self) -> list[_Step]:
        return list(self._walk(compulsory_only=False))

    def _walk(self, compulsory_only: bool) -> Iterator[_Step]:
        for group in self._unit.option_groups:
            most = group.min if compulsory_only else group.max
            binding = most if most < group_capacity(group) else None
            for number, option in enumerate(group.options, 1):
                yield _Step(option, group.min, binding, number == len(group.options))

    def _moves(self, step: _Step, state: _State) -> Iterator[tuple[int, _State]]:
        """How often the option can be taken, and the state that follows."""
        taken, entries = state
        fewest = max(0, step.least - taken) if step.closes_group else 0
        most = step.option.max if step.most is None else min(step.option.max, step.most - taken)
        for times in range(fewest, (most if entries < MOST_OPTION_ENTRIES else 0) + 1):
            # States that nothing later can tell apart are merged, which keeps the layers small.
            now = min(taken + times, step.least) if step.most is None else taken + times
            new_entry = self._counts_entries and times > 0
            yield times, (0 if step.closes_group else now, entries + new_entry)

    def _layers(
        self, steps: list[_Step], models: int, most_work: int | None = None
    ) -> list[_Layer] | None:
        layers: list[_Layer] = [{(0, 0): 1}]
        for step in steps:
            each = option_points(step.option, 1, models)
            layer: _Layer = defaultdict(int)
            for state, prices in layers[-1].items():
                room = HIGHEST_LIMIT - lowest(prices)
                for times, after in self._moves(step, state):
                    if times * each > room:
                        break
                    layer[after] |= prices << times * each & _AFFORDABLE
                    self._work += 1 + (layer[after].bit_length() >> 11)
                if most_work is not None and self._work > most_work:
                    return None
                if step.option.max > 1:
                    self._clock.check()
            self._clock.check()
            layers.append(layer)
        return layers

    def _options_costing(self, steps: list[_Step], models: int, price: int) -> dict[str, int]:
        """Walks the layers backwards, to recover a choice of options with this price."""
        layers = self._layers(steps, models)
        assert layers is not None
        state = next(state for state, prices in layers.pop().items() if prices >> price & 1)
        taken = []
        for step, layer in zip(reversed(steps), reversed(layers), strict=True):
            each = option_points(step.option, 1, models)
            times, state = next(
                (times, before)
                for before, prices in layer.items()
                for times, after in self._moves(step, before)
                if after == state and times * each <= price and prices >> price - times * each & 1
            )
            price -= times * each
            taken.append((step.option.code, times))
        return {code: times for code, times in reversed(taken) if times}


def _union(layer: _Layer) -> PriceSet:
    return reduce(or_, layer.values(), 0)
