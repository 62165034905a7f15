"""Sets of whole numbers as the bits of an integer: adding `n` to each member is `<< n`."""

import re
from functools import lru_cache, reduce
from math import gcd
from operator import or_
from typing import NamedTuple

_SEARCHED_TERMS = 4
_SEARCHED_MEMBERS = 2_000


class Run(NamedTuple):
    """Evenly spaced numbers, from `first` to `first + step * steps`."""

    first: int
    step: int = 0
    steps: int = 0

    def as_bits(self) -> int:
        return int("1" + "1".rjust(self.step, "0") * self.steps, 2) << self.first


def members(bits: int) -> list[int]:
    return [found.start() for found in re.finditer("1", f"{bits:b}"[::-1])]


def lowest(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def at_least(bits: int, wanted: int) -> int:
    """The first member from `wanted` on, or else the last one."""
    wanted = max(wanted, 0)
    return wanted + lowest(above) if (above := bits >> wanted) else bits.bit_length() - 1


@lru_cache(maxsize=1024)
def hull(bits: int) -> Run:
    """The shortest run that holds every member."""
    numbers = members(bits)
    step = gcd(*(number - numbers[0] for number in numbers))
    return Run(numbers[0], step, (numbers[-1] - numbers[0]) // (step or 1))


@lru_cache(maxsize=1024)
def runs(bits: int) -> list[Run]:
    """Runs that hold exactly the members."""
    found: list[Run] = []
    for number in members(bits):
        if found and not found[-1].steps:
            found[-1] = Run(found[-1].first, number - found[-1].first, 1)
        elif found and number == found[-1].first + found[-1].step * (found[-1].steps + 1):
            found[-1] = found[-1]._replace(steps=found[-1].steps + 1)
        else:
            found.append(Run(number))
    return found


def terms(bits: int, count: int, total: int) -> list[int]:
    """`count` members that add up to `total`, or nearly. If the members are a run, it is exact."""
    chosen = []
    for left in range(count, 0, -1):
        chosen.append(at_least(bits, total // left))
        total -= chosen[-1]
    if total and bits.bit_count() <= _SEARCHED_MEMBERS:
        last = chosen[-_SEARCHED_TERMS:]
        chosen[-_SEARCHED_TERMS:] = _searched_terms(members(bits), len(last), sum(last) + total)
    return chosen


def _searched_terms(numbers: list[int], count: int, total: int) -> list[int]:
    sums = [1]
    for _ in range(count):
        sums.append(reduce(or_, (sums[-1] << number for number in numbers)))
    total = at_least(sums.pop(), total)
    chosen = []
    for rest in reversed(sums):
        chosen.append(next(one for one in numbers if one <= total and rest >> total - one & 1))
        total -= chosen[-1]
    return chosen
