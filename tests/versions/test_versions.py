"""The version warning, on real git repositories, through the checker and the server."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from muster.versions.bump import next_version
from tests.support.client import Client, apply, codes
from tests.support.folders import tell
from tests.support.repository import Repository, write
from tests.support.samples import army, game, repriced, text

WARNS = ["version-not-bumped"]


@pytest.fixture
def verdict(check, editor):
    """The catalogue's rules, on which the checker and the server must agree."""

    def run(repository, name="game.json"):
        file = repository.folder / name
        found = check(cwd=repository.folder).files[name]["diagnostics"]
        shown = editor.open(file)
        if len(shown) != len(found):  # On a busy machine git's answer follows the first word.
            shown = editor.expect(file, *(fault["rule"] for fault in found))
        assert [fault["message"] for fault in shown] == [fault["message"] for fault in found]
        editor.close(file)
        return codes(shown)

    return run


@pytest.fixture
def branch(repository):
    """A branch from a main line that has published version 1.0."""
    repository.commit(game=game())
    repository.git("switch", "-c", "work")
    return repository


def on_main(repository, **files):
    repository.git("switch", "main")
    repository.commit(**files)
    repository.git("switch", "work")


def test_changed_with_the_same_version(branch, verdict, editor, check):
    file = branch.folder / "game.json"
    assert editor.open(file) == []
    assert codes(editor.replace(file, '"points": 50', '"points": 55')) == WARNS
    changed = repriced(55, constraints=[])
    changed["units"][0]["points"] = 61
    del changed["units"][2], changed["detachment_types"][1]
    branch.write("game.json", changed)
    assert verdict(branch) == WARNS
    branch.commit()
    assert verdict(branch) == WARNS
    [found] = check().files["game.json"]["diagnostics"]
    assert (
        "2 units repriced, 1 removed, 1 detachment type removed, 2 constraints removed since main"
        in found["message"]
    )
    assert (found["line"], check().status, check("--strict").status) == (4, 0, 1)


def test_bumped_once_on_a_branch(branch, verdict):
    branch.commit(game=repriced(55, version="1.1"))
    branch.commit(game=repriced(60, version="1.1"))
    assert verdict(branch) == []


def test_the_same_content_a_new_catalogue_and_a_change_undone(branch, verdict):
    branch.commit(game=repriced(55), fen=game(code="fen"))
    branch.commit(
        game=json.dumps(game(min_detachments=1), sort_keys=True), fen=repriced(9, code="fen")
    )
    assert verdict(branch) == verdict(branch, "fen.json") == []


def test_the_order_of_items_is_content(branch, verdict):
    branch.commit(game=game(units=game()["units"][::-1]))
    assert verdict(branch) == WARNS


def test_changed_on_the_main_line_itself(repository, verdict):
    repository.commit(game=game())
    repository.commit(game=repriced(55))
    repository.commit(other={})
    assert verdict(repository) == WARNS
    repository.commit(game=repriced(55, version="1.1"))
    assert verdict(repository) == []


def test_two_branches_took_the_same_version(branch, verdict):
    branch.commit(game=repriced(55, version="1.1"))
    branch.git("switch", "-c", "rival", "main")
    branch.commit(game=repriced(70, version="1.1"))
    branch.commit(game=repriced(75, version="1.1"))
    branch.git("switch", "main")
    branch.git("merge", "--no-ff", "--no-edit", "rival")
    assert verdict(branch) == []
    branch.git("switch", "work")
    assert verdict(branch) == WARNS


def test_set_back_to_an_earlier_version(repository, verdict, editor):
    repository.commit(game=game())
    repository.commit(game=repriced(55, version="1.1"))
    file = repository.folder / "game.json"
    editor.open(file)
    assert codes(editor.replace(file, '"1.1"', '"1.0"')) == WARNS
    editor.save(file)
    assert verdict(repository) == WARNS


def test_a_branch_that_never_touched_the_catalogue(repository, verdict):
    repository.commit(game=game())
    repository.commit(game=repriced(55))
    repository.git("switch", "-c", "work")
    assert verdict(repository) == []
    repository.commit(list=army())
    on_main(repository, game=repriced(60))
    assert verdict(repository) == []


