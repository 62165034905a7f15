"""From statements and catalogues to a change or a refusal for each row, once, and with no text."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from muster.tables.adding import doubt_slips, equip_unit, start_catalogues
from muster.tables.cells import fold_name
from muster.tables.changes import Revision, doubt_bounds, revisions_of
from muster.tables.columns import ALL, RETIRED, WHICH
from muster.tables.drafts import Known
from muster.tables.game import Game
from muster.tables.matching import match_parts, match_units
from muster.tables.refusals import Cause, Refusal, place_of
from muster.tables.statements import Statement, Target
from muster.tables.titles import under_titles
from muster.tables.units import resolve_unit
from muster.tables.unsure import sift
from muster.tables.values import decide, doubt_copies, is_leaving
from muster.wording import listing, quote


class Resolution(NamedTuple):
    rows: list[Statement]
    revisions: dict[str, Revision]
    """By the catalogues' paths."""
    refusals: list[Refusal]
    exceptions: list[Statement]
    """The accepted rows that are narrower than a refused one."""
    notes: list[str]
    has_moved_on: bool
    """Whether the catalogues have changed since the table was exported."""


def resolve(rows: list[Statement], known: Sequence[Known], add: bool, folder: str) -> Resolution:
    """`add` takes unmatched rows as new. New catalogues go in `folder`."""
    game = Game(known, rows, add)
    rows = sift(game, under_titles(game, [_about_one_kind(game, row) for row in rows]))
    for row in rows:
        game.refuse([row] if row.flaw else [], Cause.UNUSABLE, row.flaw)
    of_units = [row for row in rows if row.target.kind == "unit"]
    start_catalogues(game, of_units, folder)
    match_units(game, of_units)
    for unit in [it for it, own in game.unit_rows.items() if game.refusals.keys().isdisjoint(own)]:
        if unit.maker:
            equip_unit(game, unit)
        resolve_unit(game, unit)
    match_parts(game, [row for row in rows if row.target.kind in ("group", "option")])
    parts = (it for found in game.found.values() for it in found if it.kind != "unit")
    for part in dict.fromkeys(parts):
        decide(game, part, dict.fromkeys(key for row in part.rows for key in row.values))
    for catalogue in game.catalogues:
        for draft in catalogue, *catalogue.parts, *catalogue.find("group", ""):
            if draft.values or draft is catalogue or any(part.maker for part in draft.parts):
                doubt_slips(game, draft)
                doubt_bounds(game, draft)
    for row, found in game.found.items():
        doubt_copies(game, row)
        if found and all(map(is_leaving, found)) and row.status != RETIRED and not row.is_idle:
            game.refuse([row], Cause.DISPUTED, "Another row retires all that this one is about.")
        if (other := game.overridden.get(row)) and row not in game.deciding:
            reason = f"This has no effect, as narrower rows such as {other.label_from(row)} win."
            game.refuse([row], Cause.DISPUTED, reason, other)
    _excuse(game)
    told = _leave_out_followers(game)
    shared = ((row, it) for row in told for part in game.found.get(row, ()) for it in part.rows)
    narrower = {it for row, it in shared if it not in told and it.target.named > row.target.named}
    refusals = [game.refusals[row] for row in rows if row in told]
    revisions = {revision.known.path: revision for revision in revisions_of(game)}
    exceptions = [row for row in rows if row in narrower]
    resolution = Resolution(rows, revisions, refusals, exceptions, game.notes, bool(game.moved_on))
    # Left to the collector, the drafts' cycles would hold up an editor for a second.
    drafts = [it for at in game.catalogues for kind in WHICH for it in at.index[kind, ""]]
    for spent in *drafts, *game.catalogues, game:
        vars(spent).clear()
    return resolution


def _about_one_kind(game: Game, row: Statement) -> Statement:
    """Say whether a row with only a name is about a unit or an option."""
    kind, catalogue, name, *_ = row.target
    if kind != "name":
        return row
    both = Target("unit", catalogue, name), Target("option", catalogue, option=name)
    found = [target for target in both if game.find(target, row.by_code)] or both[:1]
    flaw = f'{quote(name)} is a unit and an option. Write it under "unit" or "option".'
    return replace(row, target=found[0], flaw=row.flaw or flaw * (len(found) > 1))


def _excuse(game: Game) -> None:
    """It is no fault to miss what is retired, gone since an export, or in a half-typed file."""
    for row, cause, reason, _, column, near in list(game.refusals.values()):
        scope = game.scope(row.target.catalogue) or game.catalogues
        if cause is not Cause.UNMATCHED:
            continue
        if row.is_idle and row.exported:
            game.moved_on[f"{quote(row.target.cell)} has gone"] = None
        elif row.status == RETIRED:
            if any((column, fold_name(word)) not in game.names for word in near):
                continue
            game.notes += [] if row.is_idle else [f"{place_of([row])}: Nothing to retire. {reason}"]
        elif all(it.known.loads for it in scope):
            continue
        del game.refusals[row]
    if moved := game.moved_on:
        game.notes.append(f"Left what has changed since the export: {listing(moved, most=20)}.")


def _leave_out_followers(game: Game) -> set[Statement]:
    """A refused row takes with it the other rows for its unit, and the wider rows for its option.

    Return the rows to report. One that writes nothing matters only if it takes another with it.
    """
    causes = {row: row for row in game.refusals}
    rows_on = cache(lambda target: {row for draft in game.find(target) for row in draft.rows})
    for row, _, _, _, column, near in game.refusals.values():
        (kind, catalogue, *_), width, found = row.target, row.target.named, game.found.get(row)
        wider = [it for draft in found or () for it in draft.rows if not it.target.named > width]
        for cell in (near if column == kind else [row.target.cell]) if found == [] else ():
            # It may be a misspelt exception.
            meant = Target(kind, ALL if column == "catalogue" else catalogue, **{kind: cell})
            wider += (it for it in rows_on(meant) if it.target.named < width)
        causes |= {it: row for it in wider if it not in causes}
    waiting = list(game.unit_rows.values())
    while falling := [rows for rows in waiting if not causes.keys().isdisjoint(rows)]:
        waiting = [rows for rows in waiting if causes.keys().isdisjoint(rows)]
        for rows in falling:
            cause = next(causes[row] for row in rows if row in causes)
            causes |= {row: cause for row in rows if row not in causes}
    for row, found in game.found.items():
        if found and all(draft.maker in causes for draft in found):
            causes.setdefault(row, causes[found[0].maker or row])
    for row, cause in causes.items():
        game.refuse([row], Cause.FOLLOWS, f"This depends on {cause.label_from(row)}.", cause)
    return {it for row, cause in causes.items() if not row.is_idle for it in (row, cause)}
