"""The groups and options that a catalogue already has, to be written again in another place."""

from collections import Counter
from collections.abc import Iterable

from muster.model.catalogue import Group, Option, Unit
from muster.rules.lookup import Lookup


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
