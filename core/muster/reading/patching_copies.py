"""Text edits for thousands of values, most of which stand in copies of a few groups."""

from collections.abc import Iterable

from muster.reading.document import Reading
from muster.reading.patching import text_edits
from muster.rules.fix import Set
from muster.syntax.text import Edit
from muster.syntax.tree import Path

_GROUP_DEPTH = 4


def text_edits_in_copies(reading: Reading, edits: Iterable[Set]) -> list[Edit]:
    """As `text_edits` gives, but groups with the same text and edits are only parsed once."""
    by_group: dict[Path, list[Set]] = {}
    outside = []
    for edit in edits:
        if len(edit.path) > _GROUP_DEPTH:
            by_group.setdefault(edit.path[:_GROUP_DEPTH], []).append(edit)
        else:
            outside.append(edit)
    found = text_edits(reading, outside)
    done: dict[object, tuple[int, list[Edit]]] = {}
    for path, inside in by_group.items():
        start, end, _ = reading.locator.place(path, "whole")
        changes = [(edit.path[_GROUP_DEPTH:], edit.value) for edit in inside]
        key = (reading.text.content[start:end], *changes)
        if key not in done:
            done[key] = start, text_edits(reading, inside)
        first_start, first_edits = done[key]
        shift = start - first_start
        found += (Edit(one.start + shift, one.end + shift, one.text) for one in first_edits)
    return sorted(found, key=lambda edit: edit[:2])
