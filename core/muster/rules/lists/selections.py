"""The list rules that concern one detachment and the selections in it."""

from collections.abc import Iterator
from functools import partial

from muster.model.army import Detachment, Selection
from muster.model.catalogue import DetachmentType, Group, Unit
from muster.model.fields import UNREAD_TEXT
from muster.rules.codes import meant_code
from muster.rules.costing import DetachmentCost, by_price, cheapest_fill
from muster.rules.diagnostics import ILLEGAL, Cause, Finding, Rule, Values, values_of
from muster.rules.fix import Fix, RenameKey, Set, Site, change_to, setting
from muster.rules.lookup import Lookup, filled_slot
from muster.rules.phrases import price, span
from muster.syntax.tree import Path
from muster.wording import did_you_mean, listing, plural, quote

UNKNOWN_DETACHMENT = Rule(
    "unknown-detachment",
    ILLEGAL,
    "No such detachment type. Its units are still checked.",
    "Correct it.",
)
UNKNOWN_UNIT = Rule(
    "unknown-unit",
    ILLEGAL,
    "No such unit. It costs nothing and fills no slot.",
    "Correct or remove it.",
)
MODELS = Rule(
    "models",
    ILLEGAL,
    "`models` is outside the unit's range. Left out, it is 1, not the unit's minimum.",
    "Change it, or take another step.",
)
UNKNOWN_OPTION = Rule(
    "unknown-option", ILLEGAL, "The unit has no such option.", "Correct or remove it."
)
OPTION_LIMIT = Rule(
    "option-limit", ILLEGAL, "An option's count is over its `max`. All are charged.", "Lower it."
)
OPTION_GROUP = Rule(
    "option-group",
    ILLEGAL,
    "The counts taken from a group sum to outside its `min` and `max`.",
    "Take or drop options.",
)
NOT_ALLOWED = Rule(
    "not-allowed",
    ILLEGAL,
    "The detachment has no slot for the unit's categories.",
    "Move the unit, or change the type.",
)
SLOT = Rule(
    "slot",
    ILLEGAL,
    "A slot holds too few or too many units. A unit fills that of its first category with a "
    "slot, even a full one.",
    "Add or remove units.",
)

UNKNOWN_CODES = UNKNOWN_DETACHMENT, UNKNOWN_UNIT, UNKNOWN_OPTION

_MOST_CHOICES = 12


def broken_bound(found: int, low: int, high: int | None, exact: bool) -> Values | None:
    """Return the bound that a count breaks. A count that isn't exact may yet reach its least."""
    if high is not None and found > high:
        return {"max": high}
    return {"min": low} if found < low and exact else None


def check_detachment(
    position: int, detachment: Detachment, cost: DetachmentCost, lookup: Lookup
) -> list[Finding]:
    path: Path = ("detachments", position)
    violations = []
    if lookup.types.lacks(detachment.type):
        violations.append(_unknown_type(path, detachment.type, lookup))
    kind = lookup.types.trusted(detachment.type)
    filling: dict[str, list[int]] = {slot.category: [] for slot in kind.slots} if kind else {}
    exact = True
    for index, (selection, unit) in enumerate(zip(detachment.units, cost.units, strict=True)):
        place = *path, "units", index
        if unit is None:
            if lookup.units.lacks(selection.unit):
                violations.append(_unknown_unit(place, selection, lookup))
            else:
                exact = False
            continue
        violations += _check_selection(place, selection, unit, lookup)
        if kind is not None:
            category = filled_slot(unit.categories, filling)
            if category is None:
                violations.append(_not_allowed(place, unit, kind, lookup))
            else:
                filling[category].append(index)
    if kind is not None:
        violations += _check_slots(path, kind, filling, exact, lookup)
    return violations


def _unknown_type(place: Path, code: str, lookup: Lookup) -> Finding:
    near, values = lookup.types.finder.meant(code), values_of(place, type=code)
    message = f"The catalogue has no detachment type {quote(code)}{did_you_mean(near)}"
    return Finding(UNKNOWN_DETACHMENT, message, values, (*place, "type"), fixes=change_to(near))


def _unknown_unit(place: Path, selection: Selection, lookup: Lookup) -> Finding:
    near = lookup.meant_unit(selection.unit, selection.models)
    message = f"The catalogue has no unit {quote(selection.unit)}{did_you_mean(near)}"
    return Finding(UNKNOWN_UNIT, message, values_of(place), (*place, "unit"), fixes=change_to(near))


