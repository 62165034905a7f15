"""Tables as a second source of truth, in the checker and live."""

import pytest

from muster.cli.targets import current_catalogues
from muster.tables.check import Tables
from muster.tables.row_fixes import row_fixes
from tests.rules.test_copies import heroes, items
from tests.support import workloads
from tests.support.client import Client, apply, covered
from tests.support.repository import write
from tests.support.samples import edited, game, repriced, text
from tests.support.tables import with_shields, workbook


def messages(run, path):
    return [
        (fault["line"], fault["rule"], fault["message"]) for fault in run.files[path]["diagnostics"]
    ]


def test_a_stale_price_and_a_unit_that_was_never_entered(check, tmp_path):
    write(tmp_path / "game.json", game())
    write(tmp_path / "t.csv", "Spring\nunit,points\nReed Scouts,70\nreeve,60\nBog Worm,9\n")
    run = check("--table", "t.csv")
    assert (run.status, check("--table", "t.csv", "--strict").status) == (0, 1)
    assert run.rules == {
        "game.json": ["table-mismatch", "table-missing"],
        "t.csv": ["table-unmatched"],
    }
    stale, _ = run.files["game.json"]["diagnostics"]
    assert stale["message"] == '"Reed Scouts" has "points": 50, but t.csv says 70.'
    assert messages(run, "t.csv") == [
        (5, "table-unmatched", 'There is no unit "Bog Worm"; did you mean "Bog Wyrm"?')
    ]


def test_a_workbooks_lines_are_its_rows(check, tmp_path):
    write(tmp_path / "game.json", game())
    write(tmp_path / "t.xlsx", workbook([], ["unit", "points"], [], ["scouts", 7.5]))
    run = check("--table", "t.xlsx")
    assert run.status == 1
    assert [message[:2] for message in messages(run, "t.xlsx")] == [(4, "bad-table-row")]


def test_the_rows_of_several_tables_count_together(check, tmp_path):
    write(tmp_path / "game.json", with_shields(1, 2))
    without_tables = check().rules
    write(tmp_path / "muster.toml", 'tables = ["points/*.csv"]\n')
    write(tmp_path / "points/all.csv", "unit,option,points\n*,shield,1")
    write(tmp_path / "points/heroes.csv", "unit,option,points\nu1,shield,2")
    assert check().rules == without_tables
    write(tmp_path / "points/more.csv", "unit,option,points\nu1,shield,3")
    [(_, rule, message)] = messages(check(), "points/more.csv")
    assert rule == "bad-table-row" and "2 in row 2 of heroes.csv" in message


def test_rows_for_a_catalogue_that_was_not_named_still_match(check, tmp_path):
    write(tmp_path / "muster.toml", 'tables = ["t.csv"]\n')
    write(tmp_path / "a.json", game())
    write(tmp_path / "b.json", game(code="b"))
    write(tmp_path / "archive/b.json", repriced(40, code="b", version="0.9"))
    write(tmp_path / "t.csv", "catalogue,unit,points\nb,scouts,50")
    assert check("a.json").rules == check().rules == {}


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_checking_against_an_export_is_clean(muster, check, tmp_path, ending):
    workloads.write_real_shape(tmp_path, catalogues=3, lists=0)
    muster("table", "export", "--output", f"t.{ending}")
    assert check("--table", f"t.{ending}").rules == check().rules


def test_checking_against_an_applied_table_is_clean_on_all_cores(muster, check, tmp_path):
    workloads.write_real_shape(tmp_path, catalogues=12, lists=0)
    games, before = workloads.real_shape(12), check().rules
    rows = [f"{data['units'][1]['name']},{100 + index}" for index, data in enumerate(games)]
    write(tmp_path / "t.csv", "\n".join(["name,points", *rows]))
    assert all("table-mismatch" in rules for rules in check("--table", "t.csv").rules.values())
    assert muster("table", "apply", "t.csv").status == 0
    assert check("--table", "t.csv").rules == before


def test_a_table_is_checked_as_you_type(tmp_path):
    write(tmp_path / "muster.toml", 'tables = ["t.csv"]\n')
    table = write(tmp_path / "t.csv", "unit,points\nReed Scouts,50\n")
    file = write(tmp_path / "game.json", text(game()))
    with Client(tmp_path) as editor:
        editor.open(file)
        editor.replace(file, '"points": 50', '"points": 55')
        rules = "version-not-bumped", "table-mismatch", "model-price-left-behind"
        _, stale, _ = editor.expect(file, *rules)
        row = stale["relatedInformation"][0]["location"]
        assert row["uri"] == table.as_uri()
        assert covered(table.read_text(), row["range"]) == "Reed Scouts,50"

        context = {"diagnostics": [], "only": ["quickfix"]}
        [fix] = editor.ask("codeAction", file, range=stale["range"], context=context)
        assert apply(text(repriced(55)), fix["edit"]["changes"][file.as_uri()]) == text(game())

        editor.set_text(file, edited(game(), "Reed Scouts", "Scouts"))
        editor.expect(table, "table-unmatched")
        editor.set_text(file, edited(game(), '"points": 50', '"points": '))
        editor.expect(table)
        assert "table-mismatch" not in str(editor.shown(file))


