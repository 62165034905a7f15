"""The version warning in the ways that people merge, move files and clone."""

import os
import shlex
import shutil
import subprocess
import sys
import unicodedata

import pytest

from muster.project import git
from muster.project.config import Config
from muster.project.project import Project
from muster.versions import git_base
from muster.versions.main_line import MainLine
from muster.versions.published import Published
from tests.support.client import Client
from tests.support.folders import tell
from tests.support.repository import Repository, write
from tests.support.samples import army, game, repriced, text

SILENT, WARNING, HINT = [], ["warning version-not-bumped"], ["hint version-not-bumped"]
NO_BASELINE = ["warning no-baseline"]


@pytest.fixture
def found(check):
    def run(repository, *arguments, name="game.json"):
        return check(*arguments, cwd=repository.folder).files[name]["diagnostics"]

    return run


@pytest.fixture
def verdict(found):
    return lambda *arguments, **name: [
        f"{fault['severity']} {fault['rule']}" for fault in found(*arguments, **name)
    ]


@pytest.fixture
def agreed(found, verdict, editor):
    """Return the verdict, once the editor has been seen to say the same."""

    def run(repository, name="game.json"):
        file = repository.folder / name
        messages = [fault["message"] for fault in found(repository, name=name)]
        editor.open(file)
        editor.until(lambda: [fault["message"] for fault in editor.shown(file)] == messages)
        editor.close(file)
        return verdict(repository, name=name)

    return run


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("release"))
    repository.git("config", "receive.denyCurrentBranch", "updateInstead")
    repository.git("config", "uploadpack.allowFilter", "true")
    repository.commit(game=game())
    shutil.rmtree(repository.folder / ".git/hooks", ignore_errors=True)
    return repository.folder


@pytest.fixture
def origin(tmp_path, first_release):
    """Return a repository with version 1.0 on main."""
    repository = Repository(shutil.copytree(first_release, tmp_path / "origin"), create=False)
    repository.git("update-index", "--refresh")
    return repository


def bump_then_change(repository, branch=None):
    if branch:
        repository.git("switch", "-c", branch)
    bump = repository.commit(game=repriced(55, version="1.1"))
    repository.commit(game=repriced(60, version="1.1"))
    return bump


def fast_forward(repository):
    repository.git("switch", "main")
    repository.git("merge", "--ff-only", "work")


def run_advice(repository, diagnostic):
    repository.git(*shlex.split(diagnostic["message"].split("`")[1])[1:])


@pytest.mark.parametrize("way", ["fast-forward", "rebase", "merge", "squash", "catch up first"])
def test_a_bump_and_a_later_change_that_landed_together(origin, agreed, verdict, way):
    bump_then_change(origin, "work")
    if way != "fast-forward":
        origin.git("switch", "main")
        origin.commit(other={})
    if way == "rebase":
        origin.git("rebase", "main", "work")
    if way == "catch up first":
        origin.git("switch", "work")
        origin.git("merge", "--no-edit", "main")
        origin.commit(game=repriced(65, version="1.1"))
    origin.git("switch", "main")
    origin.git("merge", "--squash" if way == "squash" else "--no-edit", "work")
    origin.commit(later={})
    assert agreed(origin) == SILENT
    clone = origin.clone(origin.folder.with_name("clone"))
    assert verdict(clone) == (SILENT if way in ("merge", "squash") else HINT)
    origin.commit(game=repriced(70, version="1.1"))
    assert agreed(origin) == WARNING


def test_pushed_at_once_or_one_by_one(origin, tmp_path, agreed):
    clone = origin.clone(tmp_path / "clone")
    bump_then_change(clone)
    assert agreed(clone) == SILENT
    clone.git("push")
    assert agreed(clone) == SILENT
    clone.commit(game=repriced(65, version="1.1"))
    clone.git("push")
    assert agreed(clone) == WARNING


@pytest.mark.parametrize("base", [[], ["--base", "main"]])
def test_a_pull_shows_only_the_tips_that_it_met(origin, tmp_path, verdict, base):
    early = origin.clone(tmp_path / "early")
    origin.commit(game=repriced(55, version="1.1"))
    between = origin.clone(tmp_path / "between")
    origin.commit(game=repriced(60, version="1.1"))
    for clone in early, between:
        clone.git("pull")
    assert (verdict(early, *base), verdict(between, *base)) == (HINT, WARNING)


