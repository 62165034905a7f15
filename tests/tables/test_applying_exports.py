"""An export applies what was edited in it, and leaves what has changed since."""

import pytest

from tests.support import DATA
from tests.support.repository import write
from tests.support.samples import edited, game, repriced, text
from tests.support.tables import WARDENS, units_in, with_units


@pytest.fixture
def export(muster, tmp_path):
    write(tmp_path / "game.json", text(game()))
    muster("table", "export", "--output", "t.csv")
    return (tmp_path / "t.csv").read_text("utf-8-sig")


def test_only_the_edited_cell_is_applied(applied, export):
    run, after = applied(export.replace("Fen Reeve,60", "Fen Reeve,65"), text(repriced(55)))
    assert (run.status, after) == (0, edited(repriced(55), "60", "65"))
    assert 'changed since the export: "Reed Scouts" now has "points": 55' in run.err


def test_a_cell_that_changed_on_both_sides_is_refused(refused, export):
    table = export.replace("Reed Scouts,50", "Reed Scouts,70")
    refused(table, "55, which is newer than this export", text(repriced(55)))


def test_a_unit_that_has_gone_since_does_not_come_back(applied, export):
    before = text(game(units=game()["units"][1:]))
    run, after = applied(export, before, "--add")
    assert (run.status, after, run.out) == (0, before, "The table has no edits to apply.\n")


def test_a_unit_can_be_retired_in_an_export(applied, export):
    headings, reeve, *rows = export.splitlines()
    run, after = applied("\n".join([f"{headings},status", f"{reeve},retired", *rows]))
    assert run.status == 0 and "reeve" not in units_in(after) and "export again" in run.err


def test_an_export_under_tables_is_applied_whole(applied, export, tmp_path):
    write(tmp_path / "muster.toml", 'tables = ["t.csv"]')
    assert applied(export, text(repriced(55)))[1] == text(game())


def test_an_export_that_was_sorted_without_its_record_replaces_nothing(refused, export):
    headings, *rows = export.splitlines()
    cells, records = zip(*(row.rsplit(",", 1) for row in rows), strict=True)
    table = "\n".join([headings, *map(",".join, zip(cells[1:] + cells[:1], records, strict=True))])
    refused(table, "another row's record", text(repriced(55)))


def test_a_step_whose_range_is_edited_stays_a_step(muster, check, tmp_path):
    file = write(tmp_path / "game.json", with_units(*WARDENS))
    muster("table", "export", "--output", "t.csv")
    table = tmp_path / "t.csv"
    write(table, table.read_text("utf-8-sig").replace(",6,10,", ",6,12,"))
    assert "since the export" not in muster("table", "apply", "t.csv").err
    assert units_in(file.read_text())["wardens-10"].name == "Wardens (12)"
    assert "table-mismatch" not in check("--table", "t.csv").rules.get("game.json", ())


def test_a_bad_cell_in_an_export_is_refused(refused, export):
    refused(export.replace("Fen Reeve,60", "Fen Reeve,6o"), '"points" is "6o"')


@pytest.mark.parametrize("release", ["0.2", "0.3"])
def test_an_export_says_that_it_cannot_start_a_game(muster, tmp_path, export, release):
    (tmp_path / "game.json").unlink()
    table = DATA / "exported.csv" if release == "0.2" else "t.csv"
    run = muster("table", "apply", table, "--add", "--partial")
    assert (run.status, list(tmp_path.glob("*.json"))) == (1, [])
    assert "can't start a catalogue" in run.out
