"""Small workbooks and catalogues for the tests of tables."""

import io
import json

import openpyxl

from muster import read_catalogue
from tests.support.samples import game, text


def workbook(*rows, change=lambda book: None):
    book, output = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(output)
    return output.getvalue()


def with_shields(*prices):
    def unit(index, price):
        shield = {"code": "shield", "name": "Shield", "points": price}
        kit = {"code": "kit", "name": "Kit", "options": [shield]}
        return {"code": f"u{index}", "name": f"Unit {index}", "option_groups": [kit]}

    return text(game(units=[unit(*numbered) for numbered in enumerate(prices)], constraints=[]))


def unit(code, name, points, fewest=1, most=1, **keys):
    sizes = {"min_models": fewest, "max_models": most} if most > 1 else {}
    return {"code": code, "name": name, "categories": ["troops"], "points": points} | sizes | keys


def with_units(*units, **changes):
    """The text of the game with these units after its own."""
    return text(game(units=[*game()["units"], *units], **changes))


def units_in(content):
    """A catalogue's units by code, with every default filled in."""
    return {unit.code: unit for unit in read_catalogue(json.loads(content)).units}


def options_of(unit):
    return {option.code: option for group in unit.option_groups for option in group.options}


PIKE = {"code": "arms", "name": "Arms", "options": [{"code": "pike", "name": "Pike", "points": 1}]}
WARDENS = (
    unit("wardens-5", "Wardens (5)", 50, 5, 5, option_groups=[PIKE]),
    unit("wardens-10", "Wardens (10)", 95, 6, 10, option_groups=[PIKE]),
)
