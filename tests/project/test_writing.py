"""A job that changes several files changes all or none, and never loses somebody's work."""

import os
import signal
import subprocess
import sys

import pytest

from muster.errors import Refused
from muster.project.paths import stamp_at
from muster.project.source import Source
from muster.project.writing import Patch
from tests.support.repository import write
from tests.support.samples import army, game, repriced, text

CODES = ("fen", "marsh", "moor")
APPLY = ("table", "apply", "prices.csv")


@pytest.fixture
def changed(tmp_path):
    """Three catalogues and a table that changes them all. Tells which have been changed."""
    for code in CODES:
        write(tmp_path / f"{code}.json", text(game(code=code)))
    write(tmp_path / "prices.csv", "catalogue,unit,points\n*,scouts,55\n")
    return lambda: [code for code in CODES if "55" in (tmp_path / f"{code}.json").read_text()]


def on_call(monkeypatch, function, events):
    """Make something happen just before the calls with these numbers, counted from 1."""
    real, calls = getattr(os, function), []

    def counted(*arguments):
        calls.append(arguments)
        events.get(len(calls), lambda: None)()
        return real(*arguments)

    monkeypatch.setattr(os, function, counted)


def failing(error):
    def fail():
        raise error

    return fail


def drafts(folder):
    return [name for name in os.listdir(folder) if name.startswith(".")]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_waits_until_every_file_is_swapped(tmp_path, muster, monkeypatch, changed, stop):
    handler = signal.getsignal(stop)
    on_call(monkeypatch, "replace", {2: lambda: signal.raise_signal(stop)})
    run = muster(*APPLY)
    assert (run.status, changed(), drafts(tmp_path)) == (130, list(CODES), [])
    assert "only after changing fen.json, marsh.json and moor.json" in run.err
    assert signal.getsignal(stop) is handler


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_before_the_swap_changes_nothing(tmp_path, muster, monkeypatch, changed, stop):
    on_call(monkeypatch, "fsync", {3: lambda: signal.raise_signal(stop)})
    run = muster(*APPLY)
    assert (run.status, changed(), drafts(tmp_path)) == (130, [], [])
    assert "Nothing was changed" in run.err


KILLED = """
import os, sys
from muster.cli.main import main
replace = os.replace
os.replace = lambda *paths: (replace(*paths), os._exit(9))
main(sys.argv[1:])
"""


def test_after_a_kill_the_next_run_says_what_was_left_and_can_finish(tmp_path, muster, changed):
    subprocess.run([sys.executable, "-c", KILLED, *APPLY], cwd=tmp_path)
    assert changed() == ["fen"]
    assert "cut off before it had changed marsh.json and moor.json" in muster("check").err
    assert (muster(*APPLY).status, changed(), drafts(tmp_path)) == (0, list(CODES), [])
    assert "cut off" not in muster("check").err


def test_a_failure_undoes_the_earlier_files(tmp_path, muster, monkeypatch, changed):
    on_call(monkeypatch, "replace", {3: failing(OSError(28, "No space left"))})
    run = muster(*APPLY)
    assert (run.status, changed(), drafts(tmp_path)) == (2, [], [])
    assert run.err == "muster: Can't write moor.json: No space left.\n"


def test_an_undo_leaves_a_newer_save(tmp_path, muster, monkeypatch, changed):
    newer = text(game(code="fen", name="Saved meanwhile"))

    def save_and_fail():
        write(tmp_path / "fen.json", newer)
        raise OSError(28, "No space left")

    on_call(monkeypatch, "replace", {3: save_and_fail})
    run = muster(*APPLY)
    assert (run.status, changed(), (tmp_path / "fen.json").read_text()) == (2, [], newer)
    assert "The change to fen.json couldn't be undone" in run.err


def test_an_undo_that_fails_names_every_file_left_changed(muster, monkeypatch, changed):
    on_call(monkeypatch, "replace", dict.fromkeys([3, 4, 5], failing(OSError(5, "Disk error"))))
    run = muster(*APPLY)
    assert (run.status, changed()) == (2, ["fen", "marsh"])
    assert "The change to fen.json and marsh.json couldn't be undone" in run.err


def test_a_file_that_is_locked_for_a_moment_is_retried(muster, monkeypatch, changed):
    on_call(monkeypatch, "replace", dict.fromkeys([2, 3], failing(PermissionError(13, "In use"))))
    assert (muster(*APPLY).status, changed()) == (0, list(CODES))


@pytest.mark.parametrize("name", ["rules.py", "rules", "other.py", "prices.csv", "points/may.txt"])
def test_output_replaces_no_input(tmp_path, muster, name):
    write(tmp_path / "game.json", game())
    write(tmp_path / "a.json", army())
    write(tmp_path / "points/all.csv", "unit,points\nscouts,50\n")
    write(tmp_path / "muster.toml", 'tables = ["points/*"]')
    content = "Scouts ..... 50 pts\n" if name.endswith(".txt") else "CONSTRAINTS = []\n"
    file = write(tmp_path / name, content)
    constraints = ["--constraints", name] if name.startswith("rules") else []
    run = muster("show", "--output", name, *constraints)
    assert (run.status, file.read_text()) == (2, content)
    assert "so it was left alone" in run.err


