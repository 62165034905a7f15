"""The guides to a new season and to starting a game, followed from the top."""

import re
import shlex
import shutil

from muster import read_catalogue
from tests.support import ROOT
from tests.support.repository import write


def follow(guide, folder, muster):
    """Run each command, and put each other block atop the first file named in the text above it."""
    runs = []
    page = (ROOT / "docs" / guide).read_text("utf-8")
    for prose, language, block in re.findall(r"(.*?)```(\w+)\n(.*?)```", page, re.S):
        if language == "sh":
            runs += [muster(*shlex.split(line)[1:]) for line in block.splitlines()]
        else:
            file = folder / re.search(r"`(\w+\.\w+)`", prose)[1]
            write(file, block + (file.read_text("utf-8") if file.exists() else ""))
    return runs


def units_in(file):
    return {unit.name: unit for unit in read_catalogue(file.read_text("utf-8")).units}


def test_a_new_season(muster, tmp_path, repository):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    repository.commit()
    prices, *others = follow("season.md", tmp_path, muster)
    assert prices.status == 1 and "Net Casters" in prices.out and "Left out 1 row" in prices.out
    assert [run.status for run in others] == [0, 0, 0, 0], others
    assert "1 table: no problems" in others[2].out
    units = units_in(tmp_path / "tidewrack.json")
    assert (units["Deckhands"].points, units["Deckhands"].points_per_model) == (55, 5)
    notes = (tmp_path / "notes.md").read_text("utf-8")
    assert "Tar Mortar" not in units
    assert all(name in notes for name in ("Storm glass", "Net Casters", "Tar Mortar"))


def test_starting_a_game(muster, tmp_path):
    assert [run.status for run in follow("starting.md", tmp_path, muster)] == [0, 0]
    clans, guild = (units_in(tmp_path / f"{code}.json") for code in ("hill-clans", "river-guild"))
    assert (clans["Slingers"].points_per_model, clans["Slingers"].max_models) == (5, 20)
    assert [option.points for option in clans["Chieftain"].option_groups[0].options] == [0, 10]
    assert list(guild) == ["Bargemen (5)", "Bargemen (10)"]
