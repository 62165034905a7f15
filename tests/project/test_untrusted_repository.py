"""Nothing in a repository can make Muster start a program. Each trap only writes a marker file."""

import os
import shutil

import pytest

from tests.support.client import Client
from tests.support.repository import Repository, write
from tests.support.samples import game, repriced

PROGRAM_SETTINGS = [
    "core.fsmonitor",
    "core.pager",
    "core.editor",
    "core.askPass",
    "core.sshCommand",
    "core.gitProxy",
    "core.alternateRefsCommand",
    "credential.helper",
    "diff.external",
    "diff.trap.command",
    "diff.trap.textconv",
    "filter.trap.clean",
    "filter.trap.smudge",
    "filter.trap.process",
    "gpg.program",
    "remote.origin.uploadpack",
]
HOOKS = ["post-index-change", "reference-transaction", "pre-auto-gc", "fsmonitor-watchman"]


@pytest.fixture
def trap(tmp_path):
    """A program that leaves a marker beside itself."""
    program = write(tmp_path / "trap/run", f'#!/bin/sh\ntouch "{tmp_path}/trap/marker"\n')
    program.chmod(0o755)
    return program


@pytest.fixture
def use_everything(muster, trap, tmp_path):
    """Check, compare and open a folder, and return whether the trap's program ran.

    The server gets a git that is too old to know GIT_NO_LAZY_FETCH, and the commands today's.
    """
    script = f'#!/bin/sh\nunset GIT_NO_LAZY_FETCH\nexec "{shutil.which("git")}" "$@"\n'
    write(tmp_path / "tools/git", script).chmod(0o755)

    def run(folder):
        path = f"{tmp_path / 'tools'}{os.pathsep}{os.environ['PATH']}"
        with Client(folder, env=os.environ | {"PATH": path}) as server:
            server.open(folder / "game.json")
            server.ask("hover", folder / "game.json", 0)
        muster("check", cwd=folder)
        muster("diff", cwd=folder)
        return trap.with_name("marker").exists()

    return run


def partial_clone_of(repository, trap, url):
    for name, value in {
        "core.repositoryFormatVersion": "1",
        "extensions.partialClone": "origin",
        "remote.origin.promisor": "true",
        "remote.origin.url": url,
        "protocol.allow": "always",
        "alias.remote-": f"!{trap}",
        "alias.remote-trap": f"!{trap}",
    }.items():
        repository.git("config", name, value)


def lose_object(repository, name):
    found = repository.git("rev-parse", name)
    (repository.folder / ".git/objects" / found[:2] / found[2:]).unlink()


@pytest.mark.parametrize("url", ["::x", "trap::x", "ext::{trap}"])
def test_a_missing_object_is_not_fetched(tmp_path, trap, use_everything, url):
    repository = Repository(tmp_path / "project")
    repository.commit(game=game())
    repository.write("game.json", repriced(55))
    lose_object(repository, "HEAD:game.json")
    partial_clone_of(repository, trap, url.format(trap=trap))
    assert not use_everything(repository.folder)


def test_a_committed_folder_laid_out_as_a_git_directory(tmp_path, trap, use_everything):
    inner = Repository(tmp_path / "inner")
    inner.write(".gitignore", "*.tmp\n")
    inner.commit()
    inner.git("update-index", "--skip-worktree", ".gitignore")
    lose_object(inner, "HEAD:.gitignore")
    partial_clone_of(inner, trap, "::x")
    inner.git("config", "core.worktree", ".")
    outer = Repository(tmp_path / "project")
    folder = outer.folder / "club"
    shutil.copytree(inner.folder / ".git", folder)
    write(folder / "muster.toml", "")
    outer.commit(**{"club/game": game()})
    assert not use_everything(folder)


def test_no_setting_or_hook_starts_a_program(tmp_path, trap, use_everything):
    repository = Repository(tmp_path / "project")
    repository.write(".gitattributes", "*.json filter=trap diff=trap\n")
    repository.commit(game=game())
    repository.commit(game=repriced(55))
    repository.git("tag", "released")
    repository.git("switch", "-c", "release")
    repository.git("tag", "aside", repository.commit(game=repriced(58, version="1.1")))
    repository.git("switch", "main")
    repository.commit(other={})
    repository.git("merge", "--no-edit", "--strategy=ours", "release")
    repository.write("game.json", repriced(60))
    for hook in HOOKS:
        shutil.copy(trap, repository.folder / ".git/hooks" / hook)
    repository.git("config", "log.showSignature", "true")
    for name in PROGRAM_SETTINGS:
        repository.git("config", name, trap)
    assert not use_everything(repository.folder)
