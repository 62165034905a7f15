"""Which row counts for which unit or option."""

import re

import pytest

from tests.support.repository import write
from tests.support.samples import edited, game, repriced, text
from tests.support.tables import options_of, units_in, with_shields


def test_a_name_that_looks_the_same_is_the_same(applied):
    before = edited(game(), "Fen Reeve", "Fén Reeve")
    assert applied("unit,name\nreeve,Fe\u0301n\u00a0Reeve", before)[1] == before


@pytest.mark.parametrize(
    ("before", "rows", "after"),
    [
        ((1, 1, 1), ",Shield,3", (3, 3, 3)),
        ((1, 1, 2), "*,Shield,3", (3, 3, 3)),
        ((1, 1, 2), "*,Shield,3\nu2,Shield,4", (3, 3, 4)),
        ((1, 1, 2), "*,shield,3\nUnit 0,shield,1\n*,Shield,3", (1, 3, 3)),
        ((1, 1, 2), "u1,*,0", (1, 0, 2)),
    ],
)
def test_a_row_covers_every_copy_and_a_narrower_one_wins(applied, before, rows, after):
    table = f"unit,option,points\n{rows}"
    assert applied(table, with_shields(*before))[1] == with_shields(*after)


@pytest.mark.parametrize(
    "rows", [",u0,shield,2\n,Unit 0,Shield,3", "marsh,*,shield,2\n,u0,shield,3"]
)
def test_rows_that_disagree_are_an_error(applied, rows):
    run, _ = applied(f"catalogue,unit,option,points\n{rows}", with_shields(1, 1))
    assert run.status == 1 and 'row 3: "points" is 3 here and 2 in row 2' in run.out


def test_a_code_wins_over_a_name(applied):
    before = with_shields(1, 1).replace('"code": "shield"', '"code": "pavise"', 1)
    after = with_shields(1, 3).replace('"code": "shield"', '"code": "pavise"', 1)
    assert applied("unit,option,points\n*,shield,3", before)[1] == after
    by_name = before.replace('"shield"', '"targe"')
    assert applied("unit,option,points\n*,shield,3", by_name)[1].count('"points": 3') == 2


def test_the_exceptions_in_other_configured_tables_win(muster, check, tmp_path):
    file = write(tmp_path / "game.json", with_shields(3, 2, 3))
    write(tmp_path / "muster.toml", 'tables = ["*.csv"]')
    table = write(tmp_path / "spring.csv", "unit,option,points\n*,Shield,1")
    write(tmp_path / "exc.csv", "unit,option,points\nu1,Shield,2\nu2,Shield,4\nu0,,9\nghost,,1")
    assert muster("table", "apply", "spring.csv", "game.json").status == 0
    assert file.read_text() == with_shields(1, 2, 3)
    write(tmp_path / "other.tsv", table.read_text())
    muster("table", "apply", "other.tsv")
    assert file.read_text() == with_shields(1, 1, 1)


def test_a_row_that_an_export_overrides_wholly_is_an_error(muster, check, tmp_path):
    write(tmp_path / "game.json", game())
    muster("table", "export", "--output", "all.csv")
    write(tmp_path / "muster.toml", 'tables = ["*.csv"]')
    write(tmp_path / "spring.csv", "name,points\nFen Reeve,60\nReed Scouts,70")
    run = muster("table", "apply", "spring.csv")
    assert run.status == 1 and "1 row can't" in run.out
    assert re.search("row 3: This has no effect.*row 4 of all.csv", run.out)
    assert check().rules == {"spring.csv": ["bad-table-row"]}


def test_a_row_that_counts_in_another_catalogue_is_not_overridden(applied, tmp_path):
    write(tmp_path / "other.json", game(code="other"))
    table = "catalogue,unit,points\n*,scouts,80\nmarsh,scouts,70"
    assert applied(table, None, "game.json")[1] == text(repriced(70))


def test_an_unusable_exception_stops_the_row_that_it_would_beat(refused, tmp_path):
    write(tmp_path / "muster.toml", 'tables = ["*.csv"]')
    write(tmp_path / "heroes.csv", "unit,option,points\nu1,Shield,two")
    refused("unit,option,points\n*,Shield,3", "heroes.csv, row 2", with_shields(1, 2))


def test_a_row_about_a_group_sets_its_bounds_and_name(applied):
    table = "unit,group,name,min,max\nreeve,weapon,Arms,0,2\n*,Kit,,1,"
    units = units_in(applied(table)[1])
    groups = [units[code].option_groups[0] for code in ("reeve", "scouts")]
    assert [(group.name, group.min, group.max) for group in groups] == [
        ("Arms", 0, 2),
        ("Kit", 1, 1),
    ]


def test_a_name_beside_a_group_finds_an_option(applied):
    reeve = units_in(applied("group,name,max\nWeapon,Staff,2")[1])["reeve"]
    assert (reeve.option_groups[0].max, options_of(reeve)["staff"].max) == (1, 2)


def test_a_star_beside_a_name_renames_nothing(refused):
    refused("unit,name,points\n*,Shield,3", "every unit one name", with_shields(1, 2))


@pytest.mark.parametrize(
    ("other", "own", "status", "scouts"),
    [
        ("unit,limit\nBog Wyrm,2\nGhost,1", "unit,points\nscouts,70", 0, (70, 10)),
        ("unit,models,points\nscouts,5,60", "unit,models,points\nscouts,10,120", 0, (60, 12)),
        ("unit,points_each\nscouts,12", "unit,points\nscouts,70", 1, (50, 10)),
    ],
)
def test_configured_tables_count_together_in_apply_as_in_check(
    applied, tmp_path, other, own, status, scouts
):
    write(tmp_path / "muster.toml", 'tables = ["*.csv"]')
    write(tmp_path / "other.csv", other)
    run, after = applied(own)
    found = units_in(after)["scouts"]
    assert (run.status, (found.points, found.points_per_model)) == (status, scouts)
    assert '"max": 1}, {"type"' in after
