"""Fixes, as changes to a model's paths. `reading.patching` turns them into edits of the text."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from muster.model.army import ArmyList, Selection
from muster.model.army_rules import RulesFile
from muster.model.catalogue import Catalogue, Unit
from muster.rules.codes import Named, other_code
from muster.rules.lookup import Lookup
from muster.syntax.tree import Path
from muster.wording import shorten


class Set(Struct, frozen=True):
    """Write a value or a record, adding its key and its parents if they are absent."""

    path: Path
    value: object


class Remove(Struct, frozen=True):
    path: Path
    shadowed: bool = False
    """Remove the earlier values of a repeated key, and keep the one that counts."""


class Append(Struct, frozen=True):
    """Add an item to the array at the path, which may be absent."""

    path: Path
    value: object


class Insert(Struct, frozen=True):
    """Add an item before the one at the path."""

    path: Path
    value: object


class RenameKey(Struct, frozen=True):
    path: Path
    name: str


class Retype(Struct, frozen=True):
    """Replace the text that the fault marks, which may be no JSON and so have no path."""

    text: str


PathEdit = Set | Remove | Append | Insert | RenameKey | Retype


class Fix(Struct, frozen=True):
    title: str
    edits: Sequence[PathEdit]
    safe: bool = False
    """Whether it can't change what the author meant."""
    elsewhere: Mapping[str, Sequence[PathEdit]] = {}
    """Edits to other files of the project, by their paths."""
    outcome: str = ""
    """What to tell the user afterwards. Bumps and copies have one, and the editor saves those."""


Earlier = Callable[[], Catalogue | None]
"""Gives the catalogue as it was at the baseline, which may take a while the first time."""


class Site(Struct, frozen=True):
    """Where a fault stands, and what its fixes may look at."""

    path: Path
    """The path of the marked key or value."""
    container: Path
    """The path of the innermost object or array around the mark."""
    marked: str | None
    """The marked text. None when the file leaves the path's key out."""
    model: Catalogue | ArmyList | RulesFile
    lookup: Lookup | None
    """The catalogue itself, or the one that the list takes."""
    catalogues: Callable[[], Iterable[Catalogue]]
    """Gives all the catalogues that a list could take."""
    earlier: Earlier
    history: Callable[[], Iterable[Catalogue]] = tuple
    """Gives the catalogue as it was last saved, and then as it was at the baseline."""

    def at(self, path: Path) -> object:
        return value_at(self.model, path)

    @property
    def selected(self) -> tuple[Selection, Unit] | None:
        """The list's selection that the fault is in, and its unit."""
        selection = self.at(self.path[:4])
        if not isinstance(selection, Selection) or self.lookup is None:
            return None
        unit = self.lookup.units.trusted(selection.unit)
        return None if unit is None else (selection, unit)

    def published_rivals(self) -> Sequence[Named]:
        """Return the published records among which the marked record's code must be unique."""
        published, path = self.earlier(), self.container
        if published is not None and len(path) > 2:
            # The unit may have moved since.
            position = Lookup(published).units.positions.get(str(self.at((*path[:2], "code"))))
            return () if position is None else rivals_of(published, ("units", position, *path[2:]))
        return rivals_of(published, path)

    def unused_code(self, code: str) -> str:
        """Return the code for the record at the mark, or another if a rival already has it."""
        rivals = rivals_of(self.model, self.container)
        if all(rival.code != code for rival in rivals):
            return code
        return other_code(code, str(self.at((*self.container, "name"))), rivals)


Fixes = Callable[[Site], Iterable[Fix]]
"""Gives a fault's fixes, the likeliest first. It is called only when somebody asks for them."""


def value_at(value: object, path: Path) -> object:
    """Return the part of a model at a path, or None."""
    for step in map(str, path):
        if isinstance(value, tuple):
            value = value[int(step)] if step.isdecimal() and int(step) < len(value) else None
        elif isinstance(value, dict):
            value = value.get(step)
        elif step in getattr(value, "__struct_fields__", ()):
            value = getattr(value, step)
        else:
            return None
    return value


def edited(army: ArmyList, edits: Sequence[PathEdit]) -> ArmyList:
    """Return the list as the edits would leave it."""
    for edit in edits:
        assert isinstance(edit, Set | Remove | Append | RenameKey)
        army = _with_edit(army, edit.path, edit)
    return army


def _with_edit(value: Any, path: Path, edit: Set | Remove | Append | RenameKey) -> Any:
    """Return a copy of the value with the edit made at `path`. Untouched parts are shared."""
    step: Any = path[0]
    if len(path) > 1:
        new = _with_edit(value_at(value, (step,)), path[1:], edit)
    elif isinstance(edit, Set):
        new = edit.value
    elif isinstance(edit, Append):
        new = (*getattr(value, step), edit.value)
    elif isinstance(edit, RenameKey):
        return {edit.name if key == step else key: count for key, count in value.items()}
    elif isinstance(value, tuple):
        return value[:step] + value[step + 1 :]
    else:
        return {key: count for key, count in value.items() if key != step}
    if isinstance(value, tuple):
        return (*value[:step], new, *value[step + 1 :])
    return value | {step: new} if isinstance(value, dict) else replace(value, **{step: new})


def rivals_of(model: object, path: Path) -> Sequence[Named]:
    """Return the records, that at the path included, among which each code must be unique."""
    owner = value_at(model, path[:2])
    if isinstance(owner, Unit) and "options" in path:
        return [option for group in owner.option_groups for option in group.options]
    siblings = value_at(model, path[:-1])
    return siblings if isinstance(siblings, tuple) else ()


def adding(path: Path, value: object) -> Fix:
    written = "" if isinstance(value, list | dict) else f": {shorten(_as_json(value))}"
    return Fix(f'Add "{path[-1]}"{written}', [Set(path, value)])


def setting(site: Site, value: object) -> Fix:
    """Put a value at the marked place, whether or not its key is written."""
    return adding(site.path, value) if site.marked is None else retyping(site, _as_json(value))


def retyping(site: Site, new: str, safe: bool = False) -> Fix:
    old = site.marked or ""
    if not new:
        title = "Remove the comma" if old == "," else f"Remove {shorten(old)}"
    elif new == old + ",":
        title = "Add the missing comma"
    elif new.isspace():
        title = "Change it to a space"
    else:
        title = f"Change {shorten(old)} to {shorten(new)}"
    return Fix(title, [Retype(new)], safe)


class ChangeTo(Struct, frozen=True):
    """The usual fix: the value that was probably meant."""

    value: object

    def __call__(self, site: Site) -> list[Fix]:
        return [setting(site, self.value)]


def change_to(value: object) -> Fixes | None:
    return None if value is None else ChangeTo(value)


def offering(title: str, *edits: PathEdit) -> Fixes:
    return lambda site: [Fix(title, edits)]


def retype_as(text: str | None, safe: bool = False) -> Fixes | None:
    return None if text is None else lambda site: [retyping(site, text, safe)]


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
