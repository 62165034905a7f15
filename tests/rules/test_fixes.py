"""Quick fixes and `--fix`, by the text that they leave."""

import json
import random
import re

import pytest

import muster
from tests.rules.test_remedies import stepped_game, wardens
from tests.support import fuzz, workloads
from tests.support.client import apply, position
from tests.support.repository import write
from tests.support.samples import REEVE, army, army_with, edited, game, game_with, text


@pytest.fixture
def fixed(editor, tmp_path):
    """The text that each action on the file leaves, by title."""

    def run(content, only="quickfix"):
        if "catalogue_version" in content:
            write(tmp_path / "game.json", game())
        file = tmp_path / "it.json"
        editor.open(file, content)
        whole = {"start": position(content, 0), "end": position(content, len(content))}
        actions = editor.ask(
            "codeAction", file, range=whole, context={"diagnostics": [], "only": [only]}
        )
        return {
            action["title"]: apply(content, action["edit"]["changes"][file.as_uri()])
            for action in actions
            if action["edit"]["changes"]
        }

    return run


def unit(members):
    return game_with("units", f'{{"code": "x", "name": "X", "categories": ["troops"]{members}}}')


def reeve(options):
    return army_with(f'{{"unit": "reeve"{options}}}')


@pytest.mark.parametrize(
    ("before", "title", "after"),
    [
        (unit(', "pionts": 5'), 'Change "pionts" to "points"', unit(', "points": 5')),
        (unit(', "note": [1], "points": 5'), 'Remove "note"', unit(', "points": 5')),
        (unit(', "note": 1'), 'Remove "note"', unit("")),
        (
            unit(', "points": 1, "points": 2'),
            'Remove the earlier, ignored "points"',
            unit(', "points": 2'),
        ),
        (unit(', "points": "5"'), 'Change "5" to 5', unit(', "points": 5')),
        (unit(', "points": 5,'), "Remove the comma", unit(', "points": 5')),
        (unit(' "points": 5'), "Add the missing comma", unit(', "points": 5')),
        (
            unit("").replace('"x"', '"Écu d\'Or"'),
            'Change "Écu d\'Or" to "ecu-dor"',
            unit("").replace('"x"', '"ecu-dor"'),
        ),
        (unit("").replace('"name": "X", ', ""), 'Add "name": "X"', unit("")),
        (unit("").replace('"code": "x", ', ""), 'Add "code": "x"', unit("")),
        (
            edited(game(), '"min": 1, "options"', '"min": 2, "options"'),
            'Add "max": 2',
            edited(game(), '"min": 1, "options"', '"min": 2, "max": 2, "options"'),
        ),
        (
            army_with(f'{REEVE}, {{"unit": "scuots"}}'),
            'Change "scuots" to "scouts"',
            army_with(f'{REEVE}, {{"unit": "scouts"}}'),
        ),
        (
            edited(army(), '"models": 6', '"models": 60'),
            "Change 60 to 10",
            edited(army(), '"models": 6', '"models": 10'),
        ),
        (
            edited(army(), '"models": 6, ', ""),
            'Add "models": 5',
            edited(army(), '"models": 6', '"models": 5'),
        ),
        (
            edited(army(), '"models": 6', '"models": 0'),
            "Change 0 to 5",
            edited(army(), '"models": 6', '"models": 5'),
        ),
        (reeve(""), 'Take "staff" (free)', army_with(REEVE)),
        (reeve(', "options": []'), 'Take "staff" (free)', army_with(REEVE)),
        (reeve(', "options": null'), 'Take "bow" (5 pts)', reeve(', "options": {"bow": 1}')),
        (
            reeve(', "options": {"cape": 1}'),
            'Take "staff" (free)',
            reeve(', "options": {"cape": 1, "staff": 1}'),
        ),
        (text(army(catalogue_version="0.9")), 'Move the list to version "1.0"', text(army())),
    ],
    ids=range(20),
)
def test_a_quick_fix(fixed, before, title, after):
    assert fixed(before)[title] == after


@pytest.mark.parametrize(
    "save",
    [
        lambda data: json.dumps(data, indent="\t").replace("\n", "\r\n"),
        lambda data: json.dumps(data, indent=4),
        workloads.one_line,
    ],
)
def test_edits_keep_the_files_style(fixed, save):
    before = game(constraints=[{"type": "count", "unit": "mud-ox", "max": 1}])
    new = {"code": "mud-ox", "name": "Mud ox", "categories": ["hero"], "points": 0}
    after = before | {"units": [*before["units"], new]}
    assert fixed(save(before))['Create the unit "mud-ox"'] == save(after)
    nameless = {key: value for key, value in game().items() if key != "name"}
    assert fixed(save(nameless))['Add "name": "Marsh"'] == save(game(name="Marsh"))
    assert fixed(save(game(note=1)))['Remove "note"'] == save(game())


@pytest.mark.parametrize(
    ("wrong", "right", "code"), [("unit", "category", "hero"), ("category", "unit", "reeve")]
)
@pytest.mark.parametrize("nulls", [{}, {"unit": None, "category": None}], ids=["short", "engine"])
def test_a_constraint_with_the_wrong_key_for_its_code(fixed, wrong, right, code, nulls):
    before = game(constraints=[{"type": "count", "max": 1} | nulls | {wrong: code}])
    title, after = next(iter(fixed(text(before)).items()))
    assert title == f'Change "{wrong}" to "{right}"'
    assert json.loads(after) == game(constraints=[{"type": "count", "max": 1, right: code}])


