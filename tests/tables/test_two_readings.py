"""A row that could mean two things is refused, unless both would write the same."""

import pytest

from tests.support.repository import write
from tests.support.samples import edited, game, repriced, text
from tests.support.tables import PIKE, unit, units_in, with_shields, with_units, workbook

TWO_CAPTAINS = with_units(
    unit("captain-a", "Captain", 40, option_groups=[PIKE]),
    unit("captain-b", "Captain", 55, option_groups=[PIKE]),
)


@pytest.mark.parametrize("heading", ["catalogue", "Army", "faction"])
def test_an_armys_name_on_its_first_row_only(applied, refused, tmp_path, heading):
    table = f"{heading},unit,points\nmarsh,reeve,60\n,scouts,70"
    assert applied(table)[1] == text(repriced(70))
    other = write(tmp_path / "other.json", text(game(code="other")))
    refused(table, 'row 3: The empty "catalogue" could mean "marsh", as above.*or \\* for all')
    refused(f"{heading},unit,points\nmarsh,,\n,scouts,70", "as above")
    assert applied(table.replace("\n,", "\n*,"))[0].status == 0
    assert other.read_text() == text(repriced(70, code="other"))


def test_an_empty_unit_or_group_below_a_filled_one(applied, refused):
    refused(
        "unit,option,points\nu0,,0\n,Shield,3", 'empty "unit" could mean "u0"', with_shields(1, 1)
    )
    refused("group,option,points\nKit,Bows,2\n,Staff,3", 'empty "group" could mean "Kit"')
    assert applied("unit,option,points\nreeve,,60\n,Staff,3")[0].status == 0
    assert applied("unit,name,points\nreeve,,60\n,Reed Scouts,70")[1] == text(repriced(70))


@pytest.mark.parametrize(
    "table",
    [
        "unit,points\nCaptain,55",
        "name,points\nCaptain,60",
        "catalogue,unit,points\nmarsh,captain,60",
        "unit,status\nCaptain,retired",
        "unit,option,status\nCaptain,Pike,retired",
        "unit,group,option,status\nCaptain,Arms,Axe,new",
    ],
)
def test_a_name_that_units_share_at_different_prices(refused, table):
    refused(table, '40 for "captain-a" in "marsh" and 55 for "captain-b".*code', TWO_CAPTAINS)


@pytest.mark.parametrize(
    ("row", "prices"), [(",captain-a,60", (60, 55)), ("*,Captain,60", (60, 60))]
)
def test_a_code_or_a_star_makes_a_shared_name_clear(applied, row, prices):
    units = units_in(applied(f"catalogue,unit,points\n{row}", TWO_CAPTAINS)[1])
    assert (units["captain-a"].points, units["captain-b"].points) == prices


def test_namesakes_that_agree_are_all_set(applied):
    before = TWO_CAPTAINS.replace('"points": 55', '"points": 40')
    assert applied("unit,points\nCaptain,60", before)[1] == before.replace(": 40", ": 60")


def test_a_name_that_is_a_units_and_an_options(refused):
    refused("name,points\nStaff,3", "is a unit and an option", with_units(unit("s", "Staff", 9)))


def test_a_new_name_that_is_one_of_the_units_options(applied, refused):
    refused(
        "unit,name,points\nReed Scouts,Bows,3", 'rename "Reed Scouts" to "Bows".*"option" column'
    )
    refused("unit,group,name\nscouts,Kit,Bows", 'rename "Kit" to "Bows"')
    assert applied("unit,option,name\nscouts,,Bows")[1] == edited(game(), "Reed Scouts", "Bows")


def test_a_comma_in_a_price_that_spills_into_an_ignored_column(applied, refused):
    refused("name,points,notes\nBog Wyrm,1,200", "could be 1200 points")
    refused("name,points,notes\nBog Wyrm,1,200\nFen Reeve,12,500\nscouts,50,old", "2 rows")
    refused("unit,points,notes\nreeve,35,5\nBog Wyrm,1,200\nscouts,30,7", "row 3: .* 1200 points")
    for clear in 'Bog Wyrm,1,"200"', "Bog Wyrm,1,14\nFen Reeve,60,114":
        assert units_in(applied(f"name,points,page\n{clear}")[1])["bog.wyrm-2"].points == 1