def test_a_fresh_clone_hints_and_names_the_commit(origin, tmp_path, agreed, found, muster):
    bump = bump_then_change(origin)
    assert agreed(origin) == WARNING
    clone = origin.clone(tmp_path / "clone")
    assert agreed(clone) == HINT
    assert bump[:7] in found(clone)[0]["message"]
    assert muster("check", "--strict", cwd=clone.folder).status == 0
    assert "Reed Scouts 55 → 60" in muster("diff", cwd=clone.folder).out
    clone.write("game.json", repriced(65, version="1.1"))
    assert agreed(clone) == WARNING
    assert "Reed Scouts 60 → 65" in muster("diff", cwd=clone.folder).out
    clone.write("game.json", repriced(55, version="1.1"))
    assert agreed(clone) == HINT
    clone.write("game.json", repriced(55))
    assert agreed(clone) == WARNING


@pytest.mark.parametrize("evidence", ["tag", "annotated tag", "merge", "merge's first parent"])
def test_tags_and_merges_show_a_fresh_clone_what_was_the_tip(origin, tmp_path, agreed, evidence):
    for number, points in enumerate([55, 60]):
        merges = evidence.startswith("merge") and number == (evidence != "merge")
        if merges:
            origin.git("switch", "-c", "work")
        origin.commit(game=repriced(points, version="1.1"))
        if merges:
            origin.git("switch", "main")
            origin.git("merge", "--no-ff", "--no-edit", "work")
        if "tag" in evidence and number == 0:
            origin.git("tag", *["--message=Release"] * ("annotated" in evidence), "v1.1")
    assert agreed(origin.clone(tmp_path / "clone")) == WARNING


def test_going_back_to_content_that_may_never_have_been_the_tip(origin, tmp_path, agreed, found):
    bump = bump_then_change(origin, "work")
    fast_forward(origin)
    origin.git("tag", "v1.1")
    clone = origin.clone(tmp_path / "clone")
    for repository, expected in (origin, WARNING), (clone, HINT):
        repository.git("switch", "-c", "back")
        repository.commit(game=repriced(55, version="1.1"))
        assert agreed(repository) == expected
    assert f"published first, on origin/main (commit {bump[:7]})" in found(clone)[0]["message"]
    clone.git("tag", "first", bump)
    assert found(clone) == []


@pytest.mark.parametrize("kept", ["both", "ours", "theirs"])
def test_a_tip_that_a_pull_made_a_second_parent(
    origin, tmp_path, agreed, verdict, muster, monkeypatch, kept
):
    late = origin.clone(tmp_path / "late")
    released = origin.commit(game=repriced(55, version="1.1"))
    late.commit(game=game(version="1.1", name="Another war"))
    late.git("pull", "--no-rebase", "--no-commit", "--strategy=ours")
    merged = {"both": repriced(55, version="1.1", name="Another war")}
    merged["theirs"] = repriced(55, version="1.1")
    late.write("game.json", merged.get(kept, game(version="1.1", name="Another war")))
    late.git("commit", "--all", "--no-edit")
    late.git("push")
    expected = SILENT if kept == "theirs" else WARNING
    assert agreed(late) == expected
    assert ("Marsh War" in muster("diff", cwd=late.folder).out) == (kept != "theirs")
    fresh = origin.clone(tmp_path / "fresh")
    fresh.git("tag", "v1.1", released)
    assert agreed(fresh) == expected
    fresh.git("tag", "--delete", "v1.1")
    monkeypatch.setenv("CI_COMMIT_BEFORE_SHA", released)
    assert verdict(fresh) == expected


@pytest.mark.parametrize("bumped", [True, False])
def test_a_tip_that_a_branch_merged_before_a_fast_forward(origin, agreed, bumped):
    origin.git("switch", "-c", "work")
    origin.commit(**{"game": repriced(60, version="1.1")} if bumped else {"other": {}})
    origin.git("switch", "main")
    origin.commit(game=repriced(55, version="1.1" if bumped else "1.0"))
    origin.git("switch", "work")
    origin.git("merge", "--no-edit", "--strategy-option=ours", "main")
    fast_forward(origin)
    assert agreed(origin) == WARNING


def test_a_tagged_commit_is_published_though_it_was_never_merged(origin, verdict):
    origin.git("switch", "-c", "trial")
    origin.git("tag", "playtest", origin.commit(game=repriced(99, version="1.1")))
    origin.git("switch", "main")
    bump_then_change(origin, "work")
    origin.git("switch", "main")
    origin.git("merge", "--no-ff", "--no-edit", "work")
    assert verdict(origin) == WARNING


