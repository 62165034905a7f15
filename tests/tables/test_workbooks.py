"""Reading workbooks, as spreadsheet programs and scripts write them."""

import datetime
import io
import re
import zipfile

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from tests.support.samples import edited, game, repriced, text
from tests.support.tables import workbook

HEADINGS = ["unit", "points"]
SHEET = "xl/worksheets/sheet1.xml"


def rewritten(data, change, part=SHEET):
    """Return a workbook with a change to the XML of one part, or of all for None."""
    output = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            xml = old.read(name).decode()
            new.writestr(name, change(xml) if part in (name, None) else xml)
    return output.getvalue()


def strict(xml):
    for name in "spreadsheetml/2006/main", "officeDocument/2006/relationships":
        new = "http://purl.oclc.org/ooxml/" + name.replace("2006/", "")
        xml = xml.replace(f"http://schemas.openxmlformats.org/{name}", new)
    return xml


def prefixed(xml):
    return re.sub("(</?)", r"\1x:", xml).replace("xmlns=", "xmlns:x=")


@pytest.mark.parametrize(
    ("change", "part"),
    [(strict, None), (prefixed, SHEET), (lambda xml: re.sub(r' r="\w+"', "", xml), SHEET)],
)
def test_other_dialects_are_read(applied, change, part):
    run, after = applied(rewritten(workbook(HEADINGS, ["scouts", 70]), change, part))
    assert (run.status, after) == (0, text(repriced(70)))


def with_formula(cell, calculated):
    data = workbook(HEADINGS, ["scouts", 12345], ["reeve", 60.0])
    data = rewritten(data, lambda xml: re.sub('<c r="B2".*?</c>', f'<c r="B2"{cell}</c>', xml))
    if calculated:
        return rewritten(data, lambda xml: xml.replace("fullCalcOnLoad", "x"), "xl/workbook.xml")
    return data


@pytest.mark.parametrize(
    ("cell", "calculated"),
    [
        ("><f>7*10</f><v>0</v>", False),
        ("><f>7*10</f><v>0</v>", True),
        (' t="str"><f>7*10</f><v>0</v>', True),
        ("><f>7*10</f>", True),
        ('><f t="shared" si="0"/><v/>', True),
    ],
)
@pytest.mark.parametrize("dialect", [str, prefixed])
def test_a_formula_with_no_result_refuses_only_its_row(applied, cell, calculated, dialect):
    before = edited(game(), "60", "55")
    run, after = applied(rewritten(with_formula(cell, calculated), dialect), before, "--partial")
    assert (run.status, after) == (1, text(game()))
    assert 'row 2: "points" is a formula with 0 or no stored result' in run.out


@pytest.mark.parametrize(
    ("cell", "points"), [("><f>7*10</f><v>70</v>", 70), (' t="str"><f>""</f><v></v>', 50)]
)
def test_a_calculated_formula_gives_its_result(applied, cell, points):
    run, after = applied(with_formula(cell, calculated=True))
    assert (run.status, after) == (0, text(repriced(points)))


def test_escapes_are_undone(applied):
    _, after = applied(workbook(["unit", "name"], ["reeve", "Old Reeve_x000D_"]))
    assert after == edited(game(), "Fen Reeve", "Old Reeve")


@pytest.mark.parametrize("cell", ["#N/A", datetime.date(2027, 3, 1)])
def test_errors_and_dates_are_no_prices(applied, cell):
    run, _ = applied(workbook(HEADINGS, ["scouts", cell]))
    assert run.status == 1 and f'"points" is "{cell}"' in run.out


def test_rows_that_a_filter_hides_are_applied_and_counted(applied):
    def hide(book):
        for number in 2, 3, 9:
            book.active.row_dimensions[number].hidden = True

    run, after = applied(workbook(HEADINGS, ["scouts", 70], ["reeve", 60], change=hide))
    assert after == text(repriced(70)) and 'Read 2 rows too that "Sheet" hides' in run.err


