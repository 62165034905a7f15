"""Working out what was done to one copy of a group or option, so as to do it to another."""

from collections.abc import Iterator, Sequence
from operator import attrgetter, ne

from msgspec.structs import replace

from muster.model.catalogue import Group, Option, Unit
from muster.rules.codes import Named
from muster.rules.fix import Append, Insert, PathEdit, Remove, Retype, Set
from muster.rules.lookup import code_of
from muster.syntax.tree import Path

Copied = Group | Option


def earlier_positions(old: Sequence[Named], new: Sequence[Named]) -> dict[int, int]:
    """Return each new item's position among the old, found by its code or else by its name."""
    found: dict[int, int] = {}
    for identity in (attrgetter("code", "name"), attrgetter("code"), attrgetter("name")):
        waiting: dict[object, list[int]] = {}
        for position in sorted(set(range(len(old))).difference(found.values())):
            waiting.setdefault(identity(old[position]), []).append(position)
        for position, item in enumerate(new):
            if position not in found and (partners := waiting.get(identity(item))):
                found[position] = partners.pop(0)
    return dict(sorted(found.items()))


def counterpart(mine: object, path: Path, theirs: object) -> object:
    """Return the record at a path as it is in another state of its owner, or None."""
    for key, position in zip(path[::2], map(int, path[1::2]), strict=True):
        items, others = getattr(mine, str(key)), getattr(theirs, str(key))
        # Namesakes are told apart by their places, unless some have changed places.
        is_in_place = (
            len(items) == len(others)
            and items[position].name == others[position].name
            and sum(map(ne, map(code_of, items), map(code_of, others))) <= 1
        )
        at = position if is_in_place else earlier_positions(others, items).get(position)
        if at is None:
            return None
        mine, theirs = items[position], others[at]
    return theirs


def edits_between(old: Copied, new: Copied) -> list[PathEdit]:
    """Return the smallest edits that turn `old` into `new`, with paths from the item."""
    edits: list[PathEdit] = [
        Set((key,), getattr(new, key))
        for key in new.__struct_fields__
        if key != "options" and getattr(old, key) != getattr(new, key)
    ]
    if isinstance(old, Group) and isinstance(new, Group) and old.options != new.options:
        edits += _option_edits(old.options, new.options)
    return edits


def _option_edits(old: Sequence[Option], new: Sequence[Option]) -> Iterator[PathEdit]:
    kept = earlier_positions(old, new)
    if list(kept.values()) != sorted(kept.values()):
        yield Set(("options",), new)  # They were reordered.
        return
    for position, was_at in kept.items():
        yield from under(("options", was_at), edits_between(old[was_at], new[position]))
    yield from (Remove(("options", at)) for at in range(len(old)) if at not in kept.values())
    for position, option in enumerate(new):
        if position not in kept:
            before = next((was_at for at, was_at in kept.items() if at > position), None)
            path = ("options",)
            yield Append(path, option) if before is None else Insert((*path, before), option)


def under(prefix: Path, edits: Sequence[PathEdit]) -> list[PathEdit]:
    return [
        replace(edit, path=prefix + edit.path) for edit in edits if not isinstance(edit, Retype)
    ]


def would_clash(unit: Unit, old: Copied, new: Copied) -> bool:
    """Tell whether the change would give a unit an option whose code it already has."""
    added = _option_codes(new) - _option_codes(old)
    return bool(added) and any(added & _option_codes(group) for group in unit.option_groups)


def _option_codes(item: Copied) -> set[str]:
    return {option.code for option in item.options} if isinstance(item, Group) else {item.code}
