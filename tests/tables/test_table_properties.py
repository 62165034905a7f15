"""What holds for any table: it builds its game, leaves no mismatch, and applies only once."""

import csv
import json
import random

import pytest

from muster import read_catalogue
from tests.support import workloads
from tests.support.repository import write

COLUMNS = [
    *("catalogue", "unit", "group", "option", "name", "models", "points", "points_per_model"),
    *("min_models", "max_models", "categories", "per_model", "min", "max", "status"),
]


def write_table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def flattened(data):
    for unit in data["units"]:
        where = {"catalogue": data["code"], "unit": unit["code"]}
        yield unit | where | {"categories": ", ".join(unit["categories"])}
        for group in unit.get("option_groups", ()):
            yield group | where | {"group": group["code"]}
            for option in group["options"]:
                yield option | where | {"group": group["code"], "option": option["code"]}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.json")}


@pytest.mark.parametrize("seed", range(3))
def test_a_game_flattened_to_rows_gives_the_same_units(muster, tmp_path, seed):
    games = [workloads.real_shape(2, seed)[1], workloads.catalogue(15, seed)]
    for data in games:
        data["units"][1]["name"] = data["units"][0]["name"]
    write_table(tmp_path / "t.csv", [row for data in games for row in flattened(data)])
    assert muster("table", "apply", "t.csv", "--add").status == 0
    for data in games:
        built = json.loads((tmp_path / f"{data['code']}.json").read_bytes())
        assert read_catalogue(built).units == read_catalogue(data).units


def random_row(rng, data):
    """A row of any kind, about something that may or may not be there."""
    unit = rng.choice(data["units"])
    group = rng.choice(unit["option_groups"])
    option = rng.choice(group["options"])

    def cell(item, noun):
        return rng.choice([item["code"], item["name"], f"Fresh {noun} {rng.randrange(2)}"])

    row = {"catalogue": rng.choice([data["code"], "*"]), "unit": cell(unit, "unit")}
    kind = rng.choice(["unit", "unit", "group", "option", "option"])
    if kind == "unit":
        values = {"points": rng.randrange(99), "models": rng.choice([1, 5, 10]), "categories": "a"}
        values |= {rng.choice(["min_models", "max_models"]): rng.choice([1, 5, 10])}
    elif kind == "group":
        row["group"], values = cell(group, "group"), {"min": rng.randrange(3), "max": 2}
    else:
        row |= {"group": cell(group, "group"), "option": cell(option, "option")}
        row["unit"], values = rng.choice([row["unit"], "*"]), {"points": rng.randrange(9), "max": 2}
    row |= {key: value for key, value in values.items() if rng.random() < 0.7}
    by_code = {unit["code"], group["code"], option["code"]}.issuperset(list(row.values())[1:4])
    row |= {"name": f"Name {rng.randrange(9)}"} if by_code and rng.random() < 0.5 else {}
    return row | {"status": rng.choice(["", "", "", "new", "retired"])}


@pytest.mark.parametrize("seed", range(40))
def test_an_applied_table_leaves_no_mismatch_and_applies_only_once(muster, check, tmp_path, seed):
    rng, data = random.Random(seed), workloads.catalogue(4, seed)
    write(tmp_path / "game.json", rng.choice([workloads.indented, workloads.one_line])(data))
    before, rows = contents(tmp_path), []
    for _ in range(12):
        write_table(tmp_path / "t.csv", [*rows, row := random_row(rng, data)])
        if muster("table", "apply", "t.csv", "--add", "--dry-run").status == 0:
            rows.append(row)
    write_table(tmp_path / "t.csv", rows)
    assert contents(tmp_path) == before
    assert muster("table", "apply", "t.csv", "--add").status == 0
    after = contents(tmp_path)
    assert after != before
    assert "table-mismatch" not in check("--table", "t.csv").out
    muster("table", "apply", "t.csv", "--add", "--partial")
    assert contents(tmp_path) == after
