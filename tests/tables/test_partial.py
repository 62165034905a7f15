"""`--partial` applies the rows that are clear, and no guess for the others."""

import csv

import pytest

from tests.support.repository import write
from tests.support.samples import game, repriced, text
from tests.support.tables import units_in, with_shields


@pytest.mark.parametrize("bad", ["Ghost,1,", "reeve,+1,", "reeve,1,0"])
def test_the_clear_rows_are_applied_and_the_others_named(applied, bad):
    run, after = applied(f"unit,points,max_models\nscouts,70,\n{bad}", None, "--partial")
    assert (run.status, after) == (1, text(repriced(70)))
    assert "t.csv, row " in run.out and "Changed 1 value in 1 file. Left out 1 row." in run.out


def test_with_nothing_left_out_it_succeeds(applied):
    assert applied("unit,points\nscouts,70", None, "--partial")[0].status == 0


def test_a_row_that_the_engine_would_refuse_spares_the_rest_of_its_file(applied):
    _, after = applied("unit,points,min_models\nreeve,61,\nscouts,1,11", None, "--partial")
    assert [unit.points for unit in units_in(after).values()] == [61, 50, 120]


def test_a_broader_row_does_not_fill_in_for_one_that_is_left_out(applied):
    table = "unit,option,points\n*,Shield,3\nu1,Shield,+1"
    assert applied(table, with_shields(1, 2), "--partial")[1] == with_shields(1, 2)


def test_a_units_sizes_stand_or_fall_together(applied):
    table = "unit,models,points\nscouts,5,60\nscouts,10,1.5"
    assert applied(table, None, "--partial")[1] == text(game())


def test_nothing_is_added_without_one_of_its_rows(applied):
    table = "unit,group,option,points,categories\nHeron,,,,monster\nHeron,,,?,\nHeron,Beak,Peck,1,"
    run, after = applied(table, None, "--partial", "--add")
    assert after == text(game()) and "3 rows can't be applied" in run.out


def test_it_is_offered_only_if_there_are_other_rows(applied):
    assert "--partial" not in applied("unit,points\nGhost,1")[0].out


def test_causes_come_first_and_the_rows_that_follow_are_counted(applied):
    options = [f"Unit {n},Kit,Item {k},1," for n in range(12) for k in range(5)]
    units = [f"Unit {n},,,9,{'?' if n else 'troops'}" for n in range(12)]
    run, after = applied(
        "\n".join(["unit,group,option,points,categories", *options, *units]), None, "--add"
    )
    assert after == text(game()) and run.out.splitlines()[:3] == [
        "11 rows with a value that can't be used:",
        '  t.csv, rows 63 to 73: "categories" is "?", which is no category\'s name.',
        "55 more rows can't be applied without those.",
    ]


@pytest.mark.parametrize("row", ["marsh,Uint 1,Shield", "marsh,u1,Sheild", "mrash,u1,Shield"])
def test_a_broader_row_does_not_fill_in_for_a_misspelt_one(refused, row):
    table = f"catalogue,unit,option,points\n*,*,Shield,4\n{row},2"
    refused(table, "1 more row can't", with_shields(1, 2), "--partial")


def test_a_leftover_draft_excuses_no_row(refused, tmp_path):
    write(tmp_path / ".game.json.0a1b2c3d.muster-draft", "")
    refused("option,points\nShield,2", "copies", with_shields(1, 2), "--partial")


def rest_of(tmp_path):
    with (tmp_path / "rest.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_rest_has_the_rows_left_out_with_room_for_what_they_lack(applied, tmp_path):
    table = "unit,points\nscouts,70\n=Heron,9\nreeve,+1"
    run, after = applied(table, None, "--partial", "--rest", "rest.csv")
    assert (run.status, after) == (1, text(repriced(70))) and "rest.csv" in run.out
    heron, reeve = rest_of(tmp_path)
    assert heron == {
        "catalogue": "",
        "unit": "'=Heron",
        "points": "9",
        "categories": "",
        "# why": 'row 3: There is no unit "=Heron".',
    }
    assert reeve["points"] == "'+1" and reeve["# why"].startswith("row 4: ")
    mended = (tmp_path / "rest.csv").read_text().replace("9,,", "9,monster,").replace("'+1,", "61,")
    run, after = applied(mended, after, "--add")
    assert (run.err, [unit.points for unit in units_in(after).values()]) == ("", [61, 70, 120, 9])


def test_the_rest_keeps_the_exceptions_to_its_wider_rows(applied, tmp_path):
    table = "unit,option,points\n*,Shield,3\nUint 1,Shield,2\nu2,Shield,4"
    _, after = applied(table, with_shields(1, 1, 1), "--partial", "--rest", "rest.csv")
    assert after == with_shields(1, 1, 4)
    mended = (tmp_path / "rest.csv").read_text().replace("Uint 1", "Unit 1")
    assert applied(mended, after)[1] == with_shields(3, 2, 4)


def test_the_rest_replaces_no_file_and_is_written_only_if_there_is_one(applied, tmp_path):
    assert applied("unit,points\nscouts,70", None, "--rest", "rest.csv")[0].status == 0
    applied("unit,points\nGhost,70", None, "--rest", "rest.csv", "--dry-run")
    assert not (tmp_path / "rest.csv").exists()
    for name in "t.csv", "rest.xlsx":
        run, after = applied("unit,points\nscouts,70\nGhost,1", None, "--partial", "--rest", name)
        assert (run.status, after) == (2, text(game()))


@pytest.mark.parametrize("table", ["unit,points\nscouts,1,200", "unit,points,note\nscouts,1,200"])
def test_a_row_that_missed_its_columns_is_still_refused_in_the_rest(
    applied, refused, tmp_path, table
):
    applied(table, None, "--rest", "rest.csv")
    refused((tmp_path / "rest.csv").read_text(), "no whole number")
