"""Copies that drift apart, and the edits that keep them together."""

import json
import random
import re
from itertools import takewhile
from operator import eq

import pytest

from tests.support import workloads
from tests.support.client import Client, apply, codes, covered, position
from tests.support.repository import write
from tests.support.samples import edited, game, text

RULES = {"copies-differ", "copy-left-behind", "duplicate-option", "garbled-name"}


def option(name, points=5, **more):
    return {"code": name.lower(), "name": name, "points": points} | more


def items(*prices, **more):
    names = ["Club", "Ring", "Cloak", "Horn", "Map", "Lamp"]
    return {"code": "items", "name": "Items", "options": list(map(option, names, prices))} | more


def heroes(*groups, **changes):
    """A catalogue with a unit for each group, or for each list of groups."""
    units = [
        {"code": f"u{index}", "name": f"Unit {index}", "categories": ["hero"]}
        | {"option_groups": held if isinstance(held, list) else [held]}
        for index, held in enumerate(groups)
    ]
    band = {"code": "band", "name": "Band", "slots": [{"category": "hero"}]}
    return game(units=units, constraints=[], detachment_types=[band], **changes)


def ours(diagnostics):
    return [hint for hint in diagnostics if hint["code"] in RULES]


def actions_at(editor, file, offset):
    place = position(editor.texts[file.as_uri()], offset)
    found = editor.ask(
        "codeAction", file, range={"start": place, "end": place}, context={"diagnostics": []}
    )
    return {
        action["title"]: action["edit"]["changes"]
        for action in found
        if action["kind"] == "quickfix"
    }


@pytest.fixture
def hints(editor, tmp_path):
    """Each hint on a catalogue as its rule, its marked text and the text after its first fix."""

    def run(data, before=None):
        file = write(tmp_path / "game.json", text(before or data))
        editor.open(file)
        content, found = text(data), []
        for hint in ours(editor.set_text(file, content)):
            context = {"diagnostics": [], "only": ["quickfix"]}
            offered = editor.ask("codeAction", file, range=hint["range"], context=context)
            fix = next(it for it in offered if codes(it.get("diagnostics", ())) == [hint["code"]])
            fixed = apply(content, fix["edit"]["changes"][file.as_uri()])
            found.append((hint["code"], covered(content, hint["range"]), fixed))
        return found

    return run


USUAL, ODD = items(75, 10, 15, 20, 25), items(70, 10, 15, 20, 25)


def test_one_price_that_differs_from_three_copies(hints):
    assert hints(heroes(USUAL, ODD, USUAL, USUAL)) == [
        ("copies-differ", "70", text(heroes(*[USUAL] * 4)))
    ]


@pytest.mark.parametrize(
    "groups",
    [
        [USUAL, USUAL, ODD],
        [*[USUAL] * 5, ODD, ODD],
        [*[USUAL] * 5, ODD, items(70, 1, 2, 3, 4)],
        [*[USUAL] * 9, items(70, 11, 15, 20, 25)],
        [*[USUAL] * 9, ODD | {"code": "cheap-items"}],
        [*[USUAL] * 9, items(70, 10, 15, 20, 25, 30)],
        [*[items(75, 10, 15, 20)] * 9, items(70, 10, 15, 20)],
        [
            *[USUAL] * 9,
            USUAL | {"options": [option("Club", 7, per_model=True), *ODD["options"][1:]]},
        ],
        [*[USUAL] * 9, items("70", 10, 15, 20, 25)],
    ],
)
def test_prices_that_may_differ_on_purpose(hints, groups):
    assert hints(heroes(*groups)) == []


def test_two_units_of_one_name_and_size(hints):
    def with_twin(**changes):
        data = game()
        data["units"].append(data["units"][1] | {"code": "scouts-2"} | changes)
        return data

    assert hints(with_twin(points=55)) == [("copies-differ", "55", text(with_twin()))]
    assert [hint[:2] for hint in hints(with_twin(points_per_model=9))] == [("copies-differ", "9")]
    assert hints(with_twin(points=55, min_models=6)) == []


