"""Lints on copies that have drifted apart.

The same option often has different prices on different units, on purpose. So these rules are
narrow: wider ones raised false alarms on real catalogues.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import compress, count
from operator import attrgetter, ne
from typing import NamedTuple

from muster.model.catalogue import Catalogue, Group, Unit
from muster.rules.catalogue.copies_editing import (
    earlier_positions,
    edits_between,
    under,
    would_clash,
)
from muster.rules.finding import Cause, Finding, Path
from muster.rules.fix import Fix, PathEdit, Set, Site, change_to
from muster.rules.lint import CatalogueLint, Earlier
from muster.rules.lookup import Lookup
from muster.rules.memo import PerItem, by_identity
from muster.rules.rule import ODD, Rule
from muster.wording.words import quote

COPIES_DIFFER = Rule(
    "copies-differ",
    ODD,
    "Two units of one name and size differ in price. Or a group of five or more options is copied "
    "with the same codes, and one price differs from at least three times as many copies that "
    "agree.",
    "Take the other price. If the difference is meant, change the unit's name or the group's code.",
)
COPY_LEFT_BEHIND = Rule(
    "copy-left-behind",
    ODD,
    "Three or more groups were identical in the published catalogue. At least two thirds of them "
    "have changed alike, and this one hasn't changed.",
    "Make the same change here. If it is meant to stay, the hint goes once the rest is published.",
)

_LONG_GROUP = 5
_name_of = attrgetter("name")


@CatalogueLint
class DriftedGroups:
    def __init__(self) -> None:
        self._odd_prices = _OddPrices()
        self._left_behind: _LeftBehind | None = None

    def __call__(self, lookup: Lookup, earlier: Earlier) -> Iterable[Finding]:
        left_behind: list[Finding] = []
        if (old := earlier()) is not None:
            if self._left_behind is None or self._left_behind.old is not old:
                self._left_behind = _LeftBehind(old)
            left_behind += self._left_behind.check(lookup)
        # One hint for a group is enough, and the one that knows the history says more.
        marked = {finding.path[:4] for finding in left_behind}
        odd = (one for one in self._odd_prices.check(lookup) if one.path[:4] not in marked)
        return [one for one in (*left_behind, *odd) if lookup.is_lintable(int(one.path[1]))]


class _PriceList(NamedTuple):
    codes: tuple[str, frozenset[str]]
    """The group's and its options'. Groups with the same are copies."""
    prices: tuple[tuple[int, bool], ...]
    """Each option's points, and whether they are for each model, in the order of the codes."""


@by_identity
def _price_list(group: Group) -> _PriceList:
    options = sorted(group.options, key=attrgetter("code"))
    codes = frozenset(map(attrgetter("code"), options))
    return _PriceList((group.code, codes), tuple(map(attrgetter("points", "per_model"), options)))


def _long_groups(unit: Unit) -> Sequence[tuple[int, _PriceList]]:
    found = []
    for position, group in enumerate(unit.option_groups):
        if len(group.options) >= _LONG_GROUP:
            found.append((position, _price_list(group)))
    return found


class _OddPrices:
    def __init__(self) -> None:
        self._long_groups = PerItem(_long_groups)

    def check(self, lookup: Lookup) -> Iterator[Finding]:
        places: dict[object, dict[tuple[tuple[int, bool], ...], list[tuple[int, int]]]] = {}
        doubtful = lookup.doubts("units")
        for index, groups in self._long_groups(lookup.catalogue.units):
            for position, (codes, prices) in () if index in doubtful else groups:
                places.setdefault(codes, {}).setdefault(prices, []).append((index, position))
        for variants in places.values():
            usual = max(variants, key=lambda prices: len(variants[prices]))
            agreeing = variants.pop(usual)
            for prices, odd in variants.items() if len(agreeing) >= 3 else ():
                rank, *more = compress(count(), map(ne, prices, usual))
                if more or prices[rank][1] != usual[rank][1]:
                    continue  # A price list of its own, as for heroes.
                alike = sum(len(at) for one, at in variants.items() if one[rank] == prices[rank])
                if len(agreeing) >= 3 * alike:
                    yield from (_odd_price(lookup.catalogue, at, agreeing, rank) for at in odd)


