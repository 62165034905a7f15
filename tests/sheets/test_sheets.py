"""`muster show`, `muster.sheet` and the editor's preview."""

import re
from html.parser import HTMLParser
from random import Random

import pytest

from muster import Violation, cost, read_catalogue, read_list, sheet, validate
from tests.rules.test_remedies import band, random_list, reeve, scouts, stepped_game, wardens
from tests.support import brute_force
from tests.support.client import uri_of
from tests.support.repository import write
from tests.support.samples import army, edited, game, text

OVER_THE_LIMIT = """\
An army
Marsh War, version 1.0
132 of 125 points

Not legal
- This list costs 132 points, which is 7 over its limit of 125.

Any one of these would make it legal:
- Drop Bows from Reed Scouts: 120 of 125 points
- Take 5 models, not 6, in Reed Scouts: 120 of 125 points
- Remove Reed Scouts: 60 of 125 points

Band: 132 points
- Fen Reeve, with Staff: 60 points
- Reed Scouts, 6 models, with Bows (12): 72 points
"""


class Page(HTMLParser):
    """Its tags, and the text of each cell, heading and item."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], set(), []
        self.feed(html)
        self.texts = [content.strip() for content in self.texts]

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)
        if tag != "bdi":
            self.texts.append("")

    def handle_data(self, data):
        if self.texts:
            self.texts[-1] += data


@pytest.fixture
def files(tmp_path):
    write(tmp_path / "game.json", game(constraints=[]))
    write(tmp_path / "a.json", army())
    return tmp_path


def sheet_of(data, catalogue=None, **options):
    return sheet(read_list(data), read_catalogue(catalogue or game()), **options)


def test_a_sheet_says_what_is_wrong_and_how_to_mend_it(muster, files):
    assert muster("show", "--limit", 125) == (1, OVER_THE_LIMIT, "")
    assert sheet_of(army(points_limit=125), game(constraints=[])) == OVER_THE_LIMIT
    done = muster("show", "a.json")
    assert done.status == 0 and "500 points\n\nLegal\n\nBand" in done.out


def test_markdown(muster, files):
    lines = muster("show", "--format", "markdown").out.splitlines()
    assert lines[0] == "# An army" and lines[6] == "## Legal"
    assert "| 6 | Reed Scouts | Bows (12) | 72 |" in lines


def test_a_summary_has_a_line_for_each_list(muster, files):
    write(files / "b.json", army(name="Greedy", points_limit=100))
    write(files / "c.json", army(name="Lost", catalogue="desert"))
    write(files / "d.json", army(name="Old", catalogue_version="0.9"))
    write(files / "e.json", army(name="Old, greedy", catalogue_version="0.9", points_limit=100))
    write(files / "f.json", band(reeve(staff=1), {"unit": "scuots"}, name="Misspelt"))
    done = muster("show", "--format", "summary")
    assert muster("show", "d.json", "--format", "summary").status == 1
    assert [re.split(r"\s\s+", line) for line in done.out.splitlines()] == [
        ["An army", "Marsh War", "1.0", "132 of 500 points", "Legal", "a.json"],
        ["Greedy", "Marsh War", "1.0", "132 of 100 points", "Not legal", "b.json"],
        ["Lost", "desert", "1.0", "? of 500 points", "Can't be checked", "c.json"],
        ["Old", "Marsh War", "0.9", "132 of 500 points", "Outdated", "d.json"],
        ["Old, greedy", "Marsh War", "1.0", "132 of 100 points", "Not legal", "e.json"],
        ["Misspelt", "Marsh War", "1.0", "? of 500 points", "Not legal", "f.json"],
    ]


@pytest.mark.parametrize(
    ("units", "problem"),
    [
        ([reeve()], '"Fen Reeve" takes exactly 1 option from "Weapon", but has none.'),
        ([reeve(staff=1), scouts(bow=2)], 'Reed Scouts: "Bows" can be taken at most 1 time,'),
        ([reeve(staff=1), scouts(), scouts(11)], 'The 2nd Reed Scouts: "Reed Scouts" takes 5 to'),
        ([scouts()], 'The "hero" slot of "Band" takes exactly 1 unit'),
        ([{"unit": "reve"}], 'no unit "reve"; did you mean "reeve"?'),
    ],
)
def test_problems_use_names_and_say_where(units, problem):
    assert problem in sheet_of(band(*units))


def test_names_stay_text(muster, files):
    name = '<img src=x onerror=alert(1)> *a* | "b" & </title>\u202e'
    catalogue = re.sub(r'"name": "[^"]*"', lambda _: f'"name": {text(name)}', text(game()))
    write(files / "game.json", catalogue)
    write(files / "a.json", army(name=name, points_limit=130))
    html = muster("show", "--format", "html").out
    page = Page(html)
    assert not {"img", "script", "link"} & {*page.tags} and "url(" not in html
    assert page.attributes <= {"lang", "charset", "name", "content", "http-equiv", "class"}
    assert page.texts.count(name.replace("\u202e", "\\u202e")) == 6
    markdown = muster("show", "--format", "markdown").out
    assert not re.search(r"(?<!\\)(<|\*a)", markdown)
    assert "\u202e" not in html + markdown + muster("show").out


def test_the_sums_and_the_verdict_are_those_of_cost_and_validate():
    for seed in range(200):
        random = Random(seed)
        plain = brute_force.random_catalogue(random)
        fielded, catalogue = read_list(random_list(random, plain)), read_catalogue(plain)
        costing, written = cost(fielded, catalogue), sheet(fielded, catalogue)
        if "unheard-of" in written:
            continue
        head, verdict, body = re.split(r"\n\n(Legal|Not legal)\n", written)
        expected = []
        for total, units in zip(costing.detachments, costing.units, strict=True):
            expected += [total, *units]
        assert list(map(int, re.findall(r": (\d+) points?$", body, re.M))) == expected
        assert f"\n{costing.total} of {fielded.points_limit} points" in head
        assert (verdict == "Legal") == (validate(fielded, catalogue) == [])
        page = Page(sheet(fielded, catalogue, format="html"))
        tags = [tag for tag in page.tags if tag != "bdi"]
        cells = [content for tag, content in zip(tags, page.texts, strict=True) if tag == "td"]
        assert list(map(int, cells[3::4])) == [
            points for units in costing.units for points in units
        ]


def test_own_constraints_count_in_the_verdict_and_the_remedies():
    class NoBows:
        def check(self, army, catalogue, costing):
            if any("bow" in selection.options for selection in army.detachments[0].units):
                yield Violation("constraint", "No bows.")

    assert (
        "Not legal\n- No bows.\n\nAny one of these would make it legal:\n"
        "- Drop Bows from Reed Scouts: 120 of 500 points\n"
        "- Remove Reed Scouts: 60 of 500 points\n\n"
    ) in sheet_of(army(), constraints=iter([NoBows()]))


def test_a_constraint_that_fails_leaves_only_that_list_unchecked(muster, files):
    write(files / "b.json", army(id="b", points_limit=100))
    write(
        files / "rules.py",
        "class Fragile:\n"
        "    def check(self, army, catalogue, costing):\n"
        "        return {'a': []}[army.id]\n"
        "CONSTRAINTS = [Fragile()]\n",
    )
    done = muster("show", "--constraints", "rules.py")
    assert done.status == muster("check", "--constraints", "rules.py").status
    assert re.findall("^Legal|^Not legal|^Can't be checked", done.out, re.M) == [
        "Legal",
        "Can't be checked",
    ]
    assert done.out.count("The constraint Fragile failed") == 1


@pytest.mark.parametrize(
    ("selection", "line"),
    [
        ({"unit": "ghost"}, '"ghost": ? points'),
        (scouts(cape=1), 'Reed Scouts, 5 models, with "cape": ? points'),
    ],
)
def test_a_total_is_unknown_while_a_unit_has_no_price(selection, line):
    lines = sheet_of(band(reeve(staff=1), selection, points_limit=50)).splitlines()
    assert lines[2] == "? of 50 points"
    assert {"Band: ? points", "- Fen Reeve, with Staff: 60 points", f"- {line}"} <= {*lines}
    assert any(line.startswith("- This list costs at least") for line in lines)


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_each_share_shows_what_is_spent_of_it(format):
    shares = [
        {"type": "points-share", "category": "hero", "max_percent": 25},
        {"type": "points-share", "category": "troops", "min_percent": 10},
        {"type": "points-share", "unit": "reeve", "min_percent": 1, "max_percent": 33},
    ]
    written = sheet_of(army(points_limit=450), game(constraints=shares), format=format)
    assert "Hero: 60 points spent; at most 112 (25 %)" in written
    assert "Troops: 72 points spent; at least 45 (10 %)" in written
    assert "Fen Reeve: 60 points spent; at least 5 (1 %) and at most 148 (33 %)" in written


def test_a_share_with_only_a_least_is_not_said_to_have_a_most():
    catalogue = game(constraints=[{"type": "points-share", "category": "hero", "min_percent": 20}])
    _, share = validate(read_list(army(points_limit=50)), read_catalogue(catalogue))
    assert share.values == {"category": "hero", "points": 60, "limit": 50, "max_percent": 100}
    assert share.message == (
        'The "hero" units can\'t cost more than the whole limit of 50 points, but cost 60.'
    )


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_a_sheet_says_when_no_single_edit_will_do(format):
    assert "found no single edit" in sheet_of(band(reeve(), scouts(1)), format=format)
    assert "single edit" not in sheet_of(army(), format=format)


def test_a_step_goes_by_the_plain_name():
    written = sheet_of(band(reeve(staff=1), wardens(10, 10)), stepped_game())
    assert "\n- Wardens, 10 models: 110 points\n" in written


@pytest.mark.parametrize(
    ("name", "content", "verdict"),
    [
        ("a.json", edited(army(), '"models": 6', '"models": '), "Can't be checked"),
        ("a.json", text(army())[:-40], "Can't be checked"),
        ("a.json", army(catalogue_version="0.9"), "Not legal"),
        ("game.json", game(max_detachments=99), "Can't be checked"),
        ("other.json", game(code="other", max_detachments=99), "Legal"),
        ("muster.toml", '[expect."a.json"]\npoints = 1', "Legal"),
    ],
)
def test_the_exit_status_is_that_of_check(muster, files, name, content, verdict):
    write(files / name, content)
    done = muster("show")
    assert done.status == muster("check").status == 1
    assert f"\n{verdict}\n" in done.out and "Fen Reeve" in done.out and '""' not in done.out
    assert f"\n{verdict}\n- " in done.out or ".json" in done.err


def test_a_list_that_is_expected_to_be_illegal_passes_but_is_not_called_legal(muster, files):
    write(files / "a.json", army(points_limit=100))
    write(files / "muster.toml", '[expect."a.json"]\nrules = ["points-limit"]')
    done = muster("show")
    assert done.status == 0 and "\nNot legal\n" in done.out


def test_output_takes_its_format_from_its_name_and_spares_our_files(muster, files):
    write(files / "b.json", army(name="Écuyers"))
    assert muster("show", "--output", "Sheets.HTML") == (0, "", "")
    page = Page((files / "Sheets.HTML").read_text("utf-8"))
    assert page.tags.count("article") == 2 and "Écuyers" in page.texts
    for name in "a.json", "game.json":
        before = (files / name).read_bytes()
        assert muster("show", "b.json", "--output", name).status == 2
        assert (files / name).read_bytes() == before
    assert "Can't write" in muster("show", "--output", "absent/sheets.md").err


def test_with_no_list_there_is_nothing_to_show(muster, files):
    assert muster("show", "game.json") == (2, "", "muster: Found no list in game.json.\n")


def test_the_preview_follows_edits(editor, files):
    def preview():
        answer = editor.request("muster/sheet", {"uri": uri_of(files / "a.json")})
        return Page(answer["html"]).texts

    editor.open(files / "game.json")
    editor.open(files / "a.json")
    assert {"132 of 500 points", "Legal"} <= {*preview()}
    editor.replace(files / "a.json", "500", "125")
    assert {"Not legal", "Drop Bows from Reed Scouts: 120 of 125 points"} <= {*preview()}
    editor.replace(files / "a.json", '"models": 6', '"models": ')
    assert {"? of 125 points", "Can't be checked"} <= {*preview()}
    editor.replace(files / "a.json", '"models": ', '"models": 6')
    editor.replace(files / "game.json", '"Bog Wyrm"', '""')
    assert "Can't be checked" in preview()
    assert 'of the catalogue "game.json": A name can\'t be empty.' in " ".join(preview())


def test_a_list_whose_only_fault_is_its_version_is_told_to_move():
    written = sheet(read_list(army()), read_catalogue(game(version="1.1")))
    assert 'legal:\n- Move the list to version "1.1": 132 of 500 points\n\n' in written


@pytest.mark.parametrize("name", ["x.pdf", "x.DOCX", "x.xlsx", "muster.toml", "cut.json"])
def test_output_is_refused_where_it_would_mislead_or_destroy(muster, tmp_path, name):
    write(tmp_path / "game.json", game())
    write(tmp_path / "a.json", army())
    write(tmp_path / "muster.toml", "# Settings")
    write(tmp_path / "cut.json", '{"id": "a", "na')
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    run = muster("show", "a.json", "--output", name)
    assert run.status == 2 and re.search("ends in .html|left alone", run.err)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_legal_list_that_fails_its_expectation_is_explained(muster, tmp_path):
    write(tmp_path / "game.json", game())
    write(tmp_path / "a.json", army())
    write(tmp_path / "muster.toml", '[expect."a.json"]\npoints = 1')
    run = muster("show", "--format", "summary")
    assert run.status == 1 and "Legal" in run.out
    assert run.err.startswith("muster: a.json fails its [expect] entry. Expected a legal list of 1")


@pytest.mark.parametrize("limit", [500, 100])
def test_a_players_sheet_is_the_same_whatever_is_expected_of_it(muster, files, limit):
    plain = muster("show", "--limit", limit).out
    write(files / "muster.toml", '[expect."a.json"]\nrules = ["slot"]')
    assert muster("show", "--limit", limit).out == plain
