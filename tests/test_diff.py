import json
import random

import pytest

import muster
from muster.versions.changes import Comparison, summary
from tests.repository import write
from tests.samples import army, edited, game, repriced
from tests.test_conformance import CASES


@pytest.fixture
def changed(repository):
    repository.commit(
        game=game(),
        cheap=army(),
        tight=army(points_limit=240),
        lair=army(detachments=[{"type": "lair"}]),
    )
    repository.git("switch", "-c", "work")
    repository.git("switch", "main")
    repository.commit(game=game(name="Only on main", version="9"))
    repository.git("switch", "work")
    data = repriced(200, version="1.1")
    data["units"][0]["name"] = "<b>Reeve</b> | @all"
    del data["units"][0]["option_groups"][0]["options"][0]
    data["detachment_types"][0]["slots"][1]["max"] = 3
    data["constraints"][0]["max"] = 0
    repository.write("game.json", data)


def test_json(changed, muster):
    [report] = json.loads(muster("diff", "--format", "json").out)["catalogues"]
    assert (report["old_version"], report["new_version"], report["since"]) == ("1.0", "1.1", "main")
    found = [
        [one[key] for key in ("subject", "code", "action", "difference", "breaking")]
        for one in report["changes"]
    ]
    assert found == [
        ["unit", "reeve", "renamed", None, False],
        ["option", "bow", "removed", None, True],
        ["unit", "scouts", "repriced", 150, True],
        ["slot", "troops", "changed", 1, False],
        ["constraint", "bog.wyrm-2", "changed", None, True],
    ]
    effects = [
        (one["path"], one["old_points"], one["new_points"], one["becomes_illegal"])
        for one in report["lists"]
    ]
    assert effects == [("cheap.json", 132, 282, False), ("tight.json", 132, 282, True)]
    assert "42 over its limit" in report["lists"][1]["reasons"][0]


def test_text_and_markdown(changed, muster):
    run = muster("diff")
    assert run.status == 0
    assert ["unit", "scouts", "repriced", "50", "200", "+150", "can", "break"] in map(
        str.split, run.out.splitlines()
    )
    markdown = muster("diff", "--format", "markdown").out
    assert markdown.startswith("## marsh 1.0 → 1.1 (game.json)")
    assert r"\<b\>Reeve\</b\> \| \@all" in markdown


def test_added_removed_and_unchanged_catalogues(repository, muster):
    repository.commit(game=game(), old=game(code="old"), list=army(catalogue="old"))
    assert muster("diff").out == "No changes in 2 catalogues since main.\n"
    (repository.folder / "old.json").unlink()
    repository.write("new.json", game(code="new"))
    reports = json.loads(muster("diff", "--format", "json").out)["catalogues"]
    assert [(one["status"], len(one["lists"])) for one in reports] == [
        ("unchanged", 0),
        ("added", 0),
        ("removed", 1),
    ]


def test_against_a_file_and_with_nothing_to_compare(tmp_path, muster):
    write(tmp_path / "game.json", repriced(55))
    assert muster("diff").status == 2
    assert (
        "1 unit repriced"
        in muster("diff", "--base", write(tmp_path / ".old/game.json", game())).out
    )
    write(tmp_path / "game.json", edited(game(), "60", "-60"))
    assert muster("diff", "--base", ".old").status == 2


def mutated(value, rng):
    """The same data with one small change somewhere."""
    if isinstance(value, dict):
        key = rng.choice([*value, *(name for name in value if isinstance(value[name], list))])
        return value | {key: mutated(value[key], rng)}
    if isinstance(value, list) and value:
        at = rng.randrange(len(value))
        inside = [*value[:at], mutated(value[at], rng), *value[at + 1 :]]
        return rng.choice([value[::-1], value[:at] + value[at + 1 :], inside, inside, inside])
    return value + rng.choice([-1, 1]) if type(value) is int else rng.choice(["core", "g0", "u1"])


def test_changes_are_found_exactly_and_the_unmarked_ones_break_no_list():
    rng, compared = random.Random(0), 0
    for case in [case for case in CASES if case.get("violations") == []]:
        old, legal = muster.read_catalogue(case["catalogue"]), muster.read_list(case["list"])
        for _ in range(25):
            data = mutated(muster.to_dict(old), rng) | {"code": old.code, "version": old.version}
            backwards = rng.random() < 0.5
            try:
                new = muster.read_catalogue(data)
            except muster.InvalidCatalogue:
                continue
            before, after = (new, old) if backwards else (old, new)
            changes = Comparison(before).changes(after)
            assert bool(changes) == bool(summary(changes)) == (old != new)
            if not muster.validate(legal, before) and not any(one.breaking for one in changes):
                compared += 1
                assert muster.validate(legal, after) == [], changes
    assert compared > 500


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_a_base_beside_the_catalogue_does_not_take_its_lists(tmp_path, muster, version):
    write(tmp_path / "old.json", game())
    write(tmp_path / "game.json", repriced(55, version=version))
    write(tmp_path / "list.json", army())
    assert "list.json goes from 132 to 137 points (+5)" in muster("diff", "--base", "old.json").out
    assert muster("diff", "game.json", "--base", "game.json").status == 2


def test_a_list_updated_with_the_catalogue_gets_no_invented_old_price(repository, muster):
    repository.commit(game=game(), list=army())
    repository.write("game.json", edited(repriced(450), '"scouts"', '"rangers"'))
    repository.write("list.json", edited(army(), '"scouts"', '"rangers"'))
    [effect] = json.loads(muster("diff", "--format", "json").out)["catalogues"][0]["lists"]
    assert (effect["old_points"], effect["new_points"], effect["becomes_illegal"]) == (
        None,
        532,
        True,
    )
