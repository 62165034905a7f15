"""The server's answers to requests."""

import random
import re
from functools import partial
from statistics import median

from tests.bench import projects
from tests.bench.editor import exchange
from tests.bench.peers import JsonServer
from tests.bench.processes import until_idle
from tests.bench.report import heading, in_turn, milliseconds, ms, ratio, row
from tests.bench.tables import write_price_table
from tests.support.client import Client, position


def _after_edits(client, file, seed, marker, ask, rounds=9):
    """The median time from an edit to the answer of a request at a random marker."""
    rng, text = random.Random(seed), client.texts[file.as_uri()]
    places = [found.end() for found in re.finditer(marker, text)]
    times = []
    for _ in range(rounds):
        offset = rng.choice(places)
        quote = text.index('"', offset)
        place = position(text, offset)
        message = client.change(file, quote + 1, quote + 1, " ")

        def edit_and_ask(message=message, place=place):
            client.send(message)
            assert ask(client, file, place), marker

        times.append(milliseconds(edit_and_ask))
        exchange(client, client.change(file, quote + 1, quote + 2, ""), file)
    return median(times)


def _at(feature, **more):
    return lambda client, file, place: client.ask(feature, file, position=place, **more)


def _screenful(client, file, place):
    end = {"line": place["line"] + 60, "character": 0}
    return client.ask("inlayHint", file, range={"start": place, "end": end})


def _code_actions(client, file, place):
    range_ = {"start": place, "end": place}
    return client.ask("codeAction", file, range=range_, context={"diagnostics": []}) is not None


def requests(seed):
    unit, code, category = r'"unit": "', r'\n      "code": "(?!host)', r'"categories": \[\s*"'
    references = _at("references", context={"includeDeclaration": True})
    cases = [
        ("Completion of keys", 0, r'\n      "(?=points")', _at("completion")),
        ("Completion of 2,000 units, in a constraint", 0, unit, _at("completion")),
        ("Completion of 2,000 units, in the largest list", 1, unit, _at("completion")),
        ("Completion of categories", 0, category, _at("completion")),
        ("Hover on a unit", 0, code, _at("hover")),
        ("Hover on a selection", 1, unit, _at("hover")),
        ("Hints for a screenful", 1, unit, _screenful),
        ("Definition", 1, unit, _at("definition")),
        ("References to a unit", 0, code, references),
        ("Highlights of a category", 0, category, _at("documentHighlight")),
        ("Rename of a unit", 0, code, _at("rename", newName="renamed")),
        ("Code actions", 0, code, _code_actions),
        (
            "Outline of the catalogue",
            0,
            code,
            lambda client, file, _: client.ask("documentSymbol", file),
        ),
        (
            "Outline of the largest list",
            1,
            unit,
            lambda client, file, _: client.ask("documentSymbol", file),
        ),
        (
            "The sheet of the largest list",
            1,
            unit,
            lambda client, file, _: client.request("muster/sheet", {"uri": file.as_uri()}),
        ),
        (
            "Workspace symbols",
            0,
            code,
            lambda client, *_: client.request("workspace/symbol", {"query": "gale"}),
        ),
    ]
    with projects.game(seed, units=2000, lists=1, list_size=(20, 200)) as root:
        files = root / "catalogue.json", root / "lists/0.json"
        with Client(root) as ours, JsonServer(root) as peer:
            peer.open(files[0])
            yardstick = _after_edits(peer, files[0], seed, *cases[0][2:])
            heading(
                "Edit, then a request, ms (2,000 units)",
                "Request",
                "Median",
                "Faster than the JSON server's completion",
            )
            row("JSON server: completion of keys", ms(yardstick), "")
            for file in files:
                ours.open(file)
            for label, which, marker, ask in cases:
                taken = _after_edits(ours, files[which], seed, marker, ask)
                row(label, ms(taken), ratio(yardstick, taken))


def jobs(seed):
    heading("The editor's commands, ms", "Request", "Median")

    def measure(label, action):
        def answered():
            assert action(), label

        row(label, ms(*in_turn(3, answered)))

    with projects.real_shape(seed) as root, Client(root) as client:
        file, table = root / "catalogues/ash-realm-0.json", write_price_table(root, seed)
        client.open(file)
        client.replace(file, '"points": ', '"points": 1')
        until_idle(client.process)
        uri, output = {"uri": file.as_uri()}, {"output": (root / "all.csv").as_uri()}
        for label, method, params, key in [
            ("Show Changes, the largest real shape", "changes", uri, "markdown"),
            ("Bump Version, the same", "bumpVersion", uri, "edit"),
            ("Export Table, the real shape", "exportTable", output, "message"),
            ("Apply Table, 100 rows on the same", "applyTable", {"table": table.as_uri()}, "edit"),
        ]:
            measure(label, lambda: client.request(f"muster/{method}", params)[key])  # noqa: B023

    for label, size in ("16 selections", (2, 8)), ("the largest list", (20, 200)):
        with (
            projects.game(seed, units=2000, lists=1, list_size=size) as root,
            Client(root) as client,
        ):
            file = root / "lists/0.json"
            client.open(file)
            points = client.request("muster/status", {"uri": file.as_uri()})["points"]
            [violation] = [
                fault
                for fault in client.replace(file, "1000000", str(points - 5))
                if fault["code"] == "points-limit"
            ]
            asked = {"range": violation["range"], "context": {"diagnostics": [], "triggerKind": 1}}
            measure(f"Remedies, {label}", partial(client.ask, "codeAction", file, **asked))
