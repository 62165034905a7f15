"""`muster check`: which files it takes, how it links them, and what it prints."""

import os
import pty
import shutil
import signal
import subprocess
import sys
from functools import partial

import pytest

from muster import __version__, read_catalogue
from muster.rules.registry import all_rules
from tests.conftest import Run
from tests.support import EXAMPLES, workloads
from tests.support.repository import write
from tests.support.samples import ARMY_POINTS, army, edited, game, repriced, text

COMMAND = [sys.executable, "-m", "muster"]


@pytest.fixture
def examples(tmp_path):
    """A copy, so that the result doesn't depend on how this repository was cloned."""
    return shutil.copytree(EXAMPLES, tmp_path / "examples")


def test_the_examples_are_clean(check, examples):
    run = check("--strict", cwd=examples)
    assert (run.status, run.rules, len(run.files)) == (0, {}, 5)


def test_json_lists_every_file_and_ignores_other_json(tmp_path, check):
    write(tmp_path / "game.json", game())
    write(tmp_path / "lists/a.json", army())
    write(tmp_path / "package.json", {"name": "x", "version": "1", "nested": game()})
    write(tmp_path / "broken.json", '{"units": [')
    assert list(check().files.values()) == [
        {"path": "game.json", "kind": "catalogue", "points": None, "diagnostics": []},
        {"path": "lists/a.json", "kind": "list", "points": ARMY_POINTS, "diagnostics": []},
    ]
    assert check("package.json").rules == {"package.json": ["unknown-document"]}


def test_a_suffix_decides_whatever_the_content(tmp_path, check):
    write(tmp_path / "new.list.json", "")
    write(tmp_path / "new.catalogue.json", "[]")
    assert check().rules == {"new.list.json": ["syntax"], "new.catalogue.json": ["wrong-type"]}


def test_walks_skip_hidden_ignored_and_excluded_folders(tmp_path, repository, check):
    write(tmp_path / "game.json", game())
    write(tmp_path / ".gitignore", "build/\n")
    write(tmp_path / "muster.toml", 'exclude = ["old/**"]')
    for folder in ".cache", "node_modules", "build", "old/deep":
        write(tmp_path / folder / "a.json", army(points_limit=0))
    assert list(check().files) == ["game.json"]
    for named in "build", ".cache", "old/deep/a.json":
        assert check(named).status == 1


def test_a_list_takes_the_nearest_catalogue_then_its_version(tmp_path, check):
    write(tmp_path / "game.json", repriced(1, version="0.1"))
    write(tmp_path / "club/one.json", game())
    write(tmp_path / "club/two.json", repriced(60, version="2.0"))
    write(tmp_path / "club/lists/a.json", army())
    write(tmp_path / "club/lists/b.json", army(catalogue_version="2.0"))
    write(tmp_path / "club/lists/c.json", army(catalogue_version="0.1"))
    run = check("club/lists")
    assert [file["points"] for file in run.files.values()] == [ARMY_POINTS, ARMY_POINTS + 10, None]
    assert run.rules == {"club/lists/c.json": ["ambiguous-catalogue"]}


def test_equal_twins_are_a_warning_and_no_ambiguity(tmp_path, check):
    write(tmp_path / "a.json", game())
    write(tmp_path / "b.json", text(game()))
    write(tmp_path / "list.json", army())
    assert check().rules == {"b.json": ["duplicate-catalogue"]}
    assert (check().status, check("--strict").status) == (0, 1)


def test_a_nested_project_has_its_own_catalogues(tmp_path, check):
    write(tmp_path / "game.json", game())
    write(tmp_path / "inner/muster.toml", "")
    write(tmp_path / "inner/a.json", army())
    assert check().rules == {"inner/a.json": ["unknown-catalogue"]}


def test_a_folder_elsewhere_is_its_own_project(tmp_path, check):
    write(tmp_path / "there/game.json", game())
    write(tmp_path / "there/lists/a.json", army())
    (tmp_path / "here").mkdir()
    run = check("../there", cwd=tmp_path / "here")
    assert run.files["../there/lists/a.json"]["points"] == ARMY_POINTS


@pytest.mark.parametrize(
    ("catalogue", "rule"),
    [
        (text(game())[:-1], "broken-catalogue"),
        (repriced(-1), "broken-catalogue"),
        (text(game()).encode("utf-16"), "broken-catalogue"),
        (text(game()) + " " * 5_000_000, "broken-catalogue"),
        (game(code="Marsh"), "unknown-catalogue"),
    ],
    ids=range(5),
)
def test_a_list_with_a_broken_catalogue_never_passes(tmp_path, check, catalogue, rule):
    write(tmp_path / "game.json", catalogue)
    write(tmp_path / "a.json", army())
    run = check("a.json")
    assert (run.status, run.rules, run.files["a.json"]["points"]) == (1, {"a.json": [rule]}, None)


