"""The first quick fix gives the file that was meant, and brings no new problem."""

import copy
import json
import random

import pytest

import muster
from tests.rules.test_remedies import stepped_game
from tests.support import workloads
from tests.support.client import Client, apply, codes, edits_by_uri
from tests.support.repository import write
from tests.support.samples import REEVE, army, army_with, edited, game, game_with, text


@pytest.fixture
def first_fixes(editor, tmp_path):
    """The text that the first fix leaves at each mark that has one, and what is then wrong."""

    def run(content, catalogue=None):
        if "catalogue_version" in content:
            editor.open(write(tmp_path / "game.json", catalogue or game()))
        file, results = tmp_path / "it.json", []
        for found in editor.open(file, content):
            context = {"diagnostics": [found], "only": ["quickfix"]}
            offered = editor.ask("codeAction", file, range=found["range"], context=context)
            own = [action for action in offered if action.get("diagnostics") == [found]]
            # A remedy mends the list as a whole, and its title ends with the new total.
            own = [action for action in own if not action["title"].endswith(" points")]
            if own:
                assert [action["isPreferred"] for action in own[:2]] in ([True], [True, False])
                results.append(apply(content, edits_by_uri(own[0]["edit"])[file.as_uri()]))
        problems = [code for fixed in results for code in codes(editor.open(file, fixed))]
        editor.close(file)
        return results, problems

    return run


def reeve(options):
    return army_with(f'{{"unit": "reeve", "options": {options}}}')


@pytest.mark.parametrize(
    ("slipped", "meant"),
    [
        (edited(army(), '"reeve"', '"Fen Reeve"'), army()),
        (edited(army(), '"reeve"', '"fen-reeve"'), army()),
        (edited(army(), '{"bow": 1}', '{"Bows": 1}'), army()),
        (edited(army(), '"band"', '"Band"'), army()),
        (text(army(catalogue="Marsh War")), army()),
        (text(army(catalogue="marsh-war")), army()),
        (edited(game(), '"unit": "bog.wyrm-2"', '"unit": "Bog Wyrm"'), game()),
        (edited(game(), '"max_percent"', '"max"'), game()),
        (edited(game(), '"points-share"', '"count"'), game()),
        (edited(game(), '"max_models": 10', '"max_models": 0'), None),
        (reeve('{"staff": 1, "bow": 0}'), json.loads(army_with(REEVE))),
        (reeve('{"staff": 0}'), json.loads(army_with(REEVE))),
        (reeve('{"staff": 1001}'), json.loads(army_with(REEVE))),
        (edited(game(), '["hero", "leader"]', '["hero", "leader", "hero"]'), game()),
        (edited(game(), '["hero", "leader"]', '["Hero, leader"]'), game()),
        (edited(game(), '"option_groups"', '"options"'), game()),
        (edited(game(), '"points": 120', '"cost": 120'), game()),
        (edited(game(), '"categories": ["troops"]', '"category": "troops"'), game()),
        (edited(game(), '"detachment_types"', '"detachments"'), game()),
        (edited(game(), '{"category": "hero", "min"', '{"categories": "hero", "min"'), game()),
        (edited(game(), ": 25", ': "25%"'), game()),
        (edited(army(), '"models"', '"count"'), army()),
        (edited(army(), '"unit"', '"code"'), army()),
        (edited(army(), "500", '"500 pts"'), army()),
        (edited(army(), "500", "1,500"), army(points_limit=1500)),
        (edited(army(), '{"bow": 1}', '["bow"]'), army()),
        (edited(army(), '{"bow": 1}', '{"bow": true}'), army()),
        (edited(game(), '"constraints"', '"rules"'), game()),
        (edited(game(), '"points_per_model"', '"per_model"'), game()),
        (edited(game(), '"points_per_model"', '"cost_per_model"'), game()),
        (edited(game(), '"unit": "bog.wyrm-2"', '"unit": "wyrm"'), game()),
    ],
    ids=range(31),
)
def test_the_first_fix(first_fixes, slipped, meant):
    results, problems = first_fixes(slipped)
    if meant is None:
        assert results == [edited(game(), '"max_models": 10', '"max_models": 5')]
    else:
        assert (set(results), problems) == ({text(meant)}, [])


def with_wardens():
    data = stepped_game()
    data["units"].append(data["units"][2] | {"code": "warders", "name": "Gaol Keepers"})
    data["units"][0]["option_groups"][0]["options"][1] |= {
        "code": "ash-staff",
        "name": "Quarterstaff",
    }
    data["detachment_types"][0] |= {"code": "war-band", "name": "Raiding Party"}
    return data


def fielding(unit="scouts", models=5, option="ash-staff", kind="war-band"):
    units = [{"unit": "reeve", "options": {option: 1}}, {"unit": unit, "models": models}]
    return text(army(detachments=[{"type": kind, "units": units}]))


