"""Rows with the status `retired`."""

import json

import pytest

from tests.support.repository import write
from tests.support.samples import game, text
from tests.support.tables import WARDENS, options_of, unit, units_in, with_shields, with_units

HEADINGS = "unit,group,option,models,points,status\n"


def test_a_unit_takes_its_constraints_along(applied):
    table = HEADINGS + "Bog Wyrm,,,,120,Retired"
    run, after = applied(table)
    assert after == text(game(units=game()["units"][:2], constraints=game()["constraints"][1:]))
    assert "Rule removed" in run.out
    again, last = applied(table, after)
    assert (again.status, last) == (0, after)


def test_the_last_option_takes_its_group_along(applied):
    run, after = applied(HEADINGS + "*,,bow,,,retired")
    units = units_in(after)
    assert (list(options_of(units["reeve"])), units["scouts"].option_groups) == (["staff"], ())
    assert "Group removed: Kit" in run.out


def test_a_group_stays_for_an_option_that_replaces_its_last(applied):
    _, after = applied(HEADINGS + "scouts,Kit,Bows,,,retired\nscouts,Kit,Slings,,1,new")
    assert list(options_of(units_in(after)["scouts"])) == ["slings"]


def test_a_narrower_row_keeps_its_copy(applied):
    table = HEADINGS + "*,,Shield,,,retired\nu1,Kit,Shield,,,new"
    _, after = applied(table, with_shields(1, 2))
    assert [len(unit.option_groups) for unit in units_in(after).values()] == [0, 1]
    assert applied(table, after)[0].status == 0


def test_a_size_retires_one_step_and_never_a_whole_unit(applied, refused):
    before = with_units(*WARDENS)
    assert applied(HEADINGS + "Wardens,,,10,,retired", before)[1] == with_units(WARDENS[0])
    assert applied(HEADINGS + "Wardens,,,,,retired", before)[1] == text(game())
    refused(HEADINGS + "scouts,,,10,,retired", "could retire all of")


@pytest.mark.parametrize("row", ["reeve,,Staff,,3,", "*,,Staff,,3,", "reeve,,,,70,"])
def test_a_row_about_what_the_table_retires_is_refused(refused, row):
    refused(f"{HEADINGS}reeve,,,,,retired\n{row}", "row 3: Another row retires", None, "--add")


@pytest.mark.parametrize("cell", ["Bog Worm", "Wyrm"])
def test_a_near_spelling_of_a_unit_with_no_row_is_refused(applied, refused, cell):
    table = HEADINGS + f"{cell},,,,,retired"
    refused(table, 'did you mean "Bog Wyrm"')
    run, _ = applied(table + "\nBog Wyrm,,,,120,")
    assert run.status == 0 and "row 2: Nothing to retire." in run.err


@pytest.mark.parametrize("place", ["scouts,", "scouts,Kit"])
def test_a_name_that_is_not_the_things_own_retires_nothing(applied, refused, place):
    refused(f"unit,group,name,status\n{place},Bows,retired", '"Bows". But the row says "retired"')
    assert applied("unit,name,status\nscouts,Reed Scouts,retired")[0].status == 0


def test_an_option_that_moves_to_another_group_keeps_its_code(applied):
    table = HEADINGS + "reeve,Weapon,Staff,,,retired\nreeve,Relics,Staff,,8,new"
    _, after = applied(table)
    assert [option.code for option in units_in(after)["reeve"].option_groups[1].options] == [
        "staff"
    ]
    assert applied(table, after)[1] == after


def test_a_retired_code_spares_the_namesakes(applied):
    second = unit("captain-2", "Captain", 9)
    table = HEADINGS + "captain,,,,,retired"
    _, after = applied(table, with_units(unit("captain", "Captain", 5), second))
    assert after == applied(table, after)[1] == with_units(second)


def test_the_last_unit_cannot_go(refused):
    refused(HEADINGS + "*,,,,,retired", "The engine would refuse .Marsh War., with 0")


def test_an_array_that_is_written_as_an_object_keeps_no_gap(applied):
    data = game(units=dict(enumerate([*game()["units"], *WARDENS])))
    table = "unit,categories,points,status\nreeve,,,retired\nwardens-5,,,retired\nHeron,a,1,new"
    units = json.loads(applied(table, text(data))[1])["units"]
    assert {key: unit["code"] for key, unit in units.items()} == {
        "0": "scouts",
        "1": "bog.wyrm-2",
        "2": "wardens-10",
        "3": "heron",
    }


def test_a_check_marks_what_should_be_gone_and_what_should_be_there(check, tmp_path):
    write(tmp_path / "game.json", game())
    write(tmp_path / "t.csv", HEADINGS + "reeve,,,,,retired\nHeron,,,,,new\nGhost,,,,,retired")
    assert check("--table", "t.csv").rules == {
        "game.json": ["table-mismatch"],
        "t.csv": ["table-unmatched"],
    }


def test_the_code_of_a_step_and_of_its_unit_retires_neither(applied, refused):
    before = with_units(WARDENS[0] | {"code": "wardens"}, WARDENS[1])
    refused(HEADINGS + "wardens,,,,,retired", "all the steps", before)
    assert applied(HEADINGS + "wardens,,,5,,retired", before)[1] == with_units(WARDENS[1])


def test_a_size_with_nothing_to_retire_stops_no_other_row(applied, refused):
    before = with_units(*WARDENS)
    run, after = applied(HEADINGS + "*,,,20,,retired\nBog Wyrm,,,,125,", before)
    assert "Nothing to retire" in run.err and after == before.replace("120", "125")
    refused(HEADINGS + "*,,,7,,retired", "could retire all of", before)
