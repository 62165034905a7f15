"""Against an update whose truth is known, no wrong value is ever written."""

import csv
import json
import random

import pytest

from muster.assist.actions import actions
from muster.assist.context import Context
from muster.check import Checker
from muster.cli.targets import current_catalogues
from muster.project.writing import write_patches
from muster.tables.check import Tables
from tests.support import updates
from tests.support.repository import write


class Project:
    """Some of a game's armies, on disk."""

    def __init__(self, folder, old, new, kept):
        self.folder, self._armies = folder, [old[at] for at in kept]
        self.before, self.truth = (
            updates.values(self._armies),
            updates.values(new[at] for at in kept),
        )
        self.reset()

    def reset(self):
        for army in self._armies:
            write(self.folder / f"{army['code']}.json", army)

    def values(self):
        return updates.values(json.loads(file.read_bytes()) for file in self.folder.glob("*.json"))

    def wrong(self):
        now = self.values()
        assert now.keys() == self.before.keys()
        return {at: it for at, it in now.items() if it not in (self.before[at], self.truth[at])}


def take_every_quick_fix(folder, table):
    """Mend one mismatch at a time, as the editor offers it, until there is none."""
    for file in sorted(folder.glob("*.json")):
        while True:
            chosen = current_catalogues([str(folder)])
            [(linker, source)] = (it for it in chosen if it[1].path == str(file))
            checker = Checker(linker, tables=Tables.read([str(table)], linker))
            faults = checker.diagnose(source).diagnostics
            fault = next((it for it in faults if it.rule.name == "table-mismatch"), None)
            if fault is None:
                break
            offers = actions(Context(checker, source), fault.start, fault.end, "quickfix".__eq__)
            write_patches(next(it for it in offers if it.diagnostic.rule is fault.rule).patches())


def assert_all_agree(muster, check, project, table):
    """Return the values that `apply` leaves, which the quick fixes and `check` must agree with."""
    take_every_quick_fix(project.folder, table)
    fixed = project.values()
    project.reset()
    first = muster("table", "apply", table, "--partial")
    applied = project.values()
    assert (project.wrong(), applied) == ({}, fixed)
    assert "table-mismatch" not in check("--table", table).out
    assert muster("table", "apply", table, "--partial").status == first.status
    assert project.values() == applied
    return applied


@pytest.mark.parametrize("seed", range(12))
def test_a_price_list_with_strange_lines_and_absent_armies(muster, check, tmp_path, seed):
    rng = random.Random(seed)
    old, new = updates.game_and_update(rng, armies=6, size=8)
    project = Project(tmp_path, old, new, rng.sample(range(6), 3))
    table = write(tmp_path / "prices.txt", updates.price_list(rng, new, 0.06, with_gear=True))
    assert assert_all_agree(muster, check, project, table) != project.before


@pytest.mark.parametrize("seed", range(12))
def test_a_careless_table_in_any_order(muster, check, tmp_path, seed):
    rng = random.Random(seed)
    old, new = updates.game_and_update(rng, armies=4, size=8)
    project = Project(tmp_path, old, new, rng.sample(range(4), 3))
    rows, results = updates.table_rows(rng, old, new), []
    for _ in range(3):
        rng.shuffle(rows)
        with (table := tmp_path / "t.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, ["catalogue", "unit", "option", "models", "points"])
            writer.writeheader()
            writer.writerows(rows)
        project.reset()
        if not results:
            results.append(assert_all_agree(muster, check, project, table))
        else:
            muster("table", "apply", table, "--partial", "--add")
            assert project.values() == results[0] != project.before


@pytest.mark.parametrize("seed", range(3))
def test_most_unit_changes_in_the_real_layout_are_sure_and_the_rest_has_the_others(
    muster, tmp_path, seed
):
    rng = random.Random(seed)
    old, new = updates.game_and_update(rng, armies=30, size=30)
    project = Project(tmp_path, old, new, rng.sample(range(30), 14))
    write(tmp_path / "prices.txt", updates.price_list(rng, new))
    run = muster("table", "apply", "prices.txt", "--partial", "--rest", "rest.csv")
    now, truth = project.values(), project.truth
    changes = [at for at in truth if at[2] == "points" and truth[at] != project.before[at]]
    left = [at for at in changes if now[at] != truth[at]]
    assert project.wrong() == {} and len(left) <= 0.15 * len(changes) > 10
    assert sum(line.startswith(("prices.txt", "  ")) for line in run.out.splitlines()) < 30
    with (tmp_path / "rest.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {(it["catalogue"], it["unit"], it["points"]) for it in csv.DictReader(file)}
    for army in new:
        for unit in army["units"]:
            if (army["code"], unit["code"], "points") in left:
                assert (army["name"], updates.plain_name(unit), str(unit["points"])) in rows
