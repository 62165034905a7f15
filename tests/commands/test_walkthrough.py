"""The sample game and the template do what the walkthrough says of them."""

import shutil
from pathlib import Path

from tests.support.repository import write

WALKTHROUGH = Path(__file__).parents[2] / "vscode-extension/walkthrough"


def test_the_sample_has_a_fault_a_price_change_and_a_bump(muster, check, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # It must work with no git.
    shutil.copytree(WALKTHROUGH / "sample", tmp_path, dirs_exist_ok=True)
    assert check().rules == {"lists/first-frost.json": ["unknown-unit"]}
    misspelt = tmp_path / "lists/first-frost.json"
    write(misspelt, misspelt.read_text().replace("pikmen", "pikemen"))
    assert check().rules == {}
    assert muster("table", "apply", "prices.csv").status == 0
    assert "version-not-bumped" in check().rules["highpass.json"]
    bumped = muster("bump").out
    assert "1.0 → 1.1" in bumped
    assert "moved lists/first-frost.json" in bumped
    assert "left lists/avalanche.json at 1.0: This list costs 265" in bumped


def test_the_template_starts_a_game_that_checks_clean(muster, check):
    assert muster("table", "apply", WALKTHROUGH / "template.csv", "--add").status == 0
    run = check()
    assert (list(run.files), run.rules) == (["my-army.json"], {})
