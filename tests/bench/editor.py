"""The language server against VS Code's JSON server."""

import random
import re
import time
from functools import partial
from statistics import median

from tests.bench import projects
from tests.bench.peers import JsonServer
from tests.bench.processes import peak_mib, until_idle
from tests.bench.report import heading, milliseconds, ms, p95, ratio, row
from tests.support import workloads
from tests.support.client import Client

PAUSE_SECONDS = 0.05
"""A fast typist's gap. It also lets the other server finish collecting garbage on both cores."""
_UNIT_CODE = r'\n {6}"code": "(?!host)[a-z]'


def exchange(client, message, file):
    client.send(message)
    client.current(file)


def _slips(text, rng):
    """Keystrokes anywhere, of which every other one breaks the JSON."""
    count = 30 if len(text) > 1_000_000 else 50
    return [workloads.slip(text, rng, breaking=number % 2) for number in range(count)]


def _letters(pattern, text, rng):
    """A letter typed after each of some matches."""
    return [
        (match.end(), match.end(), "s") for match in rng.sample([*re.finditer(pattern, text)], 15)
    ]


def _edit_times(clients, file, edits):
    """Each edit goes to each server in turn, and is then undone off the clock."""
    text, times = file.read_text("utf-8"), [[] for _ in clients]
    for client in clients:
        usual = client.open(file)
        # Both must really be checking the content.
        assert client.replace(file, '"name"', '"nmae"') != usual
        client.replace(file, '"nmae"', '"name"')
    for start, end, new in edits:
        for client, found in zip(clients, times, strict=True):
            message = client.change(file, start, end, new)
            time.sleep(PAUSE_SECONDS)
            found.append(milliseconds(exchange, client, message, file))
            exchange(client, client.change(file, start, start + len(new), text[start:end]), file)
    return times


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
    game, memory = partial(projects.game, seed), {}

    def compare(label, project, name="catalogue.json", typing=_slips):
        with project as root, Client(root) as ours, JsonServer(root) as peer:
            edits = typing((root / name).read_text("utf-8"), random.Random(seed))
            mine, theirs = _edit_times([ours, peer], root / name, edits)
            memory[label] = peak_mib(ours.process), peak_mib(peer.process)
        figures = median(mine), p95(mine), median(theirs), p95(theirs)
        row(label, *map(ms, figures), ratio(figures[2], figures[0]), ratio(figures[3], figures[1]))

    compare("40 units", game(units=40))
    compare("The largest real shape", projects.largest_real(seed))
    compare("300 units with 25 lists", game(units=300, lists=25))
    compare("2,000 units", game(units=2000))
    compare("2,000 units, in codes", game(units=2000), typing=partial(_letters, _UNIT_CODE))
    compare("2,000 units, one line", game(units=2000, layout=workloads.one_line))
    compare("2,000 units with 333 findings", game(units=2000, every=6))
    compare("The same on one line", game(units=2000, every=6, layout=workloads.one_line))
    compare("The largest list", game(units=2000, lists=1, list_size=(20, 200)), "lists/0.json")
    heading("Peak memory after those edits, MiB", "File", "Muster", "JSON server", "Share")
    for label in "2,000 units", "2,000 units with 333 findings":
        ours, peer = memory[label]
        row(label, f"{ours:.0f}", f"{peer:.0f}", f"{ours / peer:.2f}")


def worst(seed):
    heading(
        "The worst keystrokes on 2,000 units: the slowest of each kind, ms",
        "Keystroke",
        "No findings",
        "Undoing it",
        "2,000 findings",
        "Undoing it",
    )
    columns = []
    for every in (0, 1):
        with projects.game(seed, units=2000, every=every) as root, Client(root) as client:
            columns.append(_worst_times(client, root / "catalogue.json", random.Random(seed)))
    for label in columns[0]:
        row(label, *(ms(taken) for column in columns for taken in column[label]))


def _worst_times(client, file, rng):
    text = file.read_text("utf-8")
    top = [0, 1, text.index("[") + 1, text.index("\n    },") + 7]
    kinds = {
        "A stray `[` near the top": [(offset, offset, "[") for offset in top],
        "A stray `/*` near the top": [(offset, offset, "/*") for offset in top],
        "In a category": _letters(r'"categories": \[\s*"[a-z]', text, rng)[:8],
        "While the outline is asked for": _letters(_UNIT_CODE, text, rng)[:8],
    }
    client.open(file)
    until_idle(client.process)

    def timed(label, *edit):
        message = client.change(file, *edit)
        time.sleep(PAUSE_SECONDS * 2)
        if "outline" not in label:
            return milliseconds(exchange, client, message, file)
        document = {"textDocument": {"uri": file.as_uri()}}
        client.send(outline := client.prepared("textDocument/documentSymbol", document))
        time.sleep(0.005)  # So that work on it has begun.
        taken = milliseconds(exchange, client, message, file)
        client.until(lambda: outline["id"] in client.responses)
        return taken

    slowest = {}
    for label, edits in kinds.items():
        pairs = [
            (timed(label, start, end, new), timed(label, start, start + len(new), ""))
            for start, end, new in edits
        ]
        slowest[label] = [max(times) for times in zip(*pairs, strict=True)]
    return slowest


def start(seed):
    heading(
        "From the server's start, ms",
        "File",
        "Muster's first diagnostics",
        "JSON server",
        "Faster",
        "Muster's first hover",
        "JSON server",
        "Faster",
    )

    def first_answers(server, root):
        started, file = time.perf_counter(), root / "catalogue.json"
        with server(root) as client:
            client.open(file)
            diagnosed = time.perf_counter()
            client.ask("hover", file, 0)
            return [(moment - started) * 1000 for moment in (diagnosed, time.perf_counter())]

    for units in (40, 2000):
        with projects.game(seed, units=units) as root:
            times = {Client: [], JsonServer: []}
            for server in [*times] * 9:
                times[server].append(first_answers(server, root))
        ours, theirs = (map(median, zip(*runs, strict=True)) for runs in times.values())
        pairs = zip(ours, theirs, strict=True)
        cells = (cell for own, peer in pairs for cell in (ms(own), ms(peer), ratio(peer, own)))
        row(f"{units:,} units", *cells)
