"""Seeded games with a known update, and the price list or table that a publisher would print.

The update is made in the data first, so what `apply` does is judged against a truth that it had no
part in. Armies draw on the same few names, at their own prices.
"""

import copy
import textwrap
from itertools import product

from muster import read_catalogue

_PLACES = ["Hill", "River", "Moor", "High Hill", "Salt", "Ash"]
_PEOPLES = ["Clans", "Guild", "Guard", "Legion", "Court"]
_ADJECTIVES = ["", "Young ", "Iron ", "Wild ", "Black Fen ", "Veteran ", "Twice Sworn Mounted "]
_NOUNS = ["Scouts", "Riders", "Ogre", "Chieftain", "Torchers", "Slingers", "Seer", "Hounds"]
_ITEMS = ["Crown", "Horn", "Banner", "Great axe", "Shield", "Cloak", "Lantern", "Drum", "Ring"]
_ORDERS = ["Spearhead", "Warhost", "Vanguard", "Muster", "Raid", "Watch"]
STRANGE_LINES = [
    "7th Company",
    "Allies and mercenaries",
    "Points per model",
    "Games of up to 2,000 pts are played on a larger table.",
    "THE 7TH LEGION (1,000 pts)",
    "See page 12",
    "Scouts ..... 4",
    "Ogre 15 pts per model",
]


def _named(name):
    return {"code": name.lower().replace(" ", "-"), "name": name}


def _unit(rng, name, items):
    """Return a unit of one model, one that grows, or steps."""
    gear = [_named(it) | {"points": rng.randint(2, 9)} for it in rng.sample(_ITEMS, 2)]
    groups = [_named("Gear") | {"options": gear}]
    unit = _named(name) | {"categories": ["troops"], "option_groups": groups}
    shape, each = rng.choice(["single", "single", "grows", "steps"]), rng.randint(10, 30)
    if shape == "single":
        groups.append(_named("Relics") | {"options": copy.deepcopy(items)})
        return [unit | {"categories": ["hero"], "points": 5 * each}]
    if shape == "grows":
        sizes = {"min_models": 5, "max_models": 10}
        return [unit | sizes | {"points": 5 * each, "points_per_model": each}]
    steps = (5, 5, 5 * each), (6, 10, 9 * each)
    return [
        copy.deepcopy(unit)
        | {"code": f"{unit['code']}-{most}", "name": f"{name} ({most})", "points": points}
        | {"min_models": fewest, "max_models": most}
        for fewest, most, points in steps
    ]


def _army(rng, name, size):
    place = name.split()[0]
    orders = [f"{place} {order}" for order in rng.sample(_ORDERS, 2)]
    items = [_named(f"{it} of {order}") | {"points": 20} for order in orders for it in _ITEMS[:3]]
    names = rng.sample(list(map("".join, product(_ADJECTIVES, _NOUNS))), size)
    slots = [{"category": "hero"}, {"category": "troops"}]
    return _named(name) | {
        "version": "1",
        "units": [step for name in sorted(names) for step in _unit(rng, name, items)],
        "detachment_types": [_named(order) | {"slots": slots} for order in orders],
    }


def plain_name(unit):
    return unit["name"].partition(" (")[0]


def families(army):
    found = {}
    for unit in army["units"]:
        found.setdefault(plain_name(unit), []).append(unit)
    return found


def options(units, group):
    groups = (it for unit in units for it in unit["option_groups"] if it["name"] == group)
    return [option for it in groups for option in it["options"]]


