"""Bump Catalogue Version, Show Changes and Mark as Published."""

import re

import pytest

from tests.support.client import SERVER, Client, RequestFailed, edits_by_uri
from tests.support.folders import change_folders
from tests.support.repository import Repository, write
from tests.support.samples import army, game, repriced


def test_all_changed_catalogues_of_the_workspace_and_no_others(tmp_path):
    ours, other = Repository(tmp_path / "ours"), Repository(tmp_path / "other")
    tight = {f"tight{number}": army(points_limit=240) for number in range(12)}
    ours.commit(a=game(), b=game(code="b"), same=game(code="same"), roomy=army(), **tight)
    ours.write("a.json", repriced(200))
    ours.write("b.json", repriced(55, code="b", name="Bog War"))
    other.commit(near=game(code="near"), far=game(code="far"))
    other.write("far.json", repriced(77, code="far"))
    with Client(ours.folder) as editor:
        editor.open(other.folder / "near.json")
        report = editor.request("muster/changes", {})["markdown"]
        answer = editor.request("muster/bumpVersion", {})
        found = editor.request("muster/catalogues", {"uri": (ours.folder / "roomy.json").as_uri()})
    assert "50 → 200" in report
    assert "50 → 55" in report
    assert "77" not in report
    edited = {uri.rpartition("/")[2] for uri in edits_by_uri(answer["edit"])}
    assert edited == {"a.json", "b.json", "roomy.json"}
    total, *left = answer["message"].splitlines()
    assert total == "Bumped 2 catalogues, and moved 1 list."
    assert {line.partition(":")[0] for line in left} == {f"Left {name}.json" for name in tight}
    assert [own["uri"] for own in found if own["active"]] == [(ours.folder / "a.json").as_uri()]


@pytest.fixture
def no_git(tmp_path):
    """A server on two closed catalogues and a list, with neither git nor a base."""
    write(tmp_path / "game.json", game())
    write(tmp_path / "fen.json", game(code="fen", name="Fen War"))
    write(tmp_path / "a.json", army())
    with Client(tmp_path) as editor:
        editor.request("muster/catalogues", {})
        yield editor


def test_without_git_a_closed_catalogue_is_compared_with_how_it_started(no_git, tmp_path):
    file, new = write(tmp_path / "game.json", game(name="Bog War")), tmp_path / "new.json"
    write(new, game(code="new"))
    no_git.expect(file, "version-not-bumped")
    no_git.open(file)
    no_git.close(file)
    no_git.open(new)
    assert no_git.replace(new, '"points": 50', '"points": 55') == []
    changes, bump = (no_git.request(f"muster/{name}", {}) for name in ("changes", "bumpVersion"))
    assert ("Bog War" in changes["markdown"], changes["canPublish"]) == (True, True)
    assert edits_by_uri(bump["edit"]).keys() == {file.as_uri(), (tmp_path / "a.json").as_uri()}
    no_git.expect(file, "version-not-bumped")


def test_with_no_folder_the_start_outlasts_the_tab(editor, tmp_path):
    editor.open(file := write(tmp_path / "game.json", game()))
    editor.replace(file, "Marsh War", "Bog War")
    editor.save(file)
    editor.close(file)
    assert editor.request("muster/catalogues", {}) == []
    editor.open(file)
    editor.expect(file, "version-not-bumped")


def test_nothing_published_is_never_no_changes(no_git):
    changes, bump = (no_git.request(f"muster/{name}", {}) for name in ("changes", "bumpVersion"))
    for answer, said in (changes, changes["markdown"]), (bump, bump["message"]):
        assert answer["canPublish"]
        assert "published" in said
        assert "No changes" not in said


def test_mark_as_published_lasts_for_the_command_line(no_git, tmp_path, check):
    assert no_git.request("muster/release", {})["message"].startswith("Published 2 catalogues.")
    assert not no_git.request("muster/changes", {})["canPublish"]
    file = write(tmp_path / "game.json", game(name="Bog War"))
    no_git.expect(file, "version-not-bumped")
    assert check().rules == {"game.json": ["version-not-bumped"]}
    with pytest.raises(RequestFailed, match="bump it first"):
        no_git.request("muster/release", {"uri": file.as_uri()})


@pytest.mark.parametrize("in_git", [False, True])
def test_show_changes_tells_a_deleted_catalogue(no_git, tmp_path, in_git):
    if in_git:
        Repository(tmp_path).commit()
    (tmp_path / "fen.json").unlink()
    assert re.search(r"(?s)Fen War.*[Rr]emoved", no_git.request("muster/changes", {})["markdown"])


def test_a_bump_leaves_and_names_a_list_that_breaks_its_own_folders_rules(tmp_path):
    catalogue, club = write(tmp_path / "data/game.json", game()), tmp_path / "club"
    write(club / "a.json", army())
    rules = write(tmp_path / "rules.json", {"army_rules": [{"count": "points", "max": 200}]})
    with Client(command=[*SERVER, "--folder-constraints", club, rules]) as editor:
        change_folders(editor, added=[catalogue.parent, club])
        editor.open(catalogue)
        editor.replace(catalogue, '"points": 50', '"points": 150')
        answer = editor.request("muster/bumpVersion", {})
    assert edits_by_uri(answer["edit"]).keys() == {catalogue.as_uri()}
    assert "Left club/a.json" in answer["message"]
