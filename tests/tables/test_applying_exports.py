"""An export applies what was edited in it, and leaves what has changed since."""

import pytest

from tests.support.repository import write
from tests.support.samples import edited, game, repriced, text
from tests.support.tables import units_in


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
    assert run.status == 0 and "reeve" not in units_in(after)


def test_an_export_under_tables_is_applied_whole(applied, export, tmp_path):
    write(tmp_path / "muster.toml", 'tables = ["t.csv"]')
    assert applied(export, text(repriced(55)))[1] == text(game())