def test_a_pull_between_a_bump_and_a_change(origin, tmp_path, verdict, monkeypatch):
    clone = origin.clone(tmp_path / "clone")
    origin.commit(other={})
    clone.commit(game=repriced(55, version="1.1"))
    clone.git("pull", "--no-rebase", "--no-edit")
    pushed = clone.commit(game=repriced(60, version="1.1"))
    clone.git("push")
    assert verdict(clone) == SILENT
    origin.commit(later={})
    fresh = origin.clone(tmp_path / "fresh")
    assert verdict(fresh) == HINT
    monkeypatch.setenv("CI_COMMIT_BEFORE_SHA", pushed)
    assert verdict(fresh) == HINT


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("Merge branch 'work' into main", WARNING),
        ("Merge branch 'work' into 'main'", WARNING),
        ("Merge branch 'main' into 'main'", WARNING),
        ("Merge branch 'fix/main' of example.invalid:club/game", WARNING),
        ("Merge remote-tracking branch 'origin/work'", WARNING),
        ("Merge pull request #7 from club/work", WARNING),
        ("Merge remote-tracking branch 'origin/main'", HINT),
        ("Merge branch 'master' of example.invalid:club/game", HINT),
        ("Merge branch 'main' of example.invalid:club/game into main", HINT),
        ("Merge branch 'work' into season", HINT),
        ("Merge branch 'main' into 'work'", HINT),
        ("Catch up", HINT),
    ],
)
def test_only_a_merge_into_the_line_shows_a_tip(origin, tmp_path, verdict, subject, expected):
    origin.git("switch", "-c", "work")
    origin.commit(other={})
    origin.git("switch", "main")
    origin.commit(game=repriced(55, version="1.1"))
    origin.git("merge", "--message", subject, "work")
    origin.commit(game=repriced(60, version="1.1"))
    assert verdict(origin.clone(tmp_path / "clone")) == expected


@pytest.mark.parametrize("service", ["GitHub", "GitLab"])
def test_a_push_in_ci(origin, tmp_path, verdict, monkeypatch, service):
    start = origin.git("rev-parse", "HEAD")
    bump = bump_then_change(origin)
    clone = origin.clone(tmp_path / "clone")

    def after_push(before, branch="main"):
        if service == "GitHub":
            event = {"before": before, "ref": f"refs/heads/{branch}"}
            monkeypatch.setenv("GITHUB_EVENT_PATH", str(write(tmp_path / "event", event)))
        else:
            monkeypatch.setenv("CI_COMMIT_BEFORE_SHA", before)
            monkeypatch.setenv("CI_COMMIT_BRANCH", branch)
        return verdict(clone)

    assert (after_push(start), after_push(bump)) == (SILENT, WARNING)
    assert after_push(bump, "work") == after_push(start, "work") == HINT
    for unusable in "0" * 40, "f" * 40, "--all", "":
        assert after_push(unusable) == HINT


@pytest.mark.parametrize("event", ['{"before": "@", "pull_request": {}}', "[", '{"before": 1}'])
def test_other_github_events_tell_nothing(origin, tmp_path, verdict, monkeypatch, event):
    event = event.replace("@", bump_then_change(origin))
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(write(tmp_path / "event", event)))
    assert verdict(origin.clone(tmp_path / "clone")) == HINT


@pytest.mark.parametrize("padding", [0, 300_000])
@pytest.mark.parametrize("versions", [["1.1", "1.2", "1.0"], ["1.1", "1.2", "1.1"]])
def test_a_version_used_again(origin, agreed, versions, padding):
    for points, version in enumerate(versions):
        origin.write("game.json", text(repriced(points, version=version)) + " " * padding)
        expected = WARNING if points == 2 else SILENT
        assert agreed(origin) == expected
        origin.commit()
        assert agreed(origin) == expected


@pytest.mark.parametrize("padding", [0, 300_000])
def test_a_reverted_release_still_holds_its_version(origin, agreed, padding):
    for data in game(), repriced(55, version="1.1"), game(), repriced(60, version="1.1"):
        origin.commit(game=text(data) + " " * padding)
    assert agreed(origin) == WARNING


