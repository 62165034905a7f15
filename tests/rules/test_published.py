"""Hints and fixes that compare a catalogue with what was published."""

import json
from copy import deepcopy

import pytest

from muster.check import Checker
from muster.fixes import fixes_for
from muster.project.config import Config
from muster.project.linking import Linker
from muster.project.project import Project
from muster.project.source import Buffer
from muster.reading.patching import text_edits
from muster.syntax.text import apply_edits
from tests.support.client import Client, apply, edits_by_uri
from tests.support.samples import edited, game, text


def fixed(content, published):
    """Return each diagnostic's rule, with the catalogues that its fixes leave."""

    class Publishing(Checker):
        def earlier(self, catalogue):
            return earlier

    earlier = published and Buffer("old.json", text(published)).reading.model
    checker = Publishing(Linker(Project("/", Config())))
    source = Buffer("game.catalogue.json", content)
    report = checker.diagnose(source)
    return {
        fault.rule.name: [
            json.loads(apply_edits(content, text_edits(source.reading, fix.edits, fault)))
            for fix in fixes_for(checker, source, report, fault)
        ]
        for fault in report.diagnostics
    }


def items_at(data, path):
    for step in path:
        data = data[step]
    return data


@pytest.mark.parametrize("above", [True, False], ids=["above", "below"])
@pytest.mark.parametrize(
    ("path", "changes"),
    [
        (("units",), {"name": "Veteran Fen Reeve"}),
        (("units",), {"name": "Reeve"}),
        (("units",), {"points": 65}),
        (("units", 0, "option_groups", 0, "options"), {"name": "Long bow"}),
        (("units", 0, "option_groups", 0, "options"), {"points": 6}),
        (("detachment_types",), {"name": "War band"}),
        (("detachment_types",), {"max": 2}),
    ],
)
def test_the_published_record_keeps_its_code_when_a_copy_is_pasted(path, changes, above):
    data = game()
    items = items_at(data, path)
    original = deepcopy(items[0])
    items.insert(0 if above else 1, original | changes)
    [after] = fixed(text(data), game())["duplicate-code"]
    assert items_at(after, path)[above] == original
    assert len({item["code"] for item in items_at(after, path)}) == len(items)


def test_with_nothing_published_the_code_stays_with_the_name_that_it_suits():
    data = game()
    data["units"].insert(0, data["units"][1] | {"name": "Veteran Reed Scouts"})
    first, _ = fixed(text(data), None)["duplicate-code"]
    assert [unit["code"] for unit in first["units"][:3]] == [
        "veteran-reed-scouts",
        "reeve",
        "scouts",
    ]


def test_a_copy_does_not_take_the_code_of_a_unit_that_was_removed():
    data = game(constraints=[])
    data["units"][2] = data["units"][0] | {"name": "Wyrm"}
    published = json.loads(edited(game(constraints=[]), "bog.wyrm-2", "wyrm"))
    [after] = fixed(text(data), published)["duplicate-code"]
    assert after["units"][2]["code"] == "reeve-2"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"points": 120', '"points": 12'),
        ('"points": 120', '"points": 40'),
        ('"points": 120', '"points": 360'),
        (', "points": 120', ""),
        ('"points": 5}', '"points": 20}'),
        ('"points": 50', '"points": 500'),
        ('"points_per_model": 10', '"points_per_model": 30'),
    ],
)
def test_a_price_jump_has_the_published_price_as_its_fix(old, new):
    assert fixed(edited(game(), old, new), game()) == {"price-jump": [game()]}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"points": 120', '"points": 41'),
        ('"points": 120', '"points": 359'),
        ('"points": 5}', '"points": 19}'),
        ('"name": "Staff"', '"name": "Staff", "points": 30'),
        ('"points": 2, "per_model": true', '"points": 20'),
        ('"points": 120', '"points": 360, "min_models": 3'),
        ('"points": 50, "min_models": 5', '"points": 80, "min_models": 8'),
    ],
)
def test_a_price_that_has_a_reason_is_left_alone(old, new):
    assert fixed(edited(game(), old, new), game()) == {}


