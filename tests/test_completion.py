"""Completion: what is offered, and the text that accepting it leaves."""

import json
import re

import pytest

import muster
from tests.client import Client, apply, codes, covered
from tests.repository import write
from tests.samples import REEVE, army, army_with, cursor, edited, game, game_with, text


@pytest.fixture
def offer(editor, tmp_path):
    """The items at the cursor, by label and in order, with the text that each would leave."""

    def run(marked, name=None, client=editor, catalogue=None):
        content, offset = cursor(marked)
        if "detachment_types" not in content:
            write(tmp_path / "game.json", catalogue or game())
        file = tmp_path / (name or "it.json")
        client.open(file, content)
        items = (client.ask("completion", file, offset) or {"items": []})["items"]
        for item in items:
            edit = dict(item["textEdit"])
            typed = covered(content, edit["range"])
            assert typed.startswith('"') == item["filterText"].startswith('"')
            if item.get("insertTextFormat") == 2:
                edit["newText"] = re.sub(r"\$\{\d+:?([^}]*)\}|\$\d+", r"\1", edit["newText"])
            item["result"] = apply(content, [edit, *item.get("additionalTextEdits", [])])
        return {item["label"]: item for item in sorted(items, key=lambda one: one["sortText"])}

    return run


@pytest.mark.parametrize(
    "typed",
    ['"$0"', '"bog.w$0"', '"bog$0.wyrm-9"', '"bog.wyrm-$0', '"$0', "$0", "bog.w$0", '$0"x"'],
)
@pytest.mark.parametrize("rest", [', "max": 1}', ',\n "max": 1}', "}", '\n "max": 1}'])
def test_a_code_leaves_correct_json_however_it_was_begun(offer, typed, rest):
    marked = game_with("constraints", f'{{"type": "count", "min": 1, "unit": {typed}{rest}')
    rule = json.loads(offer(marked)["bog.wyrm-2"]["result"])["constraints"][-1]
    assert (rule["unit"], rule["min"]) == ("bog.wyrm-2", 1)


def test_units_show_their_facts_and_match_by_name(offer, editor):
    item = offer(army_with('{"unit": "$0"}'))["scouts"]
    assert item["detail"] == "Reed Scouts · 50 pts · troops"
    assert "Reed Scouts" in item["filterText"]
    assert "documentation" not in item
    assert (
        "50 to 120 points"
        in editor.request("completionItem/resolve", item)["documentation"]["value"]
    )


def test_the_units_that_a_detachment_allows_come_first(offer):
    assert list(offer(army_with("$0").replace("band", "lair"))) == ["bog.wyrm-2", "reeve", "scouts"]


@pytest.mark.parametrize("marked", ['{"unit": "$0"}', "$0", '"$0"', "re$0"])
def test_a_new_selection_starts_legal(offer, marked):
    result = offer(army_with(marked))["reeve"]["result"]
    assert result == army_with(REEVE)
    result = offer(army_with(f"{REEVE}, {marked}"))["scouts"]["result"]
    assert result == army_with(f'{REEVE}, {{"unit": "scouts", "models": 5}}')
    assert muster.validate(muster.read_list(result), muster.read_catalogue(game())) == []


def test_an_existing_selection_keeps_its_other_keys(offer):
    result = offer(army_with('{"unit": "x$0", "models": 7}'))["scouts"]["result"]
    assert result == army_with('{"unit": "scouts", "models": 7}')


@pytest.mark.parametrize("marked", [f"{REEVE}$0", f"{REEVE}\n$0", f"$0{REEVE}", f"$0\n{REEVE}"])
def test_missing_commas_are_added(offer, marked):
    result = json.loads(offer(army_with(marked))["scouts"]["result"])
    assert len(result["detachments"][0]["units"]) == 2


def test_options_are_those_of_the_unit(offer):
    items = offer(army_with('{"unit": "reeve", "options": {"$0"}}'))
    assert {label: item["detail"] for label, item in items.items()} == {
        "bow": "Weapon: Bow · 5 pts",
        "staff": "Weapon: Staff · free",
    }
    assert items["staff"]["result"] == army_with(REEVE)
    assert list(offer(army_with('{"options": {"bow": 1, $0}, "unit": "reeve"}'))) == ["staff"]


