"""From a fault to what its fixes may look at."""

from collections.abc import Callable, Iterable

from muster.model.catalogue import Catalogue
from muster.reading.reading import Reading
from muster.rules.fault import Fault
from muster.rules.fix import Earlier, Site
from muster.rules.lookup import Lookup
from muster.syntax.cursor import cursor_at


def site_of(
    reading: Reading,
    fault: Fault,
    lookup: Lookup | None = None,
    catalogues: Callable[[], Iterable[Catalogue]] = tuple,
    earlier: Earlier = lambda: None,
) -> Site:
    assert reading.model is not None
    path, container = fault.path or (), (fault.path or ())[:-1]
    if fault.path is None and (cursor := cursor_at(reading.root, fault.start, True)):
        path, container = cursor.path if cursor.token is None else cursor.full_path, cursor.path
    marked = reading.text.content[fault.start : fault.end] if fault.written else None
    return Site(path, container, marked, reading.model, lookup, catalogues, earlier)
