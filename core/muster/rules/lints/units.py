"""Lints that need only one unit or one detachment type."""

from collections.abc import Iterator, Sequence

from muster.model.catalogue import Group, Unit
from muster.rules.finding import Cause, Finding
from muster.rules.lookup import Lookup, group_capacity
from muster.wording.words import plural, quote


def lint_unit(unit: Unit) -> Sequence[Finding]:
    findings: list[Finding] = []
    if (unit.max_models > unit.min_models) != (unit.points_per_model > 0):
        findings += _model_price(unit)
    seen: dict[str, int] = {}
    for index, group in enumerate(unit.option_groups):
        if seen.setdefault(group.code, index) != index:
            findings.append(_duplicate_group(unit, index, seen[group.code]))
        capacity = highest = 0
        for option in group.options:
            capacity += option.max
            if option.max > highest:
                highest = option.max
        if not highest <= group.max <= capacity:
            findings += (one.under("option_groups", index) for one in _bounds(group, capacity))
    return findings or ()


def _model_price(unit: Unit) -> Iterator[Finding]:
    if unit.points_per_model > 0:
        yield Finding(
            "unused-points-per-model",
            f'"points_per_model" is never charged, since {quote(unit.code)} always has '
            f"{plural(unit.min_models, 'model')}.",
            path=("points_per_model",),
            causes=(Cause("The unit can't grow.", ("max_models",)),),
        )
    elif not any(_charges_each_model(group) for group in unit.option_groups):
        yield Finding(
            "free-extra-models",
            f"{quote(unit.code)} can grow from {unit.min_models} to {unit.max_models} models "
            'at no cost, since "points_per_model" is 0.',
            path=("max_models",),
            causes=(Cause("Extra models are free.", ("points_per_model",)),),
        )


def _charges_each_model(group: Group) -> bool:
    free = sum(option.max for option in group.options if not (option.per_model and option.points))
    return free < min(group.min, group_capacity(group))


def _duplicate_group(unit: Unit, index: int, first: int) -> Finding:
    code, taken = unit.option_groups[index].code, {group.code for group in unit.option_groups}
    numbered = (f"{code[:60]}-{number}" for number in range(2, len(taken) + 3))
    return Finding(
        "duplicate-group",
        f"{quote(unit.code)} already has an option group {quote(code)}.",
        path=("option_groups", index, "code"),
        causes=(Cause("It is first used here.", ("option_groups", first, "code")),),
        suggestion=next(one for one in numbered if one not in taken),
    )


def _bounds(group: Group, capacity: int) -> Iterator[Finding]:
    supply = Cause(f"Together the options can be taken {plural(capacity, 'time')}.", ("options",))
    if capacity < group.min:
        message = (
            f"{quote(group.code)} needs {plural(group.min, 'option')} taken, "
            f"but its options allow only {capacity}."
        )
        yield Finding(
            "group-unsatisfiable", message, path=("min",), causes=(supply,), suggestion=capacity
        )
    elif capacity < group.max:
        message = (
            f"{quote(group.code)} allows {group.max} options, "
            f"but its options can be taken only {plural(capacity, 'time')} in all."
        )
        yield Finding(
            "unreachable-max", message, path=("max",), causes=(supply,), suggestion=capacity
        )
    for index, option in enumerate(group.options):
        if option.max > group.max:
            yield Finding(
                "unreachable-max",
                f"{quote(option.code)} can't be taken {option.max} times, "
                f"since its group allows {plural(group.max, 'option')} in all.",
                path=("options", index, "max"),
                causes=(Cause(f"The group's most is {group.max}.", ("max",)),),
                suggestion=group.max,
            )


def lint_detachment_types(lookup: Lookup) -> Iterator[Finding]:
    if lookup.detachment_range is None:
        return
    most = lookup.detachment_range[1]
    for index, kind in enumerate(lookup.catalogue.detachment_types):
        if kind.max is not None and kind.max > most:
            yield Finding(
                "unreachable-max",
                f"{quote(kind.code)} can't be taken {kind.max} times, "
                f"since an army has at most {plural(most, 'detachment')}.",
                path=("detachment_types", index, "max"),
                causes=(Cause(f'"max_detachments" is {most}.', ("max_detachments",)),),
                suggestion=most,
            )
