"""Exporting, and what an export remembers."""

import csv
import io
import json

import openpyxl
import pytest

from muster import read_catalogue
from tests.support import DATA, workloads
from tests.support.repository import write
from tests.support.samples import edited, game, repriced, text
from tests.support.tables import workbook


def awkward_game():
    """The catalogue that tests/data/exported.csv and exported.xlsx were exported from."""
    data = game()
    names = ["=1+1", "+1 Sword", "-", "@home", "'=quoted", "#N/A", "007", "TRUE", 'É; "b", c']
    options = [{"code": f"1-{index}", "name": name} for index, name in enumerate(names)]
    data["units"][2]["option_groups"] = [{"code": "odd", "name": "Odd", "options": options}]
    return data


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_tables_exported_by_release_0_2_are_still_read(muster, tmp_path, ending):
    data = awkward_game()
    data["units"][1] |= {"points": 1, "max_models": 6, "categories": ["hero"]}
    for option in data["units"][2]["option_groups"][0]["options"]:
        option |= {"max": 2, "per_model": True}
        if option["name"] != "#N/A":  # Nothing is renamed to a spreadsheet's error.
            option["name"] = "Changed"
    file = write(tmp_path / "game.json", data)
    assert muster("table", "apply", DATA / f"exported.{ending}").status == 0
    assert read_catalogue(json.loads(file.read_bytes())) == read_catalogue(awkward_game())


def test_an_export_has_a_star_row_for_copies_that_agree(muster, tmp_path):
    write(tmp_path / "game.json", game())
    assert muster("table", "export", "--output", "t.csv").status == 0
    rows = csv.reader(io.StringIO((tmp_path / "t.csv").read_text("utf-8-sig")))
    assert ["|".join(row[:-1]) for row in rows] == [
        "catalogue|unit|group|option|name|points|points_per_model|min_models|max_models|"
        "categories|per_model|max",
        "marsh|reeve|||Fen Reeve|60|0|1|1|hero, leader||",
        "marsh|reeve|weapon|bow|Bow|5|||||FALSE|1",
        "marsh|scouts|||Reed Scouts|50|10|5|10|troops||",
        "marsh|scouts|kit|bow|Bows|2|||||TRUE|1",
        "marsh|bog.wyrm-2|||Bog Wyrm|120|0|1|1|monster||",
        "marsh|*||staff|Staff|0|||||FALSE|1",
    ]


def test_names_stay_text_in_a_spreadsheet(muster, tmp_path):
    write(tmp_path / "game.json", awkward_game())
    for name in "t.csv", "t.xlsx":
        muster("table", "export", "--output", name)
    rows = csv.reader(io.StringIO((tmp_path / "t.csv").read_text("utf-8-sig")))
    assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]
    names = openpyxl.load_workbook(tmp_path / "t.xlsx").active["E"]
    assert {cell.data_type for cell in names} == {"s"}
    assert {"=1+1", "+1 Sword", "007", "#N/A"} < {cell.value for cell in names}


def test_an_export_needs_a_known_ending_and_distinct_codes(muster, tmp_path):
    write(tmp_path / "a.json", game())
    assert ".csv or .xlsx" in muster("table", "export", "--output", "a.json").err
    write(tmp_path / "b.json", repriced(1))
    assert 'both have the code "marsh"' in muster("table", "export", "--output", "t.csv").err


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_applying_an_export_changes_no_byte(muster, tmp_path, ending):
    odd = awkward_game()
    odd["units"][0]["name"], odd["units"][1]["name"] = "\u00a0Reeve\u2028", "Scouts\uffff"
    odd["units"][2]["name"] = "<Wyrm> & _x0041_"
    for data in [*workloads.real_shape(3)[1:], workloads.catalogue(20), odd]:
        write(tmp_path / f"{data['code']}.json", data)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert muster("table", "export", "--output", f"t.{ending}").status == 0
    assert muster("table", "apply", f"t.{ending}") == (
        0,
        "The catalogues already agree with the table.\n",
        "",
    )
    assert before == {file: file.read_bytes() for file in before}


@pytest.fixture
def exported(muster, tmp_path):
    """Exports game.json to t.csv, and gives a function that edits the table."""
    write(tmp_path / "game.json", text(game()))
    muster("table", "export", "--output", "t.csv")

    def edit(old, new):
        content = (tmp_path / "t.csv").read_bytes().decode()
        assert old in content
        (tmp_path / "t.csv").write_bytes(content.replace(old, new).encode())

    return edit


