"""Writing army rules in the editor."""

import json

import pytest

from tests.assist.test_completion import offer  # noqa: F401
from tests.assist.test_navigation_and_costs import at, places, renamed
from tests.support.client import Client, RequestFailed, codes
from tests.support.repository import write
from tests.support.samples import army, edited, game, text

RULES = [
    {"units": ["scouts"], "max": 1, "per": {"categories": ["hero"]}, "catalogues": ["marsh"]},
    {"options": ["bow"], "groups": ["kit"], "count": "options", "max": 3, "catalogues": ["marsh"]},
    {"detachments": ["lair"], "max": 2, "unless": {"options": ["staff"]}, "catalogues": ["marsh"]},
    {"units": ["reeve"], "max": 1},
    {"units": ["scouts"], "max": 9, "catalogues": ["fen"]},
]


def rules_with(entry):
    return f'{{"army_rules": [{entry}]}}'


@pytest.fixture
def project(tmp_path):
    write(tmp_path / "muster.toml", 'army_rules = ["rules.json"]')
    write(tmp_path / "game.json", text(game()))
    write(tmp_path / "fen.json", edited(game(code="fen"), '"staff"', '"oar"'))
    write(tmp_path / "list.json", text(army()))
    write(tmp_path / "rules.json", text({"army_rules": RULES}))
    return tmp_path


@pytest.mark.parametrize(
    ("entry", "labels"),
    [
        ('{"units": ["reeve", "$0"]}', {"scouts", "bog.wyrm-2"}),
        ('{"if": {"categories": [$0]}}', {"hero", "leader", "troops", "monster"}),
        ('{"per": {"detachments": ["$0"]}}', {"band", "lair"}),
        ('{"groups": ["$0"]}', {"weapon", "kit"}),
        ('{"options": ["$0"]}', {"bow", "staff", "oar"}),
        ('{"options": ["$0"], "catalogues": ["fen"]}', {"bow", "oar"}),
        ('{"catalogues": ["fen", "$0"]}', {"marsh"}),
        ('{"scope": "$0"}', {"army", "detachment", "unit"}),
        ('{"unless": {$0}}', {"units", "categories", "detachments", "groups", "options"}),
    ],
)
def test_completion_offers_what_the_rules_catalogues_have(offer, project, entry, labels):  # noqa: F811
    found = offer(rules_with(entry), "rules.json")
    assert found.keys() == labels
    assert all(label in str(json.loads(item["result"])) for label, item in found.items())


def test_a_half_typed_rule_is_completed_from_every_catalogue(offer, project):  # noqa: F811
    assert offer('{"army_rules": [{"groups": [$0]\n]}', "rules.json").keys() == {"weapon", "kit"}


def test_every_key_and_skeleton_is_sound_but_for_its_codes(offer, editor, project):  # noqa: F811
    skeletons = offer(rules_with("$0"), "rules.json")
    assert len(skeletons) == 10
    for item in skeletons.values():
        found = editor.set_text(project / "rules.json", item["result"])
        assert set(codes(found)) <= {"stale-army-rule"}
    keys = offer(rules_with('{"max": 1, $0}'), "rules.json")
    assert json.loads(keys["if"]["result"]) == {"army_rules": [{"max": 1, "if": {}}]}
    assert json.loads(offer("$0", "new.json")["army rules"]["result"]) == {"army_rules": []}


@pytest.mark.parametrize(
    ("context", "words"),
    [
        ('"max"', ['Reed Scouts: at most 1 for each "hero" unit.', "0 bans"]),
        ('"scouts"', ["Reed Scouts: at most 1", "5 to 10 models"]),
        ('"kit"', ["Bows: at most 3.", "Kit: take at most 1 option"]),
        ('"staff"', ["Units in Lair: at most 2, unless the army has a unit with Staff.", "Free"]),
        ('"reeve"', ["Also in marsh."]),
    ],
)
def test_hover_gives_the_rule_as_a_sentence(editor, project, context, words):
    editor.open(file := project / "rules.json")
    shown = editor.ask("hover", file, at(file, context))["contents"]["value"]
    assert [word for word in words if word not in shown] == []


