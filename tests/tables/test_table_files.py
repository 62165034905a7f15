"""Getting from a text file to rows, and from a cell to its value."""

import io
import zipfile

import pytest

from muster.syntax.text import apply_edits
from muster.tables.files import TableFile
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
        "unit,models,points\nscouts,5E+00,70\n",
        "unit;size;points\nscouts;5,0 Models;70\n",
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
@pytest.mark.parametrize(
    "name", ["Épée à deux mains", "Œil", "Ogre’s “club”", "À", "É É §§§", "Þýðing"]
)
def test_short_tables_keep_their_accents(applied, name, encoding):
    run, after = applied(f"unit,name\nreeve,{name}\n".encode(encoding))
    if encoding == "cp1252" and name in ("Œil", "Þýðing"):  # The same bytes as "Śil" and "Ţýđing".
        assert (run.status, after) == (1, text(game()))
    else:
        assert after == edited(game(), "Fen Reeve", name)


@pytest.mark.parametrize(
    ("cell", "points"),
    [
        ("7.5E+01", 75),
        ("7,50e1", 75),
        ("1 200", 1200),
        ("1.200,00", 1200),
        ("1,200.0", 1200),
        ("Free", 0),
    ],
)
def test_numbers_that_can_mean_only_one_thing(applied, cell, points):
    assert applied(f"unit;points\nscouts;{cell}\n")[1] == text(repriced(points))


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("+10", "could mean 10, or 10 more than now. Write 10, or the new price"),
        ("'+10 pts", "could mean 10, or 10 more"),
        ("–5", "takes only 0 to 100,000"),
        ("7.55E+01", "no fractions"),
        ("1E+999", "no whole number"),
    ],
)
def test_numbers_that_are_refused(applied, cell, reason):
    run, after = applied(f"unit;points\nscouts;{cell}\n")
    assert (run.status, after) == (1, text(game())) and reason in run.out


@pytest.mark.parametrize(
    ("column", "cell", "reason"),
    [
        ("categories", "a, &", "no category's name"),
        ("categories", "#REF!", "no category's name"),
        ("categories", "a, A", "each once"),
        *(
            ("models", date, "is a date")
            for date in ("2027-06-10", "6/10/2027", "06.10.2027", "10-Jun", "06. Okt", "Jun-10")
        ),
    ],
)
def test_a_refused_cell_is_told_what_to_be(refused, column, cell, reason):
    refused(f"unit;points;{column}\nscouts;50;{cell}\n", reason)


def test_a_category_may_have_capitals(applied):
    assert (
        applied("unit,categories\nscouts,Monster\n")[1]
        == applied("unit,categories\nscouts,monster\n")[1]
        != text(game())
    )


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8"])
@pytest.mark.parametrize(
    "table", ["unit,name\nreeve,Střelec\n", "status,unit,categories,points\nnew,Střelec,a,1"]
)
def test_letters_that_depend_on_the_code_page_are_never_written(applied, table, encoding):
    run, after = applied(table.encode(encoding))
    assert ("could be another letter" in run.out) == (encoding == "cp1250")
    assert ("Střelec" in after, "Støelec" in after) == (encoding == "utf-8", False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize(
    ("position", "new", "row"),
    [
        (0, "007", """'007; "a;""b""\nc";é"""),
        (1, "x", 'Épée; "x";é'),
        (2, 'a "b"', 'Épée; "a;""b""\nc";"a ""b"""'),
    ],
)
def test_editing_a_cell_changes_nothing_else(tmp_path, encoding, position, new, row):
    table = "unit;notes;name\r\n{}\r\nlast;;Last"
    (tmp_path / "t.csv").write_bytes(table.format('Épée; "a;""b""\nc";é').encode(encoding))
    file = TableFile(str(tmp_path / "t.csv"))
    edit = file.cell_edit(file.sheets[0].lines[1], position, new)
    assert apply_edits(file.text.content, [edit]) == table.format(row)


def zipped(name, size):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, bytes(size))
    return output.getvalue()


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (lambda: "", "This table is empty"),
        (
            lambda: "Prices\nUnit;Value\nscouts;70",
            'no usable headings; row 2 has "Unit" and "Value"',
        ),
        (lambda: "unit,points,Points\nscouts,1,2", 'row 1: The headings "points" and "Points"'),
        (lambda: 'unit,points,note\nreeve,1,"oops\nscouts,2,', "Row 2 has a cell that starts"),
        (lambda: "ï»¿catalogue,unit,points\nother,scouts,1", "opened as Windows-1252"),
        (lambda: "unit,points\n" + "\n" * 200_000, "at most 200,000 rows"),
        (lambda: bytes(16 * 2**20 + 1), "at most 16 MiB"),
        (lambda: zipped("xl/big.xml", 97 * 2**20), "at most 96 MiB when unpacked"),
        (lambda: zipped("word/document.xml", 1), "no .xlsx workbook"),
        (lambda: zipped("content.xml", 1), "such as .ods. Save it as .xlsx"),
        (lambda: "unit,name\nreeve,Меч\n".encode("cp1251"), "Save it as CSV UTF-8"),
        (lambda: "unit,name\nreeve,Як 2\n".encode("cp1251"), "Save it as CSV UTF-8"),
        (lambda: "unit,name\nreeve,Koło\n".encode("cp1250"), "Save it as CSV UTF-8"),
        (lambda: "unit,name\nreeve,Jäger\n".encode("cp850"), "Save it as CSV UTF-8"),
        (lambda: "unit,name\nreeve,Größe\n".encode("cp850"), "Save it as CSV UTF-8"),
        (lambda: "unit,name\nreeve,Café\n".encode("cp850"), "Save it as CSV UTF-8"),
        (lambda: "unit,name\nreeve,Ξίφος\n".encode("cp1253"), "Save it as CSV UTF-8"),
        (lambda: b"\xd0\xcf\x11\xe0....", "old .xls"),
    ],
)
def test_a_file_that_is_no_usable_table(applied, table, reason):
    run, _ = applied(table())
    assert run.status == 2 and "t.csv: " in run.err and reason in run.err
