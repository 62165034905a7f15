"""Army rules on the command line and in programs."""

import json

import pytest

from muster import InvalidArmyRules, read_army_rules, read_catalogue, read_list, sheet, validate
from tests.support.repository import write
from tests.support.samples import REEVE, army, army_with, game, text

NO_SCOUTS = {"units": ["scouts"], "max": 0}


def rules(*entries):
    return {"army_rules": list(entries)}


@pytest.fixture
def project(tmp_path):
    write(tmp_path / "muster.toml", 'army_rules = ["rules.json"]')
    write(tmp_path / "game.json", game())
    write(tmp_path / "a.json", text(army()))
    write(tmp_path / "rules.json", rules(NO_SCOUTS))
    return tmp_path


def marked(run, folder, name):
    """The token and the message of each of a file's diagnostics."""
    lines = (folder / name).read_text("utf-8").splitlines()
    return [
        (lines[found["line"] - 1][found["column"] - 1 : found["end_column"] - 1], found["message"])
        for found in run.files[name]["diagnostics"]
    ]


@pytest.mark.parametrize(
    ("rule", "token", "message"),
    [
        (
            {"name": "Scouts", "categories": ["troops"], "max": 1, "per_points": 1000},
            '"scouts"',
            "Scouts: at most 1 for each full 1,000 points, so 1 at 1,500; this army has 2.",
        ),
        (
            {"units": ["scouts"], "max": 1, "per": {"units": ["reeve", "bog.wyrm-2"]}},
            '"scouts"',
            "Reed Scouts: at most 1 for each unit of Fen Reeve or Bog Wyrm, so 1 here; "
            "this army has 2.",
        ),
        (
            {"groups": ["kit"], "count": "option-points", "scope": "unit", "max": 10},
            '"bow"',
            "Kit: at most 10 points in a unit; this unit (Reed Scouts) has 12 points.",
        ),
        (
            {"options": ["staff"], "scope": "unit", "max": 0, "unless": {"options": ["bow"]}},
            '"staff"',
            "Staff: none in a unit, unless it has Bows; this unit (Fen Reeve) has 1.",
        ),
        (
            {"name": "Rule of one", "each": True, "max": 1},
            '"scouts"',
            "Rule of one: at most 1 of each; this army has 2 of Reed Scouts.",
        ),
        (
            {"categories": ["monster"], "min": 1, "if": {"categories": ["hero"]}},
            '"detachments"',
            '"monster" units: at least 1, if the army has a "hero" unit; this army has none.',
        ),
    ],
)
def test_a_breach_is_a_sentence_on_what_goes_over(check, project, rule, token, message):
    scouts = (
        '{"unit": "scouts", "models": 5},\n{"unit": "scouts", "models": 6, "options": {"bow": 1}}'
    )
    write(project / "a.json", army_with(f"{REEVE}, {scouts}", points_limit=1500))
    write(project / "rules.json", rules(rule))
    run = check()
    assert (run.status, run.rules) == (1, {"a.json": ["constraint"]})
    assert marked(run, project, "a.json") == [(token, message)]
    is_on_second_scouts = token in ('"scouts"', '"bow"')
    assert run.files["a.json"]["diagnostics"][0]["line"] == 1 + is_on_second_scouts
    assert run.files["rules.json"]["kind"] == "rules"


