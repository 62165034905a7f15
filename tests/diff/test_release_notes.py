"""`muster diff` as release notes for players."""

import copy

import pytest

from tests.support.repository import write
from tests.support.samples import game, repriced


@pytest.fixture
def notes(tmp_path, muster):
    """Return the lines about some catalogues, given each as it was and as it is."""

    def run(*pairs, arguments=()):
        for old, new in pairs:
            write(tmp_path / f".old/{old['code']}.json", old)
            write(tmp_path / f"{new['code']}.json", new | {"version": "1.1"})
        lines = muster("diff", "--base", ".old", *arguments).out.splitlines()
        return [line.strip() for line in lines if line]

    return run


def with_wardens():
    data = game()
    kit = {"code": "kit", "name": "Kit", "options": [{"code": "horn", "name": "Horn", "points": 5}]}
    for least, most in (5, 5), (6, 10):
        step = {"code": f"wardens-{most}", "name": f"Wardens ({most})", "points": 10 * most}
        step |= {"min_models": least, "max_models": most, "categories": ["troops"]}
        data["units"].append(step | {"option_groups": [copy.deepcopy(kit)]})
    return data


def test_an_armys_prices_are_one_table(notes):
    new = repriced(45)
    new["units"][1]["points_per_model"] = 9
    new["units"][0]["option_groups"][0]["options"][0]["points"] = 8
    assert notes((game(), new), arguments=["--format", "markdown"]) == [
        "## Marsh War 1.0 → 1.1",
        "marsh.json: 1 unit repriced, 1 option repriced since .old.",
        "| Points | Was | Now | Change | Where |",
        "| --- | --- | --- | --- | --- |",
        r"| Reed Scouts | 50 | 45 | \-5 |  |",
        r"| Reed Scouts, each extra model | 10 | 9 | \-1 |  |",
        r"| Bow | 5 | 8 | \+3 | on Fen Reeve |",
    ]


def test_a_unit_that_two_armies_have_is_priced_under_both(notes):
    pairs = [(game(code=code, name=code), repriced(45, code=code, name=code)) for code in "ab"]
    assert notes(*pairs).count("- Reed Scouts 50 → 45") == 2


def test_a_rule_that_went_with_its_unit_is_not_told(notes):
    new = game()
    del new["units"][2], new["constraints"][0]
    assert notes((game(), new))[2:] == ["- Unit removed: Bog Wyrm (can break lists)"]


def test_reorderings_and_letter_case_are_one_closing_line(notes):
    new = game()
    new["units"][0] |= {"name": "FEN REEVE", "categories": ["leader", "hero"]}
    new["units"][0]["option_groups"][0]["options"].reverse()
    new["units"][1]["name"] = "Reed scouts"
    new["units"].reverse()
    assert notes((game(), new)) == [
        "Changes",
        "- Marsh War 1.0 → 1.1 (marsh.json): only order or letter case changed since .old.",
        "Not listed: 2 changes of letter case and 3 reorderings.",
    ]


def test_a_reordering_that_moves_a_unit_to_another_slot_is_told(notes):
    old, new = game(), game()
    old["units"][1]["categories"], new["units"][1]["categories"] = (
        ["troops", "hero"],
        ["hero", "troops"],
    )
    told = "- Reed Scouts: categories troops, hero → hero, troops (can break lists)"
    assert notes((old, new))[2:] == [told]


def test_steps_are_named_as_players_know_them(notes):
    new = with_wardens()
    new["units"][4]["points"] = 90
    for step in new["units"][3:]:
        step["categories"].append("sworn")
        step["option_groups"][0]["options"] += [
            {"code": "drum", "name": "Drum"},
            {"code": "flag", "name": "Flag", "points": 10},
        ]
    del new["units"][3]["option_groups"][0]["options"][0]
    assert notes((with_wardens(), new))[2:] == [
        "- Wardens, 6–10 models: 100 → 90",
        "- Wardens: categories gain sworn",
        "- New options: Drum (0 pts) and Flag (10 pts), on Wardens",
        "- Option removed: Horn, on Wardens, 5 models (can break lists)",
    ]


def test_a_unit_in_steps_comes_goes_and_is_renamed_in_one_line(notes):
    assert notes((game(), with_wardens()))[2:] == [
        "- New units: Wardens, 5 models (50 pts); Wardens, 6–10 models (100 pts)"
    ]
    assert notes((with_wardens(), game()))[2:] == ["- Unit removed: Wardens (can break lists)"]
    new = with_wardens()
    for step in new["units"][3:]:
        step |= {key: step[key].replace("ardens", "atch") for key in ("code", "name")}
    assert notes((with_wardens(), new))[2:] == ["- Wardens renamed to Watch (can break lists)"]


def test_output_writes_the_report_but_never_over_a_catalogue(notes, tmp_path, muster):
    notes((game(), repriced(45)))
    printed = muster("diff", "--base", ".old").out
    assert muster("diff", "--base", ".old", "--output", "notes.txt") == (0, "", "")
    assert (tmp_path / "notes.txt").read_text("utf-8") == printed
    before = (tmp_path / "marsh.json").read_bytes()
    for name in "marsh.json", "notes.pdf":
        assert muster("diff", "--base", ".old", "--format", "json", "--output", name).status == 2
    assert (tmp_path / "marsh.json").read_bytes() == before


def test_an_option_that_many_units_have_is_one_repricing(notes):
    new = with_wardens()
    for step in new["units"][3:]:
        step["option_groups"][0]["options"][0]["points"] = 4
    assert notes((with_wardens(), new))[1].endswith("1 option repriced since .old.")


def test_limits_and_sizes_in_words(notes):
    new = game()
    new["units"][1]["max_models"] = 12
    new["units"][2]["option_groups"] = [
        {"code": "lair", "name": "Lair", "options": [{"code": "pool", "name": "Pool"}]}
    ]
    del new["detachment_types"][0]["max"]
    assert notes((game(), new))[2:] == [
        "- Reed Scouts: most models 10 → 12",
        "- New option: Pool (0 pts), on Bog Wyrm",
        "- Band: limit 1 → no limit",
    ]


@pytest.mark.parametrize(("count", "times_told"), [(3, 3), (4, 1)])
def test_what_most_armies_share_is_told_once_but_for_units_prices(notes, count, times_told):
    new = repriced(45)
    new["units"][1]["max_models"] = 12
    names = [{"code": code, "name": code} for code in "abcd"[:count]]
    told = "\n".join(notes(*((game(**name), new | name) for name in names)))
    assert (told.count("most models 10 → 12"), told.count("50 → 45")) == (times_told, count)


def test_an_options_units_are_named_up_to_eight(notes):
    old = game()
    old["units"] += [old["units"][1] | {"code": code, "name": code} for code in "abcd"]
    new = copy.deepcopy(old)
    new["units"][1]["option_groups"][0]["options"][0]["points"] = 1  # They share this group.
    assert notes((old, new))[2:] == ["- Bows 2 → 1, on Reed Scouts, a, b, c and d"]
