"""Seeded catalogues, lists and git histories, and the slips that people make in them."""

import json
import random
import re
import subprocess
import unicodedata
from itertools import product

import msgspec

import muster
from muster.rules.costing import starting_selection
from tests.support.repository import ENVIRONMENT, Repository, write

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
            "name": f"{name()}.{index}",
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
            *({"type": "count", "unit": unit["code"], "max": 500} for unit in unique),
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
    return msgspec.json.format(json.dumps(data, ensure_ascii=False), indent=2) + "\n"


def one_line(data):
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False)


def as_the_engine_writes(army_data):
    """A list's text on one line, with every default spelled out and `[]` for no options."""
    spelled_out = msgspec.to_builtins(muster.read_list(army_data))
    return one_line(spelled_out).replace('"options":{}', '"options":[]')


def with_findings(data, every=6):
    """Change a catalogue so that one unit in `every` has a hint or a warning."""
    for number, unit in enumerate(data["units"][every - 1 :: every]):
        groups = unit["option_groups"]
        if number % 3 == 0:  # free-extra-models, unused-points-per-model
            grows = unit.pop("points_per_model", None)
            unit |= {} if grows else {"points_per_model": 5}
            for group in groups:
                group["min"] = 0
        elif number % 3 == 1:  # unreachable-max
            groups[-1]["max"] = len(groups[-1]["options"]) + 1
        else:  # duplicate-group
            groups[-1]["code"] = groups[0]["code"]
    return data


