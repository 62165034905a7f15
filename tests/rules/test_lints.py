"""Each lint by example: what it reports, where, and what it leaves alone."""

import json

import pytest

from muster.check import Checker
from muster.project.config import Config
from muster.project.linking import Linker
from muster.project.project import Project
from muster.project.source import Buffer
from muster.reading.reading import site_of
from muster.rules.diagnostics import ODD, WRONG
from muster.rules.registry import all_rules
from muster.syntax.text import Edit
from tests.audit.test_audit import (
    Command,
    counted,
    fenland,
    game,
    group,
    kind,
    option,
    share,
    unit,
    write,
)
from tests.support import season, workloads
from tests.support.client import Client, codes

LINTS = {name for name, rule in all_rules().items() if rule.family in (WRONG, ODD)} - {
    "duplicate-key"
}


class Editor:
    """A catalogue's diagnostics, from the function that the server and the checker share."""

    def __init__(self, catalogue):
        self.text = catalogue if isinstance(catalogue, str) else json.dumps(catalogue, indent=1)
        self._buffer = Buffer("game.catalogue.json", self.text)

    def replace(self, old, new):
        start = self.text.index(old)
        self._buffer.document.edit(Edit(start, start + len(old), new))
        self.text = self.text.replace(old, new, 1)

    @property
    def diagnostics(self):
        report = Checker(Linker(Project("/", Config()))).diagnose(self._buffer)
        return [(fault.severity, fault) for fault in report.diagnostics]

    @property
    def marks(self):
        return [
            (fault.rule.name, self.text[fault.start : fault.end]) for _, fault in self.diagnostics
        ]

    @property
    def rules(self):
        return {rule for rule, _ in self.marks}

    @property
    def only(self):
        """The severity, rule, token and fix of the one diagnostic."""
        ((severity, problem),) = self.diagnostics
        fixes = problem.fixes(site_of(self._buffer.reading, problem)) if problem.fixes else []
        first = next((getattr(fix.edits[0], "text", fix.title) for fix in fixes), None)
        return severity, *self.marks[0], first

    @property
    def message(self):
        ((_, problem),) = self.diagnostics
        return problem.message

    @property
    def related(self):
        ((_, problem),) = self.diagnostics
        return [(note.message, self.text[note.start : note.end]) for note in problem.notes]


def with_unit(*categories, constraints=(), **keys):
    return Editor(fenland(*constraints, units=[unit("troll", *categories, **keys)]))


def with_type(*constraints, units=(), **slots):
    return Editor(fenland(*constraints, units=units, kinds=[kind("raid", **slots)]))


def test_a_sound_catalogue_with_a_category_that_has_no_slot():
    assert Editor(fenland()).marks == []


def test_check_reports_lints_and_fails_only_when_strict(tmp_path):
    path = write(tmp_path, fenland(units=[unit("ferry", "boat")]))
    done = Command("check", path)
    assert done.status == 0
    assert "warning[unit-fits-no-slot]" in done.out and "The slots are defined here." in done.out
    assert Command("check", path, "--strict").status == 1


@pytest.mark.parametrize(
    ("categories", "token", "fix"),
    [([], '"troll"', None), (["boat"], '"troll"', None), (["big", "lvey"], '"lvey"', '"levy"')],
)
def test_unit_fits_no_slot(categories, token, fix):
    editor = with_unit(*categories)
    assert editor.only == ("warning", "unit-fits-no-slot", token, fix)
    assert editor.related == [("The slots are defined here.", '"detachment_types"')]


@pytest.mark.parametrize("ban", [{"unit": "troll"}, {"category": "boat", "scope": "detachment"}])
def test_a_banned_unit_gets_no_finding(ban):
    groups = [group("g", option("a"), min=2, max=2), group("g", option("b", max=3))]
    faults = {"groups": groups, "points_per_model": 3}
    assert len(with_unit("boat", "oficer", **faults).rules) == 6
    assert with_unit("boat", "oficer", constraints=[counted(**ban, max=0)], **faults).marks == []


def test_an_empty_category_in_a_constraint_suggests_the_near_one():
    editor = Editor(fenland(counted(category="oficer", max=2)))
    assert editor.only == ("warning", "empty-category", '"oficer"', '"officer"')
    assert editor.related == [('"reeve" has "officer".', '"officer"')]


