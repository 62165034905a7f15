"""Starting a catalogue for each one that a new unit names and the project lacks."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from muster.model.catalogue import Catalogue, DetachmentType, Slot
from muster.model.fields import NAME
from muster.project.paths import shown
from muster.rules.codes import valid_spelling
from muster.tables.adding import free_code, near_spelling, target_to_add
from muster.tables.cells import fold_name
from muster.tables.columns import NEW
from muster.tables.naming import code_for, names_of
from muster.tables.refusals import Cause, Refusal
from muster.tables.rows import Row
from muster.tables.unmatched import Words, slips_among
from muster.wording import quote

FIRST_VERSION = "1"


class NewCatalogues:
    def __init__(
        self, rows: Iterable[Row], known: set[tuple[str, str]], codes: set[str], folder: str
    ) -> None:
        """`rows` ask for units. `known` has the codes and names of the current catalogues."""
        self.by_path: dict[str, Catalogue] = {}
        """They have no units yet."""
        self.codes = set(codes)
        """The codes that are taken, by old catalogues or new."""
        self.refusals: list[Refusal] = []
        self._known = Words(known)
        by_cell: dict[str, list[Row]] = {}
        for row in rows:
            by_cell.setdefault(target_to_add(row).catalogue, []).append(row)
        # Several sheets or subheadings could each be a catalogue, so those rows must name theirs.
        if not known and list(by_cell) == [""] and len({row.heading for row in by_cell[""]}) == 1:
            table = os.path.basename(by_cell[""][0].file.path)
            by_cell = {os.path.splitext(table)[0]: by_cell[""]}
        started = {""}
        self._slips = dict(slips_among(cell for cell in by_cell if cell not in self._known))
        for cell, its_rows in by_cell.items():
            if cell not in self._known and fold_name(cell) not in started:
                name = valid_spelling(NAME, cell) or "New catalogue"
                code = free_code(code_for(name, "catalogue"), self.codes)
                path = os.path.join(folder, f"{code}.json")
                if refusals := self._refused(cell, its_rows, path):
                    self.refusals += refusals
                else:
                    self.by_path[path] = Catalogue(code, name, FIRST_VERSION, (), ())
                    self.codes.add(code)
                    started.update(names_of(self.by_path[path]))

    def _refused(self, cell: str, rows: list[Row], path: str) -> list[Refusal]:
        # A slip is doubted even in a row that says "new", which may be meant only for its unit.
        if misspelt := self._known.misspelt_as(cell):
            reason = (
                f"{quote(cell)} could be a new catalogue, or stand for {quote(misspelt[0])}. "
                "Correct it, or start the new one under a name that differs more."
            )
            return [Refusal(row, Cause.UNCLEAR, reason) for row in rows]
        reworded = self._known.shortened_to(cell) or self._known.lengthened_to(cell)
        near = reworded[0] if reworded else self._slips.get(cell)
        if near and all(row.status != NEW for row in rows):
            return near_spelling(rows, cell, near, "catalogue")
        if os.path.lexists(path):
            reason = f"The new catalogue would replace {shown(path)}. Move that file away."
            return [Refusal(row, Cause.ILLEGAL, reason) for row in rows]
        return []


def with_open_detachment(catalogue: Catalogue) -> Catalogue:
    """Give a new catalogue one detachment type, with room for any number of each of its units."""
    firsts = dict.fromkeys(unit.categories[0] for unit in catalogue.units if unit.categories)
    main = DetachmentType("main", "Main detachment", tuple(map(Slot, firsts)))
    return replace(catalogue, detachment_types=(main,))
