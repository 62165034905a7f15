"""Reading tables' files, and exporting."""

import csv
import io
import json
import zipfile

import openpyxl
import pytest

from muster import read_catalogue
from tests.support import DATA, workloads
from tests.support.repository import write
from tests.support.samples import edited, game, repriced, text
from tests.support.tables import workbook


@pytest.mark.parametrize(
    "table",
    [
        "unit,points\nscouts,70\n",
        "Points ; UNIT\r\n70,0;Reed Scouts",
        "unit\tpoints\rreed  scouts\t70.0\r",
        "name,points\nRéed Scouts,70 pts\n",
        'unit, points\n"Reed Scouts", "70,00 Points"\n',
        "Prices, spring; all armies\n\n,\nunit,points\n,\nscouts,7.0E+01\n\nunit,points\n",
        "sep=;\nCatalog;Unit;Points per model;Points\nMarsh War;scouts;;70\n",
        "unit,points,points_per_model\nscouts,70\n",
        "unit;points\nRéed Scouts;70\n".encode("cp1252"),
        "unit\tpoints\nRéed Scouts\t70\n".encode("utf-16"),
        "unit,points\nRéed\u00a0Scouts,70\n".encode("utf-8-sig"),
        workbook(
            ["Prices"], [], [None, "Unit", "Points"], [None, "scouts", 0.7 * 100.00000000000001]
        ),
    ],
)
def test_a_table_is_read_as_people_save_it(applied, table):
    run, after = applied(table)
    assert (run.status, after) == (0, text(repriced(70)))
    assert run.out.startswith("Reed Scouts 50 → 70, in Marsh War")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Épée à deux mains", "Œil", "Ogre’s “club”", "À", "ÉÉÉ §§§"])
def test_short_tables_keep_their_accents(applied, name, encoding):
    _, after = applied(f"unit,name\nreeve,{name}\n".encode(encoding))
    assert after == edited(game(), "Fen Reeve", name)


@pytest.mark.parametrize(
    ("cell", "points"), [("1 200", 1200), ("1.200,00", 1200), ("1,200.0", 1200), ("Free", 0)]
)
def test_numbers_that_can_mean_only_one_thing(applied, cell, points):
    assert applied(f"unit;points\nscouts;{cell}\n")[1] == text(repriced(points))


def zipped(name, size):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, bytes(size))
    return output.getvalue()


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (lambda: "", "This table is empty"),
        (lambda: "Prices\nUnit;Cost\nscouts;70", 'no usable headings; row 2 has "Unit" and "Cost"'),
        (lambda: "unit,points,Points\nscouts,1,2", 'Two columns of row 1 are headed "points"'),
        (lambda: 'unit,points,note\nreeve,1,"oops\nscouts,2,', "Row 2 has a cell that starts"),
        (lambda: "ï»¿catalogue,unit,points\nother,scouts,1", "opened as Windows-1252"),
        (lambda: "unit,points\n" + "\n" * 200_000, "at most 200,000 rows"),
        (lambda: bytes(16 * 2**20 + 1), "at most 16 MiB"),
        (lambda: zipped("xl/big.xml", 97 * 2**20), "at most 96 MiB when unpacked"),
        (lambda: zipped("content.xml", 1), "no .xlsx workbook"),
        (lambda: b"\xd0\xcf\x11\xe0....", "old .xls"),
        (lambda: workbook(["unit", "points"], ["scouts", "=1+1"]), "cell B2 of"),
    ],
)
def test_a_file_that_is_no_usable_table(applied, table, reason):
    run, _ = applied(table())
    assert run.status == 2 and "t.csv: " in run.err and reason in run.err


def test_a_workbook_with_merged_cells_and_several_sheets(applied):
    def change(book):
        book.active.merge_cells("A2:A3")
        book.create_sheet("Notes").append(["Ask about bows"])
        for title, points in ("More", 70), ("Hidden", 1):
            book.create_sheet(title).append(["unit", "points"])
            book[title].append(["scouts", points])
        book["Hidden"].sheet_state = "hidden"

    rows = ["unit", "option", "points"], ["reeve", "staff", 0], [None, "bow", 6]
    run, after = applied(workbook(*rows, change=change))
    assert after == edited(repriced(70), '"points": 5}', '"points": 6}')
    assert 'The sheet "Notes" has no headings' in run.err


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
    assert list(map("|".join, rows)) == [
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


def test_other_values_with_no_heading_and_hidden_sheets_are_named_once(applied):
    def hide(book):
        book.create_sheet("Old").sheet_state = "hidden"

    rows = ["name", "points"], ["scouts", 70, "Bog Wyrm", 2], ["reeve", 60, "Bow", 1]
    run, after = applied(workbook(*rows, change=hide))
    assert after == text(repriced(70))
    assert run.err.splitlines() == [
        't.csv: The sheet "Old" is hidden, and is ignored.',
        "t.csv: The values in columns C and D have no heading, and are ignored.",
    ]