def test_an_empty_slot_is_silent_only_if_optional_with_nothing_near():
    assert with_type(boat=(0, 2)).marks == with_type(levvy=(0, 2), levy=(0, 1)).marks == []
    assert with_type(boat=(1, 2)).only == ("warning", "empty-category", '"boat"', None)
    assert with_type(levvy=(0, 2)).only == ("warning", "empty-category", '"levvy"', '"levy"')


def test_an_empty_category_is_reported_once_where_it_matters_most():
    editor = with_type(counted(category="boat", min=1), boat=(0, 2))
    assert editor.only[:2] == ("warning", "empty-category")
    assert editor.diagnostics[0][1].start > editor.text.index('"constraints"')
    assert editor.related == [("It is named here too.", '"boat"')]


@pytest.mark.parametrize("units", [1, 3])
def test_a_misspelt_slot_is_one_diagnostic_however_many_units_it_strands(units):
    boats = [unit(f"ferry-{number}", "boats") for number in range(units)]
    editor = with_type(units=boats, baots=(1, 2))
    assert editor.only == ("warning", "empty-category", '"baots"', '"boats"')


@pytest.mark.parametrize(("held", "named"), [("tier-1", "tier-2"), ("wing-a", "wing-b")])
def test_a_series_of_categories_is_no_slip(held, named):
    editor = with_type(units=[unit("troll", "levy", held)], **{named: (1, 1)})
    assert editor.only == ("warning", "empty-category", f'"{named}"', None)


def test_group_unsatisfiable():
    def with_least(least):
        clubs = group("clubs", option("oak", max=2), option("elm"), min=least, max=least)
        return with_unit("levy", groups=[clubs])

    assert with_least(3).marks == []
    assert with_least(4).only == (
        "warning",
        "group-unsatisfiable",
        "4",
        'Change "min" and "max" to 3',
    )
    assert with_least(4).related == [("Together the options can be taken 3 times.", '"options"')]


def test_a_slot_is_unfillable_when_its_units_fill_another_first():
    editor = with_type(chief=(0, 1), officer=(1, 1))
    assert editor.only == ("warning", "slot-unfillable", '"officer"', None)
    assert editor.related == [('"reeve" fills the "chief" slot first.', '"categories"')]
    assert with_type(chief=(0, 1), officer=(0, 1)).marks == []
    assert with_type(officer=(1, 1)).marks == []
    assert with_type(units=[unit("clerk", "officer")], chief=(0, 1), officer=(1, 1)).marks == []


def test_a_slot_is_unfillable_when_its_units_are_banned():
    editor = with_type(counted(unit="ferry", max=0), units=[unit("ferry", "boat")], boat=(1, 1))
    assert editor.only == ("warning", "slot-unfillable", '"boat"', None)
    assert [message for message, _ in editor.related] == ['"ferry" is banned.']


@pytest.mark.parametrize(
    ("rules", "token", "other"),
    [
        ([counted(unit="eelers", min=3), counted(unit="eelers", max=2)], "2", "3"),
        ([counted(unit="eelers", max=1), counted(unit="eelers", min=2)], "2", "1"),
        ([share(unit="eelers", max_percent=30), share(unit="eelers", min_percent=31)], "31", "30"),
        (
            [counted(category="levy", **bound) for bound in ({"min": 2}, {"min": 3}, {"max": 1})],
            "1",
            "3",
        ),
    ],
)
def test_contradictory_constraints(rules, token, other):
    editor = Editor(fenland(*rules))
    assert editor.only == ("warning", "contradictory-constraints", token, None)
    assert [place for _, place in editor.related] == [other]


@pytest.mark.parametrize(
    "rules",
    [
        [counted(unit="eelers", min=2), counted(unit="eelers", max=2)],
        [counted(unit="eelers", min=3), counted(category="levy", max=2)],
        [share(unit="eelers", min_percent=30), counted(unit="eelers", max=2)],
    ],
)
def test_constraints_that_meet_or_measure_different_things(rules):
    assert Editor(fenland(*rules)).marks == []


def scoped(army, each, fewest=1, most=1, of_type=None):
    rules = [counted(unit="rat", **bounds) for bounds in army]
    rules += [counted(unit="rat", scope="detachment", **bounds) for bounds in each]
    kinds = [kind("swarm", max=of_type, levy=(0, None))]
    numbers = {"min_detachments": fewest, "max_detachments": most}
    return Editor(game([unit("rat", "levy")], kinds, rules, **numbers))


