"""The least that a player must change: by example, and against trying every single edit."""

import json
from collections import Counter
from contextlib import suppress
from copy import deepcopy
from itertools import product
from random import Random

import pytest
from msgspec.structs import replace

import muster
from muster.reading.document import Document
from muster.reading.patching import text_edits
from muster.rules.lists.remedies import remedies
from muster.rules.lookup import Lookup
from muster.syntax.text import apply_edits
from tests.support import brute_force, workloads
from tests.support.samples import army, game, repriced


def offered(data, catalogue, constraints=(), limit=None):
    """Each remedy's title, and the list that its edits make of the text."""
    text, found = json.dumps(data), {}
    lookup = Lookup(muster.read_catalogue(catalogue))
    read = muster.read_list(text)
    judged = read if limit is None else replace(read, points_limit=limit)
    for fix in remedies(judged, lookup, constraints):
        edited = apply_edits(text, text_edits(Document(text, "list").reading, fix.edits))
        assert fix.title not in found
        found[fix.title] = muster.read_list(edited)
    return found


def band(*units, **changes):
    return army(detachments=[{"type": "band", "units": list(units)}], **changes)


def scouts(models=5, **options):
    return {"unit": "scouts", "models": models, "options": options}


def reeve(**options):
    return {"unit": "reeve", "options": options}


def test_the_fewest_points_are_given_up_first():
    data = band(reeve(bow=1), scouts(7, bow=1), points_limit=145)
    assert list(offered(data, game(constraints=[]))) == [
        "Swap Bow for Staff on Fen Reeve: 144 of 145 points",
        "Take 6 models, not 7, in Reed Scouts: 137 of 145 points",
        "Drop Bows from Reed Scouts: 135 of 145 points",
    ]


@pytest.mark.parametrize(
    ("units", "title"),
    [
        ([scouts()], "Add Fen Reeve (with Staff) to Band: 110"),
        ([reeve()], "Add Staff to Fen Reeve: 60"),
        ([reeve(wand=1)], 'Swap "wand" for Staff on Fen Reeve: 60'),
        ([reeve(staff=3)], "Drop 2 × Staff from Fen Reeve: 60"),
        ([reeve(staff=1), scouts(1)], "Take 5 models, not 1, in Reed Scouts: 110"),
        ([reeve(staff=1), {"unit": "ghost"}], 'Remove "ghost": 60'),
        ([reeve(staff=1), {"unit": "bog.wyrm-2"}], "Remove Bog Wyrm: 60"),
        ([reeve(staff=1), scouts(9), scouts(), scouts(8)], "Remove the 2nd Reed Scouts: 230"),
    ],
)
def test_titles_say_the_edit_and_its_effect(units, title):
    assert next(iter(offered(band(*units), game()))) == f"{title} of 500 points"


def test_a_detachment_too_many():
    data = army()
    data["detachments"].append({"type": "band", "name": "Reserve", "units": [reeve(staff=1)]})
    assert list(offered(data, game())) == [
        "Remove Reserve: 132 of 500 points",
        "Remove Band: 60 of 500 points",
    ]


@pytest.mark.parametrize(
    ("data", "changes"),
    [
        (band(reeve(bow=1), {"unit": "scuots", "models": 5}), '"scuots" to "scouts"'),
        (band(reeve(bwo=1), scouts()), '"bwo" to "bow"'),
        (
            army(detachments=[{"type": "bnad", "units": [reeve(bwo=1), scouts()]}]),
            '"bnad" to "band" and "bwo" to "bow"',
        ),
    ],
)
def test_the_remedy_for_a_misspelling_is_the_right_spelling(data, changes):
    meant = muster.read_list(band(reeve(bow=1), scouts()))
    assert offered(data, game()) == {f"Change {changes}: 115 of 500 points": meant}


