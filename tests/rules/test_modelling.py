"""The example constraints, and the recipes of docs/modelling.md."""

import json
import re
import runpy

import pytest

from muster import read_catalogue, read_list, validate
from tests.rules.test_remedies import band, reeve, scouts
from tests.support import EXAMPLES, ROOT
from tests.support.repository import write
from tests.support.samples import army, game

RULES = EXAMPLES / "army_rules.py"


def marshal(**relics):
    options = {code.replace("_", "-"): times for code, times in relics.items()}
    return {"unit": "harbour-marshal", "options": {"cutlass": 1, **options}}


def landing_party(limit, *units):
    units = [*units, *[{"unit": "deckhands", "models": 20}] * 2]
    about = {"catalogue": "tidewrack", "catalogue_version": "2027.1", "points_limit": limit}
    return army(detachments=[{"type": "landing-party", "units": units}], **about)


def test_the_example_lists_keep_the_example_rules(check):
    assert check(EXAMPLES, "--constraints", RULES).status == 0


@pytest.mark.parametrize(
    ("legal", "illegal", "message", "remedy"),
    [
        (
            landing_party(900, marshal(storm_glass=1), marshal(kelp_charm=2)),
            landing_party(900, marshal(storm_glass=1, kelp_charm=1)),
            "Harbour Marshal may spend 15 points on Relics, but spends 20.",
            "Drop Kelp charm from Harbour Marshal: 325 of 900 points",
        ),
        (
            landing_party(900, marshal(storm_glass=1), marshal()),
            landing_party(900, marshal(storm_glass=1), marshal(storm_glass=1)),
            "An army may take Storm glass only once.",
            "Swap Storm glass for Kelp charm on the 2nd Harbour Marshal: 400 of 900 points",
        ),
        (
            landing_party(1000, marshal(), {"unit": "hulk-crab"}),
            landing_party(999, marshal(), {"unit": "hulk-crab"}),
            'An army takes 1 "monster" for each full 1,000 points, so 0 at a limit of 999, '
            "but this one has 1.",
            "Remove Hulk Crab: 310 of 999 points",
        ),
    ],
)
def test_each_example_rule(muster, tmp_path, legal, illegal, message, remedy):
    options = "--catalogue", EXAMPLES / "tidewrack.json", "--constraints", RULES
    assert muster("show", write(tmp_path / "legal.json", legal), *options).status == 0
    done = muster("show", write(tmp_path / "illegal.json", illegal), *options)
    assert done.status == 1
    assert f"\nNot legal\n- {message}\n\n" in done.out and f"legal:\n- {remedy}\n" in done.out


@pytest.mark.parametrize(("code", "times"), [("kit", 1), ("bow", 2), ("weapon", 0)])
def test_once_per_army_takes_a_groups_code_or_an_options(code, times):
    once = runpy.run_path(str(RULES))["OncePerArmy"](code)
    fielded = read_list(band(reeve(bow=1), scouts(bow=1), scouts(bow=1)))
    found = validate(fielded, read_catalogue(game()), [once])
    assert [violation.values for violation in found] == [{"option": "bow"}] * times


def test_an_allowance_charges_for_each_model_and_passes_over_unknown_units():
    allowance = runpy.run_path(str(RULES))["PointsAllowance"](10, "kit")
    fielded = read_list(band(reeve(bow=1), scouts(5, bow=1), scouts(6, bow=1), {"unit": "ghost"}))
    unknown, spent = validate(fielded, read_catalogue(game()), [allowance])
    assert (unknown.rule, spent.values) == ("unknown-unit", {"points": 12, "max": 10})
    assert spent.path == ("detachments", 0, "units", 2, "unit")


@pytest.mark.parametrize(
    ("number", "allowed", "one_more"),
    [
        (0, ["wardens-5", "wardens-10"], "wardens-5"),
        (1, [], "fire-ship"),
        (2, ["maren"], "maren-mounted"),
    ],
)
def test_the_recipes_do_what_they_say(check, tmp_path, number, allowed, one_more):
    page = (ROOT / "docs/modelling.md").read_text("utf-8")
    recipe = json.loads(re.findall(r"```json\n(.*?)```", page, re.S)[number])
    slots = [{"category": recipe["units"][0]["categories"][0]}]
    kinds = [{"code": "band", "name": "Band", "slots": slots}]
    write(tmp_path / "game.json", game(detachment_types=kinds, **recipe))
    sizes = {unit["code"]: unit.get("min_models", 1) for unit in recipe["units"]}
    for name, codes in ("legal", allowed), ("illegal", [*allowed, one_more]):
        units = ({"unit": code, "models": sizes[code]} for code in codes)
        write(tmp_path / f"{name}.json", band(*units))
    assert check().rules == {"illegal.json": ["constraint"]}
