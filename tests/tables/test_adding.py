"""New units, groups, options and catalogues."""

import json

import pytest

from tests.support.repository import write
from tests.support.samples import game, text
from tests.support.tables import (
    PIKE,
    WARDENS,
    options_of,
    unit,
    units_in,
    with_shields,
    with_units,
    workbook,
)

HEADINGS = "unit,group,option,name,models,points,categories,status\n"


def test_a_new_unit_goes_last_with_its_options(applied, refused):
    table = HEADINGS + "Łoś Riders,Gear,Lance,,,4,,\nŁoś Riders,,,,,80,monster,"
    refused(table, "--add")
    run, after = applied(table, None, "--add")
    gear = {
        "code": "gear",
        "name": "Gear",
        "options": [{"code": "lance", "name": "Lance", "points": 4}],
    }
    new = {"code": "los-riders", "name": "Łoś Riders", "categories": ["monster"], "points": 80}
    assert (run.status, after) == (0, with_units(new | {"option_groups": [gear]}))


def test_with_a_name_the_finding_cell_is_the_code(applied):
    table = (
        HEADINGS + "wyrm,,,Bog Wyrm,,9,monster,new\nwyrm,jaws,,Bite,,,,new\nwyrm,jaws,f,Fang,,,,new"
    )
    wyrm = units_in(applied(table)[1])["wyrm"]
    [group] = wyrm.option_groups
    assert (wyrm.name, group.code, group.name, group.options[0].code) == (
        "Bog Wyrm",
        "jaws",
        "Bite",
        "f",
    )


def test_a_code_that_is_made_is_free_and_valid(applied):
    table = HEADINGS + "Scouts!,,,,,1,troops,new\nМеч,,,,,1,troops,new\nЩит,,,,,1,troops,new"
    run, after = applied(table)
    assert run.status == 0 and len(units_in(after)) == 6 and "scouts-2" in units_in(after)


def test_a_star_puts_an_option_in_every_group_of_the_name(applied):
    table = HEADINGS + "*,Kit,Rope,,,2,,new\nreeve,Kit,Bows,,,1,,new\nu0,Kit,Rope,,,3,,new"
    before = with_units(*json.loads(with_shields(1))["units"])
    units = units_in(applied(table, before)[1])
    ropes = {code: options_of(unit).get("rope") for code, unit in units.items()}
    assert {code: rope.points for code, rope in ropes.items() if rope} == {
        "reeve": 2,
        "scouts": 2,
        "u0": 3,
    }
    assert list(options_of(units["reeve"])) == ["bow", "staff", "rope", "bow-2"]


@pytest.mark.parametrize(
    ("sizes", "made"),
    [
        ({"3": 30}, [("Wardens", 3, 3, 30, 0)]),
        ({"3-6": 30}, [("Wardens", 3, 6, 30, 0)]),
        ({"10": 100, "5": 50}, [("Wardens (5)", 5, 5, 50, 0), ("Wardens (10)", 10, 10, 100, 0)]),
        ({"5": 50, "6-10": 99}, [("Wardens (5)", 5, 5, 50, 0), ("Wardens (10)", 6, 10, 99, 0)]),
        ({"3-5": 50, "8-10": 100}, [("Wardens (5)", 3, 5, 50, 0), ("Wardens (10)", 8, 10, 100, 0)]),
    ],
)
def test_each_size_of_a_new_unit_is_a_step(applied, sizes, made):
    rows = [
        f"Wardens,,,,{size},{price},{'' if at else 'troops'},"
        for at, (size, price) in enumerate(sizes.items())
    ]
    table = HEADINGS + "\n".join([*rows, "Wardens,Arms,Pike,,,1,,"])
    _, after = applied(table, None, "--add")
    new = list(units_in(after).values())[3:]
    assert [
        (unit.name, unit.min_models, unit.max_models, unit.points, unit.points_per_model)
        for unit in new
    ] == made
    assert all(unit.categories == ("troops",) and "pike" in options_of(unit) for unit in new)
    assert applied(table, after, "--add")[1] == after


