"""Which value each thing gets, where several rows name it: that of the narrowest."""

from collections.abc import Iterable, Sequence

from muster.model.fields import UNREAD_NUMBER, UNREAD_TEXT
from muster.tables.cells import Value, as_seen, fold_name, in_words
from muster.tables.columns import ALL
from muster.tables.damage import damage_to
from muster.tables.drafts import Draft, Given, names_of, stands_for
from muster.tables.game import Game
from muster.tables.refusals import Cause
from muster.tables.statements import Statement
from muster.wording import listing, quote


def differs(now: object, wanted: Value) -> bool:
    """Whether a value is known to be wrong. What is unread may yet be right."""
    if isinstance(now, str):
        return now not in (wanted, UNREAD_TEXT) and as_seen(now) != as_seen(str(wanted))
    return now not in (wanted, UNREAD_NUMBER) and not (type(now) is tuple and UNREAD_TEXT in now)


def decide(game: Game, draft: Draft, keys: Iterable[str]) -> None:
    for key in keys:
        if given := agreed(game, draft, key, narrowest(game, draft.rows, key)):
            draft.values[key] = given


def narrowest(game: Game, rows: Iterable[Statement], key: str) -> list[Statement]:
    """Return the rows that give a key, but for those that a narrower one overrides."""
    giving = [row for row in rows if key in row.values]
    if len(giving) > 1:
        widths = {row.target.named: row for row in giving}
        beaten = {wide: row for wide in widths for narrow, row in widths.items() if narrow > wide}
        for row in giving if key != "status" else ():
            if beaten.get(row.target.named, row).values[key] != row.values[key]:
                game.overridden[row] = beaten[row.target.named]
        giving = [row for row in giving if row.target.named not in beaten]
    game.deciding.update(giving)
    return giving


def agreed(game: Game, draft: Draft, key: str, rows: Sequence[Statement]) -> Given | None:
    """Return what equally narrow rows give, unless they disagree or only hold the value."""
    firsts = {row.values[key]: row for row in reversed(rows)}
    for row in rows if len(firsts) > 1 else ():
        other = next(other for value, other in firsts.items() if value != row.values[key])
        reason = (
            f'"{key}" is {in_words(row.values[key])} here and {in_words(other.values[key])} in '
            f"{other.label_from(row)}, and neither row is narrower. Remove one, or narrow it."
        )
        game.refuse([row], Cause.DISPUTED, reason, other)
    if len(firsts) != 1:
        return None
    row = next((row for row in rows if key not in row.held), rows[0])
    value, item = row.values[key], draft.item
    if (row.exported is not None or key == "name") and not draft.maker:
        now = getattr(item, key, value)
        state = differs(now, value) and f'{quote(item.name)} now has "{key}": {in_words(now)}'
        if state and key in row.held:
            game.moved_on |= {state: None} if row.exported else {}
        elif state and row.exported is not None and not row.had(key, now):
            why = "which is newer than this export" if row.exported else "by another row's record"
            advice = 'To keep it, type it here. To replace it, empty this row\'s "exported" cell.'
            game.refuse([row], Cause.UNCLEAR, f"{state}, {why}. {advice}")
        elif state and key == "name" and (doubt := _doubt_of_name(game, draft, row)):
            reason = f"This would rename {quote(item.name)} to {in_words(value)}. {doubt}"
            game.refuse([row], Cause.UNCLEAR, reason)
    return None if key in row.held else Given(value, row)


def _doubt_of_name(game: Game, draft: Draft, row: Statement) -> str | None:
    item, name = draft.item, str(row.values["name"])
    damage = damage_to(item.name, name) or row.file.doubt_letters(name)
    if damage or fold_name(name) in names_of(item):
        return damage
    if row.status:
        return f'But the row says "{row.status}". Empty "status" or "name", or write a new code.'
    other = game.names.get((draft.kind, fold_name(name)))
    if other and getattr(other.target, draft.kind) != item.code:
        return f"But {other.label_from(row)} goes by that name already. Write a code there."
    parts = (it for part in draft.parts for it in (part, *part.parts) if it.kind == "option")
    if "option" not in row.sheet.positions and any(stands_for(name, it.item) for it in parts):
        return 'But it has an option of that name. Add an "option" column, for that name or empty.'
    return None


def doubt_copies(game: Game, row: Statement) -> None:
    """Refuse a row that would level copies which differ, unless it says `*`."""
    target, copies = row.target, game.found[row]
    if target.kind == "unit" or len(copies) < 2 or (ALL in target and target.unit):
        return
    for key in row.values.keys() - {"status"}:
        own = (it for it in copies if key in it.values and it.values[key].row is row)
        found = {getattr(it.item, key): it for it in own if not (it.maker or is_leaving(it))}
        if len(found.keys() - {UNREAD_NUMBER, UNREAD_TEXT}) > 1:
            units = {now: quote(it.owners("unit")[0].item.name) for now, it in found.items()}
            places = listing((f"{in_words(now)} on {name}" for now, name in units.items()), most=5)
            advice = 'Under "unit", name the one that you mean, or write * to set them all.'
            reason = f'The copies of {quote(target.cell)} differ in "{key}": {places}. {advice}'
            game.refuse([row], Cause.UNCLEAR, reason)


def is_leaving(draft: Draft) -> bool:
    return bool(draft.retirer or (draft.holders and all(map(is_leaving, draft.holders))))
