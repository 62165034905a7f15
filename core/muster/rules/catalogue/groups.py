"""Lints on option groups, and on other mosts that can't be reached."""

from collections.abc import Iterable, Iterator
from functools import partial

from muster.model.catalogue import Group, Unit
from muster.rules.codes import free_code
from muster.rules.diagnostics import ODD, WRONG, Cause, Finding, Rule
from muster.rules.fix import Fix, Set, Site, change_to, setting
from muster.rules.lint import GroupLint, UnitLint, lint_when_changed
from muster.rules.lookup import Lookup
from muster.wording import plural, quote

DUPLICATE_GROUP = Rule(
    "duplicate-group",
    WRONG,
    "Two option groups of one unit share a code, so a violation can't say which is meant.",
    "Rename one of them.",
)
GROUP_UNSATISFIABLE = Rule(
    "group-unsatisfiable",
    WRONG,
    "A group's `min` is more than all of its options can supply, so the unit is never legal.",
    "Lower `min`, add options, or raise their `max`.",
)
UNREACHABLE_MAX = Rule(
    "unreachable-max",
    ODD,
    "A `max` can never be reached: an option's is above its group's, a group's is above what "
    "its options supply, or a detachment type's is above `max_detachments`.",
    "Lower it, or raise the bound that caps it.",
)


@UnitLint
def duplicate_groups(unit: Unit) -> Iterable[Finding]:
    codes = set()
    for group in unit.option_groups:
        codes.add(group.code)
    return () if len(codes) == len(unit.option_groups) else _duplicate_groups(unit)


def _duplicate_groups(unit: Unit) -> Iterator[Finding]:
    seen: dict[str, int] = {}
    for index, group in enumerate(unit.option_groups):
        if (first := seen.setdefault(group.code, index)) != index:
            yield Finding(
                DUPLICATE_GROUP,
                f"{quote(unit.code)} already has an option group {quote(group.code)}.",
                path=("option_groups", index, "code"),
                causes=(Cause("It is first used here.", ("option_groups", first, "code")),),
                fixes=partial(_rename_group, group, unit),
            )


def _rename_group(group: Group, unit: Unit, site: Site) -> Iterator[Fix]:
    yield setting(site, free_code(group.code, group.name, unit.option_groups))


@GroupLint
def group_bounds(group: Group) -> Iterable[Finding]:
    capacity = highest = 0
    for option in group.options:
        capacity += option.max
        if option.max > highest:
            highest = option.max
    return () if highest <= group.max <= capacity else _bounds(group, capacity)


def _bounds(group: Group, capacity: int) -> Iterator[Finding]:
    def lower_both(site: Site) -> Iterator[Fix]:
        edits = [Set((*site.path[:-1], key), capacity) for key in ("min", "max")]
        yield Fix(f'Change "min" and "max" to {capacity}', edits)

    supply = Cause(f"Together the options can be taken {plural(capacity, 'time')}.", ("options",))
    if capacity < group.min:
        message = (
            f"{quote(group.code)} needs {plural(group.min, 'option')} taken, "
            f"but its options allow only {capacity}."
        )
        yield Finding(
            GROUP_UNSATISFIABLE, message, path=("min",), causes=(supply,), fixes=lower_both
        )
    elif capacity < group.max:
        message = (
            f"{quote(group.code)} allows {group.max} options, "
            f"but its options can be taken only {plural(capacity, 'time')} in all."
        )
        yield Finding(
            UNREACHABLE_MAX, message, path=("max",), causes=(supply,), fixes=change_to(capacity)
        )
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
