"""The light bulb: what comes first in it, and the remedies for an illegal list."""

import pytest

from tests.support.client import apply, position
from tests.support.repository import write
from tests.support.samples import REEVE, army, army_with, game, text


def actions_at(editor, file, word):
    content = editor.texts[file.as_uri()]
    start = content.index(word)
    range_ = {"start": position(content, start), "end": position(content, start + len(word))}
    return editor.ask(
        "codeAction", file, range=range_, context={"diagnostics": [], "only": ["quickfix"]}
    )


def result_of(action, editor, file):
    return apply(editor.texts[file.as_uri()], action["edit"]["changes"][file.as_uri()])


def test_after_one_copy_is_edited_the_first_fix_repeats_the_edit(editor, tmp_path):
    options = [{"code": code, "name": code, "points": 75} for code in "abcde"]
    group = {"code": "items", "name": "Items", "options": options}
    units = [unit | {"option_groups": [group]} for unit in game()["units"]]
    units.append(units[0] | {"code": "warden", "name": "Warden"})
    file = write(tmp_path / "game.json", before := text(game(units=units)))
    editor.open(file)
    assert "copies-differ" in str(editor.replace(file, "75", "70"))
    first, *others = actions_at(editor, file, "70")
    assert result_of(first, editor, file) == before.replace(
        '"a", "points": 75', '"a", "points": 70'
    )
    assert first["command"]["arguments"] == [first["title"].replace("Make", "Made") + "."]
    assert [action["isPreferred"] for action in (first, *others)] == [True, False]
    assert result_of(others[-1], editor, file) == before


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (army_with(REEVE + ', {"unit": "scouts", "models": 60}'), "60"),
        (army_with(REEVE + ', {"unit": "scuots", "models": 5}'), "scuots"),
        (army_with('{"unit": "reeve"}'), "reeve"),
        (text(army(catalogue_version="0.9")), "0.9"),
    ],
)
def test_no_change_is_offered_twice(editor, tmp_path, content, word):
    write(tmp_path / "game.json", game())
    editor.open(file := write(tmp_path / "list.json", content))
    results = [result_of(action, editor, file) for action in actions_at(editor, file, word)]
    assert len(results) == len(set(results)) > 0


def test_a_list_that_is_expected_to_be_legal_has_remedies(editor, tmp_path):
    write(tmp_path / "game.json", game(constraints=[]))
    write(tmp_path / "muster.toml", '[expect]\n"list.json" = { rules = [] }')
    file = write(tmp_path / "list.json", text(army(points_limit=125)))
    assert [fault["code"] for fault in editor.open(file)] == ["expectation"]
    first, *_ = actions_at(editor, file, file.read_text())
    assert editor.set_text(file, result_of(first, editor, file)) == []


def test_it_says_so_when_no_single_edit_will_do(editor, tmp_path):
    write(tmp_path / "game.json", game())
    editor.open(file := write(tmp_path / "list.json", text(army(points_limit=11))))
    [only] = actions_at(editor, file, "11")
    assert "no single edit" in only["title"]
    assert only["edit"] == {"changes": {}}
