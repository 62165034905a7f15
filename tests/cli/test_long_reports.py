"""Reports with many faults, and telling identical ones apart."""

import json

import pytest

from tests.support import workloads
from tests.support.repository import write
from tests.support.samples import game


@pytest.fixture
def careless(tmp_path):
    for name in "ab":
        content = workloads.indented(workloads.catalogue(20, code=name))
        content = content.replace('"categories"', '"Categories"').replace('"1.0"', "1")
        write(tmp_path / f"{name}.json", content)


def test_repeats_are_folded_and_counted(careless, muster):
    out = muster("check").out
    assert out.count("error[unknown-key]:") == 1
    assert out.count("The same at a.json:") == 3
    assert "And 36 more in 2 files" in out
    assert "40 error[unknown-key]\n 2 error[wrong-type]\n\nChecked 2 catalogues: 42 errors." in out


def test_concise_has_a_line_for_each(careless, muster):
    run = muster("check", "--format", "concise")
    assert (run.status, len(run.out.splitlines())) == (1, 42)
    assert run.out.startswith('a.json:4:14: error[wrong-type]: "version" must be text')


def fingerprints(muster, form):
    report = json.loads(muster("check", "--format", form).out)
    if form == "gitlab":
        return [entry["fingerprint"] for entry in report]
    return [entry["partialFingerprints"] for entry in report["runs"][0]["results"]]


@pytest.mark.parametrize("form", ["gitlab", "sarif"])
@pytest.mark.parametrize("fault", [{"note": 1}, {"points": -1}, {"min_models": 2, "max_models": 1}])
def test_mending_one_of_two_identical_faults_keeps_the_others_fingerprint(
    tmp_path, muster, form, fault
):
    data = game()
    data["units"][0] |= fault
    data["units"][2] |= fault
    write(tmp_path / "game.json", data)
    _, second = fingerprints(muster, form)
    data["units"][0] = game()["units"][0]
    write(tmp_path / "game.json", data)
    assert fingerprints(muster, form) == [second]


def test_sarif_has_what_code_scanning_requires(careless, muster):
    report = json.loads(muster("check", "--format", "sarif").out)
    assert report["$schema"].endswith("sarif-2.1.0.json")
    assert all(
        rule["fullDescription"]["text"] for rule in report["runs"][0]["tool"]["driver"]["rules"]
    )


def test_a_github_message_says_where_it_is(careless, muster):
    assert '::a.json:4:14: "version" must' in muster("check", "--format", "github").out
