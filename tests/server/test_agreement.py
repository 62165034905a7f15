"""The editor and the checker can't disagree."""

import os
import shutil

import pytest

from tests.support import agreement
from tests.support.client import Client, codes
from tests.support.folders import tell
from tests.support.repository import Repository, write
from tests.support.samples import army, game, text
from tests.support.slow_git import SlowGit


@pytest.mark.parametrize("seed", range(2))
def test_after_random_events(tmp_path, seed):
    assert agreement.run(tmp_path, seed, 30) > 15


def test_after_random_events_while_git_is_slow(tmp_path, tmp_path_factory):
    git = SlowGit(tmp_path_factory.mktemp("tools"), seconds=0.05)
    assert agreement.run(tmp_path, 2, 15, git.environment) > 7


def test_an_unedited_buffer_leaves_with_its_file(serve, tmp_path, files):
    catalogue, saved = files
    write(catalogue, text(game()).replace(', "points_per_model": 10', ""))
    server = serve(tmp_path)
    assert len(server.open(catalogue)) == 1
    catalogue.unlink()
    tell(server)
    server.expect(saved, "unknown-catalogue")
    server.expect(catalogue)
    assert len(server.replace(catalogue, "{", "{ ")) == 1
    server.expect(saved)


def test_a_catalogue_that_was_never_saved_counts(serve, tmp_path):
    saved = write(tmp_path / "a.json", army())
    server = serve(tmp_path)
    server.expect(saved, "unknown-catalogue")
    server.open(tmp_path / "game.json", text(game()))
    server.expect(saved)


@pytest.mark.parametrize(
    ("name", "content"), [("muster.toml", 'exclude = ["game.json"]'), (".gitignore", "game.json")]
)
def test_opening_an_excluded_catalogue_gives_it_no_lists(serve, repository, files, name, content):
    repository.write(name, content)
    server = serve(repository.folder)
    server.open(files[0])
    assert codes(server.open(files[1])) == ["unknown-catalogue"]


def test_a_folder_as_the_base_leaves_no_list_ambiguous(serve, tmp_path, files):
    write(tmp_path / "muster.toml", 'base = "released"')
    write(tmp_path / "released/game.json", game(name="Marsh Wars"))
    server = serve(tmp_path)
    server.expect(files[0], "version-not-bumped")
    assert server.open(files[1]) == []
    assert "ambiguous" not in str(server.publications)


@pytest.mark.parametrize("name", [".git/info/exclude", ".gitignore"])
def test_ignore_files_outside_the_project_are_followed(serve, tmp_path, name):
    Repository(tmp_path)
    write(tmp_path / "club/muster.toml", "")
    saved = write(tmp_path / "club/a.json", army())
    server = serve(tmp_path / "club")
    server.expect(saved, "unknown-catalogue")
    write(tmp_path / name, "a.json")
    tell(server)
    server.expect(saved)


def test_a_new_file_among_ignored_ones_is_found(serve, repository, files):
    repository.write(".gitignore", "*.tmp")
    repository.write("drafts/notes.tmp", "")
    server = serve(repository.folder)
    server.open(files[0])
    new = repository.write("drafts/b.json", army(points_limit=239))
    tell(server)
    server.expect(new, "constraint")


def test_a_file_that_goes_just_after_a_save_or_had_mixed_line_ends(serve, tmp_path, files):
    catalogue, saved = files
    write(catalogue, text(game()).replace("{", "{\r\n", 1) + "\n")
    server = serve(tmp_path)
    server.open(catalogue, catalogue.read_text())
    catalogue.unlink()
    tell(server)
    server.expect(saved, "unknown-catalogue")
    server.replace(catalogue, "{", "{ ")
    server.expect(saved)
    server.notify("textDocument/didSave", {"textDocument": {"uri": catalogue.as_uri()}})
    server.expect(saved, "unknown-catalogue")


def test_the_file_that_core_excludesfile_names_is_followed(serve, tmp_path):
    repository, patterns = Repository(tmp_path / "data"), write(tmp_path / "patterns", "")
    repository.git("config", "core.excludesFile", patterns)
    saved = repository.write("a.json", army())
    server = serve(repository.folder)
    server.expect(saved, "unknown-catalogue")
    write(patterns, "a.json")
    tell(server)
    server.expect(saved)


def test_an_ignored_file_that_appears_just_after_git_was_asked(repository, files, tmp_path_factory):
    repository.write(".gitignore", "late.json")
    late, tools = repository.folder / "late.json", tmp_path_factory.mktemp("tools")
    script = f"""#!/bin/sh
        "{shutil.which("git")}" "$@" || exit
        case "$*" in *ls-files*-oi*) cp "{files[0]}" "{late}";; esac"""
    write(tools / "git", script).chmod(0o755)
    path = f"{tools}{os.pathsep}{os.environ['PATH']}"
    with Client(repository.folder, env=os.environ | {"PATH": path}) as server:
        server.open(files[1])
        [found] = server.request("muster/catalogues", {})
        assert found["uri"] == (repository.folder / "game.json").as_uri()
