"""Muster as users get it: from a wheel, from a git URL, and through pre-commit."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT
from tests.support.client import Client, codes
from tests.support.repository import ENVIRONMENT, Repository, write
from tests.support.rules_page import rules_page
from tests.support.samples import army, game, repriced


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository with the working tree's packaging files, committed or not."""
    repository = Repository(tmp_path_factory.mktemp("source"))
    for name in "core", "server":
        shutil.copytree(
            ROOT / name, repository.folder / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in "pyproject.toml", "README.md", ".pre-commit-hooks.yaml":
        shutil.copy(ROOT / name, repository.folder)
    repository.commit()
    return repository


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", *arguments, "--quiet"], check=True)


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_both_commands_run_outside_the_checkout(source, tmp_path, how):
    requirement = f"git+{source.folder.as_uri()}"
    if how == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, source.folder)
        [requirement] = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / ".env"], check=True)
    tools = tmp_path / ".env/bin"
    pip("--python", tools / "python", "install", requirement)
    assert list(tmp_path.glob(".env/lib/*/site-packages/muster/py.typed"))

    write(tmp_path / "game.json", game())
    file = write(tmp_path / "list.json", army(catalogue="marhs"))
    done = subprocess.run([tools / "muster", "check"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, 'did you mean "marsh"' in done.stdout) == (1, True)
    done = subprocess.run(
        [tools / "muster", "audit", "game.json"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "pip install" in done.stderr) == (2, True)
    with Client(tmp_path, command=[tools / "muster-lsp", "--stdio"]) as server:
        server.open(file)
        assert codes(server.expect(file, "unknown-catalogue")) == ["unknown-catalogue"]


def test_the_pre_commit_hook_stops_a_missed_bump(source, tmp_path):
    repository = Repository(tmp_path / "data")
    hooks = {
        "repo": str(source.folder),
        "rev": source.git("rev-parse", "HEAD"),
        "hooks": [{"id": "muster"}],
    }
    repository.write(".pre-commit-config.yaml", {"repos": [hooks]})
    repository.commit(game=game())
    repository.write("draft.json", army(points_limit=1))
    settings = ENVIRONMENT | {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "PATH": os.defpath}
    for catalogue, status in (repriced(55), 1), (repriced(55, version="1.1"), 0):
        repository.git("add", repository.write("game.json", catalogue))
        command = [sys.executable, "-m", "pre_commit", "run"]
        done = subprocess.run(
            command, cwd=repository.folder, env=settings, capture_output=True, text=True
        )
        assert (done.returncode, "version-not-bumped" in done.stdout) == (status, bool(status)), (
            done.stdout
        )


def test_the_rules_page_is_current():
    assert (ROOT / "docs/rules.md").read_text("utf-8") == rules_page(), "run `make docs`"
