"""Changes in words, with the identical ones folded into one line."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from muster.diff.changes import Change, Comparison, priced_size
from muster.model.catalogue import Catalogue, Group, Unit
from muster.wording import listing, plural, quote

MOST_NAMED = 3
_MOST_OPTIONS = 6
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
    """The changes, by the position of their catalogue among those that were folded."""

    @property
    def first(self) -> Change:
        return next(iter(self.places.values()))[0]

    @property
    def warning(self) -> str:
        can_break = any(change.breaking for found in self.places.values() for change in found)
        return " (can break lists)" if can_break else ""

    def where(self, catalogue_names: Sequence[str] = (), most_named: int = MOST_NAMED) -> str:
        """Return `on 146 units in 49 catalogues`. With no names, it names no catalogue."""
        parts = []
        if self.first.within is not None:
            owners: list[str] = []
            for found in self.places.values():
                by_code: dict[str, str] = {}
                for change in found:
                    by_code.update(change.holders or {change.within or "": change.within_name})
                owners += by_code.values()
            is_slot = self.first.subject == "slot"
            word, noun = ("for", "detachment type") if is_slot else ("on", "unit")
            parts.append(f"{word} {_named_or_counted(owners, noun, most_named)}")
        if catalogue_names:
            names = [catalogue_names[position] for position in self.places]
            parts.append(f"in {_named_or_counted(names, 'catalogue', MOST_NAMED)}")
        return " ".join(parts)

    def sentence(self, catalogue_names: Sequence[str] = (), most_named: int = MOST_NAMED) -> str:
        """Return `Club 75 → 70, on 146 units in 49 catalogues`."""
        where = self.where(catalogue_names, most_named)
        return ", ".join(filter(None, (self.what, where))) + self.warning

    def caption(self) -> str:
        """Return `Club on Captain, 75 → 70` for a price, a new unit whole, or the sentence."""
        change = self.first
        if change.action == "added" and isinstance(unit := change.records[1], Unit):
            return _new_unit(unit)
        if change.key != "points":
            return self.sentence()
        return f"{' '.join(filter(None, (change.name, self.where())))}, {change.old} → {change.new}"


def captions(old: Catalogue | None, new: Catalogue) -> list[str]:
    """Return a line for each change, for a preview. With no `old`, the catalogue is new."""
    if old is None:
        return [f"New catalogue: {new.name}", *map(_new_unit, new.units)]
    return [folded.caption() for folded in fold([Comparison(old, joins_copies=True).changes(new)])]


def _new_unit(unit: Unit) -> str:
    """Return `New unit: Troll, 3 models (90 pts); Weapon: Club (5 pts) and Net (0 pts)`."""
    groups = map(_group_in_words, unit.option_groups)
    return "; ".join([f"New unit: {unit.name}, {priced_size(unit)}", *groups])


def _group_in_words(group: Group) -> str:
    options = (
        f"{option.name} ({option.points} pts{' a model' * option.per_model})"
        for option in group.options
    )
    return f"{group.name}: {listing(options, most=_MOST_OPTIONS)}"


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
    """Return a line for each distinct change, given each catalogue's name and its changes."""
    names = [name for name, _ in catalogues]
    return [folded.sentence(names) for folded in fold(changes for _, changes in catalogues)]


def _without_repeats(changes: Sequence[Change]) -> Iterable[Change]:
    """Where a code and a name changed together, players need only hear of the name."""
    recoded = {_place(change): change for change in changes if change.key == "code"}
    renamed = {_place(change) for change in changes if change.key == "name"}
    for change in changes:
        if change.key == "name" and _place(change) in recoded:
            yield replace(change, breaking=recoded[_place(change)].breaking)
        elif change.key != "code" or _place(change) not in renamed:
            yield change


def _place(change: Change) -> tuple[str, str, str | None]:
    return change.subject, change.code, change.within


def _named_or_counted(names: list[str], noun: str, most_named: int) -> str:
    is_few = most_named >= len(names) == len(set(names))
    return series(names) if is_few else plural(len(names), noun)


def series(names: Sequence[str]) -> str:
    """Join names into a phrase, with semicolons if they hold commas."""
    return "; ".join(names) if any("," in name for name in names) else listing(names)


def added_or_removed(changes: Sequence[Change]) -> str:
    """Return `New units: Troll (90 pts) and Imp (5 pts)`, for changes of one subject and action."""
    noun = changes[0].subject + "s" * (len(changes) > 1)
    if changes[0].action == "removed":
        return f"{noun.capitalize()} removed: {series([change.name for change in changes])}"
    priced = [
        change.name if change.new is None else f"{change.name} ({change.new} pts)"
        for change in changes
    ]
    return f"New {noun}: {series(priced)}"


def _in_words(change: Change) -> str:
    subject, name, key = change.subject, change.name, change.key or ""
    if subject == "constraint":
        return _rule_in_words(change)
    if change.action in ("added", "removed"):
        return added_or_removed([change])
    if change.action == "reordered":
        return f"{name}: {key.replace('_', ' ')} reordered"
    if isinstance(change.old, tuple) and isinstance(change.new, tuple):
        return f"{name}: {key} {_gains_and_losses(change.old, change.new)}"
    old, new = _value(key, change.old), _value(key, change.new)
    if subject == "category":
        return f"Category {old} renamed to {new}"
    if key == "name":
        return f"{old} renamed to {new}"
    if key == "code":
        return f"{name}: code renamed from {old} to {new}"
    if key == "sizes":
        return f"{name}: {old} → {new}"
    if key == "points":
        return f"{name}{':' * (',' in name)} {old} → {new}"
    what = _KEYS_IN_WORDS.get(key, key.replace("_", " "))
    if subject == "catalogue":
        return f"{what.capitalize()} {old} → {new}"
    return f"{name}{f' {subject}' * (subject in ('group', 'slot'))}: {what} {old} → {new}"


def _rule_in_words(change: Change) -> str:
    old, new = str(change.old).rstrip("."), str(change.new).rstrip(".")
    if change.name:
        by_code, by_name = f"{quote(change.code)} selection", f"{quote(change.name)} selection"
        old, new = old.replace(by_code, by_name), new.replace(by_code, by_name)
    by_action = {"added": f"New rule: {new}", "removed": f"Rule removed: {old}"}
    return by_action.get(change.action, f"Rule changed: {old} → {new}")


def _gains_and_losses(old: tuple[str, ...], new: tuple[str, ...]) -> str:
    """A unit may have a dozen categories, so they are all listed only if their order changed."""
    gained = [category for category in new if category not in old]
    lost = [category for category in old if category not in new]
    if [item for item in old if item in new] != [item for item in new if item in old]:
        return f"{', '.join(old)} → {', '.join(new)}"
    parts = {"gain": gained, "lose": lost}
    return "; ".join(f"{verb} {listing(items)}" for verb, items in parts.items() if items)


def _value(key: str, value: object) -> str:
    if value is None:
        return "no limit" if key == "max" else "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