def write_repository(folder, catalogues, units, lists, seed=0, realistic=False):
    """A folder for each catalogue, with its lists.

    If `realistic`, the catalogues have findings, and the engine wrote the lists, into one folder.
    """
    for number in range(catalogues):
        data = catalogue(units, seed + number, f"game-{number}")
        data = with_findings(data) if realistic else data
        write(folder / f"game-{number}/catalogue.json", indented(data))
        game = muster.read_catalogue(data)
        for index in range(lists // catalogues):
            fielded = army(game, 2, 8, seed + index)
            if realistic:
                write(folder / f"lists/{number}-{index}.json", as_the_engine_writes(fielded))
            else:
                write(folder / f"game-{number}/lists/{index}.json", indented(fielded))


_OWNERS = ["Ash", "Brine", "Écuyer", "Fjörd", "Gale", "Iron", "Lantern", "Moor", "Señal", "Thorn"]
_OWNERS += ["Amber", "Cinder", "Dusk", "Harrow", "Juniper", "Kestrel", "Quarry", "Willow"]
_QUALITIES = ["Ancient", "Burnished", "Cursed", "Gilded", "Hallowed", "Runic", "Weeping", "Wild"]
_TREASURES = ["blade", "mail", "amulet", "banner", "tome", "gift", "heirloom", "oath"]
_GEAR = ["Shield", "Spear", "Great axe", "Longbow", "Sling", "Halberd", "Barding", "Drummer"]
_GEAR += ["Herald", "Champion", "Javelins", "Light armour", "Heavy armour", "Pike", "Warhorse"]
_TROOPS = ["wardens", "riders", "reavers", "archers", "hounds", "marshal", "seer", "colossus"]


def _named(name):
    letters = unicodedata.normalize("NFKD", name.lower()).encode("ascii", "ignore").decode()
    return {"code": letters.replace(" ", "-"), "name": name}


def real_shape(catalogues=51, seed=0):
    """One community's catalogues, which are mostly copies since the format has no sharing.

    51 of them take about 11 MB, and every other one has a hint or a warning. Heroes carry long
    groups of items that all armies share and short ones of their own army. Ordinary gear has the
    same code everywhere, and different prices on purpose.
    """
    rng = random.Random(seed)

    def treasury(title, kind, size, owners):
        names = rng.sample(list(product(_QUALITIES, owners)), size)
        options = [
            _named(f"{quality} {kind} of {owner}") | {"points": 5 * rng.randint(1, 20)}
            for quality, owner in names
        ]
        return _named(title) | {"options": options, "max": rng.randint(1, 2)}

    def gear(title, names):
        options = [
            _named(name)
            | {"points": rng.randint(1, 12)}
            | ({"per_model": True} if rng.random() < 0.3 else {})
            for name in names
        ]
        return _named(title) | {"options": options}

    common = [
        treasury(f"Common {kind}s", kind, size, _OWNERS)
        for kind, size in zip(_TREASURES, (33, 22, 22, 19, 14), strict=False)
    ]
    kits = [("Weapons", 0, 4), ("Armour", 4, 7), ("Command", 7, 10), ("Extras", 10, 13)]
    kits += [("Reach", 13, 14), ("Mount", 14, 15)]

    def unit(index, name, own_treasuries, own_gear):
        role = "hero" if index % 3 == 0 else ROLES[1 + index % 5]
        data = _named(name) | {"categories": [role], "points": 5 * rng.randint(8, 60)}
        groups = [rng.choice(variants) for variants in own_gear if rng.random() < 0.6]
        if role == "hero":
            groups += [group for group in common + own_treasuries if rng.random() < 0.78]
        else:
            data |= {"points_per_model": rng.randint(4, 30), "min_models": 5, "max_models": 20}
            groups += common[3:4] if rng.random() < 0.3 else []
        return data | {"option_groups": groups}

    def game(number):
        title = f"{_OWNERS[number % len(_OWNERS)]} realm {number}"
        size = {0: 57, 1: 11}.get(number) or round(rng.triangular(12, 44, 22))
        own_treasuries = [
            treasury(f"Realm {kind}s", kind, rng.randint(4, 8), [title]) for kind in _TREASURES[5:]
        ]
        own_gear = [[gear(kit, _GEAR[first:stop]) for _ in range(7)] for kit, first, stop in kits]
        names = rng.sample([f"{owner} {kind}" for owner in _OWNERS for kind in _TROOPS], size)
        units = [
            unit(index, f"{name} of realm {number}", own_treasuries, own_gear)
            for index, name in enumerate(names)
        ]
        if number % 2 == 0:  # unused-points-per-model
            units[3] |= {"points_per_model": 10}
        slots = [{"category": role, "max": 200} for role in ROLES]
        shares = [
            {"type": "points-share", "category": role, "max_percent": 50} for role in ROLES[::2]
        ]
        counts = [
            {"type": "count", "unit": unit["code"], "max": 30}
            for unit in rng.sample(units, rng.randint(4, min(size, 14)))
        ]
        data = _named(title) | {
            "version": "1.0",
            "units": units,
            "detachment_types": [_named("Battle host") | {"slots": slots}],
            "constraints": shares + counts,
        }
        return json.loads(json.dumps(data))  # So that a change to one copy leaves the others.

    return [game(number) for number in range(catalogues)]


def write_real_shape(folder, catalogues=51, lists=30, seed=0):
    """catalogues/CODE.json, and legal lists in lists/ as the engine writes them."""
    games = real_shape(catalogues, seed)
    for data in games:
        write(folder / f"catalogues/{data['code']}.json", indented(data))
    for index in range(lists):
        game = muster.read_catalogue(games[index % len(games)])
        write(folder / f"lists/{index}.json", as_the_engine_writes(army(game, 1, 12, seed + index)))


def write_history(folder, releases=10, unrelated=5000):
    """Make a folder a git repository whose main branch ends with the files as they are.

    Each catalogue at version 1.0 was released before as 0.1, 0.2 and so on. The unrelated commits
    are spread evenly after the releases, and each changes one file in notes/.
    """
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
    version = re.compile(rb'(?<="version":) ?"1\.0"')
    catalogues = {name: data for name, data in files.items() if version.search(data)}

    def commits():
        for release in range(1, releases):
            earlier = b' "0.%d"' % release
            yield {name: version.sub(earlier, data) for name, data in catalogues.items()}
            yield from notes(release)
        yield files
        yield from notes(releases)

    def notes(release):
        for number in range(unrelated // releases):
            yield {f"notes/{number % 50}.md": b"Note %d.%d\n" % (release, number)}

    repository = Repository(folder)
    command = ["git", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdin=subprocess.PIPE) as git:
        for moment, changed in enumerate(commits(), 1_700_000_000):
            git.stdin.write(b"commit refs/heads/main\n")
            git.stdin.write(b"committer Muster tests <tests@example.invalid> %d +0000\n" % moment)
            git.stdin.write(b"data 6\nChange\n")
            for name, data in changed.items():
                git.stdin.write(
                    b"M 644 inline %b\ndata %d\n%b\n" % (name.encode(), len(data), data)
                )
    assert git.returncode == 0
    repository.git("reset", "--hard")
    return repository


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
