"""Seeded catalogues and lists of any size, and the slips that people make in them."""

import json
import random
import re

import muster
from muster.rules.pricing import starting_selection

ROLES = ["hero", "troops", "elite", "cavalry", "artillery", "monster"]
TRAITS = ["northern", "southern", "veteran", "flying", "undead", "mounted", "stealthy", "armoured"]
WORDS = ["Ash", "Brine", "Écuyer", "Fjörd", "Gale", "Iron", "Lance", "Moor", "Señal", "Thorn"]


def catalogue(units, seed=0, code="game"):
    rng = random.Random(seed)

    def name():
        return f"{rng.choice(WORDS)} {rng.choice(WORDS).lower()} {rng.randrange(1000)}"

    def option(group, index):
        extra = {"per_model": True} if rng.random() < 0.2 else {}
        return {
            "code": f"option-{group}-{index}",
            "name": name(),
            "points": rng.randrange(20),
        } | extra

    def group(index):
        options = [option(index, position) for position in range(rng.randint(2, 4))]
        return {
            "code": f"group-{index}",
            "name": name(),
            "min": rng.randint(0, 1),
            "max": rng.randint(1, 2),
            "options": options,
        }

    def unit(index):
        data = {
            "code": f"{rng.choice(TRAITS)}-{index}",
            "name": name(),
            "categories": [ROLES[index % len(ROLES)], *rng.sample(TRAITS, rng.randint(1, 2))],
            "points": rng.randint(20, 200),
        }
        if rng.random() < 0.5:
            data |= {"min_models": 5, "max_models": 10, "points_per_model": rng.randint(3, 20)}
        return data | {"option_groups": [group(position) for position in range(rng.randint(2, 3))]}

    entries = [unit(index) for index in range(units)]
    unique = rng.sample(entries, min(units // 10, 190))
    return {
        "code": code,
        "name": name(),
        "version": "1.0",
        "units": entries,
        "detachment_types": [
            {
                "code": f"host-{index}",
                "name": name(),
                "slots": [{"category": role, "max": 200} for role in ROLES],
            }
            for index in range(4)
        ],
        "max_detachments": 20,
        "constraints": [
            {"type": "points-share", "category": "hero", "max_percent": 90},
            *({"type": "count", "unit": one["code"], "max": 500} for one in unique),
        ],
    }


def army(game, detachments, units, seed=0):
    """A legal list for a catalogue that was read with `muster.read_catalogue`."""
    rng = random.Random(seed)
    return {
        "id": f"list-{seed}",
        "name": f"{rng.choice(WORDS)} host",
        "catalogue": game.code,
        "catalogue_version": game.version,
        "points_limit": 1_000_000,
        "detachments": [
            {
                "type": rng.choice(game.detachment_types).code,
                "units": [starting_selection(rng.choice(game.units)) for _ in range(units)],
            }
            for _ in range(detachments)
        ],
    }


def indented(data):
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def one_line(data):
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False)


def write_repository(folder, catalogues, units, lists, seed=0):
    for number in range(catalogues):
        data = catalogue(units, seed + number, f"game-{number}")
        (folder / f"game-{number}/lists").mkdir(parents=True)
        (folder / f"game-{number}/catalogue.json").write_bytes(indented(data).encode())
        game = muster.read_catalogue(data)
        for index in range(lists // catalogues):
            text = indented(army(game, 2, 8, seed + index))
            (folder / f"game-{number}/lists/{index}.json").write_bytes(text.encode())


def slip(text, rng, breaking):
    """A keystroke at a random place, as start, end and new text."""
    pattern, new = rng.choice(
        [('"', ""), ("[{}]", ""), (",", ""), (r"(?<=:)", '"')]
        if breaking
        else [(r'(?<=": )[1-9]|(?<=":)[1-9]', str(rng.randint(1, 9))), (r'(?<=[a-z])(?=")', "s")]
    )
    search = re.compile(pattern).search
    found = search(text, rng.randrange(len(text))) or search(text)
    return found.start(), found.end(), new
