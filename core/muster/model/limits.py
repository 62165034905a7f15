"""The engine's limits on any list, taken from the model that states them."""

from muster.model.schema import ARMY_LIST, Counts, Integer, ListOf, spec_at


def _most(*path: str | int) -> int:
    spec = spec_at(ARMY_LIST, path)
    assert isinstance(spec, Integer | ListOf | Counts)
    return spec.high if isinstance(spec, Integer) else spec.most


HIGHEST_LIMIT = _most("points_limit")
MOST_DETACHMENTS = _most("detachments")
MOST_SELECTIONS = _most("detachments", 0, "units")
MOST_OPTION_ENTRIES = _most("detachments", 0, "units", 0, "options")
