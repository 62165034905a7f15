"""`--partial` applies the rows that are clear, and no guess for the others."""

import pytest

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
    assert applied(table, with_shields(1, 2), "--partial")[1] == with_shields(3, 2)


def test_a_units_sizes_stand_or_fall_together(applied):
    table = "unit,models,points\nscouts,5,60\nscouts,10,1.5"
    assert applied(table, None, "--partial")[1] == text(game())


def test_nothing_is_added_without_one_of_its_rows(applied):
    table = "unit,group,option,points,categories\nHeron,,,,monster\nHeron,,,?,\nHeron,Beak,Peck,1,"
    run, after = applied(table, None, "--partial", "--add")
    assert after == text(game()) and "3 rows can't be applied" in run.out


@pytest.mark.parametrize("rows", ["scouts,5,60\nscouts,10,96?", "scouts,,1\nscouts,,2"])
def test_a_row_that_falls_with_another_is_named(applied, rows):
    run, _ = applied(f"unit,models,points\n{rows}\nreeve,,61", None, "--partial")
    assert "row 2: This can't be applied without row 3" in run.out


def test_a_broader_row_does_not_fill_in_for_a_misspelt_one(applied):
    table = "unit,option,points\n*,Shield,4\n{},Shield,2"
    run, after = applied(table.format("Uint 1"), with_shields(1, 2), "--partial")
    assert after == with_shields(1, 2) and "row 2: This can't be applied without row 3" in run.out
    assert applied(table.format("Heron"), with_shields(1, 2), "--partial")[1] == with_shields(4, 4)


def test_it_is_offered_only_if_there_are_other_rows(applied):
    assert "--partial" not in applied("unit,points\nGhost,1")[0].out
