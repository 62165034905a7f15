"""The lints agree with trying every army: no false alarm, and no miss of what they cover."""

import json
from collections import Counter

from tests.rules.test_lints import Editor
from tests.support.brute_force import landing, prices, tiny

SEEDS = range(300)


def linted(catalogue):
    """For each rule, the units, types or constraints that it marks."""
    editor = Editor(json.dumps(catalogue))
    marked = {}
    for _, problem in editor.diagnostics:
        items = [
            item
            for key in ("units", "detachment_types", "constraints")
            for item in catalogue[key]
            for text in [json.dumps(item)]
            if text in editor.text[max(0, problem.end - len(text)) : problem.start + len(text)]
        ]
        marked.setdefault(problem.rule.name, []).append(items[0])
    return marked


def codes(items):
    return {item["code"] for item in items}


def test_what_a_lint_rules_out_is_in_no_legal_army():
    seen = Counter()
    for seed in SEEDS:
        catalogue, truth = tiny(seed)
        marked = linted(catalogue)
        seen.update(marked.keys())
        for rule in "unit-fits-no-slot", "group-unsatisfiable":
            for code in codes(marked.get(rule, [])):
                assert not truth.of_unit[code] and code not in truth.banned, seed
        for code in codes(marked.get("slot-unfillable", [])):
            assert not truth.of_type[code], seed
        if "contradictory-constraints" in marked:
            assert not truth.with_a_detachment, seed
        for unit in marked.get("free-extra-models", []):
            full = unit | {"points": 0, "min_models": unit["max_models"]}
            assert prices(unit | {"points": 0})[:1] == prices(full)[:1], seed
    rules = ["unit-fits-no-slot", "group-unsatisfiable", "slot-unfillable", "free-extra-models"]
    assert all(seen[rule] >= 5 for rule in [*rules, "contradictory-constraints"]), seen


def test_no_homeless_unit_broken_group_or_unfillable_slot_is_missed():
    for seed in SEEDS:
        catalogue, truth = tiny(seed)
        marked, kinds = linted(catalogue), catalogue["detachment_types"]
        units = [unit for unit in catalogue["units"] if unit["code"] not in truth.banned]
        held = {category for unit in catalogue["units"] for category in unit["categories"]}
        expected = {
            "unit-fits-no-slot": [u for u in units if not any(landing(u, kind) for kind in kinds)],
            "group-unsatisfiable": [unit for unit in units if not prices(unit)],
            "slot-unfillable": [
                kind
                for kind in kinds
                for slot in kind["slots"]
                if slot["min"] and slot["category"] in held - {landing(u, kind) for u in units}
            ],
        }
        for rule, items in expected.items():
            assert codes(marked.get(rule, [])) == codes(items), (seed, rule)
