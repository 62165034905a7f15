"""`muster/write`: changes that the extension keeps, and has the server make and undo."""

from codecs import BOM_UTF8

import pytest

from tests.support import workloads
from tests.support.client import RICH, Client, RequestFailed, apply, edits_by_uri

EXTENSION = RICH | {
    "workspace": {
        "workspaceEdit": {"documentChanges": True, "resourceOperations": ["create", "delete"]}
    },
    "experimental": {"musterFileChanges": True},
}
TABLE = "catalogue,unit,points\n"


@pytest.fixture
def files(tmp_path):
    """Two catalogues, with line ends and letters that make offsets differ from bytes."""
    written = []
    for code in "north", "south":
        game = workloads.catalogue(3, code=code) | {"name": f"{code} 🐉 é"}
        written.append(tmp_path / f"{code}.json")
        written[-1].write_bytes(workloads.indented(game).replace("\n", "\r\n").encode())
        rows = (f"{code},{unit['code']},{unit['points'] + 1000}\n" for unit in game["units"])
        with (tmp_path / "prices.csv").open("a") as table:
            table.writelines([TABLE if code == "north" else "", *rows])
    return written


@pytest.fixture
def client(tmp_path, files):
    with Client(tmp_path, EXTENSION) as client:
        yield client


def planned(client, table, **choices):
    plan = client.request("muster/applyTable", {"table": table.as_uri(), **choices})
    return plan["edit"]["fileChanges"]


def write(client, changes, undo=False, save=True):
    edit = client.request("muster/write", {"changes": changes, "undo": undo, "save": save})
    return edits_by_uri(edit)


def saved(files):
    return [file.read_bytes() for file in files]


def test_closed_files_are_written_and_put_back_byte_for_byte(client, files, tmp_path):
    before, changes = saved(files), planned(client, tmp_path / "prices.csv")
    assert saved(files) == before
    assert write(client, changes) == {}
    after = saved(files)
    assert [len(new) > len(old) for old, new in zip(before, after, strict=True)] == [True, True]
    assert write(client, changes) == {}
    assert saved(files) == after
    assert write(client, changes, undo=True) == {}
    assert saved(files) == before


def test_an_open_file_is_left_to_the_editor(client, files, tmp_path):
    north, south = files
    before, changes = saved(files), planned(client, tmp_path / "prices.csv")
    write(client, changes)
    client.open(north)
    edits = write(client, changes, undo=True)
    assert list(edits) == [north.as_uri()]
    assert apply(north.read_bytes().decode(), edits[north.as_uri()]).encode() == before[0]
    assert south.read_bytes() == before[1]


def test_without_save_nothing_is_written(client, files, tmp_path):
    before = saved(files)
    assert len(write(client, planned(client, tmp_path / "prices.csv"), save=False)) == 2
    assert saved(files) == before


@pytest.mark.parametrize("undo", [False, True])
@pytest.mark.parametrize("where", ["disk", "editor", "gone"])
def test_one_file_that_was_edited_meanwhile_stops_all(client, files, tmp_path, undo, where):
    north, south = files
    changes = planned(client, tmp_path / "prices.csv")
    if undo:
        write(client, changes)
    edited = south.read_bytes().replace(b"south", b"sooth")
    if where == "disk":
        south.write_bytes(edited)
    elif where == "editor":
        client.open(south, edited.decode())
    else:
        south.unlink()
    before = north.read_bytes()
    with pytest.raises(RequestFailed, match=r"south\.json has been edited meanwhile"):
        write(client, changes, undo=undo)
    assert north.read_bytes() == before


def test_a_byte_order_mark_stays(client, files, tmp_path):
    changes = planned(client, tmp_path / "prices.csv")
    files[0].write_bytes(before := BOM_UTF8 + files[0].read_bytes())
    write(client, changes)
    assert files[0].read_bytes().startswith(BOM_UTF8)
    write(client, changes, undo=True)
    assert files[0].read_bytes() == before


def test_a_new_file_replaces_none(client, tmp_path):
    table = tmp_path / "new.csv"
    table.write_text("catalogue,unit,categories,points\nRaiders,Chief,hero,80\n")
    changes, raiders = planned(client, table, add=True), tmp_path / "raiders.json"
    raiders.write_text("mine")
    for undo in False, True:
        with pytest.raises(RequestFailed, match=r"raiders\.json"):
            write(client, changes, undo=undo)
    assert raiders.read_text() == "mine"
    raiders.unlink()
    write(client, changes)
    assert "Chief" in raiders.read_text()
