"""What a row must look like to be used."""

import re

import pytest

from tests.support.samples import edited, game, repriced, text
from tests.support.tables import workbook


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ("unit;points\nscouts;7,5", '"points" is "7,5", but the engine takes no fractions'),
        ("unit;points\nscouts;1.200", "1200 in some countries"),
        ("unit;points\nscouts;70,000", "70000 in some countries"),
        ("unit,points\nscouts,1,200", "more cells than there are headings"),
        ("unit,points\nscouts,-5", "only 0 to 100,000"),
        ("unit,points\nscouts,5 pts/model", "no whole number"),
        ("unit,points\nscouts," + "9" * 5000, "no whole number"),
        ("option,per_model\nstaff,maybe", "neither TRUE nor FALSE"),
        ('unit,name\nscouts,"Two\nlines"', "a name is one line"),
        ("unit,max\nscouts,2", 'a unit, which has no "max"'),
        ("unit,group,points\nscouts,kit,2", 'a group, which has no "points"'),
        ("unit,points\n,2", "names no unit or option"),
        ("unit,min_models\nscouts,11", 'refuse "Reed Scouts", with "min_models" above'),
        ("unit,points\nReed Scots,2", 'no unit "Reed Scots"; did you mean "Reed Scouts"?'),
        ("name,points\nStaf,2", 'no unit or option "Staf"; did you mean "Staff"?'),
        ("catalogue,unit,points\nmrash,scouts,2", 'no catalogue "mrash"; did you mean "marsh"?'),
        ("unit,option,points\nscouts,staff,2", 'no option "staff" in the unit "scouts"'),
        ("option,points\nbow,3", 'differ in "points": 5 on "Fen Reeve" and 2 on "Reed Scouts"'),
    ],
)
def test_a_refused_row_is_named_with_its_cause(applied, table, reason):
    run, after = applied(table)
    assert (run.status, after) == (1, text(game()))
    assert run.out.startswith("t.csv, row 2: ") and reason in run.out


def test_one_bad_row_stops_all_and_every_bad_row_is_named(applied):
    run, after = applied("unit,points\nscouts,70\n\nnobody,1\nreeve,1.5\n")
    assert (run.status, after) == (1, text(game()))
    assert re.findall(r"row (\d)", run.out) == ["5", "4"]


def test_a_table_with_no_rows_says_so(applied):
    assert "no rows" in applied("unit,points\n")[0].err


def test_other_columns_are_named_once(applied):
    run, _ = applied("unit,Page,points,Notes\nscouts,1,70,x\nreeve,2,60,y\nBog Wyrm,3,120,\n")
    assert run.err == 't.csv: The columns "Page" and "Notes" are ignored.\n'


@pytest.mark.parametrize(
    "table",
    [
        "name;points\nReed Scouts;;31",
        "name;;points\nReed Scouts;31;",
        "name;points\n;;31",
        workbook(["name", "points"], ["Reed Scouts", None, 31]),
    ],
    ids=range(4),
)
def test_a_row_whose_values_have_no_heading_is_refused(applied, table):
    run, _ = applied(table)
    assert run.status == 1 and re.search('row 2: This row has "31" in column [BC]', run.out)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ("Bog Wyrm,130\nname,points\nscouts,70", "row 1: This row is above the headings"),
        ("catalogue,unit,group,option,name,points\nmarsh;scouts;;;;70", "in one cell"),
        ("catalogue;unit;points\nmarsh,scouts,70", "in one cell"),
        ("notes,name,points\nx\tscouts\t70", "in one cell"),
    ],
)
def test_a_row_that_missed_its_place_is_not_dropped(refused, table, reason):
    refused(table, reason)


def test_other_statuses_say_nothing_and_are_named_once(applied):
    run, after = applied("unit,points,status\nscouts,70,Changed\nBog Wyrm,120,Changed\nreeve,60,")
    assert after == text(repriced(70))
    assert run.err == 't.csv: A status other than "new" or "retired" says nothing.\n'


@pytest.mark.parametrize(
    ("cell", "name"), [("Reeve", "Fen Reeve"), ("Ancient Bog Wyrm", "Bog Wyrm")]
)
def test_a_name_that_lost_or_gained_a_word_is_suggested(refused, cell, name):
    before = edited(game(), '"reeve"', '"chief"')
    refused(f"unit,points\n{cell},1", f'did you mean "{name}"\\?', before)


def test_a_long_refusal_is_grouped_by_cause(refused):
    rows = [f"Ghost {number},1" for number in range(9)] + ["scouts,+5", "reeve,+5", "Bog Wyrm,1"]
    lines = refused("\n".join(["unit,points", *rows]), "").out.splitlines()
    assert lines[0] == "2 rows with a value that can't be used:"
    assert lines[1].startswith('  t.csv, rows 11 and 12: "points" is "+5"')
    assert lines[2] == "9 rows with nothing to match:"
    assert "--partial" in lines[13] and "--rest" in lines[14]


@pytest.mark.parametrize("title", ["Spring update,2027", "Version,two"])
def test_what_is_above_the_headings_is_a_title_unless_it_names_something(applied, refused, title):
    refused("reeve,+5\nunit,points\nscouts,70", "row 1: This row is above the headings")
    run, after = applied(f"{title}\nunit,points\nscouts,70")
    assert after == text(repriced(70)) and "Passed over as titles" in run.err


def test_subheadings_are_named_and_are_no_fault(applied, refused, check):
    run, after = applied("Units,Cost\nHEROES,\nreeve,60\nTROOPS,\nscouts,70")
    assert after == text(repriced(70)) and 'titles: "HEROES" and "TROOPS"' in run.err
    assert "t.csv" not in check("--table", "t.csv").rules
    refused("unit;points\nscouts 70", 'no unit "scouts 70"')


@pytest.mark.parametrize(
    ("headings", "reason"),
    [
        ("Unit,cost,price", '"cost" and "price" mean the same'),
        ("Unit,Points,New Points", '"New Points" could mean "points"'),
        ("Unit,Price,Pts Value", '"Pts Value" could mean "points"'),
        ("Unit,points,cost", '"cost" could mean "points"'),
        ("Unit,points,oldPrice", '"oldPrice" could mean "points"'),
        ("Unit,points,Catalgue", '"Catalgue" could mean "catalogue"'),
    ],
)
def test_a_heading_that_may_be_meant_is_refused_until_it_is_a_comment(applied, headings, reason):
    run, after = applied(f"{headings}\nscouts,70,80")
    assert (run.status, after) == (2, text(game())) and reason in run.err
    first, _, last = headings.rpartition(",")
    run, after = applied(f"{first},# {last}\nscouts,70,80\n# reeve,1,1")
    assert (run.err, after) == ("", text(repriced(70)))


def test_a_spreadsheets_error_is_no_comment(refused):
    refused("unit,points\n#REF!,70", 'no unit "#REF!"')