@pytest.mark.parametrize(
    ("army", "each", "numbers", "clash"),
    [
        ({"min": 5}, {"max": 2}, (1, 2), True),
        ({"min": 5}, {"max": 2}, (1, 3), False),
        ({"min": 5}, {"max": 2}, (1, 3, 2), True),
        ({"max": 3}, {"min": 2}, (2, 3), True),
        ({"max": 3}, {"min": 2}, (1, 3), False),
        ({"max": 1}, {"min": 2}, (0, 3), False),
        ({"min": 3, "max": 3}, {"min": 2, "max": 2}, (1, 3), True),
        ({"min": 3, "max": 4}, {"min": 2, "max": 2}, (1, 3), False),
    ],
)
def test_scopes_clash_only_if_no_number_of_detachments_meets_both(army, each, numbers, clash):
    rules = [rule for rule, _ in scoped([army], [each], *numbers).marks]
    assert rules == ["contradictory-constraints"] * clash


def test_a_clash_across_scopes_names_every_constraint_in_it():
    editor = scoped([{"min": 3}, {"max": 3}], [{"min": 2}, {"max": 2}], 1, 3)
    assert len(editor.related) == 3
    assert editor.message.endswith("keep them all with any permitted number of detachments.")


def test_a_clash_in_each_detachment_does_not_rule_out_the_empty_list():
    editor = scoped([], [{"min": 2}, {"max": 1}], fewest=0)
    assert editor.message.endswith("no detachment can keep both.")


def test_duplicate_group():
    groups = [group(code, option(f"o{n}")) for n, code in enumerate(["kit", "kit-2", "kit"])]
    editor = with_unit("levy", groups=groups)
    assert editor.only == ("warning", "duplicate-group", '"kit"', '"kit-3"')
    assert editor.related == [("It is first used here.", '"kit"')]
    assert editor.diagnostics[0][1].start == editor.text.rindex('"kit"')


def test_similar_category():
    editor = with_unit("levy", "oficer")
    assert editor.only == ("hint", "similar-category", '"oficer"', '"officer"')
    assert editor.related == [('"reeve" has "officer".', '"officer"')]


def test_categories_that_are_not_lone_slips():
    assert with_unit("levy", "ofcer").marks == []
    assert with_unit("levy", "officers", "officer").marks == []
    assert with_unit("levy", "oficer", constraints=[counted(category="oficer", max=1)]).marks == []
    assert Editor(fenland(units=[unit(code, "levy", "oficer") for code in "ab"])).marks == []


def test_free_extra_models():
    assert with_unit("levy", max_models=4).only == ("hint", "free-extra-models", "4", None)
    for least, rules in (0, {"free-extra-models"}), (1, set()):
        clubs = group("clubs", option("oak", 2, per_model=True), min=least)
        assert with_unit("levy", max_models=4, groups=[clubs]).rules == rules


@pytest.mark.parametrize("smallest", ["Wardens (5)", "Wardens"])
def test_a_steps_models_are_not_called_free(smallest):
    steps = [
        unit("wardens-5", "levy", name=smallest, min_models=3, max_models=5, points=60),
        unit("wardens-10", "levy", name="Wardens (10)", min_models=6, max_models=10, points=110),
    ]
    editor = Editor(fenland(units=steps))
    assert editor.marks == []
    editor.replace("Wardens (10)", "Wardens (12)")
    assert ("free-extra-models", "10") in editor.marks


def test_a_broken_group_does_not_decide_whether_models_are_free():
    clubs = group("clubs", option("oak"), min=2, max=2)
    rules = with_unit("levy", max_models=4, groups=[clubs]).rules
    assert rules == {"group-unsatisfiable", "free-extra-models"}


def test_unused_points_per_model():
    editor = with_unit("levy", min_models=3, points_per_model=7)
    assert editor.only == ("hint", "unused-points-per-model", "7", None)


def wardens(*prices, **keys):
    sizes = zip((1, 6, 11), (5, 10, 20), prices, strict=False)
    return [
        unit(f"wardens-{most}", "levy", name=f"Wardens ({most})", points=points, **keys)
        | {"min_models": fewest, "max_models": most}
        for fewest, most, points in sizes
    ]


