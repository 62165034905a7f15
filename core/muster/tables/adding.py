"""Making what rows ask for. It is made bare, and then gets its values as everything else does."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from muster.model.catalogue import Catalogue, DetachmentType, Group, Option, Unit
from muster.model.fields import CODE, NAME
from muster.model.steps import without_size
from muster.project.paths import shown
from muster.rules.codes import free_code
from muster.tables.cells import BadCell, code_for, value_in
from muster.tables.columns import ALL, CATEGORY, NEW, RETIRED
from muster.tables.drafts import CatalogueDraft, Draft, Known, named, stands_for
from muster.tables.game import Game, Spellings
from muster.tables.refusals import Cause
from muster.tables.statements import Statement
from muster.wording import quote

_MOST_PARTS = 200
"""Twice what a group can hold, so there is no need to make more before refusing them."""
_FROM_EXPORT = "An export lacks groups' bounds and all rules, so it can't start a catalogue."


def start_catalogues(game: Game, rows: Sequence[Statement], folder: str) -> None:
    """Start one for each name that new units give and no catalogue has."""
    # Several sheets or subheadings could each be a catalogue, so those rows must name theirs.
    is_one = len({(row.sheet, row.title, row.target.catalogue) for row in rows}) == 1
    for row in filter(game.may_add, rows):
        cell = row.target.catalogue
        name = cell or os.path.splitext(row.file_name)[0] * is_one
        if name != ALL and not game.scope(cell) and NAME.matches(name):
            code = free_code(code_for(name, "catalogue"), {it.item.code for it in game.catalogues})
            model = Catalogue(code, name, "1", (), (DetachmentType("main", "Main detachment", ()),))
            known = Known(os.path.join(folder, f"{code}.json"), model)
            game.catalogues.append(CatalogueDraft(known, {}, row))
            game.scope.cache_clear()
        for catalogue in game.scope(cell):
            catalogue.rows += [row] if catalogue.maker else []
    spellings = Spellings(game.catalogues)
    for new in (catalogue for catalogue in game.catalogues if catalogue.maker):
        near = spellings.near(new.item.name, by_words=all(row.status != NEW for row in new.rows))
        if new.rows[0].sheet.is_export:
            game.refuse(new.rows, Cause.UNCLEAR, f"{_FROM_EXPORT} Copy the catalogue's file.")
        elif other := next((word for word in near if not stands_for(word, new.item)), None):
            reason = f"{quote(new.item.name)} could be a new catalogue or {quote(other)}."
            game.refuse(new.rows, Cause.UNCLEAR, reason)
        elif os.path.lexists(path := new.known.path):
            game.refuse(new.rows, Cause.ILLEGAL, f"The new catalogue would replace {shown(path)}.")


def _identity(game: Game, row: Statement, kind: str) -> tuple[str, str]:
    """Return the code and the name of a new thing."""
    cell = getattr(row.target, kind)
    name = str(row.values.get("name", cell)) if kind == row.target.kind else cell
    if not NAME.matches(name) or (name != cell and not CODE.matches(cell)):
        advice = 'A new one takes a name of one line there, or a code and a "name".'
        game.refuse([row], Cause.UNCLEAR, f"There is no {kind} {quote(cell)}. {advice}")
    elif doubt := row.file.doubt_letters(" ".join(row.cells.values())):
        game.refuse([row], Cause.UNCLEAR, doubt)
    return cell if CODE.matches(cell) else code_for(cell, kind), name


def add_unit(game: Game, catalogue: CatalogueDraft, row: Statement) -> None:
    code, name = _identity(game, row, "unit")
    if (plain := without_size(name)) != name and _copies(catalogue, "unit", plain):
        game.refuse([row], Cause.UNCLEAR, f'For a step of {quote(plain)}, write that and "models".')
    Draft("unit", Unit(free_code(code, catalogue.codes), name), catalogue, row)


def equip_unit(game: Game, unit: Draft) -> None:
    """Give a new unit the categories that all its steps start from, and require a price."""
    rows = sorted(game.unit_rows[unit], key=lambda row: row.size or ())
    for row in reversed(rows):
        with suppress(BadCell):
            cell = row.cells.get("categories") or row.cells.get(CATEGORY, "")
            unit.item = replace(unit.item, categories=value_in("categories", cell))
    least = next((row.size for row in rows if row.size), None)
    if not (unit.item.categories and any(it.is_priced and it.size in (None, least) for it in rows)):
        lack = "points" if unit.item.categories else "categories"
        reason = f'There is no unit {quote(unit.item.name)}. A new one needs its "{lack}".'
        game.refuse(rows, Cause.UNMATCHED, reason)


def _copies(holder: Draft, kind: str, cell: str) -> list[Any]:
    found = holder.catalogue.find(kind, cell) if holder.catalogue.item.units else []
    return [draft.item for draft in found if not draft.maker]


def add_to_unit(game: Game, unit: Draft, row: Statement, is_copy: bool) -> list[Draft]:
    """Make the row's group if the unit lacks it, and then its option."""
    target, cell = row.target, quote(row.target.group)
    groups = named(target.group, row.by_code and not target.option, unit.parts)
    if not groups:
        group = Group(*_identity(game, row, "group"), ())
        copies = _copies(unit, "group", target.group)
        if copies and (is_copy or group.name == target.group):
            group = copies[0] if is_copy else Group(copies[0].code, copies[0].name, ())
        if is_copy and len(set(copies)) != 1:
            why = f"The groups {cell} differ" if copies else f"There is no group {cell}"
            game.refuse([row], Cause.UNCLEAR, f"{why}, so a new one needs a row for each option.")
        elif {it.item.code for it in _options_of([unit])} & {it.code for it in group.options}:
            game.refuse([row], Cause.UNCLEAR, f"The unit has an option of {cell} already.")
        group = replace(group, code=free_code(group.code, {it.item.code for it in unit.parts}))
        groups = [Draft("group", group, unit, row)]
    own = list(map(unit.own, groups))
    return [add_option(game, group, row) for group in own] if target.option else own


