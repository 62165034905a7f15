"""What a row that matches nothing means for `apply`: a title, or a slip that spoils other rows."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, product
from operator import attrgetter

from muster.tables.cells import fold_name
from muster.tables.refusals import Refusal, held_back
from muster.tables.rows import Row
from muster.tables.unmatched import Miss


def put_under_titles(
    rows: Iterable[Row], titles: Collection[Row], catalogues: Callable[[], set[tuple[str, str]]]
) -> None:
    """Give each row its heading. A catalogue that a title names is "the same as above"."""
    named_in = cache(lambda title: title and _catalogue_in(title, catalogues()))
    for sheet, its_rows in groupby(rows, attrgetter("sheet")):
        heading, catalogue = sheet.worksheet.title, None
        for row in its_rows:
            if row in titles:
                heading, catalogue = row.text, named_in(row.text) or catalogue
            elif "catalogue" not in row.cells:
                row.heading = heading
                if catalogue := catalogue or named_in(sheet.title):
                    row.above = {"catalogue": catalogue} | row.above


def _catalogue_in(title: str, catalogues: Iterable[tuple[str, str]]) -> str | None:
    """Return the name of the one catalogue that is among a title's words."""
    found = [(code, name) for code, name in sorted(catalogues) if _spaced(name) in _spaced(title)]
    code, longest = max(found, key=lambda pair: len(pair[1]), default=("", ""))
    is_alone = all(other == code or _spaced(name) in _spaced(longest) for other, name in found)
    return longest if is_alone else None


def _spaced(text: str) -> str:
    return " ".join(["", *map(fold_name, re.findall(r"[^\W_]+", text)), ""])


def overreaching(rows: Sequence[Row], misses: dict[Row, Miss]) -> Iterator[Refusal]:
    """Refuse the rows that a misspelt one may have been an exception to."""
    by_target: dict[tuple[str, ...], list[Row]] = {}
    for row in rows if misses else ():
        for target in row.targets:
            by_target.setdefault(tuple(map(fold_name, target)), []).append(row)
    for row, miss in misses.items():
        for kind, *cells in row.targets:
            choices = ([fold_name(cell), ""] if cell else [""] for cell in cells)
            _own, *broader = product([kind], *choices)
            for other in (other for key in broader for other in by_target.get(key, ())):
                differs = any(row.values.get(key, it) != it for key, it in other.values.items())
                if differs and miss.near(row):
                    yield held_back(other, row)


def may_retire_another(row: Row, miss: Miss, in_table: set[str]) -> bool:
    """Whether a row nearly names something that isn't among the table's folded cells."""
    cell = row.cells.get(miss.column, "")
    shortened = miss.words.shortened_to(cell) if miss.column == "unit" else []
    return not in_table.issuperset(map(fold_name, miss.words.misspelt_as(cell) + shortened))
