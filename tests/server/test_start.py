"""Diagnostics don't wait for the libraries that only requests need."""

import os
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.server.test_waiting import CANCELLED, CONTENT_MODIFIED, response
from tests.support.client import Client, RequestFailed, codes
from tests.support.repository import write
from tests.support.samples import game, repriced, text
from tests.support.slow_git import SlowGit

LSPROTOCOL = Path(find_spec("lsprotocol.types").cached)


@pytest.fixture
def loading(tmp_path, disk, files):
    """A server, its first request, and a block in which that waits for lsprotocol."""
    with Client(tmp_path, command=disk.command) as server:
        request = server.prepared("textDocument/documentSymbol", about(files[1]))
        yield server, request["id"], disk.stopped_at("open", LSPROTOCOL, server, request)


def about(file):
    return {"textDocument": {"uri": file.as_uri()}}


def test_the_libraries_load_unasked_after_the_first_diagnostics(repository, disk, tmp_path_factory):
    repository.commit(game=text(game()))
    git, file = SlowGit(tmp_path_factory.mktemp("tools")), repository.folder / "game.json"
    item = {"uri": file.as_uri(), "languageId": "json", "version": 1, "text": text(game())}
    opening = {"method": "textDocument/didOpen", "params": {"textDocument": item}}
    # With git stopped, the diagnostics are held back for as long as they can be.
    with (
        git.stopped(),
        Client(repository.folder, command=disk.command, env=git.environment) as server,
        disk.stopped_at("open", LSPROTOCOL, server, opening),
    ):
        server.request("shutdown", None)
        assert file.as_uri() in server.latest


def test_files_are_checked_while_the_first_request_waits(loading, files):
    server, request, slow_library = loading
    with slow_library:
        assert server.open(files[1]) == server.open(files[0]) == []
        assert "unknown-key" in codes(server.replace(files[0], '"points"', '"pionts"'))
        assert request not in server.responses
    assert response(server, request)["result"]


def test_closed_files_wait_while_the_libraries_load(tmp_path, disk, files):
    write(files[0], repriced(450))
    with Client(tmp_path, command=disk.command) as server:
        server.expect(files[1], "points-limit")
        request = server.prepared("textDocument/documentSymbol", about(files[0]))
        with disk.stopped_at("open", LSPROTOCOL, server, request):
            server.open(files[0], text(game()))
            for _ in range(50):
                server.replace(files[0], "{", "{ ")
            assert codes(server.shown(files[1])) == ["points-limit"]
        server.expect(files[1])


def test_an_open_table_is_checked_while_the_libraries_load(loading, tmp_path):
    server, _, slow_library = loading
    table = write(tmp_path / "t.csv", "unit,points\nscuots,5\n")
    write(tmp_path / "muster.toml", 'tables = ["t.csv"]')
    with slow_library:
        server.open(table)
        server.expect(table, "table-unmatched")


@pytest.mark.parametrize("cause", ["edit", "cancel", "shutdown"])
def test_the_first_request_can_be_given_up(loading, files, cause):
    server, request, slow_library = loading
    with slow_library:
        server.open(files[1])
        if cause == "edit":
            server.replace(files[1], "{", "{\n")
        elif cause == "cancel":
            server.notify("$/cancelRequest", {"id": request})
        else:
            server.request("shutdown", None)
        code = response(server, request)["error"]["code"]
    assert code == (CONTENT_MODIFIED if cause == "edit" else CANCELLED)


def test_a_request_and_the_edit_that_outdates_it_arrive_together(tmp_path, files):
    with Client(tmp_path) as server:
        server.open(files[1])
        request = server.prepared("textDocument/rename", about(files[1]))
        server.send(request, server.change(files[1], 0, 0, " "))
        assert response(server, request["id"])["error"]["code"] == CONTENT_MODIFIED


def test_a_broken_library_is_named_by_each_request(tmp_path, tmp_path_factory, files):
    libraries = tmp_path_factory.mktemp("libraries")
    write(libraries / "lsprotocol.py", "raise ImportError('lsprotocol is damaged')")
    with Client(tmp_path, env=os.environ | {"PYTHONPATH": str(libraries)}, quiet=False) as server:
        server.open(files[0], text(repriced(450)))
        server.expect(files[1], "points-limit")
        for _ in range(2):
            with pytest.raises(RequestFailed, match="lsprotocol is damaged"):
                server.ask("hover", files[0], 0)
    assert b"lsprotocol is damaged" in b"".join(server.log)
