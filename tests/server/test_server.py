"""The server and its workspace: what it publishes, for which files, and when."""

import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import muster
from tests.support import fuzz, workloads
from tests.support.client import Client, RequestFailed, codes, covered, position
from tests.support.folders import tell
from tests.support.repository import write
from tests.support.samples import army, game, repriced, text


def test_an_unsaved_price_reaches_a_closed_list(server, files):
    catalogue, saved_list = files
    server.open(catalogue)
    server.replace(catalogue, '"points": 60', '"points": 200')
    [found] = server.expect(saved_list, "constraint")
    [related] = found["relatedInformation"]
    assert related["location"]["uri"] == catalogue.as_uri()
    assert (
        covered(server.texts[catalogue.as_uri()], related["location"]["range"]) == '"points-share"'
    )
    server.close(catalogue)
    server.expect(saved_list)


def test_a_half_typed_catalogue_does_not_turn_its_lists_red(server, files):
    catalogue, saved_list = files
    server.open(catalogue)
    server.open(saved_list)
    whole = server.texts[catalogue.as_uri()]
    cuts = [whole[:cut] for cut in range(0, len(whole) - 2, 23)]
    gaps = [whole[: at.start()] + whole[at.end() :] for at in re.finditer(r'["{}\[\],]', whole)]
    for broken in cuts + gaps + [text(game()).replace('"scouts"', '"scouts')]:
        server.set_text(catalogue, broken)
        assert server.replace(saved_list, "{", "{") == [], broken


def test_a_half_typed_catalogue_still_counts_as_far_as_it_reads(server, files):
    catalogue, saved_list = files
    server.open(catalogue)
    server.set_text(catalogue, text(repriced(450)).replace('"Bog Wyrm"', '"Bog'))
    server.expect(saved_list, "points-limit")


def test_broken_catalogue_waits_for_the_save(server, files):
    catalogue, saved_list = files
    server.open(catalogue)
    server.replace(catalogue, '"points": 60', '"points": ')
    server.save(catalogue)
    server.expect(saved_list, "broken-catalogue")
    server.replace(catalogue, '"points": ,', '"points": 60,')
    server.expect(saved_list)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_the_bytes_on_disk_are_checked(editor, tmp_path, encoding):
    content = text(game(name="É"))
    file = write(tmp_path / "game.json", content.encode(encoding))
    [found] = editor.open(file, content)
    assert (found["code"], "as UTF-8" in found["message"]) == ("encoding", True)
    editor.save(file)
    editor.expect(file)


def test_changes_on_disk_are_followed(server, files, tmp_path):
    catalogue, saved_list = files
    server.request("muster/catalogues", {})
    write(catalogue, game(version="2"))
    server.expect(saved_list, "catalogue-version")  # By polling, as not every editor tells.
    write(tmp_path / "muster.toml", '[rules]\ncatalogue-version = "off"')
    tell(server)
    server.expect(saved_list)
    catalogue.unlink()
    tell(server)
    server.expect(saved_list, "unknown-catalogue")
    moved = saved_list.rename(tmp_path / "b.json")
    tell(server)
    server.expect(saved_list)
    server.expect(moved, "unknown-catalogue")


def test_the_status_has_no_total_in_which_an_unknown_unit_counts_nothing(server, files):
    server.open(files[1], text(army()).replace("scouts", "scuots"))
    status = server.request("muster/status", {"uri": files[1].as_uri()})
    assert (status["points"], status["legal"], status["checked"]) == (None, False, True)


def test_messages_give_paths_from_the_workspace(server, tmp_path):
    table = write(tmp_path / "points/empty.csv", "")
    with pytest.raises(RequestFailed, match=r"^points/empty\.csv: "):
        server.request("muster/applyTable", {"table": table.as_uri()})


def test_other_json_gets_silence(editor, tmp_path):
    file = tmp_path / "other.json"
    assert editor.open(file, '{"name": "x", // fine elsewhere\n}') == []
    assert editor.ask("completion", file, 1) is None
    editor.set_text(file, text(army()))
    editor.expect(file, "unknown-catalogue")
    assert editor.set_text(file, "[1,]") == []


def test_untitled_and_windows_style_documents(server):
    assert codes(server.open("untitled:Untitled-1", text(army(points_limit=239)))) == ["constraint"]
    server.open("file:///c%3A/My%20Games/fen.json", text(game(code="fen")))
    assert server.open("file:///C:/My%20Games/%C3%A9.json", text(army(catalogue="fen"))) == []


def test_a_percent_encoded_uri_is_the_same_file(server, files):
    catalogue, saved_list = files
    uri = catalogue.as_uri().replace("game.json", "g%61me.json")
    assert "version-not-bumped" in codes(server.open(uri, text(repriced(450))))
    server.expect(saved_list, "points-limit")


def test_past_1000_diagnostics_the_rest_are_counted(editor, tmp_path):
    content = workloads.one_line(workloads.catalogue(1200)).replace('"categories"', '"Categories"')
    found = editor.open(tmp_path / "game.json", content)
    assert codes(found) == ["unknown-key"] * 1000 + [None]
    assert "200 more" in found[-1]["message"]


