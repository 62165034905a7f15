"""Tables as a second source of truth, in `muster check`."""

import pytest

from tests.support.repository import write
from tests.support.samples import army, game, text

TABLE = "unit,points,note\nReed Scouts,55,\nMud Ox,10,\nEel Men,5,\n"


@pytest.fixture
def project(tmp_path):
    write(tmp_path / "muster.toml", 'tables = ["points/*.csv"]')
    write(tmp_path / "a.json", army())
    eels = {
        "code": "eels",
        "name": "Eel Men",
        "categories": ["hero", "troops", "monster"],
        "points": 5,
    }
    write(tmp_path / "fen.json", game(code="fen", units=[eels], constraints=[]))
    return write(tmp_path / "game.json", text(game())), write(tmp_path / "points/2027.csv", TABLE)


BOTH = {"game.json": ["table-mismatch"], "points/2027.csv": ["table-unmatched"]}


def test_from_muster_toml(project, check, muster):
    run = check()
    assert (run.rules, run.files["points/2027.csv"]["kind"]) == (BOTH, "table")
    assert run.files["points/2027.csv"]["diagnostics"][0]["line"] == 3
    assert (run.status, check("--strict").status, run.err.count("note")) == (0, 1, 1)
    assert "points/2027.csv:2:1: The table says so in row 2" in muster("check").out
    assert check("game.json").rules == {"game.json": ["table-mismatch"]}
    assert check("points/2027.csv").rules == {"points/2027.csv": ["table-unmatched"]}
    assert check("a.json").rules == {}


def test_from_the_command_line(project, check, tmp_path):
    write(tmp_path / "muster.toml", "")
    assert check().rules == {}
    assert check("--table", "points/2027.csv").rules == BOTH
    assert check("game.json", "--table", "points/*.csv").rules == BOTH
    assert check("--table", "absent.csv").status == 2


def test_a_row_need_only_match_in_one_project(project, check, tmp_path):
    write(tmp_path / "muster.toml", "")
    write(tmp_path / "club/muster.toml", "")
    (tmp_path / "fen.json").rename(tmp_path / "club/fen.json")
    assert check("--table", "points/2027.csv").rules == BOTH


def test_a_pattern_that_matches_nothing_is_refused(project, muster):
    project[1].unlink()
    run = muster("check")
    assert (run.status, '"points/*.csv", which matches no' in run.err) == (2, True)
