"""Small workbooks and catalogues for the tests of tables."""

import io

import openpyxl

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

    return text(game(units=[unit(*one) for one in enumerate(prices)], constraints=[]))
