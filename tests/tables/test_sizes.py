"""Prices that are given for a number of models, on units that grow and on steps."""

import json

import pytest

from tests.support.repository import write
from tests.support.samples import army, game, text
from tests.support.tables import WARDENS, options_of, unit, units_in, with_units


def sized(*rows):
    return "\n".join(["unit,models,points", *rows])


@pytest.mark.parametrize(
    ("rows", "points", "per_model"),
    [
        (["Reed Scouts,5,55"], 55, 10),
        (["Reed Scouts,10 models,100"], 50, 10),
        (["Reed Scouts,10,120", "Reed Scouts,5,60"], 60, 12),
        (["scouts,6,54", "scouts,8,72", "scouts,10,90"], 45, 9),
        (["scouts,,60", "scouts,10,100"], 60, 8),
        (["scouts,5,60", "scouts,6,68"], 60, 8),
        (["scouts,5,free", "scouts,6,8"], 0, 8),
    ],
)
def test_sizes_on_a_line_set_the_price_and_its_slope(applied, rows, points, per_model):
    run, after = applied(sized(*rows))
    scouts = units_in(after)["scouts"]
    assert (run.status, scouts.points, scouts.points_per_model) == (0, points, per_model)
    assert "already agree" in applied(sized(*rows), after)[0].out


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (["scouts,10,90"], "90 could change .* for just 5"),
        (["scouts,5,50", "scouts,10,99"], "No whole price.*steps"),
        (["scouts,5,50", "scouts,7,70", "scouts,10,90"], "No whole price"),
        (["scouts,5,50", "scouts,10,40"], "No whole price"),
        (["scouts,9,1", "scouts,10,100"], "No whole price"),
        (["scouts,5-10,60"], "60 for 5 to 10 models. Give the price for just 5"),
        (["scouts,11,110"], "comes with 5 to 10 models, not 11 models"),
        (["scouts,3-7,60"], "comes with 5 to 10 models, not 3 to 7 models"),
        (["scouts,5,100.000"], "100000 in some countries"),
        (["scouts,5,50", "scouts,5,55"], "55 here and 50 in row 2"),
        (["scouts,many,50"], '"models" is "many"'),
    ],
)
def test_sizes_that_leave_the_price_open_are_refused(refused, rows, reason):
    refused(sized(*rows), reason)


def test_a_slope_from_the_table_turns_a_larger_size_into_a_price(applied):
    scouts = units_in(applied("unit,size,cost,points_per_model\nscouts,10,90,8")[1])["scouts"]
    assert (scouts.points, scouts.points_per_model) == (50, 8)


def test_a_unit_of_one_size_stays_so(applied):
    wyrm = units_in(applied("unit,min_models\nBog Wyrm,2")[1])["bog.wyrm-2"]
    assert (wyrm.min_models, wyrm.max_models) == (2, 2)


def test_a_units_whole_range_retires_it(applied):
    assert "scouts" not in units_in(applied("unit,models,status\nscouts,5-10,retired")[1])


def test_a_price_for_each_model_allows_no_second_price(refused):
    table = "unit,points,points_each\nscouts,55,\nscouts,,11"
    refused(table, '"points_each" sets the price, but so does row 2')


def test_a_size_may_be_in_a_range_that_the_table_widens(applied):
    _, after = applied("unit,models,points,max_models\nscouts,5,50,20\nscouts,20,170,")
    assert units_in(after)["scouts"].points_per_model == 8


@pytest.mark.parametrize("name", ["Wardens", "wardens", "wardens-5"])
@pytest.mark.parametrize("size", ["10", "7", "6-10"])
def test_any_size_of_a_step_sets_its_price(applied, name, size):
    units = units_in(applied(sized(f"{name},{size},90"), with_units(*WARDENS))[1])
    assert (units["wardens-5"].points, units["wardens-10"].points) == (50, 90)


def test_of_steps_that_overlap_the_smallest_takes_the_row(applied):
    before = with_units(WARDENS[0], WARDENS[1] | {"min_models": 5})
    units = units_in(applied(sized("Wardens,5,45"), before)[1])
    assert (units["wardens-5"].points, units["wardens-10"].points) == (45, 95)


