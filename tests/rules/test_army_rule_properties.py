"""The evaluator against a plain statement of each common rule, on seeded random lists."""

import random
from collections import Counter
from typing import NamedTuple

import pytest

import muster

PRICES = {"general": 0, "horse": 12, "barding": 6, "net": 2, "orb": 30, "ring": 25, "rod": 10}
RELICS = ("orb", "ring", "rod")
UNITS = {
    "witch": ("Witch", ["hero"], 70, 1),
    "duke": ("Duke", ["hero", "knight"], 110, 1),
    "bog-hag": ("Bog Hag", ["monster"], 150, 1),
    "wyrm": ("Wyrm", ["monster"], 240, 1),
    "knights": ("Knights", ["knight"], 90, 12),
    "squires": ("Squires", ["troops"], 40, 16),
    "wardens-5": ("Wardens (5)", ["troops"], 60, 5),
    "wardens-10": ("Wardens (10)", ["troops"], 110, 10),
}


def group(code, options):
    entries = [
        {"code": o, "name": o.title(), "points": PRICES[o], "max": 9, "per_model": o == "barding"}
        for o in options
    ]
    return {"code": code, "name": code.title(), "max": 99, "options": entries}


SLOTS = [{"category": category} for category in ("hero", "monster", "knight", "troops")]
GROUPS = [group("kit", ["general", "horse", "barding", "net"]), group("relics", RELICS)]
GAME = muster.read_catalogue(
    {
        "code": "fen",
        "name": "Fen",
        "version": "1",
        "max_detachments": 3,
        "detachment_types": [{"code": c, "name": c, "slots": SLOTS} for c in ("host", "allies")],
        "units": [
            {"code": code, "name": name, "categories": categories, "points": points}
            | {"max_models": most, "option_groups": GROUPS}
            for code, (name, categories, points, most) in UNITS.items()
        ],
    }
)


class Pick(NamedTuple):
    part: int
    type: str
    unit: str
    models: int
    options: Counter

    def spent(self, *codes):
        return sum(
            PRICES[code] * self.options[code] * (self.models if code == "barding" else 1)
            for code in codes
        )

    @property
    def points(self):
        return UNITS[self.unit][2] + self.spent(*PRICES)


def having(category, picks):
    return [pick for pick in picks if category in UNITS[pick.unit][1]]


def number(picks, *units):
    return sum(pick.unit in units for pick in picks)


def parts(picks, types, only=None):
    wanted = (at for at, kind in enumerate(types) if only in (None, kind))
    return [[pick for pick in picks if pick.part == at] for at in wanted]