def _options_of(units: Iterable[Draft]) -> list[Draft]:
    """Return their options, but for those that rows retire from these very units."""

    def stays(part: Draft) -> bool:
        return not any(row.status == RETIRED and row.target.names_unit for row in part.rows)

    groups = filter(stays, dict.fromkeys(group for unit in units for group in unit.parts))
    return [it for group in groups for it in group.parts if not it.rows or stays(it)]


def add_option(game: Game, group: Draft, row: Statement) -> Draft:
    """A further copy of an option takes after those that the catalogue has."""
    if len(group.parts) > _MOST_PARTS:
        return group.parts[-1]
    cell, option = row.target.option, Option(*_identity(game, row, "option"))
    if "name" not in row.values and (copies := _copies(group, "option", cell)):
        option, is_single = copies[0], all(unit.item.max_models == 1 for unit in group.holders)
        for key in {"points", "max", "max" if is_single else "per_model"} - row.values.keys():
            if any(getattr(copy, key) != getattr(option, key) for copy in copies):
                reason = f'The copies of {quote(option.name)} differ in "{key}". Give that too.'
                game.refuse([row], Cause.UNCLEAR, reason)
    others = _options_of(group.holders)
    taken, old = {it.item.code for it in others}, [it for it in others if not it.maker]
    if cell in taken or (row.status != NEW and named(cell, False, old)):
        advice = 'Name that group, or for a second one write its name, and "new" under "status".'
        game.refuse([row], Cause.UNCLEAR, f"The unit has {quote(cell)} in another group. {advice}")
    return Draft("option", replace(option, code=free_code(option.code, taken)), group, row)


def doubt_slips(game: Game, holder: Draft) -> None:
    """Refuse what `--add` would make of a near spelling of something that has no row."""

    def has_row(part: Draft) -> bool:
        return bool(part.rows) or part.steps[0] in game.unit_rows or any(map(has_row, part.parts))

    new = [(it.kind, it.maker) for it in holder.parts if it.maker and it.steps[0] is it]
    if new and (rowless := [it for it in holder.parts if not (it.maker or has_row(it))]):
        spellings, advice = Spellings(rowless), 'Correct it, or put "new" under "status".'
        for kind, row in new:
            if row.status != NEW and (near := spellings.near(cell := getattr(row.target, kind))):
                reason = f"{quote(cell)} could be a new {kind}, or stand for {quote(near[0])}."
                game.refuse([row], Cause.UNCLEAR, f"{reason} {advice}")
