"""The protocol, as its specification has it."""

import sys
from functools import partial

import pytest

from tests.support.client import RICH, Client, RequestFailed, apply, codes, edits_by_uri
from tests.support.repository import write
from tests.support.samples import army, edited, game, repriced, text


def error_code(server, method, params):
    message = server.prepared(method, params)
    server.send(message)
    server.until(lambda: message["id"] in server.responses)
    return server.responses[message["id"]]["error"]["code"]


def test_values_from_a_later_protocol_are_accepted(tmp_path):
    later = {
        "documentSymbol": {"symbolKind": {"valueSet": [1, 27]}, "tagSupport": {"valueSet": [9]}},
        "completion": {
            "completionItemKind": {"valueSet": [26]},
            "completionItem": {
                "documentationFormat": ["html"],
                "insertTextModeSupport": {"valueSet": [3]},
            },
        },
        "hover": {"contentFormat": ["html", "markdown"]},
        "publishDiagnostics": {"tagSupport": {"valueSet": [3]}},
        "rename": {"prepareSupportDefaultBehavior": 2},
    }
    workspace = {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "retry"}}
    capabilities = {"textDocument": later, "workspace": workspace}
    capabilities["general"] = {"positionEncodings": ["utf-7", "utf-8"]}
    with Client(tmp_path, capabilities, trace="compact") as server:
        assert server.capabilities["positionEncoding"] == "utf-8"
        file = write(tmp_path / "game.json", text(game()))
        assert server.open(file) == []
        assert server.ask("hover", file, 3)["contents"]["kind"] == "markdown"


def test_before_initialize_and_after_shutdown(tmp_path):
    with Client(tmp_path, initialize=False) as server:
        server.notify("workspace/didChangeWatchedFiles", {"changes": []})
        assert error_code(server, "workspace/symbol", {"query": ""}) == -32002
        server.initialize()
        assert server.request("workspace/symbol", {"query": ""}) == []
        assert error_code(server, "initialize", {"capabilities": {}}) == -32600
        server.request("shutdown", None)
        assert error_code(server, "workspace/symbol", {"query": ""}) == -32600
        server.notify("exit", None)
    assert server.process.returncode == 0


def test_localhost_is_this_machine(serve, tmp_path):
    catalogue, saved = write(tmp_path / "game.json", game()), write(tmp_path / "a.json", army())
    server = serve(tmp_path)
    server.open(catalogue.as_uri().replace("file://", "file://localhost"), text(repriced(450)))
    server.expect(saved, "points-limit")


def test_an_old_revision_is_no_lists_catalogue(serve, tmp_path):
    catalogue, saved = write(tmp_path / "game.json", game()), write(tmp_path / "a.json", army())
    server = serve(tmp_path)
    server.open(f"git:{catalogue}?ref=HEAD", text(repriced(450)))
    server.open(f"git:{tmp_path}/fen.json?ref=HEAD", text(game(code="fen")))
    assert server.open("untitled:1", text(army())) == server.open(saved) == []
    assert codes(server.open("untitled:2", text(army(catalogue="fen")))) == ["unknown-catalogue"]
    assert [found["uri"] for found in server.request("muster/catalogues", {})] == [
        catalogue.as_uri()
    ]


@pytest.mark.parametrize("capabilities", [RICH, {}])
def test_related_information_only_where_it_is_taken(tmp_path, capabilities):
    write(tmp_path / "game.json", game())
    with Client(tmp_path, capabilities) as server:
        [found] = server.open(tmp_path / "a.json", text(army(points_limit=239)))
    assert ("relatedInformation" in found) == bool(capabilities)


def test_an_editor_without_code_action_literals_gets_commands(tmp_path):
    file, slipped = tmp_path / "game.json", edited(game(), '"points"', '"pionts"')
    with Client(tmp_path, {"workspace": {"applyEdit": True}}) as server:
        [found] = server.open(file, slipped)
        first, *_ = server.ask(
            "codeAction", file, range=found["range"], context={"diagnostics": []}
        )
        assert first.keys() == {"title", "command", "arguments"}
        assert first["command"] in server.capabilities["executeCommandProvider"]["commands"]
        server.request(
            "workspace/executeCommand", {key: first[key] for key in ("command", "arguments")}
        )
        [request] = server.messages
    assert request["method"] == "workspace/applyEdit"
    assert apply(slipped, edits_by_uri(request["params"]["edit"])[file.as_uri()]) == text(game())


def test_an_editor_that_takes_no_edit_is_offered_none(tmp_path):
    with Client(tmp_path, {}) as server:
        [found] = server.open(file := tmp_path / "a.json", edited(game(), '"points"', '"pionts"'))
        assert (
            server.ask("codeAction", file, range=found["range"], context={"diagnostics": []}) == []
        )


