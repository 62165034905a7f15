import json
from importlib.util import find_spec
from typing import NamedTuple

import pytest

from muster.cli.main import main
from tests.support.client import Client
from tests.support.repository import Repository

HAS_SOLVER = find_spec("ortools") is not None


def pytest_report_header():
    return [] if HAS_SOLVER else ["OR-Tools is not installed, so the audit's tests are skipped."]


def pytest_runtest_setup(item):
    if not HAS_SOLVER and item.path.name.startswith("test_audit"):
        pytest.skip("The audit needs OR-Tools.")


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def files(self):
        return {file["path"]: file for file in json.loads(self.out)["files"]}

    @property
    def rules(self):
        """The rules reported, for each file that has any."""
        found = {path: file["diagnostics"] for path, file in self.files.items()}
        return {path: [fault["rule"] for fault in each] for path, each in found.items() if each}


@pytest.fixture
def muster(tmp_path, capsys, monkeypatch):
    """Runs the command, by default in the test's own folder."""
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*arguments, cwd=tmp_path):
        if arguments[:1] == ("audit",):
            pytest.importorskip("ortools")
        monkeypatch.chdir(cwd)
        status = main(list(map(str, arguments)))
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def check(muster):
    return lambda *arguments, **where: muster("check", "--format", "json", *arguments, **where)


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)


@pytest.fixture(scope="session")
def _rootless_server():
    with Client() as client:
        yield client


@pytest.fixture
def editor(_rootless_server):
    """A server with no folder open, shared between tests since it takes a while to start."""
    yield _rootless_server
    for uri in list(_rootless_server.texts):
        _rootless_server.close(uri)
    _rootless_server.texts.clear()