def test_catalogue_overrides_the_link(tmp_path, check):
    write(tmp_path / ".other/game.json", game(code="fen"))
    write(tmp_path / "a.json", army())
    assert check("--catalogue", ".other/game.json").rules == {"a.json": ["catalogue"]}
    assert check("--catalogue", "a.json").status == 2


def test_severities_and_ignores(tmp_path, check):
    write(tmp_path / "game.json", game(version="2"))
    write(tmp_path / "a.json", army())
    write(tmp_path / "drafts/b.json", army())
    settings = (
        '[rules]\ncatalogue-version = "warning"\n[ignore]\n"drafts/**" = ["catalogue-version"]'
    )
    write(tmp_path / "muster.toml", settings)
    assert check().rules == {"a.json": ["catalogue-version"]}
    assert (check().status, check("--strict").status) == (0, 1)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("exlcude = []", '"exclude"?'),
        ('[rules]\nslto = "off"', '"slot"?'),
        ('[rules]\nslot = "loud"', '"error", "warning"'),
        ('[rules]\nsyntax = "warning"', "can't be lowered"),
        ('[ignore]\n"**" = ["broken-catalogue"]', "can't be lowered"),
        ('exclude = "old"', "must be written like this"),
        ("base =", "line 1"),
    ],
)
def test_bad_configuration_is_exit_2(tmp_path, check, settings, words):
    write(tmp_path / "game.json", game())
    write(tmp_path / "muster.toml", settings + "\n")
    run = check()
    assert (run.status, run.out) == (2, "")
    assert words in run.err


def test_nothing_to_check_is_exit_2(check):
    assert "no catalogue or list" in check().err
    assert (check().status, check("absent.json").status) == (2, 2)


def test_the_text_report(tmp_path, muster):
    write(tmp_path / "game.json", game())
    write(
        tmp_path / "a.json",
        edited(army(name="槍"), '"models": 6', '"models": 4').replace(
            '{"unit": "sc', '\n\t{"unit": "sc'
        ),
    )
    assert muster("check", "a.json").out == (
        'error[models]: "scouts" takes 5 to 10 models, but has 4.\n'
        " --> a.json:2:31\n"
        "  |\n"
        '2 |     {"unit": "scouts", "models": 4, "options": {"bow": 1}}]}]}\n'
        "  |                                  ^\n"
        '  = game.json:40:21: "scouts" takes 5 to 10 models.\n'
        "\n"
        "Checked 1 list: 1 error.\n"
    )


def test_a_long_line_gets_a_window_and_no_control_characters(tmp_path, muster):
    write(tmp_path / "game.json", edited(game(), '"Reed Scouts"', '"\x1b[2J\u202e"'))
    out = muster("check").out
    excerpt, underline = out.splitlines()[3:5]
    assert len(excerpt) < 100
    assert excerpt[underline.index("^") : len(underline)] == '"\\u001b[2J\\u202e"'
    assert "\x1b" not in out


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(tmp_path, no_color, coloured):
    write(tmp_path / "a.json", army())
    reader, writer = pty.openpty()
    settings = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([*COMMAND, "check"], cwd=tmp_path, stdout=writer, env=settings)
    assert (b"\x1b[" in os.read(reader, 4096)) == coloured


def test_own_constraints(tmp_path, check, examples):
    run = check("--constraints", "club_cap.py", cwd=examples)
    assert run.rules == {"lists/dawn-raid.json": ["constraint"]}
    source = "class Faulty:\n def check(self, *_): print('hello'); 1 / 0\nCONSTRAINTS = [Faulty()]"
    run = check("--constraints", write(tmp_path / "faulty.py", source), cwd=examples)
    assert (run.status, run.out) == (2, "")
    assert "Faulty" in run.err
    assert check("--constraints", write(tmp_path / "empty.py", ""), cwd=examples).status == 2


def test_explain(muster):
    assert all(name in muster("explain").out for name in all_rules())
    assert "Left out, it is 1" in muster("explain", "models").out.replace("\n", " ")
    run = muster("explain", "modles")
    assert (run.status, '"models"?' in run.err) == (2, True)


def test_version_and_a_light_start():
    assert subprocess.check_output([*COMMAND, "--version"], text=True) == f"muster {__version__}\n"
    command = [sys.executable, "-X", "importtime", "-m", "muster", "check", EXAMPLES]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    for needless in "pygls", "muster.audit", "muster.tables", "rapidfuzz":
        assert needless not in imports


def test_a_repository_large_enough_to_share_out_gives_each_files_own_result(tmp_path):
    workloads.write_repository(tmp_path, catalogues=5, units=300, lists=10)
    for number in range(5):
        file = tmp_path / f"game-{number}/lists/1.json"
        write(file, file.read_bytes().replace(b'"1.0"', b'"0.9"'))
    done = subprocess.run([*COMMAND, "check", "--format=json"], cwd=tmp_path, capture_output=True)
    run = Run(done.returncode, done.stdout, done.stderr)
    assert (run.status, len(run.files), run.err) == (1, 15, b"")
    assert run.rules == {f"game-{index}/lists/1.json": ["catalogue-version"] for index in range(5)}


