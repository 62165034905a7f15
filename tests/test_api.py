import pickle
import re
from pathlib import Path
from types import MappingProxyType

import pytest

import muster
from muster import Selector, Violation
from tests.support import ROOT
from tests.support.samples import ARMY_POINTS, REEVE, army, army_with, edited, game, text


def test_text_bytes_and_dicts_read_alike():
    sources = text(game()), text(game()).encode(), game(), MappingProxyType(game())
    assert len({muster.read_catalogue(source) for source in sources}) == 1


def test_spelled_out_defaults_are_the_same_content():
    spelled = edited(
        game(), '"points": 120', '"points": 120, "max_models": null, "option_groups": {}'
    )
    assert muster.read_catalogue(spelled) == muster.read_catalogue(game(min_detachments=1))
    assert muster.to_dict(muster.read_catalogue(spelled)) == game()


def test_a_refusal_carries_every_problem_with_its_place():
    source = (
        '{"id": "a", "name": "",\n "catalogue": "m", "catalogue_version": "1", "points_limit": 0}'
    )
    with pytest.raises(muster.InvalidList) as refusal:
        muster.read_list(source)
    found = [(problem.rule, problem.path, problem.line) for problem in refusal.value.problems]
    assert found == [("bad-name", ("name",), 1), ("out-of-range", ("points_limit",), 2)]
    assert "out-of-range" in str(refusal.value)
    assert pickle.loads(pickle.dumps(refusal.value)).problems == refusal.value.problems


def test_a_dict_gets_paths_and_no_positions():
    data = game()
    data["units"][1]["points"] = True
    with pytest.raises(muster.InvalidCatalogue) as refusal:
        muster.read_catalogue(data)
    [problem] = refusal.value.problems
    assert (problem.path, problem.line) == (("units", 1, "points"), None)


def circular():
    data = game()
    data["units"].append(data)
    return data


@pytest.mark.parametrize(
    "source",
    [
        None,
        [],
        {1: {2}},
        circular(),
        game(name=float("nan")),
        game(name="\ud800"),
        game(max_detachments=10**5000),
        b"\xef\xbb\xbf" + text(game()).encode(),
        text(army()),
    ],
    ids=range(9),
)
def test_nothing_else_is_ever_raised(source):
    with pytest.raises(muster.InvalidCatalogue):
        muster.read_catalogue(source)


def test_the_size_limit_counts_bytes():
    content = text(game(name="é"))
    padded = content + " " * (4 * 1024 * 1024 - len(content.encode()))
    assert muster.read_catalogue(padded).name == "é"
    for source in padded + " ", padded.encode() + b" ":
        with pytest.raises(muster.InvalidCatalogue, match="too-large"):
            muster.read_catalogue(source)


def test_costing_by_selector():
    costing = muster.cost(muster.read_list(army()), muster.read_catalogue(game()))
    assert (costing.total, costing.detachments, costing.units) == (ARMY_POINTS, [132], [[60, 72]])
    assert costing.count(Selector.category("leader")) == 1
    assert costing.points(Selector.unit("scouts")) == 72
    assert costing.count(Selector.unit("nobody")) == 0


def test_own_constraints_run_after_the_catalogues():
    class NoTroops:
        def check(self, army, catalogue, costing):
            yield Violation(
                "constraint", "No troops.", {"count": costing.count(Selector.category("troops"))}
            )

    found = muster.validate(
        muster.read_list(army(points_limit=200)), muster.read_catalogue(game()), [NoTroops()]
    )
    assert [violation.values for violation in found] == [
        {"category": "hero", "points": 60, "limit": 200, "max_percent": 25},
        {"count": 1},
    ]


def test_the_manuals_examples_print_what_they_say(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    code = "".join(re.findall(r"```python\n(.*?)```", Path("docs/api.md").read_text("utf-8"), re.S))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"\)  # (.*)", code)


@pytest.mark.parametrize(("models", "is_legal"), [(4, False), (5, True), (10, True), (11, False)])
def test_both_ends_of_a_size_range_count(models, is_legal):
    fielded = muster.read_list(army_with(f'{REEVE}, {{"unit": "scouts", "models": {models}}}'))
    found = muster.validate(fielded, muster.read_catalogue(game()))
    assert [violation.rule for violation in found] == ([] if is_legal else ["models"])
