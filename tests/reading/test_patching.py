"""Path edits give the data that was asked for, in any layout, and touch nothing else."""

import json
import random

import pytest

from muster.reading.document import Document
from muster.reading.patching import text_edits
from muster.rules.fix import Append, Insert, Remove, RenameKey, Set
from muster.syntax.text import apply_edits
from tests.support import workloads
from tests.support.samples import army_with

LAYOUTS = [
    workloads.one_line,
    json.dumps,
    workloads.indented,
    lambda data: json.dumps(data, indent="\t").replace("\n", "\r\n"),
]


def patched(content, edits):
    return apply_edits(content, text_edits(Document(content).reading, edits))


def random_edits(data, rng):
    """Changes the data, and gives the edits that do the same."""
    index = rng.randrange(len(data["units"]))
    group, path = data["units"][index]["option_groups"][0], ("units", index, "option_groups", 0)
    edits, options = [], []
    for position, option in enumerate(group["options"]):
        at = (*path, "options", position)
        if rng.random() < 0.3:
            options.append({"code": f"new-{position}", "name": "New"})
            edits.append(Insert(at, dict(options[-1])))
        if rng.random() < 0.4:
            edits.append(Remove(at))
            continue
        options.append(option)
        for key in "points", "per_model":
            if key in option and rng.random() < 0.3:
                del option[key]
                edits.append(Remove((*at, key)))
        if rng.random() < 0.3:
            option["name"] = "Other"
            edits.append(Set((*at, "name"), "Other"))
        if "per_model" not in option and rng.random() < 0.3:
            option["max"] = 2
            edits.append(Set((*at, "max"), 2))
    if not options or rng.random() < 0.3:
        options.append({"code": "last", "name": "Last"})
        edits.append(Append((*path, "options"), dict(options[-1])))
    group["options"] = options
    return edits


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_mixture_of_edits_keeps_the_layout(layout):
    rng = random.Random(0)
    for seed in range(150):
        data = json.loads(json.dumps(workloads.catalogue(3, seed)))
        before = layout(data)
        edits = random_edits(data, rng)
        assert patched(before, edits) == layout(data), edits


@pytest.mark.parametrize("written", ["", ', "options": null', ', "options": []', ', "options": {}'])
def test_options_are_set_however_their_absence_is_written(written):
    path = ("detachments", 0, "units", 0, "options")
    edits = [Set((*path, "bow"), 1), Set((*path, "staff"), 2)]
    assert patched(army_with(f'{{"unit": "reeve"{written}}}'), edits) == army_with(
        '{"unit": "reeve", "options": {"bow": 1, "staff": 2}}'
    )


def test_arrays_and_objects_that_stand_for_each_other():
    path = ("detachments", 0, "units")
    as_array = army_with('{"unit": "a", "options": [1, 2]}')
    edits = [RenameKey((*path, 0, "options", "0"), "bow"), Remove((*path, 0, "options", "1"))]
    assert patched(as_array, edits) == army_with('{"unit": "a", "options": {"bow": 1}}')
    as_object = army_with("@").replace("[@]", '{"0": {"unit": "a"}, "1": {"unit": "b"}}')
    for edit, codes in (Remove((*path, 0)), "b"), (Append(path, {"unit": "c"}), "abc"):
        reading = Document(patched(as_object, [edit])).reading
        assert "".join(selection.unit for selection in reading.model.detachments[0].units) == codes
