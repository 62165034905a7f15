"""What a new item can take from its catalogue: categories, and whole groups and options."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from operator import attrgetter

from muster.assist.context import Context
from muster.model.catalogue import Group, Option, Unit
from muster.model.skeletons import fitted
from muster.rules.lookup import Lookup
from muster.syntax.tree import Path


def fitted_skeleton(context: Context, skeleton: object, path: Path) -> object:
    """The skeleton with a category that the catalogue has, and codes that are still free."""
    lookup = context.lookup
    if lookup is None or context.army:
        return skeleton
    kinds = lookup.catalogue.detachment_types
    slotted = [slot.category for kind in kinds for slot in kind.slots]
    held = dict.fromkeys(chain.from_iterable(map(attrgetter("categories"), lookup.catalogue.units)))
    categories = [*(one for one in slotted if one in held), *held]
    taken = {*lookup.units.codes, *lookup.types.codes}
    slots, unit = context.model_at(path[:3]), context.model_at(path[:2])
    if path[2:3] == ("slots",) and isinstance(slots, tuple):
        filled = {slot.category for slot in slots}
        categories = [one for one in [*categories, "new-category"] if one not in filled]
    if isinstance(unit, Unit):
        for group in unit.option_groups:
            taken.update([group.code], (option.code for option in group.options))
    return fitted(skeleton, next(filter(None, categories), None), taken)


def reusable(
    kind: type[Group | Option], lookup: Lookup, target: Unit, word: str
) -> list[tuple[Group | Option, int]]:
    """Each distinct one whose code or name holds the word, and its copies; the commonest first.

    Those that would give the target unit an option code twice are left out.
    """
    doubts, word = lookup.doubts("units"), word.casefold()
    units = (unit for index, unit in enumerate(lookup.catalogue.units) if index not in doubts)
    groups = [group for unit in units for group in unit.option_groups]
    entries: Iterable[Group | Option] = groups
    if kind is Option:
        entries = (option for group in groups for option in group.options)
    if word:
        entries = (one for one in entries if word in one.code or word in one.name.casefold())
    taken = {option.code for group in target.option_groups for option in group.options}
    return [
        (entry, copies)
        for entry, copies in Counter(entries).most_common()
        if taken.isdisjoint(
            [one.code for one in entry.options] if isinstance(entry, Group) else [entry.code]
        )
    ]
