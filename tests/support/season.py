"""A seeded science-fiction game of 14 armies, and a season's update to it.

    python -m tests.support.season write FOLDER    the old game, committed, and the update's files
    python -m tests.support.season count FOLDER    how many of the changes have been made, as JSON

The update is made in the data first. The publisher's price list and the maintainer's table are then
written from that, so what `apply` does is judged against a game that it had no part in.
"""

import argparse
import copy
import csv
import io
import json
import random
import re
import textwrap
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path
from typing import NamedTuple

import muster
from tests.support import workloads
from tests.support.repository import Repository, write

TABLE, PRICE_LIST = "update/changes.csv", "update/prices.txt"
MIX = {
    "value": 214,
    "new option": 127,
    "new unit": 18,
    "new detachment type": 17,
    "removal": 8,
    "steps": 3,
}

_UNITS_IN_ARMIES = (103, 12, 80, 72, 64, 56, 50, 44, 40, 36, 33, 30, 27, 22)
_ARMIES = ["Orbital Compact", "Rust Nomads", "Hélion Synod", "Void Corsairs", "Glass Dynasty"]
_ARMIES += ["Spore Choir", "Lunar Guard", "Ash Foundry", "Comet Clans", "Deep Signal"]
_ARMIES += ["Tidal Engines", "Pale Armada", "Ember League", "Quiet Swarm"]
_KINDS = ["Arc", "Breach", "Cryo", "Drift", "Echo", "Flux", "Grav", "Halo", "Ion", "Jäger", "Nova"]
_KINDS += ["Null", "Orbit", "Pulse", "Quasar", "Rift", "Solar", "Umbra", "Vector", "Zenith"]
_LEADERS = ["Captain", "Oracle", "Engineer", "Marshal", "Envoy"]
_SQUADS = ["Wardens", "Lancers", "Sappers", "Stalkers", "Outriders", "Heavy Weapon Crews"]
_VEHICLES = ["Hauler", "Strider", "Gunship", "Siege Crawler"]
_GEAR = ["rifle", "carbine", "blade", "cannon", "shield", "launcher", "pistol", "scanner"]
_RELICS = ["Crown", "Beacon", "Codex", "Mantle", "Sigil", "Pilot’s Oath", "Star-Compass"]
_KEYWORDS = ["fly", "smoke", "grenades", "psychic", "stealth", "scout", "walker", "transport"]
_KEYWORDS += ["armoured", "drop", "swarm", "ancient"]
_ROLES = ["character", "infantry", "vehicle"]
_HEADINGS = ["status", "catalogue", "unit", "group", "option", "models", "points", "categories"]
_LINES_ON_A_PAGE, _COLUMN_WIDTH = 48, 22


class Season(NamedTuple):
    old: list
    new: list
    rows: list
    """What the price list can't say, under `_HEADINGS`."""


def _named(name):
    plain = name.lower().replace("é", "e").replace("ä", "a").replace("’", "")
    return {"code": re.sub("[^a-z0-9]+", "-", plain).strip("-"), "name": name}


def _plain_name(unit):
    return re.sub(r" \(\d+\)$", "", unit["name"])


def _families(army):
    """Return the steps of each unit, by its plain name."""
    families = defaultdict(list)
    for unit in army["units"]:
        families[_plain_name(unit)].append(unit)
    return families


def _groups(army, name):
    return [
        group for unit in army["units"] for group in unit["option_groups"] if group["name"] == name
    ]


def _enhancements(army):
    return _groups(army, "Enhancements")[0]["options"]


def _fresh(rng, nouns, taken):
    names = [name for name in map(" ".join, product(_KINDS, nouns)) if name not in taken]
    return rng.choice(names)


def _step(unit, fewest, most, points):
    name = f"{_plain_name(unit)} ({most})"
    sizes = {"points": points, "min_models": fewest, "max_models": most}
    return copy.deepcopy(unit) | _named(name) | sizes