OLD = items(75, 10, 15)
CLUB, RING, CLOAK = OLD["options"]


@pytest.mark.parametrize(
    ("new", "marked"),
    [
        (items(70, 10, 15), "75"),
        (OLD | {"name": "Gear"}, '"Items"'),
        (OLD | {"code": "gear"}, '"items"'),
        (items(70, 11, 15, max=2), '"items"'),
        (items(75, 10, 15, 20), '"items"'),
        (OLD | {"options": [CLUB, CLOAK]}, '"items"'),
        (OLD | {"options": [option("Axe"), CLUB, option("Bow"), CLOAK, option("Net")]}, '"items"'),
        (OLD | {"options": [CLUB, option("Bow"), CLOAK]}, '"items"'),
        (OLD | {"options": [CLOAK, CLUB, RING]}, '"items"'),
    ],
)
def test_a_copy_left_behind(hints, new, marked):
    assert hints(heroes(new, OLD, new), before=heroes(OLD, OLD, OLD)) == [
        ("copy-left-behind", marked, text(heroes(new, new, new)))
    ]


def test_a_copy_left_behind_gets_one_hint_only(hints):
    found = hints(heroes(ODD, ODD, ODD, USUAL), before=heroes(*[USUAL] * 4))
    assert [rule for rule, *_ in found] == ["copy-left-behind"]


@pytest.mark.parametrize(
    "groups",
    [
        [items(70, 10, 15), OLD],
        [items(70, 10, 15), OLD, OLD],
        [*[items(70, 10, 15)] * 3, OLD, OLD],
        [items(70, 10, 15), items(65, 10, 15), OLD],
        [items(70, 10, 15), items(70, 10, 15), items(65, 10, 15)],
        [[], [], OLD],
    ],
)
def test_changes_that_leave_nothing_behind(hints, groups):
    assert hints(heroes(*groups), before=heroes(*[OLD] * len(groups))) == []


def test_a_copy_that_cannot_take_the_new_option_is_not_left_behind(hints):
    both = [OLD, {"code": "band", "name": "Band", "options": [option("Horn")]}]
    new = items(75, 10, 15, 20)
    assert hints(heroes(new, new, both), before=heroes(OLD, OLD, both)) == []


def test_an_option_that_is_there_twice(hints):
    twice = OLD | {"options": [CLUB, RING, CLUB | {"code": "club-2"}]}
    assert hints(heroes(twice)) == [("duplicate-option", '"club-2"', text(heroes(items(75, 10))))]
    merged = OLD | {"options": [CLUB | {"max": 2}, RING], "max": 3}
    assert hints(heroes(twice | {"max": 3}))[0][2] == text(heroes(merged))
    assert hints(heroes(OLD | {"options": [CLUB, CLUB | {"code": "club-2", "max": 2}]})) == []


@pytest.mark.parametrize("place", ["Marsh War", "Fen Reeve", "Weapon", "Staff", "Lair"])
def test_a_garbled_name_anywhere(hints, place):
    assert hints(json.loads(edited(game(), place, "LÃ©vy"))) == [
        ("garbled-name", '"LÃ©vy"', edited(game(), place, "Lévy"))
    ]


@pytest.mark.parametrize("times", [1, 2])
@pytest.mark.parametrize("name", ["Épée", "Ogre’s", "Arc à main", "ÉLITE", "Œil", "戦士"])
def test_garbled_names_are_mended(hints, name, times):
    garbled = name
    for _ in range(times):
        garbled = garbled.encode().decode("cp1252")
    [(_, _, fixed)] = hints(json.loads(edited(game(), "Staff", garbled)))
    assert fixed == edited(game(), "Staff", name)


@pytest.mark.parametrize(
    "name", ["JOSÉ’S", "Ó’Neill", "UMEÅ’s", "IRMÃ™", "São João", "Fuß…", "Âme", "CAFÉ\u00a0!", "Ææ"]
)
def test_real_names_are_not_garbled(hints, name):
    assert hints(json.loads(edited(game(), "Staff", name))) == []


