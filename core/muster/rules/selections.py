"""The list rules that concern one detachment and the selections in it."""

from collections.abc import Iterator

from muster.model.army import Detachment, Selection
from muster.model.catalogue import DetachmentType, Unit
from muster.model.values import UNREAD_TEXT
from muster.rules.costing import DetachmentCost
from muster.rules.finding import Cause, Path, Violation
from muster.rules.lookup import Lookup, filled_slot
from muster.rules.phrases import span
from muster.wording.words import closest, did_you_mean, listing, plural, quote

Values = dict[str, str | int]
_Place = tuple[int, int]
"""The positions of a detachment and of a selection in it."""


def broken_bound(found: int, low: int, high: int | None, exact: bool) -> Values | None:
    """The bound that a count breaks. Where the count is only a lower bound, no least is broken."""
    if high is not None and found > high:
        return {"max": high}
    return {"min": low} if found < low and exact else None


def check_detachment(
    position: int, detachment: Detachment, cost: DetachmentCost, lookup: Lookup
) -> list[Violation]:
    path: Path = ("detachments", position)
    violations = []
    if lookup.types.lacks(detachment.type):
        near = closest(detachment.type, lookup.types.codes)
        violations.append(
            Violation(
                "unknown-detachment",
                f"The catalogue has no detachment type {quote(detachment.type)}"
                + did_you_mean(near),
                {"detachment": position + 1, "type": detachment.type},
                (*path, "type"),
                suggestion=near,
            )
        )
    kind = lookup.types.trusted(detachment.type)
    filling: dict[str, list[int]] = {slot.category: [] for slot in kind.slots} if kind else {}
    exact = True
    for index, (selection, unit) in enumerate(zip(detachment.units, cost.units, strict=True)):
        if unit is None:
            if lookup.units.lacks(selection.unit):
                violations.append(_unknown_unit((position, index), selection, lookup))
            else:
                exact = False
            continue
        violations += _check_selection((position, index), selection, unit, lookup)
        if kind is not None:
            category = filled_slot(unit.categories, filling)
            if category is None:
                violations.append(_not_allowed((position, index), unit, kind, lookup))
            else:
                filling[category].append(index)
    if kind is not None:
        violations += _check_slots(position, kind, filling, exact, lookup)
    return violations


def _path(place: _Place, *steps: str) -> Path:
    return ("detachments", place[0], "units", place[1], *steps)


def _values(place: _Place, **more: str | int) -> Values:
    return {"detachment": place[0] + 1, "unit": place[1] + 1, **more}


def _unknown_unit(place: _Place, selection: Selection, lookup: Lookup) -> Violation:
    near = closest(selection.unit, lookup.units.codes)
    message = f"The catalogue has no unit {quote(selection.unit)}{did_you_mean(near)}"
    return Violation("unknown-unit", message, _values(place), _path(place, "unit"), suggestion=near)


def _check_selection(
    place: _Place, selection: Selection, unit: Unit, lookup: Lookup
) -> Iterator[Violation]:
    if selection.models > 0 and not unit.min_models <= selection.models <= unit.max_models:
        yield _models(place, selection.models, unit, lookup)
    if UNREAD_TEXT in selection.options:
        return
    offered = lookup.options(unit)
    taken = [0] * len(unit.option_groups)
    excess: dict[int, str] = {}
    exact = True
    for code, times in selection.options.items():
        if code not in offered:
            yield _unknown_option(place, code, unit, lookup)
        elif times < 0:
            exact = False
        else:
            group_index, option = offered[code]
            taken[group_index] += times
            if taken[group_index] > unit.option_groups[group_index].max:
                excess.setdefault(group_index, code)
            if times > option.max:
                rule = f"{quote(code)} can be taken at most {plural(option.max, 'time')}"
                option_index = unit.option_groups[group_index].options.index(option)
                source = ("option_groups", group_index, "options", option_index, "max")
                yield Violation(
                    "option-limit",
                    f"{rule}, but is taken {times} times.",
                    _values(place, option=code, count=times, max=option.max),
                    _path(place, "options", code),
                    causes=(Cause(f"{rule}.", lookup.unit_path(unit.code) + source),),
                    suggestion=option.max,
                )
    for index, group in enumerate(unit.option_groups):
        if group.min <= taken[index] <= group.max:
            continue
        if bound := broken_bound(taken[index], group.min, group.max, exact):
            rule = f"{quote(unit.code)} takes {span(group.min, group.max, 'option')}"
            rule += f" from {quote(group.code)}"
            yield Violation(
                "option-group",
                f"{rule}, but has {taken[index] or 'none'}.",
                _values(place, group=group.code, count=taken[index], **bound),
                _path(place, "options", excess[index]) if index in excess else _path(place, "unit"),
                "key" if index in excess else "value",
                (Cause(f"{rule}.", (*lookup.unit_path(unit.code), "option_groups", index)),),
                subject=None if index in excess else str(index),
            )


def _models(place: _Place, models: int, unit: Unit, lookup: Lookup) -> Violation:
    rule = f"{quote(unit.code)} takes {span(unit.min_models, unit.max_models, 'model')}"
    bound = "min_models" if models < unit.min_models else "max_models"
    return Violation(
        "models",
        f"{rule}, but has {models}.",
        _values(place, count=models, min=unit.min_models, max=unit.max_models),
        _path(place, "models"),
        causes=(Cause(f"{rule}.", (*lookup.unit_path(unit.code), bound)),),
        if_absent=f'{rule}, but "models" is left out, which means 1, not the unit\'s minimum.',
        suggestion=getattr(unit, bound),
    )


def _unknown_option(place: _Place, code: str, unit: Unit, lookup: Lookup) -> Violation:
    near = closest(code, lookup.options(unit))
    return Violation(
        "unknown-option",
        f"{quote(unit.code)} has no option {quote(code)}{did_you_mean(near)}",
        _values(place, option=code),
        _path(place, "options", code),
        "key",
        (Cause("The unit is defined here.", lookup.unit_path(unit.code)),),
        suggestion=near,
    )


def _not_allowed(place: _Place, unit: Unit, kind: DetachmentType, lookup: Lookup) -> Violation:
    reason = "it has no category"
    if unit.categories:
        reason = f"there is no slot for {listing(map(quote, unit.categories), 'or')}"
    return Violation(
        "not-allowed",
        f"{quote(unit.code)} is not allowed in a {quote(kind.code)} detachment: {reason}.",
        _values(place),
        _path(place, "unit"),
        causes=(
            Cause("The detachment's slots.", (*lookup.type_path(kind.code), "slots")),
            Cause("The unit's categories.", (*lookup.unit_path(unit.code), "categories")),
        ),
    )


def _check_slots(
    position: int, kind: DetachmentType, filling: dict[str, list[int]], exact: bool, lookup: Lookup
) -> Iterator[Violation]:
    for index, slot in enumerate(kind.slots):
        members = filling[slot.category]
        if bound := broken_bound(len(members), slot.min, slot.max, exact):
            amount = span(slot.min, slot.max, "unit")
            rule = f"The {quote(slot.category)} slot of {quote(kind.code)} takes {amount}"
            path: Path = ("detachments", position, "type")
            if slot.max is not None and "max" in bound:
                path = _path((position, members[slot.max]), "unit")
            yield Violation(
                "slot",
                f"{rule}, but has {len(members) or 'none'}.",
                {
                    "detachment": position + 1,
                    "category": slot.category,
                    "count": len(members),
                    **bound,
                },
                path,
                causes=(Cause(f"{rule}.", (*lookup.type_path(kind.code), "slots", index)),),
            )