# Each rule, and how often a list breaks it, given its picks, its detachments' types and its limit.
RULES = [
    (
        {"categories": ["monster"], "max": 1, "per_points": 1000},
        lambda picks, types, limit: len(having("monster", picks)) > limit // 1000,
    ),
    (
        {"categories": ["troops"], "min": 1, "per_points": 1000},
        lambda picks, types, limit: len(having("troops", picks)) < limit // 1000,
    ),
    (
        {"units": ["squires"], "max": 1, "per": {"units": ["knights", "duke"]}},
        lambda picks, types, limit: number(picks, "squires") > number(picks, "knights", "duke"),
    ),
    (
        {"units": ["bog-hag"], "max": 0, "unless": {"units": ["witch"], "options": ["general"]}},
        lambda picks, types, limit: (
            number(picks, "bog-hag") > 0
            and not any(pick.unit == "witch" and pick.options["general"] for pick in picks)
        ),
    ),
    (
        {"units": ["squires"], "min": 1, "if": {"categories": ["knight"]}},
        lambda picks, types, limit: bool(having("knight", picks)) and not number(picks, "squires"),
    ),
    (
        {"each": True, "max": 2},
        lambda picks, types, limit: sum(
            times > 2 for times in Counter(pick.unit[:7] for pick in picks).values()
        ),
    ),
    (
        {"units": ["witch", "duke"], "each": True, "min": 1},
        lambda picks, types, limit: (not number(picks, "witch")) + (not number(picks, "duke")),
    ),
    (
        {"groups": ["relics"], "count": "options", "each": True, "max": 1},
        lambda picks, types, limit: sum(
            sum(pick.options[relic] for pick in picks) > 1 for relic in RELICS
        ),
    ),
    (
        {"groups": ["relics"], "count": "option-points", "scope": "unit", "max": 50},
        lambda picks, types, limit: sum(pick.spent(*RELICS) > 50 for pick in picks),
    ),
    (
        {"groups": ["kit"], "options": ["barding", "orb"], "count": "option-points", "max": 48},
        lambda picks, types, limit: sum(pick.spent("barding") for pick in picks) > 48,
    ),
    (
        {"options": ["barding"], "scope": "unit", "max": 0, "unless": {"options": ["horse"]}},
        lambda picks, types, limit: sum(
            "barding" in pick.options and "horse" not in pick.options for pick in picks
        ),
    ),
    (
        {"categories": ["knight"], "options": ["horse"], "scope": "unit", "min": 1},
        lambda picks, types, limit: sum("horse" not in p.options for p in having("knight", picks)),
    ),
    (
        {"options": ["net"], "count": "options", "scope": "unit", "max": 1}
        | {"per": {"count": "models", "every": 5}},
        lambda picks, types, limit: sum(pick.options["net"] > pick.models // 5 for pick in picks),
    ),
    (
        {"count": "points", "scope": "unit", "max_percent": 25},
        lambda picks, types, limit: sum(pick.points * 100 > limit * 25 for pick in picks),
    ),
    (
        {"categories": ["troops"], "count": "points", "min_percent": 10, "max_percent": 30},
        lambda picks, types, limit: (
            not limit * 10 <= 100 * sum(p.points for p in having("troops", picks)) <= limit * 30
        ),
    ),
    (
        {"detachments": ["allies"], "count": "models", "max": 15},
        lambda picks, types, limit: sum(p.models for p in picks if p.type == "allies") > 15,
    ),
    (
        {"detachments": ["host"], "categories": ["hero"], "scope": "detachment"}
        | {"min": 1, "max": 2},
        lambda picks, types, limit: sum(
            not 1 <= len(having("hero", part)) <= 2 for part in parts(picks, types, "host")
        ),
    ),
    (
        {"units": ["wyrm"], "scope": "detachment", "max": 0, "unless": {"units": ["witch"]}},
        lambda picks, types, limit: sum(
            number(part, "wyrm") > 0 and not number(part, "witch") for part in parts(picks, types)
        ),
    ),
]


def random_list(rng):
    types = rng.choices(["host", "allies"], k=rng.randint(1, 3))
    picks = []
    for _ in range(rng.randint(0, 10)):
        at, unit = rng.randrange(len(types)), rng.choice([*UNITS])
        options = Counter(rng.choices([*PRICES], k=rng.randint(0, 4)))
        picks.append(Pick(at, types[at], unit, rng.randint(1, UNITS[unit][3]), options))
    limit = rng.choice([399, 400, 401, 440, 599, 600, 601, 999, 1000, 1999, 2000])
    selections = [
        [{"unit": p.unit, "models": p.models, "options": p.options} for p in part]
        for part in parts(picks, types)
    ]
    army = {"id": "a", "name": "A", "catalogue": "fen", "catalogue_version": "1"}
    detachments = [{"type": t, "units": units} for t, units in zip(types, selections, strict=True)]
    army = muster.read_list(army | {"points_limit": limit, "detachments": detachments})
    return army, (picks, types, limit)


LISTS = [random_list(random.Random(seed)) for seed in range(400)]


def breaches(army, rules):
    return [found for found in muster.validate(army, GAME, [rules]) if found.rule == "constraint"]


@pytest.mark.parametrize(("rule", "plainly"), RULES)
def test_a_rule_is_broken_as_often_as_its_plain_statement_says(rule, plainly):
    rules = muster.read_army_rules({"army_rules": [rule]}, [GAME])
    expected = [int(plainly(*facts)) for _, facts in LISTS]
    assert [len(breaches(army, rules)) for army, _ in LISTS] == expected
    assert min(expected) == 0 < max(expected)


def test_rules_together_give_their_breaches_in_their_order():
    named = [rule | {"name": f"{index:02}"} for index, (rule, _) in enumerate(RULES)]
    rules = muster.read_army_rules({"army_rules": named}, [GAME])
    for army, facts in LISTS:
        expected = [at for at, (_, plainly) in enumerate(RULES) for _ in range(plainly(*facts))]
        assert [int(found.message[:2]) for found in breaches(army, rules)] == expected
