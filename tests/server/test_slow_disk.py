"""While the disk hangs, edits are published, and what has begun to write is never cut short."""

import os
import subprocess

import pytest

from tests.server.test_waiting import CONTENT_MODIFIED, response
from tests.server.test_writing import EXTENSION
from tests.support.client import RICH, Client, codes, position
from tests.support.repository import write
from tests.support.samples import army, game
from tests.support.workloads import indented

CATALOGUE = indented(game())
LAZY = {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}
PICKS_LAZILY = {"textDocument": {"codeAction": RICH["textDocument"]["codeAction"] | LAZY}}


@pytest.fixture
def files(tmp_path):
    lists = (write(tmp_path / f"{name}.json", army(id=name)) for name in "ab")
    return write(tmp_path / "game.json", CATALOGUE), *lists


@pytest.fixture
def server(tmp_path, files, disk):
    with Client(tmp_path, EXTENSION | PICKS_LAZILY, disk.command) as client:
        client.open(files[0])
        client.open("untitled:1", indented(army()))
        yield client


def rename(server, files):
    place = position(CATALOGUE, CATALOGUE.index('"scouts"') + 1)
    params = {"textDocument": {"uri": files[0].as_uri()}, "position": place, "newName": "eels"}
    return server.prepared("textDocument/rename", params)


def picked_fix(server, files):
    [found] = server.replace(files[0], "Marsh War", "Marsh Wars")
    first, *_ = server.ask(
        "codeAction", files[0], range=found["range"], context={"diagnostics": []}
    )
    return server.prepared("codeAction/resolve", first)


def writing(server, files):
    server.send(request := rename(server, files))
    changes = response(server, request["id"])["result"]["fileChanges"]
    return server.prepared("muster/write", {"changes": changes, "undo": False, "save": True})


@pytest.mark.parametrize("prepare", [rename, picked_fix, writing])
def test_an_edit_goes_past_the_work_on_closed_files(tmp_path, files, disk, prepare):
    capabilities = EXTENSION if prepare is writing else {"workspace": EXTENSION["workspace"]}
    with Client(tmp_path, capabilities | PICKS_LAZILY, disk.command) as server:
        server.open(files[0])
        server.open("untitled:1", indented(game(code="fen")))
        with disk.stopped_at("open", files[2], server, request := prepare(server, files)):
            assert "unknown-key" in codes(server.replace("untitled:1", '"points"', '"pionts"'))
        assert "result" in response(server, request["id"])


def test_a_rename_is_given_up_if_another_of_its_files_moves_on(server, files, disk):
    with disk.stopped_at("open", files[2], server, request := rename(server, files)):
        server.replace("untitled:1", "{", "{\n")
    assert response(server, request["id"])["error"]["code"] == CONTENT_MODIFIED


def test_a_write_is_answered_as_made_though_an_open_file_moves_on(server, files, disk):
    with disk.stopped_at("os.rename", files[2], server, request := writing(server, files)):
        server.replace(files[0], "{", "{\n")
    assert "result" in response(server, request["id"])
    assert "eels" in files[2].read_text()


def test_a_release_that_goes_on_is_not_answered_as_cancelled(server, files, disk, tmp_path):
    request = server.prepared("muster/release", {})
    with disk.stopped_at("os.rename", tmp_path / "muster.toml", server, request):
        server.notify("$/cancelRequest", {"id": request["id"]})
        server.replace("untitled:1", "{", "{\n")
    assert "Published 1 catalogue" in response(server, request["id"])["result"]["message"]


@pytest.mark.parametrize("signalled", [False, True] if os.name == "posix" else [False])
def test_the_server_ends_only_after_the_last_file(server, disk, tmp_path, signalled):
    request = server.prepared("muster/release", {})
    with disk.stopped_at("os.rename", tmp_path / "muster.toml", server, request):
        server.process.terminate() if signalled else server.notify("exit", None)
        with pytest.raises(subprocess.TimeoutExpired):
            server.process.wait(0.5)
    server.process.wait(30)
    assert "published" in (tmp_path / "muster.toml").read_text()