def test_the_record_is_a_stored_format(exported, tmp_path):
    rows = (tmp_path / "t.csv").read_text("utf-8-sig").splitlines()
    assert [row.rpartition(",")[2] for row in rows[:2]] == [
        "exported",
        "v1/42180e43/4b252b84/60/0/1/1/ea5c2209//",
    ]


@pytest.mark.parametrize("saved_as", ["csv", "xlsx"])
def test_only_edited_cells_are_applied_after_sorting(muster, tmp_path, saved_as):
    write(tmp_path / "game.json", text(game()))
    muster("table", "export", "--output", "t.xlsx")
    headings, *rows = map(list, openpyxl.load_workbook(tmp_path / "t.xlsx").active.values)
    rows[2][5] = 70
    rows = [row[::-1] for row in [headings, *sorted(rows, key=lambda row: row[4])]]
    output = io.StringIO()
    csv.writer(output, delimiter=";").writerows(rows)
    data = output.getvalue().encode() if saved_as == "csv" else workbook(*rows)
    (tmp_path / f"t.{saved_as}").write_bytes(data)
    file = write(tmp_path / "game.json", edited(game(), '"points": 120', '"points": 155'))
    assert muster("table", "apply", f"t.{saved_as}").status == 0
    assert file.read_text() == edited(repriced(70), '"points": 120', '"points": 155')


def test_a_copied_row_is_applied_whole(exported, muster, tmp_path):
    exported("marsh,reeve,,,Fen Reeve", "marsh,thane,,,Fen Thane")
    assert muster("table", "apply", "t.csv", "--add").status == 0
    thane = read_catalogue((tmp_path / "game.json").read_text()).units[-1]
    assert (thane.code, thane.points, thane.categories) == ("thane", 60, ("hero", "leader"))


def test_an_export_with_no_edits_is_replaced(exported, muster, tmp_path):
    write(tmp_path / "game.json", text(repriced(70)))
    assert muster("table", "export", "--output", "t.csv").status == 0
    assert "Reed Scouts,70" in (tmp_path / "t.csv").read_text()


@pytest.mark.parametrize(
    ("old", "new", "options"),
    [
        ("Reed Scouts,50", "Reed Scouts,70", []),
        ("Reed Scouts,50", "Reed Guides,50", []),
        ("marsh,*,", "marsh,Newt,,,,5,,,,troops,,,\r\nmarsh,*,", ["--add"]),
    ],
)
def test_edits_are_kept_until_they_are_applied(exported, muster, tmp_path, old, new, options):
    write(tmp_path / "other.json", game(code="other"))
    exported(old, new)
    before = (tmp_path / "t.csv").read_bytes()
    for paths in [], ["other.json"]:
        run = muster("table", "export", *paths, "--output", "t.csv")
        assert run.status == 2 and "has edits that haven't been applied" in run.err
    assert (tmp_path / "t.csv").read_bytes() == before
    assert muster("table", "apply", "t.csv", *options).status == 0
    assert muster("table", "export", "--output", "t.csv").status == 0


def test_a_column_of_notes_is_work_too(exported, muster):
    exported("exported\r\n", "exported,notes\r\n")
    exported("\r\nmarsh,*", ",too cheap?\r\nmarsh,*")
    assert "columns that an export doesn't" in muster("table", "export", "--output", "t.csv").err


@pytest.mark.parametrize("content", ["unit,points\nscouts,50\n", "\0", "\n"])
def test_another_file_is_replaced_only_by_force(muster, tmp_path, content):
    write(tmp_path / "game.json", game())
    file = write(tmp_path / "t.csv", content)
    run = muster("table", "export", "--output", "t.csv")
    assert (run.status, file.read_text()) == (2, content) and "--force" in run.err
    assert muster("table", "export", "--output", "t.csv", "--force").status == 0
    assert "Reed Scouts" in file.read_text()


@pytest.mark.parametrize("comment", [None, openpyxl.comments.Comment("Too cheap?", "")])
def test_a_comment_is_work_too(muster, tmp_path, comment):
    write(tmp_path / "game.json", game())
    muster("table", "export", "--output", "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    book.active["F2"].comment = comment
    book.save(tmp_path / "t.xlsx")
    run = muster("table", "export", "--output", "t.xlsx")
    assert (run.status, "has comments" in run.err) == ((2, True) if comment else (0, False))
