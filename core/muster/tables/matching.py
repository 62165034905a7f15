"""Giving each row to the one thing that it names, or making that thing, or refusing the row."""

from collections.abc import Sequence
from itertools import chain, takewhile

from muster.tables.adding import add_option, add_to_unit, add_unit
from muster.tables.cells import key
from muster.tables.columns import ALL, NEW, RETIRED, WHICH
from muster.tables.drafts import Draft, named
from muster.tables.game import Game, parts_of
from muster.tables.refusals import Cause
from muster.tables.statements import Statement, Target
from muster.wording import listing, quote

_MOST_COMPARED = 2_000_000
"""A suggestion compares a cell with every word, so a long refusal's later rows get none."""


def match_units(game: Game, rows: Sequence[Statement]) -> None:
    """New units are made first, so that no row depends on where it stands."""
    for row in sorted(filter(game.may_add, rows), key=_making_order):
        scope = game.scope(row.target.catalogue) if row.target.names_unit else []
        lacking = [it for it in scope if not it.find("unit", row.target.unit, row.by_code)]
        is_for_all = row.target.catalogue == ALL and (row.status == NEW or lacking == scope)
        for catalogue in lacking if is_for_all or len(scope) == 1 else ():
            add_unit(game, catalogue, row)
    for row in rows:
        found = game.find(row.target, row.by_code)
        game.listed.update(step.steps[0] for step in found)
        _settle(game, row, found, found)


def _making_order(row: Statement) -> tuple[bool, ...]:
    """Of the rows for one new thing, the first names it. That is the one which says the most."""
    is_later = row.status != RETIRED, row.status != NEW, "name" not in row.values
    return row.target.kind == "option", *is_later, row.target.cell.islower()


def match_parts(game: Game, rows: Sequence[Statement]) -> None:
    """The rows that name a unit go first, since they part its groups from their copies."""
    narrow = [row for row in rows if row.target.names_unit]
    units = {row: game.find(row.target._replace(kind="unit"), row.by_code) for row in narrow}
    makers = {row for row in rows if _is_maker(game, row)}
    filling = (row for row in narrow if row in makers and row.target.option)
    filled = {(unit, key(row.target.group)) for row in filling for unit in units[row]}
    barred: set[tuple[Draft, str]] = set()
    rows = sorted(rows, key=_making_order)
    for row in sorted(rows, key=lambda row: (row not in units, not (row in makers or row.status))):
        target, found = row.target, list[Draft]()
        for unit in units.get(row, ()):
            parts = parts_of(unit, target, row.by_code)
            if not parts and row in makers:
                parts = add_to_unit(game, unit, row, (unit, key(target.group)) not in filled)
            if len(parts) > 1 and ALL not in target:
                reason = f"{quote(unit.item.name)} has {quote(target.cell)} more than once."
                game.refuse([row], Cause.UNCLEAR, f"{reason} Write its code, and its group's.")
            if not parts and row.status == RETIRED:  # It keeps a wider `new` row off the unit.
                barred.add((unit, key(target.option)))
            found += parts
        if row not in units and row in makers and target.option:
            for group in game.find(target._replace(kind="group", option=""), row.by_code):
                present = named(target.option, row.by_code, group.parts)
                is_free = barred.isdisjoint((unit, key(target.option)) for unit in group.holders)
                found += [add_option(game, group, row)] if is_free and not present else present
        elif row not in units:
            found = game.find(target, row.by_code)
        holders = [unit for part in found for unit in part.owners("unit")] if row in units else []
        _settle(game, row, found, holders or units.get(row, []))
        for part in found if row not in game.refusals else ():
            part.rows.append(row)


def _is_maker(game: Game, row: Statement) -> bool:
    """A row that doesn't say "new" adds something only if it finds nothing as things are now."""
    is_complete = row.target.group not in ("", ALL) and row.target.option != ALL
    is_asked = is_complete and game.may_add(row)
    return is_asked and (row.status == NEW or not game.find(row.target, row.by_code))


def _settle(game: Game, row: Statement, found: list[Draft], steps: list[Draft]) -> None:
    """Note what a row has found, and refuse it unless that is one thing."""
    game.found[row], target = found, row.target
    units = dict.fromkeys(step.steps[0] for step in steps)
    for unit in units:
        game.unit_rows[unit].append(row)
    if not found:
        _refuse_unmatched(game, row)
    elif len(units) > 1 and target.names_unit and target.catalogue != ALL:
        codes = sorted({(it.catalogue.item.code, it.item.code) for it in units})
        places = listing((f"{quote(unit)} in {quote(code)}" for code, unit in codes), most=5)
        advice = "Write its catalogue and its code, or * as the catalogue for all."
        reason = f"Several units are called {quote(target.unit)}: {places}. {advice}"
        game.refuse([row] if codes[1:] else [], Cause.UNCLEAR, reason)
    for column in takewhile(lambda it: not getattr(target, it), WHICH[: WHICH.index(target.kind)]):
        title = [row.title] if column == "catalogue" and row.title else []
        for cell in chain(title, row.sheet.filled.get(column, ())) if found else ():
            if not all(named(cell, False, [it]) for own in found for it in own.owners(column)):
                reason = f'The empty "{column}" could mean {quote(cell)}, as in other rows.'
                game.refuse([row], Cause.UNCLEAR, f"{reason} Fill it in, or write * for all.")
                return


def _refuse_unmatched(game: Game, row: Statement) -> None:
    """Name the first of the row's cells that stands for nothing."""
    target, catalogue = row.target, row.target.catalogue
    cells = {it: cell for it in WHICH if (cell := getattr(target, it)) not in ("", ALL)}
    alone = {it: Target(it, catalogue)._replace(**{it: cell}) for it, cell in cells.items()}
    column, near = next((it for it in cells if not game.find(alone[it], row.by_code)), ""), []
    start = "There is no"
    if column != "catalogue" and cells.pop("catalogue", None):
        start = f"The catalogue {quote(catalogue)} has no"
    if column:
        noun = "unit or option" if column not in row.cells and not target.group else column
        spellings = game.spellings(catalogue * (column != "catalogue"), noun)
        if len(spellings.words) * len(game.refusals) < _MOST_COMPARED:
            near = (spellings.near(cells[column]) or spellings.shorter(cells[column]))[:3]
        end = f"; did you mean {listing(map(quote, near), 'or')}?" if near else "."
        reason = f"{start} {noun} {quote(cells[column])}{end}"
    else:
        places = (f"{column} {quote(cell)}" for column, cell in reversed(cells.items()))
        reason = f"{start} {' in the '.join(places) or target.kind}."
    lack = {"unit": "catalogue", "option": "group"}.get(target.kind)
    if game.may_add(row) and column in ("", target.kind) and lack and lack not in row.cells:
        reason += f' A new {target.kind} needs its "{lack}".'
    game.refuse([row], Cause.UNMATCHED, reason, None, column, near)
