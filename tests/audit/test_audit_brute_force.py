"""The audit agrees with trying every army."""

import copy
from collections import Counter
from random import Random

import pytest

import muster
from muster.audit.clock import Clock
from tests.audit.test_audit import Audit
from tests.support.brute_force import allows, tiny

pytest.importorskip("ortools")

from muster.audit.auditor import audit

SEEDS = range(300)


def limits_to_try(seed, truth):
    """Any limit, and one close to where the game starts to be playable."""
    return None, max(1, (truth.smallest_limit or 10) + Random(seed).randint(-2, 25))


def test_the_command_agrees_with_brute_force(tmp_path):
    seen = Counter()
    for seed in SEEDS:
        catalogue, truth = tiny(seed)
        for limit in limits_to_try(seed, truth):
            report = Audit(tmp_path, catalogue, *(["--limit", limit] if limit else [])).report
            expected = {
                "playable": allows(truth.limits, limit),
                "smallest_limit": truth.smallest_limit,
                "unfieldable_units": [
                    code
                    for code, limits in truth.of_unit.items()
                    if not allows(limits, limit) and code not in truth.banned
                ],
                "unusable_detachment_types": [
                    code for code, limits in truth.of_type.items() if not allows(limits, limit)
                ],
                "undecided": None,
            }
            assert {key: report[key] for key in expected} == expected, (seed, limit)
            rules = [fault["rule"] for fault in report["diagnostics"]]
            if report["playable"]:
                assert "no-legal-army" not in rules
                assert rules.count("detachment-unusable") == len(
                    report["unusable_detachment_types"]
                )
                faulty = {*report["unfieldable_units"]} - {*report["too_dear_units"]}
                assert bool(rules) >= bool(faulty)
                for code in report["too_dear_units"]:
                    assert truth.of_unit[code] >> limit
                for code in faulty if limit and not report["unusable_detachment_types"] else ():
                    fits = truth.of_unit[code]
                    assert not fits or fits % (1 << limit), "Only a higher limit holds it."
            else:
                assert rules == ["no-legal-army"]
            seen.update(set(rules) or ["nothing"])
    assert len(seen) == 4 and min(seen.values()) >= 50, seen


def test_every_possible_has_a_legal_list():
    for seed in SEEDS[::3]:
        data, truth = tiny(seed)
        catalogue = muster.read_catalogue(data)
        limit = limits_to_try(seed, truth)[seed % 2]
        result = audit(catalogue, limit, Clock(600))
        for code, army in [*result.unit_lists.items(), *result.type_lists.items()]:
            assert muster.validate(muster.read_list(muster.to_json(army)), catalogue) == []
            assert limit in (None, army.points_limit)
            held = {
                selection.unit for detachment in army.detachments for selection in detachment.units
            }
            assert code in held | {detachment.type for detachment in army.detachments}


def with_only(data, clauses):
    """The catalogue without its other slot bounds, constraints and numbers of detachments."""
    data = copy.deepcopy(data)
    rules = enumerate(data["constraints"])
    data["constraints"] = [rule for index, rule in rules if ("constraints", index) in clauses]
    for key, loosest in ("min_detachments", 0), ("max_detachments", 20):
        if (key,) not in clauses:
            data[key] = loosest
    for position, kind in enumerate(data["detachment_types"]):
        if ("detachment_types", position, "max") not in clauses:
            kind["max"] = None
        for index, slot in enumerate(kind["slots"]):
            if ("detachment_types", position, "slots", index) not in clauses:
                slot.update(min=0, max=None)
    return muster.read_catalogue(data)


def test_a_clash_is_enough_and_has_nothing_to_spare():
    unplayable = [data for data, truth in map(tiny, SEEDS) if not truth.limits][:40]
    assert len(unplayable) == 40
    for data in unplayable:
        clauses, minimal = audit(muster.read_catalogue(data), None, Clock(600)).conflict
        assert minimal
        assert audit(with_only(data, clauses), None, Clock(600)).playable is False
        for clause in clauses:
            assert audit(with_only(data, clauses - {clause}), None, Clock(600)).playable
