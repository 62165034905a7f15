"""What one unit can cost, and a legal selection for each of those prices."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from muster.audit.bits import lowest
from muster.audit.clock import Clock
from muster.audit.engine import HIGHEST_LIMIT, MOST_OPTION_ENTRIES
from muster.model.army import Selection
from muster.model.catalogue import Option, Unit
from muster.rules.lookup import group_capacity
from muster.rules.pricing import extra_models, option_points

_AFFORDABLE = (2 << HIGHEST_LIMIT) - 1
_MOST_WORK = 3_000_000
"""Additions to a small set of prices: a few seconds' worth, for one unit."""

_State = tuple[int, int]
"""How many options of the current group are taken, and how many entries the selection has."""
_Layer = dict[_State, int]
"""What the options so far can cost, in each state."""


class _Step(NamedTuple):
    """The choice of how often to take one option."""

    option: Option
    least: int
    most: int | None
    """The group's bounds; None if its options can't pass the most."""
    closes_group: bool


class Prices:
    def __init__(self, unit: Unit, clock: Clock) -> None:
        self._unit = unit
        self._clock = clock
        groups = unit.option_groups
        self._crowded = sum(min(one.max, len(one.options)) for one in groups) > MOST_OPTION_ENTRIES
        self._work = 0
        self._of_options: dict[int, int] = {}
        self._selections: dict[int, Selection] = {}
        self.known_up_to = HIGHEST_LIMIT
        """Lower once `reachable` has given up: above this it holds only some of the prices."""
        self.cheapest: int | None = None
        """None when no list could hold the unit, whatever the slots and constraints."""
        if all(group_capacity(group) >= group.min for group in groups):
            self._find_cheapest()

    @cached_property
    def reachable(self) -> int:
        """Every price up to the highest points limit, as bits."""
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

    def _find_cheapest(self) -> None:
        unit, models = self._unit, self._unit.min_models
        options: dict[str, int] = {}
        price = unit.points
        for group in unit.option_groups:
            needed = group.min
            for option in sorted(group.options, key=lambda one: option_points(one, 1, models)):
                if times := min(needed, option.max):
                    options[option.code] = times
                    price += option_points(option, times, models)
                    needed -= times
        if len(options) > MOST_OPTION_ENTRIES:
            steps = list(self._walk(frugal=True))
            layers = self._layers(steps, models)
            if not layers or not layers[-1]:
                return
            price = unit.points + lowest(_union(layers[-1]))
            options = self._options_costing(steps, models, price - unit.points)
        if price <= HIGHEST_LIMIT:
            self.cheapest = price
            self._selections[price] = Selection(unit.code, models, options)

    def _sizes(self) -> Iterator[tuple[int, int]]:
        """Each affordable number of models, with its price before options."""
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
        return list(self._walk(frugal=False))

    def _walk(self, frugal: bool) -> Iterator[_Step]:
        """`frugal` takes no more from a group than it must."""
        for group in self._unit.option_groups:
            most = group.min if frugal else group.max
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
            yield times, (0 if step.closes_group else now, entries + (self._crowded and times > 0))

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


def _union(layer: _Layer) -> int:
    return reduce(or_, layer.values(), 0)
