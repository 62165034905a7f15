"""Times `muster audit` on generated catalogues: `python -m tests.bench.audit [SEED…]`."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from tests.support.workloads import write_real_shape

ROLES = {
    "commander": (12, 50, 220),
    "line": (24, 40, 140),
    "veteran": (20, 70, 260),
    "outrider": (14, 60, 220),
    "artillery": (14, 80, 320),
    "carrier": (8, 50, 130),
    "colossus": (5, 300, 1100),
    "bastion": (3, 60, 400),
}
"""Each role's share of the units, and its range of prices."""
SIZES = [(300, 30), (2000, 200)]
LIMITS = [None, 2000, 750]


def option_group(random, number):
    options = [
        {
            "code": f"gear-{number}-{index}",
            "name": f"Gear {index}",
            "points": random.choice([0, 1, 2, 3, 5, 5, 10, 15, 25]),
            "max": random.choice([1, 1, 1, 2, 3]),
            "per_model": random.random() < 0.25,
        }
        for index in range(random.randint(2, 5))
    ]
    least, most = random.choice([(0, 1), (1, 1), (0, 2), (1, 2), (0, 3)])
    return {"code": f"kit-{number}", "name": "Kit", "min": least, "max": most, "options": options}


def unit(random, number, factions, traits):
    (role,) = random.choices(list(ROLES), [weight for weight, *_ in ROLES.values()])
    categories = [role, random.choice(factions), *random.sample(traits, random.randint(0, 3))]
    if role == "veteran" and random.random() < 0.15:
        categories.insert(1, "line")
    if role == "commander" and random.random() < 0.4:
        categories.append("warlord")
    data = {
        "code": f"{role}-{number}",
        "name": f"{role.title()} {number}",
        "categories": categories,
        "points": random.randrange(*ROLES[role][1:], random.choice([1, 5, 5])),
        "option_groups": [
            option_group(random, position) for position in range(random.randint(0, 4))
        ],
    }
    if role in ("line", "veteran", "outrider"):
        fewest = random.choice([3, 5, 10])
        data |= {"min_models": fewest, "max_models": fewest * random.randint(1, 3)}
        data["points_per_model"] = data["points"] // fewest
    return data


def detachment_type(random, number):
    backbone = "line" if number < 2 else random.choice(list(ROLES)[1:])
    slots = [
        {"category": "commander", "min": 1, "max": random.randint(1, 3)},
        {"category": backbone, "min": random.randint(1, 3), "max": random.randint(4, 8)},
    ]
    others = [role for role in list(ROLES)[1:] if role != backbone]
    for role in others if number == 0 else random.sample(others, random.randint(1, 4)):
        slots.append({"category": role, "max": random.randint(1, 4)})
    most = random.choice([None, 1, 2])
    return {"code": f"formation-{number}", "name": "Formation", "slots": slots, "max": most}


def constraint(random, units, keywords):
    roll = random.random()
    if roll < 0.55:
        most = random.choice([0, 1, 1, 1, 1, 2, 3])
        return {"type": "count", "unit": random.choice(units)["code"], "max": most}
    category = random.choice(keywords)
    if roll < 0.85:
        scope = random.choice(["army", "detachment"])
        return {"type": "count", "category": category, "scope": scope, "max": random.randint(1, 6)}
    return {
        "type": "points-share",
        "category": category,
        "max_percent": random.randrange(15, 65, 5),
    }


def catalogue(seed, unit_count, constraint_count):
    random = Random(seed)
    factions = [f"house-{number}" for number in range(max(3, unit_count // 100))]
    traits = [f"trait-{number}" for number in range(max(8, unit_count // 50))]
    units = [unit(random, number, factions, traits) for number in range(unit_count)]
    constraints = [
        {"type": "count", "category": "warlord", "min": 1, "max": 1},
        {"type": "count", "category": random.choice(traits), "min": random.randint(1, 2)},
        {"type": "points-share", "category": "line", "min_percent": random.choice([20, 25, 30])},
        {"type": "points-share", "category": "commander", "max_percent": random.choice([25, 35])},
        {"type": "points-share", "category": "colossus", "max_percent": random.choice([25, 40])},
    ]
    while len(constraints) < constraint_count:
        constraints.append(constraint(random, units, factions + traits))
    return {
        "code": "generated",
        "name": "Generated",
        "version": str(seed),
        "units": units,
        "detachment_types": [detachment_type(random, n) for n in range(4 + unit_count // 250)],
        "max_detachments": random.randint(3, 6),
        "constraints": constraints,
    }


def measure(path, limit):
    command = [sys.executable, "-m", "muster", "audit", str(path), "--format", "json"]
    start = time.perf_counter()
    done = subprocess.run(command + (["--limit", str(limit)] if limit else []), capture_output=True)
    seconds = time.perf_counter() - start
    if not done.stdout:
        sys.exit(done.stderr.decode())
    report = json.loads(done.stdout)
    undecided = (report["undecided"] or {}).values()
    return (
        json.dumps(report["playable"]),
        report["smallest_limit"] or "none",
        len(report["unfieldable_units"]),
        sum(len(answer) if isinstance(answer, list) else answer for answer in undecided),
        f"{seconds:.1f} s",
    )


def measure_community(folder):
    write_real_shape(folder, lists=0)
    limits = ["--limit=500", "--limit=1000", "--limit=2000"]
    command = [sys.executable, "-m", "muster", "audit", str(folder), "--format", "json", *limits]
    start = time.perf_counter()
    audits = subprocess.run(command, capture_output=True, check=True).stdout.count(b"\n")
    print(f"\nThe real shape at three limits: {audits} audits, {time.perf_counter() - start:.1f} s")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=[1, 2, 3], metavar="SEED")
    seeds = parser.parse_args().seeds
    headings = ["Units", "Constraints", "Seed", "`--limit`", "Playable", "Smallest limit"]
    headings += ["Unfieldable units", "Undecided", "Time"]
    row(*headings)
    row(*["---"] * len(headings))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "generated.json")
        for size in SIZES:
            for seed in seeds:
                path.write_text(json.dumps(catalogue(seed, *size), separators=(",", ":")))
                for limit in LIMITS:
                    row(*size, seed, limit or "none", *measure(path, limit))
        measure_community(Path(folder, "community"))


if __name__ == "__main__":
    main()