@pytest.mark.parametrize("feature", ["synchronization", "codeAction"])
def test_only_what_may_be_registered_is(tmp_path, feature):
    with Client(tmp_path, {"textDocument": {feature: {"dynamicRegistration": True}}}) as server:
        server.request("muster/catalogues", {})
    asked = [own["method"] for sent in server.messages for own in sent["params"]["registrations"]]
    assert "textDocument/codeAction" not in asked
    assert ("textDocument/didOpen" in asked) == (feature == "synchronization")


def test_completion_kinds_are_those_that_every_editor_takes(server, files):
    for file, key in (files[0], '"categories"'), (files[1], '"type"'):
        server.open(file)
        content = server.texts[file.as_uri()]
        offset = content.index('"', content.index(key) + len(key)) + 1
        kinds = {item["kind"] for item in server.ask("completion", file, offset)["items"]}
        assert kinds and kinds <= set(range(1, 19))


@pytest.mark.parametrize("operations", [["rename"], ["create"]])
def test_a_file_is_created_only_by_an_editor_that_can(tmp_path, operations):
    table = write(tmp_path / "new.csv", "catalogue,unit,categories,points\nRaiders,Chief,hero,80\n")
    takes = {"documentChanges": True, "resourceOperations": operations}
    with Client(tmp_path, {"workspace": {"workspaceEdit": takes}}) as server:
        plan = partial(server.request, "muster/applyTable", {"table": table.as_uri(), "add": True})
        if "create" in operations:
            assert plan()["edit"]["documentChanges"][0]["kind"] == "create"
        else:
            with pytest.raises(RequestFailed, match="can't make a file"):
                plan()


def test_a_hint_is_sent_so_that_it_shows_among_the_problems(editor, tmp_path):
    [found] = editor.open(tmp_path / "a.json", edited(game(), ', "points_per_model": 10', ""))
    assert (found["code"], found["severity"]) == ("free-extra-models", 3)


def test_our_extension_hears_of_a_change_that_alters_no_diagnostic(tmp_path, files):
    with Client(tmp_path, {"experimental": {"musterFileChanges": True}}) as server:
        status = partial(server.request, "muster/status", {"uri": files[1].as_uri()})
        server.open(files[1])
        before = status()["points"]
        write(files[0], repriced(51))
        server.messages.clear()
        while status()["points"] == before:
            server.messages.clear()
            server.until(lambda: server.messages)
        server.until(lambda: server.messages)
    assert server.messages[0]["method"] == "muster/checked"


def test_each_feature_that_is_announced_is_answered(server, files):
    server.open(files[1])
    start = {"line": 0, "character": 0}
    params = {
        "textDocument": {"uri": files[1].as_uri()},
        "position": start,
        "range": {"start": start, "end": start},
        "context": {"diagnostics": [], "includeDeclaration": True, "triggerKind": 1},
        "newName": "eels",
        "query": "",
    }
    announced = {
        name.removesuffix("Provider") for name in server.capabilities if "Provider" in name
    }
    about_documents = announced - {"workspaceSymbol", "executeCommand"}
    assert len(about_documents) == len(announced) - 2 == 9
    for method in "workspace/symbol", *(f"textDocument/{name}" for name in about_documents):
        server.request(method, params)


def test_a_folder_may_be_given_as_a_path(tmp_path, files):
    write(files[0], repriced(450))
    with Client(rootPath=str(tmp_path / "lists/..")) as server:
        server.expect(files[1], "points-limit")


def test_a_bad_start_is_refused_and_can_be_made_again(tmp_path):
    with Client(tmp_path, initialize=False, quiet=False) as server:
        for junk in b"Content-Length: 3\r\n\r\n{[}", b"Content-Length: 2\r\n\r\n[]", b"\r\n":
            server.process.stdin.write(junk)
        assert error_code(server, "initialize", {}) == -32603
        server.initialize()
        assert server.open(tmp_path / "game.json", text(game())) == []


@pytest.mark.parametrize("fault", ["object()", "1 / 0"])
def test_a_fault_of_our_own_is_answered_and_logged(tmp_path, fault):
    program = (
        "from muster_lsp import __main__; from muster_lsp.features import commands; "
        f"commands.status = lambda *_: {fault}; __main__.run()"
    )
    with Client(tmp_path, command=[sys.executable, "-c", program], quiet=False) as server:
        # The first request waits for pygls, and the second doesn't.
        assert [error_code(server, "muster/status", {}) for _ in range(2)] == [-32603] * 2
    assert b"".join(server.log).count(b"Can't answer a request") == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer's signal")
def test_a_long_message_arrives_whole_though_signals_interrupt_it(tmp_path):
    program = (
        "import signal; from muster_lsp.__main__ import run; "
        "signal.signal(signal.SIGALRM, lambda *_: None); "
        "signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002); run()"
    )
    faulty = text(game() | {f"key{number}": 1 for number in range(999)})
    # With -u, Python's own output may write just a part of what it is given.
    with Client(tmp_path, command=[sys.executable, "-u", "-c", program]) as server:
        server.open(file := tmp_path / "game.json", faulty)
        for _ in range(50):
            assert len(server.replace(file, "{", "{ ")) > 900
