"""A unit that becomes steps, or whose steps change: one change, which its lists follow."""

import json
import random

import pytest

from muster import read_catalogue, read_list, validate
from muster.diff.changes import Comparison
from muster.diff.folding import captions
from muster.diff.recoding import NewCodes
from muster.rules.fix import edited
from tests.support.samples import army, game, text

GROWING = "5–10 models (50 pts, and 10 for each extra model)"


def growing():
    return game(constraints=[{"type": "count", "unit": "scouts", "max": 2}])


def in_steps(*sizes, first_name="Reed Scouts"):
    data = game(constraints=[{"type": "count", "category": "scouts", "max": 2}])
    steps = [
        game()["units"][1]
        | {"code": f"scouts-{most}", "name": f"Reed Scouts ({most})", "points": 10 * most}
        | {"min_models": fewest, "max_models": most, "points_per_model": 0}
        | {"categories": ["troops", "scouts"]}
        for fewest, most in sizes
    ]
    steps[0] |= {"code": "scouts", "name": first_name}
    data["units"][1:2] = steps
    return data


def scouting(*selections):
    units = [{"unit": code, "models": count, "options": {"bow": 1}} for code, count in selections]
    data = army()
    data["detachments"][0]["units"][1:] = units
    return data


def told(muster):
    return [line.strip() for line in muster("diff").out.splitlines() if line.startswith("  -")]


@pytest.mark.parametrize("first_name", ["Reed Scouts", "Reed Scouts (5)"])
def test_a_unit_that_becomes_steps(repository, muster, check, first_name):
    repository.commit(game=growing(), a=scouting(("scouts", 5), ("scouts", 6)))
    repository.write("game.json", in_steps((5, 5), (6, 10), first_name=first_name))
    change = f"- Reed Scouts: {GROWING} → 5 models (50 pts) or 6–10 models (100 pts)"
    assert told(muster) == [f"{change} (can break lists)"]
    assert "Not listed" not in muster("diff").out
    assert 'moved a.json, changing "scouts" to "scouts-10"' in muster("bump").out
    moved = scouting(("scouts", 5), ("scouts-10", 6)) | {"catalogue_version": "1.1"}
    assert json.loads((repository.folder / "a.json").read_text()) == moved
    assert muster("check").status == 0
    assert (
        "An army (a.json) goes from 192 to 232 points (+40): "
        'Reed Scouts goes from 72 to 112 points. "scouts" is now "scouts-10".'
    ) in muster("diff").out


def test_a_step_that_changes_its_size(repository, muster):
    repository.commit(game=in_steps((5, 5), (6, 10)), a=scouting(("scouts-10", 8)))
    repository.write("game.json", in_steps((5, 5), (6, 12)))
    change = "- Reed Scouts: 6–10 models (100 pts) → 6–12 models (120 pts) (can break lists)"
    assert told(muster) == [change]
    assert 'changing "scouts-10" to "scouts-12"' in muster("bump").out


def test_a_step_that_only_widens_breaks_nothing(repository, muster):
    repository.commit(game=in_steps((5, 5), (8, 10)))
    repository.write("game.json", in_steps((5, 5), (6, 10)))
    assert told(muster) == ["- Reed Scouts: 8–10 models (100 pts) → 6–10 models (100 pts)"]


def test_steps_that_become_one_unit_again(repository, muster):
    repository.commit(game=in_steps((5, 5), (6, 10)), a=scouting(("scouts-10", 8)))
    repository.write("game.json", growing())
    assert 'changing "scouts-10" to "scouts"' in muster("bump").out


@pytest.mark.parametrize(
    ("models", "moves"), [(6, False), (7, True), (9, True), (10, False)], ids=str
)
def test_a_selection_that_no_step_holds_is_left(repository, muster, models, moves):
    repository.commit(game=growing(), a=scouting(("scouts", models)))
    repository.write("game.json", in_steps((5, 5), (7, 9)))
    assert ("moved a.json" in muster("bump").out) == moves