def test_one_quick_fix_mends_all_the_copies(tmp_path):
    write(tmp_path / "muster.toml", 'tables = ["t.csv"]\n')
    write(tmp_path / "t.csv", "unit,option,points\n*,Shield,3\n")
    file = write(tmp_path / "game.json", with_shields(1, 2, 1))
    with Client(tmp_path) as editor:
        editor.open(file)
        editor.until(lambda: "table-mismatch" in str(editor.shown(file)))
        first = next(fault for fault in editor.shown(file) if fault["code"] == "table-mismatch")
        fixes = editor.ask("codeAction", file, range=first["range"], context={"diagnostics": []})
        after = [apply(file.read_text(), fix["edit"]["changes"][file.as_uri()]) for fix in fixes]
        assert after == [with_shields(3, 3, 3)]


@pytest.mark.parametrize("hint", ["copies-differ", "copy-left-behind"])
def test_no_hint_on_copies_objects_to_what_a_table_says(check, repository, tmp_path, hint):
    usual, odd = items(1, 1, 5, 5, 5), items(2, 1 + (hint == "copy-left-behind"), 5, 5, 5)
    if hint == "copy-left-behind":
        repository.commit(game=heroes(odd, odd, odd, odd, version="0.9"))
    write(tmp_path / "game.json", heroes(usual, usual, usual, odd))
    rows = "unit,option,points\n*,Club,1\nu3,Club,2\n"
    write(tmp_path / "t.csv", rows + f"u3,Ring,{odd['options'][1]['points']}")
    assert check("--table", "t.csv").rules == {}
    write(tmp_path / "t.csv", "unit,option,points\n*,Horn,5")
    assert check("--table", "t.csv").rules == {"game.json": [hint]}


def test_a_damaged_name_is_explained(check, tmp_path):
    write(tmp_path / "game.json", edited(game(), "Staff", "Меч"))
    write(tmp_path / "t.csv", "option,name\nstaff,???")
    [(_, _, message)] = messages(check("--table", "t.csv"), "t.csv")
    assert 'to "???". Letters were lost' in message


def test_a_unit_with_no_row_is_marked_when_most_have_one(check, tmp_path):
    write(tmp_path / "game.json", game())
    write(tmp_path / "t.csv", "unit,points\nreeve,60\nscouts,50")
    [(_, rule, message)] = messages(check("--table", "t.csv"), "game.json")
    assert rule == "table-missing" and message.startswith('"Bog Wyrm" has no row')


@pytest.mark.parametrize(
    ("hint", "price", "rows"),
    [
        ("price-jump", 5, "unit,points,points_per_model\nscouts,5,10"),
        ("model-price-left-behind", 55, "unit,models,points\nscouts,5,55\nscouts,10,105"),
    ],
)
def test_no_hint_on_prices_objects_to_what_a_table_says(
    check, repository, tmp_path, hint, price, rows
):
    repository.commit(game=game())
    write(tmp_path / "game.json", repriced(price, version="2"))
    write(tmp_path / "t.csv", rows)
    assert hint in check().rules["game.json"]
    assert check("--table", "t.csv").rules == {}


@pytest.mark.parametrize(
    ("rows", "added"),
    [
        ("Heron,,,5,monster\nHeron,Beak,Peck,1,", '"name": "Peck"'),
        ("reeve,Weapon,Axe,3,", '"name": "Axe", "points": 3'),
        ("*,Kit,Rope,3,", '"name": "Rope", "points": 3'),
    ],
)
def test_a_row_that_matches_nothing_can_be_added(tmp_path, rows, added):
    write(tmp_path / "muster.toml", 'tables = ["t.csv"]\n')
    table = write(tmp_path / "t.csv", f"unit,group,option,points,categories\n{rows}")
    file = write(tmp_path / "game.json", text(game()))
    [(linker, _)] = current_catalogues([str(file)])
    tables = Tables.read([str(table)], linker)
    fix = row_fixes(tables, linker, *tables.tables, tables.faults(*tables.tables)[0])[-1]
    [patch] = fix.patches()
    assert fix.title.startswith("Add it") and added in patch.content


def test_a_quick_fix_removes_what_is_retired(tmp_path):
    write(tmp_path / "muster.toml", 'tables = ["t.csv"]\n')
    write(tmp_path / "t.csv", "unit,status\nBog Wyrm,retired\n")
    file = write(tmp_path / "game.json", text(game()))
    with Client(tmp_path) as editor:
        editor.open(file)
        [stale] = editor.expect(file, "table-mismatch")
        context = {"diagnostics": [], "only": ["quickfix"]}
        [fix] = editor.ask("codeAction", file, range=stale["range"], context=context)
    assert fix["title"] == 'Remove "Bog Wyrm", with 1 related change'
    assert "wyrm" not in apply(text(game()), fix["edit"]["changes"][file.as_uri()])
