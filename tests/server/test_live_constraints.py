"""`muster-lsp --constraints`."""

import pytest

from tests.support.client import SERVER, Client, codes
from tests.support.repository import write
from tests.support.samples import army, game

CAP = """
from muster import Violation

class Cap:
    def check(self, army, catalogue, costing):
        print("This must not reach the editor's stream.")
        if costing.total > MOST:
            yield Violation("constraint", "Too dear for the club.", path=("points_limit",))

CONSTRAINTS = [Cap()]
"""


@pytest.fixture
def lists(tmp_path):
    write(tmp_path / "game.json", game())
    return [write(tmp_path / f"{name}.json", army()) for name in "ab"]


@pytest.fixture
def server(tmp_path, lists):
    file = write(tmp_path / "club.py", CAP + "MOST = 140")
    with Client(tmp_path, command=[*SERVER, "--constraints", str(file)], quiet=False) as client:
        yield client


def is_legal(server, file):
    return server.request("muster/status", {"uri": file.as_uri()})["legal"]


def test_they_run_as_you_type_and_reload_when_saved(server, lists, tmp_path):
    assert (server.open(lists[0]), is_legal(server, lists[0])) == ([], True)
    assert codes(server.replace(lists[0], '"models": 6', '"models": 7')) == ["constraint"]
    assert not is_legal(server, lists[0])
    write(tmp_path / "club.py", CAP + "MOST = 100")
    server.expect(lists[1], "constraint")
    write(tmp_path / "club.py", CAP + "MOST = 1000")
    server.expect(lists[0])


@pytest.mark.parametrize("broken", [CAP, "def (", "import sys; sys.exit()", "input()", None])
def test_a_failure_is_reported_once_and_no_list_is_legal(server, lists, tmp_path, broken):
    server.open(lists[0])
    (tmp_path / "club.py").unlink() if broken is None else write(tmp_path / "club.py", broken)
    server.until(lambda: server.messages)
    server.replace(lists[0], '"models": 6', '"models": 5')
    assert [is_legal(server, file) for file in lists] == [False, False]
    [message] = server.messages
    assert "No list counts as legal" in message["params"]["message"]
    write(tmp_path / "club.py", CAP + "MOST = 125")
    server.expect(lists[1], "constraint")
    assert is_legal(server, lists[0])


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("\ndef (", "SyntaxError on line 2"),
        (CAP, "NameError on line 7: name 'MOST' is not defined"),
    ],
)
def test_a_failure_names_its_line(tmp_path, lists, muster, content, reason):
    assert reason in muster("check", "--constraints", write(tmp_path / "club.py", content)).err


def test_muster_toml_cannot_load_code(tmp_path, lists, muster):
    write(tmp_path / "club.py", f"open({str(tmp_path / 'marker')!r}, 'w')")
    write(tmp_path / "muster.toml", 'constraints = "club.py"')
    with Client(tmp_path) as server:
        server.open(lists[0])
    assert (muster("check").status, (tmp_path / "marker").exists()) == (2, False)