def test_diff_and_show_changes_show_what_the_warning_is_about(origin, muster, editor):
    origin.commit(game=repriced(55))
    editor.open(origin.folder / "game.json")
    shown = editor.request("muster/changes", {"uri": (origin.folder / "game.json").as_uri()})
    assert shown["markdown"] == muster("diff", "--format", "markdown", cwd=origin.folder).out
    assert "Reed Scouts 50 → 55" in shown["markdown"]
    origin.write("game.json", repriced(55, version="1.1"))
    assert "Reed Scouts 50 → 55" in muster("diff", cwd=origin.folder).out


@pytest.mark.parametrize("left", ["link", {"moved": "new/game.json"}, "", "Moved"], ids=str)
@pytest.mark.parametrize("steps", ["uncommitted", "one commit", "two commits"])
def test_moved_and_changed_with_something_left_behind(origin, verdict, left, steps):
    origin.write("new/game.json", repriced(55))
    if steps == "two commits":
        origin.commit()
    (origin.folder / "game.json").unlink()
    if left == "link":
        (origin.folder / "game.json").symlink_to("new/game.json")
    else:
        origin.write("game.json", left)
    if steps != "uncommitted":
        origin.commit()
    assert verdict(origin, name="new/game.json") == WARNING


@pytest.mark.parametrize("variable", ["GLOB", "NOGLOB", "LITERAL", "ICASE"])
def test_pathspec_variables_hide_nothing(origin, verdict, monkeypatch, variable):
    origin.commit(**{"club/fen": game(code="fen")})
    origin.commit(**{"club/fen": repriced(55, code="fen")})
    monkeypatch.setenv(f"GIT_{variable}_PATHSPECS", "1")
    assert verdict(origin, name="club/fen.json") == WARNING


@pytest.mark.parametrize("on_disk", ["ÉTÉ", unicodedata.normalize("NFD", "été")])
def test_a_name_that_differs_from_gits_in_case_or_unicode_form(repository, check, on_disk):
    repository.write("été/muster.toml", "")
    repository.commit(**{"été/game": game()})
    repository.write(f"{on_disk}/muster.toml", "")
    file = repository.write(f"{on_disk}/game.json", repriced(55))
    # As on Windows and macOS, both names lead to one file.
    (repository.folder / "été/game.json").unlink()
    os.link(file, repository.folder / "été/game.json")
    assert check(cwd=file.parent).rules == {"game.json": ["version-not-bumped"]}


def test_a_repository_at_the_root_of_a_drive(origin):
    line = MainLine(str(origin.folder) + os.sep, None)
    assert list(line.files_at(line.tip)) == [str(origin.folder / "game.json")]


def test_a_clean_filter_gives_no_baseline(repository, found):
    repository.write(".gitattributes", "*.json filter=lfs\n")
    repository.commit(game="version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n")
    repository.write("game.json", game())
    [diagnostic] = found(repository)
    assert (diagnostic["rule"], '"lfs"' in diagnostic["message"]) == ("no-baseline", True)


def test_the_limit_on_revisions_gives_no_baseline(origin, verdict, monkeypatch):
    monkeypatch.setattr(git_base, "MOST_REVISIONS", 3)
    for spaces in range(5):
        origin.commit(game=text(repriced(55)) + " " * spaces)
    assert verdict(origin) == NO_BASELINE
    origin.write("game.json", repriced(55, version="1.1"))
    assert verdict(origin) == SILENT
    origin.commit()
    assert verdict(origin) == SILENT


@pytest.mark.parametrize(("commits", "expected"), [(2_500, WARNING), (10_000, NO_BASELINE)])
def test_a_change_behind_many_commits(origin, verdict, commits, expected):
    tip = origin.commit(game=repriced(55))
    commit = "commit refs/heads/main\ncommitter A <a@example.invalid> 1 +0000\ndata 0\n"
    stream = f"{commit}from {tip}\n" + commit * commits
    subprocess.run(["git", "fast-import", "--quiet"], input=stream.encode(), cwd=origin.folder)
    assert verdict(origin) == expected


@pytest.mark.parametrize("moved", ["b/game.json b/moved.json", "b c"])
def test_a_move_in_another_project_with_the_same_code(repository, check, moved):
    repository.write("b/muster.toml", "")
    repository.commit(**{"b/game": repriced(55)})
    repository.write("a/muster.toml", "")
    repository.commit(**{"a/game": game()})
    repository.git("mv", *moved.split())
    assert check().rules == {}
    repository.commit()
    assert check().rules == {}