def test_columns_far_to_the_right_are_read(applied):
    gap = [None] * 150
    _, after = applied(workbook(["unit", *gap, "points"], ["scouts", *gap, 70]))
    assert after == text(repriced(70))
    run, _ = applied(workbook(HEADINGS, ["scouts", None, *gap, 70]))
    assert run.status == 1 and "column EW, which has no heading" in run.out


@pytest.mark.parametrize(
    ("upper", "lower", "merged"),
    [
        (["Unit", "Points", "Notes"], [None, None, "(ours)"], ["A1:A2", "B1:B2"]),
        (["Unit", "Cost", None], [None, "Points", "Points per model"], ["A1:A2", "B1:C1"]),
        (["Unit", "Points", "Points"], [None, None, "per model"], ["A1:A2"]),
    ],
)
def test_headings_merged_over_two_rows(applied, upper, lower, merged):
    def merge(book):
        for cells in merged:
            book.active.merge_cells(cells)

    run, after = applied(workbook(upper, lower, ["scouts", 70, 10], change=merge))
    assert (run.status, after) == (0, text(repriced(70)))


@pytest.mark.parametrize(
    ("part", "end", "more", "reason"),
    [
        (SHEET, "</sheetData>", lambda: f"<row>{'<c/>' * 3_000_000}</row>", "times its size"),
        ("xl/styles.xml", "</cellXfs>", lambda: "<xf/>" * 3_000_000, "times its size"),
        (
            SHEET,
            "</sheetData>",
            lambda: '<row r="100000"><c r="ZZ100000"><v>1</v></c></row>',
            "as far as row 100,000 and column ZZ",
        ),
    ],
)
def test_a_small_file_that_would_fill_the_memory_is_refused(applied, part, end, more, reason):
    data = workbook(HEADINGS, ["scouts", 70])
    run, _ = applied(rewritten(data, lambda xml: xml.replace(end, more() + end), part))
    assert run.status == 2 and reason in run.err


def test_formatted_empty_rows_count_toward_no_limit(applied):
    rows = "".join(f'<row r="{n}"><c r="ZZ{n}" s="0"></c></row>' for n in range(3, 1_000_000, 50))
    data, end = workbook(HEADINGS, ["scouts", 70]), "</sheetData>"
    assert applied(rewritten(data, lambda xml: xml.replace(end, rows + end)))[1] == text(
        repriced(70)
    )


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


def test_other_values_with_no_heading_and_hidden_sheets_are_named_once(applied):
    def hide(book):
        book.create_sheet("Old").sheet_state = "hidden"

    rows = ["name", "points"], ["scouts", 70, "Bog Wyrm", 2], ["reeve", 60, "Bow", 1]
    run, after = applied(workbook(*rows, change=hide))
    assert after == text(repriced(70))
    assert run.err.splitlines()[:2] == [
        't.csv: The sheet "Old" is hidden, and is ignored.',
        "t.csv: The values in column C, which has no heading, are ignored.",
    ]


def test_a_number_in_mixed_formats_refuses_only_its_row(applied):
    raised = TextBlock(InlineFont(vertAlign="superscript"), "1")
    name = CellRichText("Reed ", TextBlock(InlineFont(b=True), "Scouts"))
    table = workbook(HEADINGS, ["reeve", CellRichText("65", raised)], [name, 70])
    run, after = applied(table, None, "--partial")
    assert after == text(repriced(70)) and '"65" and "1" in different formats' in run.out


@pytest.mark.parametrize("spelt", [lambda name: name.replace("/", "\\"), str.title, str.upper])
def test_parts_are_found_however_their_names_are_spelt(applied, spelt):
    output = io.BytesIO()
    data = io.BytesIO(workbook(HEADINGS, ["scouts", 70]))
    with zipfile.ZipFile(data) as old, zipfile.ZipFile(output, "w") as new:
        for name in old.namelist():
            new.writestr(spelt(name), old.read(name))
    assert applied(output.getvalue())[1] == text(repriced(70))
