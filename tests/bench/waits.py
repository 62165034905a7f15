"""What a person could feel: keystrokes while the server is busy, and memory after many."""

import random
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from tests.bench import projects
from tests.bench.editor import exchange
from tests.bench.peers import JsonServer
from tests.bench.processes import peak_mib, until_idle
from tests.bench.report import heading, milliseconds, ms, ratio, row
from tests.support import workloads
from tests.support.client import Client, position
from tests.support.folders import tell
from tests.support.repository import Repository, write
from tests.support.slow_git import SlowGit

_LARGEST = "catalogues/ash-realm-0.json"
_GAP_SECONDS = 0.01
"""Faster than anyone types, so that many keystrokes meet the server's other work."""
_PAUSE_SECONDS = 0.25
"""Long enough for the work that waits for a pause to begin."""


def _place(text, offset):
    """Quicker than `position`, for a text with plain line feeds and no emoji."""
    return {
        "line": text.count("\n", 0, offset),
        "character": offset - text.rfind("\n", 0, offset) - 1,
    }


def _slips(client, file, seed, count):
    """The changes for some slips, each followed by its undoing."""
    rng, text, messages = random.Random(seed), client.texts[file.as_uri()], []
    for number in range(count // 2):
        start, end, new = workloads.slip(text, rng, breaking=number % 2)
        first = _place(text, start)
        for length, typed in (end - start, new), (len(new), text[start:end]):
            last = first | {"character": first["character"] + length}
            messages.append([{"range": {"start": first, "end": last}, "text": typed}])
    return messages


def _typing(client, file, seed, count, disturb=lambda: None):
    times = []
    for number, change in enumerate(_slips(client, file, seed, count)):
        if number % 250 == 0:
            disturb()
        time.sleep(_GAP_SECONDS if number % 50 else _PAUSE_SECONDS)
        times.append(milliseconds(exchange, client, client.changes(file, change), file))
    return times


def _switching(client, root):
    repository = Repository(root, create=False)
    repository.git("switch", "--force-create", "other")
    for file in set(root.glob("catalogues/*.json")) - {root / _LARGEST}:
        file.write_bytes(file.read_bytes().replace(b'"points": 10,', b'"points": 11,'))
        file.write_bytes(file.read_bytes().replace(b'"points": 5', b'"points": 6'))
    repository.git("commit", "--all", "--message=Reprice")

    def switch():
        repository.git("switch", "-")
        tell(client)

    return switch


def _saving(client, root):
    for game in workloads.real_shape(100, 1)[51:]:
        write(root / f"catalogues/{game['code']}.json", workloads.indented(game))
    Repository(root, create=False).commit()
    return lambda: client.save(root / _LARGEST)


def _checking_a_table(client, root):
    games, rows = workloads.real_shape(seed=1), ["catalogue,unit,group,option,points\n"]
    for game in games:
        for unit in game["units"]:
            rows += (
                f"{game['code']},{unit['code']},{group['code']},{one['code']},{one['points']}\n"
                for group in unit["option_groups"]
                for one in group["options"]
            )
    write(root / "muster.toml", 'tables = ["points.csv"]')

    def save_table():
        write(root / "points.csv", "".join(rows[:15_001]))
        tell(client)

    save_table()
    return save_table


def busy(seed):
    heading(
        "1,000 keystrokes in the largest of the real shape, ms",
        "Meanwhile, at every 250th",
        "Median",
        "99 in 100",
        "Worst",
        "The JSON server's median, when idle, to that 99th",
    )
    with projects.real_shape(seed) as root, JsonServer(root) as peer:
        peer.open(file := write(root / "catalogue.json", (root / _LARGEST).read_bytes()))
        yardstick = median(_typing(peer, file, seed, 50))
    cases = {
        "A switch of branch that changes 50 catalogues": _switching,
        "A save among 100 catalogues": _saving,
        "A check of a table of 15,000 rows": _checking_a_table,
    }
    for label, prepare in cases.items():
        with projects.real_shape(seed) as root, Client(root) as client:
            disturb = prepare(client, root)
            tell(client)
            client.open(root / _LARGEST)
            until_idle(client.process)
            times = _typing(client, root / _LARGEST, seed, 1000, disturb)
            Repository(root, create=False).git("switch", "--force", "main")
        most = quantiles(times, n=100)[-1]
        row(label, ms(median(times)), ms(most), ms(max(times)), ratio(yardstick, most))


def slow_git(seed):
    heading(
        "A keystroke behind a request, while each git call takes 1 s, ms", "Request", "Worst of 3"
    )
    git = SlowGit(Path(tempfile.mkdtemp(dir=projects.FOLDER.name)), seconds=1)
    with (
        projects.game(seed, units=40, lists=5) as root,
        Client(root, env=git.environment) as client,
    ):
        client.open(file := root / "catalogue.json")
        place = position(client.texts[file.as_uri()], client.texts[file.as_uri()].index('"name"'))
        params = {"textDocument": {"uri": file.as_uri()}, "position": place, "newName": "other"}
        for method in "textDocument/hover", "textDocument/rename", "muster/changes":
            times = []
            for _ in range(3):
                Repository(root, create=False).git("commit", "--allow-empty", "--message=More")
                tell(client)
                client.send(client.prepared(method, params))
                time.sleep(0.2)
                times.append(milliseconds(exchange, client, client.change(file, 1, 1, " "), file))
            row(f"`{method}`", ms(max(times)))


def _long_session(client, file, seed, edits):
    """Edits of which most stay, with the requests that an editor sends after a pause."""
    rng, uri = random.Random(seed), file.as_uri()

    def edit(start, end, new):
        text = client.texts[uri]
        first, last = _place(text, start), _place(text, end)
        client.texts[uri] = text[:start] + new + text[end:]
        change = {"range": {"start": first, "end": last}, "text": new}
        exchange(client, client.changes(file, [change]), file)
        client.publications.clear()
        return change["range"]

    for number in range(edits // 3):
        text = client.texts[uri]
        start, end, new = workloads.slip(text, rng, breaking=True)
        edit(start, end, new)
        edit(start, start + len(new), text[start:end])
        range_ = edit(*workloads.slip(text, rng, breaking=False))
        if number % 10 == 0:
            client.ask("documentSymbol", file)
            client.ask("codeAction", file, range=range_, context={"diagnostics": []})
            client.ask("completion", file, position=range_["start"])


def memory(seed):
    heading("The server's peak memory, MiB", "File", "Opened", "After 6,000 edits")
    with projects.real_shape(seed) as root, Client(root) as client:
        client.open(root / _LARGEST)
        until_idle(client.process)
        before = peak_mib(client.process)
        _long_session(client, root / _LARGEST, seed, 6000)
        row("The largest of the real shape", f"{before:.0f}", f"{peak_mib(client.process):.0f}")