def test_a_price_with_no_size_is_for_the_step_with_the_plain_name(applied, refused):
    refused("name,points\nWardens,45", 'steps.*"models"', with_units(*WARDENS))
    before = with_units(unit("wardens", "Wardens", 50, 3, 5), WARDENS[1])
    for table in "name,points\nWardens,45", sized("Wardens,5,45"):
        units = units_in(applied(table, before)[1])
        assert (units["wardens"].points, units["wardens-10"].points) == (45, 95)


def test_other_rows_are_for_all_the_steps(applied):
    table = "unit,option,name,points,categories\nWardens,,Keepers,,hero\nWardens,Pike,,3,"
    run, after = applied(table, with_units(*WARDENS))
    steps = list(units_in(after).values())[3:]
    assert [(step.name, step.categories, options_of(step)["pike"].points) for step in steps] == [
        ("Keepers (5)", ("hero",), 3),
        ("Keepers (10)", ("hero",), 3),
    ]
    assert (run.status, applied(table, after)[1]) == (0, after)


def test_a_check_marks_the_row_that_apply_refuses_and_not_the_unit(check, tmp_path):
    write(tmp_path / "game.json", text(game()))
    write(tmp_path / "t.csv", sized("scouts,10,100"))
    assert check("--table", "t.csv").rules == {}
    write(tmp_path / "t.csv", sized("scouts,10,90"))
    assert check("--table", "t.csv").rules == {"t.csv": ["bad-table-row"]}


@pytest.mark.parametrize("cell", ["Wardens (10)", "wardens-10"])
def test_a_steps_name_follows_its_most_models(applied, cell):
    table = f"unit,max_models\n{cell},12"
    _, after = applied(table, with_units(*WARDENS))
    assert after == with_units(WARDENS[0], WARDENS[1] | {"name": "Wardens (12)", "max_models": 12})
    assert applied(table, after)[1] == after


@pytest.mark.parametrize(("code", "prices"), [("scouts", (60, 12)), ("reeve", (12, 0))])
def test_points_each_is_what_every_model_pays(applied, code, prices):
    found = units_in(applied(f"unit,points_each\n{code},12")[1])[code]
    assert (found.points, found.points_per_model) == prices


def test_a_price_for_each_model_needs_the_units_price_beside_it(applied, refused):
    refused("Unit,Models,Points per Model\nFen Reeve,1,65", '"points_each"')
    refused("unit,points,points_each\nscouts,60,12", '"points_each" sets the price')
    assert applied("unit,points_per_model\nscouts,10")[0].status == 0


def test_sizes_never_make_a_unit_grow(refused):
    flat = with_units(unit("levy", "Levy", 50, 5, 10))
    refused(sized("Levy,5,50", "Levy,10,100"), "add them as steps", flat)


def test_a_unit_that_fits_no_line_becomes_steps_and_its_lists_follow(
    muster, check, repository, tmp_path
):
    limit = {"type": "count", "unit": "scouts", "max": 1}
    raid = army()
    raid["detachments"][0]["units"][1] = {"unit": "scouts", "models": 8}
    repository.commit(game=game(constraints=[limit]), raid=raid)
    write(tmp_path / "t.csv", sized("Reed Scouts,5,50", "Reed Scouts,6-10,95"))
    assert "--add" in muster("table", "apply", "t.csv").out
    assert muster("table", "apply", "t.csv", "--add").status == 0
    after = json.loads((tmp_path / "game.json").read_text())
    steps = [it for it in units_in(json.dumps(after)).values() if "scouts" in it.categories]
    assert [
        (it.code, it.min_models, it.max_models, it.points, it.points_per_model) for it in steps
    ] == [
        ("scouts", 5, 5, 50, 0),
        ("scouts-10", 6, 10, 95, 0),
    ]
    assert after["constraints"] == [{"type": "count", "category": "scouts", "max": 1}]
    assert muster("bump").status == 0 and '"scouts-10"' in (tmp_path / "raid.json").read_text()
    assert check("--table", "t.csv", "--strict").status == 0