def game_and_update(rng, armies, size):
    """Return the armies before and after some of their prices have changed."""
    names = rng.sample(list(map(" ".join, product(_PLACES, _PEOPLES))), armies)
    old = [_army(rng, name, size) for name in sorted(names)]
    new = copy.deepcopy(old)
    for army in new:
        for steps in families(army).values():
            if rng.random() < 0.3:
                unit, change = rng.choice(steps), rng.choice([-2, -1, 1, 2])
                unit["points"] += 5 * change
                unit |= (
                    {"points_per_model": unit["points"] // 5} if "points_per_model" in unit else {}
                )
            for option in options(steps, "Gear")[::2] if rng.random() < 0.15 else ():
                option["points"] += 1
        relics = options(army["units"], "Relics")
        for option in (
            it for chosen in relics[:1] for it in relics if it["name"] == chosen["name"]
        ):
            option["points"] += 5
    return old, new


def values(armies):
    """Return every number of some armies, by where it is."""
    found = {}
    for army in map(read_catalogue, armies):
        for unit in army.units:
            for key in "points", "points_per_model", "min_models", "max_models":
                found[army.code, unit.code, key] = getattr(unit, key)
            for option in (it for group in unit.option_groups for it in group.options):
                found[army.code, unit.code, option.code] = option.points
    return found


def sized_prices(steps):
    for unit in steps:
        if "points_per_model" in unit:
            yield 5, unit["points"]
        yield unit.get("max_models", 1), unit["points"] + 5 * unit.get("points_per_model", 0)


def price_list(rng, armies, strange=0.0, with_gear=False):
    """Return a list in the layout of a real one, with that share of strange lines between units."""
    dot = rng.choice([".", "\ufffd", "…"])

    def priced(label, price):
        *first, last = textwrap.wrap(label, 24)
        return [*first, f"{last} {dot * 8} {price} pts"]

    def units(army, chosen, markup=0):
        for name, steps in chosen:
            yield from [rng.choice(STRANGE_LINES)] * (rng.random() < strange)
            yield from textwrap.wrap(name, 24)
            for size, price in sized_prices(steps):
                crew = f"1 Boss and {size - 1} Hands"
                is_crew = size > 1 and name.endswith("Torchers")
                yield from priced(
                    crew if is_crew else f"{size} model{'s' * (size > 1)}", price + markup
                )
            for option in options(steps[:1], "Gear") if with_gear else ():
                yield from priced(option["name"], option["points"])

    lines = ["FIELD MANUAL", "These prices replace those in the books, for games of 2,000 pts"]
    lines += ["Contents", *(f"{army['name']} {dot * 8} {3 + at}" for at, army in enumerate(armies))]
    twice = rng.choice(armies)
    for army in armies:
        own = list(families(army).items())
        tail = len(own) * 4 // 5
        lines += rng.choice([["BOOK: {}"], ["BOOK: {}"], ["BOOK:", "{}"]])
        lines[-1] = lines[-1].format(army["name"].upper())
        lines += units(army, own[:tail])
        lines += rng.choice(
            [[], [], [], ["OUT OF PRINT"], ["OUT OF PRINT"], [f"FRIENDS OF {tail}{len(lines)}"]]
        )
        lines += units(army, own[tail:])
        if army is twice:
            lines += ["WHEN TAKEN AS ALLIES", *units(army, own[::3], markup=10)]
        lines.append("DETACHMENT RELICS")
        relics = {it["name"]: it["points"] for it in options(army["units"], "Relics")}
        for kind in army["detachment_types"] if relics else ():
            lines.append(kind["name"] if rng.random() < 0.9 else f"New {kind['name']}")
            lines += (
                it for name in relics if kind["name"] in name for it in priced(name, relics[name])
            )
    pages = (lines[start : start + 90] for start in range(0, len(lines), 90))
    return "".join(
        "\n".join([*page, "Free to copy", f"{at}\n"]) for at, page in enumerate(pages, 1)
    )


def table_rows(rng, old, new):
    """Return a row for each change as a careless person would type it, and some for no change."""
    rows = []

    def spelt(name):
        return rng.choices([name, name.upper(), name[:-2] + name[-1]], [8, 2, 1])[0]

    def add(army, price, **cells):
        catalogue = rng.choices([army["name"], army["code"], ""], [6, 6, 1])[0]
        cell = rng.choices([price, f"{price} pts", f"+{price}", f"{price}?"], [20, 4, 1, 1])[0]
        rows.append({"catalogue": catalogue, "points": cell} | cells)

    for was, army in zip(old, new, strict=True):
        for (name, steps), before in zip(
            families(army).items(), families(was).values(), strict=True
        ):
            if steps != before or rng.random() < 0.2:
                for size, price in sized_prices(steps):
                    add(army, price, unit=spelt(name), models=size)
                for option in options(steps[:1], "Gear"):
                    add(army, option["points"], unit=spelt(name), option=spelt(option["name"]))
        for name, price in {
            it["name"]: it["points"] for it in options(army["units"], "Relics")
        }.items():
            add(army, price, unit=rng.choice(["*", "*", ""]), option=spelt(name))
    return rows