def test_the_proper_heading_beats_a_stand_in(applied):
    run, after = applied("unit,price,points\nscouts,12.50,70")
    assert after == text(repriced(70)) and 'column "price" is ignored' in run.err


def test_a_rename_with_a_price_could_be_an_option(applied, refused):
    for options in (), ("--add",):
        refused("unit,name,points\nReed Scouts,Spears,2", "an option of the unit", None, *options)
    for clear in "name,points\nscouts,Spies,50", "option,name,points\nReed Scouts,,Spies,50":
        assert applied(f"unit,{clear}")[1] == edited(game(), "Reed Scouts", "Spies")


@pytest.mark.parametrize("place", ["scouts,,", "Reed Scouts,Kit,", "scouts,Kit,bow"])
def test_a_new_row_renames_nothing(refused, place):
    refused(f"status,unit,group,option,name\nnew,{place},Spears", 'the row says "new"')


def test_a_rename_that_matches_nothing_does_not_reprice_the_holder_of_the_name(applied, refused):
    table = "unit,option,name,points\nFen Reve,,Bog Wyrm,5\nFen Reve,Staff,,1"
    refused(table, 'no unit "Fen Reve"; did you mean "Fen Reeve"')
    table = "unit,option,name,points\nFen Reeve,,Mayor,5\nFen Reeve,Staff,,1"
    first, after = applied(table)
    again, last = applied(table, after)
    assert (first.status, again.status, last) == (0, 0, after) and "Mayor" in after


@pytest.mark.parametrize("table", ["unit,points\nscouts,65", "unit,status\nscouts,retired"])
def test_a_code_tells_units_apart_only_within_a_catalogue(refused, tmp_path, table):
    write(tmp_path / "other.json", text(repriced(60, code="other")))
    refused(table, "For one of them, write its catalogue.")


def test_a_unit_and_an_option_of_one_name_and_price(applied, refused):
    before = with_units(unit("p", "Pike", 1, option_groups=[PIKE]))
    refused("name,points\nPike,3", "is a unit and an option", before)
    assert applied("name,points\nPike,1", before)[0].status == 0


def test_two_options_of_one_name_in_a_unit(applied, refused):
    spare = {"code": "spare", "name": "Spare", "options": [{"code": "pike-2", "name": "Pike"}]}
    before = with_units(unit("p", "Levy", 9, option_groups=[PIKE, spare]))
    for place in ",Levy,", "marsh,p,":
        refused(f"catalogue,unit,group,option,points\n{place},Pike,3", "more than once", before)
    for place in ",Levy,Spare", "*,Levy,":
        table = f"catalogue,unit,group,option,points\n{place},Pike,3"
        assert applied(table, before)[0].status == 0


def _name_the_sheet(book):
    book.active.title = "Marsh War"


@pytest.mark.parametrize(
    "table",
    [
        "Marsh War points\nunit,points\nscouts,70",
        "unit,points\nMARSH WAR,\nTroops,\nscouts,70",
        workbook(["unit", "points"], ["scouts", 70], change=_name_the_sheet),
    ],
    ids=["title", "subheading", "sheet"],
)
def test_a_title_that_names_a_catalogue_stands_above_its_rows(applied, refused, tmp_path, table):
    assert applied(table)[1] == text(repriced(70))
    write(tmp_path / "other.json", text(game(code="other", name="Other")))
    refused(table, 'could mean "Marsh War", as above')


def test_a_price_list_is_not_told_to_fill_in_a_column(muster, tmp_path):
    write(tmp_path / "game.json", TWO_CAPTAINS)
    write(tmp_path / "p.txt", "Captain ..... 60 pts\nHeron ..... 5 pts\n")
    out = muster("table", "apply", "p.txt").out
    assert "A price list has no columns" in out and "--add" not in out


def test_a_title_with_several_catalogues_stands_for_none(applied, tmp_path):
    write(tmp_path / "other.json", text(game(code="other", name="Other")))
    assert applied("Marsh War and Other\nunit,points\nscouts,70")[0].status == 0
