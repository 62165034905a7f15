"""While git hangs, edits are published, and only the requests that need the disk wait."""

import pytest

from tests.support.client import RICH, Client, codes, edits_by_uri, position
from tests.support.folders import tell
from tests.support.samples import army, game
from tests.support.slow_git import SlowGit
from tests.support.workloads import indented

CANCELLED, CONTENT_MODIFIED = -32800, -32801
SCOUTS = indented(game()).index('"scouts"') + 1


@pytest.fixture
def git(tmp_path_factory):
    return SlowGit(tmp_path_factory.mktemp("tools"))


@pytest.fixture
def catalogue(repository):
    repository.commit(game=indented(game()), a=army())
    return repository.folder / "game.json"


@pytest.fixture
def server(repository, catalogue, git):
    capabilities = RICH | {"window": {"workDoneProgress": True}}
    with Client(repository.folder, capabilities, env=git.environment) as client:
        client.open(catalogue)
        client.request("muster/catalogues", {})
        client.messages.clear()
        yield client


@pytest.fixture
def hang(server, repository, git):
    """Has the server ask git what it ignores. Call it while git is stopped."""

    def start():
        repository.write("b.json", army())
        tell(server)
        git.wait_for_call()

    return start


def start_rename(server, catalogue):
    place = position(indented(game()), SCOUTS)
    params = {"textDocument": {"uri": catalogue.as_uri()}, "position": place, "newName": "eels"}
    server.send(message := server.prepared("textDocument/rename", params))
    return message["id"]


def response(server, request):
    server.until(lambda: request in server.responses)
    return server.responses[request]


def progress(server):
    return [note["params"] for note in server.messages if note["method"] == "$/progress"]


def test_edits_and_hovers_go_past_a_rename(server, catalogue, git, hang):
    saved = catalogue.with_name("a.json")
    with git.stopped():
        hang()
        rename = start_rename(server, catalogue)
        assert server.ask("hover", catalogue, SCOUTS)
        server.open(saved)
        assert codes(server.replace(saved, '"scouts"', '"scuots"')) == ["unknown-unit"]
        assert rename not in server.responses
    assert catalogue.with_name("b.json").as_uri() in edits_by_uri(
        response(server, rename)["result"]
    )


@pytest.mark.parametrize("closes", [False, True])
def test_a_request_whose_document_moves_on_is_given_up(server, catalogue, git, hang, closes):
    with git.stopped():
        hang()
        rename = start_rename(server, catalogue)
        server.close(catalogue) if closes else server.replace(catalogue, "{", "{\n")
        assert response(server, rename)["error"]["code"] == CONTENT_MODIFIED


def test_a_waiting_request_can_be_cancelled(server, catalogue, git, hang):
    with git.stopped():
        hang()
        rename = start_rename(server, catalogue)
        server.request("muster/status", {"uri": catalogue.as_uri()})
        server.notify("$/cancelRequest", {"id": rename})
        assert response(server, rename)["error"]["code"] == CANCELLED
    assert server.ask("rename", catalogue, SCOUTS, newName="eels")


def test_a_long_job_shows_progress_and_its_button_cancels_it(server, catalogue, git):
    with git.stopped():
        server.send(job := server.prepared("muster/changes", {}))
        server.until(lambda: progress(server))
        assert "unknown-key" in codes(server.replace(catalogue, '"points"', '"pionts"'))
        server.notify("window/workDoneProgress/cancel", {"token": progress(server)[0]["token"]})
        assert response(server, job["id"])["error"]["code"] == CANCELLED
        server.until(lambda: len(progress(server)) == 2)
    assert [note["value"]["kind"] for note in progress(server)] == ["begin", "end"]


def test_a_bump_is_not_made_on_a_text_that_has_moved_on(server, catalogue, git):
    server.replace(catalogue, '"points": 60', '"points": 61')
    server.expect(catalogue, "version-not-bumped")
    with git.stopped():
        server.send(job := server.prepared("muster/bumpVersion", {}))
        server.until(lambda: progress(server))
        server.replace(catalogue, "{", "{\n")
    assert response(server, job["id"])["error"]["code"] == CONTENT_MODIFIED


def test_shutdown_answers_the_requests_that_wait(server, catalogue, git, hang):
    with git.stopped():
        hang()
        rename = start_rename(server, catalogue)
        server.request("shutdown", None)
        assert response(server, rename)["error"]["code"] == CANCELLED


def test_typing_starts_before_git_has_ever_answered(repository, catalogue, git):
    with git.stopped(), Client(repository.folder, env=git.environment) as server:
        assert server.open(catalogue) == []
        assert codes(server.replace(catalogue, '"points"', '"pionts"')) == ["unknown-key"]
