"""Titles and subheadings, which may say that the rows below are for one catalogue only."""

import re
from itertools import groupby

from msgspec.structs import replace

from muster.tables.cells import fold_name
from muster.tables.game import Game
from muster.tables.statements import Statement
from muster.wording import listing, quote


def under_titles(game: Game, rows: list[Statement]) -> list[Statement]:
    """Return the other rows, each with the army that it stands under.

    Where some titles name catalogues, any other may be that of an army which the project lacks.
    """

    def army_in(text: str) -> str:
        found = {it.item.name for it in game.catalogues if _spaced(it.item.name) in _spaced(text)}
        longest = max(found, key=len, default="")
        return longest if all(_spaced(name) in _spaced(longest) for name in found) else ""

    texts = {row: " ".join(row.cells.values()) for row in rows if row.target.kind == "title"}
    armies = {it: army_in(it.title) for it in {row.sheet for row in rows} if it.title}
    are_armies = any(map(army_in, texts.values())) or not game.catalogues
    are_tabs_armies = any(army for sheet, army in armies.items() if sheet.tab)
    units = (unit.item for catalogue in game.catalogues for unit in catalogue.parts if texts)
    categories, others = {_spaced(it) for unit in units for it in unit.categories}, []
    for sheet, own in groupby(rows, lambda row: row.sheet):
        title = armies.get(sheet) or sheet.tab * are_tabs_armies
        for row in own:
            is_above = row.line.number < sheet.first_row
            if is_above and not (row.target.kind and game.find(row.target)):
                texts[row] = " ".join(row.cells.values())
            elif row not in texts:
                others.append(replace(row, title=title) if title else row)
            elif are_armies and _spaced(texts[row]) not in categories:
                title = army_in(texts[row]) or texts[row]
    if passed := dict.fromkeys(map(quote, texts.values())):
        game.notes.append(f"Passed over as titles: {listing(passed, most=20)}.")
    return others


def _spaced(text: str) -> str:
    return " ".join(["", *map(fold_name, re.findall(r"[^\W_]+", text)), ""])