def _odd_price(
    catalogue: Catalogue, place: tuple[int, int], agreeing: list[tuple[int, int]], rank: int
) -> Finding:
    def located(index: int, position: int) -> tuple[Path, str, int]:
        options = catalogue.units[index].option_groups[position].options
        at, option = sorted(enumerate(options), key=lambda one: one[1].code)[rank]
        path = ("units", index, "option_groups", position, "options", at, "points")
        return path, option.name or option.code, option.points

    (path, name, price), (usual_path, _, usual) = located(*place), located(*agreeing[0])
    return Finding(
        COPIES_DIFFER,
        f"{quote(name)} costs {price} here, but {usual} in {len(agreeing)} other copies of this "
        "group.",
        path=path,
        causes=(Cause(f"It costs {usual} here.", usual_path),),
        fixes=change_to(usual),
    )


class _LeftBehind:
    def __init__(self, old: Catalogue) -> None:
        self.old = old
        self._old_units = {unit.code: unit for unit in old.units}
        self._changes = PerItem(self._changed_groups)

    @cached_property
    def _owners(self) -> dict[Group, list[str]]:
        """The codes of the units that had each group."""
        owners: dict[Group, list[str]] = {}
        for unit in self.old.units:
            for group in unit.option_groups:
                owners.setdefault(group, []).append(unit.code)
        return owners

    def _changed_groups(self, unit: Unit) -> Sequence[tuple[int, Group, Group]]:
        """Each one that had copies, with its position, as it was and as it is."""
        old, new = self._old_units.get(unit.code, unit).option_groups, unit.option_groups
        if old == new:
            return ()
        return [
            (position, old[was_at], new[position])
            for position, was_at in earlier_positions(old, new).items()
            if old[was_at] != new[position] and len(self._owners[old[was_at]]) >= 3
        ]

    def check(self, lookup: Lookup) -> Iterator[Finding]:
        # A unit that was pasted and still has its original's code is doubtful, and so not counted.
        doubtful = lookup.doubts("units")
        alike: dict[tuple[Group, Group], list[Path]] = {}
        for index, changes in self._changes(lookup.catalogue.units):
            for position, old, new in () if index in doubtful else changes:
                alike.setdefault((old, new), []).append(("units", index, "option_groups", position))
        for (old, new), changed in alike.items():
            if 2 * (copies := len(self._owners[old])) <= 3 * len(changed) < 3 * copies:
                yield from self._unchanged(lookup, old, new, changed)

    def _unchanged(
        self, lookup: Lookup, old: Group, new: Group, changed: list[Path]
    ) -> Iterator[Finding]:
        edits = edits_between(old, new)
        # A single value is marked itself; a larger change, at the group's code.
        only = edits[0] if len(edits) == 1 else None
        mark = only.path if isinstance(only, Set) and only.path != ("options",) else ("code",)
        for code in dict.fromkeys(self._owners[old]):
            unit = lookup.units.trusted(code)
            if unit and old in unit.option_groups and not would_clash(unit, old, new):
                path = (*lookup.unit_path(code), "option_groups", unit.option_groups.index(old))
                yield Finding(
                    COPY_LEFT_BEHIND,
                    f"{quote(old.name)} was changed in {len(changed)} of its "
                    f"{len(self._owners[old])} copies, but not in this one.",
                    path=path + mark,
                    causes=(Cause("It was changed here.", changed[0] + mark),),
                    fixes=partial(_catch_up, path, edits),
                )


def _catch_up(path: Path, edits: list[PathEdit], site: Site) -> Iterator[Fix]:
    yield Fix("Make the same change in this copy", under(path, edits))
