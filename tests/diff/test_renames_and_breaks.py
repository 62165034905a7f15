"""What `muster diff` calls a rename, and what it says can break lists."""

import copy

import pytest

import muster
from muster.diff.changes import Comparison, summary
from tests.support.samples import army, game, text


def changes(old, new):
    return Comparison(muster.read_catalogue(old)).changes(muster.read_catalogue(new))


def changed(data, path, **keys):
    """Return a copy of the game, with some keys set in the object at a path."""
    target = data = copy.deepcopy(data)
    for step in path:
        target = target[step]
    target |= keys
    return data


SCOUTS, WYRM, BAND = ("units", 1), ("units", 2), ("detachment_types", 0)
WEAPON = ("units", 0, "option_groups", 0)
STAFF = (*WEAPON, "options", 1)


@pytest.mark.parametrize(
    ("path", "keys", "is_rename"),
    [
        (WYRM, {"name": "Marsh Troll"}, False),
        (WYRM, {"name": "Bog Wyrm", "points": 5, "categories": ["hero"]}, True),
        (WYRM, {"name": "BOG-WYRM", "points": 5}, True),
        (WYRM, {"name": "Bog Wyrms", "points": 5, "max_models": 3}, True),
        (WYRM, {"name": "Bog Worm", "points": 5}, True),
        (WYRM, {"name": "Fog Wyrm"}, False),
        (WYRM, {"name": "Big Wyrm"}, False),
        (WYRM, {"name": "Bog Dyrm"}, False),
        (WYRM, {"name": "Elder Bog Wyrm", "points": 130}, True),
        (WYRM, {"name": "Bog Wyrm Riders", "categories": ["troops"]}, False),
        (SCOUTS, {"name": "Rangers", "points": 55}, True),
        (SCOUTS, {"name": "Rangers", "option_groups": []}, False),
        (BAND, {"name": "Raiding Party"}, False),
        (BAND, {"name": "Warriors' Band"}, True),
        (STAFF, {"name": "Club"}, False),
        (STAFF, {"name": "Iron Staff"}, False),
        (STAFF, {"name": "Staffs", "points": 1}, True),
        (WEAPON, {"name": "Arms", "max": 2}, True),
    ],
)
def test_a_new_code_is_a_rename_only_on_evidence(path, keys, is_rename):
    old = game(constraints=[])
    actions = {change.action for change in changes(old, changed(old, path, code="new", **keys))}
    assert ("renamed" in actions, {"added", "removed"} <= actions) == (is_rename, not is_rename)


def test_contents_that_another_unit_shares_are_no_evidence():
    old = game()
    old["units"].append(old["units"][1] | {"code": "poachers", "name": "Poachers"})
    found = changes(old, changed(old, SCOUTS, code="rangers", name="Rangers"))
    assert [change.action for change in found] == ["added", "removed"]


def test_another_step_is_no_rename():
    old = changed(game(), SCOUTS, name="Reed Scouts (10)")
    new = changed(old, SCOUTS, code="scouts-20", name="Reed Scouts (20)", max_models=20)
    assert [(change.action, change.key) for change in changes(old, new)] == [("changed", "sizes")]


def test_units_that_share_a_name_are_told_apart_by_the_rest():
    old = changed(game(constraints=[]), WYRM, name="Reed Scouts")
    new = changed(changed(old, SCOUTS, code="a"), WYRM, code="b")
    new["units"].reverse()
    assert {(change.old, change.new) for change in changes(old, new)} == {
        ("scouts", "a"),
        ("bog.wyrm-2", "b"),
    }


def test_a_rule_that_follows_its_unit_to_a_new_code_has_not_changed():
    new = changed(changed(game(), WYRM, code="wyrm"), ("constraints", 0), unit="wyrm")
    assert [change.key for change in changes(game(), new)] == ["code"]


