"""From what a unit costs at some sizes to its `points` and `points_per_model`, or to steps."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from muster.model.catalogue import Unit
from muster.tables.rows import Size
from muster.wording import listing, plural, quote

Prices = Mapping[Size, int]


class UnclearSizes(Exception):
    """The prices don't tell what to write. The message says why, and what to type."""


class PriceLine(NamedTuple):
    """A price that grows evenly with each model beyond the fewest."""

    fewest: int
    points: int
    slope: int

    def at(self, models: int) -> int:
        return self.points + (models - self.fewest) * self.slope

    def fits(self, prices: Prices) -> bool:
        is_exact = all(
            self.at(low) == price == self.at(high) for (low, high), price in prices.items()
        )
        return is_exact and self.points >= 0 and self.slope >= 0


def size_in_words(size: Size) -> str:
    low, high = size
    return plural(low, "model") if low == high else f"{low} to {high} models"


def line_through(prices: Prices, fewest: int, slope: int | None = None) -> PriceLine | None:
    """Return the line that all the prices lie on, if there is one with a whole slope."""
    first, last = min(prices), max(prices)
    if slope is None:
        slope = (prices[last] - prices[first]) // max(last[1] - first[0], 1)
    line = PriceLine(fewest, prices[first] - (first[0] - fewest) * slope, slope)
    return line if line.fits(prices) else None


def price_of(unit: Unit, prices: Prices, is_stepped: bool, has_slope: bool) -> dict[str, int]:
    """Return the keys that the prices give to a unit. Raises `UnclearSizes`.

    `has_slope` says that a table gives the unit's `points_per_model` too.
    """
    fewest, slope, name = unit.min_models, unit.points_per_model, quote(unit.name)
    keeps_slope = is_stepped or has_slope or len(prices) == 1
    line = line_through(prices, fewest, slope if keeps_slope else None)
    (low, high), price = min(prices.items())
    if line is None and len(prices) == 1 and low < high:
        raise UnclearSizes(
            f"{name} costs {slope} for each further model, so {price} could be its price with "
            f'{low} models or with {high}. Write one number under "models".'
        )
    if not (is_stepped or has_slope) and len(prices) == 1 and low > fewest:
        today = PriceLine(fewest, unit.points, slope).at(low)
        if price != today:
            raise UnclearSizes(
                f"{name} costs {today} with {size_in_words((low, high))}, and {price} could mean "
                'a change to "points" or to "points_per_model". Add a row for its smallest size, '
                f"{plural(fewest, 'model')}."
            )
    if line is None:
        given = listing(f"{prices[size]} for {size_in_words(size)}" for size in sorted(prices))
        raise UnclearSizes(
            f"No whole price for each model makes {name} cost {given}. Correct a price, or make "
            'it steps: a unit for each price, with its most models after its name, as in "Wardens '
            '(10)".'
        )
    return {"points": line.points} | ({} if keeps_slope else {"points_per_model": line.slope})


def ranges_for(prices: Prices) -> list[Size]:
    """Return a new unit's range of models, or a range for each step if no line fits."""
    sizes = sorted(prices)
    if line_through(prices, sizes[0][0]):
        return [(sizes[0][0], sizes[-1][1])]
    return [sizes[0], *(step_after(before[1], size) for before, size in pairwise(sizes))]


def step_after(most_before: int, size: Size) -> Size:
    """Return a step's range. Given as one number, it starts where the step before it ends."""
    low, high = size
    return (most_before + 1, high) if low == high > most_before else size
