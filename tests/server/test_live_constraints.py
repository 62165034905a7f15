"""`muster-lsp --constraints`."""

import pytest

from tests.support.client import SERVER, Client, codes
from tests.support.folders import tell
from tests.support.repository import write
from tests.support.samples import army, game, text

CAP = """
from muster import Violation

class Cap:
    def check(self, army, catalogue, costing):
        print("This must not reach the editor's stream.")
        if costing.total > MOST or 0 // (costing.total - 120):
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


def verdict(server, file):
    status = server.request("muster/status", {"uri": file.as_uri()})
    return "Legal" if status["legal"] else "Not legal" if status["checked"] else "Can't be checked"


def test_they_run_as_you_type_and_reload_when_saved(server, lists, tmp_path):
    assert (server.open(lists[0]), verdict(server, lists[0])) == ([], "Legal")
    assert codes(server.replace(lists[0], '"models": 6', '"models": 7')) == ["constraint"]
    assert verdict(server, lists[0]) == "Not legal"
    write(tmp_path / "club.py", CAP + "MOST = 100")
    tell(server)
    server.expect(lists[1], "constraint")
    write(tmp_path / "club.py", CAP + "MOST = 1000")
    tell(server)
    server.expect(lists[0])


def test_a_file_that_does_not_load_leaves_every_list_unchecked(server, lists, tmp_path):
    server.open(lists[0])
    for broken, reason in [
        ("def (", "SyntaxError"),
        ("import sys; sys.exit()", "SystemExit"),
        ("input()", "EOFError"),
        (None, "FileNotFoundError"),
    ]:
        (tmp_path / "club.py").unlink() if broken is None else write(tmp_path / "club.py", broken)
        tell(server)
        server.until(lambda: all(reason in str(server.shown(file)) for file in lists))  # noqa: B023
        assert [codes(server.shown(file)) for file in lists] == [["constraint-failed"]] * 2
        assert [verdict(server, file) for file in lists] == ["Can't be checked"] * 2
    write(tmp_path / "club.py", CAP + "MOST = 1000")
    tell(server)
    server.expect(lists[1])
    assert (verdict(server, lists[0]), server.messages) == ("Legal", [])


def test_a_failure_belongs_to_one_list_and_one_text(server, lists):
    server.open(lists[0])
    [found] = server.replace(lists[0], '"models": 6', '"models": 5')
    assert (found["code"], "ZeroDivisionError" in found["message"]) == ("constraint-failed", True)
    assert [verdict(server, file) for file in lists] == ["Can't be checked", "Legal"]
    assert codes(server.replace(lists[0], '"models": 5', '"models": 7')) == ["constraint"]
    assert (verdict(server, lists[0]), server.shown(lists[1])) == ("Not legal", [])


def test_each_folder_has_its_own_and_lends_them_with_its_catalogue(repository):
    """The folders are one project, as they share a repository."""
    club = repository.write("club.py", CAP + "MOST = 100")
    repository.write("strict/game.json", game())
    repository.write("open/fen.json", game(code="fen"))
    expected = {
        repository.write("strict/a.json", army(catalogue="fen")): ["constraint"],
        repository.write("open/a.json", army(catalogue="fen")): [],
        repository.write("open/b.json", army()): ["constraint"],
        repository.write("exempt/a.json", army()): [],
    }
    strict, exempt = repository.folder / "strict", repository.folder / "exempt"
    command = [*SERVER, "--folder-constraints", strict, club, "--folder-constraints", exempt, ""]
    with Client(repository.folder, command=command, quiet=False) as server:
        assert {file: codes(server.open(file)) for file in expected} == expected
        assert codes(server.open("untitled:1", text(army()))) == ["constraint"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("\ndef (", "SyntaxError on line 2"),
        (CAP, "NameError on line 7: name 'MOST' is not defined"),
    ],
)
def test_a_failure_names_its_line(tmp_path, lists, muster, content, reason):
    assert reason in muster("check", "--constraints", write(tmp_path / "club.py", content)).err


def test_muster_toml_cannot_load_code(tmp_path, lists, muster, serve):
    write(tmp_path / "club.py", f"open({str(tmp_path / 'marker')!r}, 'w')")
    write(tmp_path / "muster.toml", 'constraints = "club.py"')
    serve(tmp_path).open(lists[0])
    assert (muster("check").status, (tmp_path / "marker").exists()) == (2, False)