def test_a_misspelt_option_of_a_misspelt_unit_is_respelt_too():
    [title] = offered(band({"unit": "reve", "options": {"staf": 1}}, scouts()), game())
    assert title.startswith('Change "reve" to "reeve" and "staf" to "staff"')


def test_a_misspelt_unit_is_not_removed_to_save_its_points():
    data = band(reeve(staff=1), {"unit": "scuots", "models": 5}, points_limit=100)
    assert offered(data, game(constraints=[])) == {}


def test_a_unit_moves_to_a_detachment_that_takes_it():
    wyrm, data = {"unit": "bog.wyrm-2"}, band(reeve(staff=1), scouts(6, bow=1))
    meant = army(detachments=[*data["detachments"], {"type": "lair", "units": [wyrm]}])
    data = band(reeve(staff=1))
    data["detachments"].append({"type": "lair", "units": [wyrm, scouts(6, bow=1)]})
    first = next(iter(offered(data, game()).items()))
    assert first == ("Move Reed Scouts to Band: 252 of 500 points", muster.read_list(meant))


def test_an_empty_detachment_is_removed():
    catalogue, data = game(), army()
    catalogue["detachment_types"][1]["slots"][0]["min"] = 1
    data["detachments"].append({"type": "lair"})
    assert list(offered(data, catalogue)) == [
        "Remove Lair: 132 of 500 points",
        "Add Bog Wyrm to Lair: 252 of 500 points",
    ]


@pytest.mark.parametrize(
    ("types", "title"),
    [
        (["lair", "lair"], "Change the type of the 1st Lair to Band"),
        (["band", "band"], "Change the type of the 2nd Band to Lair"),
        (["vanguard", "lair"], 'Change the type of "vanguard" to Band'),
    ],
)
def test_a_wrong_type_is_changed(types, title):
    def typed(first, second):
        lair = {"type": second, "units": [{"unit": "bog.wyrm-2"}]}
        return army(detachments=[army()["detachments"][0] | {"type": first}, lair])

    first = next(iter(offered(typed(*types), game()).items()))
    assert first == (f"{title}: 252 of 500 points", muster.read_list(typed("band", "lair")))


def stepped_game(*constraints):
    """The game with Wardens at 60 points for 5 models, and 110 for 6 to 10."""
    data = game(constraints=list(constraints))
    scouts = data["units"][1] | {"points_per_model": 0}
    for least, most, points in (5, 5, 60), (6, 10, 110):
        step = {"code": f"wardens-{most}", "name": f"Wardens ({most})", "points": points}
        data["units"].append(scouts | step | {"min_models": least, "max_models": most})
    return data


def wardens(step, models, **options):
    return {"unit": f"wardens-{step}", "models": models, "options": options}


def test_a_remedy_takes_another_step_and_keeps_the_options():
    found = offered(band(reeve(staff=1), wardens(10, 10, bow=1), points_limit=150), stepped_game())
    assert next(iter(found.items())) == (
        "Take 5 models, not 10, in Wardens: 130 of 150 points",
        muster.read_list(band(reeve(staff=1), wardens(5, 5, bow=1), points_limit=150)),
    )
    found = offered(band(reeve(staff=1), wardens(5, 7)), stepped_game())
    assert "Pay for 7 models in Wardens: 170 of 500 points" in found


def test_another_step_can_mend_a_count():
    catalogue = stepped_game({"type": "count", "unit": "wardens-10", "max": 1})
    found = offered(band(reeve(staff=1), wardens(10, 10), wardens(10, 10)), catalogue)
    assert next(iter(found)) == "Take 5 models, not 10, in the 1st Wardens: 230 of 500 points"


def test_the_same_edit_to_a_twin_is_offered_once():
    data = band(reeve(staff=1), scouts(bow=1), scouts(bow=1), points_limit=175)
    assert list(offered(data, game(constraints=[]))) == [
        "Drop Bows from the 1st Reed Scouts: 170 of 175 points",
        "Remove the 1st Reed Scouts: 120 of 175 points",
    ]


