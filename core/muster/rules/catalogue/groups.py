"""Lints on option groups, and on a `max` that can't be reached."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from msgspec.structs import replace

from muster.model.catalogue import DetachmentType, Group, Option, Unit
from muster.rules.catalogue.soundness import coded, repeats
from muster.rules.codes import fit
from muster.rules.diagnostics import ODD, WRONG, Cause, Finding, Rule
from muster.rules.fix import Fix, PathEdit, Remove, Set, Site, change_to
from muster.rules.linter import GroupLint, UnitLint, lint_when_changed
from muster.rules.lookup import Lookup, group_capacity, has_repeats
from muster.syntax.tree import Path
from muster.wording import plural, quote

DUPLICATE_GROUP = Rule(
    "duplicate-group",
    WRONG,
    "A unit's groups share a code, so violations are ambiguous.",
    "Rename one.",
)
GROUP_UNSATISFIABLE = Rule(
    "group-unsatisfiable",
    WRONG,
    "A group's options can't supply its `min`, so the unit is never legal.",
    "Lower `min`, add options, or raise their `max`.",
)
UNREACHABLE_MAX = Rule(
    "unreachable-max",
    ODD,
    "An option's `max` exceeds its group's, a group's exceeds its options' total, or a "
    "detachment type's exceeds `max_detachments`.",
    "Lower it, or raise the other.",
)
DUPLICATE_OPTION = Rule(
    "duplicate-option", ODD, "Two options of a group differ only in code.", "Remove or correct one."
)


@UnitLint
def duplicate_groups(unit: Unit) -> Iterator[Finding]:
    if has_repeats(codes := [group.code for group in unit.option_groups]):
        places = coded("option_groups", codes)
        yield from repeats("group code", "this unit", places, DUPLICATE_GROUP)


@GroupLint
def group_bounds(group: Group) -> Iterator[Finding]:
    if (capacity := group_capacity(group)) < group.max:
        yield _undersupplied(group, capacity)
    for index, option in enumerate(group.options):
        if option.max > group.max:
            cause = Cause(f"The group allows {group.max} in all.", ("max",))
            why = f"its group allows {plural(group.max, 'option')} in all"
            yield _capped(option, ("options", index), group.max, why, cause)


def _capped(item: Option | DetachmentType, at: Path, most: int, why: str, by: Cause) -> Finding:
    message = f"{quote(item.code)} can't be taken {item.max} times, since {why}."
    return Finding(UNREACHABLE_MAX, message, path=(*at, "max"), causes=(by,), fixes=change_to(most))


def _undersupplied(group: Group, capacity: int) -> Finding:
    def lower_both(site: Site) -> Iterator[Fix]:
        edits = [Set((*site.path[:-1], key), capacity) for key in ("min", "max")]
        yield Fix(f'Change "min" and "max" to {capacity}', edits)

    times = plural(capacity, "time")
    rule, key, fixes = UNREACHABLE_MAX, "max", change_to(capacity)
    fact = f"allows {group.max} options, but its options can be taken only {times} in all"
    if capacity < group.min:
        rule, key, fixes = GROUP_UNSATISFIABLE, "min", lower_both
        fact = f"needs {plural(group.min, 'option')} taken, but its options allow only {capacity}"
    supply = Cause(f"Together the options can be taken {times}.", ("options",))
    return Finding(rule, f"{quote(group.code)} {fact}.", path=(key,), causes=(supply,), fixes=fixes)


@GroupLint
def duplicate_options(group: Group) -> Iterator[Finding]:
    if not has_repeats([option.name for option in group.options]):
        return
    seen: dict[object, int] = {}
    for index, option in enumerate(group.options):
        first = seen.setdefault(replace(option, code=""), index)
        if first != index and option.name:
            yield Finding(
                DUPLICATE_OPTION,
                f"{quote(option.name)} is already in this group at the same price, "
                f"with the code {quote(group.options[first].code)}.",
                path=("options", index, "code"),
                causes=(Cause("The same option.", ("options", first, "code")),),
                fixes=partial(_remove_either, group, (index, first)),
            )


def _remove_either(group: Group, twins: tuple[int, int], site: Site) -> Iterator[Fix]:
    """Yield a fix for each twin, first for the one that lists are less likely to use."""
    published = {option.code for option in site.published_rivals()}

    def worth_keeping(index: int) -> tuple[bool, float]:
        option = group.options[index]
        return option.code in published, fit(option.code, option.name)

    for gone, kept in permutations(sorted(twins, key=worth_keeping)):
        option = group.options[gone]
        title = f"Remove the option {quote(option.code)}"
        edits: list[PathEdit] = [Remove((*site.path[:-2], gone))]
        if group_capacity(group) - option.max < group.max:
            # The group could no longer be filled, so the twin takes over its share.
            most = min(2 * option.max, group.max)
            title += f", and allow {quote(group.options[kept].code)} {most} times"
            edits.append(Set((*site.path[:-2], kept, "max"), most))
        yield Fix(title, edits)


@lint_when_changed(lambda lookup: (lookup.catalogue.detachment_types, lookup.detachment_range))
def detachment_limits(lookup: Lookup) -> Iterator[Finding]:
    if lookup.detachment_range is None:
        return
    most = lookup.detachment_range[1]
    for index, kind in enumerate(lookup.catalogue.detachment_types):
        if kind.max is not None and kind.max > most:
            cause = Cause(f'"max_detachments" is {most}.', ("max_detachments",))
            why = f"an army has at most {plural(most, 'detachment')}"
            yield _capped(kind, ("detachment_types", index), most, why, cause)
