"""The copies of a group or option: finding them, and repeating an edit in them."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from muster.assist.context import Context
from muster.assist.symbols import Occurrence
from muster.fixes import history
from muster.model.catalogue import Catalogue, Group, Option, Unit
from muster.project.linking import is_archived
from muster.project.source import Buffer, Source
from muster.rules.catalogue.copies_editing import (
    Copied,
    counterpart,
    edits_between,
    under,
    would_clash,
)
from muster.rules.fix import Fix, PathEdit
from muster.rules.memo import by_identity
from muster.syntax.tree import Path
from muster.wording import plural, quote

_GROUP_DEPTH, _OPTION_DEPTH = 4, 6


class _Change(NamedTuple):
    old: Copied
    new: Copied

    def places_in(self, catalogue: Catalogue) -> list[Path]:
        """Return the paths of the copies that can take the change."""
        found = _places(catalogue, type(self.old), self.old.__eq__)
        return [path for unit, path in found if not would_clash(unit, *self)]


_SEARCHED: WeakKeyDictionary[Source, dict[object, list[Path]]] = WeakKeyDictionary()
"""The latest searches of each closed file, since the editor asks at every move of the cursor."""
_MOST_SEARCHES = 8
_OFFERED: WeakKeyDictionary[Source, dict[tuple[type, str], _Change]] = WeakKeyDictionary()
"""The latest change that was offered for each code. Taking one offer saves the file, after which
nothing else tells what the remaining copies were to become."""


def copies_at(context: Context, offset: int) -> list[Occurrence]:
    """Find the copies of the item at the offset by code and name, so even those that drifted."""
    paths = _paths_at(context, offset)
    item = context.model_at(paths[0]) if paths else None
    if not isinstance(item, Group | Option) or not item.code:
        return []

    def is_copy(other: Copied) -> bool:
        return other.code == item.code and other.name == item.name

    def search(catalogue: Catalogue) -> list[Path]:
        return [(*path, "code") for _, path in _places(catalogue, type(item), is_copy)]

    found = {context.source: search(context.reading.lookup.catalogue)}
    found |= _elsewhere(context, (type(item), item.code, item.name), search)
    return [
        Occurrence(source, path, defines=source is context.source and path[:-1] == paths[0])
        for source, places in found.items()
        for path in places
    ]


def copy_fixes(context: Context, offset: int) -> Iterator[Fix]:
    """Offer to do to its copies what was done to the option or the group at the cursor."""
    for path in _paths_at(context, offset) if context.reading.loads else ():
        offers = (list(_offers(context, change)) for change in _changes(context, path))
        yield from next(filter(None, offers), [])


def _paths_at(context: Context, offset: int) -> list[Path]:
    """Return the paths of the option and the group around an offset, the innermost first."""
    cursor = context.cursor(offset, enter_at_bracket=True)
    path = cursor.path if cursor and context.reading.kind == "catalogue" else ()
    around = (path[:depth] for depth in (_OPTION_DEPTH, _GROUP_DEPTH) if len(path) >= depth)
    return [path for path in around if isinstance(context.model_at(path), Group | Option)]


def _changes(context: Context, path: Path) -> Iterator[_Change]:
    """Yield what may have been done to an item since the file was saved, or published."""
    now, new = context.reading.lookup.catalogue, context.model_at(path)
    assert isinstance(new, Group | Option)
    for earlier in history(context.checker, context.source):
        old = _counterpart(now, path, earlier)
        if old is None or old == new:
            continue
        yield _Change(old, new)
        # After a second edit, the copies hold what the first one gave them.
        places = _places(earlier, type(old), old.__eq__)
        since = Counter(_counterpart(earlier, place, now) for _, place in places)
        usual, times = since.most_common(1)[0]
        if times > 1 and usual is not None and usual not in (old, new):
            yield _Change(usual, new)
    offered = _OFFERED.get(context.source, {}).get((type(new), new.code))
    if offered is not None and offered.new == new:
        yield offered


def _counterpart(catalogue: Catalogue, path: Path, other: Catalogue) -> Copied | None:
    """Return the same group or option in another state of the catalogue."""
    unit = catalogue.units[int(path[1])]
    nearby = other.units[int(path[1]) :][:1]
    twin = next(
        (candidate for candidate in (*nearby, *other.units) if candidate.code == unit.code), None
    )
    theirs = twin and counterpart(unit, path[2:], twin)
    return theirs if isinstance(theirs, Group | Option) else None


def _offers(context: Context, change: _Change) -> Iterator[Fix]:
    edits = edits_between(*change)

    def edits_at(places: list[Path]) -> list[PathEdit]:
        return [edit for place in places for edit in under(place, edits)]

    def fix(copies: int, where: str, elsewhere: dict[str, list[PathEdit]]) -> Fix:
        noun = "group" if isinstance(change.old, Group) else "option"
        number = plural(copies, "other copy", "other copies")
        what = f"the same change in {number} of the {noun} {quote(change.old.name)}, {where}"
        return Fix(f"Make {what}", edits_at(here), elsewhere=elsewhere, outcome=f"Made {what}.")

    here = change.places_in(context.reading.lookup.catalogue)
    if here:
        yield fix(len(here), "in this catalogue", {})
    # Which copies can take a change depends on its codes, and not on the price being typed.
    codes = [option.code for option in getattr(change.new, "options", [change.new])]
    if others := _elsewhere(context, (change.old, *codes), change.places_in):
        copies = len(here) + sum(map(len, others.values()))
        where = f"in {plural(len(others) + bool(here), 'catalogue')} of the project"
        elsewhere = {source.path: edits_at(places) for source, places in others.items()}
        _OFFERED.setdefault(context.source, {})[type(change.new), change.new.code] = change
        yield fix(copies, where, elsewhere)


def _elsewhere(
    context: Context, question: object, search: Callable[[Catalogue], list[Path]]
) -> dict[Source, list[Path]]:
    """Search the project's other catalogues. Equal questions must have equal answers."""
    found = {}
    for source in context.project.catalogues():
        if source is context.source or not context.project.is_listed(source):
            continue
        answers = {} if isinstance(source, Buffer) else _SEARCHED.setdefault(source, {})
        if question not in answers:
            if len(answers) >= _MOST_SEARCHES:
                answers.clear()
            catalogue = source.loaded_catalogue if source.writable_back else None
            answers[question] = search(catalogue) if catalogue else []
            context.project.release_if_large(source.identity.code)
        if answers[question] and not is_archived(context.linker, source):
            found[source] = answers[question]
    return found


def _places(
    catalogue: Catalogue, kind: type[Copied], wanted: Callable[[Copied], bool]
) -> Iterator[tuple[Unit, Path]]:
    @by_identity  # A group's copies are one object.
    def inner_paths(group: Group) -> list[Path]:
        if kind is Group:
            return [()] if wanted(group) else []
        return [("options", at) for at, option in enumerate(group.options) if wanted(option)]

    for index, unit in enumerate(catalogue.units):
        for position, group in enumerate(unit.option_groups):
            for inner in inner_paths(group):
                yield unit, ("units", index, "option_groups", position, *inner)