def test_a_new_step_is_a_copy_of_the_nearest(applied):
    _, after = applied("unit,models,points\nWardens,11-20,180", with_units(*WARDENS), "--add")
    step = {
        "code": "wardens-20",
        "name": "Wardens (20)",
        "points": 180,
        "min_models": 11,
        "max_models": 20,
    }
    assert after == with_units(*WARDENS, WARDENS[1] | step)


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("Bog Worm,,,,,1,monster,", 'new unit, or stand for "Bog Wyrm".*"new"'),
        ("Wyrm,,,,,1,monster,", 'stand for "Bog Wyrm"'),
        ("reeve,Weapon,Staf,,,1,,", 'new option, or stand for "Staff"'),
        ("reeve,Wepon,Axe,,,1,,", 'new group, or stand for "Weapon"'),
        ("Heron,,,,,1,,", 'needs its "categories"'),
        ("reeve,,Axe,,,1,,", 'needs its "group"'),
        ("Heron,,,,,,monster,", 'needs its "points"'),
        ("Heron,,,Bird,,1,monster,", 'a code and a "name"'),
        ("reeve,Mount,,,,,,new", "needs a row for each option"),
        ("Heron,Kit,Axe,,,1,,", 'no unit "Heron"'),
        ("*,Mount,Axe,,,1,,", 'no group "Mount"'),
        ("reeve,Mount,staff,,,1,,new", "in another group"),
    ],
)
def test_what_cannot_be_added_is_refused_with_its_cause(refused, row, reason):
    refused(HEADINGS + row, reason, None, "--add")


@pytest.mark.parametrize(
    "rows", ["Bog Worm,,,,,1,monster,new", "Bog Wyrm,,,,,120,,\nBog Worm,,,,,1,monster,"]
)
def test_a_near_spelling_is_added_once_that_is_clear(applied, rows):
    assert "bog-worm" in units_in(applied(HEADINGS + rows, None, "--add")[1])


def test_a_further_copy_with_no_price_costs_what_the_others_do(applied, refused):
    reeve = units_in(applied(HEADINGS + "reeve,Weapon,Bows,,,,,new")[1])["reeve"]
    assert (options_of(reeve)["bow-2"].points, options_of(reeve)["bow-2"].per_model) == (2, True)
    refused(HEADINGS + "Bog Wyrm,Jaws,bow,,,,,new", 'differ in "points". Give that')


def test_a_narrower_row_keeps_a_new_option_off_its_unit(applied):
    table = HEADINGS + "*,Kit,Rope,,,2,,new\nu1,Kit,Rope,,,,,retired"
    _, after = applied(table, with_shields(1, 1))
    assert ["rope" in options_of(unit) for unit in units_in(after).values()] == [True, False]
    assert applied(table, after)[0].out == "The catalogues already agree with the table.\n"


def test_a_misspelt_catalogue_is_not_started_for_a_new_unit(applied, refused):
    table = "catalogue,unit,categories,points,status\n{},Heron,monster,9,new"
    refused(table.format("marsh."), "could be a new catalogue")
    assert "heron" in units_in(applied(table.format("MARSH"))[1])


def test_more_options_than_the_engine_takes_are_refused(refused):
    rows = "".join(f"reeve,Weapon,Axe {number},,,1,,new\n" for number in range(99))
    refused(HEADINGS + rows, 'would refuse "Weapon", with 101')


def test_a_new_unit_needs_its_catalogue_among_several(applied, refused, tmp_path):
    other = write(tmp_path / "other.json", text(game(code="other", name="Other")))
    refused("unit,points,categories\nHeron,9,monster", 'needs its "catalogue"', None, "--add")
    refused(
        "catalogue,unit,points,categories\nmrash,Heron,9,monster", "new catalogue or", None, "--add"
    )
    assert applied("catalogue,unit,points,categories\nOther,Heron,9,monster", None, "--add")[
        1
    ] == text(game())
    assert "heron" in units_in(other.read_text())


