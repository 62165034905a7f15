"""Which catalogue, unit, group or option a cell stands for."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from zlib import crc32

from muster.model.catalogue import Catalogue, Group, Option, Unit
from muster.model.fields import CODE
from muster.model.steps import is_step, plain_code, plain_name
from muster.rules.codes import valid_spelling
from muster.rules.lookup import distinct_groups
from muster.tables.cells import fold_name
from muster.tables.rows import Row

Named = Catalogue | Unit | Group | Option


@lru_cache(maxsize=4096)
def code_for(cell: str, kind: str) -> str:
    """Make a code from a name. One in another script gets a number that is always the same."""
    plain = " ".join(map(fold_name, cell.split()))
    code = valid_spelling(CODE, plain[: CODE.longest])
    if code and (plain.isascii() or re.search("[a-z]", code)):
        return code
    return f"{kind}-{crc32(plain.encode()) % 1_000_000}"


def names_of(item: Named) -> list[str]:
    """Return the folded names that an item goes by. A step also has its unit's plain name."""
    if isinstance(item, Catalogue):  # Its name is often a long title, and its code the short one.
        return [fold_name(item.name), item.code]
    if isinstance(item, Unit) and is_step(item):
        return [fold_name(item.name), fold_name(plain_name(item))]
    return [fold_name(item.name)]


def stands_for(cell: str, item: Named) -> bool:
    return cell == item.code or fold_name(cell) in names_of(item)


def code_of(item: Named) -> str:
    """Return the item's code, or for a step the code that all the steps start with."""
    return plain_code(item) if isinstance(item, Unit) else item.code


def items_in(catalogue: Catalogue, column: str) -> Iterable[Named]:
    """Return all that a cell of the column could stand for, with some repeats."""
    if column in ("catalogue", "unit"):
        return catalogue.units if column == "unit" else [catalogue]
    groups = distinct_groups(catalogue.units)
    return groups if column == "group" else chain.from_iterable(group.options for group in groups)


class Cells:
    """The cells of one column, by the codes and names that they stand for.

    Some have a second meaning, for a catalogue in which the first finds nothing. A cell that looks
    like a code may be a name, or the code that a unit's steps start with. A name that the table
    changes may have been changed already.
    """

    def __init__(self, cells: Iterable[str], renames: Iterable[tuple[str, str, Row]] = ()) -> None:
        self._codes: set[str] = set()
        self._names: dict[str, list[str]] = {}
        self._second_meanings: dict[str, list[tuple[str, Row | None]]] = {}
        """The cells for each word, each with the row that renames it, if that is why."""
        for cell in sorted(set(cells) - {""}):
            if CODE.matches(cell):
                self._codes.add(cell)
                self._second_meanings.setdefault(fold_name(cell), []).append((cell, None))
            else:
                self._names.setdefault(fold_name(cell), []).append(cell)
        for old, new, row in renames:
            if old and old not in self._codes:
                self._second_meanings.setdefault(fold_name(new), []).append((old, row))
        self._words = self._names.keys() | self._second_meanings.keys()
        self.fell_back: set[str] = set()
        """The cells that have matched by their second meaning."""
        self.settled: set[str] = set()
        """The cells whose first meaning is known to match, and which so have no second."""

    def first_naming(self, item: Named) -> list[str]:
        names = dict.fromkeys(names_of(item))
        by_name = [cell for name in names for cell in self._names.get(name, ())]
        return [item.code, *by_name] if item.code in self._codes else by_name

    def naming(self, item: Named) -> list[str]:
        """Return the cells that stand for an item, after the empty one, which stands for any."""
        words = names_of(item)
        if len(words) == 1 and words[0] not in self._words and item.code not in self._codes:
            return [""]
        found = ["", *self.first_naming(item)]
        if len(words) > 1 and isinstance(item, Unit):
            words.append(plain_code(item))
        for word in words:
            for cell, row in self._second_meanings.get(word, ()):
                is_free = cell not in found and cell not in self.settled
                if is_free and (row is None or _was_renamed(item, cell, row)):
                    found.append(cell)
                    self.fell_back.add(cell)
        return found


def _was_renamed(item: Named, old_name: str, row: Row) -> bool:
    """Whether an item with a row's new name is the one that the row renamed, and not another."""
    return code_of(item) == code_for(old_name, row.targets[0].kind) or all(
        getattr(item, key, value) == value for key, value in row.values.items() if key != "name"
    )
