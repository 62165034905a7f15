"""Completion: what is offered, and the text that accepting it leaves."""

import json
import re
from itertools import product

import pytest

import muster
from tests.support import workloads
from tests.support.client import Client, apply, codes, covered
from tests.support.repository import write
from tests.support.samples import REEVE, army, army_with, cursor, edited, game, game_with, text


def expanded(snippet):
    """What an editor shows of a snippet before anything is typed."""
    parts = r"\\([$}\\])|\$\{\d+\|(\w+)[^}]*\}|\$\{\d+:?([^}]*)\}|\$\d+"
    return re.sub(parts, r"\1\2\3", snippet)


@pytest.fixture
def offer(editor, tmp_path):
    """The items at the cursor, by label and in order, with the text that each would leave."""

    def run(marked, name=None, client=editor, catalogue=None, **more):
        content, offset = cursor(marked)
        if "detachment_types" not in content:
            write(tmp_path / "game.json", catalogue or game())
        file = tmp_path / (name or "it.json")
        client.open(file, content)
        items = (client.ask("completion", file, offset, **more) or {"items": []})["items"]
        for item in items:
            edit = dict(item["textEdit"])
            typed = covered(content, edit["range"])
            for opener in '"{':
                assert typed.startswith(opener) == item["filterText"].startswith(opener)
            if item.get("insertTextFormat") == 2:
                line = content[: content.rfind("\n", 0, offset) + 1]
                margin = re.match(r"[ \t]*", content[len(line) :])[0]
                edit["newText"] = expanded(edit["newText"]).replace("\n", "\n" + margin)
            item["result"] = apply(content, [edit, *item.get("additionalTextEdits", [])])
        return {item["label"]: item for item in sorted(items, key=lambda item: item["sortText"])}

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


@pytest.mark.parametrize(("typed", "is_new"), [("ster", True), ("mons", False), ("hero", False)])
def test_a_category_that_begins_no_other_is_offered_as_it_is_typed(offer, typed, is_new):
    unit = f'{{"code": "eel", "name": "Eel", "categories": ["{typed}$0"]}}'
    first, *_ = offer(game_with("units", unit)).values()
    assert ((first["label"], first["detail"]) == (typed, "a new category")) == is_new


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
    ('"constraints": [', ["count", "count for one unit", "points-share"]),
]


def test_skeletons_load_with_or_without_snippets(offer, editor):
    with Client(capabilities={}) as plain:
        for client in editor, plain:
            for place, labels in PLACES:
                items = offer(edited(game(), place, place + "$0"), client=client)
                assert list(items)[: len(labels)] == labels
                for item in map(items.get, labels):
                    assert ("$" in item["textEdit"]["newText"]) == (client is editor)
                    assert muster.read_catalogue(item["result"]) != muster.read_catalogue(game())


@pytest.mark.parametrize("typed", ["{$0}", "{$0", "{$0 }", "{o$0}"])
def test_a_brace_in_an_array_offers_the_skeletons(offer, typed):
    for place, labels in PLACES:
        items = offer(edited(game(), place, place + typed))
        assert list(items)[: len(labels)] == labels, place
        plain = offer(edited(game(), place, place + "$0"))
        assert [items[label]["result"] for label in labels] == [
            plain[label]["result"] for label in labels
        ]
    assert offer(army_with(typed))["reeve"]["result"] == army_with(REEVE)


def test_skeletons_take_the_catalogues_categories_and_free_codes(offer, editor, tmp_path):
    content = text(game())
    for (place, labels), _ in product(PLACES[:-1], range(2)):
        content = offer(content.replace(place, place + "$0", 1))[labels[0]]["result"]
        shown = editor.set_text(tmp_path / "it.json", content)
        assert [fault["message"] for fault in shown if fault["severity"] == 1] == []
    newest = json.loads(content)["units"][0]
    assert (newest["code"], newest["categories"]) == ("new-unit-2", ["hero"])
    rule = json.loads(offer(game_with("constraints", "$0"))["count for one unit"]["result"])
    assert rule["constraints"][-1] == {"type": "count", "unit": "reeve", "max": 1}


@pytest.mark.parametrize(("indent", "newline"), [(2, "\n"), (4, "\r\n"), ("\t", "\n")])
def test_a_formatted_file_stays_formatted(offer, editor, indent, newline):
    def formatted(data):
        return json.dumps(data, indent=indent).replace("\n", newline)

    data = game()
    data["units"][2]["option_groups"] = []
    content = formatted(data)
    # After an opening bracket, before an object, after one, and after its comma.
    places = re.finditer(r'(?<=\[)(?=\s*[{\]])|(?<=\s)(?=\{\s+"(code|type|category)")', content)
    offsets = [found.start() for found in places if "[" in content[: found.start()]]
    offsets += [found.end() for found in re.finditer(r"\},?", content[:-1])]
    with Client(capabilities={}) as plain:
        for client, offset in product([editor, plain], offsets):
            items = offer(f"{content[:offset]}$0{content[offset:]}", client=client)
            assert items
            for item in items.values():
                assert item["result"] == formatted(json.loads(item["result"])), content[:offset]