def _new_unit(rng, army, role, enhancements, taken=()):
    """Return a unit, or its steps. Armies draw on the same names, at their own prices."""
    nouns = {"character": _LEADERS, "infantry": _SQUADS, "vehicle": _VEHICLES}[role]
    keywords = rng.sample(_KEYWORDS, rng.choice([3, 4, 4, 4, 5, 10]))
    gear = rng.sample(list(product(_KINDS, _GEAR)), rng.randint(2, 6))
    groups = [_named("Wargear") | {"options": [_named(" ".join(name)) for name in gear]}]
    if role == "character":
        groups.append(_named("Enhancements") | {"options": copy.deepcopy(enhancements)})
    unit = _named(_fresh(rng, nouns, {*_families(army), *taken})) | {
        "categories": [role, army["code"], *keywords],
        "points": 5 * rng.randint(10, 40),
        "option_groups": groups,
    }
    if role != "infantry":
        return [unit]
    if rng.random() < 0.3:
        return [unit | {"min_models": 5}]
    return [
        _step(unit, 5 * step - 4 if step > 1 else 5, 5 * step, unit["points"] * step - 5 * step**2)
        for step in range(1, rng.choice([2, 2, 2, 3, 4]) + 1)
    ]


def _detachment_type(rng, army):
    taken = {kind["name"] for kind in army["detachment_types"]}
    slots = [{"category": role} for role in _ROLES]
    return _named(_fresh(rng, ["Spearhead", "Cohort"], taken)) | {"slots": slots}