@pytest.mark.parametrize(
    ("slipped", "meant"),
    [
        (fielding("reeds"), fielding()),
        (fielding("sco"), fielding()),
        (fielding(kind="band"), fielding()),
        (fielding(kind="raid"), fielding()),
        (fielding(option="staff"), fielding()),
        (fielding("wardens", 5), fielding("wardens-5", 5)),
        (fielding("wardens", 6), fielding("wardens-10", 6)),
        (fielding("Wardens", 6), fielding("wardens-10", 6)),
        (fielding("warden", 6), fielding("wardens-10", 6)),
        (fielding("wardnes-5", 6), fielding("wardens-10", 6)),
    ],
    ids=range(10),
)
def test_a_shortened_code_is_written_in_full(first_fixes, slipped, meant):
    results, problems = first_fixes(slipped, with_wardens())
    assert (set(results), problems) == ({meant}, [])


@pytest.mark.parametrize("word", ["ward", "re", "s", "reed-wyrm"])
def test_no_code_is_guessed_from_too_little(first_fixes, word):
    assert first_fixes(fielding(word), with_wardens()) == ([], [])


def test_a_unit_priced_per_model_gets_both_of_its_prices(first_fixes):
    data = game()
    del data["units"][1]["points_per_model"]
    data["units"][1] |= {"points": 10, "per_model": True}
    [fixed], problems = first_fixes(text(data))
    assert (json.loads(fixed), problems) == (game(), [])


@pytest.mark.parametrize("is_saved", [False, True], ids=["unsaved", "saved since"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"staff"', '"bow"'),
        ('"bow"', '"staff"'),
        ('"staff"', '"Long Staff"'),
        ('"staff"', '""'),
        ('"scouts"', '"reeve"'),
        ('"scouts"', '"Scouts!?"'),
        ('"band"', '"lair"'),
        ('"marsh"', '"Marsh War"'),
    ],
)
def test_a_spoiled_code_first_goes_back_to_what_it_was(repository, old, new, is_saved):
    data = game()
    data["units"][0]["option_groups"][0]["options"][1]["name"] = "Ash pole"
    repository.commit(game=data)
    file = repository.write("game.json", text(data))
    with Client(repository.folder) as editor:
        editor.open(file)
        editor.replace(file, old, new)
        if is_saved:
            editor.save(file)
        [found] = [fault for fault in editor.current(file) if fault["code"].endswith("-code")]
        first, *_ = editor.ask(
            "codeAction", file, range=found["range"], context={"diagnostics": []}
        )
    assert apply(edited(data, old, new), edits_by_uri(first["edit"])[file.as_uri()]) == text(data)


def test_the_saved_code_counts_before_the_published_one(repository):
    repository.commit(game=game())
    file = repository.write("game.json", saved := edited(game(), '"staff"', '"pole"'))
    with Client(repository.folder) as editor:
        editor.open(file)
        [found] = editor.replace(file, '"pole"', '"bow"')
        first, *_ = editor.ask(
            "codeAction", file, range=found["range"], context={"diagnostics": []}
        )
    assert first["title"] == 'Change the code of "Staff" back to "pole"'
    assert apply(saved.replace("pole", "bow"), edits_by_uri(first["edit"])[file.as_uri()]) == saved


def test_the_message_names_the_code_that_was_meant(tmp_path, check):
    write(tmp_path / "game.json", game())
    write(tmp_path / "a.json", edited(army(), '"reeve"', '"Fen Reeve"'))
    [found] = check().files["a.json"]["diagnostics"]
    assert found["message"].endswith('did you mean "reeve"?')


def test_a_misspelt_compulsory_option_is_corrected_at_both_marks(first_fixes):
    assert first_fixes(reeve('{"boww": 1}')) == ([reeve('{"bow": 1}')] * 2, [])


@pytest.mark.parametrize(("name", "code"), [("Reed Scouts", "scouts-2"), ("Eel Men", "eel-men")])
def test_a_duplicate_code_gets_a_free_one(first_fixes, name, code):
    pasted = {"code": "scouts", "name": name, "categories": ["troops"], "points": 120}
    meant = game_with("units", text(pasted | {"code": code}))
    assert first_fixes(game_with("units", text(pasted))) == ([meant], [])


def test_a_duplicate_code_stays_with_the_one_that_it_fits(first_fixes):
    data = game()
    data["units"].insert(0, {"code": "scouts", "name": "Rowers", "categories": ["troops"]})
    slipped = text(data)
    data["units"][0]["code"] = "rowers"
    assert first_fixes(slipped) == ([text(data)], [])


def test_a_price_for_each_model_is_mended_on_an_option(first_fixes):
    slipped = edited(game(), '"points": 2, "per_model": true', '"points_per_model": 2')
    [fixed], problems = first_fixes(slipped)
    assert (json.loads(fixed), problems) == (game(), [])


def test_no_code_is_invented_for_a_missing_key(first_fixes):
    assert first_fixes(army_with(f'{REEVE}, {{"models": 5}}')) == ([], [])