def test_a_list_that_new_prices_broke_also_moves_to_the_new_version():
    catalogue = repriced(55, version="1.1", constraints=[])
    title, mended = next(iter(offered(army(points_limit=132), catalogue).items()))
    assert title == 'Drop Bows from Reed Scouts and move to version "1.1": 125 of 132 points'
    assert muster.validate(mended, muster.read_catalogue(catalogue)) == []


def test_another_limit_is_aimed_at_and_not_written():
    found = offered(army(), game(constraints=[]), limit=125)
    assert found["Drop Bows from Reed Scouts: 120 of 125 points"].points_limit == 500


@pytest.mark.parametrize(
    "data", [army(), army(catalogue="other", points_limit=100), band(reeve(), scouts(1))]
)
def test_nothing_is_offered_where_no_single_edit_is_needed_or_would_do(data):
    assert offered(data, game()) == {}


def test_the_engines_limit_on_selections_is_kept():
    catalogue = game(constraints=[{"type": "count", "unit": "bog.wyrm-2", "min": 201}])
    lair = {"type": "lair", "units": [{"unit": "bog.wyrm-2"}] * 200}
    assert offered(army(detachments=[lair], points_limit=50_000), catalogue) == {}


class RoundTotal:
    """No rule of the format is like it: a larger change can mend what a smaller one doesn't."""

    calls = 0

    def __init__(self, step, path=()):
        self.step, self.path = step, path

    def check(self, army, catalogue, costing):
        self.calls += 1
        if costing.total % self.step:
            yield muster.Violation("constraint", "Not round.", path=self.path)


def test_the_largest_list_asks_own_constraints_only_so_often():
    catalogue = workloads.catalogue(2000)
    data = workloads.army(muster.read_catalogue(catalogue), 20, 200)
    never = RoundTotal(10**9, ("detachments", 3, "units", 7))
    assert offered(data, catalogue, [never]) == {}
    assert 1 < never.calls < 60


def army_rules(catalogue, *rules):
    return [muster.read_army_rules({"army_rules": list(rules)}, [muster.read_catalogue(catalogue)])]


class Counting:
    calls = 0

    def __init__(self, constraint):
        self.constraint = constraint

    def check(self, *arguments):
        self.calls += 1
        return self.constraint.check(*arguments)


@pytest.mark.parametrize(
    ("rule", "natural"),
    [
        ({"groups": ["common-blades"], "count": "options", "each": True, "max": 1}, "Drop {relic}"),
        ({"groups": ["common-blades"], "count": "option-points", "max": 5}, "Drop {relic}"),
        ({"categories": ["hero"], "max": 1, "per_points": 1000}, "Remove the 2nd {hero}"),
        ({"categories": ["hero"], "max": 1, "unless": {"categories": ["monster"]}}, "Remove the 2"),
    ],
)
def test_what_goes_over_an_army_rule_is_dropped_after_few_tries(rule, natural):
    [catalogue] = workloads.real_shape(1)
    catalogue["constraints"] = []
    hero, relic = next(
        (unit, option)
        for unit in catalogue["units"]
        for group in unit["option_groups"]
        for option in group["options"]
        if (group["code"], option["points"]) == ("common-blades", 5)
    )
    units = [{"unit": hero["code"], "options": {relic["code"]: 1}}] * 2
    data = army(catalogue=catalogue["code"], points_limit=1500)
    data["detachments"] = [{"type": "battle-host", "units": units}]
    rules = Counting(*army_rules(catalogue, rule))
    found = offered(data, catalogue, [rules])
    natural = natural.format(relic=f"{relic['name']} from the 2nd", hero=hero["name"])
    assert [title for title in found if title.startswith(natural)]
    assert len(found) <= 3 and rules.calls < 100


