"""Each fault: its rule, the token that it covers, and what its message says."""

import pytest

from tests.support.repository import write
from tests.support.samples import REEVE, army, army_with, edited, game, game_with, ranges, text


def unit(members):
    return game_with("units", f'{{"code": "x", "name": "X", "categories": ["troops"], {members}}}')


def group(members):
    return unit(f'"option_groups": [{{"code": «"g"», "name": "G", {members}}}]')


def rule(item):
    return game_with("constraints", item)


def named(name):
    return edited(game(), '"Marsh War"', name)


def band(selections):
    return army_with(f"{REEVE}, {selections}")


OPTIONS = '"options": [{"code": "o", "name": "O", "max": 2}]'
CATALOGUES = [
    (unit('«"pointsPerModel"»: 0'), "unknown-key", 'did you mean "points_per_model"?'),
    (unit('«"colour"»: "red"'), "unknown-key", "which takes code, name"),
    (edited(game(), "{", '{«"$schema"»: "x", '), "unknown-key", 'refuses "$schema"'),
    (edited(game(), '"units"', '«"untis"»'), "unknown-key", '"units"?'),
    (edited(game(), '"code": "scouts"', '«"cdoe"»: "scouts"'), "unknown-key", '"code"?'),
    (rule('{"type": "count", "unit": "scouts", «"max_percent"»: 5}'), "unknown-key", "a count"),
    (game_with("units", '{"code": «"x"», "categories": ["troops"]}'), "missing-key", '"name"'),
    (game_with("units", '«{»"name": "X", "categories": ["troops"]}'), "missing-key", '"code"'),
    (rule('«{»"unit": "scouts", "max": 1}'), "missing-key", '"type"'),
    (unit('"points": «"5"»'), "wrong-type", "write 5 without the quotes"),
    (unit('"points": «5.0»'), "wrong-type", "write 5, not 5.0"),
    (unit('"points": «1e2»'), "wrong-type", "write 100"),
    (unit('"points": «null»'), "wrong-type", "0 to 100,000, not null"),
    (unit('"points": «[»1]'), "wrong-type", "but is in [ ]"),
    (unit('"points": «100001»'), "out-of-range", "from 0 to 100,000, but is 100001"),
    (unit(f'"points": «{"9" * 5000}»'), "out-of-range", "999…"),
    (unit('"min_models": 3, "max_models": «2»'), "out-of-range", "which is 3, but is 2"),
    (group(f'"min": 2, {OPTIONS}'), "out-of-range", '"max" is 1 when it is left out'),
    (unit('"option_groups": [{"code": "g", "name": "G", "options": «[»]}]'), "item-count", "empty"),
    (edited(game(), '"scouts"', '«"Reed Scouts"»'), "bad-code", 'did you mean "reed-scouts"?'),
    (edited(game(), '"scouts"', '«"scouts\\n"»'), "bad-code", "\\u000a"),
    (edited(game(), '"1.0"', '«"v 1"»'), "bad-version", "a space"),
    (named('«"Marsh "»'), "bad-name", "start or end with a space"),
    (named('«"a\\u0085b"»'), "bad-name", "U+0085"),
    (named(f'«"{"😀" * 201}"»'), "bad-name", "has 201"),
    (rule('{"type": «"cuont"», "unit": "scouts", "max": 1}'), "bad-choice", '"count"?'),
    (game_with("units", '{"code": «"scouts"», "name": "X"}'), "duplicate-code", "already used"),
    (edited(game(), '"staff"', '«"bow"»'), "duplicate-code", "in this unit"),
    (edited(game(), '"leader"', '«"hero"»'), "duplicate-code", "category"),
    (rule('{"type": «"count"», "max": 1}'), "bad-selector", "needs"),
    (
        rule('{"type": "count", "unit": "scouts", «"category"»: "hero", "max": 1}'),
        "bad-selector",
        "not both",
    ),
    (rule('{"type": «"count"», "unit": "scouts"}'), "empty-constraint", "limits nothing"),
    (
        rule('{"type": "count", "unit": «"scuots"», "max": 1}'),
        "missing-constraint-unit",
        '"scouts"?',
    ),
    (unit('"points": "junk", «"points"»: 5'), "duplicate-key", "keeps only this"),
    (unit('"points": 5«,» '), "syntax", "trailing comma"),
    (unit('"points": «5» "min_models": 1'), "syntax", "comma is missing"),
    (unit('«/* cheap */» "points": 5'), "syntax", "no comments"),
    (unit('"points": «NaN»'), "syntax", "not a JSON number"),
    (unit('"points": «05»'), "syntax", "leading zero"),
    (unit("«points»: 5"), "syntax", "double quotes"),
    (unit('"points":«\u00a0»5'), "syntax", "U+00A0"),
    (unit('«"points"»: '), "syntax", "no value"),
    (edited(game(), "true", "«True»"), "syntax", "as true"),
    (named("«“Marsh War”»"), "syntax", "smart quotes"),
    (named('«"Marsh War”»'), "syntax", "smart quotes"),
    (named("«'Marsh War'»"), "syntax", "single quotes"),
    (named('«"Marsh War»'), "syntax", "no closing quote"),
    (named('«"The "Marsh" War"»'), "syntax", "inside a text"),
    (named('«"\\ud83d"»'), "syntax", "half of a character"),
    (named('«"C:\\dir"»'), "syntax", "a backslash is written"),
    (edited(game(), '"slots": [', '"slots": «{»'), "syntax", "A [ belongs here"),
    (edited(game(), '"categories": [', '"categories": «{»'), "syntax", "A [ belongs here"),
    (edited(game(), '"slots": [', '"slots"«=»['), "syntax", 'takes ":" here'),
    (edited(game(), "60,", "60«;»"), "syntax", 'takes "," here'),
    (text(game()) + " «x»", "syntax", "has ended"),
    (
        unit(f'"points": {"[" * 12}«[»{"]" * 13}, "points": 1').replace(
            ', "points": 1}', ', «"points"»: 1}'
        ),
        "too-deep duplicate-key",
        "15 levels",
    ),
]
LISTS = [
    (edited(army(), '"a"', '«"-a"»'), "bad-id", "starts with a letter"),
    (band('{"unit": «"scuots"»}'), "unknown-unit", 'did you mean "scouts"?'),
    (band('{"unit": «"scouts"»}'), "models", "left out, which means 1, not the unit's minimum"),
    (band('{"unit": "scouts", "models": «11»}'), "models", "5 to 10 models, but has 11"),
    (band('{"unit": "scouts", «"modles"»: 5}'), "unknown-key", '"models"?'),
    (band('{"unit": "scouts", «"banner"»: 5}'), "unknown-key", "which takes"),
    (band('{"unit": "scouts", "models": «"5"»}'), "wrong-type", "without the quotes"),
    (band('{"unit": "scouts", "models": 5, "options": «[»"bow"]}'), "wrong-type", "counts"),
    (band('{"unit": "scouts", "models": 5, "options": {«"bwo"»: 1}}'), "unknown-option", '"bow"?'),
    (
        band('{"unit": "scouts", "models": 5, "options": {«"bow"»: «2»}}'),
        "option-group option-limit",
        "at most 1 option",
    ),
    (army_with('{"unit": «"reeve"», "options": []}'), "option-group", "exactly 1 option"),
    (band('{"unit": «"bog.wyrm-2"»}'), "not-allowed", 'no slot for "monster"'),
    (band('{"unit": «"reeve"», "options": {"staff": 1}}'), "slot", "exactly 1 unit, but has 2"),
    (army_with("").replace('"band"', '«"band"»'), "slot", "but has none"),
    (edited(army(), '"band"', '«"bnad"»'), "unknown-detachment", '"band"?'),
    (
        edited(army(detachments=[]), '"detachments"', '«"detachments"»'),
        "detachment-count",
        "1 to 2",
    ),
    (
        army_with(REEVE)[:-2] + f', {{"type": «"band"», "units": [{REEVE}]}}]}}',
        "detachment-limit",
        "has 2",
    ),
    (
        edited(army(points_limit=239), '"reeve"', '«"reeve"»'),
        "constraint",
        "at most 59 points (25 % of 239), but cost 60",
    ),
    (
        army_with('{"unit": "bog.wyrm-2"}, {"unit": «"bog.wyrm-2"»}').replace("band", "lair"),
        "constraint",
        "has 2",
    ),
    (
        army_with('{"unit": "bog.wyrm-2"}').replace("band", "lair").replace("500", "«100»"),
        "points-limit",
        "20 over",
    ),
    (edited(army(), '"1.0"', '«"0.9"»'), "catalogue-version", 'is at "1.0"'),
    (edited(army(), '"marsh"', '«"marhs"»'), "unknown-catalogue", '"marsh"?'),
]


