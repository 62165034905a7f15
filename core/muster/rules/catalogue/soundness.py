"""What the engine asks of a catalogue beyond each value's own type and bounds.

The model may hold unread values, which are negative or empty and never found at fault.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from msgspec.structs import asdict

from muster.model.catalogue import Catalogue, CatalogueConstraint, Count, DetachmentType, Unit
from muster.model.fields import UNREAD_TEXT, Record
from muster.rules.catalogue.copies_editing import counterpart
from muster.rules.codes import CodeFinder, fit, name_for, other_code
from muster.rules.diagnostics import REFUSED, Cause, Finding, Rule
from muster.rules.fix import (
    Append,
    Fix,
    Fixes,
    Remove,
    RenameKey,
    Set,
    Site,
    change_to,
    offering,
    rivals_of,
    setting,
)
from muster.rules.lookup import code_of, has_repeats
from muster.rules.memo import Column, PerItem
from muster.rules.values import OUT_OF_RANGE
from muster.syntax.tree import Path
from muster.wording import did_you_mean, quote

DUPLICATE_CODE = Rule(
    "duplicate-code",
    REFUSED,
    "A code repeats among units, detachment types, a type's slots, or a unit's categories or "
    "options.",
    "Rename or remove one.",
)
BAD_SELECTOR = Rule(
    "bad-selector",
    REFUSED,
    "A constraint names both `unit` and `category`, or neither.",
    "Give one.",
)
EMPTY_CONSTRAINT = Rule(
    "empty-constraint",
    REFUSED,
    "A count has no `max` and a `min` of 0, or a share allows 0–100 percent.",
    "Bound or remove it.",
)
MISSING_CONSTRAINT_UNIT = Rule(
    "missing-constraint-unit",
    REFUSED,
    "A constraint's unit doesn't exist.",
    "Correct or create it, use `category`, or remove the constraint.",
)


_MOST_REPEATS = 20
"""In one unit. A group pasted over and over must not take longer than a valid file."""


class Soundness:
    """Checks one catalogue as it changes."""

    def __init__(self) -> None:
        self._parts = {
            "units": PerItem(_check_unit),
            "detachment_types": PerItem(_check_detachment_type),
            "constraints": PerItem(_check_constraint),
        }
        self._column = Column(code_of)
        self._codes: list[str] = []
        self._known: set[str] = set()

    def check(self, catalogue: Catalogue) -> list[Finding]:
        findings = list(_ordered(catalogue, "min_detachments", "max_detachments"))
        for key, check in self._parts.items():
            for index, found in check(getattr(catalogue, key)):  # type: ignore[operator]
                findings += (finding.under(key, index) for finding in found)
        if (codes := self._column(catalogue.units)) is not self._codes:
            self._codes, self._known = codes, set(codes)
        known = self._known
        if len(known) < len(codes):
            findings += repeats("unit code", "this catalogue", coded("units", codes))
        types = coded("detachment_types", map(code_of, catalogue.detachment_types))
        findings += repeats("detachment type code", "this catalogue", types)
        finder = None
        for index, rule in () if UNREAD_TEXT in known else enumerate(catalogue.constraints):
            if rule.unit and rule.unit not in known and not rule.category:
                finder = finder or CodeFinder(catalogue.units)
                findings.append(_missing_unit(index, rule.unit, finder.meant(rule.unit), catalogue))
        return findings


def _check_unit(unit: Unit) -> Sequence[Finding]:
    findings = list(_ordered(unit, "min_models", "max_models"))
    if has_repeats(unit.categories):
        places = ((("categories", index), code) for index, code in enumerate(unit.categories))
        findings += repeats("category", "this unit", places)
    groups = unit.option_groups
    for index, group in enumerate(groups):
        if group.max < group.min:
            misordered = _ordered(group, "min", "max")
            findings += (finding.under("option_groups", index) for finding in misordered)
    if has_repeats([option.code for group in groups for option in group.options]):
        options = (
            (("option_groups", index, *path), code)
            for index, group in enumerate(groups)
            for path, code in coded("options", map(code_of, group.options))
        )
        findings += islice(repeats("option code", "this unit", options), _MOST_REPEATS)
    return findings


def _check_detachment_type(kind: DetachmentType) -> Sequence[Finding]:
    places = (
        (("slots", index, "category"), slot.category) for index, slot in enumerate(kind.slots)
    )
    findings = list(repeats("slot category", "this detachment type", places))
    for index, slot in enumerate(kind.slots):
        findings += (finding.under("slots", index) for finding in _ordered(slot, "min", "max"))
    return findings


def _check_constraint(rule: CatalogueConstraint) -> Sequence[Finding]:
    findings = []
    if rule.unit is None and rule.category is None:
        message = 'A constraint needs a "unit" or a "category" to be about.'
        findings.append(Finding(BAD_SELECTOR, message))
    elif rule.unit and rule.category:
        message = 'A constraint takes a "unit" or a "category", not both.'
        cause = Cause("The unit is named here.", ("unit",))
        findings.append(Finding(BAD_SELECTOR, message, {}, ("category",), "key", (cause,)))
    if isinstance(rule, Count):
        findings += _ordered(rule, "min", "max")
        empty = rule.min == 0 and rule.max is None
        advice = 'count limits nothing; give it a "min" above 0 or a "max"'
    else:
        findings += _ordered(rule, "min_percent", "max_percent")
        empty = (rule.min_percent, rule.max_percent) == (0, 100)
        advice = 'share limits nothing; give it a "min_percent" above 0 '
        advice += 'or a "max_percent" below 100'
    if empty:
        findings.append(Finding(EMPTY_CONSTRAINT, f"This {advice}."))
    return findings


def _ordered(record: Record, low_key: str, high_key: str) -> Iterator[Finding]:
    low, high = getattr(record, low_key), getattr(record, high_key)
    if high is not None and 0 <= high < low:
        yield Finding(
            OUT_OF_RANGE,
            f'"{high_key}" must be at least "{low_key}", which is {low}, but is {high}.',
            path=(high_key,),
            causes=(Cause(f'"{low_key}" is {low}.', (low_key,)),),
            if_absent=f'"{low_key}" is {low}, but "{high_key}" is {high} when it is left out.',
            fixes=change_to(low),
        )


def coded(key: str, codes: Iterable[str]) -> Iterator[tuple[Path, str]]:
    return (((key, index, "code"), code) for index, code in enumerate(codes))


def repeats(
    noun: str, within: str, places: Iterable[tuple[Path, str]], rule: Rule = DUPLICATE_CODE
) -> Iterator[Finding]:
    seen: dict[str, Path] = {}
    for path, code in places:
        first = seen.setdefault(code, path)
        if code and first is not path:
            message = f"The {noun} {quote(code)} is already used in {within}."
            cause = Cause("It is first used here.", first)
            fixes: Fixes = partial(_recoding, first) if path[-1] == "code" else _remove_repeat
            yield Finding(rule, message, path=path, causes=(cause,), fixes=fixes)


def _remove_repeat(site: Site) -> Iterator[Fix]:
    repeat = site.container if site.path[-1] == "category" else site.path
    yield Fix(f"Remove this second {quote(str(site.at(site.path)))}", [Remove(repeat)])


def restoring_code(path: Path, site: Site) -> Iterator[Fix]:
    """Yield the fix that gives a record back the code that it had, which lists may be using."""
    record = path[:-1]
    if path[-1:] != ("code",) or not hasattr(site.at(record), "code"):
        return
    taken = {None, *map(code_of, rivals_of(site.model, record))}
    codes = (getattr(counterpart(site.model, record, it), "code", None) for it in site.history())
    if (code := next(codes, None)) not in taken:
        name = quote(str(site.at((*record, "name"))))
        yield Fix(f"Change the code of {name} back to {quote(str(code))}", [Set(path, code)])


def _recoding(first: Path, site: Site) -> Iterator[Fix]:
    """Yield fixes that give a new code to the marked record, or to the first with its code.

    Lists mean the published record by that code, so it keeps it.
    """
    first = (*site.path[: -len(first)], *first)  # It was found within its unit or catalogue.
    yield from (*restoring_code(site.path, site), *restoring_code(first, site))
    code, published = str(site.at(site.path)), site.published_rivals()
    original = next((entry for entry in published if entry.code == code), None)

    def name(path: Path) -> str:
        return str(site.at((*path[:-1], "name")))

    def likeness(path: Path) -> tuple[bool, bool, int]:
        if not isinstance(original, Record):
            return False, False, 0
        record = site.at(path[:-1])
        same = [key for key, value in asdict(original).items() if getattr(record, key) == value]
        group = counterpart(site.model, path[:-3], site.earlier())
        return "name" in same, original in getattr(group, "options", ()), len(same)

    copies = sorted((site.path, first), key=lambda path: (likeness(path), fit(code, name(path))))
    for path in copies if likeness(first) == likeness(site.path) else copies[:1]:
        new = other_code(code, name(path), rivals_of(site.model, site.container), published)
        if path == site.path:
            yield setting(site, new)
        else:
            which = quote(name(path)) if name(path) != name(site.path) else "the first one"
            yield Fix(f"Change the code of {which} to {quote(new)}", [Set(path, new)])


def _missing_unit(index: int, code: str, near: str | None, catalogue: Catalogue) -> Finding:
    is_category = any(code in unit.categories for unit in catalogue.units)

    def fixes(site: Site) -> Iterator[Fix]:
        if is_category:
            yield from changing_selector(site.path, "category")(site)
        if near is not None:
            yield setting(site, near)
        categories = _usual_categories(catalogue)
        unit = {"code": code, "name": name_for(code), "categories": categories, "points": 0}
        yield Fix(f"Create the unit {quote(code)}", [Append(("units",), unit)])

    message = f"This catalogue has no unit {quote(code)}{did_you_mean(near)}"
    if is_category:
        message = f'{quote(code)} is a category, not a unit, so its key must be "category".'
    return Finding(
        MISSING_CONSTRAINT_UNIT, message, path=("constraints", index, "unit"), fixes=fixes
    )


def changing_selector(path: Path, key: str) -> Fixes:
    """Return the fix that turns a constraint's `unit` into its `category`, or the reverse."""
    # The engine writes the unused key as null, which would override the renamed one.
    edits = Remove((*path[:-1], key)), RenameKey(path, key)
    return offering(f'Change "{path[-1]}" to "{key}"', *edits)


def _usual_categories(catalogue: Catalogue) -> list[str]:
    """Return the category with a slot that the most units have."""
    held = Counter(category for unit in catalogue.units for category in unit.categories)
    slots = [slot.category for kind in catalogue.detachment_types for slot in kind.slots]
    return sorted(filter(None, slots), key=lambda category: -held[category])[:1]
