"""The command line against schema checkers, and the library by itself."""

import json
import sys
from functools import partial

import muster
from muster.model.schema import CATALOGUE
from tests.bench import projects
from tests.bench.peers import BIN, JSONSCHEMA_RS, NODE_BIN, json_schema
from tests.bench.processes import command
from tests.bench.report import heading, in_turn, ms, ratio, row
from tests.bench.tables import write_price_table
from tests.support import workloads
from tests.support.repository import Repository


def _compare(label, project, pattern="catalogue.json"):
    with project as root:
        schema = root / ".git/schema.json"
        schema.write_text(json.dumps(json_schema(CATALOGUE)))
        files = sorted(root.glob(pattern))
        ours, *peers = in_turn(
            7,
            command(root, BIN / "muster", "check"),
            command(root, NODE_BIN / "ajv", "validate", "-s", schema, "-d", pattern),
            command(root, sys.executable, "-c", JSONSCHEMA_RS, schema, *files),
        )
        peers += in_turn(1, command(root, BIN / "check-jsonschema", "--schemafile", schema, *files))
    row(label, ms(ours), *(f"{ms(peer)} ({ratio(peer, ours)})" for peer in peers))


def check(seed):
    heading(
        "`muster check`, whole process, ms (and how many times faster Muster is)",
        "Input",
        "Muster",
        "ajv-cli",
        "jsonschema-rs",
        "check-jsonschema",
    )
    game, real, community = partial(projects.game, seed), "catalogues/*.json", "*/catalogue.json"
    for units in (40, 300, 2000):
        _compare(f"{units:,} units", game(units=units))
    _compare("2,000 units, one line", game(units=2000, layout=workloads.one_line))
    _compare("2,000 units with 333 findings", game(units=2000, every=6))
    _compare("The real shape with 30 lists", projects.real_shape(seed), real)
    _compare("The same with a long history", projects.real_shape(seed, history=True), real)
    _compare("The repository", projects.community(seed, 40), community)
    _compare("The same with a long history", projects.community(seed, 40, history=True), community)


def _measure(label, root, *arguments, status=0, prepare=lambda: None, rounds=3):
    run = command(root, BIN / "muster", *arguments, status=status)
    row(label, ms(in_turn(rounds, prepare, run)[1]))


def commands(seed):
    heading("Other commands, whole process, ms", "Command", "Median")
    with projects.game(seed, units=2000, lists=25) as root:
        _measure("`--version`", root, "--version")
        file = root / "catalogue.json"
        text = file.read_bytes()
        file.write_bytes(text.replace(b'"points": 1', b'"points": 2', 50))
        _measure("`check`, 2,000 units, changed without a bump", root, "check", file)
        _measure("`diff`, 2,000 units and 25 lists", root, "diff")
        file.write_bytes(text.replace(b'"points": 1', b'"points": "1', 1))
        _measure("`check`, 2,000 units, one open quote", root, "check", file, status=1)
        faulty = partial(file.write_bytes, text.replace(b'"categories"', b'"Categories"'))
        faulty()
        _measure("`check`, a fault in each of 2,000 units", root, "check", file, status=1)
        _measure("`check --fix` of the same", root, "check", "--fix", file, prepare=faulty)
    with projects.community(seed, 40) as root:
        _measure("`check`, one list in the repository", root, "check", "lists/7-3.json")
        _measure("`check`, one catalogue in the repository", root, "check", "game-7/catalogue.json")
        _measure("`diff`, the repository", root, "diff")
    with projects.community(seed, 400) as root:
        _measure("`check`, ten times the repository", root, "check", rounds=1)


def season(seed):
    heading("A season's work on the real shape, whole process, ms", "Command", "Median")
    with projects.real_shape(seed) as root:
        table, git = write_price_table(root, seed), Repository(root, create=False).git
        command(root, BIN / "muster", "table", "export", "--output", "all.csv")()
        _measure("`check --table` with an export", root, "check", "--table", "all.csv")
        for form in "text", "html":
            _measure(f"`show`, 30 lists as {form}", root, "show", "--format", form)
        undo = partial(git, "checkout", ".")
        command(root, BIN / "muster", "table", "apply", table)()
        git("add", "catalogues")
        _measure("`diff` after 100 new prices", root, "diff")
        _measure("`bump` after that", root, "bump", prepare=undo)


def library(seed):
    heading("The library, ms", "Call", "40 units, 16 selections", "2,000 units, 4,000 selections")
    columns = []
    for units, size in (40, (2, 8)), (2000, (20, 200)):
        data = workloads.catalogue(units, seed)
        text, catalogue = workloads.indented(data), muster.read_catalogue(data)
        list_text = workloads.indented(workloads.army(catalogue, *size, seed))
        army = muster.read_list(list_text)
        calls = {
            "`json.loads` of the catalogue, for scale": partial(json.loads, text),
            "`read_catalogue`, text": partial(muster.read_catalogue, text),
            "`read_catalogue`, dict": partial(muster.read_catalogue, data),
            "`to_json` of the catalogue": partial(muster.to_json, catalogue),
            "`read_list`": partial(muster.read_list, list_text),
            "`cost`": partial(muster.cost, army, catalogue),
            "`validate`": partial(muster.validate, army, catalogue),
        }
        columns.append(in_turn(9, *calls.values()))
    for label, small, large in zip(calls, *columns, strict=True):
        row(label, f"{small:.2f}", ms(large))