def test_moving_the_file_hides_nothing(branch, verdict):
    branch.git("mv", "game.json", "moved.json")
    branch.commit(moved=repriced(55))
    assert verdict(branch, "moved.json") == WARNS
    branch.git("switch", "main")
    branch.git("merge", "work")
    assert verdict(branch, "moved.json") == WARNS


def test_handing_the_old_name_to_another_catalogue_hides_nothing(repository, verdict):
    repository.commit(game=game())
    repository.commit(game=game(code="fen"), moved=repriced(55))
    assert (verdict(repository, "moved.json"), verdict(repository)) == (WARNS, [])


@pytest.mark.parametrize("in_git", [False, True])
def test_with_no_git_or_no_commit(tmp_path, editor, muster, in_git):
    if in_git:
        Repository(tmp_path).commit(other={})
    file = write(tmp_path / "game.json", game())
    assert "no baseline for 1 catalogue" in muster("check", "--strict").out
    editor.open(file)
    found = editor.replace(file, '"points": 50', '"points": 55')
    warned = ["1 unit repriced since the editor started" in own["message"] for own in found]
    assert warned == ([] if in_git else [True])
    new = tmp_path / "new.catalogue.json"
    editor.open(new, "")
    editor.set_text(new, text(game(code="fen")))
    assert editor.replace(new, '"points": 50', '"points": 55') == []


def test_no_git_on_the_path(branch, tmp_path):
    branch.write("game.json", repriced(55))
    command = [sys.executable, "-m", "muster", "check", "--strict"]
    done = subprocess.run(command, cwd=tmp_path, env={"PATH": ""}, capture_output=True, text=True)
    assert (done.returncode, "no baseline" in done.stdout) == (0, True)


@pytest.mark.parametrize("where", ["main", "work"])
def test_a_shallow_clone_names_the_command_that_mends_it(tmp_path, check, where):
    origin = Repository(tmp_path / "origin")
    origin.commit(game=game())
    origin.git("switch", "-C", where)
    origin.commit(game=repriced(55))
    origin.git("switch", "main")
    clone = origin.clone(tmp_path / "clone", "--depth=1", f"--branch={where}")
    [found] = check(cwd=clone.folder).files["game.json"]["diagnostics"]
    assert found["rule"] == "no-baseline"
    clone.git(*shlex.split(found["message"].split("`")[1])[1:])
    assert check(cwd=clone.folder).rules == {"game.json": WARNS}


def test_the_base(branch, check, tmp_path):
    branch.commit(game=repriced(55))
    for missing in "origin/absent", "--all", "main..work":
        assert check(f"--base={missing}").status == 2
    write(tmp_path / ".released/old.json", game())
    for base in "main", "HEAD~1", ".released", ".released/old.json":
        assert check("--base", base).rules == {"game.json": WARNS}
    assert check("--base", "game.json").rules == {}
    write(tmp_path / "muster.toml", 'base = "absent"')
    assert (check().status, check("--base", "main").status) == (2, 0)


def test_a_worktree_with_spaces_and_accents(tmp_path, verdict):
    repository = Repository(tmp_path / "main")
    repository.commit(**{"jeux d'été/mon jeu": game()})
    repository.git("worktree", "add", "-b", "work", tmp_path / "arbre à part")
    worktree = Repository(tmp_path / "arbre à part", create=False)
    worktree.write("jeux d'été/mon jeu.json", repriced(55))
    assert verdict(worktree, "jeux d'été/mon jeu.json") == WARNS


@pytest.mark.parametrize("commit", ["origin/work", "origin/main"])
def test_a_detached_checkout_with_no_local_branches(tmp_path, verdict, commit):
    origin = Repository(tmp_path / "origin")
    origin.commit(game=game())
    origin.git("switch", "-C", commit.removeprefix("origin/"))
    origin.commit(game=repriced(55))
    runner = Repository(tmp_path / "runner")
    runner.git("fetch", origin.folder, "+refs/heads/*:refs/remotes/origin/*")
    runner.git("checkout", "--detach", commit)
    assert verdict(runner) == WARNS


