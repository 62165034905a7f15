"""The command line against schema checkers, and the library by itself."""

import json
import subprocess
import sys
from functools import partial

import muster
from muster.model.schema import CATALOGUE
from tests import workloads
from tests.bench import projects
from tests.bench.editor import LAYOUTS
from tests.bench.peers import BIN, JSONSCHEMA_RS, NODE_BIN, json_schema
from tests.bench.report import heading, in_turn, ms, ratio, row


def _command(root, *arguments, status=0):
    def run():
        done = subprocess.run(arguments, cwd=root, capture_output=True)
        assert done.returncode == status, (done.stdout + done.stderr).decode()[-2000:]

    return run


def _compare(label, root, target, pattern):
    schema = root / ".git/schema.json"
    schema.write_text(json.dumps(json_schema(CATALOGUE)))
    files = sorted(root.glob(pattern))
    ours, ajv, rust = in_turn(
        11,
        _command(root, BIN / "muster", "check", target),
        _command(root, NODE_BIN / "ajv", "validate", "-s", schema, "-d", pattern),
        _command(root, sys.executable, "-c", JSONSCHEMA_RS, schema, *files),
    )
    [slow] = in_turn(1, _command(root, BIN / "check-jsonschema", "--schemafile", schema, *files))
    row(label, ms(ours), *(f"{ms(peer)} ({ratio(peer, ours)})" for peer in (ajv, rust, slow)))


def check(seed):
    heading(
        "`muster check`, whole process, ms (and how many times faster Muster is)",
        "Input",
        "Muster",
        "ajv-cli",
        "jsonschema-rs",
        "check-jsonschema",
    )
    for units in (40, 300, 2000):
        for suffix, layout in LAYOUTS.items():
            with projects.game(units, seed, layout) as root:
                _compare(f"{units:,} units{suffix}", root, "catalogue.json", "catalogue.json")
    for label, releases in ("The repository", 1), ("The repository, 10 releases of each", 10):
        with projects.community(seed, releases=releases) as root:
            _compare(label, root, ".", "*/catalogue.json")


def commands(seed):
    heading("Other commands, whole process, ms", "Command", "Median")

    def measure(label, root, *arguments, status=0, prepare=lambda: None):
        run = _command(root, BIN / "muster", *arguments, status=status)
        row(label, ms(in_turn(5, prepare, run)[1]))

    with projects.game(2000, seed, lists=25) as root:
        file = root / "catalogue.json"
        text = file.read_bytes()
        file.write_bytes(text.replace(b'"points": 1', b'"points": 2', 50))
        measure("`check`, 2,000 units, changed without a bump", root, "check", file)
        measure("`diff`, 2,000 units and 25 lists", root, "diff")
        file.write_bytes(text.replace(b'"points": 1', b'"points": "1', 1))
        measure("`check`, 2,000 units, one open quote", root, "check", file, status=1)
        faulty = partial(file.write_bytes, text.replace(b'"categories"', b'"Categories"'))
        measure(
            "`check`, a fault in each of 2,000 units", root, "check", file, status=1, prepare=faulty
        )
        measure("`check --fix` of the same", root, "check", "--fix", file, prepare=faulty)
    with projects.community(seed) as root:
        measure("`check`, one list in the repository", root, "check", "game-7/lists/3.json")
        measure("`check`, one catalogue in the repository", root, "check", "game-7/catalogue.json")
        measure("`diff`, the repository", root, "diff")
    with projects.community(seed, catalogues=400, lists=10_000) as root:
        measure("`check`, ten times the repository", root, "check")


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
