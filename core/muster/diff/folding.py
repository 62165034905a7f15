"""Changes in words, with the identical ones folded into one line."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import to_builtins
from msgspec.structs import replace

from muster.diff.changes import Change
from muster.wording import listing, plural, quote

_MOST_NAMED = 3
_KEYS_IN_WORDS = {
    "points_per_model": "each extra model",
    "per_model": "paid for each model",
    "min_models": "fewest models",
    "max_models": "most models",
    "min_detachments": "fewest detachments",
    "max_detachments": "most detachments",
    "min": "minimum",
    "max": "limit",
}


class Folded(NamedTuple):
    """One change, and all the places where it was made."""

    what: str
    places: dict[int, list[Change]]
    """By the position of the catalogue among those that were folded."""

    def sentence(self, catalogue_names: Sequence[str] = ()) -> str:
        """`Club 75 → 70, on 146 units in 49 catalogues`. With no names, it names no catalogue."""
        changes = [change for found in self.places.values() for change in found]
        where = []
        if changes[0].within is not None:
            owners = {
                (catalogue, change.within): change.within_name
                for catalogue, found in self.places.items()
                for change in found
            }
            in_slot = changes[0].subject == "slot"
            word, noun = ("for", "detachment type") if in_slot else ("on", "unit")
            where.append(f"{word} {_named_or_counted(list(owners.values()), noun)}")
        if catalogue_names:
            names = [catalogue_names[position] for position in self.places]
            where.append(f"in {_named_or_counted(names, 'catalogue')}")
        line = f"{self.what}, {' '.join(where)}" if where else self.what
        return line + " (can break lists)" * any(change.breaking for change in changes)


def fold(catalogues: Iterable[Sequence[Change]]) -> list[Folded]:
    """Fold each catalogue's changes, within and across them, in the order first met."""
    folded: dict[tuple[str, str], Folded] = {}
    for position, changes in enumerate(catalogues):
        for change in _without_repeats(changes):
            what = _in_words(change)
            line = folded.setdefault((change.subject, what), Folded(what, {}))
            line.places.setdefault(position, []).append(change)
    return list(folded.values())


def folded_lines(catalogues: Sequence[tuple[str, Sequence[Change]]]) -> list[str]:
    """A line for each distinct change, given each catalogue's name and its changes."""
    names = [name for name, _ in catalogues]
    return [one.sentence(names) for one in fold(changes for _, changes in catalogues)]


def _without_repeats(changes: Sequence[Change]) -> Iterable[Change]:
    """Where a code and a name changed together, players need only hear of the name."""
    recoded = {_place(one): one for one in changes if one.key == "code"}
    renamed = {_place(one) for one in changes if one.key == "name"}
    for change in changes:
        if change.key == "name" and _place(change) in recoded:
            yield replace(change, breaking=recoded[_place(change)].breaking)
        elif change.key != "code" or _place(change) not in renamed:
            yield change


def _place(change: Change) -> tuple[str, str, str | None]:
    return change.subject, change.code, change.within


def _named_or_counted(names: list[str], noun: str) -> str:
    distinct = len(set(names)) == len(names) <= _MOST_NAMED
    return listing(names) if distinct else plural(len(names), noun)


def _in_words(change: Change) -> str:
    subject, name, key = change.subject, change.name, change.key or ""
    if subject == "constraint":
        old, new = (str(one).rstrip(".") for one in (change.old, change.new))
        if name:
            code, named = (f"{quote(one)} selection" for one in (change.code, name))
            old, new = old.replace(code, named), new.replace(code, named)
        by_action = {"added": f"New rule: {new}", "removed": f"Rule removed: {old}"}
        return by_action.get(change.action, f"Rule changed: {old} → {new}")
    match change.action:
        case "added":
            price = "" if change.new is None else f" ({change.new} pts)"
            return f"New {subject}: {name}{price}"
        case "removed":
            return f"{subject.capitalize()} removed: {name}"
        case "reordered":
            what = f"{key.replace('_', ' ')} reordered"
            return what.capitalize() if subject == "catalogue" else f"{name}: options reordered"
    old, new = _value(key, change.old), _value(key, change.new)
    if key == "name":
        return f"{old} renamed to {new}"
    if subject == "category":
        return f"Category {old} renamed to {new}"
    if key == "code":
        return f"{name}: code renamed from {old} to {new}"
    if key == "points":
        return f"{name} {old} → {new}"
    what = _KEYS_IN_WORDS.get(key, key.replace("_", " "))
    if subject == "catalogue":
        return f"{what.capitalize()} {old} → {new}"
    return f"{name}{f' {subject}' * (subject in ('group', 'slot'))}: {what} {old} → {new}"


def _value(key: str, value: object) -> str:
    if value is None:
        return "no limit" if key == "max" else "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(map(str, to_builtins(value))) or "none"
    return str(value)