def _army(rng, name, size):
    army = _named(name) | {"version": "1.0", "units": [], "detachment_types": []}
    relics = rng.sample(list(product(_KINDS, _RELICS)), rng.randint(16, 30))
    enhancements = [_named(" ".join(name)) | {"points": 5 * rng.randint(3, 8)} for name in relics]
    for number in range(size):
        role = ("character", "infantry", "character", "infantry", "vehicle", "vehicle", "infantry")
        army["units"] += _new_unit(rng, army, role[number % 7], enhancements)
    for _ in range(max(2, size // 6)):
        army["detachment_types"].append(_detachment_type(rng, army))
    counts = []
    for name, steps in _families(army).items():
        code = _named(name)["code"]
        for step in steps if steps[1:] else ():
            step["categories"].append(code)
        counts.append({"type": "count", "category" if steps[1:] else "unit": code, "max": 30})
    return army | {"constraints": counts}


class _Update:
    """Makes the season's changes, each to something that no other has touched."""

    def __init__(self, rng, armies):
        self.rng, self.armies, self.rows, self._touched = rng, armies, [], set()

    def _any_army(self):
        return self.rng.choices(self.armies, [len(army["units"]) for army in self.armies])[0]

    def _untouched(self, candidates):
        while True:
            army = self._any_army()
            names = [name for name in candidates(army) if (army["code"], name) not in self._touched]
            if names:
                name = self.rng.choice(names)
                self._touched.add((army["code"], name))
                return army, name

    def _names_touched(self, army):
        return {name for code, name in self._touched if code == army["code"]}

    def _unit(self, least_steps=1):
        army, name = self._untouched(
            lambda army: [n for n, steps in _families(army).items() if len(steps) >= least_steps]
        )
        return army, name, _families(army)[name]

    def _enhancement(self):
        return self._untouched(lambda army: [option["name"] for option in _enhancements(army)])

    def _row(self, status, army, **cells):
        self.rows.append({"status": status, "catalogue": army["name"], **cells})

    def _drop(self, army, units):
        codes = {unit["code"] for unit in units}
        army["units"] = [unit for unit in army["units"] if unit["code"] not in codes]
        army["constraints"] = [
            rule for rule in army["constraints"] if rule.get("unit") not in codes
        ]

    def value(self, number):
        change = self.rng.choice([-10, -5, -5, 5, 5, 10])
        if number % 5 == 0:
            army, name = self._enhancement()
            for group in _groups(army, "Enhancements"):
                next(it for it in group["options"] if it["name"] == name)["points"] += change
        elif number % 20 == 1:
            army, name, steps = self._unit()
            for step in steps:
                step["categories"].append("veteran")
            self._row("", army, unit=name, categories=", ".join(steps[0]["categories"]))
        else:
            self.rng.choice(self._unit()[2])["points"] += change

    def new_option(self, number):
        if number % 4:
            army = self._any_army()
            taken = self._names_touched(army)
            name = _fresh(self.rng, _RELICS, taken | {it["name"] for it in _enhancements(army)})
            option = _named(name) | {"points": 5 * self.rng.randint(3, 8)}
            for group in _groups(army, "Enhancements"):
                group["options"].append(dict(option))
            cells = {"unit": "*", "group": "Enhancements", "points": option["points"]}
        else:
            army, unit, steps = self._unit()
            taken = self._names_touched(army)
            name = _fresh(self.rng, ["drone", "turret"], taken)
            cells = {"unit": unit, "group": "Wargear" if number % 8 else "Support"}
            for step in steps:
                if number % 8:
                    step["option_groups"][0]["options"].append(_named(name))
                else:
                    step["option_groups"].append(_named("Support") | {"options": [_named(name)]})
        self._touched.add((army["code"], name))
        self._row("new", army, option=name, **cells)

    def removal(self, number):
        if number % 3:
            army, name, steps = self._unit()
            self._drop(army, steps)
            self._row("retired", army, unit=name)
        else:
            army, name = self._enhancement()
            for group in _groups(army, "Enhancements"):
                group["options"] = [it for it in group["options"] if it["name"] != name]
            self._row("retired", army, unit="*", option=name)

    def steps(self, number):
        army, name, (*_, last) = self._unit(least_steps=3 if number % 2 else 2)
        most = last["max_models"]
        if number % 2:
            self._drop(army, [last])
            self._row("retired", army, unit=name, models=most)
        else:
            army["units"].append(step := _step(last, most + 1, most + 5, last["points"] + 45))
            self._row(
                "new",
                army,
                unit=name,
                models=f"{most + 1}-{most + 5} models",
                points=step["points"],
            )

    def new_unit(self, number):
        army = self._any_army()
        retired = self._names_touched(army)
        steps = _new_unit(self.rng, army, _ROLES[number % 3], _enhancements(army), retired)
        name = _plain_name(steps[0])
        army["units"] += steps
        categories = ", ".join(steps[0]["categories"])
        for step in steps:
            fewest = step.get("min_models", 1)
            most = step.get("max_models", fewest)
            models = f"{fewest}-{most} models" if fewest < most else most
            cells = {"models": models, "points": step["points"], "categories": categories}
            self._row("new", army, unit=name, **cells)
        for group in steps[0]["option_groups"]:
            for option in group["options"]:
                cells = {"option": option["name"], "points": option.get("points", "")}
                self._row("new", army, unit=name, group=group["name"], **cells)

    def new_detachment_type(self, number):
        army = self._any_army()
        army["detachment_types"].append(_detachment_type(self.rng, army))


def season(seed=0):
    rng = random.Random(seed)
    old = [_army(rng, *army) for army in zip(_ARMIES, _UNITS_IN_ARMIES, strict=True)]
    update = _Update(rng, copy.deepcopy(old))
    for kind in "value", "removal", "steps", "new option", "new unit", "new detachment type":
        for number in range(MIX[kind]):
            getattr(update, kind.replace(" ", "_"))(number)
    return Season(old, update.armies, update.rows)


def price_list(old, new):
    """Return every price, as a PDF of narrow columns gives them, with the changes in brackets."""

    def priced(label, item, before):
        change = item["points"] - before.get(item["name"], item)["points"]
        price = f"({change:+}) " * bool(change) + f"{item['points']} pts"
        *first, last = textwrap.wrap(label, _COLUMN_WIDTH - 4)
        return [*first, f"{last} ".ljust(40 - len(price), ".") + f" {price}"]

    lines = ["FIELD MANUAL", "Points for the season of 2027, version 2.1"]
    for was, army in zip(old, new, strict=True):
        before = {item["name"]: item for item in [*was["units"], *_enhancements(was)]}
        lines.append(army["name"].upper())
        for name, steps in sorted(_families(army).items()):
            lines += textwrap.wrap(name, _COLUMN_WIDTH)
            for step in steps:
                models = step.get("max_models", step.get("min_models", 1))
                lines += priced(f"{models} model{'s' * (models > 1)}", step, before)
        lines.append("ENHANCEMENTS")
        for option in _enhancements(army):
            lines += priced(option["name"], option, before)
    pages = range(0, len(lines), _LINES_ON_A_PAGE)
    return "".join(
        "\n".join([*lines[start : start + _LINES_ON_A_PAGE], "Free to copy for play", f"{page}\n"])
        for page, start in enumerate(pages, 1)
    )


def write_season(folder, seed=0):
    """Commit catalogues/CODE.json, nine lists, `TABLE` and `PRICE_LIST` to a new repository."""
    old, new, rows = season(seed)
    for army in old:
        write(folder / f"catalogues/{army['code']}.json", workloads.indented(army))
    for number, army in enumerate(old[:9]):
        fielded = workloads.army(muster.read_catalogue(army), 1, 8, seed + number)
        write(folder / f"lists/{number}.json", workloads.as_the_engine_writes(fielded))
    table = io.StringIO()
    writer = csv.DictWriter(table, _HEADINGS)
    writer.writeheader()
    writer.writerows(rows)
    write(folder / TABLE, table.getvalue())
    write(folder / PRICE_LIST, price_list(old, new))
    Repository(folder).commit()


def _facts(army, lasting):
    """Return what an army says, by name. An option is one fact for all the `lasting` units."""
    facts = defaultdict(list)
    catalogue = muster.read_catalogue(army)
    for unit in sorted(catalogue.units, key=lambda unit: unit.name):
        options = [
            (option.name, (unit.name, group.name, group.min, group.max, option.points, option.max))
            for group in unit.option_groups
            for option in group.options
        ]
        sizes = unit.min_models, unit.max_models
        values = sizes, unit.points, unit.points_per_model, unit.categories
        if unit.name in lasting:
            for name, place in options:
                facts["option", name].append(place)
        else:
            values += (sorted(options),)
        facts["unit", _plain_name({"name": unit.name})].append(values)
    for kind in catalogue.detachment_types:
        facts["detachment type", kind.name].append(kind.slots)
    return facts


def _kind_of_change(noun, before, wanted):
    if not (before and wanted):
        return f"new {noun}" if wanted else "removal"
    return "steps" if len(before) != len(wanted) else "value"


def count_changes(folder, seed=0):
    """Count the update's changes that the catalogues have, and any that are no part of it."""
    old, new, _ = season(seed)
    total, made, wrong = Counter(), Counter(), []
    for was, army in zip(old, new, strict=True):
        found = json.loads((folder / f"catalogues/{army['code']}.json").read_bytes())
        lasting = {unit["name"] for unit in was["units"]} & {unit["name"] for unit in army["units"]}
        before, wanted, now = (_facts(data, lasting) for data in (was, army, found))
        for key in sorted({*before, *wanted, *now}):
            if before[key] != wanted[key]:
                kind = _kind_of_change(key[0], before[key], wanted[key])
                total[kind] += 1
                made[kind] += now[key] == wanted[key]
            if now[key] not in (before[key], wanted[key]):
                wrong.append(f"{army['code']}: {' '.join(key)}")
    share = made.total() / total.total()
    return {"total": dict(total), "made": dict(made), "share": share, "wrong": wrong}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "count"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.action == "write":
        write_season(options.folder, options.seed)
    else:
        print(json.dumps(count_changes(options.folder, options.seed)))
