"""What 500 army rules cost on the real shape, beside the same project with none."""

import json
import random
import time
from functools import partial
from statistics import median

from tests.bench import projects
from tests.bench.editor import PAUSE_SECONDS, exchange
from tests.bench.peers import BIN
from tests.bench.processes import command, until_idle
from tests.bench.report import heading, in_turn, milliseconds, ms, p95, row
from tests.support import workloads
from tests.support.client import Client
from tests.support.repository import write

_RULES = 500


def _rule(rng, game):
    """One of a real game's mix of rules. The benchmark's lists keep it."""
    unit, other = ([entry["code"]] for entry in rng.sample(game["units"], 2))
    groups = [rng.choice(game["units"][0]["option_groups"])["code"]]
    shapes = [
        {"units": unit, "max": 12, "per_points": 1000},
        {"units": unit, "max": 12, "unless": {"units": other}},
        {"groups": groups, "count": "option-points", "scope": "unit", "max": 900},
        {"groups": groups, "count": "options", "each": True, "max": 12},
    ]
    [rule] = rng.choices(shapes, weights=(50, 25, 15, 10))
    return rule | ({"catalogues": [game["code"]]} if rng.random() < 0.8 else {})


def _keystrokes(client, file, rng):
    text, times = file.read_text("utf-8"), []
    client.open(file)
    until_idle(client.process)
    for number in range(40):
        start, end, new = workloads.slip(text, rng, breaking=number % 2)
        time.sleep(PAUSE_SECONDS)
        times.append(milliseconds(exchange, client, client.change(file, start, end, new), file))
        exchange(client, client.change(file, start, start + len(new), text[start:end]), file)
    return median(times), p95(times)


def _remedies(client, file):
    """For a list that is a point over its limit, so that many edits must be weighed."""
    army = json.loads(file.read_text("utf-8"))
    points = client.request("muster/status", {"uri": file.as_uri()})["points"]
    fault, *_ = client.set_text(file, json.dumps(army | {"points_limit": points - 1}))
    ask = partial(client.ask, "codeAction", file, range=fault["range"], context={"diagnostics": []})
    assert ask()
    return in_turn(5, ask)[0]


def army_rules(seed):
    heading(f"{_RULES} army rules on the real shape, ms", "Job", "With no rules", "With them")
    rng, games = random.Random(seed), workloads.real_shape(seed=seed)
    rules = [_rule(rng, rng.choice(games)) for _ in range(_RULES)]
    with projects.real_shape(seed) as root:
        file, config, columns = root / "rules.json", root / "muster.toml", []

        def turn(is_on):
            write(config, 'army_rules = ["rules.json"]' if is_on else 'exclude = ["rules.json"]')

        write(file, workloads.indented({"army_rules": rules}))
        check = command(root, BIN / "muster", "check")
        checks = in_turn(9, partial(turn, False), check, partial(turn, True), check)[1::2]
        row("`check`, whole process", *map(ms, checks))
        for is_on in False, True:
            turn(is_on)
            with Client(root) as client:
                typing = _keystrokes(client, root / "lists/0.json", random.Random(seed))
                in_rules = _keystrokes(client, file, rng) if is_on else None
                columns.append((*typing, _remedies(client, root / "lists/0.json")))
    labels = "A keystroke in a list, median", "The same, p95", "Remedies"
    for label, *times in zip(labels, *columns, strict=True):
        row(label, *map(ms, times))
    for label, taken in zip(("A keystroke in the rules, median", labels[1]), in_rules, strict=True):
        row(label, "", ms(taken))
