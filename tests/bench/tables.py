"""Applying and exporting tables, beside a plain script that uses the standard json module."""

import random
import sys
import tempfile
from functools import partial

from tests.bench import projects
from tests.bench.peers import BIN
from tests.bench.processes import command
from tests.bench.report import heading, in_turn, ms, ratio, row
from tests.support import workloads
from tests.support.repository import Repository, write

# What a maintainer who can program would write. It checks nothing, and keeps no file's layout.
_SCRIPT = """
import csv, glob, json, sys
with open(sys.argv[1], encoding="utf-8", newline="") as file:
    rows = list(csv.DictReader(file))
prices = {row["option"]: int(row["points"]) for row in rows if "status" not in row}
new = {}
for row in (row for row in rows if "status" in row):
    name = row["option"]
    option = {"code": name.lower().replace(" ", "-"), "name": name, "points": int(row["points"])}
    new.setdefault(row["group"], []).append(option)
for path in glob.glob("catalogues/*.json"):
    with open(path, encoding="utf-8") as file:
        catalogue = json.load(file)
    for unit in catalogue["units"]:
        for group in unit["option_groups"]:
            for option in group["options"]:
                if option["name"] in prices:
                    option["points"] = prices[option["name"]]
            group["options"] += new.get(group["name"], [])
    with open(path, "w", encoding="utf-8") as file:
        file.write(json.dumps(catalogue, indent=2, ensure_ascii=False) + "\\n")
"""


def _common_groups(seed):
    units = (unit for game in workloads.real_shape(seed=seed) for unit in game["units"])
    groups = (group for unit in units for group in unit["option_groups"])
    return [group for group in groups if group["code"].startswith("common")]


def write_price_table(root, seed):
    """New prices for 100 items of the real shape, most of which all its catalogues share."""
    options = (option for group in _common_groups(seed) for option in group["options"])
    prices = {option["name"]: option["points"] - 1 for option in options}
    rows = random.Random(seed).sample(sorted(prices.items()), 100)
    return write(root / "prices.csv", "option,points\n" + "".join(f"{n},{p}\n" for n, p in rows))


def _write_new_options(root, seed, places):
    """New items for the common groups, until they would stand in that many places."""
    copies = [group["name"] for group in _common_groups(seed)]
    names, lines = sorted(set(copies)), []
    while places > 0:
        group = names[len(lines) % len(names)]
        lines.append(f"new,*,{group},Season relic {len(lines)},25\n")
        places -= copies.count(group)
    return write(root / "new.csv", "status,unit,group,option,points\n" + "".join(lines))


def _game_table(rows, seed):
    """A game in catalogues of 200 units, each unit with nine options."""
    rng, lines = random.Random(seed), ["catalogue,unit,categories,group,option,points\n"]
    for number in range(rows // 10):
        unit = f"Army {number // 200},{rng.choice(workloads.WORDS)} band {number}"
        lines.append(f"{unit},{rng.choice(workloads.ROLES)},,,{rng.randint(20, 200)}\n")
        for position, item in enumerate(rng.sample(range(500), 9)):
            lines.append(f"{unit},,Kit {position // 3},Item {item},{item % 20}\n")
    return "".join(lines)


def _sizes_table(sizes):
    rows = (f"Horde,troops,{size},{size * size % 997 + 1},2\n" for size in range(1, sizes + 1))
    return "unit,categories,models,points,limit\n" + "".join(rows)


def _build(table):
    folder = tempfile.mkdtemp(dir=projects.FOLDER.name)
    command(folder, BIN / "muster", "table", "apply", table, "--add")()


def tables(seed):
    heading(
        "Tables, whole process, ms (and how many times faster Muster is)",
        "Job",
        "Muster",
        "A plain script",
    )
    with projects.real_shape(seed) as root:
        undo = partial(Repository(root, create=False).git, "checkout", ".")
        for label, table in (
            ("100 prices, in 51 catalogues", write_price_table(root, seed)),
            ("8,000 new options, in the same", _write_new_options(root, seed, 8000)),
        ):
            ours = command(root, BIN / "muster", "table", "apply", table)
            script = command(root, sys.executable, "-c", _SCRIPT, table)
            _, ours, _, script = in_turn(5, undo, ours, undo, script)
            row(label, ms(ours), f"{ms(script)} ({ratio(script, ours)})")
        undo()
        for output in "all.csv", "all.xlsx":
            export = command(root, BIN / "muster", "table", "export", "--force", "--output", output)
            apply = command(root, BIN / "muster", "table", "apply", output)
            exporting, applying = in_turn(3, export, apply)
            row(f"Exporting them to `{output}`", ms(exporting), "")
            row("Applying that export", ms(applying), "")
        games = [write(root / f"{rows}.csv", _game_table(rows, seed)) for rows in (6000, 60000)]
        small, large = in_turn(3, *(partial(_build, table) for table in games))
        row("A new game from 6,000 rows", ms(small), "")
        row("A new game from 60,000 rows", f"{ms(large)} ({ratio(large, small)} as long)", "")
        steps = [write(root / f"{sizes}.csv", _sizes_table(sizes)) for sizes in (100, 1000)]
        small, large = in_turn(3, *(partial(_build, table) for table in steps))
        row("A unit in 100 sizes; in 1,000", f"{ms(small)}; {ms(large)}", "")
