"""Lints on option groups, and on other mosts that can't be reached."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from msgspec.structs import replace

from muster.model.catalogue import Group, Unit
from muster.rules.catalogue.soundness import recoding_fixes
from muster.rules.codes import fit
from muster.rules.diagnostics import ODD, WRONG, Cause, Finding, Rule
from muster.rules.fix import Fix, PathEdit, Remove, Set, Site, change_to
from muster.rules.linter import GroupLint, UnitLint, lint_when_changed
from muster.rules.lookup import Lookup, group_capacity, has_repeats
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
    "detachment type's exceeds "
    "`max_detachments`.",
    "Lower it, or raise the other.",
)
DUPLICATE_OPTION = Rule(
    "duplicate-option", ODD, "Two options of a group differ only in code.", "Remove or correct one."
)


@UnitLint
def duplicate_groups(unit: Unit) -> Iterator[Finding]:
    seen: dict[str, int] = {}
    for index, group in enumerate(unit.option_groups):
        if (first := seen.setdefault(group.code, index)) != index:
            yield Finding(
                DUPLICATE_GROUP,
                f"{quote(unit.code)} already has an option group {quote(group.code)}.",
                path=("option_groups", index, "code"),
                causes=(Cause("It is first used here.", ("option_groups", first, "code")),),
                fixes=partial(recoding_fixes, ("option_groups", first, "code")),
            )


@GroupLint
def group_bounds(group: Group) -> Iterator[Finding]:
    capacity = group_capacity(group)
    if capacity < group.max:
        yield _undersupplied(group, capacity)
    for index, option in enumerate(group.options):
        if option.max > group.max:
            yield Finding(
                UNREACHABLE_MAX,
                f"{quote(option.code)} can't be taken {option.max} times, "
                f"since its group allows {plural(group.max, 'option')} in all.",
                path=("options", index, "max"),
                causes=(Cause(f"The group allows {group.max} in all.", ("max",)),),
                fixes=change_to(group.max),
            )


def _undersupplied(group: Group, capacity: int) -> Finding:
    def lower_both(site: Site) -> Iterator[Fix]:
        edits = [Set((*site.path[:-1], key), capacity) for key in ("min", "max")]
        yield Fix(f'Change "min" and "max" to {capacity}', edits)

    supply = Cause(f"Together the options can be taken {plural(capacity, 'time')}.", ("options",))
    if capacity < group.min:
        message = (
            f"{quote(group.code)} needs {plural(group.min, 'option')} taken, "
            f"but its options allow only {capacity}."
        )
        return Finding(
            GROUP_UNSATISFIABLE, message, path=("min",), causes=(supply,), fixes=lower_both
        )
    message = (
        f"{quote(group.code)} allows {group.max} options, "
        f"but its options can be taken only {plural(capacity, 'time')} in all."
    )
    return Finding(
        UNREACHABLE_MAX, message, path=("max",), causes=(supply,), fixes=change_to(capacity)
    )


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
def detachment_mosts(lookup: Lookup) -> Iterator[Finding]:
    if lookup.detachment_range is None:
        return
    most = lookup.detachment_range[1]
    for index, kind in enumerate(lookup.catalogue.detachment_types):
        if kind.max is not None and kind.max > most:
            yield Finding(
                UNREACHABLE_MAX,
                f"{quote(kind.code)} can't be taken {kind.max} times, "
                f"since an army has at most {plural(most, 'detachment')}.",
                path=("detachment_types", index, "max"),
                causes=(Cause(f'"max_detachments" is {most}.', ("max_detachments",)),),
                fixes=change_to(most),
            )
