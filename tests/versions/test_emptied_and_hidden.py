"""Catalogues whose content is out of sight: emptied, behind a filter, or with the base missing."""

import shutil

import pytest

from tests.support.client import Client
from tests.support.folders import tell
from tests.support.samples import game, repriced

BLANKS = ["", "{}", "[ ]\r\n", "null\n", '""', "null".encode("utf-16"), " " * 62 + "null"]


@pytest.mark.parametrize("blank", BLANKS, ids=range(len(BLANKS)))
def test_an_emptied_catalogue_is_refused_before_and_after_its_commit(
    repository, check, muster, blank
):
    repository.commit(game=game(), fen=game(code="fen"), other=blank)
    repository.write("game.json", blank)
    for _ in range(2):
        assert check().rules == {"game.json": ["syntax"]}
        for refusal in muster("diff"), muster("bump"):
            assert (refusal.status, "refuses game.json" in refusal.err) == (2, True)
        repository.commit()


def test_emptied_after_a_move(repository, check, muster):
    repository.commit(game=game(), fen=game(code="fen"))
    repository.write("untracked.json", "")
    assert check().rules == {}
    (repository.folder / "new").mkdir()
    repository.git("mv", "game.json", "new/moved.json")
    repository.write("new/moved.json", "")
    assert check().rules == {"new/moved.json": ["syntax"]}
    assert muster("diff").status == 2


@pytest.mark.parametrize("pattern", ["*.json", "game.json"])
def test_a_filtered_catalogue_that_was_moved_has_no_baseline(repository, check, pattern):
    repository.write(".gitattributes", f"{pattern} filter=coded\n")
    repository.git("config", "filter.coded.clean", "base64")
    repository.commit(game=game())
    repository.write("fen.json", game(code="fen"))
    assert check().rules == {"game.json": ["no-baseline"]}
    (repository.folder / "fen.json").unlink()
    repository.git("mv", "game.json", "moved.json")
    repository.write("moved.json", repriced(55))
    assert check().rules == {"moved.json": ["no-baseline"]}


@pytest.mark.parametrize("base", ["pub", "../pub"])
@pytest.mark.parametrize("missing", ["folder", "catalogue"])
def test_the_server_notices_a_base_that_comes_back(repository, base, missing):
    repository.write("club/muster.toml", f'base = "{base}"\n')
    repository.write(".gitignore", "pub/\n")
    copy = repository.write(f"club/{base}/game.json", game())
    repository.commit(**{"club/game": repriced(55), "club/fen": game(code="fen")})
    file = repository.folder / "club/game.json"
    with Client(file.parent) as server:
        server.expect(file, "version-not-bumped")
        shutil.rmtree(copy.parent) if missing == "folder" else copy.unlink()
        tell(server)
        server.expect(file)
        emptied = repository.write("club/fen.json", "")
        tell(server)
        server.expect(emptied, "syntax")
        repository.write(f"club/{base}/game.json", game())
        tell(server)
        server.expect(file, "version-not-bumped")
