"""Export Table and Apply Table, as the extension asks for them."""

import json

import pytest

from tests.support.client import RICH, Client, RequestFailed, apply
from tests.support.repository import write
from tests.support.samples import game, repriced, text

EDITOR = RICH | {
    "workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}}
}


@pytest.fixture(scope="module")
def server():
    with Client(capabilities=EDITOR) as client:
        yield client


@pytest.fixture
def editor(server, tmp_path):
    """One server for all these tests, with the test's folder as its workspace."""
    folders = [{"uri": tmp_path.as_uri(), "name": "game"}]
    method = "workspace/didChangeWorkspaceFolders"
    server.notify(method, {"event": {"added": folders, "removed": []}})
    yield server
    for uri in list(server.texts):
        server.close(uri)
    server.texts.clear()
    server.notify(method, {"event": {"added": [], "removed": folders}})


@pytest.fixture
def plan(editor, tmp_path):
    def planned(rows, name="t.csv", **choices):
        table = write(tmp_path / name, rows)
        return editor.request("muster/applyTable", {"table": table.as_uri()} | choices)

    return planned


def edits_of(answer):
    changes = (it for it in answer["edit"]["documentChanges"] if "edits" in it)
    return {it["textDocument"]["uri"].rpartition("/")[2]: it["edits"] for it in changes}


def previewed(answer):
    return {file["path"]: file["changes"] for file in answer["files"]}


def test_a_table_names_its_changes_to_unsaved_and_closed_files(editor, plan, tmp_path):
    opened = write(tmp_path / "a.json", text(game()))
    closed = write(tmp_path / "armies/b.json", text(game(code="b")))
    editor.open(opened)
    editor.replace(opened, '"points": 50', '"points": 555')
    answer = plan("catalogue,unit,points\n*,scouts,70")
    assert previewed(answer) == {
        "a.json": ["Reed Scouts, 555 → 70"],
        "armies/b.json": ["Reed Scouts, 50 → 70"],
    }
    assert apply(text(repriced(555)), edits_of(answer)["a.json"]) == text(repriced(70))
    assert apply(closed.read_text(), edits_of(answer)["b.json"]) == text(repriced(70, code="b"))
    answer = plan("catalogue,unit,option,points\nb,reeve,Bow,7")
    assert previewed(answer) == {"armies/b.json": ["Bow on Fen Reeve, 5 → 7"]}


def test_an_unticked_file_is_listed_but_neither_changed_nor_counted(plan, tmp_path):
    files = [write(tmp_path / f"{code}.json", game(code=code)).as_uri() for code in "ab"]
    answer = plan("catalogue,unit,points\n*,scouts,70", without=files[:1])
    assert list(previewed(answer)) == ["a.json", "b.json"]
    assert list(edits_of(answer)) == ["b.json"]
    assert answer["message"] == "Changed 1 value in 1 file."
    assert plan("catalogue,unit,points\n*,scouts,70", without=files)["edit"] is None


def test_an_unmatched_row_stops_all_unless_it_is_added_or_left_out(plan, tmp_path):
    write(tmp_path / "game.json", game())
    rows = "unit,categories,points\nscouts,,70\nMire Hag,hero,90"
    answer = plan(rows, "spring/t.csv")
    assert (answer["edit"], answer["files"], answer["canAdd"]) == (None, [], True)
    assert answer["refusals"][0].startswith("spring/t.csv, row 3: ")
    assert answer["canPartial"] and "Mire Hag,90,hero" in answer["rest"]
    alone = plan("unit,points\nMire Hag,90")
    assert (alone["canAdd"], alone["canPartial"]) == (False, False)
    answer = plan(rows, partial=True)
    assert previewed(answer) == {"game.json": ["Reed Scouts, 50 → 70"]}
    assert answer["message"] == "Changed 1 value in 1 file. Left out 1 row."
    answer = plan(rows, add=True)
    assert (answer["refusals"], answer["canAdd"]) == ([], False)
    assert "New unit: Mire Hag, 1 model (90 pts)" in previewed(answer)["game.json"]


def test_a_price_list_is_a_table(plan, tmp_path):
    write(tmp_path / "game.json", game())
    answer = plan("MARSH WAR\nBog Wyrm\n1 model ........ 125 pts\n", "prices.txt")
    assert previewed(answer) == {"game.json": ["Bog Wyrm, 120 → 125"]}


def test_a_new_catalogue_goes_in_the_workspace_wherever_its_table_is(plan, tmp_path):
    rows = "catalogue,unit,categories,points\nMire Folk,Hag,hero,90"
    for name in "tables/t.csv", f"../{tmp_path.name}.csv":
        answer = plan(rows, name, add=True)
        created = {"kind": "create", "uri": (tmp_path / "mire-folk.json").as_uri()}
        assert answer["edit"]["documentChanges"][0] == created
        assert json.loads(apply("", edits_of(answer)["mire-folk.json"]))["name"] == "Mire Folk"


def test_a_table_in_one_project_leaves_the_others_alone(plan, tmp_path):
    for name in "ab":
        write(tmp_path / name / "muster.toml", "")
        write(tmp_path / name / "game.json", game())
    assert list(previewed(plan("unit,points\nscouts,70", "a/t.csv"))) == ["a/game.json"]


def test_the_exceptions_in_other_configured_tables_win(plan, tmp_path):
    write(tmp_path / "game.json", game())
    write(tmp_path / "muster.toml", 'tables = ["*.csv"]')
    write(tmp_path / "exceptions.csv", "unit,option,points\nscouts,bow,2")
    answer = plan("unit,option,points\n*,bow,9")
    assert previewed(answer) == {"game.json": ["Bow on Fen Reeve, 5 → 9"]}


def test_an_emptied_catalogue_is_not_passed_over(repository, plan):
    repository.commit(a=game(), b=game(code="b"))
    repository.write("b.json", "")
    with pytest.raises(RequestFailed, match=r"The engine refuses b\.json"):
        plan("unit,points\nscouts,70")


def test_an_export_has_unsaved_text_and_leaves_archives_out(editor, tmp_path):
    opened, table = write(tmp_path / "a.json", text(game())), tmp_path / "t.csv"
    closed = write(tmp_path / "b.json", game(code="b"))
    write(tmp_path / "archive/c.json", game(code="c"))
    editor.open(opened)
    editor.replace(opened, '"points": 50', '"points": 555')
    where = {"output": table.as_uri()}
    message = editor.request("muster/exportTable", where)["message"]
    assert message.endswith("for 2 catalogues to t.csv. Left out 1 archived catalogue.")
    assert ",555," in table.read_text()
    answer = editor.request("muster/applyTable", {"table": table.as_uri()})
    assert (answer["edit"], answer["notes"]) == (None, ["Left out 1 archived catalogue."])
    answer = editor.request("muster/exportTable", where | {"uri": closed.as_uri()})
    assert "for 1 catalogue " in answer["message"]


def test_an_export_replaces_unapplied_work_only_when_forced(editor, tmp_path):
    write(tmp_path / "game.json", game())
    table = tmp_path / "t.csv"
    where = {"output": table.as_uri()}
    assert editor.request("muster/exportTable", where)["written"]
    exported = table.read_bytes()
    table.write_bytes(edited := exported.replace(b",120,", b",125,"))
    assert not editor.request("muster/exportTable", where)["written"]
    assert table.read_bytes() == edited != exported
    assert editor.request("muster/exportTable", where | {"force": True})["written"]
    assert table.read_bytes() == exported