@pytest.mark.parametrize(
    ("rule", "name", "token", "words"),
    [
        ({"units": ["scuots"], "max": 1}, "stale-army-rule", '"scuots"', 'mean "scouts"?'),
        ({"max": 1, "if": {"groups": ["kat"]}}, "stale-army-rule", '"kat"', 'mean "kit"?'),
        ({"max": 1, "per": {"options": ["axe"]}}, "stale-army-rule", '"axe"', "option"),
        ({"max": 1, "detachments": ["bands"]}, "stale-army-rule", '"bands"', "detachment type"),
        ({"max": 1, "catalogues": ["march"]}, "stale-army-rule", '"march"', 'mean "marsh"?'),
        (NO_SCOUTS | {"catalogues": ["fen"]}, "stale-army-rule", '"scouts"', "of this rule"),
        ({"units": ["scouts"]}, "bad-army-rule", "{", "no bound"),
        ({"min": 0}, "bad-army-rule", '"min"', "no bound"),
        ({"min": 2, "max": 1}, "bad-army-rule", '"max"', "below"),
        ({"max_percent": 5}, "bad-army-rule", '"max_percent"', '"count": "points"'),
        ({"max": 1, "per": {}, "per_points": 5}, "bad-army-rule", '"per"', "only one of"),
        ({"max": 1, "unless": {}}, "bad-army-rule", '"unless"', "must name"),
        ({"max": 1, "scope": "unit", "options": ["bow"]}, "bad-army-rule", '"scope"', "as 1"),
        ({"max": 0, "scope": "unit", "each": True}, "bad-army-rule", '"each"', "one unit"),
        ({"min": 1, "each": True}, "bad-army-rule", '"each"', 'needs "units"'),
        ({"maxx": 1}, "unknown-key", '"maxx"', 'mean "max"?'),
        (
            {"max": 1, "if": {"units": ["reeve"], "count": "units"}},
            "unknown-key",
            '"count"',
            "a condition",
        ),
        ({"max": 1, "count": "model"}, "bad-choice", '"model"', 'mean "models"?'),
        ({"max": 1, "units": []}, "item-count", "[", "empty"),
        ({"max": 1.0}, "wrong-type", "1.0", "Muster takes no fraction"),
    ],
)
def test_a_faulty_rule_is_marked_and_stops_its_lists(check, project, rule, name, token, words):
    other = game(code="fen", constraints=[])
    other["units"][1]["code"] = "rangers"
    write(project / "fen.json", other)
    write(project / "rules.json", rules(rule))
    run = check()
    assert run.rules == {"rules.json": [name], "a.json": ["broken-army-rules"]}
    [(found, message)] = marked(run, project, "rules.json")
    assert found == token and words in message
    alone = check("a.json")
    assert alone.status == 1 and message in alone.files["a.json"]["diagnostics"][0]["message"]


def test_a_rule_is_only_for_its_catalogues(check, project):
    write(project / "fen.json", game(code="fen"))
    write(project / "b.json", army(catalogue="fen"))
    write(project / "rules.json", rules(NO_SCOUTS | {"catalogues": ["fen"]}))
    assert check().rules == {"b.json": ["constraint"]}


def test_an_old_copy_keeps_no_code_alive(check, project):
    write(project / "archive/game.json", game(version="0.9"))
    write(project / "game.json", text(game()).replace('"scouts"', '"rangers"'))
    assert check("rules.json").rules == {"rules.json": ["stale-army-rule"]}


def test_a_code_that_a_catalogues_slip_may_hide_is_not_called_stale(check, project):
    write(project / "game.json", text(game()).replace('"scouts"', "5"))
    assert check("rules.json").status == 0


@pytest.mark.parametrize("content", ["", "{}", '{"army_rule": []}', text(game())])
def test_a_named_file_that_holds_no_rules_is_not_passed_over(check, project, content):
    write(project / "rules.json", content)
    for run in check(), check("game.json"):
        assert run.status == 2 and '"rules.json", which holds no army rules' in run.err


def test_a_missing_file_stops_the_check(check, project):
    (project / "rules.json").unlink()
    run = check()
    assert run.status == 2 and '"army_rules" has "rules.json"' in run.err
    assert check("--constraints", "game.json").status == 2


def test_rules_count_wherever_they_are_kept(check, project):
    write(project / ".club/rules.json", rules(NO_SCOUTS))
    write(project / "muster.toml", "exclude = ['.club']\narmy_rules = ['.club\\rules.json']")
    assert check().rules == {"a.json": ["constraint"]}


def test_rules_that_nothing_turns_on_are_pointed_out(check, project):
    (project / "muster.toml").unlink()
    assert check().rules == {"rules.json": ["unused-army-rules"]}


def test_the_number_of_rules_is_limited(check, project):
    write(project / "rules.json", rules(*[{"max": 9}] * 2000))
    assert check().status == 0
    for number in 2001, 50_000:
        write(project / "rules.json", text(rules(*[{"max": 9}] * number)))
        run = check()
        assert run.rules == {"rules.json": ["item-count"], "a.json": ["broken-army-rules"]}
        assert "at most 2,000" in run.out


@pytest.mark.parametrize(
    "arguments", [["--catalogue", "game"], ["--catalogue", "game/game.json"], ["game"]]
)
def test_an_entry_keeps_the_games_rules_and_then_the_events(check, tmp_path, arguments):
    write(tmp_path / "game/muster.toml", 'army_rules = ["rules.json"]')
    write(tmp_path / "game/game.json", game())
    write(tmp_path / "game/rules.json", rules(NO_SCOUTS | {"name": "Game"}))
    write(tmp_path / "event.json", rules(NO_SCOUTS | {"name": "Event"}))
    write(tmp_path / "entries/a.json", army())
    run = check("entries", *arguments, "--constraints", "event.json")
    found = run.files["entries/a.json"]["diagnostics"]
    assert [fault["message"].split(":")[0] for fault in found] == ["Game", "Event"]


