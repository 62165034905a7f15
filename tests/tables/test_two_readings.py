"""A row that could mean two things is refused, unless both would write the same."""

import pytest

from tests.support.repository import write
from tests.support.samples import edited, game, repriced, text
from tests.support.tables import PIKE, unit, units_in, with_shields, with_units, workbook

OTHER = text(game(code="other", name="Other", units=[unit("h", "Heron", 9)], constraints=[]))
TWO_CAPTAINS = with_units(
    unit("captain-a", "Captain", 40, option_groups=[PIKE]),
    unit("captain-b", "Captain", 55, option_groups=[PIKE]),
)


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
def test_a_name_that_units_share(refused, table):
    refused(table, '"captain-a" in "marsh" and "captain-b".*code', TWO_CAPTAINS)


@pytest.mark.parametrize(
    ("row", "prices"), [(",captain-a,60", (60, 55)), ("*,Captain,60", (60, 60))]
)
def test_a_code_or_a_star_makes_a_shared_name_clear(applied, row, prices):
    units = units_in(applied(f"catalogue,unit,points\n{row}", TWO_CAPTAINS)[1])
    assert (units["captain-a"].points, units["captain-b"].points) == prices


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


@pytest.mark.parametrize("place", ["scouts,,", "Reed Scouts,Kit,", "scouts,Kit,bow"])
def test_a_new_row_renames_nothing(refused, place):
    refused(f"status,unit,group,option,name\nnew,{place},Spears", 'the row says "new"')


@pytest.mark.parametrize("table", ["unit,points\nscouts,65", "unit,status\nscouts,retired"])
def test_a_code_tells_units_apart_only_within_a_catalogue(refused, tmp_path, table):
    write(tmp_path / "other.json", text(repriced(60, code="other")))
    refused(table, "Write its catalogue")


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
    write(tmp_path / "other.json", OTHER)
    assert applied(table)[1] == text(repriced(70))
    theirs = unit("scouts", "Scouts", 9)
    write(
        tmp_path / "other.json",
        text(game(code="other", name="Other", units=[theirs], constraints=[])),
    )
    refused(table, 'could mean "Marsh War"', text(game(units=game()["units"][::2])))


@pytest.mark.parametrize("heading", ["catalogue", "Army", "faction"])
@pytest.mark.parametrize("rows", ["marsh,reeve,60\n,Heron,70", ",Heron,70\nmarsh,,"])
def test_an_armys_name_on_one_row_only(applied, refused, tmp_path, heading, rows):
    assert applied(f"{heading},unit,points\n{rows}".replace("Heron", "scouts"))[1] == text(
        repriced(70)
    )
    other = write(tmp_path / "other.json", OTHER)
    refused(
        f"{heading},unit,points\n{rows}", 'The empty "catalogue" could mean "marsh".*\\* for all'
    )
    assert applied(f"{heading},unit,points\n{rows}".replace(",Heron", "*,Heron"))[0].status == 0
    assert other.read_text() == OTHER.replace(": 9", ": 70")


def test_namesakes_are_different_units_even_at_one_price(refused):
    before = TWO_CAPTAINS.replace('"points": 55', '"points": 40')
    refused("unit,points\nCaptain,60", "Several units", before)


@pytest.mark.parametrize("options", [[], ["--partial"], ["--partial", "--add"]])
def test_a_new_name_finds_nothing(refused, options):
    refused("unit,name,points\nGhost,Bog Wyrm,\nGhost,,99", 'no unit "Ghost"', None, *options)


def _add_a_foreign_sheet(book):
    _name_the_sheet(book)
    book.create_sheet("Moor Guard").append(["unit", "points"])
    book["Moor Guard"].append(["Bog Wyrm", 99])


@pytest.mark.parametrize(
    "table",
    [
        "unit,points\nMARSH WAR,\nscouts,70\nMOOR GUARD,\nTroops,\nBog Wyrm,99",
        workbook(["unit", "points"], ["scouts", 70], change=_add_a_foreign_sheet),
    ],
    ids=["subheading", "sheet"],
)
def test_rows_under_an_army_that_the_project_lacks_are_left_out(applied, table):
    run, after = applied(table, None, "--partial")
    assert after == text(repriced(70)) and 'could mean "moor guard"' in run.out.lower()


@pytest.mark.parametrize("rows", ["Bog Wyrm,,\n,Staff,3", ",Staff,3\nBog Wyrm,,"])
def test_a_unit_as_a_subheading_could_be_meant_for_its_options(refused, rows):
    refused(f"unit,option,points\n{rows}", 'empty "unit" could mean "Bog Wyrm"')


@pytest.mark.parametrize(
    "heading",
    [
        *("# Models", "Unit Size", "No. of Models", "No.", "Count", "Upgrade", "Wargear"),
        *("Weapon", "Item", "Gear", "Book", "Armies", "Factions"),
    ],
)
def test_a_column_that_could_narrow_the_rows_is_not_ignored(applied, heading):
    run, after = applied(f"Unit,{heading},Points\nscouts,10,70")
    assert (run.status, after) == (2, text(game())) and f'"{heading}" could' in run.err


def test_other_headings_further_down_stop_the_table(applied):
    run, after = applied("unit,points\nreeve,65\nunit,points_each\nscouts,9", None, "--partial")
    assert (run.status, after) == (2, text(game())) and "Row 3 has other headings" in run.err


def test_a_row_that_a_column_of_comments_hides_is_told(applied):
    assert "Row 3 starts with #" in applied("#,unit,points\n1,scouts,70\n#2,reeve,61")[0].err


@pytest.mark.parametrize(
    "table",
    [
        "All points are per model\nunit,points\nscouts,9",
        "unit,points\nPoints per model,\nscouts,9",
        "unit,points,notes\nscouts,9,each",
        "unit,points,notes\nscouts,9,pts/model",
    ],
)
def test_a_units_price_that_may_be_for_each_model_is_refused(refused, table):
    refused(table, "could be for each model")


def test_a_note_on_one_row_or_of_an_option_is_no_price_for_each_model(applied):
    table = "unit,option,points,notes\n*,Staff,3,per model\nscouts,,70,Each has a bow"
    run, after = applied(table)
    assert run.status == 0 and '"points": 70' in after
