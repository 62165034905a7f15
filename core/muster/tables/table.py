"""A table's file as statements, and the catalogues that they are resolved against."""

from collections.abc import Iterable, Sequence

from muster.model.catalogue import Catalogue
from muster.project.linking import Linker, is_archived
from muster.project.source import Source
from muster.rules.diagnostics import Note
from muster.tables.drafts import Known
from muster.tables.files import TableFile, UnreadableTable
from muster.tables.price_list import PriceList, entries_in
from muster.tables.rows import read_rows
from muster.tables.statements import Statement, parse


class Table(TableFile):
    """Raises `UnreadableTable`."""

    def __init__(self, path: str, content: str | None = None) -> None:
        super().__init__(path, content)
        self._lines = list(entries_in(self.text.content)) if self.is_price_list else []
        if self.is_price_list and not any(line.price for line in self._lines):
            raise UnreadableTable(self, 'Found no price, such as "Bosun ...... 30 pts".')
        rows, notes = ([], []) if self.is_price_list else read_rows(self)
        self._read = parse(rows), notes

    def read(self, known: Sequence[Known]) -> tuple[list[Statement], list[Note]]:
        """Return its statements, and a note on each part that was passed over."""
        if not self.is_price_list:
            return self._read
        rows, notes = PriceList(self._lines, [it.model for it in known]).read(self)
        return parse(rows), notes


def known(sources: Iterable[Source]) -> list[Known]:
    read = ((it.path, it.reading.model, it.reading.loads) for it in sources)
    return [Known(path, it, loads) for path, it, loads in read if isinstance(it, Catalogue)]


def current(linker: Linker) -> list[Source]:
    """Return the catalogues that a project's tables are about."""
    return [source for source in linker.own_catalogues() if not is_archived(linker, source)]