def test_all_is_checked_when_no_worker_can_be_started(tmp_path, check, monkeypatch):
    def refuse():
        raise BlockingIOError(11, "Resource temporarily unavailable")

    monkeypatch.setattr(os, "fork", refuse)
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1, 2})
    workloads.write_repository(tmp_path, catalogues=5, units=300, lists=10)
    run = check()
    assert (run.status, len(run.files)) == (0, 15)


@pytest.mark.parametrize("catalogues", [2, 5], ids=["one process", "shared out"])
@pytest.mark.parametrize("changed", [0, 1])
def test_a_code_repeated_after_the_units_is_the_one_that_counts(tmp_path, catalogues, changed):
    workloads.write_repository(tmp_path, catalogues, units=300, lists=2 * catalogues)
    folder = tmp_path / f"game-{changed}"
    for name, old, new in [
        ("catalogue.json", b'"detachment_types"', b'"code": "later", "detachment_types"'),
        ("lists/0.json", b'"game-%d"' % changed, b'"later"'),
    ]:
        write(folder / name, (folder / name).read_bytes().replace(old, new))
    done = subprocess.run([*COMMAND, "check", "--format=json"], cwd=tmp_path, capture_output=True)
    run = Run(done.returncode, done.stdout, done.stderr)
    assert (len(run.files), run.err) == (3 * catalogues, b"")
    assert run.rules == {
        f"game-{changed}/catalogue.json": ["duplicate-key"],
        f"game-{changed}/lists/1.json": ["unknown-catalogue"],
    }


def test_a_code_repeated_after_junk_is_the_one_that_counts(tmp_path, check):
    units = ",".join(['{"a":1}'] * 20_000)
    write(tmp_path / "game.json", f'{{"code":"a","version":"1","units":[{units}],"code":"b"}}')
    for code in "ab":
        write(tmp_path / f"{code}.json", army(catalogue=code))
    rules = check().rules
    assert (rules["a.json"], rules["b.json"][0]) == (["unknown-catalogue"], "broken-catalogue")


def test_a_large_project_under_a_parent_that_ignores_its_children(tmp_path):
    workloads.write_repository(tmp_path, catalogues=5, units=300, lists=0)
    ignore = partial(signal.signal, signal.SIGCHLD, signal.SIG_IGN)
    done = subprocess.run([*COMMAND, "check"], cwd=tmp_path, capture_output=True, preexec_fn=ignore)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_nan_in_each_of_many_units_is_reported(tmp_path, check):
    data = workloads.catalogue(1500)
    for unit in data["units"]:
        unit["points"] = float("nan")
    write(tmp_path / "game.json", data)
    assert check().rules == {"game.json": ["syntax"] * 1500}


def test_own_constraints_may_import_what_the_start_does_without(tmp_path):
    write(tmp_path / "game.json", game())
    write(tmp_path / "own.py", "import typing_extensions\n\nCONSTRAINTS = []\n")
    command = [*COMMAND, "check", "--constraints", "own.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("data", [game(), army()], ids=["catalogue", "list"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"name"', '/* to do "name"'),
        ('"name"', '// "name"'),
        (": ", ": {"),
        ("{", "My file:\n{"),
        ("{", "see below {"),
    ],
)
def test_a_slip_that_hides_the_keys_does_not_hide_the_file(tmp_path, check, data, old, new):
    write(tmp_path / "it.json", edited(data, old, new))
    write(tmp_path / "other.json", text({"backup": data})[:-1])
    assert list(check().files) == ["it.json"]
    assert "syntax" in check().rules["it.json"]


def test_a_named_folder_includes_what_its_links_lead_to(tmp_path, check):
    write(tmp_path / "game.json", game())
    write(tmp_path / "event/own.json", army())
    for name in "all/a.json", "more/b.json", "unlinked/c.json":
        write(tmp_path / name, army())
    (tmp_path / "event/a.json").symlink_to("../all/a.json")
    (tmp_path / "event/more").symlink_to("../more")
    assert list(check("event").files) == ["all/a.json", "event/own.json", "more/b.json"]


def test_a_link_out_of_the_project_stays_in_it(tmp_path, check):
    write(tmp_path / "project/game.json", game())
    write(tmp_path / "elsewhere/a.json", army())
    (tmp_path / "project/lists").symlink_to("../elsewhere")
    for named in ".", "lists", "lists/a.json":
        assert check(named, cwd=tmp_path / "project").files["lists/a.json"]["points"] == ARMY_POINTS


def test_a_big_catalogue_whose_code_is_overruled_at_its_end(tmp_path, check):
    data = workloads.catalogue(40)
    write(tmp_path / "game.json", workloads.indented(data).rstrip()[:-1] + ', "code": "later"}')
    legal = workloads.army(read_catalogue(data), 1, 1)
    write(tmp_path / "early.json", legal)
    write(tmp_path / "later.json", legal | {"catalogue": "later"})
    assert check().rules == {"early.json": ["unknown-catalogue"], "game.json": ["duplicate-key"]}