def test_models_outside_a_step_take_the_step_that_holds_them(fixed, editor, tmp_path):
    editor.open(write(tmp_path / "steps.json", stepped_game() | {"code": "steps"}))

    def fielding(selection):
        return army_with(f"{REEVE}, {text(selection)}", catalogue="steps")

    assert next(iter(fixed(fielding(wardens(5, 7, bow=1))).items())) == (
        'Take "wardens-10", which holds 7 models',
        fielding(wardens(10, 7, bow=1)),
    )
    assert next(iter(fixed(fielding(wardens(5, 11))))) == "Change 11 to 5"


@pytest.mark.parametrize(
    ("members", "code"),
    [
        ('"code": "Scouts", "name": "Old Scouts"', "old-scouts"),
        ('"code": "Scouts", "name": "Reed Scouts"', "scouts-2"),
        ('"name": "Scouts"', "scouts-2"),
    ],
)
def test_no_fix_offers_a_code_that_is_taken(fixed, members, code):
    [after] = fixed(game_with("units", f'{{{members}, "categories": ["troops"]}}')).values()
    assert muster.read_catalogue(after).units[-1].code == code


def test_fix_all_takes_only_the_safe_fixes(fixed):
    unsafe = ', "pionts": 1, "min_models": 1.0, "max_models": "02", "Name": "Y"'
    before = unit(f'{unsafe}, "PointsPerModel": "5",')
    assert fixed(before, "source.fixAll") == {
        "Apply 3 safe fixes": unit(f'{unsafe}, "points_per_model": 5')
    }
    assert fixed(unit(', "Points": 1, "POINTS": 2'), "source.fixAll") == {}


def test_fix_says_what_it_changed_and_keeps_the_rest(tmp_path, muster):
    clean = workloads.indented(game(name="Écu")).replace("\n", "\r\n")
    file = write(
        tmp_path / "data/real.json", ("\ufeff" + clean.replace(": 120", ': "120",')).encode()
    )
    file.chmod(0o640)
    (tmp_path / "link.json").symlink_to(file)
    run = muster("check", "--fix", "link.json")
    assert run.status == 0
    assert re.findall(r"Fixed data/real.json:\d+:\d+: (.*)", run.out) == [
        "remove the byte-order mark.",
        'change "120" to 120.',
        "remove the comma.",
    ]
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (clean.encode(), 0o640)
    assert (tmp_path / "link.json").is_symlink()


def test_fix_leaves_other_encodings_and_other_json_alone(tmp_path, check):
    contents = {
        "a.json": unit(', "Points": 1').replace("X", "É").encode("latin-1"),
        "b.json": b"[1,]",
    }
    for name, content in contents.items():
        write(tmp_path / name, content)
    assert check("--fix").rules == {"a.json": ["encoding", "unknown-key"]}
    assert {name: (tmp_path / name).read_bytes() for name in contents} == contents


def mangled(content, rng):
    """The same meaning, with slips that are safe to fix."""
    slips = [
        (
            r'"[a-z_]+"(?=\s*:\s*[^\d\s])|"(?:points|min_models)"',
            lambda found: found[0].title().replace("_", ""),
        ),
        (r"(?<=: )\d+|(?<=\":)\d+", lambda found: f'"{found[0]}"'),
        (r'(?<=[\d"\]}])(?=\s*[\]}])', lambda found: ","),
    ]
    for pattern, slip in slips:
        content = re.sub(
            pattern,
            lambda found, slip=slip: slip(found) if rng.random() < 0.1 else found[0],
            content,
        )
    return content


def test_safe_fixes_restore_the_text_in_one_run(tmp_path, check):
    rng = random.Random(0)
    files = {}
    for number, sample in enumerate(fuzz.SAMPLES * 5):
        kind = "catalogue" if "detachment_types" in sample else "list"
        kind = "rules" if "army_rules" in sample else kind
        files[write(tmp_path / f"{number}.{kind}.json", mangled(sample, rng))] = sample
    rules = [file.name for file in files if ".rules." in file.name]
    write(tmp_path / "muster.toml", f"army_rules = {rules}")
    check("--fix")
    assert {file: file.read_text("utf-8") for file in files} == files


def test_safe_fixes_converge_add_no_syntax_error_and_spare_files_that_load(tmp_path, check):
    rng, before = random.Random(1), {}
    for number in range(300):
        content = rng.choice([text(game()), workloads.indented(game())])
        content = mangled(content, rng) if number % 2 else content
        start, end, new = fuzz.random_edit(content, rng)
        content = content[:start] + new.replace("\ud800", "") + content[end:]
        before[f"{number}.catalogue.json"] = content.encode()
        write(tmp_path / f"{number}.catalogue.json", content)
    rules_before, rules_after = check().rules, check("--fix").rules
    assert "Fixed" not in check("--fix").err
    for name, content in before.items():
        assert rules_after.get(name, []).count("syntax") <= rules_before.get(name, []).count(
            "syntax"
        )
        if (tmp_path / name).read_bytes() != content:
            with pytest.raises(muster.InvalidCatalogue):
                muster.read_catalogue(content)


def test_fix_finishes_a_file_with_more_faults_than_are_read_at_once(tmp_path, check):
    clean = workloads.one_line(workloads.catalogue(700))
    file = write(tmp_path / "game.json", re.sub(r'("points":)(\d+)', r'\1"\2"', clean))
    assert "too-many-errors" in check().rules["game.json"]
    assert (check("--fix").status, file.read_text("utf-8")) == (0, clean)