@pytest.mark.parametrize(
    ("marked", "rules", "words"), CATALOGUES + LISTS, ids=lambda text: text[:30]
)
def test_a_slip_is_reported_once_on_its_token(tmp_path, check, marked, rules, words):
    content, spans = ranges(marked)
    if "catalogue_version" in content:
        write(tmp_path / "game.json", game())
    write(tmp_path / "it.json", content)
    found = check("it.json").files["it.json"]["diagnostics"]
    assert [fault["rule"] for fault in found] == rules.split()
    assert [(fault["column"] - 1, fault["end_column"] - 1) for fault in found] == spans
    assert words in found[0]["message"]


def test_all_faults_come_at_once_in_half_typed_text(tmp_path, check):
    content = edited(game(), '"Fen Reeve"', '"Fen Ree').replace('"points": 50', '"points": -5')
    content = content.replace('"Lair"', '"Lair" // new\n').replace('"unit": "bog', '"unit": "fog')
    write(tmp_path / "it.json", content)
    assert check().rules == {
        "it.json": ["syntax", "out-of-range", "syntax", "missing-constraint-unit"]
    }


def test_a_merge_conflict_is_one_problem(tmp_path, check):
    conflict = '\n<<<<<<< HEAD\n"points": 50,\n=======\n"points": 55,\n>>>>>>> other\n'
    write(tmp_path / "it.json", edited(game(), '"points": 50,', conflict))
    [found] = check().files["it.json"]["diagnostics"]
    assert (found["line"], "merge-conflict" in found["message"]) == (2, True)