def scouts_at(points, each):
    data = game()
    data["units"][1] |= {"points": points, "points_per_model": each}
    return data


@pytest.mark.parametrize(
    ("now", "fixes"),
    [((55, 10), [(55, 11)]), ((50, 9), [(45, 9)]), ((59, 10), [(59, 12)]), ((51, 10), [])],
)
def test_a_model_price_that_was_left_behind(now, fixes):
    assert fixed(text(scouts_at(*now)), game()) == {
        "model-price-left-behind": [scouts_at(*prices) for prices in fixes]
    }


@pytest.mark.parametrize(("published", "now"), [((50, 10), (55, 12)), ((60, 10), (65, 10))])
def test_prices_that_both_moved_or_never_agreed_are_left_alone(published, now):
    assert fixed(text(scouts_at(*now)), scouts_at(*published)) == {}


def test_a_slip_is_hinted_at_until_it_is_published(repository, check):
    repository.commit(game=game())
    repository.write("game.json", scouts_at(500, 10) | {"version": "1.1"})
    assert check().rules == {"game.json": ["price-jump"]}
    repository.commit()
    assert check().rules == {}


@pytest.mark.parametrize("edited_unit", [2, 3])
def test_the_first_fix_for_namesakes_repeats_the_edit(edited_unit):
    published = game()
    published["units"].append(published["units"][2] | {"code": "other-wyrm"})
    data = deepcopy(published)
    data["units"][edited_unit]["points"] = 130
    repeated, reverted = fixed(text(data), published)["copies-differ"]
    assert [unit["points"] for unit in repeated["units"][2:]] == [130, 130]
    assert reverted == published


@pytest.mark.parametrize("changes", [{"name": "Veteran Scouts"}, {"points": 60}])
def test_the_editor_knows_the_committed_unit_from_a_copy_above_it(repository, changes):
    repository.commit(game=game())
    data = game()
    data["units"].insert(1, data["units"][1] | changes)
    file = repository.write("game.json", text(data))
    with Client(repository.folder) as server:
        server.open(file)
        [found] = server.expect(file, "duplicate-code")
        context = {"diagnostics": [found], "only": ["quickfix"]}
        first, *_ = server.ask("codeAction", file, range=found["range"], context=context)
    after = apply(text(data), edits_by_uri(first["edit"])[file.as_uri()])
    assert json.loads(after)["units"][2] == game()["units"][1]


@pytest.mark.parametrize("above", [True, False], ids=["above", "below"])
def test_the_published_options_keep_their_codes_when_their_group_is_pasted(above):
    data = game()
    groups = data["units"][1]["option_groups"]
    original = deepcopy(groups[0])
    groups.insert(0 if above else 1, original | {"code": "spare-kit", "name": "Spare kit"})
    [after] = fixed(text(data), game())["duplicate-code"]
    assert after["units"][1]["option_groups"][above] == original


def test_a_slip_in_a_price_is_still_hinted_once_it_is_committed_on_main(repository, check):
    data = game()
    repository.commit(game=data)
    data["units"][2]["points"] = 12
    repository.commit(game=data)
    assert check().rules == {"game.json": ["version-not-bumped", "price-jump"]}


def test_an_option_pasted_into_an_earlier_group_gets_the_new_code():
    published = game()
    groups = published["units"][0]["option_groups"]
    groups.insert(0, {"code": "spare", "name": "Spare", "options": [{"code": "a", "name": "A"}]})
    data = deepcopy(published)
    data["units"][0]["option_groups"][0]["options"].append(groups[1]["options"][0])
    [after] = fixed(text(data), published)["duplicate-code"]
    assert after["units"][0]["option_groups"][1] == groups[1]