def test_a_file_that_is_given_twice_counts_once(check, project):
    assert check("--constraints", "rules.json").rules == {"a.json": ["constraint"]}


def test_sheets_and_expectations_obey_them(muster, project):
    out = muster("show").out
    assert "Not legal\n- Reed Scouts: none; this army has 1.\n" in out
    assert "Remove Reed Scouts: 60 of 500 points" in out
    write(project / "muster.toml", 'army_rules = ["rules.json"]\n[expect."a.json"]\npoints = 132')
    assert muster("check").status == 1
    write(project / "rules.json", rules({"units": ["scuots"], "max": 0}))
    assert 'Can\'t be checked\n- Line 5 of "rules.json" has an error' in muster("show").out


@pytest.mark.parametrize("given", [[], ["--constraints", "rules.json"]])
def test_bump_and_diff_obey_them(muster, repository, project, given):
    if given:
        (project / "muster.toml").unlink()
    write(project / "rules.json", rules({"count": "points", "scope": "unit", "max": 75}))
    repository.commit()
    write(project / "game.json", text(game()).replace('"points": 50', '"points": 55'))
    assert "has 77 points" in muster("diff", *given).out
    muster("bump", *given)
    assert json.loads((project / "game.json").read_text())["version"] != "1.0"
    assert json.loads((project / "a.json").read_text())["catalogue_version"] == "1.0"


def test_the_audit_says_that_it_leaves_them_out(muster, project):
    assert "leaves out the army rules" in muster("audit").err
    (project / "muster.toml").unlink()
    assert "army rules" not in muster("audit").err


def test_programs_read_them_as_a_constraint():
    catalogue, fielded = read_catalogue(game()), read_list(army())
    constraint = read_army_rules(rules(NO_SCOUTS), [catalogue])
    [found] = validate(fielded, catalogue, [constraint])
    assert (found.rule, found.values) == ("constraint", {"count": 1, "max": 0})
    assert found.path == ("detachments", 0, "units", 1, "unit")
    assert "Remove Reed Scouts" in sheet(fielded, catalogue, [constraint])
    with pytest.raises(InvalidArmyRules) as raised:
        read_army_rules(text(rules({"max": -1}, {"max": 1, "if": {"units": ["x"]}})), [catalogue])
    assert [(problem.rule, problem.path) for problem in raised.value.problems] == [
        ("out-of-range", ("army_rules", 0, "max")),
        ("stale-army-rule", ("army_rules", 1, "if", "units", 0)),
    ]


@pytest.mark.parametrize(
    "content",
    [
        '{"army_rules": [{"units": ["scouts"], "max": 0}], "army_rules": []}',
        '{"army_rules": [{"units": ["scouts"], "max": 0, "units": ["bog.wyrm-2"]}]}',
    ],
)
def test_a_repeated_key_hides_no_rule(check, project, content):
    write(project / "rules.json", content)
    assert check().rules == {"rules.json": ["bad-army-rule"], "a.json": ["broken-army-rules"]}
    with pytest.raises(InvalidArmyRules, match="is repeated"):
        read_army_rules(content, [read_catalogue(game())])


def test_every_file_of_constraints_counts(check, project):
    write(project / "rules.json", rules())
    for name in "club", "event":
        write(project / f"{name}.json", rules(NO_SCOUTS | {"name": name}))
    run = check("a.json", "--constraints", "club.json", "--constraints", "event.json")
    found = run.files["a.json"]["diagnostics"]
    assert [fault["message"].split(":")[0] for fault in found] == ["club", "event"]


def test_rules_that_the_run_turns_on_are_not_called_unused(check, project):
    (project / "muster.toml").unlink()
    assert check("--constraints", "rules.json").rules == {"a.json": ["constraint"]}


def test_a_catalogue_alone_reports_the_rules_that_it_made_stale(check, project):
    write(project / "game.json", text(game()).replace('"scouts"', '"rangers"'))
    assert check("game.json").rules == {"rules.json": ["stale-army-rule"]}


def test_a_published_copy_is_not_called_archived(muster, project):
    muster("release")
    run = muster("check", "a.json", "--catalogue", ".")
    assert "Left out 1 published copy.\n" in run.err
