"""A row that could mean two things is refused, unless both would write the same."""

import pytest

from tests.support.repository import write
from tests.support.samples import edited, game, repriced, text
from tests.support.tables import PIKE, unit, units_in, with_shields, with_units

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
    for clear in 'Bog Wyrm,1,"200"', "Bog Wyrm,1,200\nFen Reeve,60,14":
        assert units_in(applied(f"name,points,page\n{clear}")[1])["bog.wyrm-2"].points == 1


def test_the_proper_heading_beats_a_stand_in(applied):
    run, after = applied("unit,price,points\nscouts,12.50,70")
    assert after == text(repriced(70)) and 'column "price" is ignored' in run.err
