"""The recipes of docs/modelling.md."""

import json
import re

import pytest

from muster import read_army_rules, read_catalogue, read_list, validate
from tests.rules.test_remedies import band
from tests.support import EXAMPLES, ROOT
from tests.support.repository import write
from tests.support.samples import army, game

PAGE = (ROOT / "docs/modelling.md").read_text("utf-8")


def unit(code, models=1, **options):
    options = {option.replace("_", "-"): times for option, times in options.items()}
    return {"unit": code, "models": models, "options": options}


MARSHAL = unit("harbour-marshal", storm_glass=1)


@pytest.mark.parametrize(
    ("number", "legal", "illegal"),
    [
        (0, [MARSHAL], [unit("harbour-marshal", storm_glass=1, kelp_charm=1)]),
        (1, [MARSHAL, unit("harbour-marshal", kelp_charm=1)], [MARSHAL, MARSHAL]),
        (2, [unit("hulk-crab")], [unit("hulk-crab"), unit("old-grey")]),
        (3, [unit("mudlarks"), unit("bosun")], [unit("mudlarks")]),
        (
            4,
            [unit("hulk-crab"), unit("tide-witch", fog=1)],
            [unit("hulk-crab"), unit("tide-witch")],
        ),
        (5, [unit("deckhands", drummer=1, bucklers=1)], [unit("deckhands", drummer=1)]),
        (6, [unit("deckhands", 15, drummer=1)], [unit("deckhands", 14, drummer=1)]),
    ],
)
def test_the_army_rules_do_what_they_say(number, legal, illegal):
    catalogue = read_catalogue((EXAMPLES / "tidewrack.json").read_bytes())
    rule = json.loads(re.findall(r"`(\{.*\})`", PAGE)[number])
    rules = read_army_rules({"army_rules": [rule]}, [catalogue])
    for units, breaches in (legal, 0), (illegal, 1):
        parts = [{"type": "landing-party", "units": units}]
        fielded = read_list(army(points_limit=1999, detachments=parts))
        found = validate(fielded, catalogue, [rules])
        assert len(found) - len(validate(fielded, catalogue)) == breaches


@pytest.mark.parametrize(
    ("number", "allowed", "one_more"),
    [
        (0, ["wardens-5", "wardens-10"], "wardens-5"),
        (1, [], "fire-ship"),
        (2, ["maren"], "maren-mounted"),
    ],
)
def test_the_recipes_do_what_they_say(check, tmp_path, number, allowed, one_more):
    recipe = json.loads(re.findall(r"```json\n(.*?)```", PAGE, re.S)[number])
    slots = [{"category": recipe["units"][0]["categories"][0]}]
    kinds = [{"code": "band", "name": "Band", "slots": slots}]
    write(tmp_path / "game.json", game(detachment_types=kinds, **recipe))
    sizes = {unit["code"]: unit.get("min_models", 1) for unit in recipe["units"]}
    for name, codes in ("legal", allowed), ("illegal", [*allowed, one_more]):
        units = ({"unit": code, "models": sizes[code]} for code in codes)
        write(tmp_path / f"{name}.json", band(*units))
    assert check().rules == {"illegal.json": ["constraint"]}