def test_output_replaces_an_earlier_report(tmp_path, muster):
    write(tmp_path / "game.json", game())
    write(tmp_path / "a.json", army())
    file = write(tmp_path / "sheets.txt", "Old")
    assert (muster("show", "--output", file).status, file.read_text()) == (0, muster("show").out)


@pytest.mark.parametrize("line", ["Scouts .... 55 pts", "Scouts … 55", "Scouts\t55 points\r"])
def test_output_replaces_no_price_list(tmp_path, muster, line):
    write(tmp_path / "game.json", game())
    write(tmp_path / "a.json", army())
    file = write(tmp_path / "prices.txt", f"MARSH WAR\n{line}\n")
    assert "prices.txt is a table" in muster("show", "--output", file.name).err


@pytest.mark.parametrize("command", ["show", "diff"])
@pytest.mark.parametrize(("name", "format"), [("notes.md", "markdown"), ("notes.txt", "text")])
def test_outputs_name_chooses_the_format_again_and_again(repository, muster, command, name, format):
    repository.commit(game=game(), a=army())
    repository.write("game.json", repriced(55))
    for _ in range(2):
        assert muster(command, "--output", name).err == ""
    assert (repository.folder / name).read_text() == muster(command, "--format", format).out


@pytest.mark.parametrize(
    ("function", "fixed"), [("fsync", "fen.json"), ("replace", "fen.json and marsh.json")]
)
def test_an_interrupted_fix_names_all_that_it_changed(
    tmp_path, muster, monkeypatch, function, fixed
):
    for code in CODES:
        write(tmp_path / f"{code}.json", text(game(code=code))[:-1] + ",}")
    on_call(monkeypatch, function, {2: lambda: signal.raise_signal(signal.SIGINT)})
    run = muster("check", "--fix")
    assert (run.status, run.err) == (130, f"muster: Stopped, but only after changing {fixed}.\n")
    mended = [code for code in CODES if ",}" not in (tmp_path / f"{code}.json").read_text()]
    assert " and ".join(f"{code}.json" for code in mended) == fixed


@pytest.mark.parametrize(("function", "call"), [("fsync", 1), ("fsync", 3), ("replace", 2)])
def test_a_closed_file_that_is_saved_meanwhile_is_left_alone(
    tmp_path, muster, monkeypatch, changed, function, call
):
    newer = text(game(code="moor", name="Saved meanwhile"))
    on_call(monkeypatch, function, {call: lambda: write(tmp_path / "moor.json", newer)})
    run = muster(*APPLY)
    assert (run.status, changed(), (tmp_path / "moor.json").read_text()) == (2, [], newer)
    assert "moor.json was changed while Muster worked on it" in run.err


def test_a_new_file_never_replaces_one_that_has_come_meanwhile(tmp_path, muster, monkeypatch):
    write(tmp_path / "game.json", game())
    on_call(monkeypatch, "fsync", {2: lambda: write(tmp_path / "muster.toml", "# Mine")})
    assert muster("release").status == 2
    assert (tmp_path / "muster.toml").read_text() == "# Mine"
    assert os.listdir(tmp_path / "published") == []


def test_a_draft_lies_beside_its_file_so_that_it_can_take_its_place(tmp_path, muster, monkeypatch):
    file, seen = write(tmp_path / "data/game.json", text(game())[:-1] + ",}"), []
    on_call(monkeypatch, "replace", {1: lambda: seen.extend(drafts(file.parent))})
    assert (muster("check", "--fix").status, len(seen)) == (0, 1)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="There are no named pipes here.")
def test_output_to_a_pipe_is_written_through_it(tmp_path, muster):
    write(tmp_path / "game.json", game())
    write(tmp_path / "a.json", army())
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), encoding="utf-8") as pipe:
        assert muster("show", "--output", "pipe").status == 0
        assert pipe.read() == muster("show").out


def test_a_patch_is_stale_though_its_source_has_read_the_newer_file(tmp_path):
    file = write(tmp_path / "game.json", game())
    source = Source(str(file), stamp_at(str(file)))
    assert Patch(source, []).is_current()
    write(file, repriced(155))
    source._data = None  # As when another thread releases it while it is being read.
    assert not Patch(source, []).is_current()


def test_a_file_in_another_encoding_gets_no_patch(tmp_path):
    file = write(tmp_path / "a.json", text(army(name="Écu")).encode("cp1252"))
    with pytest.raises(Refused, match="isn't saved as UTF-8"):
        Patch(Source(str(file)), [])
