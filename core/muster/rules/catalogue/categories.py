"""Lints on how the units' categories meet the slots and constraints.

One misspelt category can leave a slot empty and units homeless at once. It is reported once.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import compress, count
from operator import attrgetter

from muster.model.army_rules import ArmyRule
from muster.model.catalogue import Catalogue, Count, Unit
from muster.model.fields import UNREAD_TEXT
from muster.rules.catalogue.soundness import changing_selector
from muster.rules.diagnostics import ODD, WRONG, Cause, Finding, Rule
from muster.rules.fix import Append, Earlier, change_to, offering
from muster.rules.linter import CatalogueLint
from muster.rules.lookup import Lookup, admits, code_of, filled_slot, slots_by_category
from muster.rules.memo import Column
from muster.syntax.tree import Path
from muster.wording import Vocabulary, closest, did_you_mean, listing, plural, quote

UNIT_FITS_NO_SLOT = Rule(
    "unit-fits-no-slot",
    WRONG,
    "No slot takes any of the unit's categories, so no list can field it.",
    'Add a category or slot, or ban it with a count of `"max": 0`.',
)
EMPTY_CATEGORY = Rule(
    "empty-category",
    WRONG,
    "No unit has the category of a constraint, a compulsory slot, or an optional slot that looks"
    " misspelt.",
    "Respell it, or give it to a unit.",
)
SLOT_UNFILLABLE = Rule(
    "slot-unfillable",
    WRONG,
    "Every unit for a compulsory slot is banned, or fills another slot first.",
    "Reorder categories, lift the ban, or make it optional.",
)
SIMILAR_CATEGORY = Rule(
    "similar-category",
    ODD,
    "A category that one unit has, and nothing uses, is one slip from one in use.",
    "Respell it.",
)
MISSING_LIMIT = Rule(
    "missing-limit",
    ODD,
    "One unit of a category has no limit, and the rest, three or more, each have a `max` of 1.",
    "Add a count.",
)

_MOST_CAUSES = 5
_NUMBERS = re.compile(r"[0-9]+")


@CatalogueLint
class Categories:
    def __init__(self) -> None:
        self._categories = Column(attrgetter("categories"))
        self._codes = Column(code_of)
        self._inputs: object = None
        self._details: tuple[list[str], set[int]] = [], set()
        self._findings: list[Finding] = []
        self._has_limits = False

    def __call__(self, lookup: Lookup, earlier: Earlier) -> list[Finding]:
        units = lookup.catalogue.units
        inputs = self._categories(units), lookup.structure
        details = self._codes(units), set(lookup.doubts("units"))
        # Where all is well, a unit's new code or error changes nothing, unless it ends a limit.
        may_end_limit = self._has_limits and details[0] != self._details[0]
        is_well = not (self._findings or may_end_limit or self._details[1])
        if inputs != self._inputs or (not is_well and details != self._details):
            self._inputs, self._details = inputs, details
            self._has_limits = any(rule.max in (0, 1) for rule in _limits(lookup))
            self._findings = _lint_categories(lookup)
        return self._findings


def _lint_categories(lookup: Lookup) -> list[Finding]:
    lints = _CategoryLints(lookup)
    if lookup.doubts("detachment_types"):
        return []
    if UNREAD_TEXT in lints.held:
        # An unread unit may be the one that a slot is waiting for.
        return [] if lints.named.keys() - lints.held.keys() else [*lints.homeless_units()]
    # The later ones leave out the misspellings that the earlier have reported.
    in_order = lints.empty, lints.homeless_units, lints.unfillable, lints.similar, lints.unlimited
    return [finding for lint in in_order for finding in lint()]


def _limits(lookup: Lookup) -> list[Count]:
    return [it for _, it in lookup.constraints if isinstance(it, Count) and it.max is not None]


def without_limited(
    findings: list[Finding], catalogue: Catalogue, army_rules: Callable[[], Iterable[ArmyRule]]
) -> list[Finding]:
    """Drop `missing-limit` where an army rule has a `max` for the unit."""

    def is_limited(finding: Finding) -> bool:
        unit = catalogue.units[int(finding.path[1])]
        return any(
            rule.max is not None and rule.count == "units" and not (rule.options or rule.groups)
            for rule in army_rules()
            if rule.is_for(catalogue.code) and admits(rule, unit)
        )

    return [it for it in findings if it.rule is not MISSING_LIMIT or not is_limited(it)]


def _near(category: str, others: Collection[str], most_slips: int | None = None) -> str | None:
    """Return the category that was meant. A series, such as `tier-1` and `tier-2`, is no slip."""
    near = closest(category, others, most_slips)
    if near is None or _NUMBERS.sub("", near) == _NUMBERS.sub("", category):
        return None
    lettered = near[:-1] == category[:-1] and near[-2:-1] in "-_."
    return None if lettered else near


class _CategoryLints:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._catalogue = catalogue = lookup.catalogue
        self._categories: list[tuple[str, ...]] = [*map(attrgetter("categories"), catalogue.units)]
        self.held: dict[str, list[int]] = {}
        """The positions of the units that have each category."""
        for index, categories in enumerate(self._categories):
            for category in categories:
                self.held.setdefault(category, []).append(index)
        self.named: dict[str, list[tuple[Path, bool]]] = {}
        """Where each category is named, and whether that is just an optional slot."""
        for position, kind in enumerate(catalogue.detachment_types):
            for index, slot in enumerate(kind.slots):
                path = ("detachment_types", position, "slots", index, "category")
                self.named.setdefault(slot.category, []).append((path, slot.min == 0))
        self._slotted = set(self.named)
        for index, rule in lookup.constraints:
            if rule.category is not None:
                path_in_rule = ("constraints", index, "category")
                self.named.setdefault(rule.category, []).append((path_in_rule, False))
        self._explained: set[str] = set()
        """Categories of units that some finding has already paired with a misspelling."""

    def empty(self) -> Iterator[Finding]:
        held = Vocabulary(self.held)
        for category, places in self.named.items():
            if category in self.held:
                continue
            path, optional = min(places, key=lambda place: place[1])
            if path[0] == "constraints" and self._lookup.units.get(category):
                message = f'{quote(category)} is a unit, not a category, so its key must be "unit".'
                fixes = changing_selector(path, "unit")
                yield Finding(EMPTY_CATEGORY, message, path=path, fixes=fixes)
                continue
            siblings: Collection[str] = ()
            if path[0] == "detachment_types":
                siblings = slots_by_category(self._catalogue.detachment_types[int(path[1])])
            near = _near(
                category, [other for other in held.near(category) if other not in siblings]
            )
            if optional and near is None:
                continue  # Catalogues often share their detachment types, used or not.
            causes = [Cause("It is named here too.", place) for place, _ in places if place != path]
            if near is not None:
                self._explained.add(near)
                causes.insert(0, self._first_use(near))
            yield Finding(
                EMPTY_CATEGORY,
                f"No unit has the category {quote(category)}{did_you_mean(near)}",
                path=path,
                causes=tuple(causes[:_MOST_CAUSES]),
                fixes=change_to(near),
            )

    def homeless_units(self) -> Iterator[Finding]:
        slotted, empty = map(Vocabulary, map(sorted, (self._slotted, self._slotted - {*self.held})))
        mended = {category for category in self._explained if _near(category, empty.near(category))}
        for index in compress(count(), map(self._slotted.isdisjoint, self._categories)):
            unit = self._catalogue.units[index]
            if not self._lookup.is_lintable(index) or not mended.isdisjoint(unit.categories):
                continue
            path: Path = ("units", index, "code")
            reason, near = "it has no category", None
            if unit.categories:
                reason = f"no slot takes {listing(map(quote, unit.categories), 'or')}"
            for position, category in enumerate(unit.categories):
                if near := _near(category, slotted.near(category)):
                    self._explained.add(category)
                    path = ("units", index, "categories", position)
                    break
            yield Finding(
                UNIT_FITS_NO_SLOT,
                f"No list can field {quote(unit.code)}, since {reason}{did_you_mean(near)}",
                path=path,
                causes=(Cause("The slots are defined here.", ("detachment_types",)),),
                fixes=change_to(near),
            )

    def unfillable(self) -> Iterator[Finding]:
        for position, kind in enumerate(self._catalogue.detachment_types):
            slots = slots_by_category(kind)
            for index, slot in enumerate(kind.slots):
                is_needed = slot.min and slot.category in self.held
                if is_needed and (causes := self._why_none_lands(slot.category, slots)):
                    yield Finding(
                        SLOT_UNFILLABLE,
                        f"The {quote(slot.category)} slot of {quote(kind.code)} needs "
                        f"{plural(slot.min, 'unit')}, but none ever lands in it: "
                        + causes[0].message[:-1]
                        + ("." if len(causes) == 1 else ", and the others fare no better."),
                        path=("detachment_types", position, "slots", index, "category"),
                        causes=tuple(causes),
                    )

    def _why_none_lands(self, category: str, slots: Collection[str]) -> list[Cause]:
        misses = []
        for index, unit in self._holders(category):
            ban, filled = self._lookup.bans.on(unit), filled_slot(unit.categories, slots)
            if ban is None and filled == category:
                return []
            misses.append((index, quote(unit.code), ban, quote(filled or "")))
        return [
            Cause(f"{code} fills the {filled} slot first.", ("units", index, "categories"))
            if ban is None
            else Cause(f"{code} is banned.", ("constraints", ban))
            for index, code, ban, filled in misses[:_MOST_CAUSES]
        ]

    def similar(self) -> Iterator[Finding]:
        used = [name for name, units in self.held.items() if len(units) > 1 or name in self.named]
        lone, real = self.held.keys() - used - self._explained, Vocabulary(used)
        for category in filter(lone.__contains__, self.held):
            [(index, unit)] = self._holders(category)
            near = _near(category, real.near(category), 1) if len(category) >= 3 else None
            if near and near not in unit.categories and self._lookup.is_lintable(index):
                yield Finding(
                    SIMILAR_CATEGORY,
                    f"Nothing else uses the category {quote(category)}{did_you_mean(near)}",
                    path=self._first_use(category).path,
                    causes=(self._first_use(near),),
                    fixes=change_to(near),
                )

    def unlimited(self) -> Iterator[Finding]:
        units, counts = self._catalogue.units, _limits(self._lookup)
        unique = {rule.unit for rule in counts if (rule.max, rule.scope) == (1, "army")}
        shares = [it for it in self._catalogue.constraints if it.unit and not isinstance(it, Count)]
        lone: dict[int, str] = {}
        for category, members in self.held.items() if len(unique) >= 3 else ():
            loose = [index for index in members if units[index].code not in unique]
            if len(loose) == 1 and len(members) > 3 and self._lookup.is_lintable(loose[0]):
                lone.setdefault(loose[0], category)
        for index, category in lone.items():
            unit, others = units[index], [it for at, it in self._holders(category) if at != index]
            # A looser limit that the others are under too is no limit of its own.
            own = [it for it in counts if it.max == 1 or not all(map(it.selector.selects, others))]
            if not any(rule.selector.selects(unit) for rule in (*own, *shares)):
                new = Append(("constraints",), {"type": "count", "unit": unit.code, "max": 1})
                yield Finding(
                    MISSING_LIMIT,
                    f"{quote(unit.code)} has no limit in this catalogue, but each of the "
                    f"{len(others)} other {quote(category)} units can be taken only once.",
                    path=("units", index, "code"),
                    fixes=offering(f"Allow at most one {quote(unit.code)} in an army", new),
                )

    def _first_use(self, category: str) -> Cause:
        index, unit = next(self._holders(category))
        there = ("units", index, "categories", unit.categories.index(category))
        return Cause(f"{quote(unit.code)} has {quote(category)}.", there)

    def _holders(self, category: str) -> Iterator[tuple[int, Unit]]:
        return ((index, self._catalogue.units[index]) for index in self.held[category])