def test_the_real_shape_gets_none_of_these_hints(tmp_path, check):
    workloads.write_real_shape(tmp_path, catalogues=8, lists=0)
    assert RULES.isdisjoint(rule for rules in check().rules.values() for rule in rules)


def one_edit(old, data):
    """The smallest that gives a text this content, so that the other units aren't read again."""
    new = workloads.indented(data)
    head = len(list(takewhile(bool, map(eq, old, new))))
    tail = len(list(takewhile(bool, map(eq, old[head:][::-1], new[head:][::-1]))))
    return head, len(old) - tail, new[head : len(new) - tail]


def test_hints_after_edits_equal_those_of_a_fresh_check(editor, tmp_path, check):
    rng, data = random.Random(1), heroes(*[USUAL] * 6)
    write(tmp_path / "muster.toml", 'base = "published"')
    write(tmp_path / "published/game.json", data)
    file, seen = write(tmp_path / "game.json", data), set()
    editor.open(file)
    for _ in range(60):
        data = json.loads(text(data))
        unit = rng.choice(data["units"])
        unit["option_groups"] = [rng.choice([USUAL, ODD, ODD])]
        unit |= {"name": f"Unit {rng.randrange(9)}", "points": rng.randrange(2)}
        editor.send(editor.change(file, *one_edit(editor.texts[file.as_uri()], data)))
        live = [(hint["code"], hint["message"]) for hint in ours(editor.current(file))]
        write(tmp_path / "fresh/game.json", data)
        fresh = check("fresh/game.json").files["fresh/game.json"]["diagnostics"]
        assert live == [(hint["rule"], hint["message"]) for hint in fresh if hint["rule"] in RULES]
        seen.update(rule for rule, _ in live)
    assert seen == {"copies-differ", "copy-left-behind"}


@pytest.fixture
def project(tmp_path):
    """An open catalogue in which a group stands three times, and its first option once more."""
    loose = {"code": "loot", "name": "Loot", "options": [CLUB]}
    file = write(tmp_path / "a.json", text(heroes(OLD, OLD, OLD, loose, items(80, 10, 15))))
    write(tmp_path / "b.json", text(heroes(OLD, code="b")))
    write(tmp_path / "archive/b.json", text(heroes(OLD, code="b", version="0.9")))
    with Client(tmp_path) as editor:
        editor.open(file)
        yield editor, file


def test_an_edit_is_repeated_in_the_copies_that_were_identical(project):
    editor, file = project
    other, at = file.with_name("b.json"), file.read_text().index("75")
    assert actions_at(editor, file, at) == {}
    editor.replace(file, "75", "70")
    content, offered = editor.texts[file.as_uri()], actions_at(editor, file, at)
    start = "Make the same change in"
    assert list(offered) == [
        f'{start} 3 other copies of the option "Club", in this catalogue',
        f'{start} 4 other copies of the option "Club", in 2 catalogues of the project',
        f'{start} 2 other copies of the group "Items", in this catalogue',
        f'{start} 3 other copies of the group "Items", in 2 catalogues of the project',
    ]
    _, everywhere, groups, _ = offered.values()
    assert list(groups) == [file.as_uri()]
    assert apply(content, groups[file.as_uri()]) == content.replace("75", "70", 2)
    assert apply(content, everywhere[file.as_uri()]) == content.replace("75", "70")
    assert apply(other.read_text(), everywhere[other.as_uri()]) == other.read_text().replace(
        "75", "70"
    )


def test_an_edit_is_repeated_after_saving_and_after_an_earlier_repeat(project):
    editor, file = project
    at = file.read_text().index("75")
    editor.replace(file, "75", "70")
    editor.save(file)
    assert len(actions_at(editor, file, at)) == 4
    editor.set_text(file, editor.texts[file.as_uri()].replace("75", "70"))
    editor.replace(file, "70", "65")
    content, offered = editor.texts[file.as_uri()], actions_at(editor, file, at)
    here = next(edit for title, edit in offered.items() if "3 other copies of the option" in title)
    assert apply(content, here[file.as_uri()]) == content.replace("70", "65")


