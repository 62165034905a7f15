"""The language server against VS Code's JSON server."""

import random
import re
import time
from pathlib import Path
from statistics import median

from tests import workloads
from tests.bench import projects
from tests.bench.peers import JsonServer
from tests.bench.report import heading, milliseconds, ms, p95, ratio, row
from tests.client import Client, position

PAUSE_SECONDS = 0.05
"""A fast typist's gap. It also lets the other server finish collecting garbage on both cores."""
LAYOUTS = {"": workloads.indented, ", one line": workloads.one_line}


def _edit_times(clients, file, seed, edits):
    """Each edit goes to each server in turn, and is then undone off the clock."""
    rng, text = random.Random(seed), file.read_text("utf-8")
    times = [[] for _ in clients]
    for client in clients:
        assert client.open(file) == []
        # Both must really be checking the content.
        assert client.replace(file, '"name"', '"nmae"')
        client.replace(file, '"nmae"', '"name"')
    for number in range(edits):
        start, end, new = workloads.slip(text, rng, breaking=number % 2)
        for client, found in zip(clients, times, strict=True):
            message = client.change(file, start, end, new)
            time.sleep(PAUSE_SECONDS)
            found.append(milliseconds(_exchange, client, message, file))
            _exchange(client, client.change(file, start, start + len(new), text[start:end]), file)
    return times


def _exchange(client, message, file):
    client.send(message)
    client.current(file)


def _peak_mib(client):
    status = Path(f"/proc/{client.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def keystrokes(seed):
    heading(
        "Edit to diagnostics, ms",
        "File",
        "Muster median",
        "p95",
        "JSON server median",
        "p95",
        "Faster, median",
        "p95",
    )
    cases = [
        (f"{units:,} units{suffix}", "catalogue.json", {"units": units, "layout": layout})
        for units in (40, 300, 2000)
        for suffix, layout in LAYOUTS.items()
    ]
    cases += [
        ("2,000 units with 25 lists", "catalogue.json", {"units": 2000, "lists": 25}),
        ("300 units with 25 lists", "catalogue.json", {"units": 300, "lists": 25}),
        ("The largest list", "lists/0.json", {"units": 2000, "lists": 1, "list_size": (20, 200)}),
    ]
    memory = None
    for label, name, options in cases:
        with (
            projects.game(seed=seed, **options) as root,
            Client(root) as ours,
            JsonServer(root) as peer,
        ):
            edits = 60 if options["units"] == 2000 else 120
            mine, theirs = _edit_times([ours, peer], root / name, seed, edits)
            if label == "2,000 units":
                memory = _peak_mib(ours), _peak_mib(peer)
        figures = median(mine), p95(mine), median(theirs), p95(theirs)
        row(label, *map(ms, figures), ratio(figures[2], figures[0]), ratio(figures[3], figures[1]))
    heading("Peak memory after those edits, MiB", "File", "Muster", "JSON server", "Share")
    row("2,000 units", *(f"{one:.0f}" for one in memory), f"{memory[0] / memory[1]:.2f}")


def start(seed):
    heading("Start to first diagnostics, ms", "File", "Muster", "JSON server", "Muster's time")

    def first_diagnostics(server, root, clients):
        clients.append(server(root))
        clients[-1].open(root / "catalogue.json")

    for units in (40, 2000):
        with projects.game(units, seed) as root:
            times = {Client: [], JsonServer: []}
            for server in [*times] * 7:
                clients = []
                times[server].append(milliseconds(first_diagnostics, server, root, clients))
                clients[0].__exit__()
        ours, peer = map(median, times.values())
        row(f"{units:,} units", ms(ours), ms(peer), f"{ours / peer:.2f}×")


def _after_edits(client, file, seed, marker, ask, rounds=15):
    """The median time from an edit to the answer of a request at a random marker."""
    rng, text = random.Random(seed), client.texts[file.as_uri()]
    places = [found.end() for found in re.finditer(marker, text)]
    times = []
    for _ in range(rounds):
        offset = rng.choice(places)
        quote = text.index('"', offset)
        place = position(text, offset)
        message = client.change(file, quote + 1, quote + 1, " ")

        def exchange(message=message, place=place):
            client.send(message)
            assert ask(client, file, place), marker

        times.append(milliseconds(exchange))
        _exchange(client, client.change(file, quote + 1, quote + 2, ""), file)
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
            "Workspace symbols",
            0,
            code,
            lambda client, *_: client.request("workspace/symbol", {"query": "gale"}),
        ),
    ]
    with projects.game(2000, seed, lists=1, list_size=(20, 200)) as root:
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
