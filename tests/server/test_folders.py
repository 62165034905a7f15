"""Several workspace folders, and lists that have no folder yet."""

import pytest

from tests.support.client import codes, edits_by_uri
from tests.support.folders import change_folders, tell
from tests.support.repository import write
from tests.support.samples import army, game, repriced, text


@pytest.fixture
def apart(tmp_path):
    """A catalogue and its list, in folders that are projects of their own."""
    return write(tmp_path / "data/game.json", game()), write(tmp_path / "club/a.json", army())


def test_a_list_finds_its_catalogue_in_another_folder_as_the_checker_does(serve, apart, check):
    catalogue, saved = apart
    dear = write(saved.parent / "b.json", army(points_limit=239))
    assert check("club", "data", cwd=saved.parents[1]).rules == {"club/b.json": ["constraint"]}
    server = serve(saved.parent, catalogue.parent)
    server.expect(dear, "constraint")
    assert "unknown-catalogue" not in str(server.publications)
    server.open(catalogue)
    server.set_text(catalogue, text(repriced(450)))
    server.expect(saved, "points-limit")
    server.close(catalogue)
    server.expect(saved)
    catalogue.unlink()
    tell(server)
    server.expect(saved, "unknown-catalogue")


def test_folders_come_and_go(serve, apart):
    catalogue, saved = apart
    server = serve(saved.parent)
    server.expect(saved, "unknown-catalogue")
    serve(catalogue.parent).expect(saved)
    change_folders(server, removed=[catalogue.parent])
    server.expect(saved, "unknown-catalogue")
    change_folders(server, removed=[saved.parent])
    server.expect(saved)


def test_projects_that_nest_in_one_folder_stay_apart(serve, apart, tmp_path, check):
    write(tmp_path / "club/muster.toml", "")
    assert check().rules == {"club/a.json": ["unknown-catalogue"]}
    assert codes(serve(tmp_path).open(apart[1])) == ["unknown-catalogue"]


@pytest.mark.parametrize("start", range(4))
def test_a_rename_reaches_the_whole_family_wherever_it_starts(serve, apart, tmp_path, start):
    catalogue, guest = apart
    family = [catalogue, guest, write(tmp_path / "data/b.json", army())]
    write(tmp_path / "winter/game.json", game(version="2"))
    write(tmp_path / "winter/a.json", army(catalogue_version="2"))
    server = serve(*(tmp_path / name for name in ("data", "club", "winter")))
    server.open("untitled:1", text(army()))
    if start < 3:
        server.open(family[start])
    uris = [*(file.as_uri() for file in family), "untitled:1"]
    offset = server.texts[uris[start]].index('"scouts"') + 1
    edit = server.ask("rename", uris[start], offset, newName="rangers")
    assert edits_by_uri(edit).keys() == set(uris)


def test_a_bump_moves_the_lists_of_another_folder(serve, apart):
    catalogue, guest = apart
    server = serve(catalogue.parent, guest.parent)
    server.open(catalogue)
    [found] = server.replace(catalogue, '"points": 60', '"points": 65')
    first, *_ = server.ask(
        "codeAction", catalogue, range=found["range"], context={"diagnostics": []}
    )
    assert edits_by_uri(first["edit"]).keys() == {catalogue.as_uri(), guest.as_uri()}
