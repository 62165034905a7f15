"""Exporting tables and applying them."""

import csv
import io
import json
import random
import re
import zipfile
from datetime import datetime, time

import openpyxl
import pytest

from muster import read_catalogue
from tests.support import DATA, workloads
from tests.support.client import Client, RequestFailed, apply
from tests.support.repository import write
from tests.support.samples import army, edited, game, repriced, text


@pytest.fixture
def applied(muster, tmp_path):
    """Applies a table to a catalogue, and gives the run and the catalogue's new text."""

    def run(table, catalogue=None, *options):
        file = write(tmp_path / "game.json", catalogue or text(game()))
        (tmp_path / "t.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
        return muster("table", "apply", "t.csv", *options), file.read_bytes().decode()

    return run


def workbook(*rows, change=lambda book: None):
    book, output = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(output)
    return output.getvalue()


def with_shields(*prices):
    def unit(index, price):
        shield = {"code": "shield", "name": "Shield", "points": price}
        kit = {"code": "kit", "name": "Kit", "options": [shield]}
        return {"code": f"u{index}", "name": f"Unit {index}", "option_groups": [kit]}

    return text(game(units=[unit(*one) for one in enumerate(prices)], constraints=[]))


@pytest.mark.parametrize(
    "table",
    [
        "unit,points\nscouts,70\n",
        "Points ; UNIT\r\n70,0;Reed Scouts",
        "unit\tpoints\rreed  scouts\t70.0\r",
        "name,points\nRéed Scouts,70 pts\n",
        'unit, points\n"Reed Scouts", "70,00 Points"\n',
        "Prices, spring; all armies\n\n,\nunit,points\n,\nscouts,+70\n\nunit,points\n",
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
        ("unit,categories\nscouts,Heavy foot", '"Heavy" is no code'),
        ("unit,categories\nscouts,a a", "each once"),
        ('unit,name\nscouts,"Two\nlines"', "a name is one line"),
        ("unit,max\nscouts,2", 'a unit, which has no "max"'),
        ("unit,group,points\nscouts,kit,2", "names a group but no option"),
        ("unit,points\n,2", "names no unit or option"),
        ("unit,min_models\nscouts,11", 'refuse "Reed Scouts" in game.json: "max_models" must'),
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
    assert re.findall(r"row (\d)", run.out) == ["4", "5"]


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


def test_a_name_that_looks_the_same_is_the_same(applied):
    before = edited(game(), "Fen Reeve", "Fén Reeve")
    assert applied("unit,name\nreeve,Fe\u0301n\u00a0Reeve", before)[1] == before


def test_a_table_with_no_rows_says_so(applied):
    assert "no rows" in applied("unit,points\n")[0].err


def test_other_columns_are_named_once(applied):
    run, _ = applied("unit,Page,points,Notes\nscouts,1,70,x\nreeve,2,60,y\n")
    assert run.err == 't.csv: The columns "Page" and "Notes" are ignored.\n'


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


@pytest.mark.parametrize(
    ("before", "rows", "after"),
    [
        ((1, 1, 1), ",Shield,3", (3, 3, 3)),
        ((1, 1, 2), "*,Shield,3", (3, 3, 3)),
        ((1, 1, 2), "u2,Shield,4\n,Shield,3", (3, 3, 4)),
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


def test_a_star_beside_a_name_renames_nothing(applied):
    assert applied("unit,name,points\n*,Shield,3", with_shields(1, 2))[1] == with_shields(3, 3)


def test_a_code_wins_over_a_name(applied):
    before = with_shields(1, 1).replace('"code": "shield"', '"code": "pavise"', 1)
    after = with_shields(1, 3).replace('"code": "shield"', '"code": "pavise"', 1)
    assert applied("unit,option,points\n*,shield,3", before)[1] == after
    by_name = before.replace('"shield"', '"targe"')
    assert applied("unit,option,points\n*,shield,3", by_name)[1].count('"points": 3') == 2


def test_every_column_can_be_set_and_absent_keys_are_added(applied):
    table = (
        "unit;option;name;points;pointsPerModel;Min models;MAX_MODELS;categories;per model;max\n"
        "bog.wyrm-2;;Wyrms;;9;2;4;monster, beast;;\n"
        "reeve;staff;;1;;;;;WAHR;2\n"
    )
    units = json.loads(applied(table)[1])["units"]
    assert units[2] == game()["units"][2] | {
        "name": "Wyrms",
        "categories": ["monster", "beast"],
        "points_per_model": 9,
        "min_models": 2,
        "max_models": 4,
    }
    staff = {"code": "staff", "name": "Staff", "points": 1, "per_model": True, "max": 2}
    assert units[0]["option_groups"][0]["options"][1] == staff


def test_an_unwritten_most_stays_where_the_table_has_it(applied):
    before = edited(game(), ' "max_models": 10,', "")
    scouts = json.loads(applied("unit,min_models,max_models\nscouts,3,5", before)[1])["units"][1]
    assert (scouts["min_models"], scouts["max_models"]) == (3, 5)


def test_a_table_that_renames_by_name_still_fits_afterwards(applied):
    table = "unit,option,name,points\nFen Reeve,,Bog Reeve,\nFen Reeve,Bow,,6\n"
    run, after = applied(table)
    assert "Fen Reeve renamed to Bog Reeve" in run.out
    assert applied(table, after)[0].out == "The catalogues already agree with the table.\n"


def test_a_renaming_that_would_lose_its_row_is_refused(applied):
    run, _ = applied("unit,option,name\nu0,Shield,Pavise\n", with_shields(1, 1))
    assert run.status == 1 and "row 2: This row goes by a name that the table changes" in run.out


def test_a_dry_run_writes_nothing(applied):
    run, after = applied("name,points\nShield,0", with_shields(1, 1, 1, 1), "--dry-run")
    assert after == with_shields(1, 1, 1, 1)
    assert run.out == "Shield 1 → 0, on 4 units in Marsh War\nWould change 4 values in 1 file.\n"


def test_a_catalogue_that_does_not_load_stops_the_job(applied, muster):
    run, _ = applied("unit,points\nscouts,70", edited(game(), "60", '"60"'))
    for one in run, muster("table", "export", "--output", "out.csv"):
        assert one.status == 2 and "refuses game.json" in one.err


def test_an_archived_copy_is_left_alone(applied, muster, tmp_path):
    old = write(tmp_path / "archive/game.json", text(repriced(40, version="0.9")))
    assert applied("unit,points\nscouts,70")[1] == text(repriced(70))
    assert old.read_text() == text(repriced(40, version="0.9"))
    assert "for 1 catalogue" in muster("table", "export", "--output", "out.csv").out


def test_one_catalogue_takes_its_part_of_a_table(applied, tmp_path):
    other = write(tmp_path / "other.json", text(game(code="other")))
    table = "catalogue,unit,points\nmarsh,scouts,70\nother,scouts,80"
    run, after = applied(table, None, "game.json")
    assert (after, other.read_text()) == (text(repriced(70)), text(game(code="other")))
    assert "Left out 1 row" in run.err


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


@pytest.mark.parametrize("seed", range(6))
def test_an_apply_changes_the_numbers_that_it_names_and_nothing_else(muster, tmp_path, seed):
    rng, games = random.Random(seed), workloads.real_shape(3, seed)[1:]
    tabs = lambda data: json.dumps(data, indent="\t").replace("\n", "\r\n")  # noqa: E731
    layouts = [rng.choice([workloads.indented, workloads.one_line, tabs]) for _ in games]
    for data, layout in zip(games, layouts, strict=True):
        (tmp_path / f"{data['code']}.json").write_bytes(layout(data).encode())
    units = [unit for data in games for unit in data["units"]]
    options = [(u, o) for u in units for group in u["option_groups"] for o in group["options"]]
    rows = []
    for name in sorted({option["name"] for _, option in rng.sample(options, 15)}):
        rows.append(["*", name.upper(), price := rng.randrange(200)])
        for _, option in options:
            option["points"] = price if option["name"] == name else option["points"]
    for unit, option in rng.sample(options, 15) + [(one, one) for one in rng.sample(units, 5)]:
        option["points"] = rng.randrange(200)
        rows.append([unit["name"], "" if option is unit else option["code"], option["points"]])
    rng.shuffle(rows)
    lines = (";".join(map(str, row)) for row in [["unit", "option", "points"], *rows])
    write(tmp_path / "t.csv", "\n".join(lines))

    assert muster("table", "apply", "t.csv").status == 0
    for data, layout in zip(games, layouts, strict=True):
        assert (tmp_path / f"{data['code']}.json").read_bytes() == layout(data).encode()
    assert "already agree" in muster("table", "apply", "t.csv").out


def test_the_editor_exports_unsaved_text_and_applies_a_table_as_one_edit(tmp_path):
    opened = write(tmp_path / "a.json", text(game()))
    closed = write(tmp_path / "b.json", text(game(code="b")))
    table = tmp_path / "t.csv"
    with Client(tmp_path) as editor:
        editor.open(opened)
        editor.replace(opened, '"points": 50', '"points": 555')
        where = {"output": table.as_uri()}
        assert "2 catalogues" in editor.request("muster/exportTable", where)["message"]
        assert ",555," in table.read_text()
        one = where | {"uri": closed.as_uri()}
        assert "1 catalogue " in editor.request("muster/exportTable", one)["message"]
        assert editor.request("muster/applyTable", {"table": table.as_uri()})["edit"] is None

        write(table, "unit,points\nscouts,70")
        changes = editor.request("muster/applyTable", {"table": table.as_uri()})["edit"]["changes"]
        assert apply(text(repriced(555)), changes[opened.as_uri()]) == text(repriced(70))
        assert apply(closed.read_text(), changes[closed.as_uri()]) == text(repriced(70, code="b"))

        write(table, "unit,points\nscout,70")
        with pytest.raises(RequestFailed, match='row 2: There is no unit "scout"; did you mean'):
            editor.request("muster/applyTable", {"table": table.as_uri()})


def renaming(name):
    return f"unit,option,name\nreeve,staff,{name}\n"


@pytest.mark.parametrize(
    ("old", "table", "cause"),
    [
        ("Меч", renaming("Меч").encode("cp1252", "replace"), "lost.*CSV UTF-8 or .xlsx"),
        ("Staff", renaming("Посох").encode("cp1252", "replace"), "lost"),
        ("Łuk wężowy", renaming("Luk wezowy"), "lost"),
        ("Kılıç", renaming("K?l?ç").encode("cp1252"), "lost"),
        ("Меч", renaming("Меч").encode("cp1251"), "encoding.*CSV UTF-8 or .xlsx"),
        ("Meč", renaming("Meč").encode("cp1250"), "encoding"),
        ("Épée", renaming("Ã‰pÃ©e"), "encoding"),
        ("Staff", renaming("#BEZUG!"), "error"),
        *(
            ("Staff", workbook(["unit", "option", "name"], ["reeve", "staff", cell]), cause)
            for cell, cause in [
                ("#REF!", "error"),
                ("#NAME?", "error"),
                ("#N/A", "error"),
                (datetime(2027, 3, 1), "date"),
                (time(3, 1), "date"),
            ]
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "saved",
)
def test_a_name_that_a_spreadsheet_damaged_is_refused(applied, old, table, cause):
    before = edited(game(), "Staff", old)
    run, after = applied(table, before)
    assert (run.status, after) == (1, before)
    assert re.search(f"row 2: This would rename .*{cause}", run.out)


@pytest.mark.parametrize(
    ("old", "new"), [("Меч", "Щит"), ("Épée", "Epee"), ("LÃ©vy", "Lévy"), ("Staff", "#1 staff?")]
)
def test_a_name_that_may_be_meant_is_taken(applied, old, new):
    assert applied(renaming(new), edited(game(), "Staff", old))[1] == edited(game(), "Staff", new)


def test_the_exceptions_in_other_configured_tables_win(muster, check, tmp_path):
    file = write(tmp_path / "game.json", before := with_shields(3, 2, 3))
    write(tmp_path / "muster.toml", 'tables = ["*.csv"]')
    table = write(tmp_path / "spring.csv", "unit,option,points\n*,Shield,1")
    write(tmp_path / "exc.csv", "unit,option,points\nu1,Shield,2\nu2,Shield,4\nu0,,9\nghost,,1")
    with Client(tmp_path) as editor:
        changes = editor.request("muster/applyTable", {"table": table.as_uri()})["edit"]["changes"]
    assert muster("table", "apply", "spring.csv", "game.json").status == 0
    assert file.read_text() == apply(before, changes[file.as_uri()]) == with_shields(1, 2, 4)
    write(tmp_path / "other.tsv", table.read_text())
    muster("table", "apply", "other.tsv")
    assert file.read_text() == with_shields(1, 1, 1)


@pytest.mark.parametrize(
    ("folder", "is_archive"),
    [
        *((one, True) for one in ["Archives", "_archived", "old/archive-2026", "v1.2 archive/a"]),
        *((one, False) for one in ["Imperial Archives", "archive-keepers", "archivist"]),
    ],
)
def test_only_a_folder_named_archive_is_left_out_and_that_is_said(
    muster, tmp_path, folder, is_archive
):
    write(tmp_path / "game.json", game())
    write(tmp_path / folder / "b.json", game(code="b"))
    write(tmp_path / "list.json", army())
    note = "Left out 1 archived catalogue."
    export = muster("table", "export", "--output", "t.csv")
    assert ("for 1 catalogue " in export.out) == is_archive
    runs = (
        export,
        muster("table", "apply", "t.csv"),
        muster("show", "list.json", "--catalogue", "."),
    )
    assert [note in run.err for run in runs] == [is_archive] * 3


def test_the_editor_says_that_it_left_out_an_archive(tmp_path):
    write(tmp_path / "game.json", game())
    write(tmp_path / "archive/b.json", game(code="b"))
    table = (tmp_path / "t.csv").as_uri()
    with Client(tmp_path) as editor:
        for request, key in ("muster/exportTable", "output"), ("muster/applyTable", "table"):
            assert "Left out 1 archived" in editor.request(request, {key: table})["message"]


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