def test_a_baseline_that_does_not_load_is_passed_over(repository, verdict):
    repository.commit(game=repriced(-1))
    repository.commit(game=text(game())[:-1])
    repository.commit(game=game())
    assert verdict(repository) == []
    repository.commit(game=repriced(55))
    assert verdict(repository) == WARNS


def test_the_editor_follows_git_and_never_runs_it_for_a_keystroke(branch, tmp_path_factory):
    tools = tmp_path_factory.mktemp("tools")
    log = write(tools / "log", "")
    write(
        tools / "git", f'#!/bin/sh\necho "$@" >> "{log}"\nexec "{shutil.which("git")}" "$@"\n'
    ).chmod(0o755)
    file = branch.write("game.json", repriced(55, version="1.1"))
    with Client(branch.folder, env=os.environ | {"PATH": str(tools)}) as server:
        assert server.open(file) == []
        branch.git("stash")
        on_main(branch, game=repriced(70, version="1.1"))
        server.expect(file, *WARNS)  # Nothing tells the server, so this is found by polling.
        # A change on disk is seen only after git's, so all work on the latter is over by then.
        for rules in ["catalogue-version"], []:
            listed = branch.write("list.json", army(catalogue_version="1.0" if rules else "1.1"))
            tell(server)
            server.expect(listed, *rules)
        server.ask("hover", file, 0)
        calls = log.read_text()
        assert server.replace(file, '"points": 55', '"points": 70') == []
        assert codes(server.replace(file, '"1.1"', '"1.0"')) == WARNS
        assert log.read_text() == calls


@pytest.mark.parametrize(
    ("version", "following"),
    [
        ("2026.1", "2026.2"),
        ("1.09", "1.10"),
        ("3.0-beta", "3.0-beta.2"),
        ("9", "10"),
        ("x" * 32, "x" * 31 + "2"),
    ],
)
def test_the_next_version(version, following):
    assert next_version(version) == following


def test_the_fix_skips_published_versions_and_moves_legal_lists(branch, editor):
    on_main(branch, game=repriced(70, version="1.1"))
    legal = branch.write("legal.json", army())
    branch.write("too-dear.json", army(points_limit=240))
    file = branch.write("game.json", repriced(200))
    [found] = editor.open(file) or editor.expect(file, *WARNS)
    both, bump = editor.ask(
        "codeAction", file, range=found["range"], context={"diagnostics": [found]}
    )
    assert list(bump["edit"]["changes"]) == [file.as_uri()]
    changes = both["edit"]["changes"]
    assert list(changes) == [file.as_uri(), legal.as_uri()]
    for path in file, legal:
        assert apply(path.read_text(), changes[path.as_uri()]) == path.read_text().replace(
            '"1.0"', '"1.2"'
        )


def test_a_linked_catalogue_has_its_targets_history(repository, check):
    repository.write("club/muster.toml", "")
    (repository.folder / "club/game.json").symlink_to("../common/game.json")
    repository.commit(**{"common/game": game()})
    repository.write("common/game.json", repriced(55))
    assert check(cwd=repository.folder / "club").rules == {"game.json": WARNS}


def test_a_folder_as_the_base(tmp_path, muster, check, editor):
    write(tmp_path / "muster.toml", 'base = "released"')
    file, copy = (
        write(tmp_path / "game.json", repriced(55)),
        write(tmp_path / "released/game.json", game()),
    )
    write(tmp_path / "list.json", army())
    assert check().rules == {"game.json": WARNS}
    editor.open(file)
    editor.expect(file, *WARNS)
    write(copy, repriced(55))
    tell(editor)
    editor.expect(file)
    write(copy, game(note=1))
    assert "no baseline" in muster("check", "game.json").out


def test_the_editor_says_once_that_the_base_is_missing(branch):
    branch.write("muster.toml", 'base = "origin/absent"')
    file = branch.write("game.json", repriced(55))
    with Client(branch.folder) as server:
        assert server.open(file) == []
        branch.commit()
        listed = branch.write("list.json", army(points_limit=239))
        tell(server)
        server.expect(listed, "constraint")
        [message] = server.messages
        assert "origin/absent" in message["params"]["message"]
