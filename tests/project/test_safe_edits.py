"""No edit lands on text that it wasn't made for, on disk or through an editor."""

import json
import os

import pytest

from tests.support.client import RICH, Client, RequestFailed, apply, edits_by_uri
from tests.support.repository import write
from tests.support.samples import army, edited, game, repriced, text

SLIPPED = edited(game(), '"points": 120', '"points": "120"')
VERSIONED = RICH | {"workspace": {"workspaceEdit": {"documentChanges": True}}}


def test_fix_leaves_a_file_that_is_saved_while_it_runs(tmp_path, muster, monkeypatch):
    file, fsync = write(tmp_path / "game.json", SLIPPED), os.fsync

    def save_meanwhile(handle):
        write(file, text(repriced(55)))
        fsync(handle)

    monkeypatch.setattr(os, "fsync", save_meanwhile)
    run = muster("check", "--fix")
    assert (run.status, file.read_text()) == (2, text(repriced(55)))
    assert "game.json was changed while Muster worked on it" in run.err
    assert "Fixed" not in run.out
    assert os.listdir(tmp_path) == ["game.json"]


def test_fix_keeps_hard_links(tmp_path, muster):
    file, twin = write(tmp_path / "project/game.json", SLIPPED), tmp_path / "twin"
    os.link(file, twin)
    assert muster("check", "--fix", cwd=file.parent).status == 0
    assert file.samefile(twin)
    assert (twin.read_text(), os.listdir(file.parent)) == (text(game()), ["game.json"])


def test_fix_keeps_extended_attributes(tmp_path, muster):
    file = write(tmp_path / "game.json", SLIPPED)
    try:
        os.setxattr(file, "user.note", b"keep me")
    except (AttributeError, OSError):
        pytest.skip("This file system has no extended attributes.")
    os.utime(file, (0, 0))
    muster("check", "--fix")
    assert (file.read_text(), os.getxattr(file, "user.note")) == (text(game()), b"keep me")
    assert file.stat().st_mtime > 0


@pytest.mark.skipif(
    getattr(os, "geteuid", lambda: 1)() != 0, reason="Only root can give files away."
)
def test_fix_keeps_the_owner_and_group(tmp_path, muster):
    file = write(tmp_path / "game.json", SLIPPED)
    os.chown(file, 1234, 2345)
    muster("check", "--fix")
    assert (file.read_text(), file.stat().st_uid, file.stat().st_gid) == (text(game()), 1234, 2345)


@pytest.fixture
def project(tmp_path):
    return write(tmp_path / "game.json", text(game())), write(tmp_path / "a.json", text(army()))


def renamed(server, file, old, new, occurrence=0):
    """The text that each file would have."""
    content = server.texts[file.as_uri()]
    offset = [at for at in range(len(content)) if content.startswith(f'"{old}"', at)][occurrence]
    return after(server, file.parent, server.ask("rename", file, offset + 1, newName=new))


def after(server, folder, edit):
    names = {uri: uri.rpartition("/")[2] for uri in edits_by_uri(edit)}
    return {
        names[uri]: apply(server.texts.get(uri) or (folder / names[uri]).read_text(), edits)
        for uri, edits in edits_by_uri(edit).items()
    }


def pull_unreported(folder):
    write(folder / "a.json", army(name="Laid out anew"))
    write(folder / "b.json", text(army(id="b")))


def test_rename_sees_what_the_editor_has_not_reported(tmp_path, project):
    with Client(tmp_path) as server:
        server.open(project[0])
        pull_unreported(tmp_path)
        assert renamed(server, project[0], "scouts", "rangers") == {
            name: (tmp_path / name).read_text().replace('"scouts"', '"rangers"')
            for name in ("game.json", "a.json", "b.json")
        }


