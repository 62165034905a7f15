"""When a rename is refused, and when it must not be."""

import pytest

from muster.assist.context import Context
from muster.assist.rename import rename
from muster.check import Checker
from muster.cli.targets import find_targets
from muster.errors import Refused
from muster.project.linking import Linker
from tests.support.repository import write
from tests.support.samples import army, edited, game, text


@pytest.fixture
def renamed(tmp_path):
    """Renames a code from the catalogue, and gives the new text of each file that changes."""
    write(tmp_path / "game.json", text(game()))
    write(tmp_path / "a.json", text(army()))

    def run(old, new):
        [(project, sources)] = find_targets([str(tmp_path)]).sources.items()
        context = Context(Checker(Linker(project)), sources[str(tmp_path / "game.json")])
        patches = rename(context, context.text.index(f'"{old}"') + 1, new).patches
        return {patch.path[len(str(tmp_path)) + 1 :]: patch.content for patch in patches}

    return run


def test_a_catalogue_takes_its_lists_along(renamed):
    assert renamed("marsh", "fen") == {
        "game.json": text(game(code="fen")),
        "a.json": text(army(catalogue="fen")),
    }


@pytest.mark.parametrize("user", [game(code="fen"), army(catalogue="fen")])
def test_a_catalogue_takes_no_code_that_is_in_use(renamed, tmp_path, user):
    write(tmp_path / "other.json", user)
    with pytest.raises(Refused, match=r'"fen" is already used in "other\.json"'):
        renamed("marsh", "fen")


def test_a_code_that_only_a_list_has_is_in_use(renamed, tmp_path):
    write(tmp_path / "b.json", edited(army(), '"reeve"', '"rangers"'))
    with pytest.raises(Refused, match=r'"rangers" is already used in "b\.json"'):
        renamed("scouts", "rangers")


def test_a_code_that_the_engine_would_refuse(renamed):
    with pytest.raises(Refused, match='"reed-men"'):
        renamed("scouts", "Reed Men")


def test_the_same_code_changes_nothing(renamed):
    assert renamed("scouts", "scouts") == {}


def test_an_identical_copy_of_the_catalogue_stops_it(renamed, tmp_path):
    write(tmp_path / "twin.json", game())
    with pytest.raises(Refused, match=r'"twin\.json" is a copy'):
        renamed("scouts", "rangers")
