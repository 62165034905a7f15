"""Lints on copies that have drifted apart.

The same option often has different prices on different units, on purpose. So these rules are
narrow: wider ones raised false alarms on real catalogues.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from operator import attrgetter

from msgspec import Struct

from muster.model.catalogue import Catalogue, Group, Unit
from muster.rules.catalogue.copies_editing import (
    earlier_positions,
    edits_between,
    under,
    would_clash,
)
from muster.rules.diagnostics import ODD, Cause, Finding, Rule
from muster.rules.fix import Earlier, Fix, Set, Site, change_to, offering, setting
from muster.rules.linter import CatalogueLint
from muster.rules.lookup import Lookup
from muster.rules.memo import Column, PerItem, by_identity
from muster.syntax.tree import Path
from muster.wording import quote

COPIES_DIFFER = Rule(
    "copies-differ",
    ODD,
    "Units of one name and size differ in price. Or, among groups with the same five or more "
    "codes, one price is outnumbered three to one.",
    "Take the other price or, if meant, change the unit's name or group's code.",
)
COPY_LEFT_BEHIND = Rule(
    "copy-left-behind",
    ODD,
    "Of three or more groups published identical, two thirds or more changed alike; this one "
    "didn't.",
    "Repeat the change. If meant, publishing ends the hint.",
)

_LONG_GROUP = 5


@CatalogueLint
class Namesakes:
    """Finds units of one name and size that differ in price."""

    def __init__(self) -> None:
        self._column = Column(attrgetter("name"))
        self._names: list[str] = []
        self._namesakes: list[int] = []

    def __call__(self, lookup: Lookup, earlier: Earlier) -> Iterator[Finding]:
        units = lookup.catalogue.units
        if (names := self._column(units)) is not self._names:
            times = Counter(names)
            self._names = names
            self._namesakes = [at for at, name in enumerate(names) if name and times[name] > 1]
        firsts: dict[object, int] = {}
        for index in filter(lookup.is_lintable, self._namesakes):
            unit = units[index]
            first = firsts.setdefault((unit.name, unit.min_models, unit.max_models), index)
            grows = unit.max_models > unit.min_models
            for key in ("points", "points_per_model") if grows else ("points",):
                if (price := getattr(unit, key)) != (usual := getattr(units[first], key)):
                    yield Finding(
                        COPIES_DIFFER,
                        f'"{key}" is {price} here, but {usual} for the other {quote(unit.name)} '
                        "of the same size.",
                        path=("units", index, key),
                        causes=(Cause(f"It is {usual} here.", ("units", first, key)),),
                        fixes=partial(_match_prices, ("units", first, key)),
                    )


def _match_prices(other: Path, site: Site) -> Iterator[Fix]:
    """Yield both ways to make two units agree, first the one that keeps the author's intent."""
    price, key = site.at(site.path), str(other[-1])
    name = quote(str(site.at((*other[:2], "name"))))
    fixes = [
        setting(site, site.at(other)),
        Fix(f'Change "{key}" of the other {name} to {price}', [Set(other, price)]),
    ]
    earlier = site.earlier()
    published = {unit.code: getattr(unit, key) for unit in earlier.units} if earlier else {}
    code, other_code = (str(site.at((*path[:2], "code"))) for path in (site.path, other))
    # This price leads if it was just edited, or if the other unit is an unpublished copy.
    leads = code in published and (published[code] != price or other_code not in published)
    yield from reversed(fixes) if leads else fixes


@CatalogueLint
class DriftedGroups:
    def __init__(self) -> None:
        self._long_groups = PerItem(_long_groups)
        self._inputs: object = None
        self._odd_prices: list[Finding] = []
        self._left_behind: _LeftBehind | None = None

    def __call__(self, lookup: Lookup, earlier: Earlier) -> Iterable[Finding]:
        left_behind: list[Finding] = []
        if (old := earlier()) is not None:
            if self._left_behind is None or self._left_behind.old is not old:
                self._left_behind = _LeftBehind(old)
            left_behind += self._left_behind.check(lookup)
        groups, doubtful = self._long_groups(lookup.catalogue.units), lookup.doubts("units")
        # A finding quotes an option's name and place, which its price list leaves out.
        if self._odd_prices or (groups, doubtful) != self._inputs:
            self._inputs = groups, doubtful
            trusted = ((index, lists) for index, lists in groups if index not in doubtful)
            self._odd_prices = list(_odd_prices(lookup.catalogue, trusted))
        # One hint for a group is enough, and the one that knows the history says more.
        marked = {finding.path[:4] for finding in left_behind}
        odd = [finding for finding in self._odd_prices if finding.path[:4] not in marked]
        return [found for found in left_behind + odd if lookup.is_lintable(int(found.path[1]))]


class _PriceList(Struct, frozen=True, cache_hash=True):
    codes: tuple[str, frozenset[str]]
    """The codes of the group and of its options. Groups with the same codes are copies."""
    prices: frozenset[tuple[str, int, bool]]
    """Each option's code, points and `per_model`."""


_shared_price_list = lru_cache(maxsize=1024)(_PriceList)
"""Equal ones are quick to compare once they are one object."""


@by_identity
def _price_list(group: Group) -> _PriceList:
    codes = frozenset(map(attrgetter("code"), group.options))
    prices = frozenset(map(attrgetter("code", "points", "per_model"), group.options))
    return _shared_price_list((group.code, codes), prices)


def _long_groups(unit: Unit) -> Sequence[tuple[int, _PriceList]]:
    return [
        (position, _price_list(group))
        for position, group in enumerate(unit.option_groups)
        if len(group.options) >= _LONG_GROUP
    ]


def _odd_prices(
    catalogue: Catalogue, units: Iterable[tuple[int, Sequence[tuple[int, _PriceList]]]]
) -> Iterator[Finding]:
    places: dict[_PriceList, list[tuple[int, int]]] = {}
    for index, groups in units:
        for position, price_list in groups:
            places.setdefault(price_list, []).append((index, position))
    variants: dict[object, list[_PriceList]] = {}
    for price_list in places:
        variants.setdefault(price_list.codes, []).append(price_list)
    for lists in variants.values():
        usual = max(lists, key=lambda variant: len(places[variant]))
        for odd in lists if len(lists) > 1 and len(agreeing := places[usual]) >= 3 else ():
            differing = odd.prices - usual.prices
            if len(differing) != 1:
                continue  # The usual one, or a price list of its own, as for heroes.
            [price] = differing
            code, _, per_model = price
            if (code, per_model) not in {(option, each) for option, _, each in usual.prices}:
                continue  # A price for each model can't be compared with one for the unit.
            dissenting = sum(len(places[variant]) for variant in lists if price in variant.prices)
            if len(agreeing) >= 3 * dissenting:
                yield from (_odd_price(catalogue, place, agreeing, code) for place in places[odd])


def _odd_price(
    catalogue: Catalogue, place: tuple[int, int], agreeing: list[tuple[int, int]], code: str
) -> Finding:
    def located(index: int, position: int) -> tuple[Path, str, int]:
        options = catalogue.units[index].option_groups[position].options
        at = [option.code for option in options].index(code)
        path = ("units", index, "option_groups", position, "options", at, "points")
        return path, options[at].name or code, options[at].points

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
        """Return each changed group that had copies: its position, its old and its new form."""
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
                    fixes=offering("Make the same change in this copy", *under(path, edits)),
                )