def test_a_renamed_category_is_one_change_that_breaks_nothing():
    new = changed(game(), ("units", 0), categories=["lord", "leader"])
    new["detachment_types"][0]["slots"][0]["category"] = new["constraints"][1]["category"] = "lord"
    [change] = changes(game(), new)
    assert (change.subject, change.old, change.new) == ("category", "hero", "lord")
    assert not change.breaking


def with_rule(**rule):
    return {"constraints": [*game()["constraints"], {"type": "count"} | rule]}


def with_slot(**slot):
    return {"slots": [*game()["detachment_types"][0]["slots"], slot]}


@pytest.mark.parametrize(
    ("path", "keys", "breaks"),
    [
        (SCOUTS, {"categories": ["troops", "swimmer"]}, False),
        (SCOUTS, {"categories": ["swimmer", "troops"]}, False),
        (SCOUTS, {"categories": ["troops", "hero"]}, True),
        (SCOUTS, {"categories": ["swimmer"]}, True),
        (("units", 0), {"categories": ["leader", "hero"]}, False),
        (("units", 0), {"categories": ["hero"]}, False),
        (("units", 0), {"categories": ["troops", "hero"]}, True),
        ((), with_rule(category="swimmer", max=1), False),
        ((), with_rule(category="swimmer", min=1), True),
        ((), with_rule(category="troops", max=1), True),
        (BAND, with_slot(category="swimmer", max=1), False),
        (BAND, with_slot(category="leader", max=1), False),
        (BAND, with_slot(category="swimmer", min=1), True),
        (BAND, {"slots": game()["detachment_types"][0]["slots"][::-1]}, False),
        (BAND, {"slots": game()["detachment_types"][0]["slots"][:1]}, True),
        (("detachment_types", 1), {"max": 2}, False),
        (("detachment_types", 1), {"max": 1}, True),
        (("constraints", 0), {"scope": "detachment"}, False),
        (WYRM, {"points_per_model": 10}, False),
        (SCOUTS, {"points_per_model": 11}, True),
        (STAFF, {"per_model": True}, False),
    ],
)
def test_can_break_lists_only_where_it_is_true(path, keys, breaks):
    found = changes(game(), changed(game(), path, **keys))
    assert found and any(change.breaking for change in found) == breaks


def test_a_limit_on_a_new_unit_breaks_no_list():
    new = game(**with_rule(unit="troll", max=1))
    new["units"].append({"code": "troll", "name": "Troll", "categories": ["monster"]})
    assert [change.breaking for change in changes(game(), new)] == [False, False]


def test_removing_what_no_list_could_use_breaks_none():
    old = changed(game(), BAND, **with_slot(category="swimmer"))
    old["units"].append({"code": "troll", "name": "Troll", "categories": ["slotless"]})
    assert [change.breaking for change in changes(old, game())] == [False, False]


@pytest.mark.parametrize("least", [0, 1])
def test_a_new_group_breaks_lists_if_it_demands_a_choice(least):
    group = {"code": "lair", "name": "Lair", "min": least, "options": [{"code": "a", "name": "A"}]}
    found = changes(game(), changed(game(), WYRM, option_groups=[group]))
    assert [change.subject for change in found if change.breaking] == ["group"] * least


def ruled(rule, *categories):
    """The game with one rule, and more categories for its scouts."""
    return changed(game(constraints=[rule]), SCOUTS, categories=["troops", *categories])


@pytest.mark.parametrize(
    ("rule", "on_gaining", "on_losing"),
    [
        ({"type": "count", "min": 1}, False, True),
        ({"type": "count", "max": 1}, True, False),
        ({"type": "points-share", "min_percent": 10}, False, True),
        ({"type": "points-share", "max_percent": 99}, True, False),
    ],
)
def test_gaining_or_losing_a_category_that_a_rule_bounds(rule, on_gaining, on_losing):
    rule = rule | {"category": "sworn"}
    [gain] = changes(ruled(rule), ruled(rule, "sworn"))
    [loss] = changes(ruled(rule, "sworn"), ruled(rule))
    assert (gain.breaking, loss.breaking) == (on_gaining, on_losing)


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ({"max": 1}, {"max": 2}, False),
        ({"min": 2}, {"min": 1}, False),
        ({"max": 1, "scope": "detachment"}, {"max": 1}, True),
        ({"min": 1}, {"min": 1, "scope": "detachment"}, True),
        ({"min": 1, "scope": "detachment"}, {"min": 1}, False),
    ],
)
def test_a_count_that_changes_its_bounds_or_scope(old, new, breaks):
    count = {"type": "count", "unit": "scouts"}
    [change] = changes(ruled(count | old), ruled(count | new))
    assert change.breaking == breaks