HAND_WRITTEN = """{
  "code": "marsh", "name": "Marsh", "version": "1",
  "units": [
    { "code": "newt", "name": "Newt", "categories": ["hero"], "option_groups": [GROUPS] }
  ],
  "detachment_types": [
    {
      "code": "band",
      "name": "Band",
      "slots": [
        { "category": "troops" }SLOTS
      ]
    }TYPES
  ]
}"""


@pytest.mark.parametrize(
    ("place", "label", "added"),
    [
        ("SLOTS", "slot", ',\n        { "category": "hero", "min": 0 }'),
        (
            "TYPES",
            "detachment type",
            """,
    {
      "code": "new-detachment",
      "name": "New detachment",
      "slots": [
        { "category": "hero", "min": 0 }
      ]
    }""",
        ),
        (
            "GROUPS",
            "option group",
            """
      {
        "code": "new-group",
        "name": "New group",
        "min": 0,
        "max": 1,
        "options": [
          { "code": "new-option", "name": "New option", "points": 0 }
        ]
      }
    """,
        ),
    ],
)
def test_skeletons_are_laid_out_like_their_neighbours(offer, place, label, added):
    def with_(content):
        return re.sub("GROUPS|SLOTS|TYPES", "", HAND_WRITTEN.replace(place, content))

    assert offer(with_("$0"))[label]["result"] == with_(added)


def test_a_word_is_completed_between_its_quotes_unless_one_was_just_typed(offer):
    marked = edited(game(), '"category": "monster"', '"category": "$0"')
    assert offer(marked)["hero"]["textEdit"]["newText"] == "hero"
    after_quote = {"triggerKind": 2, "triggerCharacter": '"'}
    assert offer(marked, context=after_quote)["hero"]["textEdit"]["newText"] == '"hero"'


def test_a_key_with_a_few_values_offers_them(offer):
    item = offer(game_with("constraints", '{"type": "count", $0}'))["scope"]
    assert item["textEdit"]["newText"] == '"scope": "${1|army,detachment|}"'


@pytest.mark.parametrize(
    ("marked", "key", "value"),
    [
        (game_with("units", '{"min_models": 5, $0}'), "max_models", 5),
        (game_with("units", '{"code": "x", $0}'), "max_models", 1),
        (game_with("constraints", '{"type": "count", "min": 3, $0}'), "max", 3),
        (edited(game(), '"max_detachments": 2', '"min_detachments": 4, $0'), "max_detachments", 4),
        (army_with('{"unit": "scouts", $0}'), "models", 5),
    ],
    ids=range(5),
)
def test_a_completed_number_is_not_below_its_minimum(offer, marked, key, value):
    assert expanded(offer(marked)[key]["textEdit"]["newText"]) == f'"{key}": {value}'


def test_groups_and_options_that_the_catalogue_has_are_offered_whole(offer):
    data = game()
    weapon = data["units"][0]["option_groups"][0]
    weapon["name"] = 'Pay $1 or ${2:more}, \\ "now"'
    data["units"][2]["option_groups"] = ["@"]
    for indent in None, 2:
        items = offer(json.dumps(data, indent=indent).replace('"@"', "{$0}"))
        assert list(items) == ["option group", "weapon", "kit"]
        assert json.loads(items["weapon"]["result"])["units"][2]["option_groups"] == [weapon]
    assert items["kit"]["detail"] == "Kit · 1 option · as on 1 unit"

    # The scouts have a bow, and an option's code stands once in a unit.
    items = offer(edited(game(), '"per_model": true}', '"per_model": true}, $0'))
    assert list(items) == ["option", "staff"]
    assert '"per_model": true}, {"code": "staff", "name": "Staff"}]' in items["staff"]["result"]


def test_typing_brings_the_options_that_were_too_many_to_offer(offer):
    data = workloads.catalogue(600)
    data["units"][-1]["option_groups"][0]["options"].append({"code": "zither", "name": "Zither"})
    assert "zither" not in offer(edited(data, '"options": [', '"options": [$0'))
    assert "zither" in offer(edited(data, '"options": [', '"options": [{zi$0},'))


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


@pytest.mark.parametrize("indent", [None, 2])
def test_a_brace_between_an_objects_keys_offers_nothing(offer, indent):
    content = json.dumps(game(), indent=indent)
    before_keys = [found.start() for found in re.finditer(r'"\w+":', content)]
    after_values = [found.end() for found in re.finditer(r'": ("[^"]*"|\d+)', content)]
    for at in [*before_keys[::5], *after_values[::5]]:
        assert offer(f"{content[:at]}{{$0}}{content[at:]}") == {}


def test_a_colon_with_no_key_offers_nothing(offer):
    assert offer("{:$0" + text(game())[1:]) == {}


@pytest.mark.parametrize("indent", [None, 2])
def test_a_lone_brace_after_an_array_offers_nothing(offer, indent):
    content = json.dumps(game(), indent=indent)
    for found in re.finditer(r"\]", content):
        assert offer(f"{content[: found.end()]}{{$0{content[found.end() :]}") == {}