def random_list(random, catalogue):
    def selection(unit):
        options = {
            option["code"]: random.randint(1, option["max"] + (random.random() < 0.05))
            for group in unit["option_groups"]
            for option in random.sample(group["options"], random.randint(bool(group["min"]), 1))
        }
        if random.random() < 0.03:
            options["unheard-of"] = 1
        models = random.randint(unit["min_models"], unit["max_models"] + (random.random() < 0.05))
        return {"unit": unit["code"], "models": models, "options": options}

    def detachment(kind):
        units = [
            unit
            for unit in catalogue["units"]
            if brute_force.landing(unit, kind) or random.random() < 0.05
        ]
        chosen = random.choices(units, k=random.randint(0, 3)) if units else []
        return {"type": kind["code"], "units": list(map(selection, chosen))}

    number = random.randint(catalogue["min_detachments"], catalogue["max_detachments"])
    kinds = random.choices(catalogue["detachment_types"], k=number)
    about = {"catalogue": "tiny", "catalogue_version": "1", "points_limit": random.randint(5, 70)}
    return army(detachments=list(map(detachment, kinds)), **about)


def roomy_catalogue(random):
    """With more options, and fewer rules, than those that the audit is tried on."""
    plain = brute_force.random_catalogue(random)
    del plain["constraints"][2:]
    for slot in (slot for kind in plain["detachment_types"] for slot in kind["slots"]):
        slot.update(min=min(slot["min"], random.randint(0, 1)), max=slot["max"] + 1)
    for unit in plain["units"]:
        unit["option_groups"].append(brute_force.random_group(random, 2))
        for number, group in enumerate(unit["option_groups"], 3):
            group["options"] += brute_force.random_group(random, number)["options"]
            group["min"] = min(group["min"], 1)
    # The first unit comes in two steps.
    small = plain["units"][0]
    most = small["max_models"] + 2
    sizes = {"min_models": most - 1, "max_models": most, "points": small["points"] + 6}
    plain["units"].append(small | sizes | {"code": "step", "name": f"Step ({most})"})
    small["name"] = f"Step ({small['max_models']})"
    return plain


def nearly_legal_list(random, plain, catalogue, constraints):
    """Most random lists break too many rules for one edit to mend."""
    for _ in range(25):
        data = random_list(random, plain)
        total = muster.cost(muster.read_list(data), catalogue).total
        data["points_limit"] = max(1, total + random.choice([-9, -4, -2, -1, 0, 3, 10, 40]))
        broken = muster.validate(muster.read_list(data), catalogue, constraints)
        if total and 1 <= len(broken) <= random.choice([1, 1, 2]):
            return data
    return None


def edited_selections(selection, unit):
    groups = [[option["code"] for option in group["options"]] for group in unit["option_groups"]]
    known, taken = [code for group in groups for code in group], selection["options"]
    steps = ["unit-0", "step"] if unit["name"].startswith("Step") else [unit["code"]]
    for code, models in product(steps, range(1, 9)):
        yield selection | {"unit": code, "models": models}
    for old, new, times in product([*taken, None], [*known, None], range(1, 5)):
        is_across_groups = (
            old in known and new and not any({old, new} <= {*group} for group in groups)
        )
        if times <= taken.get(old, times) and not is_across_groups:
            counts = Counter(taken) - Counter({old: times}) + Counter({new: times} if new else {})
            yield selection | {"options": dict(counts)}


def cheapest_selections(unit):
    for models in range(unit["min_models"], unit["max_models"] + 1):
        taken = Counter()
        for group in unit["option_groups"]:
            each = [
                (option["points"] * (models if option["per_model"] else 1), option["code"])
                for option in group["options"]
                for _ in range(option["max"])
            ]
            taken.update(code for _, code in sorted(each)[: group["min"]])
        yield {"unit": unit["code"], "models": models, "options": dict(taken)}