def options(count):
    return [{"code": f"o{index}", "name": "O"} for index in range(count)]


def with_unit(**members):
    return game(units=[*game()["units"], {"code": "x", "name": "X"} | members])


def groups(count):
    return [
        {"code": f"g{entry['code']}", "name": "G", "options": [entry]} for entry in options(count)
    ]


def types(count, slots=1):
    each = [{"category": f"c{index}"} for index in range(slots)]
    return game(detachment_types=[entry | {"slots": each} for entry in options(count)])


@pytest.mark.parametrize(
    ("most", "make"),
    [
        (2000, lambda count: game(units=options(count), constraints=[])),
        (50, types),
        (50, lambda count: types(1, count)),
        (200, lambda count: game(constraints=game()["constraints"][:1] * count)),
        (20, lambda count: with_unit(categories=[entry["code"] for entry in options(count)])),
        (50, lambda count: with_unit(option_groups=groups(count))),
        (100, lambda count: with_unit(option_groups=[groups(1)[0] | {"options": options(count)}])),
        (20, lambda count: army(detachments=[{"type": "band"}] * count)),
        (200, lambda count: army(detachments=[{"type": "band", "units": [{"unit": "x"}] * count}])),
        (
            100,
            lambda count: army_with(
                text({"unit": "x", "options": {entry["code"]: 1 for entry in options(count)}})
            ),
        ),
    ],
)
def test_item_limits(tmp_path, check, most, make):
    for count, expected in (most, 0), (most + 1, 1):
        write(tmp_path / "it.json", make(count))
        assert check().rules.get("it.json", []).count("item-count") == expected