def test_a_workbook_starts_a_game_in_an_empty_folder(muster, check, tmp_path):
    rows = [
        ["Army", "Unit", "Cost", "Categories"],
        ["Salt Kings", "King", 90, "hero, caster"],
        ["Salt Kings", "Levy", 40, "troops"],
        ["Reed Folk", "Levy", 35, "troops"],
    ]
    write(tmp_path / "game.xlsx", workbook(*rows))
    (tmp_path / "data").mkdir()
    assert "--add" in muster("table", "apply", "game.xlsx").err
    assert muster("table", "apply", "game.xlsx", "data", "--add").status == 0
    assert sorted(file.name for file in (tmp_path / "data").iterdir()) == [
        "reed-folk.json",
        "salt-kings.json",
    ]
    [kind] = json.loads((tmp_path / "data/salt-kings.json").read_text())["detachment_types"]
    assert kind["slots"] == [{"category": "hero"}, {"category": "troops"}]
    assert check("--table", "game.xlsx").rules == {}


def test_a_new_catalogue_replaces_no_file(muster, tmp_path):
    notes = write(tmp_path / "mine.json", '{"todo": []}')
    write(tmp_path / "mine.csv", "unit,points,categories\nLevy,9,troops")
    run = muster("table", "apply", "mine.csv", "--add")
    assert run.status == 1 and "would replace mine.json" in run.out
    assert notes.read_text() == '{"todo": []}'


def test_an_option_that_the_unit_has_in_another_group_needs_new(applied, refused):
    row = "reeve,Relics,Staff,,,20,,"
    refused(HEADINGS + row, "in another group", None, "--add")
    assert "staff-2" in options_of(units_in(applied(f"{HEADINGS}{row}new")[1])["reeve"])


def test_a_further_copy_with_its_own_price_is_still_paid_for_each_model(applied):
    before = with_units(unit("levy", "Levy", 9, 5, 10, option_groups=[PIKE]))
    levy = units_in(applied(HEADINGS + "Levy,Arms,Bows,,,1,,", before, "--add")[1])["levy"]
    assert (options_of(levy)["bow"].points, options_of(levy)["bow"].per_model) == (1, True)


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ("Hill Clans,Guard,1,5,a\nHill Clan,Chief,1,5,a", 'catalogue or "Hill Clans"'),
        ("Hill,Guard,5,50,a\nHill,Guard,10,,a", "comes with 5 models, not 10"),
        (",Hill Clans\n,Guard,1,5,a\n,River Guild\n,Chief,1,5,a", 'needs its "catalogue"'),
    ],
)
def test_a_slip_in_a_new_game_makes_nothing(muster, tmp_path, rows, reason):
    write(tmp_path / "t.csv", f"catalogue,unit,models,points,categories\n{rows}")
    run = muster("table", "apply", "t.csv", "--add")
    assert run.status == 1 and reason in run.out and not list(tmp_path.glob("*.json"))


@pytest.mark.parametrize(("status", "options"), [("new", ()), ("", ("--add",))])
def test_a_larger_size_on_the_price_line_lets_the_unit_grow(applied, status, options):
    levy = unit("levy", "Levy", 50, 10, 20, points_per_model=5)
    table = HEADINGS + f"Levy,,,,10,50,,\nLevy,,,,30,150,,{status}"
    assert applied(table, with_units(levy), *options)[1] == with_units(levy | {"max_models": 30})


def test_a_larger_size_off_the_price_line_is_refused(refused):
    before = with_units(unit("levy", "Levy", 50, 10, 20, points_per_model=5))
    refused(HEADINGS + "Levy,,,,30,140,,", "140 could change", before, "--add")


