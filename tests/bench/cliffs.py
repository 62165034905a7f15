"""Whether the server's work follows what changed, and not the size of the project."""

import sys
import time
from statistics import median

from tests.bench import projects as workloads
from tests.bench.editor import PAUSE_SECONDS, exchange
from tests.bench.processes import command, peak_mib, until_idle
from tests.bench.report import heading, milliseconds, ms, row
from tests.support import junk as junk_texts
from tests.support.client import Client
from tests.support.repository import Repository, write
from tests.support.samples import game


def lists(seed):
    heading(
        "From an edit of a catalogue's version until all its lists are marked, ms",
        "Catalogue and lists",
        "Median",
    )
    cases = {
        "300 units, 25 lists": {"units": 300, "lists": 25},
        "2,000 units, 25 lists": {"units": 2000, "lists": 25},
        "2,000 units, the largest list": {"units": 2000, "lists": 1, "list_size": (20, 200)},
    }
    for label, options in cases.items():
        with workloads.game(seed, **options) as root, Client(root) as client:
            client.open(root / "catalogue.json")
            until_idle(client.process)
            row(label, ms(median(_times_to_update_lists(client, root))))


def _times_to_update_lists(client, root):
    file, armies = root / "catalogue.json", list(root.glob("lists/*.json"))
    offset = file.read_text("utf-8").index('"1.0"') + 4

    def update(message, marked):
        client.send(message)
        for army in armies:
            client.until(lambda army=army: bool(client.shown(army)) == marked)

    for _ in range(9):
        time.sleep(PAUSE_SECONDS)
        yield milliseconds(update, client.change(file, offset, offset, "1"), True)
        update(client.change(file, offset, offset + 1, ""), False)


def projects(seed):
    heading(
        "The server's processor time until it is idle again, ms, and its peak memory",
        "Catalogues of 300 units, each with 25 lists",
        "Start",
        "A keystroke in `code`",
        "Saving one",
        "A commit",
        "MiB after the start",
    )
    for catalogues in (40, 100, 400):
        with workloads.community(seed, catalogues) as root, Client(root) as client:
            row(catalogues, *_costs_in_project(client, root))


def _costs_in_project(client, root):
    file = root / "game-7/catalogue.json"
    client.open(file)
    start, memory = until_idle(client.process), peak_mib(client.process)

    def cost(action):
        before = until_idle(client.process)
        action()
        return ms(until_idle(client.process) - before)

    def commit():
        Repository(root, create=False).git("commit", "--all", "--message=Change")
        change = {"uri": (root / ".git/refs/heads/main").as_uri(), "type": 2}
        client.notify("workspace/didChangeWatchedFiles", {"changes": [change]})

    keystroke = cost(lambda: client.replace(file, '"game-7"', '"game-7x"'))
    client.replace(file, '"game-7x"', '"game-7"')
    client.replace(file, '"points": ', '"points": 1')
    return ms(start), keystroke, cost(lambda: client.save(file)), cost(commit), f"{memory:.0f}"


_PEAK = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "muster", "check"], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024, file=open("peak", "w"))
"""
"""A child starts with its parent's peak, so a small process has to stand between."""


def junk(seed):
    heading(
        "Junk of about 4 MB",
        "File",
        "`check`, ms",
        "MiB",
        "A keystroke in another file as it is opened, ms",
    )

    def in_units(piece):
        return junk_texts.inserted(game(), '"units":[', junk_texts.flood(piece))

    cases = {
        "`{},` in `units`": in_units("{},"),
        "`1,` in `units`": in_units("1,"),
        "Unknown keys": junk_texts.REFUSED["keys in game {"](),
        "Unknown keys in every unit": junk_texts.REFUSED["unknown keys in every unit"](),
        "Other JSON that has our keys inside": junk_texts.OTHER_PEOPLES["rows over the limit"](),
    }
    for label, text in cases.items():
        with workloads.game(seed, units=40) as root:
            with Client(root) as client:
                file = root / "catalogue.json"
                client.open(file)
                until_idle(client.process)
                item = {"uri": "untitled:junk", "languageId": "json", "version": 1, "text": text}
                client.notify("textDocument/didOpen", {"textDocument": item})
                wait = milliseconds(exchange, client, client.change(file, 0, 0, " "), file)
            write(root / "junk.json", text)
            taken = milliseconds(command(root, sys.executable, "-S", "-c", _PEAK))
            row(label, ms(taken), (root / "peak").read_text().strip(), ms(wait))
