"""Which files a run takes: patterns, links, what git ignores, and the shell's wildcards."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from muster.project import discovery
from tests.support import workloads
from tests.support.client import Client
from tests.support.repository import write
from tests.support.samples import army, game, text

NAMES = ["a.json", "old/a.json", "old/2025/b.json", "deep/old/c.json", "x1.json", "#1.json"]


@pytest.mark.parametrize(
    ("patterns", "excluded"),
    [
        ([""], []),
        (["/", "./", " "], []),
        (["old"], ["old/a.json", "old/2025/b.json", "deep/old/c.json"]),
        (["old/"], ["old/a.json", "old/2025/b.json", "deep/old/c.json"]),
        (["./old"], ["old/a.json", "old/2025/b.json"]),
        (["old/**"], ["old/a.json", "old/2025/b.json"]),
        (["old/**.json"], ["old/a.json", "old/2025/b.json"]),
        (["old/*.json"], ["old/a.json"]),
        (["old\\2025"], ["old/2025/b.json"]),
        (["a.json"], ["a.json", "old/a.json"]),
        (["x[0-9].json"], ["x1.json"]),
        (["#1.json"], ["#1.json"]),
        (["old/**", "!old/2025/b.json"], ["old/a.json"]),
        (["old", "!b.json"], ["old/a.json", "deep/old/c.json"]),
    ],
)
def test_exclude(tmp_path, check, patterns, excluded):
    write(tmp_path / "muster.toml", f"exclude = {text(patterns)}")
    write(tmp_path / "game.json", game())
    for name in NAMES:
        write(tmp_path / name, army())
    assert {"game.json", *NAMES} - check().files.keys() == set(excluded)


def test_links_between_projects_end_and_count_each_file_once(tmp_path, check):
    for name, other in ("a", "b"), ("b", "a"):
        write(tmp_path / name / "muster.toml", "")
        write(tmp_path / name / "game.json", game(code=name))
        (tmp_path / name / "up").symlink_to("..")
        (tmp_path / name / "across").symlink_to(f"../{other}")
        (tmp_path / name / "common.json").symlink_to("../common.json")
    write(tmp_path / "common.json", game())
    write(tmp_path / "a/list.json", army())
    run = check()
    assert list(run.files) == ["a/game.json", "a/list.json", "b/game.json", "common.json"]
    assert run.rules == {}
    with Client(tmp_path) as server:
        assert server.open(tmp_path / "a/list.json") == []


@pytest.mark.parametrize("target", ["/", "..", "../.."])
def test_a_link_upwards_is_not_followed(tmp_path, check, target):
    write(tmp_path / "outside/beside.json", army())
    write(tmp_path / "outside/project/game.json", game())
    (tmp_path / "outside/project/up").symlink_to(target)
    assert list(check(cwd=tmp_path / "outside/project").files) == ["game.json"]


def test_a_junction_is_a_link(tmp_path, check, monkeypatch):
    """Windows shows a junction as a plain folder with a reparse tag."""
    scandir = os.scandir

    class Listing(list):
        __enter__, __exit__ = lambda self: self, lambda *_: None

    def as_junction(entry):
        tagged = SimpleNamespace(st_reparse_tag=0xA0000003)
        answers = {"is_symlink": lambda: False, "is_dir": lambda: True, "stat": lambda **_: tagged}
        return SimpleNamespace(name=entry.name, path=entry.path, **answers)

    def listing(folder):
        return Listing(
            as_junction(entry) if entry.is_symlink() else entry for entry in scandir(folder)
        )

    write(tmp_path / "beside.json", army())
    write(tmp_path / "project/data/game.json", game())
    (tmp_path / "project/up").symlink_to("..")
    (tmp_path / "project/again").symlink_to("data")
    monkeypatch.setattr(os, "scandir", listing)
    assert list(check(cwd=tmp_path / "project").files) == ["data/game.json"]


def test_wildcards_that_the_shell_left_alone(tmp_path, check):
    write(tmp_path / "game.json", game())
    for name in "a", "b":
        write(tmp_path / f"lists [new]/{name}.json", army())
    assert list(check("lists [new]/*.json").files) == ["lists [new]/a.json", "lists [new]/b.json"]
    assert check("absent/*.json").status == 2


def test_tracked_passes_over_drafts(repository, check):
    repository.commit(game=game())
    repository.write("staged.json", army())
    repository.git("add", "staged.json")
    for name in "draft.json", "drafts/more.json":
        repository.write(name, army(points_limit=1))
    assert check().status == 1
    assert list(check("--tracked").files) == ["game.json", "staged.json"]


def test_a_project_too_large_to_keep_in_memory(tmp_path, check):
    """Its families are let go, and read again when they are wanted."""
    padding = " " * (3 << 20)
    for number in range(discovery._LARGE // len(padding) + 1):
        write(tmp_path / f"{number}.json", text(game(code=f"game-{number}")) + padding)
        write(tmp_path / f"list-{number}.json", army(catalogue=f"game-{number}", points_limit=239))
    lists = sorted(tmp_path.glob("list-*.json"))
    assert check().rules == {file.name: ["constraint"] for file in lists}
    with Client(tmp_path) as server:
        for file in lists:
            server.expect(file, "constraint")
        assert len(server.request("muster/catalogues", {})) == len(lists)
        assert len(server.request("workspace/symbol", {"query": "scouts"})) == len(lists)
        write(lists[0], army(catalogue="game-0"))
        server.expect(lists[0])


def test_near_spellings_among_tens_of_thousands_of_categories(tmp_path, check):
    data = workloads.catalogue(2000)
    for number, unit in enumerate(data["units"]):
        unit["categories"] += [f"pack-{number // 2}-{index}x" for index in range(14)]
    data["units"][0]["categories"].append("pcak-7-3x")
    write(tmp_path / "game.json", text(data))
    [found] = check().files["game.json"]["diagnostics"]
    assert found["message"].endswith('"pcak-7-3x"; did you mean "pack-7-3x"?')


def test_a_usage_error_echoes_no_escape():
    command = [sys.executable, "-m", "muster", "check", "--\x1b[2J"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "\x1b" in done.stderr, "\\u001b[2J" in done.stderr) == (2, False, True)


def test_a_pipe_that_windows_reports_closed(tmp_path):
    write(tmp_path / "game.json", game())
    script = """if True:
        import errno, sys
        from muster.cli.main import run
        def refuse(text):
            raise OSError(errno.EINVAL, "Invalid argument")
        sys.stdout.write = refuse
        run()"""
    done = subprocess.run(
        [sys.executable, "-c", script, "check"], cwd=tmp_path, capture_output=True
    )
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("content", ["", "\r\n", "{}", "\ufeff", "\0" * 5000])
def test_a_committed_file_that_is_now_empty(repository, check, content):
    repository.commit(game=game(), fen=game(code="fen"), a=army(), other={"name": "Not ours"})
    for name in "fen", "a", "other", "new":
        repository.write(f"{name}.json", content)
    run = check()
    assert (run.status, run.rules) == (1, {"a.json": ["syntax"], "fen.json": ["syntax"]})
    assert "was committed as a catalogue" in run.files["fen.json"]["diagnostics"][0]["message"]


def test_the_editor_follows_a_file_as_it_is_emptied_and_restored(repository):
    repository.commit(game=game(), fen=game(code="fen"), other={"name": "Not ours"})
    content = "{}"
    files = [repository.write(f"{name}.json", content) for name in ("fen", "other")]
    with Client(repository.folder) as server:
        server.expect(files[0], "syntax")
        write(files[0], game(code="fen"))
        server.expect(files[0])
        write(files[0], content)
        server.expect(files[0], "syntax")
        assert server.open(files[1]) == []


def test_at_an_event_the_entries_that_are_no_lists_are_named(tmp_path, check):
    write(tmp_path / "data/game.json", game())
    for name, content in ("good.json", army()), ("fog.json.txt", army()), ("cut.json", '{"id": "a'):
        write(tmp_path / "entries" / name, content)
    assert check("entries").err == ""
    assert "entries/cut.json and entries/fog.json.txt." in check("entries", "--catalogue=data").err


@pytest.mark.parametrize("patterns", [["*.toml"], ["*", "!*.json"]])
def test_a_pattern_for_other_files_hides_no_nested_project(tmp_path, check, patterns):
    write(tmp_path / "muster.toml", f"exclude = {text(patterns)}")
    write(tmp_path / "club/muster.toml", "")
    write(tmp_path / "club/a.json", army())
    assert check().rules == {"club/a.json": ["unknown-catalogue"]}


@pytest.mark.parametrize("setting", ["exclude", "tables"])
def test_a_bad_pattern_is_named(tmp_path, muster, setting):
    write(tmp_path / "muster.toml", f'{setting} = ["[z-a]"]')
    run = muster("check")
    assert (run.status, 'bad pattern among "[z-a]"' in run.err) == (2, True)


@pytest.mark.parametrize("data", [game(notes=1), army(notes=1)])
@pytest.mark.parametrize("end", ["", "]"])
def test_a_stray_bracket_hides_no_file_with_an_unknown_key(tmp_path, check, data, end):
    write(tmp_path / "it.json", f"[{text(data)}{end}")
    assert list(check().rules) == ["it.json"]


@pytest.mark.parametrize("command", ["check", "show"])
def test_entries_that_are_no_list_are_named_in_each_players_folder(tmp_path, muster, command):
    write(tmp_path / "data/game.json", game())
    write(tmp_path / "data/notes.md", "Beside the catalogue, and so no entry.")
    write(tmp_path / "entries/ann/list.json", army())
    write(tmp_path / "entries/bob/list.json.txt", army())
    write(tmp_path / "entries/bob/game.json", game(code="own"))
    write(tmp_path / "entries/cy/list.json", "")
    write(tmp_path / "entries/dee.zip", "")
    names = "entries/bob/list.json.txt, entries/cy/list.json and entries/dee.zip."
    for folder in "entries", ".":
        assert f"found in them: {names}" in muster(command, folder, "--catalogue", "data").err


@pytest.mark.parametrize("job", [["export", "--output", "all.csv"], ["apply", "prices.csv"]])
def test_tables_name_an_empty_file_outside_git(tmp_path, muster, job):
    write(tmp_path / "game.json", game())
    write(tmp_path / "fen.json", "")
    write(tmp_path / "prices.csv", "unit,points\nscouts,55\n")
    assert "Left out fen.json, which is empty." in muster("table", *job).err