def _check_selection(
    place: Path, selection: Selection, unit: Unit, lookup: Lookup
) -> Iterator[Finding]:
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
            yield _unknown_option(place, code, selection, unit, lookup)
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
                yield Finding(
                    OPTION_LIMIT,
                    f"{rule}, but is taken {times} times.",
                    values_of(place, option=code, count=times, max=option.max),
                    (*place, "options", code),
                    causes=(Cause(f"{rule}.", lookup.unit_path(unit.code) + source),),
                    fixes=change_to(min(option.max, unit.option_groups[group_index].max)),
                )
    for index, group in enumerate(unit.option_groups):
        if group.min <= taken[index] <= group.max:
            continue
        if bound := broken_bound(taken[index], group.min, group.max, exact):
            rule = f"{quote(unit.code)} takes {span(group.min, group.max, 'option')}"
            rule += f" from {quote(group.code)}"
            yield Finding(
                OPTION_GROUP,
                f"{rule}, but has {taken[index] or 'none'}.",
                values_of(place, group=group.code, count=taken[index], **bound),
                (*place, "options", excess[index]) if index in excess else (*place, "unit"),
                "key" if index in excess else "value",
                (Cause(f"{rule}.", (*lookup.unit_path(unit.code), "option_groups", index)),),
                fixes=None if index in excess else partial(_fill_group, group),
            )


def _fill_group(group: Group, site: Site) -> Iterator[Fix]:
    if site.selected is None or site.lookup is None:
        return
    (selection, unit), options = site.selected, (*site.path[:4], "options")
    untaken = site.lookup.untaken_options(unit, selection.options)
    for code in selection.options:
        # The group may only look short because one of its options is misspelt.
        near = None if code in site.lookup.options(unit) else meant_code(code, untaken)
        if near is not None and any(option.code == near for option in group.options):
            yield Fix(f"Change {quote(code)} to {quote(near)}", [RenameKey((*options, code), near)])
    for option in by_price(group, selection.models)[:_MOST_CHOICES]:
        counts = cheapest_fill(group, selection.models, selection.options, first=option)
        if option.code in counts:
            edits = [Set((*options, code), times) for code, times in counts.items()]
            yield Fix(f"Take {quote(option.code)} ({price(option)})", edits)


def _models(place: Path, models: int, unit: Unit, lookup: Lookup) -> Finding:
    rule = f"{quote(unit.code)} takes {span(unit.min_models, unit.max_models, 'model')}"
    bound = "min_models" if models < unit.min_models else "max_models"
    steps = [step for step in lookup.steps(unit) if step.min_models <= models <= step.max_models]

    def fixes(site: Site) -> Iterator[Fix]:
        # A `models` that is left out says nothing of the size that the player wants.
        for step in steps if site.marked is not None else ():
            title = f"Take {quote(step.code)}, which holds {plural(models, 'model')}"
            yield Fix(title, [Set((*place, "unit"), step.code)])
        yield setting(site, getattr(unit, bound))

    return Finding(
        MODELS,
        f"{rule}, but has {models}{did_you_mean(steps[0].code if steps else None)}",
        values_of(place, count=models, min=unit.min_models, max=unit.max_models),
        (*place, "models"),
        causes=(Cause(f"{rule}.", (*lookup.unit_path(unit.code), bound)),),
        if_absent=f'{rule}, but "models" is left out, which means 1, not the unit\'s minimum.',
        fixes=fixes,
    )


def _unknown_option(
    place: Path, code: str, selection: Selection, unit: Unit, lookup: Lookup
) -> Finding:
    near = None
    if len(selection.options) <= len(lookup.options(unit)) + _MOST_CHOICES:  # Else it is no slip.
        near = meant_code(code, lookup.untaken_options(unit, selection.options))
    return Finding(
        UNKNOWN_OPTION,
        f"{quote(unit.code)} has no option {quote(code)}{did_you_mean(near)}",
        values_of(place, option=code),
        (*place, "options", code),
        "key",
        (Cause("The unit is defined here.", lookup.unit_path(unit.code)),),
        fixes=change_to(near),
    )


def _not_allowed(place: Path, unit: Unit, kind: DetachmentType, lookup: Lookup) -> Finding:
    reason = "it has no category"
    if unit.categories:
        reason = f"there is no slot for {listing(map(quote, unit.categories), 'or')}"
    return Finding(
        NOT_ALLOWED,
        f"{quote(unit.code)} is not allowed in a {quote(kind.code)} detachment: {reason}.",
        values_of(place),
        (*place, "unit"),
        causes=(
            Cause("The detachment's slots.", (*lookup.type_path(kind.code), "slots")),
            Cause("The unit's categories.", (*lookup.unit_path(unit.code), "categories")),
        ),
    )


def _check_slots(
    place: Path, kind: DetachmentType, filling: dict[str, list[int]], exact: bool, lookup: Lookup
) -> Iterator[Finding]:
    for index, slot in enumerate(kind.slots):
        members = filling[slot.category]
        if bound := broken_bound(len(members), slot.min, slot.max, exact):
            amount = span(slot.min, slot.max, "unit")
            rule = f"The {quote(slot.category)} slot of {quote(kind.code)} takes {amount}"
            path = (*place, "type")
            if slot.max is not None and "max" in bound:
                path = (*place, "units", members[slot.max], "unit")
            yield Finding(
                SLOT,
                f"{rule}, but has {len(members) or 'none'}.",
                values_of(place, category=slot.category, count=len(members), **bound),
                path,
                causes=(Cause(f"{rule}.", (*lookup.type_path(kind.code), "slots", index)),),
            )