@pytest.mark.parametrize(
    ("prices", "token", "fix"),
    [((60, 60), "60", "120"), ((60, 11, 200), "11", "120"), ((60, 110, 105), "105", "220")],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_larger_step_that_costs_no_more(prices, token, fix, order):
    editor = Editor(fenland(units=wardens(*prices)[::order]))
    assert editor.only == ("hint", "free-extra-models", token, fix)
    editor.replace('"Wardens (10)"', '"Watchers (10)"')
    assert editor.marks == []


def test_steps_that_are_priced_otherwise_or_not_yet():
    arms = group("arms", option("oak", 2, per_model=True), min=1)
    for steps in wardens(60, 61, 62), wardens(0, 0), wardens(10, 10, groups=[arms]):
        assert Editor(fenland(units=steps)).marks == []
    banned = fenland(counted(unit="wardens-5", max=0), units=wardens(60, 50))
    assert Editor(banned).marks == []


@pytest.mark.parametrize(
    ("points", "each", "fix"),
    [
        (6, 6, 'Change "points" to 60, for 10 models'),
        (0, 6, 'Change "points" to 60, for 10 models'),
        (60, 60, "6"),
        (60, 66, "6"),
    ],
)
def test_a_model_that_costs_as_much_as_its_unit(points, each, fix):
    editor = with_unit("levy", min_models=10, max_models=20, points=points, points_per_model=each)
    assert editor.only == ("hint", "dear-extra-models", str(each), fix)


@pytest.mark.parametrize(("fewest", "each"), [(1, 60), (1, 70), (2, 59)])
def test_a_dear_model_that_may_be_meant(fewest, each):
    keys = {"min_models": fewest, "max_models": 3, "points": 60, "points_per_model": each}
    assert with_unit("levy", **keys).marks == []


def legends(*limited, others=("odo",), rules=()):
    units = [unit(code, "chief", "legend") for code in (*limited, *others)]
    return Editor(fenland(*(counted(unit=code, max=1) for code in limited), *rules, units=units))


@pytest.mark.parametrize("rules", [[], [counted(category="legend", max=3)]])
def test_the_one_unit_of_a_category_that_is_not_unique(rules):
    editor = legends("ada", "bran", "cole", rules=rules)
    assert editor.only == ("hint", "missing-limit", '"odo"', 'Allow at most one "odo" in an army')
    editor.replace('"unit": "cole"', '"unit": "odo"')
    assert editor.marks == [("missing-limit", '"cole"')]


def test_limits_that_may_differ_on_purpose():
    three = "ada", "bran", "cole"
    for editor in (
        legends("ada", "bran"),
        legends(*three, others=["odo", "pia"]),
        legends(*three, rules=[counted(unit="odo", max=3)]),
        legends(*three, rules=[counted(unit="odo", max=0)]),
        legends(*three, rules=[counted(category="legend", max=1)]),
        legends(*three, others=["odo", "pia"], rules=[counted(unit="pia", max=2)]),
    ):
        assert editor.marks == []


def test_swapping_two_codes_moves_the_missing_limit():
    units = [unit(code, "levy", "legend") for code in ("ada", "bran", "cole", "odo")]
    units.append(unit("pia", "levy"))
    editor = Editor(fenland(*(counted(unit=it["code"], max=1) for it in units[:4]), units=units))
    assert editor.marks == []
    both = editor.text[editor.text.index('"odo"') : editor.text.index('"Pia"')]
    editor.replace(both, both.replace("odo", "@").replace("pia", "odo").replace("@", "pia"))
    assert editor.marks == [("missing-limit", '"pia"')]


@pytest.mark.parametrize("seed", range(2))
def test_games_of_the_real_shapes_get_no_hint_of_a_slip(seed):
    for data in (*workloads.real_shape(6, seed), *season.season(seed).new):
        # A season may retire a unit and leave its count behind, which is rightly a warning.
        assert Editor(json.dumps(data)).rules <= {"unused-points-per-model", "empty-category"}


def test_unreachable_max():
    for editor, token, fix in [
        (with_unit("levy", groups=[group("g", option("a", max=3), max=2)]), "3", "2"),
        (with_unit("levy", groups=[group("g", option("a"), option("b"), max=5)]), "5", "2"),
        (with_type(max=4, levy=(0, 1)), "4", "2"),
    ]:
        assert editor.only == ("hint", "unreachable-max", token, fix)
        assert len(editor.related) == 1


def test_lints_follow_edits():
    editor = Editor(fenland(counted(unit="ferry", max=1), units=[unit("ferry", "boat")]))
    assert editor.rules == {"unit-fits-no-slot"}
    editor.replace('"unit": "ferry",\n   "max": 1', '"unit": "ferry", "max": 0')
    assert editor.rules == set()
    editor.replace('"max": 0', '"max": 2')
    assert editor.rules == {"unit-fits-no-slot"}
    editor.replace('"boat"', '"levy"')
    assert editor.rules == set()
    editor.replace('"points_per_model": 10', '"points_per_model": 0')
    assert editor.rules == {"free-extra-models"}


def sound_by_a_hair(indent):
    """Losing nearly any part of this would set off a lint."""
    clubs = group("clubs", option("oak", 2, max=2), option("elm", 1), min=3, max=3)
    catalogue = fenland(
        counted(unit="ferry", max=0),
        counted(category="levy", min=2),
        counted(category="levy", max=1, scope="detachment"),
        units=[unit("ferry", "boat"), unit("troll", "giant", groups=[clubs])],
        kinds=[kind("raid", max=2, giant=(1, 1))],
    )
    text = json.dumps(catalogue, indent=indent)
    assert Editor(text).marks == []
    return text


@pytest.mark.parametrize("indent", [None, 1])
def test_a_catalogue_typed_so_far_gets_no_lint(indent):
    text = sound_by_a_hair(indent)
    for end in range(len(text)):
        if not text[end].isspace():
            assert not Editor(text[:end]).rules & LINTS, text[:end]


@pytest.mark.parametrize("indent", [None, 1])
def test_lost_punctuation_sets_off_no_lint(indent):
    text = sound_by_a_hair(indent)
    for place, character in enumerate(text):
        if character in '{}[]":,':
            rules = Editor(text[:place] + text[place + 1 :]).rules
            assert rules and not rules & LINTS, (text[place - 40 : place], character)


@pytest.mark.parametrize("unfinished", ["", '""', "tru"])
def test_a_value_being_retyped_sets_off_no_lint(unfinished):
    lines = sound_by_a_hair(1).split("\n")
    for number, line in enumerate(lines):
        key, colon, value = line.rpartition(": ")
        if value.strip()[0] not in "{}[]" and (colon or unfinished):
            retyped = key + colon + unfinished + "," * line.endswith(",")
            rules = Editor("\n".join([*lines[:number], retyped, *lines[number + 1 :]])).rules
            assert rules and not rules & LINTS, (number, line)


def test_a_key_being_retyped_sets_off_no_lint():
    lines = sound_by_a_hair(1).split("\n")
    for number, line in enumerate(lines):
        key, colon, value = line.partition('": ')
        if colon:
            retyped = key.strip()[:2] + colon + value
            rules = Editor("\n".join([*lines[:number], retyped, *lines[number + 1 :]])).rules
            assert rules and not rules & LINTS, (number, line)


def test_a_slip_in_one_unit_leaves_the_lints_of_the_others():
    editor = with_unit("levy", max_models=4)
    editor.replace('"points": 60', '"points": ')
    assert editor.rules == {"syntax", "free-extra-models"}


def test_a_limit_for_each_detachment_does_not_make_a_unit_unique():
    each = [counted(unit=code, max=1, scope="detachment") for code in ("ada", "bran", "cole")]
    assert legends(others=["ada", "bran", "cole", "odo"], rules=each).marks == []


def test_a_share_of_the_points_is_a_limit():
    assert legends("ada", "bran", "cole", rules=[share(unit="odo", max_percent=10)]).marks == []


def test_extra_models_are_not_dear_where_a_compulsory_option_holds_the_price():
    arms = group("arms", option("pike", points=45), min=1)
    sizes = {"min_models": 5, "max_models": 10, "points": 0, "points_per_model": 9}
    assert with_unit("levy", groups=[arms], **sizes).marks == []


@pytest.mark.parametrize(
    ("rule", "is_limit"),
    [
        ({"units": ["odo"], "max": 1, "per_points": 1000}, True),
        ({"categories": ["legend"], "each": True, "max": 1}, True),
        ({"units": ["odo"], "min": 1}, False),
        ({"categories": ["legend"], "count": "points", "max": 500}, False),
    ],
)
def test_an_army_rule_may_be_the_limit(tmp_path, check, rule, is_limit):
    game, rules = tmp_path / "game.json", tmp_path / "rules.json"
    game.write_text(legends("ada", "bran", "cole").text)
    (tmp_path / "muster.toml").write_text('army_rules = ["rules.json"]')
    rules.write_text(json.dumps({"army_rules": [{"units": ["ada"], "max": 1}]}))
    hints = [] if is_limit else ["missing-limit"]
    with Client(tmp_path) as editor:
        assert codes(editor.open(game)) == ["missing-limit"]
        editor.open(rules, json.dumps({"army_rules": [rule]}))
        editor.expect(game, *hints)
        editor.save(rules)
    assert check().rules.get("game.json", []) == hints