def test_a_new_project_does_not_inherit_from_a_move_in_another(repository, check):
    repository.write("b/muster.toml", "")
    repository.commit(**{"b/game": repriced(55)})
    repository.git("mv", "b/game.json", "b/moved.json")
    repository.write("a/muster.toml", "")
    repository.write("a/game.json", game())
    for _ in range(2):
        assert check().rules == {}
        repository.commit()


def test_a_whole_project_moved_and_changed(repository, check):
    repository.write("a/muster.toml", "")
    repository.commit(**{"a/game": game()})
    repository.git("mv", "a", "b")
    repository.write("b/game.json", repriced(55))
    for _ in range(2):
        assert check().rules == {"b/game.json": ["version-not-bumped"]}
        repository.commit()


def test_a_hidden_draft_was_never_published(origin, verdict):
    origin.commit(**{".drafts/game": repriced(55, version="1.1")})
    origin.commit(fen=game(code="fen"), **{".drafts/fen": repriced(9, code="fen")})
    origin.commit(game=repriced(60, version="1.1"))
    assert verdict(origin) == verdict(origin, name="fen.json") == SILENT


@pytest.mark.parametrize("name", ["trunk", "production"])
def test_a_main_line_with_another_name(origin, verdict, name):
    origin.git("branch", "--move", name)
    bump_then_change(origin, "work")
    assert verdict(origin) == SILENT
    origin.commit(game=repriced(60))
    assert verdict(origin) == WARNING


def test_the_current_branch_is_not_taken_for_an_unknown_main_line(origin, found):
    origin.git("branch", "--move", "production")
    bump_then_change(origin, "work")
    origin.git("reflog", "expire", "--expire=now", "--all")
    [diagnostic] = found(origin)
    assert (diagnostic["rule"], '"base"' in diagnostic["message"]) == ("no-baseline", True)
    assert found(origin, "--base", "production") == []


def test_a_sparse_checkout_has_removed_nothing(origin, muster):
    origin.commit(**{"far/fen": game(code="fen")})
    origin.git("sparse-checkout", "set", "near")
    assert not (origin.folder / "far").exists()
    assert muster("diff", cwd=origin.folder).out == "No changes in 1 catalogue since main.\n"


@pytest.mark.parametrize("command", ["check", "diff", "bump"])
def test_a_submodule_with_no_catalogue_needs_no_base(origin, tmp_path, muster, command):
    tools = Repository(tmp_path / "tools")
    tools.git("switch", "-c", "other")
    tools.commit(package={})
    clone = origin.clone(tmp_path / "clone")
    clone.git("-c", "protocol.file.allow=always", "submodule", "add", tools.folder, "tools")
    assert muster(command, "--base", "origin/main", cwd=clone.folder).status == 0


def test_a_partial_clone_names_the_command_that_mends_it(origin, tmp_path, found, verdict, muster):
    origin.commit(game=repriced(55, version="1.1"))
    clone = origin.clone(tmp_path / "clone", "--filter=blob:none")
    clone.git("config", "maintenance.auto", "false")
    [diagnostic] = found(clone)
    assert (diagnostic["rule"], "partial clone" in diagnostic["message"]) == ("no-baseline", True)
    assert "partial clone" in muster("diff", "--base", "HEAD~1", cwd=clone.folder).err
    run_advice(clone, diagnostic)
    assert verdict(clone) == SILENT


@pytest.mark.parametrize("option", ["--filter=blob:none", "--filter=tree:0", "--depth=1"])
def test_diff_in_an_incomplete_clone_says_why_it_cannot_tell(origin, tmp_path, muster, option):
    origin.commit(game=repriced(55))
    clone = origin.clone(tmp_path / "clone", option)
    refusal = muster("diff", cwd=clone.folder)
    assert (refusal.status, "git fetch" in refusal.err) == (2, True)
    clone.write("game.json", repriced(60))
    assert "Reed Scouts 55 → 60" in muster("diff", cwd=clone.folder).out


