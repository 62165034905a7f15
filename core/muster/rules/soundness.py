"""What the engine asks of a catalogue beyond each value's own type and bounds.

The model may hold unread values, which are negative or empty and never found at fault.
"""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from muster.model.catalogue import (
    Catalogue,
    CatalogueConstraint,
    Count,
    DetachmentType,
    Unit,
)
from muster.model.values import UNREAD_TEXT, Record
from muster.rules.finding import Cause, Finding, Path
from muster.rules.memo import PerItem
from muster.wording.words import closest, did_you_mean, quote

code_of = attrgetter("code")


class Soundness:
    """Checks one catalogue as it changes."""

    def __init__(self) -> None:
        self._parts = {
            "units": PerItem(_check_unit),
            "detachment_types": PerItem(_check_detachment_type),
            "constraints": PerItem(_check_constraint),
        }

    def check(self, catalogue: Catalogue) -> list[Finding]:
        findings = list(_ordered(catalogue, "min_detachments", "max_detachments"))
        for key, check in self._parts.items():
            for index, found in check(getattr(catalogue, key)):  # type: ignore[operator]
                findings += (finding.under(key, index) for finding in found)
        codes = list(map(code_of, catalogue.units))
        known = set(codes)
        if len(known) < len(codes):
            findings += _repeats("unit code", "this catalogue", _coded("units", codes))
        types = _coded("detachment_types", map(code_of, catalogue.detachment_types))
        findings += _repeats("detachment type code", "this catalogue", types)
        if UNREAD_TEXT not in known:
            findings += (
                _missing_unit(index, rule.unit, codes)
                for index, rule in enumerate(catalogue.constraints)
                if rule.unit and rule.unit not in known and not rule.category
            )
        return findings


def _check_unit(unit: Unit) -> Sequence[Finding]:
    findings: list[Finding] = []
    if unit.max_models < unit.min_models:
        findings += _ordered(unit, "min_models", "max_models")
    if len(set(unit.categories)) < len(unit.categories):
        places = ((("categories", index), code) for index, code in enumerate(unit.categories))
        findings += _repeats("category", "this unit", places)
    groups, codes = unit.option_groups, []
    for index, group in enumerate(groups):
        for option in group.options:
            codes.append(option.code)
        if group.max < group.min:
            findings += (one.under("option_groups", index) for one in _ordered(group, "min", "max"))
    if len(set(codes)) < len(codes):
        options = (
            (("option_groups", index, *path), code)
            for index, group in enumerate(groups)
            for path, code in _coded("options", map(code_of, group.options))
        )
        findings += _repeats("option code", "this unit", options)
    return findings or ()


def _check_detachment_type(kind: DetachmentType) -> Sequence[Finding]:
    places = (
        (("slots", index, "category"), slot.category) for index, slot in enumerate(kind.slots)
    )
    findings = list(_repeats("slot category", "this detachment type", places))
    for index, slot in enumerate(kind.slots):
        findings += (one.under("slots", index) for one in _ordered(slot, "min", "max"))
    return findings


def _check_constraint(rule: CatalogueConstraint) -> Sequence[Finding]:
    findings = []
    if rule.unit is None and rule.category is None:
        message = 'A constraint needs a "unit" or a "category" to be about.'
        findings.append(Finding("bad-selector", message))
    elif rule.unit and rule.category:
        message = 'A constraint takes a "unit" or a "category", not both.'
        cause = Cause("The unit is named here.", ("unit",))
        findings.append(Finding("bad-selector", message, {}, ("category",), "key", (cause,)))
    if isinstance(rule, Count):
        findings += _ordered(rule, "min", "max")
        if rule.min == 0 and rule.max is None:
            message = 'This count limits nothing; give it a "min" above 0 or a "max".'
            findings.append(Finding("empty-constraint", message))
    else:
        findings += _ordered(rule, "min_percent", "max_percent")
        if (rule.min_percent, rule.max_percent) == (0, 100):
            message = (
                'This share limits nothing; give it a "min_percent" above 0 '
                'or a "max_percent" below 100.'
            )
            findings.append(Finding("empty-constraint", message))
    return findings


def _ordered(record: Record, low_key: str, high_key: str) -> Iterator[Finding]:
    low, high = getattr(record, low_key), getattr(record, high_key)
    if high is not None and 0 <= high < low:
        yield Finding(
            "out-of-range",
            f'"{high_key}" must be at least "{low_key}", which is {low}, but is {high}.',
            path=(high_key,),
            causes=(Cause(f'"{low_key}" is {low}.', (low_key,)),),
            if_absent=f'"{low_key}" is {low}, but "{high_key}" is {high} when it is left out.',
            suggestion=low,
            subject=high_key,
        )


def _coded(key: str, codes: Iterable[str]) -> Iterator[tuple[Path, str]]:
    return (((key, index, "code"), code) for index, code in enumerate(codes))


def _repeats(noun: str, within: str, places: Iterable[tuple[Path, str]]) -> Iterator[Finding]:
    seen: dict[str, Path] = {}
    for path, code in places:
        first = seen.setdefault(code, path)
        if code and first is not path:
            message = f"The {noun} {quote(code)} is already used in {within}."
            cause = Cause("It is first used here.", first)
            yield Finding("duplicate-code", message, path=path, causes=(cause,))


def _missing_unit(index: int, code: str, codes: Sequence[str]) -> Finding:
    near = closest(code, codes)
    return Finding(
        "missing-constraint-unit",
        f"This catalogue has no unit {quote(code)}{did_you_mean(near)}",
        path=("constraints", index, "unit"),
        suggestion=near,
        subject=code,
    )