def test_a_created_unit_has_a_slot(first_fixes):
    [fixed], problems = first_fixes(edited(game(), '"unit": "bog.wyrm-2"', '"unit": "mud-ox"'))
    assert (json.loads(fixed)["units"][-1]["code"], problems) == ("mud-ox", [])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('"id": "a", "note": 1,\n  "name"', '"id": "a",\n  "name"'),
        ('"id": "a",\n  "note": 1, "name"', '"id": "a",\n  "name"'),
        ('"id": "a",\n  "note": 1,\n  "name"', '"id": "a",\n  "name"'),
        ('"note": 1,\n  "id": "a", "name"', '\n  "id": "a", "name"'),
    ],
)
def test_removing_a_key_keeps_the_lines_apart(first_fixes, before, after):
    slipped, meant = (edited(army(), '"id": "a", "name"', keys) for keys in (before, after))
    assert first_fixes(slipped) == ([meant], [])


def test_an_unmet_minimum_for_the_army_is_marked_on_its_detachments(tmp_path, check):
    write(tmp_path / "game.json", game(constraints=[{"type": "count", "unit": "scouts", "min": 2}]))
    write(tmp_path / "a.json", text(army()))
    [found] = check().files["a.json"]["diagnostics"]
    assert text(army())[found["column"] - 1 : found["end_column"] - 1] == '"detachments"'


def renamed(record, old, new):
    items = [(new if key == old else key, value) for key, value in record.items()]
    record.clear()
    record.update(items)


def slipped_list(data, catalogue, rng):
    detachment = rng.choice(data["detachments"])
    selection = rng.choice([entry for entry in detachment["units"] if "options" in entry])
    unit = next(unit for unit in catalogue.units if unit.code == selection["unit"])
    options = {option.code: option for group in unit.option_groups for option in group.options}
    taken = rng.choice(list(selection["options"]))
    match rng.randrange(7):
        case 0:
            selection["unit"] = unit.name
        case 1:
            names = {kind.code: kind.name for kind in catalogue.detachment_types}
            detachment["type"] = names[detachment["type"]]
        case 2:
            data["catalogue"] = catalogue.name
        case 3:
            renamed(selection["options"], taken, options[taken].name)
        case 4:
            renamed(selection["options"], taken, taken.replace("t", "tt", 1))
        case 5:
            selection["options"][rng.choice(sorted(options.keys() - selection["options"]))] = 0
        case 6:
            selection["note"] = "Paint these"


def slipped_catalogue(data, rng):
    unit = rng.choice(data["units"])
    match rng.randrange(5):
        case 0:
            renamed(data["constraints"][0], "max_percent", "max")
        case 1:
            rule = rng.choice(data["constraints"][1:])
            rule["unit"] = next(
                unit["name"] for unit in data["units"] if unit["code"] == rule["unit"]
            )
        case 2:
            key = rng.choice(list(unit))
            renamed(unit, key, key[:2] + key[1:])
        case 3:
            rng.choice(unit["option_groups"])["comment"] = [1, 2]
        case 4:
            unit["categories"].append(unit["categories"][0])


def test_the_first_fix_undoes_a_single_slip(first_fixes):
    rng, clean = random.Random(0), workloads.catalogue(30)
    catalogue = muster.read_catalogue(clean)
    for seed in range(120):
        layout = rng.choice([workloads.indented, workloads.one_line])
        meant = workloads.army(catalogue, 2, 6, seed) if seed % 3 else clean
        data = copy.deepcopy(meant)
        slipped_list(data, catalogue, rng) if seed % 3 else slipped_catalogue(data, rng)
        results, problems = first_fixes(layout(data), clean)
        assert (set(results), problems) == ({layout(meant)}, []), seed


def test_a_violation_offers_the_smallest_remedies(editor, tmp_path):
    write(tmp_path / "game.json", game(constraints=[]))
    file, content = tmp_path / "a.json", text(army(points_limit=130))
    [found] = editor.open(file, content)
    offered = editor.ask("codeAction", file, range=found["range"], context={"diagnostics": []})
    assert len(offered) == 3
    assert offered[0]["title"].endswith("120 of 130 points")
    for action in offered:
        assert editor.open(file, apply(content, edits_by_uri(action["edit"])[file.as_uri()])) == []


def titles(editor, file, content):
    [found] = editor.open(file, content)
    context = {"diagnostics": [], "only": ["quickfix"]}
    offered = editor.ask("codeAction", file, range=found["range"], context=context)
    return [action["title"] for action in offered]


@pytest.mark.parametrize(
    ("points", "flag", "offered"),
    [
        (10, True, ['Charge 10 for each model: "points" 50, "points_per_model" 10']),
        (10, False, []),
        (0, True, []),
    ],
)
def test_a_per_model_flag_on_a_unit_says_which_prices_it_writes(
    editor, tmp_path, points, flag, offered
):
    data = game()
    del data["units"][1]["points_per_model"]
    data["units"][1] |= {"points": points, "per_model": flag}
    assert titles(editor, tmp_path / "it.json", text(data)) == [*offered, 'Remove "per_model"']