def every_single_edit(data, catalogue):
    units = {unit["code"]: unit for unit in catalogue["units"]}
    for at, detachment in enumerate(data["detachments"]):
        now = detachment["units"]
        versions = [[*now, new] for unit in units.values() for new in cheapest_selections(unit)]
        for index, selection in enumerate(now):
            replacements = [
                [edited] for edited in edited_selections(selection, units[selection["unit"]])
            ]
            versions += (now[:index] + new + now[index + 1 :] for new in [[], *replacements])
        for version in versions:
            edited = list(data["detachments"])
            edited[at] = detachment | {"units": version}
            yield edited
        for kind in catalogue["detachment_types"]:
            edited = list(data["detachments"])
            edited[at] = detachment | {"type": kind["code"]}
            yield edited
        yield from moves(data["detachments"], at)
        if not now:
            yield data["detachments"][:at] + data["detachments"][at + 1 :]


def moves(detachments, origin):
    for index, destination in product(
        range(len(detachments[origin]["units"])), range(len(detachments))
    ):
        edited = deepcopy(detachments)
        edited[destination]["units"].append(edited[origin]["units"].pop(index))
        yield edited


def random_army_rules(random, plain):
    groups = [group for unit in plain["units"] for group in unit["option_groups"]]
    codes = {
        "units": [unit["code"] for unit in plain["units"]],
        "categories": [name for unit in plain["units"] for name in unit["categories"]],
        "detachments": [kind["code"] for kind in plain["detachment_types"]],
        "groups": [group["code"] for group in groups],
        "options": [option["code"] for group in groups for option in group["options"]],
    }

    def some():
        keys = random.sample([key for key in codes if codes[key]], random.choice([1, 1, 2]))
        return {key: sorted(set(random.choices(codes[key], k=2))) for key in keys}

    def tally():
        counts = "units", "models", "points", "options", "option-points"
        return some() | {"count": random.choice(counts)}

    while True:
        rule = tally() | {random.choice(["min", "max"]): random.randint(0, 4)}
        rule["scope"] = random.choice(["army", "army", "detachment", "unit"])
        extras = {"each": True, "per": tally() | {"every": 2}, "if": some(), "unless": some()}
        rule |= {key: value for key, value in extras.items() if random.random() < 0.3}
        with suppress(muster.InvalidArmyRules):
            return army_rules(plain, rule)


@pytest.mark.parametrize(
    "constraints_for",
    [lambda *_: [], lambda *_: [RoundTotal(3)], random_army_rules],
    ids=["plain", "own constraint", "army rules"],
)
def test_remedies_agree_with_trying_every_single_edit(constraints_for):
    seen = Counter()
    for seed in range(250):
        random = Random(seed)
        plain = roomy_catalogue(random)
        catalogue, constraints = muster.read_catalogue(plain), constraints_for(random, plain)
        if not (data := nearly_legal_list(random, plain, catalogue, constraints)):
            continue
        found = offered(data, plain, constraints)
        before = muster.cost(muster.read_list(data), catalogue).total

        def rank(mended, before=before, catalogue=catalogue):
            change = muster.cost(mended, catalogue).total - before
            return max(0, -change), max(0, change)

        for title, mended in found.items():
            assert muster.validate(mended, catalogue, constraints) == [], (seed, title)
            total = muster.cost(mended, catalogue).total
            assert f": {total} of {data['points_limit']} point" in title
            seen[title.split()[0]] += 1
        ranks = list(map(rank, found.values()))
        assert ranks == sorted(ranks) and len(ranks) <= 3
        edits = [
            muster.read_list(data | {"detachments": edited})
            for edited in every_single_edit(data, plain)
        ]
        legal = [edited for edited in edits if not muster.validate(edited, catalogue, constraints)]
        if legal:
            assert ranks[:1] == [min(map(rank, legal))], seed
    verbs = "Add", "Change", "Drop", "Move", "Remove", "Swap", "Take"
    assert all(map(seen.get, verbs)) and seen.total() > 100, seen


def test_two_slips_of_one_option_are_not_merged_into_a_repeated_key():
    assert offered(band(reeve(bwo=1, boww=1)), game()) == {}
