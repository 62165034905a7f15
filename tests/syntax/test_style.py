"""New text is laid out as the rest of its file is."""

import json
import re

import pytest

from muster.reading.document import Document
from muster.reading.patching import text_edits
from muster.rules.fix import Append, Set
from muster.syntax.text import apply_edits
from tests.support.samples import game


def joined(pattern, text):
    """Put each match on one line."""
    return re.sub(pattern, lambda found: json.dumps(json.loads(found[0])), text)


def formatted(data):
    return json.dumps(data, indent=2)


def with_short_arrays(data):
    return joined(r'\[\s*"[^]]*\]', formatted(data))


def by_hand(data):
    return joined(r"\{[^][{}]*\}", with_short_arrays(data))


def with_tabs(data):
    return by_hand(data).replace("  ", "\t").replace("\n", "\r\n")


OPTIONS = [{"code": "net", "name": "Net"}, {"code": "gaff", "name": "Gaff", "points": 2}]
GROUP = {"code": "gear", "name": "Gear", "options": OPTIONS}
UNIT = {"code": "eels", "name": "Eels", "categories": ["troops", "fish"], "option_groups": [GROUP]}


@pytest.mark.parametrize("layout", [json.dumps, formatted, with_short_arrays, by_hand, with_tabs])
@pytest.mark.parametrize(
    ("edit", "was"),
    [
        (Append(("units",), UNIT), ...),
        (Append(("units", 0, "option_groups"), GROUP), ...),
        (Append(("units", 2, "option_groups"), GROUP), "absent"),
        (Append(("units", 2, "option_groups"), GROUP), []),
        (Append(("units", 2, "option_groups"), GROUP), None),
        (Set(("units", 0, "option_groups", 0, "options"), OPTIONS), ...),
        (Set(("units", 1, "categories"), ["a", "b"]), ...),
        (Set(("units", 1, "categories"), ["a", "b"]), "absent"),
        (Set(("units", 1, "categories"), ["a", "b"]), []),
    ],
)
def test_new_text_is_what_the_files_author_would_have_written(layout, edit, was):
    data = holder = game()
    *steps, key = edit.path
    for step in steps:
        holder = holder[step]
    if was is not ...:
        holder[key] = was
    after = json.loads(json.dumps(data))
    if was == "absent":
        del holder[key]
    before, holder = layout(data), after
    for step in steps:
        holder = holder[step]
    if isinstance(edit, Append):
        holder[key] = [*(holder[key] if was is ... else []), edit.value]
    else:
        holder[key] = edit.value
    assert apply_edits(before, text_edits(Document(before).reading, [edit])) == layout(after)


def test_a_file_with_a_unit_on_each_line_keeps_to_that():
    def layout(units):
        lines = ",\n".join(f"    {json.dumps(unit)}" for unit in units)
        return formatted(game(units=["@"])).replace('    "@"', lines)

    units = game()["units"][:2]
    edits = text_edits(Document(layout(units)).reading, [Append(("units",), UNIT)])
    assert apply_edits(layout(units), edits) == layout([*units, UNIT])