def test_a_selection_goes_to_no_namesake_and_to_neither_of_two_steps(repository, muster):
    namesake = game()["units"][1] | {"code": "veterans"}
    old, new = growing(), in_steps((5, 5), (6, 8), (8, 9))
    old["units"].append(namesake)
    new["units"].append(namesake)
    lists = {f"of-{models}": scouting(("scouts", models)) for models in (7, 8, 10)}
    repository.commit(game=old, **lists)
    repository.write("game.json", new)
    moved = [line for line in muster("bump").out.splitlines() if line.startswith("  moved")]
    assert moved == ['  moved of-7.json, changing "scouts" to "scouts-8"']


def test_what_else_changes_with_the_steps_is_told_and_followed(repository, muster):
    repository.commit(game=growing(), a=scouting(("scouts", 6)))
    new = in_steps((5, 5), (6, 10))
    new["constraints"][0]["max"] = 1
    for step in new["units"][1:3]:
        step["option_groups"][0]["options"][0] |= {"code": "sling", "points": 3}
        step["categories"].append("leader")
    repository.write("game.json", text(new))
    notes = "\n".join(told(muster))
    assert "Bows 2 → 3, on Reed Scouts (can" in notes
    assert "Reed Scouts: categories gain leader" in notes
    assert "New rule" in notes
    assert '"scouts" to "scouts-10" and "bow" to "sling"' in muster("bump").out


def test_a_preview_shows_a_new_units_sizes_and_options():
    old, new = game(), game()
    del old["units"][:2]
    new["units"][0]["option_groups"][0]["options"] += [
        {"code": f"relic-{number}", "name": f"R{number}"} for number in range(7)
    ]
    lines = [
        "New unit: Fen Reeve, 1 model (60 pts); Weapon: Bow (5 pts), Staff (0 pts), R0 (0 pts), "
        "R1 (0 pts), R2 (0 pts), R3 (0 pts) and 3 more",
        f"New unit: Reed Scouts, {GROWING}; Kit: Bows (2 pts a model)",
    ]
    assert captions(read_catalogue(old), read_catalogue(new)) == lines
    assert captions(None, read_catalogue(new))[:3] == ["New catalogue: Marsh War", *lines]


def with_any_sizes(rng):
    ends = sorted(rng.sample(range(5, 12), rng.randint(1, 4)))
    starts = [rng.randint(after + 1, end) for after, end in zip([3, *ends], ends, strict=False)]
    return growing() if len(ends) == 1 else in_steps(*zip(starts, ends, strict=True))


def test_whatever_the_sizes_a_list_follows_and_an_unmarked_change_breaks_none():
    rng, unmarked = random.Random(0), 0
    for _ in range(400):
        old, new = (read_catalogue(with_any_sizes(rng)) for _ in range(2))
        changes, unit = Comparison(old).changes(new), rng.choice(old.units[1:-1])
        models = rng.randint(unit.min_models, unit.max_models)
        legal = read_list(scouting((unit.code, models)))
        assert bool(changes) == (old != new)
        assert [change.key for change in changes].count("sizes") <= 1
        if changes and not any(change.breaking for change in changes):
            unmarked += 1
            assert validate(legal, new) == []
        moved = edited(legal, [found.edit for found in NewCodes([old], new).recodings(legal)])
        is_held = any(step.min_models <= models <= step.max_models for step in new.units)
        assert (validate(moved, new) == []) == is_held
    assert unmarked


@pytest.mark.parametrize("veterans_stay", [True, False])
def test_units_that_share_a_name_keep_their_own_steps(repository, muster, veterans_stay):
    def veterans(data):
        scouts = (unit for unit in data["units"] if unit["code"].startswith("scouts"))
        return [
            unit | {"code": unit["code"].replace("scouts", "veterans"), "categories": ["troops"]}
            for unit in scouts
        ]

    old, new = growing(), in_steps((5, 5), (6, 8))
    old["units"] += veterans(old)
    new["units"] += veterans(in_steps((5, 5), (6, 10))) * veterans_stay
    repository.commit(game=old, a=scouting(("scouts", 7)), b=scouting(("veterans", 7)))
    repository.write("game.json", new)
    assert f"{GROWING} → 5 models (50 pts) or 6–8 models (80 pts)" in muster("diff").out
    moved = [line for line in muster("bump").out.splitlines() if line.startswith("  moved")]
    assert moved == [
        '  moved a.json, changing "scouts" to "scouts-8"',
        *['  moved b.json, changing "veterans" to "veterans-10"'] * veterans_stay,
    ]