@pytest.mark.parametrize(
    ("code", "files"),
    [
        ('"scouts"', ["game.json"]),
        ('"reeve"', ["fen.json", "game.json"]),
        ('"bow"', ["game.json", "game.json"]),
        ('"kit"', ["game.json"]),
        ('"fen"', ["fen.json"]),
    ],
)
def test_definition_is_in_each_catalogue_of_the_rule(editor, project, code, files):
    editor.open(file := project / "rules.json")
    found = places(project, editor.ask("definition", file, at(file, code)))
    assert found == [f"{name} {code}" for name in files]


@pytest.mark.parametrize("name", ["game.json", "list.json"])
def test_references_reach_the_rules_for_that_catalogue(editor, project, name):
    editor.open(file := project / name)
    context = {"includeDeclaration": False}
    found = editor.ask("references", file, at(file, '"scouts"'), context=context)
    assert places(project, found) == ['list.json "scouts"', 'rules.json "scouts"']


@pytest.mark.parametrize(
    ("name", "code", "times"),
    [
        *[(name, '"scouts"', 1) for name in ("game.json", "list.json", "rules.json")],
        ("game.json", '"hero"', 1),
        ("game.json", '"lair"', 1),
        ("game.json", '"staff"', 1),
        ("game.json", '"marsh"', 3),
        ("rules.json", '"bow"', 1),
    ],
)
def test_rename_follows_into_the_rules(editor, check, project, name, code, times):
    editor.open(file := project / name)
    changed = renamed(editor, project, file, at(file, code), "fresh")
    assert changed["rules.json"].count('"fresh"') == times and "fen.json" not in changed
    assert code not in changed["game.json"]
    for path, content in changed.items():
        write(project / path, content)
    assert check().status == 0


@pytest.mark.parametrize(
    ("name", "code", "new_code", "reason"),
    [
        ("game.json", '"reeve"', "x", 'also for "fen", which has "reeve"'),
        ("rules.json", '"reeve"', "x", "a rename is for one catalogue"),
        ("game.json", '"bow"', "x", '"scouts" has "bow" too'),
        ("game.json", '"bog.wyrm-2"', "ghost", 'already used in "rules.json"'),
    ],
)
def test_rename_refuses_to_change_what_a_rule_means(editor, project, name, code, new_code, reason):
    write(project / "rules.json", text({"army_rules": [*RULES, {"units": ["ghost"], "max": 0}]}))
    editor.open(file := project / name)
    with pytest.raises(RequestFailed, match=reason):
        editor.ask("rename", file, at(file, code), newName=new_code)


def test_open_lists_follow_unsaved_edits_of_the_rules_and_the_catalogue(project):
    rules, fielded, catalogue = (project / f"{name}.json" for name in ("rules", "list", "game"))
    with Client(project) as server:
        assert server.open(fielded) == server.open(rules) == []
        server.replace(rules, '"max": 1', '"max": 0')
        server.expect(fielded, "constraint")
        assert server.request("muster/status", {"uri": fielded.as_uri()})["legal"] is False
        assert codes(server.replace(rules, '"hero"', '"herp"')) == ["stale-army-rule"]
        server.expect(fielded, "broken-army-rules")
        assert server.request("muster/status", {"uri": fielded.as_uri()})["checked"] is False
        server.open(catalogue)
        server.replace(catalogue, '"leader"', '"herp"')
        server.expect(rules)
        server.expect(fielded, "constraint")
        server.close(rules)
        server.expect(fielded)


@pytest.mark.parametrize("code", ['"scouts"', '"hero"', '"marsh"'])
def test_rename_refuses_to_change_the_rules_of_a_list_on_an_old_copy(editor, project, code):
    write(project / "archive/game.json", game(version="0.9"))
    write(project / "archive/old.json", army(catalogue_version="0.9"))
    editor.open(file := project / "game.json")
    with pytest.raises(RequestFailed, match=r'also judges "archive/old\.json"'):
        editor.ask("rename", file, at(file, code), newName="fresh")
    assert "rules.json" in renamed(editor, project, file, at(file, '"lair"'), "fresh")
