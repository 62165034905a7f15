"""The `limit` column, and the constraints that steps share."""

import json

import pytest

from tests.support.repository import write
from tests.support.tables import WARDENS, units_in, with_units


def count(**keys):
    return {"type": "count", **keys}


def constraints(content):
    return json.loads(content)["constraints"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([], [count(unit="scouts", max=2)]),
        ([count(unit="scouts", max=5)], [count(unit="scouts", max=2)]),
        ([count(unit="scouts", min=1)], [count(unit="scouts", min=1, max=2)]),
        (
            [count(unit="scouts", scope="detachment", max=1), count(category="troops", max=9)],
            [
                count(unit="scouts", scope="detachment", max=1),
                count(category="troops", max=9),
                count(unit="scouts", max=2),
            ],
        ),
    ],
)
def test_a_limit_is_a_count_over_the_army(applied, check, before, after):
    _, content = applied("unit,limit\nscouts,2", with_units(constraints=before))
    assert constraints(content) == after
    assert "table-" not in check("--table", "t.csv").out


def test_a_check_marks_a_limit_that_differs_or_is_missing(check, tmp_path):
    write(tmp_path / "game.json", with_units())
    write(tmp_path / "t.csv", "unit,limit\nBog Wyrm,2\nscouts,3\nreeve,1")
    assert check("--table", "t.csv").rules == {
        "game.json": ["table-mismatch"],
        "t.csv": ["table-unmatched"] * 2,
    }


@pytest.mark.parametrize("before", [[], [count(unit=f"wardens-{n}", max=3) for n in (5, 10)]])
def test_steps_count_together(applied, before):
    _, after = applied("unit,limit\nwardens-10,2", with_units(*WARDENS, constraints=before))
    assert constraints(after) == [count(category="wardens", max=2)]
    assert [unit.categories for unit in units_in(after).values()][3:] == [("troops", "wardens")] * 2
    _, after = applied("unit,limit,categories\nWardens,4,hero", after)
    assert constraints(after) == [count(category="wardens", max=4)]
    assert units_in(after)["wardens-5"].categories == ("hero", "wardens")
    _, after = applied("unit,models,points\nWardens,20,170", after, "--add")
    assert units_in(after)["wardens-20"].categories == ("hero", "wardens")
    assert constraints(applied("unit,status\nWardens,retired", after)[1]) == []


def test_a_check_marks_a_limit_that_the_steps_should_share(check, tmp_path):
    own = [count(unit=f"wardens-{models}", max=3) for models in (5, 10)]
    write(tmp_path / "game.json", with_units(*WARDENS, constraints=own))
    write(tmp_path / "t.csv", "unit,limit\nWardens,3")
    assert "t.csv wants this for all the steps." in check("--table", "t.csv").out


def test_a_new_step_shares_its_units_limit(applied):
    _, after = applied("unit,models,points\nBog Wyrm,2,230", None, "--add")
    assert constraints(after)[0] == count(category="bog.wyrm-2", max=1)
    assert [unit.categories for unit in units_in(after).values()][2:] == [
        ("monster", "bog.wyrm-2")
    ] * 2


def test_the_shared_category_is_none_that_other_units_have(applied):
    table = "unit,models,points,categories,limit\nTroops,1,9,monster,1\nTroops,2,17,,"
    assert constraints(applied(table, None, "--add")[1])[-1] == count(category="troops-2", max=1)


@pytest.mark.parametrize(
    ("rules", "rows", "reason"),
    [
        ([count(unit="wardens-10", max=0)], "Wardens,,,2", "different constraints"),
        ([count(unit="wardens-10", max=1)], "Wardens,20,170,", "different constraints"),
        ([count(unit="scouts", min=2)], "scouts,,,1", "at least 2"),
        ([count(category=f"c{n}", max=1) for n in range(200)], "scouts,,,1", "201"),
        ([], "Wardens,5,50,1\nWardens,10,95,2", "neither row is narrower"),
    ],
)
def test_a_limit_that_cannot_be_written_is_refused(refused, rules, rows, reason):
    before = with_units(*WARDENS, constraints=rules)
    refused(f"unit,models,points,limit\n{rows}", reason, before, "--add")


@pytest.mark.parametrize("scope", [{}, {"catalogues": ["marsh"]}])
@pytest.mark.parametrize("row", ["Bog Wyrm,,,retired", "Bog Wyrm,2,230,new"])
def test_the_army_rules_that_name_a_changed_unit_are_told(applied, tmp_path, row, scope):
    write(tmp_path / "muster.toml", 'army_rules = ["rules.json"]')
    write(
        tmp_path / "rules.json",
        {"army_rules": [{"name": "Rare", "units": ["bog.wyrm-2"], "max": 1} | scope]},
    )
    assert '"Rare" (rules.json:3)' in applied(f"unit,models,points,status\n{row}")[0].err
    assert "Rare" not in applied("unit,points\nBog Wyrm,125")[0].err


@pytest.mark.parametrize(
    ("row", "reason"),
    [("Bog Wyrm (2),,2", 'a step of "Bog Wyrm"'), ("bog.wyrm-2,Wyrms,2", "different names")],
)
def test_a_new_step_never_parts_from_its_unit(refused, row, reason):
    refused(f"unit,name,models,points,categories\n{row},230,monster", reason, None, "--add")
