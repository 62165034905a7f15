"""Files as people really save them, and input that is too big or too strange."""

import json
import os
import re
import resource
import signal
import subprocess
import sys

import pytest

from tests.support import workloads
from tests.support.repository import write
from tests.support.samples import ARMY_POINTS, army, edited, game, text

NAME = "Écuyer 槍兵 فارس 🐉\u2028x"
COMMAND = [sys.executable, "-m", "muster", "check"]


def indented(data):
    return json.dumps(data, indent=2, ensure_ascii=False)


def escape_everything(data):
    return text(data).replace("c", "\\u0063").replace("/", "\\/").replace("-", "\\u002D")


@pytest.mark.parametrize(
    "save",
    [
        lambda data: indented(data).replace("\n", "\r\n"),
        lambda data: indented(data).replace("\n", "\r"),
        lambda data: "\n\n" + json.dumps(data, indent="\t") + " \n\n",
        lambda data: json.dumps(data, separators=(" , ", " : "), sort_keys=True),
        workloads.one_line,
        escape_everything,
    ],
)
def test_ordinary_ways_of_saving_give_the_same_result(tmp_path, check, save):
    write(tmp_path / "game.json", save(game(name=NAME)))
    write(tmp_path / "a.json", save(army(name=NAME, points_limit=239)))
    run = check()
    assert (run.rules, run.files["a.json"]["points"]) == ({"a.json": ["constraint"]}, ARMY_POINTS)


@pytest.mark.parametrize(
    "data", [game(name="Écuyer"), army(name="Écuyer")], ids=["catalogue", "list"]
)
@pytest.mark.parametrize(
    ("encoding", "cause"),
    [
        ("utf-8-sig", "byte-order mark"),
        ("utf-16", "UTF-16"),
        ("utf-16-be", "UTF-16"),
        ("utf-32", "UTF-32"),
        ("cp1252", "Latin-1"),
    ],
)
def test_other_encodings_are_refused_by_name(tmp_path, check, data, encoding, cause):
    write(tmp_path / "it.json", indented(data).encode(encoding))
    write(tmp_path / ".kept/game.json", game())
    [found] = check("--catalogue", ".kept/game.json").files["it.json"]["diagnostics"]
    assert found["rule"] == "encoding"
    assert cause in found["message"]


def capped(folder, *arguments):
    """Check in a process of at most 600 MiB."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))

    command = [*COMMAND, "--format", "json", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, preexec_fn=cap, timeout=120)
    assert done.stderr == b""
    return [
        fault["rule"] for file in json.loads(done.stdout)["files"] for fault in file["diagnostics"]
    ]


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("[" * 1_000_000, ["too-deep"]),
        ('{"a":' * 500_000, ["too-deep"]),
        ("[" * 200_000 + "]" * 200_000, ["wrong-type"]),
        ("9" * 5000, ["wrong-type"]),
        ('"' + "x" * 4_190_000 + '"', ["bad-name"]),
        ('"' + "\\n" * 2_000_000 + '"', ["bad-name"]),
        ('"' + " " * 4_000_000, ["syntax"]),
        ('"' + "x" * 4_194_304 + '"', ["too-large"]),
    ],
    ids=range(8),
)
def test_extreme_values_are_refused(tmp_path, name, rules):
    write(tmp_path / "it.catalogue.json", edited(game(), '"Marsh War"', name))
    assert set(rules) <= set(found := capped(tmp_path))
    assert len(found) <= 3


@pytest.mark.parametrize("junk", ["{", "]", ",", '"', "x ", "'a "])
@pytest.mark.parametrize("place", ['"units": [', '"categories": ['])
def test_a_flood_of_junk_is_given_up_on(tmp_path, junk, place):
    write(tmp_path / "it.json", edited(game(), place, place + junk * 1_000_000))
    found = capped(tmp_path)
    assert "syntax" in found
    assert len(found) < 11_000


def test_a_fault_in_each_of_2000_units(tmp_path):
    content = workloads.indented(workloads.catalogue(2000))
    write(tmp_path / "it.json", content.replace('"categories"', '"Categories"'))
    assert capped(tmp_path) == ["unknown-key"] * 2000


def test_a_huge_unrelated_file_is_not_read(tmp_path):
    write(tmp_path / "game.json", game())
    with open(tmp_path / "dump.json", "wb") as file:
        file.write(b'{"rows": [' + b'{"code": 1, "units": 2, "version": 3},' * 120_000)
        file.truncate(2 << 30)
    assert capped(tmp_path) == []


def test_links_neither_loop_nor_duplicate(tmp_path, check):
    write(tmp_path / "data/game.json", game())
    write(tmp_path / ".elsewhere/a.json", army())
    for name, target in {
        "data/up": "..",
        "again": "data",
        "self.json": "self.json",
        "gone.json": "nowhere",
        "twin.json": "data/game.json",
        "lists": ".elsewhere",
    }.items():
        (tmp_path / name).symlink_to(target)
    os.mkfifo(tmp_path / "pipe.json")
    run = check("--strict")
    assert (run.status, list(run.files)) == (0, ["data/game.json", "lists/a.json"])


@pytest.mark.parametrize(
    "error", [PermissionError(13, "Permission denied"), FileNotFoundError(2, "Gone")]
)
def test_a_file_that_cannot_be_read_never_passes(tmp_path, check, monkeypatch, error):
    write(tmp_path / "game.json", game())
    locked, real_open = write(tmp_path / "a.json", army()), open

    def guarded_open(path, *arguments, **options):
        if path == str(locked):
            raise error
        return real_open(path, *arguments, **options)

    monkeypatch.setattr("builtins.open", guarded_open)
    run = check()
    assert (run.status, list(run.files)) == (2, ["game.json"])
    assert f"a.json: {error.strerror}" in run.err


def test_a_closed_pipe_is_quiet(tmp_path):
    write(tmp_path / "a.json", army())
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(COMMAND, cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")


def test_an_interrupted_fix_loses_nothing(tmp_path):
    fixed = workloads.indented(workloads.catalogue(40))
    faulty = fixed.replace('"points"', '"Points"')
    files = [write(tmp_path / f"{number}.json", faulty) for number in range(100)]
    settings = os.environ | {"PYTHONUNBUFFERED": "1"}
    process = subprocess.Popen(
        [*COMMAND, "--fix"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=settings,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert process.stdout.readline().startswith(b"Fixed")
    process.send_signal(signal.SIGINT)
    assert re.fullmatch(rb"(muster: Stopped, .*\n)?", process.communicate()[1])
    assert process.returncode == 130
    assert {file.read_text("utf-8") for file in files} == {fixed, faulty}
    assert len(list(tmp_path.iterdir())) == len(files)
