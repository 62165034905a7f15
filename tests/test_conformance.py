"""Agreement with verdicts recorded from the engine."""

import gzip
import json

import pytest

import muster
from tests.support import DATA, fuzz

with gzip.open(DATA / "verdicts.jsonl.gz") as lines:
    CASES = [json.loads(line) for line in lines]


def attempt(read, error, text):
    try:
        return read(text)
    except error as refusal:
        assert refusal.problems
        return None


def verdict(case, prepare):
    catalogue = attempt(muster.read_catalogue, muster.InvalidCatalogue, prepare(case["catalogue"]))
    result = {"catalogue_ok": catalogue is not None}
    if "list" in case:
        army = attempt(muster.read_list, muster.InvalidList, prepare(case["list"]))
        result["list_ok"] = army is not None
        if catalogue and army:
            violations = muster.validate(army, catalogue)
            result["violations"] = [{"rule": v.rule, "values": v.values} for v in violations]
            costing = muster.cost(army, catalogue)
            result["points"] = {
                "total": costing.total,
                "detachments": costing.detachments,
                "units": costing.units,
            }
    return result


def with_a_shadowed_key(text):
    """The engine ignores the earlier value, while Muster leaves its fast path."""
    return text.replace("{", '{"name": [1], ', 1) if text.startswith('{"') else text


@pytest.mark.parametrize("prepare", [str, str.encode, with_a_shadowed_key])
def test_every_recorded_verdict(prepare):
    assert len(CASES) == 2400
    for case in CASES:
        expected = {key: case[key] for key in case.keys() - {"id", "catalogue", "list"}}
        assert verdict(case, prepare) == expected, case["id"]


def test_the_verdicts_stand_when_the_reader_stops_early():
    with fuzz.impatience(effort=3, faults=1):
        test_every_recorded_verdict(with_a_shadowed_key)


def test_what_is_written_reads_back_equal():
    for case in CASES:
        if "points" in case:
            catalogue, army = (
                muster.read_catalogue(case["catalogue"]),
                muster.read_list(case["list"]),
            )
            assert muster.read_catalogue(muster.to_json(catalogue)) == catalogue
            assert muster.read_list(muster.to_dict(army)) == army