@pytest.mark.parametrize("resolving", [False, True])
def test_moving_lists_sees_what_the_editor_has_not_reported(tmp_path, project, resolving):
    lazy = {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}} if resolving else {}
    capabilities = json.loads(json.dumps(RICH))
    capabilities["textDocument"]["codeAction"] |= lazy
    with Client(tmp_path, capabilities) as server:
        server.open(project[0])
        [found] = server.replace(project[0], "Marsh War", "Marsh Wars")
        write(tmp_path / "b.json", text(army(id="b")))
        if resolving:
            server.notify("workspace/didChangeWatchedFiles", {"changes": []})
        else:
            pull_unreported(tmp_path)
        offered = server.ask(
            "codeAction", project[0], range=found["range"], context={"diagnostics": []}
        )
        [action] = [
            offer for offer in offered if "2 " in offer["title"] and "list" in offer["title"]
        ]
        if resolving:
            assert "edit" not in action
            pull_unreported(tmp_path)
            action = server.request("codeAction/resolve", action)
        texts = after(server, tmp_path, action["edit"])
        for name in "a.json", "b.json":
            assert texts[name] == (tmp_path / name).read_text().replace('"1.0"', '"1.1"')


def test_edits_name_the_versions_that_they_are_for(tmp_path, project):
    with Client(tmp_path, VERSIONED) as server:
        server.open(project[0])
        server.replace(project[0], "Marsh War", "Marsh Wars")
        offset = server.texts[project[0].as_uri()].index("scouts")
        edit = server.ask("rename", project[0], offset, newName="rangers")
    assert [change["textDocument"] for change in edit["documentChanges"]] == [
        {"uri": project[0].as_uri(), "version": 2},
        {"uri": project[1].as_uri(), "version": None},
    ]


def conflicted(ours, theirs):
    return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> theirs\n"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (conflicted(text(army(detachments=[])), text(army())), "has a merge conflict"),
        (conflicted(text(army(catalogue="fen")), text(army())), "has a merge conflict"),
        (
            edited(
                army(),
                '"catalogue": "marsh",',
                conflicted('"catalogue": "fen",', '"catalogue": "marsh",').join("\n\n"),
            ),
            "has a merge conflict",
        ),
        (edited(army(), '"detachments"', '/* todo "detachments"'), "may use"),
        (text(army(name="Écu")).encode("cp1252"), "isn't saved as UTF-8"),
        (text(army()).encode("utf-16"), "isn't saved as UTF-8"),
    ],
)
def test_rename_refuses_a_list_that_it_cannot_read_whole(tmp_path, project, content, reason):
    write(tmp_path / "b.json", content)
    write(tmp_path / "fen.json", game(code="fen"))
    with Client(tmp_path) as server:
        server.open(project[0])
        with pytest.raises(RequestFailed, match=f'"b.json" {reason}'):
            renamed(server, project[0], "scouts", "rangers")


@pytest.mark.parametrize("occurrence", [0, 1])
@pytest.mark.parametrize("code", ["scouts", "staff", "band"])
def test_renaming_a_pasted_copy_changes_only_that_copy(tmp_path, project, code, occurrence):
    data = game()
    siblings = {
        "scouts": data["units"],
        "staff": data["units"][0]["option_groups"][0]["options"],
        "band": data["detachment_types"],
    }[code]
    siblings.append(dict(next(sibling for sibling in siblings if sibling["code"] == code)))
    with Client(tmp_path) as server:
        server.open(project[0], text(data))
        [sibling for sibling in siblings if sibling["code"] == code][occurrence]["code"] = "fresh"
        assert renamed(server, project[0], code, "fresh", occurrence) == {"game.json": text(data)}
        server.open(project[1])
        with pytest.raises(RequestFailed, match="twice"):
            renamed(server, project[1], code, "fresh")


def test_after_a_bump_by_hand_the_lists_move_together(tmp_path, project):
    write(tmp_path / "b.json", text(army(id="b")))
    write(project[0], text(repriced(55, version="1.1")))
    with Client(tmp_path) as server:
        [found] = server.open(project[1])
        context = {"diagnostics": [found]}
        _, together = server.ask("codeAction", project[1], range=found["range"], context=context)
        assert after(server, tmp_path, together["edit"]) == {
            f"{name}.json": text(army(id=name, catalogue_version="1.1")) for name in "ab"
        }


def test_rename_refuses_while_a_list_could_take_either_of_two_catalogues(tmp_path, project):
    write(tmp_path / "game copy.json", repriced(55))
    with Client(tmp_path) as server:
        server.open(project[0])
        with pytest.raises(RequestFailed, match='json" could take this catalogue or another'):
            renamed(server, project[0], "scouts", "rangers")