@pytest.mark.parametrize(
    ("marked", "labels"),
    [
        (edited(army(), '"band"', '"$0"'), ["band", "lair"]),
        (edited(army(), '"marsh"', '"$0"'), ["marsh"]),
        (edited(army(), '"1.0"', "$0"), ["1.0"]),
        (army_with('{"unit": "reeve", $0}'), ["models", "options"]),
        (edited(game(), "true", "$0"), ["true", "false"]),
        (edited(game(), '"leader"', '"tr$0"'), ["monster", "troops"]),
        (
            edited(game(), '"category": "monster"', '"category": "$0"'),
            ["hero", "leader", "monster", "troops"],
        ),
        (game_with("constraints", '{"type": "$0"}'), ["count", "points-share"]),
        (game_with("constraints", '{"type": "count", "scope": $0}'), ["army", "detachment"]),
        (
            game_with("constraints", '{"type": "points-share", "unit": "x", $0}'),
            ["min_percent", "max_percent"],
        ),
        (game_with("detachment_types", '{"max": 1, $0}'), ["code", "name", "slots"]),
        (game_with("detachment_types", '{"code": "x"$0}'), []),
        (game_with("units", '{"name": "$0"}'), []),
        (game_with("units", '{"name": "x", // $0\n}'), []),
    ],
    ids=range(14),
)
def test_what_is_offered(offer, marked, labels):
    assert list(offer(marked)) == labels


def test_categories_say_how_many_units_have_them(offer):
    assert offer(game_with("constraints", '{"category": "$0"}'))["troops"]["detail"] == "1 unit"


@pytest.mark.parametrize(
    ("members", "result"),
    [
        ('"code": "x", "po$0"', '"code": "x", "points": 0'),
        ('"po$0, "code": "x"', '"points": 0, "code": "x"'),
        ('"po$0"code": "x"', '"points": 0, "code": "x"'),
        ('"code": "x", "pio$0nts": 5', '"code": "x", "points": 5'),
        ('"code": "x",\n  po$0\n  "name": "X"', '"code": "x",\n  "points": 0,\n  "name": "X"'),
    ],
)
def test_a_key_comes_with_a_value_unless_it_has_one(offer, members, result):
    item = offer(game_with("units", f"{{{members}}}"))["points"]
    assert item["result"] == game_with("units", f"{{{result}}}")
    assert "0 to 100,000" in item["documentation"]["value"]


PLACES = [
    ('"units": [', ["unit"]),
    ('"option_groups": [', ["option group"]),
    ('"options": [', ["option"]),
    ('"detachment_types": [', ["detachment type"]),
    ('"slots": [{"category": "monster"}', ["slot"]),
    ('"constraints": [', ["count", "points-share"]),
]


def test_skeletons_load_with_or_without_snippets(offer, editor):
    with Client(capabilities={}) as plain:
        for client in editor, plain:
            for place, labels in PLACES:
                items = offer(edited(game(), place, place + "$0"), client=client)
                assert list(items) == labels
                for item in items.values():
                    assert ("$" in item["textEdit"]["newText"]) == (client is editor)
                    assert muster.read_catalogue(item["result"]) != muster.read_catalogue(game())


def test_an_empty_file(offer, editor, tmp_path):
    result = offer("$0", "new.catalogue.json")["catalogue"]["result"]
    assert editor.set_text(tmp_path / "new.catalogue.json", result) == []
    result = offer("$0\n", "new.list.json")["marsh"]["result"]
    assert codes(editor.set_text(tmp_path / "new.list.json", result)) == ["slot"]


def test_completion_works_while_the_catalogue_is_half_typed(offer):
    broken = text(game()).replace('"Reed Scouts"', '"Reed Sc')
    assert list(offer(army_with('{"unit": "$0'), catalogue=broken)) == [
        "reeve",
        "scouts",
        "bog.wyrm-2",
    ]