def test_too_large_comes_and_goes(editor, tmp_path):
    file, padding = tmp_path / "game.json", " " * (4 << 20)
    assert codes(editor.open(file, text(game()) + padding)) == ["too-large"]
    assert editor.replace(file, padding, "") == []


def test_a_lone_surrogate_in_a_buffer(editor, tmp_path):
    assert codes(editor.open(tmp_path / "game.json", text(game(name="\ud800")))) == ["syntax"]


def test_many_changes_in_one_message(editor, tmp_path):
    file, content = tmp_path / "game.json", text(game())
    editor.open(file, content)
    spaces = [found.start() + 1 for found in re.finditer(', "', content)][::-1]
    changes = [
        {"range": {"start": position(content, at), "end": position(content, at + 1)}, "text": "\n"}
        for at in spaces
    ]
    editor.send(editor.changes(file, changes))
    editor.texts[file.as_uri()] = content = content.replace(', "', ',\n"')
    [found] = editor.replace(file, '"max_percent"', '"maxPercent"')
    assert covered(editor.texts[file.as_uri()], found["range"]) == '"maxPercent"'


def as_the_checker_puts_it(diagnostic):
    start, end = diagnostic["range"]["start"], diagnostic["range"]["end"]
    return {
        "rule": diagnostic["code"],
        "severity": {1: "error", 2: "warning", 4: "hint"}[diagnostic["severity"]],
        "message": diagnostic["message"],
        "line": start["line"] + 1,
        "column": start["character"] + 1,
        "end_line": end["line"] + 1,
        "end_column": end["character"] + 1,
    }


def test_the_server_and_the_checker_agree_on_saved_files(tmp_path, check):
    rng = random.Random(3)
    for number in range(40):
        for name, data in ("game", game(code=f"g{number}")), ("list", army(catalogue=f"g{number}")):
            content = workloads.indented(data)
            for _ in range(rng.randrange(3)):
                start, end, new = fuzz.random_edit(content, rng)
                content = content[:start] + new.replace("\ud800", "") + content[end:]
            write(tmp_path / f"{number}/{name}.json", content)
    expected = check().files
    with Client(tmp_path, {"general": {"positionEncodings": ["utf-32"]}}) as server:

        def agrees(name):
            shown = map(as_the_checker_puts_it, server.shown(tmp_path / name))
            return list(shown) == expected[name]["diagnostics"]

        server.until(lambda: all(map(agrees, expected)))
        for name in expected:
            server.open(tmp_path / name)
            assert agrees(name), name


def resident_mib(process):
    return (
        int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024
    )


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_bursts_of_edits_requests_and_cancellations_leak_nothing(tmp_path):
    rng, data = random.Random(5), workloads.catalogue(20)
    file = write(tmp_path / "game.json", data)
    write(tmp_path / "a.json", workloads.army(muster.read_catalogue(data), 2, 5))
    with Client(tmp_path) as server:
        server.open(file)
        server.ask("hover", file, 0)  # The first request waits, so an edit would outdate it.
        memory, requests = [], []
        for _ in range(35):
            burst = []
            for _ in range(50):
                content = server.texts[file.as_uri()]
                start, end, new = workloads.slip(content, rng, rng.random() < 0.5)
                burst.append(server.change(file, start, end, new))
                if rng.random() < 0.2:
                    where = {
                        "textDocument": {"uri": file.as_uri()},
                        "position": position(content, start),
                    }
                    requests.append(
                        server.prepared(
                            f"textDocument/{rng.choice(['hover', 'completion'])}", where
                        )
                    )
                    burst.append(requests[-1])
                    if rng.random() < 0.5:
                        burst.append(
                            {"method": "$/cancelRequest", "params": {"id": requests[-1]["id"]}}
                        )
                burst.append(server.change(file, start, start + len(new), content[start:end]))
            server.send(*burst)
            server.current(file)
            memory.append(resident_mib(server.process))
        assert memory[-1] - memory[10] < 2
        assert len(server.publications) < 875
        server.until(lambda: len(server.responses) == len(requests))
        errors = [response.get("error") for response in server.responses.values()]
        assert {error["code"] for error in filter(None, errors)} == {-32800}
        last = server.replace(file, '"points"', '"points')
        with Client(tmp_path) as fresh:
            assert fresh.open(file, server.texts[file.as_uri()]) == last


def test_a_branch_switch_touching_every_file(serve, repository):
    names = [f"list{number}" for number in range(100)]
    repository.commit(game=game(), **dict.fromkeys(names, army(points_limit=239)))
    repository.git("switch", "-c", "other")
    repository.commit(game=game(version="2"), **dict.fromkeys(names, army()))
    server = serve(repository.folder)
    for branch, rule in ("other", "catalogue-version"), ("main", "constraint"):
        repository.git("switch", branch)
        tell(server)
        for name in names:
            server.expect(repository.folder / f"{name}.json", rule)


