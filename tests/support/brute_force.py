"""Tiny seeded catalogues, and the truth about them from trying every army.

This works on plain data and shares no code with Muster.
"""

from collections import Counter
from functools import cache
from itertools import combinations_with_replacement, islice, product
from random import Random
from typing import NamedTuple

CATEGORIES = ["chief", "infantry", "monster", "wagon"]
MOST_ARMIES = 2500
HORIZON = 4000
"""No army here needs a higher limit; `Truth` checks that."""


class Pick(NamedTuple):
    code: str
    categories: tuple
    price: int


class Truth:
    """Each set of points limits is the bits of an integer."""

    def __init__(self, catalogue, armies):
        self.limits = self.with_a_detachment = 0
        self.of_unit = {unit["code"]: 0 for unit in catalogue["units"]}
        self.of_type = {kind["code"]: 0 for kind in catalogue["detachment_types"]}
        for army in armies:
            limits = legal_limits(catalogue, army)
            self.limits |= limits
            for kind, picks in army if limits else ():
                self.with_a_detachment |= limits
                self.of_type[kind] |= limits
                for pick in picks:
                    self.of_unit[pick.code] |= limits
        self.banned = {
            unit["code"]
            for unit in catalogue["units"]
            for rule in catalogue["constraints"]
            if rule.get("max") == 0 and selects(rule, unit["code"], unit["categories"])
        }

    @property
    def smallest_limit(self):
        return next((limit for limit in range(HORIZON) if self.limits >> limit & 1), None)


def allows(limits, limit):
    return bool(limits if limit is None else limits >> limit & 1)


def selects(rule, code, categories):
    return rule.get("unit") == code or rule.get("category") in categories


def landing(unit, kind):
    slots = [slot["category"] for slot in kind["slots"]]
    return next((category for category in unit["categories"] if category in slots), None)


def prices(unit):
    found = set()
    for models in range(unit["min_models"], unit["max_models"] + 1):
        base = unit["points"] + (models - unit["min_models"]) * unit["points_per_model"]
        groups = [group_prices(group, models) for group in unit["option_groups"]]
        found |= {base + sum(parts) for parts in product(*groups)}
    return sorted(found)


def group_prices(group, models):
    options = group["options"]
    return {
        sum(
            times * option["points"] * (models if option["per_model"] else 1)
            for times, option in zip(counts, options, strict=True)
        )
        for counts in product(*(range(option["max"] + 1) for option in options))
        if group["min"] <= sum(counts) <= group["max"]
    }


def some_of(items, least, most):
    for size in range(least, most + 1):
        yield from combinations_with_replacement(items, size)


def detachments(catalogue):
    for kind in catalogue["detachment_types"]:
        fillings = []
        for slot in kind["slots"]:
            picks = [
                Pick(unit["code"], tuple(unit["categories"]), price)
                for unit in catalogue["units"]
                if landing(unit, kind) == slot["category"]
                for price in prices(unit)
            ]
            fillings.append(some_of(picks, slot["min"], slot["max"]))
        yield from ((kind["code"], sum(parts, ())) for parts in product(*fillings))


@cache
def share_limits(spent, least, most):
    assert not most or spent * 100 < HORIZON * most
    fitting = (least * limit <= spent * 100 <= most * limit for limit in range(HORIZON, 0, -1))
    return int("".join("01"[fits] for fits in fitting) + "0", 2)


def legal_limits(catalogue, army):
    used = Counter(kind for kind, _ in army)
    if any(used[kind["code"]] > (kind["max"] or 20) for kind in catalogue["detachment_types"]):
        return 0
    limits = share_limits(sum(pick.price for _, picks in army for pick in picks), 0, 100)
    for rule in catalogue["constraints"]:
        chosen = [[pick for pick in picks if selects(rule, *pick[:2])] for _, picks in army]
        if rule["type"] == "points-share":
            spent = sum(pick.price for picks in chosen for pick in picks)
            limits &= share_limits(spent, rule["min_percent"], rule["max_percent"])
            continue
        counts = list(map(len, chosen))
        for count in counts if rule["scope"] == "detachment" else [sum(counts)]:
            if count < rule["min"] or (rule["max"] is not None and count > rule["max"]):
                return 0
    return limits


def random_group(random, number):
    options = [
        {
            "code": f"option-{number}-{index}",
            "name": "Option",
            "points": random.choice([0, 1, 3, 7]),
            "max": random.choice([1, 1, 2]),
            "per_model": random.random() < 0.4,
        }
        for index in range(random.randint(1, 2))
    ]
    least = random.choice([0, 0, 0, 1, 1, 2])
    bounds = {"min": least, "max": max(1, least + random.randint(0, 1))}
    return {"code": f"group-{number}", "name": "Group", "options": options, **bounds}


def random_unit(random, number, categories):
    fewest = random.randint(1, 3)
    return {
        "code": f"unit-{number}",
        "name": "Unit",
        "categories": random.sample(categories, random.choice([1, 1, 2, 2])),
        "points": random.choice([0, 2, 3, 5, 8, 13]),
        "points_per_model": random.choice([0, 2, 5]),
        "min_models": fewest,
        "max_models": fewest + random.choice([0, 0, 1, 2]),
        "option_groups": [
            random_group(random, index) for index in range(random.choice([0, 0, 1, 2]))
        ],
    }


def random_type(random, number, categories):
    slots = [
        {"category": category, "min": least, "max": max(1, least + random.randint(0, 2))}
        for category in random.sample(categories, random.choice([1, 2, 2, len(categories)]))
        for least in [random.choice([0, 0, 0, 1, 1, 2])]
    ]
    most = random.choice([None, None, 1, 2])
    return {"code": f"type-{number}", "name": "Type", "slots": slots, "max": most}


def random_constraint(random, selector):
    if random.random() < 0.45:
        shares = [(0, 25), (0, 40), (0, 60), (0, 0), (20, 100), (45, 100), (90, 100), (30, 35)]
        least, most = random.choice([*shares, (50, 50), (100, 100)])
        return {"type": "points-share", **selector, "min_percent": least, "max_percent": most}
    counts = [(0, 0), (0, 1), (0, 1), (0, 2), (1, None), (1, None), (1, 1), (2, 2), (3, None)]
    least, most = random.choice(counts)
    scope = random.choice(["army", "detachment"])
    return {"type": "count", **selector, "scope": scope, "min": least, "max": most}


def random_catalogue(random):
    categories = random.sample(CATEGORIES, random.randint(2, 4))
    units = [random_unit(random, number, categories) for number in range(random.randint(2, 5))]
    selectors = [{"category": category} for category in categories] + [{"unit": units[0]["code"]}]
    fewest = random.choice([0, 1, 1, 1, 2])
    return {
        "code": "tiny",
        "name": "Tiny",
        "version": "1",
        "units": units,
        "detachment_types": [
            random_type(random, number, categories) for number in range(random.randint(1, 3))
        ],
        "min_detachments": fewest,
        "max_detachments": max(1, fewest + random.randint(0, 2)),
        "constraints": [
            random_constraint(random, random.choice(selectors)) for _ in range(random.randint(0, 4))
        ],
    }


@cache
def tiny(seed):
    """A catalogue with few enough armies to try them all, and the truth about it."""
    random = Random(seed)
    while True:
        catalogue = random_catalogue(random)
        choices = list(islice(detachments(catalogue), MOST_ARMIES))
        every = some_of(choices, catalogue["min_detachments"], catalogue["max_detachments"])
        armies = list(islice(every, MOST_ARMIES))
        if len(armies) < MOST_ARMIES:
            return catalogue, Truth(catalogue, armies)
