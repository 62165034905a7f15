"""Checking submitted lists against catalogues that lie elsewhere."""

import pytest

from tests.support.repository import write
from tests.support.samples import army, game, repriced


@pytest.fixture
def at_event(tmp_path, check):
    data = tmp_path / "catalogues"
    write(data / "muster.toml", "")
    write(data / "armies/marsh/catalogue.json", repriced(55, version="2.0"))
    write(data / "armies/marsh/2025/catalogue.json", repriced(52, version="1.5"))
    write(data / "fen.json", game(code="fen"))
    write(data / "archive/marsh.json", game())
    write(data / "archive/moor.json", game(code="moor"))
    write(tmp_path / "entries/new.json", army(catalogue_version="2.0"))
    write(tmp_path / "entries/old.json", army())
    write(tmp_path / "entries/fen.json", army(catalogue="fen"))
    return lambda *arguments: check(*arguments, cwd=tmp_path / "entries")


def test_named_catalogues_serve_lists_whose_project_has_none(at_event, tmp_path):
    assert set(map(tuple, at_event().rules.values())) == {("unknown-catalogue",)}
    run = at_event(".", "../catalogues")
    assert (run.rules, run.files["new.json"]["points"]) == ({}, 137)
    write(tmp_path / "entries/own.json", repriced(60, code="fen"))
    assert at_event(".", "../catalogues").files["fen.json"]["points"] == 142


def test_a_folder_of_catalogues_gives_no_archived_copy(at_event, tmp_path):
    write(tmp_path / "entries/moor.json", army(catalogue="moor"))
    write(tmp_path / "entries/own.json", repriced(60, code="fen"))
    run = at_event("--catalogue", "../catalogues")
    assert run.rules == {"moor.json": ["unknown-catalogue"], "old.json": ["catalogue-version"]}
    assert [run.files[name]["points"] for name in ("new.json", "fen.json")] == [137, 132]


def test_several_files_are_taken_by_code_and_one_serves_all(at_event):
    fen, marsh = (
        "--catalogue=../catalogues/fen.json",
        "--catalogue=../catalogues/archive/marsh.json",
    )
    assert at_event(fen, marsh).rules == {"new.json": ["catalogue-version"]}
    assert at_event(fen).rules == {"new.json": ["catalogue"], "old.json": ["catalogue"]}
    assert at_event("--catalogue=../catalogues", marsh).rules == {"new.json": ["catalogue-version"]}


def test_two_current_catalogues_of_one_code_are_ambiguous(at_event, tmp_path):
    write(tmp_path / "catalogues/fen-2.json", repriced(1, code="fen", version="3"))
    assert at_event("fen.json", "--catalogue=../catalogues").rules == {
        "fen.json": ["ambiguous-catalogue"]
    }


def test_a_folder_with_no_catalogue_is_refused(at_event):
    assert at_event("--catalogue=.").status == 2


@pytest.mark.parametrize(
    ("limit", "rules"), [(240, []), (239, ["constraint"]), (131, ["points-limit", "constraint"])]
)
def test_a_limit_overrides_the_lists_own_shares_included(tmp_path, check, limit, rules):
    write(tmp_path / "game.json", game())
    write(tmp_path / "a.json", army(points_limit=5000))
    write(tmp_path / "b.json", army(points_limit=1))
    assert check("--limit", limit).rules == ({"a.json": rules, "b.json": rules} if rules else {})