@pytest.mark.parametrize(("group_most", "breaks"), [(1, False), (2, True)])
def test_a_lower_limit_on_an_option_breaks_only_if_its_group_allowed_more(group_most, breaks):
    new = changed(game(), WEAPON, max=group_most)
    [change] = changes(changed(new, STAFF, max=3), new)
    assert change.breaking == breaks


def test_the_summary_calls_a_unit_repriced_whatever_else_changed():
    new = changed(game(), SCOUTS, points=55, max_models=12)
    new["detachment_types"] += [new["detachment_types"][1] | {"code": c, "name": c} for c in "ab"]
    assert summary(changes(game(), new)) == "1 unit repriced, 2 detachment types added"


@pytest.mark.parametrize("version", ["1.0", "1.1"])
@pytest.mark.parametrize("rule", [{"units": ["scouts"], "max": 0}, {"units": ["scouts"], "min": 1}])
def test_a_code_renamed_in_lists_and_rules_too_changes_no_verdict(
    repository, muster, rule, version
):
    repository.write("muster.toml", 'army_rules = ["rules.json"]')
    repository.commit(game=game(), a=army(), rules={"army_rules": [rule]})
    for file in repository.folder.glob("*.json"):
        renamed = file.read_text().replace('"scouts"', '"rangers"')
        file.write_text(renamed.replace('"1.0"', f'"{version}"'))
    assert '(a.json) is affected: "scouts" is now "rangers".' in muster("diff").out


@pytest.mark.parametrize("selected", ["scouts", "rangers"])
@pytest.mark.parametrize("part", [{"units": ["rangers"]}, {}])
def test_a_recoded_list_is_told_of_the_army_rule_that_it_breaks_now(
    repository, muster, part, selected
):
    rule = part | {"count": "points", "min": 1, "max": 140}
    repository.write("muster.toml", 'army_rules = ["rules.json"]')
    repository.commit(game=game(), a=army(), rules={"army_rules": [rule]})
    repository.write("game.json", changed(game(), SCOUTS, code="rangers", points=150))
    repository.write("a.json", text(army()).replace('"scouts"', f'"{selected}"'))
    assert "(a.json) becomes illegal" in muster("diff").out


@pytest.mark.parametrize("key", ["categories", "groups", "options"])
def test_a_code_that_only_the_rules_follow_changes_no_verdict(repository, muster, key):
    def write_with(code):
        codes = {"categories": "fast", "groups": "gear", "options": "horn", key: code}
        option = {"code": codes["options"], "name": "Horn"}
        group = {"code": codes["groups"], "name": "Gear", "options": [option]}
        new = game()
        for unit in (unit for unit in new["units"] if unit["code"] == "scouts"):
            unit["categories"].append(codes["categories"])
            unit["option_groups"] = [*unit.get("option_groups", ()), group]
        listed = army()
        for selection in listed["detachments"][0]["units"]:
            if selection["unit"] == "scouts":
                selection["options"] = selection.get("options", {}) | {codes["options"]: 1}
        return {"game": new, "a": listed, "rules": {"army_rules": [{key: [code], "min": 1}]}}

    repository.write("muster.toml", 'army_rules = ["rules.json"]')
    repository.commit(**write_with("old"))
    for name, content in write_with("new").items():
        repository.write(f"{name}.json", content)
    notes = muster("diff").out
    assert "renamed" in notes and "becomes" not in notes
