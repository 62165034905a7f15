"""The changes that the accepted rows make, as edits to a catalogue's paths."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from muster.model.schema import RECORDS, ListOf
from muster.rules.fix import Append, Remove, Set
from muster.syntax.tree import Path
from muster.tables.drafts import PARTS, CatalogueDraft, Draft, Edit, Known
from muster.tables.game import Game
from muster.tables.refusals import Cause
from muster.tables.statements import Statement
from muster.tables.values import differs
from muster.wording import quote


class Change(NamedTuple):
    row: Statement
    edit: Edit
    """Its path starts at each of the places."""
    places: tuple[Path, ...]
    """The copies of a group, or else just the catalogue."""
    unit: str = ""
    """The unit whose own rows make it. Those changes are only ever written together."""

    @property
    def bundle(self) -> object:
        return self.unit or self.row


def bundled(changes: list[Change], is_wanted: Callable[[Statement], bool]) -> list[Change]:
    """Return the wanted rows' changes, and those that must be written with them."""
    bundles = {change.bundle for change in changes if is_wanted(change.row)}
    return [change for change in changes if change.bundle in bundles]


class Revision(NamedTuple):
    """All that the rows mean for one catalogue."""

    known: Known
    changes: list[Change]
    settled: list[Change]
    """The changes that there is no need to make, as the catalogue has those values."""
    rowless: list[int]
    """The positions of the units with no row, if most units have one."""


def doubt_bounds(game: Game, draft: Draft) -> None:
    """Refuse the rows whose values are each fine, but which the engine won't take together."""
    item, start = draft.wanted, f"The engine would refuse {quote(draft.item.name)}"
    count = sum(not part.retirer for part in draft.parts)
    counts = {PARTS[draft.kind]: (count, [it.maker if count else it.retirer for it in draft.parts])}
    if draft.kind == "catalogue":
        more = [
            row for unit in draft.parts for row, it in unit.edits if it.path == ("constraints",)
        ]
        counts["constraints"] = len(item.constraints) + len(more), [*more]
    for key, (count, rows) in counts.items():
        spec = RECORDS[type(item)].keys[key].spec
        if isinstance(spec, ListOf) and (count > spec.most or (key, count) == ("units", 0)):
            game.refuse(filter(None, rows), Cause.ILLEGAL, f'{start}, with {count} under "{key}".')
    for low, high in ("min_models", "max_models"), ("min", "max"):
        if hasattr(item, low) and getattr(item, low) > getattr(item, high) > 0:
            own = [given.row for key, given in draft.values.items() if key in (low, high)]
            game.refuse(own, Cause.ILLEGAL, f'{start}, with "{low}" above "{high}".')


def revisions_of(game: Game) -> Iterator[Revision]:
    groups = [group for catalogue in game.catalogues for group in catalogue.find("group", "")]
    for draft in *groups, *(unit for catalogue in game.catalogues for unit in catalogue.parts):
        _leave_out(draft, game.refusals)
    in_groups = {group: edits for group in groups if (edits := list(_edits(group, ())))}
    return (_revision(game, catalogue, in_groups) for catalogue in game.catalogues)


def _revision(game: Game, catalogue: CatalogueDraft, in_groups: dict[Draft, Any]) -> Revision:
    old = catalogue.parts[: len(catalogue.item.units)]
    places: dict[Draft, list[Path]] = defaultdict(list)
    found: list[tuple[Change, bool]] = []
    for position, unit in enumerate(catalogue.parts):
        code, edits = unit.steps[0].item.code, [*_edits(unit, ("units", position))]
        edits += ((row, edit, True) for row, edit in unit.edits if row not in game.refusals)
        found += ((Change(row, edit, ((),), code), needed) for row, edit, needed in edits)
        for at, group in enumerate(() if unit.maker or unit.retirer else unit.parts):
            path = ("units", position, "option_groups")
            places[group].append(path if group.maker else (*path, at))
    for group in filter(in_groups.__contains__, places):
        copies = tuple(places[group])
        found += ((Change(row, edit, copies), needed) for row, edit, needed in in_groups[group])
    changes = [change for change, needed in found if needed]
    # New things go in the order of their rows.
    changes.sort(key=lambda change: change.row.line.start if isinstance(change.edit, Append) else 0)
    rowless = [at for at, unit in enumerate(old) if unit.steps[0] not in game.listed]
    settled = [change for change, needed in found if not needed]
    return Revision(catalogue.known, changes, settled, rowless * (2 * len(rowless) < len(old)))


def _leave_out(draft: Draft, rows: Container[Statement]) -> None:
    """Take back what refused rows gave. What they made, and an emptied group, count as retired."""
    for part in (draft, *draft.parts) if draft.kind == "group" else [draft]:
        if part.values or part.maker:
            part.values = {key: it for key, it in part.values.items() if it.row not in rows}
            if part.maker and part.maker in rows:
                part.give(part.maker, status="retired")
    if draft.kind == "group" and draft.parts and all(part.retirer for part in draft.parts):
        draft.values["status"] = draft.parts[0].values["status"]


def _edits(draft: Draft, path: Path) -> Iterator[tuple[Statement, Edit, bool]]:
    """Give each edit with its row, and whether it is needed."""
    if draft.maker and not draft.retirer:
        yield draft.maker, Append(path[:-1], _whole(draft)), True
    elif draft.retirer and not draft.maker:
        yield draft.retirer, Remove(path), True
    elif not draft.maker:
        # An unwritten "max_models" would follow "min_models".
        is_moved = "min_models" in draft.values and draft.wanted.min_models != draft.item.min_models
        for key, (value, row) in draft.values.items():
            if key != "status":
                is_needed = differs(getattr(draft.item, key), value)
                yield row, Set((*path, key), value), is_needed or (is_moved and key == "max_models")
        for at, option in enumerate(draft.parts) if draft.kind == "group" else ():
            if option.values or option.maker:
                yield from _edits(option, ("options", at))


def _whole(draft: Draft) -> Any:
    """Return a new thing with its values and its parts."""
    parts = [part for part in draft.parts if not part.retirer]
    parts.sort(key=lambda part: part.maker.line.start if part.maker else 0)
    inner = {PARTS[draft.kind]: tuple(map(_whole, parts))} if draft.kind in PARTS else {}
    return replace(draft.wanted, **inner)