def run_with_git(folder, script, *arguments):
    """Run the command in a process of its own, with a script in place of git, or no git."""
    tools = folder.with_name("tools")
    if script:
        write(tools / "git", f'#!/bin/sh\n{script}\nexec "{shutil.which("git")}" "$@"\n').chmod(
            0o755
        )
    command = [sys.executable, "-m", "muster", *arguments]
    done = subprocess.run(command, cwd=folder, env={"PATH": tools}, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.mark.parametrize("arguments", [["check"], ["check", "--base", "main"], ["diff"], ["bump"]])
def test_a_checkout_owned_by_another_user(origin, arguments):
    said = run_with_git(origin.folder, "export GIT_TEST_ASSUME_DIFFERENT_OWNER=1", *arguments)
    assert "dubious ownership" in said and "fetch" not in said
    assert f"git config --global --add safe.directory {origin.folder}" in said


@pytest.mark.parametrize("arguments", [["check", "--base", "main"], ["diff"], ["bump"]])
def test_a_missing_git(origin, arguments):
    said = run_with_git(origin.folder, None, *arguments)
    assert "not installed" in said and "git-scm.com" in said and "fetch" not in said


@pytest.mark.parametrize(("status", "is_stub"), [(0, False), (2, True)])
def test_apples_git_runs_only_with_the_developer_tools(tmp_path, monkeypatch, status, is_stub):
    write(tmp_path / "xcode-select", f"#!/bin/sh\nexit {status}\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "darwin")
    assert git._is_stub("/usr/bin/git") == is_stub
    assert not git._is_stub("/opt/homebrew/bin/git")


def test_line_endings_are_not_content(origin, agreed):
    file = origin.folder / "game.json"
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert agreed(origin) == SILENT


def test_what_a_blank_file_was_when_committed(origin):
    origin.commit(list=army(), other={"a": 1}, blank="")
    origin.git("switch", "-c", "work")
    origin.commit(list=" \n", fen=game(code="fen"))
    origin.commit(fen="")
    published = Published(Project(str(origin.folder), Config()))
    names = "game", "list", "fen", "other", "blank", "untracked"
    kinds = [published.committed_kind(str(origin.folder / f"{name}.json")) for name in names]
    assert kinds == ["catalogue", "list", "catalogue", None, None, None]


def test_a_commit_costs_the_server_only_the_catalogues_that_it_changed(origin, tmp_path):
    for version in "1.1", "1.2":
        origin.commit(**{code: game(code=code, version=version) for code in ("fen", "game")})
    untouched = origin.git("rev-parse", "HEAD:fen.json", "HEAD~1:fen.json").split()
    log = write(tmp_path / "log", "")
    real = shutil.which("git")
    script = (
        f'case "$*" in *cat-file*) tee -a "{log}" | "{real}" "$@";; *) exec "{real}" "$@";; esac'
    )
    write(tmp_path / "tools/git", f"#!/bin/bash\n{script}\n").chmod(0o755)
    path = f"{tmp_path / 'tools'}{os.pathsep}{os.environ['PATH']}"
    file = origin.write("game.json", repriced(55, code="game", version="1.2"))
    with Client(origin.folder, env=os.environ | {"PATH": path}) as server:
        server.expect(file, "version-not-bumped")
        write(log, "")
        origin.git("commit", "--all", "--amend", "--no-edit")
        tell(server)
        server.expect(file)
    assert not set(untouched) & set(log.read_text().split())


def test_reading_the_history_starts_no_program(origin, tmp_path, muster):
    trap = write(tmp_path / "trap", f'#!/bin/sh\ntouch "{tmp_path}/marker"\n')
    trap.chmod(0o755)
    origin.write(".gitattributes", "*.json filter=trap\n")
    origin.commit(fen="pointer", **{"far/moor": game(code="moor")})
    bump_then_change(origin)
    signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n\n"
    signed = origin.git("cat-file", "commit", "HEAD").replace("\n\n", signature, 1)
    commit = origin.git("hash-object", "-w", "-t", "commit", write(tmp_path / "commit", signed))
    origin.git("reset", "--hard", commit)
    origin.git("sparse-checkout", "set", "--sparse-index", "near")
    origin.write("fen.json", game(code="fen"))
    for name in "gpg.program", "core.fsmonitor", "filter.trap.clean", "filter.trap.smudge":
        origin.git("config", name, trap)
    origin.git("config", "log.showSignature", "true")
    origin.git("config", "format.pretty", "%G?")
    assert "version-not-bumped" in muster("check", cwd=origin.folder).out
    assert muster("bump", cwd=origin.folder).status == 0
    (origin.folder / "fen.json").unlink()
    assert muster("diff", cwd=origin.folder).status == 0
    assert not (tmp_path / "marker").exists()
    origin.git("log", "--walk-reflogs", "--format=%H")
    assert (tmp_path / "marker").exists()


def test_a_named_version_that_comes_round_again(repository, check):
    for points, version in enumerate(["spring", "summer", "autumn", "spring"]):
        repository.commit(game=text(repriced(points, version=version)) + " " * 300_000)
    assert check().rules == {"game.json": ["version-not-bumped"]}


@pytest.mark.parametrize("padding", [0, 300_000])
def test_a_version_that_was_set_back_and_then_rose_to_a_used_one(origin, agreed, padding):
    for points, version in enumerate(["1.1", "1.2", "1.0", "1.1"]):
        origin.commit(game=text(repriced(points, version=version)) + " " * padding)
    assert agreed(origin) == WARNING


@pytest.mark.parametrize("tag", [["v1.1"], ["--message=Release", "spring"]])
def test_a_version_tagged_on_a_release_branch_is_published(origin, agreed, found, muster, tag):
    origin.git("switch", "-c", "release")
    origin.commit(game=repriced(55, version="1.1"))
    origin.git("tag", *tag)
    assert agreed(origin) == SILENT
    origin.commit(game=repriced(60, version="1.1"))
    assert agreed(origin) == WARNING
    assert f"since the tag {tag[-1]}" in found(origin)[0]["message"]
    origin.git("switch", "main")
    assert agreed(origin) == SILENT
    origin.write("game.json", repriced(70))
    assert "1.0 → 1.2" in muster("bump", cwd=origin.folder).out
    assert "already published" in muster("bump", "--to", "1.1", cwd=origin.folder).err


def test_a_tagged_version_is_taken_though_its_branch_moved_the_file(origin, muster):
    origin.git("switch", "-c", "release")
    origin.git("mv", "game.json", "moved.json")
    origin.git("tag", "second", origin.commit(moved=repriced(55, version="1.1")))
    origin.git("switch", "main")
    origin.write("game.json", repriced(70))
    assert "1.0 → 1.2" in muster("bump", cwd=origin.folder).out


def test_a_shallow_clone_that_can_only_guess_says_that_it_lacks_history(origin, tmp_path, verdict):
    origin.git("tag", "first")
    origin.commit(game=repriced(55))
    origin.git("mv", "game.json", "moved.json")
    origin.commit()
    clone = origin.clone(tmp_path / "clone", "--depth", "2", "--no-single-branch")
    assert verdict(clone, name="moved.json") == NO_BASELINE


def test_a_tag_counts_however_old_it_is(origin, verdict, monkeypatch):
    monkeypatch.setattr(git_base, "MOST_REVISIONS", 2)
    origin.git("tag", "first", origin.commit(game=repriced(55, version="9")))
    for version in "2345":
        origin.commit(game=game(version=version))
    origin.write("game.json", game(version="9"))
    assert verdict(origin) == WARNING


@pytest.mark.parametrize("damage", ["cut short", "a link", "a folder"])
def test_a_damaged_cache_changes_no_verdict_and_no_other_file(origin, tmp_path, verdict, damage):
    origin.commit(game=repriced(55))
    assert verdict(origin) == WARNING
    cache, other = origin.folder / ".git/muster-cache", write(tmp_path / "other", "mine")
    data = cache.read_bytes()
    cache.unlink()
    if damage == "cut short":
        cache.write_bytes(data[:-9])
    else:
        cache.symlink_to(other) if damage == "a link" else cache.mkdir()
    assert (verdict(origin), other.read_text()) == (WARNING, "mine")


@pytest.mark.parametrize("began_on", ["main", "the branch"])
@pytest.mark.parametrize("moved_before_the_tag", [False, True])
@pytest.mark.parametrize("committed", [False, True])
def test_tagged_on_a_branch_and_then_moved_and_changed(
    origin, verdict, began_on, moved_before_the_tag, committed
):
    name, code = ("game", "marsh") if began_on == "main" else ("fen", "fen")
    origin.git("switch", "-c", "release")
    origin.commit(**{name: game(code=code, version="1.1")})
    if moved_before_the_tag:
        origin.git("mv", f"{name}.json", "first.json")
        name = "first"
    origin.git("tag", "spring", origin.commit())
    origin.git("mv", f"{name}.json", "moved.json")
    assert verdict(origin, name="moved.json") == SILENT
    origin.write("moved.json", repriced(55, code=code, version="1.1"))
    if committed:
        origin.commit()
    assert verdict(origin, name="moved.json") == WARNING


def test_a_tag_of_a_tag_publishes(origin, verdict):
    origin.git("switch", "-c", "release")
    origin.commit(game=repriced(55, version="1.1"))
    origin.git("tag", "--message=Candidate", "candidate")
    origin.git("tag", "--message=Release", "spring", "candidate")
    origin.git("tag", "--delete", "candidate")
    origin.commit(game=repriced(60, version="1.1"))
    assert verdict(origin) == WARNING


@pytest.fixture(params=["shallow", "beyond the limit"])
def partly_seen(request, origin, tmp_path, monkeypatch):
    """Versions 1.0 to 1.5 were published, and only the first's tag and the last few are seen."""
    origin.git("tag", "first")
    for version in "1.1", "1.2", "1.3", "1.4", "1.5":
        origin.commit(game=game(version=version))
    if request.param == "shallow":
        return origin.clone(tmp_path / "clone", "--depth=2")
    monkeypatch.setattr(git_base, "MOST_REVISIONS", 2)
    return origin


@pytest.mark.parametrize(("version", "status"), [("1.1", 2), ("1.4.1", 2), ("1.10", 0)])
def test_with_history_hidden_only_a_later_version_is_taken(partly_seen, muster, version, status):
    file = partly_seen.write("game.json", repriced(55, version="1.5"))
    run = muster("bump", "--to", version, cwd=partly_seen.folder)
    assert (run.status, f'"{version}"' in file.read_text()) == (status, not status)
    assert ('later than "1.5"' in run.err) == bool(status)


@pytest.mark.parametrize("partly_seen", ["beyond the limit"], indirect=True)
def test_with_history_hidden_the_next_version_is_a_later_one(partly_seen, muster):
    partly_seen.write("game.json", repriced(55))
    assert "1.0 → 1.6" in muster("bump", cwd=partly_seen.folder).out


@pytest.mark.parametrize("partly_seen", ["shallow"], indirect=True)
def test_the_latest_version_is_found_by_number_and_not_by_letter(partly_seen, muster):
    partly_seen.git("tag", "tenth", partly_seen.commit(game=game(version="1.10")))
    run = muster("bump", "game.json", "--to", "1.9", cwd=partly_seen.folder)
    assert 'later than "1.10"' in run.err


def test_a_bump_that_cannot_see_the_history_says_so(origin, tmp_path, muster):
    origin.commit(game=repriced(55))
    run = muster("bump", cwd=origin.clone(tmp_path / "clone", "--depth=1").folder)
    assert (run.status, run.out, "git fetch --unshallow" in run.err) == (2, "", True)


def test_a_branch_that_only_sets_the_version_back(origin, verdict):
    origin.commit(game=repriced(55, version="1.1"))
    origin.git("switch", "-c", "work")
    origin.commit(game=repriced(55))
    assert verdict(origin) == WARNING


def test_each_of_several_merges_publishes(origin, tmp_path, verdict):
    for points in 55, 60, 65:
        origin.git("switch", "-C", "work")
        origin.commit(game=repriced(points, version="1.1"))
        origin.git("switch", "main")
        origin.git("merge", "--no-ff", "--no-edit", "work")
    assert verdict(origin.clone(tmp_path / "clone")) == WARNING


def test_the_only_branch_is_the_main_line_whatever_its_remote(origin, tmp_path, verdict):
    runner = Repository(tmp_path / "runner")
    runner.git("fetch", origin.folder, "main:refs/remotes/club/live")
    runner.git("checkout", "--detach", "club/live")
    runner.commit(game=repriced(55))
    assert verdict(runner) == WARNING


def test_a_blank_file_before_the_first_commit(repository, muster):
    repository.write("game.json", game())
    repository.write("blank.json", "")
    assert muster("check").status == 0


def test_a_base_that_is_missing_is_named(origin, muster):
    run = muster("diff", "--base", "spring", cwd=origin.folder)
    assert 'The base "spring" is no file or folder here, and no git ref' in run.err
    origin.write("muster.toml", "")
    origin.git("tag", "spring", origin.commit())
    Repository(origin.folder / "inner").commit(fen=game(code="fen"))
    run = muster("diff", "--base", "spring", cwd=origin.folder)
    assert 'The repository of "inner/fen.json" lacks the base.' in run.err