def test_bad_requests_get_errors_and_the_server_goes_on(tmp_path):
    with Client(quiet=False) as server:
        for method, params in ("textDocument/hover", {"position": 3}), ("muster/unheard-of", {}):
            with pytest.raises(RequestFailed):
                server.request(method, params)
        assert server.open(tmp_path / "game.json", text(game())) == []


@pytest.mark.parametrize(("polite", "status"), [(True, 0), (False, 1)])
def test_exit_status(polite, status):
    with Client() as server:
        if polite:
            assert server.request("shutdown", None) is None
        server.notify("exit", None)
        assert server.process.wait(30) == status


@pytest.mark.skipif(os.name != "posix", reason="needs signal 0")
def test_the_server_exits_when_its_editor_dies():
    parent = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    with Client(processId=parent.pid) as server:
        server.request("muster/catalogues", {})
        parent.communicate(b"\n")
        assert server.process.wait(30) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_text(serve, tmp_path, files):
    odd = write(tmp_path / os.fsdecode(b"arm\xe9e.json"), army(points_limit=239))
    server = serve(tmp_path)
    server.expect(odd, "constraint")


def test_files_reached_through_links(serve, repository, tmp_path_factory):
    repository.commit(**{"data/real/game": game(), "data/real/list": army()})
    (repository.folder / "data/alias").symlink_to("real")
    folder = tmp_path_factory.mktemp("home") / "shortcut"
    folder.symlink_to(repository.folder / "data")
    repository.write("data/real/game.json", game(name="Marsh Wars"))
    server = serve(folder)
    server.open(folder / "alias/game.json")
    server.expect(folder / "alias/game.json", "version-not-bumped")
    server.replace(folder / "alias/game.json", '"points": 50', '"points": 455')
    server.expect(folder / "real/list.json", "points-limit")


@pytest.mark.parametrize("newline", ["\n", "\r\n", None])
def test_diagnostics_stand_where_a_fresh_reading_puts_them(editor, tmp_path, newline):
    data = workloads.with_findings(workloads.catalogue(8), every=1)
    content = workloads.indented(data).replace("\n", newline) if newline else text(data)
    rng, file, fresh = random.Random(0), "untitled:typed", "untitled:fresh"
    editor.open(file, content)
    for _ in range(80):
        content = editor.texts[file]
        edges = [at for at in range(len(content)) if content[at - 1 : at + 1] != "\r\n"]
        for _ in range(rng.choice([1, 1, 1, 2])):
            start = rng.choice(edges[:-20])
            end = start if rng.random() < 0.7 else edges[edges.index(start) + rng.randint(1, 3)]
            editor.send(
                editor.change(file, start, end, rng.choice(["", " ", "🐉", newline or "x"]))
            )
            edges = [at for at in edges if at < start - 5] or [0] * 30
        typed = editor.current(file)
        assert str(typed) == str(editor.open(fresh, editor.texts[file])).replace(fresh, file)
        editor.close(fresh)
        if rng.random() < 0.7:
            editor.set_text(file, content)


def test_a_big_file_is_opened_while_typing_goes_on_in_another(server, files):
    catalogue, saved_list = files
    server.open(saved_list)
    big = text(repriced(450)) + " " * (2 << 20)
    server.texts[catalogue.as_uri()], server.versions[catalogue.as_uri()] = big, 1
    item = {"uri": catalogue.as_uri(), "languageId": "json", "version": 1, "text": big}
    server.send(
        {"method": "textDocument/didOpen", "params": {"textDocument": item}},
        server.change(saved_list, 0, 0, " "),
        server.change(catalogue, big.index("450"), big.index("450") + 3, "400"),
    )
    assert server.request("muster/status", {"uri": saved_list.as_uri()})["points"] == 482


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_neither_a_standing_fault_nor_an_outline_keeps_an_old_text(tmp_path):
    content = workloads.indented(workloads.catalogue(60)) + " " * (1 << 20)
    with Client(tmp_path) as server:
        server.open(file := tmp_path / "game.json", content)
        memory = []
        for _ in range(50):
            server.replace(file, '"option_groups"', '"option_grops"')
            server.ask("documentSymbol", file)
            memory.append(resident_mib(server.process))
    assert memory[-1] - memory[10] < 15


def test_a_table_is_checked_while_typing_goes_on(serve, tmp_path, files):
    write(tmp_path / "muster.toml", 'tables = ["points.csv"]')
    table, server = write(tmp_path / "points.csv", "unit,points\n"), serve(tmp_path)
    server.open(table)
    server.open(files[1])
    rows = "".join(f"Stranger {number},5\n" for number in range(3000))
    server.send(
        server.changes(table, [{"text": "unit,points\n" + rows}]),
        server.change(files[1], 0, 0, " "),
    )
    server.current(files[1])
    assert server.latest[table.as_uri()]["version"] == 1
    assert server.current(table)