def test_a_category_column_counts_only_for_new_units_and_a_missing_slot_is_named(applied):
    table = "Unit Name,Category,Points\nFen Reeve,Leaders,60\nFort,Great works,9"
    run, after = applied(table, None, "--add")
    assert after == with_units(unit("fort", "Fort", 9, categories=["great-works"]))
    assert 'No detachment type has a slot for "Fort"' in run.err


@pytest.mark.parametrize("price", [300, 280])
def test_sizes_make_the_same_steps_in_one_run_or_two(applied, price):
    small, large = "Trolls,,,,3,150,troops,\n", f"Trolls,,,,6,{price},,\n"
    _, at_once = applied(HEADINGS + large + small, None, "--add")
    assert (
        applied(HEADINGS + large, applied(HEADINGS + small, None, "--add")[1], "--add")[1]
        == at_once
    )
    steps = list(units_in(at_once).values())[3:]
    assert [
        (it.code, it.min_models, it.max_models, it.points, it.points_per_model) for it in steps
    ] == [
        ("trolls", 3, 3, 150, 0),
        ("trolls-6", 6, 6, price, 0),
    ]


@pytest.mark.parametrize(
    "table",
    [
        "unit,categories,models,points_each\nLevy,troops,10-20,5",
        "unit,categories,models,points_each\nLevy,troops,20,5\nLevy,,10,5",
        "unit,categories,models,points,points_per_model\nLevy,troops,10-20,50,5",
        "unit,categories,min_models,max_models,points_each\nLevy,troops,10,20,5",
    ],
)
def test_a_new_unit_grows_only_by_a_price_for_each_model(applied, table):
    _, after = applied(table, None, "--add")
    levy = unit("levy", "Levy", 50, 10, 20, points_per_model=5)
    assert units_in(after) == units_in(with_units(levy))
    assert "already agree" in applied(table, after)[0].out


def test_a_size_that_overlaps_a_step_is_not_added(refused):
    refused("unit,models,points\nWardens,9-12,120", "overlap", with_units(*WARDENS), "--add")


def test_a_group_with_no_option_rows_is_a_copy(applied, refused):
    table = HEADINGS + "Heron,,,,,9,monster,new\nHeron,Weapon,,,,,,new\nHeron,,Bow,,,7,,"
    units = units_in(applied(table)[1])
    [copy], [weapon] = units["heron"].option_groups, units["reeve"].option_groups
    assert (copy.min, [it.points for it in copy.options], weapon.options[0].points) == (
        1,
        [7, 0],
        5,
    )
    refused(
        HEADINGS + "u0,Kit,,,,,,retired\nu2,Kit,,,,,,new",
        "differ",
        with_shields(1, 2).replace("]}]}]", ']}]}, {"code": "u2", "name": "U"}]', 1),
    )
    refused(HEADINGS + "scouts,Weapon,,,,,,new", 'has an option of "Weapon" already')


def test_a_new_first_category_gets_a_slot_where_nothing_is_bounded(applied):
    before = text(
        game(detachment_types=[{"code": "a", "name": "A", "slots": [{"category": "hero"}]}])
    )
    table = (
        'unit,points,categories\nRam,9,"War Machine, Élite"\nOnager,9,War Machine\nWisp,9,monster'
    )
    run, after = applied(table, before, "--add")
    assert units_in(after)["ram"].categories == ("war-machine", "elite")
    assert json.loads(after)["detachment_types"][0]["slots"][1:] == [{"category": "war-machine"}]
    assert 'No detachment type has a slot for "Wisp"' in run.err


def test_no_slot_is_added_beside_bounded_ones(applied):
    kinds = [{"code": "a", "name": "A", "slots": [{"category": "hero", "max": 2}]}]
    run, after = applied(
        "unit,points,categories\nRam,9,engine", text(game(detachment_types=kinds)), "--add"
    )
    assert json.loads(after)["detachment_types"] == kinds
    assert 'No detachment type has a slot for "Ram"' in run.err