def test_the_offer_for_the_project_outlasts_the_change_in_one_catalogue(project):
    editor, file = project
    at, other = file.read_text().index("75"), file.with_name("b.json")
    editor.open(other)
    for old, new in ("75", "70"), ("70", "65"):
        editor.replace(file, old, new)
        for changed, where in (file, "in this catalogue"), (other, "in 1 catalogue of the project"):
            title, edits = next(iter(actions_at(editor, file, at).items()))
            assert title.endswith(f'"Club", {where}')
            uri = changed.as_uri()
            editor.set_text(changed, apply(editor.texts[uri], edits[uri]))
            editor.save(changed)
        assert old not in file.read_text() + other.read_text()
        assert actions_at(editor, file, at) == {}


def test_a_new_option_is_repeated_in_the_files_own_layout(editor, tmp_path):
    def laid_out(*groups):
        content = workloads.indented(heroes(*groups))
        return re.sub(
            r'\{\s+("code": "\w+",)\s+(.*,)\s+("points": \d+)\s+\}', r"{\1 \2 \3}", content
        )

    new = OLD | {"options": [CLUB, option("Bow"), RING, CLOAK]}
    file = write(tmp_path / "game.json", laid_out(OLD, OLD))
    editor.open(file)
    editor.set_text(file, content := laid_out(new, OLD))
    [edit] = actions_at(editor, file, content.index('"Bow"')).values()
    assert apply(content, edit[file.as_uri()]) == laid_out(new, new)


@pytest.mark.parametrize(("word", "counts"), [('"club"', (5, 1)), ('"items"', (4, 1))])
def test_references_find_the_copies_even_those_that_drifted(project, word, counts):
    editor, file = project
    at = file.read_text().index(word) + 1
    found = editor.ask("references", file, at, context={"includeDeclaration": True})
    uris = [place["uri"] for place in found]
    assert (uris.count(file.as_uri()), uris.count(file.with_name("b.json").as_uri())) == counts
    assert len(uris) == sum(counts)


def test_the_checker_finds_a_copy_left_behind_since_the_last_commit(repository, check):
    file = write(repository.folder / "game.json", heroes(OLD, OLD, OLD))
    repository.git("add", ".")
    repository.git("commit", "-m", "Publish")
    write(file, heroes(items(70, 10, 15), items(70, 10, 15), OLD, version="1.1"))
    assert check().rules == {"game.json": ["copy-left-behind"]}


@pytest.mark.parametrize(
    ("twins", "published", "gone"),
    [
        (["club", "club-2"], None, ["club-2", "club"]),
        (["ring-copy", "club"], None, ["ring-copy", "club"]),
        (["club", "cudgel"], "cudgel", ["club", "cudgel"]),
    ],
)
def test_either_duplicate_can_go_and_the_less_used_first(editor, tmp_path, twins, published, gone):
    def with_clubs(*codes):
        return text(heroes(items(options=[option("Club", code=code) for code in codes])))

    file = write(tmp_path / "game.json", with_clubs(published or "other"))
    editor.open(file)
    editor.set_text(file, content := with_clubs(*twins))
    fixes = actions_at(editor, file, content.index(f'"{twins[1]}"') + 1)
    removals = [apply(content, fixes[title][file.as_uri()]) for title in fixes if "Remove" in title]
    assert removals == [with_clubs(code) for code in reversed(gone)]


def test_swapping_two_options_of_one_name_is_no_edit_to_repeat(editor, tmp_path):
    foot, horse = option("Lance", 5, code="foot"), option("Lance", 9, code="horse")
    saved, swapped = (items() | {"options": pair} for pair in ([foot, horse], [horse, foot]))
    file = write(tmp_path / "game.json", text(heroes(saved, items() | {"options": [foot]})))
    editor.open(file)
    editor.set_text(file, content := text(heroes(swapped, items() | {"options": [foot]})))
    assert actions_at(editor, file, content.index('"horse"')) == {}
