"""What applying a table changes, and what it leaves."""

import json
import random
import re
from datetime import datetime, time

import pytest

from tests.support import workloads
from tests.support.repository import write
from tests.support.samples import army, edited, game, repriced, text
from tests.support.tables import with_shields, workbook


def test_every_column_can_be_set_and_absent_keys_are_added(applied):
    table = (
        "unit;option;name;points;pointsPerModel;Min models;MAX_MODELS;categories;per model;max\n"
        "bog.wyrm-2;;Wyrms;120;9;2;4;monster, beast;;\n"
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


def test_a_dry_run_writes_nothing(applied):
    run, after = applied("name,points\nShield,0", with_shields(1, 1, 1, 1), "--dry-run")
    assert after == with_shields(1, 1, 1, 1)
    assert run.out == "Shield 1 → 0, on 4 units in Marsh War\nWould change 4 values in 1 file.\n"


def test_a_catalogue_that_does_not_load_stops_the_job(applied, muster):
    run, _ = applied("unit,points\nscouts,70", edited(game(), "60", '"60"'))
    for stopped in run, muster("table", "export", "--output", "out.csv"):
        assert stopped.status == 2 and "refuses game.json" in stopped.err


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
    assert "Left out the changes to other.json" in run.err
    assert applied("unit,points\nscouts,60", None, "game.json")[1] == text(repriced(60))


@pytest.mark.parametrize(
    ("folder", "is_archive"),
    [
        *((name, True) for name in ["Archives", "_archived", "old/archive-2026", "v1.2 archive/a"]),
        *((name, False) for name in ["Imperial Archives", "archive-keepers", "archivist"]),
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
    for unit, option in rng.sample(options, 15) + [
        (chosen, chosen) for chosen in rng.sample(units, 5)
    ]:
        option["points"] = rng.randrange(200)
        rows.append([unit["name"], "" if option is unit else option["code"], option["points"]])
    rng.shuffle(rows)
    lines = (";".join(map(str, row)) for row in [["unit", "option", "points"], *rows])
    write(tmp_path / "t.csv", "\n".join(lines))

    assert muster("table", "apply", "t.csv").status == 0
    for data, layout in zip(games, layouts, strict=True):
        assert (tmp_path / f"{data['code']}.json").read_bytes() == layout(data).encode()
    assert "already agree" in muster("table", "apply", "t.csv").out


def renaming(name):
    return f"unit,option,name\nreeve,staff,{name}\n"


@pytest.mark.parametrize(
    ("old", "table", "cause"),
    [
        ("Меч", renaming("Меч").encode("cp1252", "replace"), "lost.*CSV UTF-8 or .xlsx"),
        ("Staff", renaming("Посох").encode("cp1252", "replace"), "lost"),
        ("Łuk wężowy", renaming("Luk wezowy"), "lost"),
        ("Kılıç", renaming("K?l?ç").encode("cp1252"), "lost"),
        ("Меч", renaming("Ìå÷"), "encoding.*CSV UTF-8 or .xlsx"),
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


def test_an_emptied_catalogue_stops_the_job(muster, repository, tmp_path):
    repository.commit(game=game(), other=game(code="other"))
    write(tmp_path / "other.json", "")
    write(tmp_path / "t.csv", "unit,points\nscouts,70")
    for run in muster("table", "apply", "t.csv"), muster("table", "export", "--output", "o.csv"):
        assert run.status == 2 and "other.json" in run.err


def test_the_units_that_a_nearly_complete_table_left_out_are_named(applied):
    assert 'has no row for "Bog Wyrm"' in applied("unit,points\nreeve,60\nscouts,70")[0].err
    assert applied("unit,points\nscouts,70")[0].err == ""


def test_a_row_that_goes_by_the_old_name_is_applied_once(applied, refused):
    table = "unit,option,name,points\nFen Reeve,,Bog Reeve,\nFen Reeve,Bow,,6\n"
    run, after = applied(table)
    assert "Fen Reeve renamed to Bog Reeve" in run.out and "Bow 5 → 6" in run.out
    refused(table, 'no unit "Fen Reeve"', after, "--add")


def test_nothing_is_renamed_to_what_another_row_goes_by(refused):
    table = "unit,name,points\nFen Reeve,Bog Wyrm,\nBog Wyrm,Fen Reeve,"
    refused(table, "row 3 goes by that name")
    refused("unit,name,points\nreeve,Mayor,\nMayor,,99", "goes by that name", None, "--partial")
