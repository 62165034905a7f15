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
    """Renames a code where a file first has it, and gives each changed file's new text."""
    write(tmp_path / "game.json", text(game()))
    write(tmp_path / "a.json", text(army()))

    def run(old, new, name="game.json"):
        [(project, sources)] = find_targets([str(tmp_path)]).sources.items()
        context = Context(Checker(Linker(project)), sources[str(tmp_path / name)])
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


def test_of_a_code_that_is_there_twice_only_one_is_renamed(renamed, tmp_path):
    data = game()
    data["units"].append(data["units"][1] | {"name": "Eel Scouts"})
    write(tmp_path / "game.json", text(data))
    assert renamed("scouts", "reeds") == {"game.json": edited(data, '"scouts"', '"reeds"')}


def test_a_list_with_two_possible_catalogues_stops_it_only_if_it_has_the_code(renamed, tmp_path):
    write(tmp_path / "twin.json", game(name="Another"))
    assert list(renamed("bog.wyrm-2", "wyrm")) == ["game.json"]
    with pytest.raises(Refused, match=r'"a\.json" could take this catalogue or another'):
        renamed("scouts", "rangers")


@pytest.mark.parametrize(
    ("old", "new", "is_refused"),
    [
        ('"detachments"', '/* "scouts" */ "detachments"', True),
        ('"detachments"', '/* todo */ "detachments"', False),
        ('"name": "An army",', '"name": "An army"', False),
        ('"catalogue": "marsh"', '"catalogue": ["marsh"]', True),
        ('"catalogue": "marsh"', '"catalogue": ["fen"]', False),
        ('"catalogue": "marsh"', '"catalogue": "fen", "was": "marsh"', False),
    ],
)
def test_a_broken_list_stops_it_only_if_it_may_hide_the_code(
    renamed, tmp_path, old, new, is_refused
):
    write(tmp_path / "b.json", edited(army(), old, new))
    if is_refused:
        with pytest.raises(Refused, match=r'"b\.json" may use "scouts"'):
            renamed("scouts", "rangers")
    else:
        assert "a.json" in renamed("scouts", "rangers")


@pytest.fixture
def rule(tmp_path):
    write(tmp_path / "muster.toml", 'army_rules = ["rules.json"]')
    return lambda **keys: write(tmp_path / "rules.json", {"army_rules": [keys | {"max": 1}]})


@pytest.mark.parametrize("start", ["game.json", "rules.json"])
def test_an_army_rule_follows(renamed, rule, start):
    rule(options=["staff"])
    assert sorted(renamed("staff", "rod", start)) == ["a.json", "game.json", "rules.json"]


def test_an_army_rule_that_another_unit_shares_stops_it(renamed, rule):
    rule(options=["bow"])
    with pytest.raises(Refused, match=r'line 5 of "rules\.json" names this option, and "scouts"'):
        renamed("bow", "sling")


def test_an_army_rule_that_another_catalogue_shares_stops_it(renamed, rule, tmp_path):
    rule(units=["scouts"])
    write(tmp_path / "fen.json", text(game(code="fen")).replace('"scouts"', '"eels"'))
    assert "rules.json" in renamed("scouts", "rangers")
    write(tmp_path / "fen.json", game(code="fen"))
    with pytest.raises(Refused, match='is also for "fen"'):
        renamed("scouts", "rangers")
    with pytest.raises(Refused, match='"fen" and "marsh" each have "scouts"'):
        renamed("scouts", "rangers", "rules.json")
