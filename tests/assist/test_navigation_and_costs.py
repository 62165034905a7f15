"""Hover, hints, navigation and rename."""

import pytest

from tests.support.client import Client, RequestFailed, apply, covered, position
from tests.support.repository import write
from tests.support.samples import army, army_with, edited, game, text


@pytest.fixture
def files(editor, tmp_path):
    """An open catalogue and list, a closed list, and another game with the same codes."""
    write(tmp_path / "closed.json", army(id="closed"))
    write(tmp_path / "other/game.json", game(code="fen"))
    write(tmp_path / "other/list.json", army(catalogue="fen"))
    opened = (
        write(tmp_path / "game.json", text(game())),
        write(tmp_path / "list.json", text(army())),
    )
    for file in opened:
        editor.open(file)
    return opened


def at(file, context):
    """The offset inside the last string or number of the context."""
    return file.read_text("utf-8").index(context) + len(context) - 2


@pytest.mark.parametrize(
    ("which", "context", "words"),
    [
        (0, '"max_models"', ["1 to 1,000", 'the same as "min_models"']),
        (
            0,
            '"code": "reeve"',
            [
                "60 to 65 points",
                "| Bow (bow) | 5 pts | 1 |",
                "| Band (band) | hero |",
                "| Lair (lair) | not allowed |",
            ],
        ),
        (0, '["hero"', ["1 unit: Fen Reeve (reeve)", "slot for exactly 1 unit", "at most 25 %"]),
        (0, '"type": "count"', ['An army takes at most 1 "bog.wyrm-2" selection.']),
        (
            1,
            '"scouts"',
            ["| 1 more model | 1 × 10 | 10 |", "| 1 × 2 × 6 models | 12 |", "| Total |  | 72 |"],
        ),
        (1, '"points_limit": 500', ["spent 132, 368 left", "60 of 125 points"]),
        (1, '"band"', ["| troops | at most 2 units |"]),
    ],
)
def test_hover(editor, files, which, context, words):
    value = editor.ask("hover", files[which], at(files[which], context))["contents"]["value"]
    assert [word for word in words if word not in value] == []


def test_a_step_is_named_with_its_size(editor, tmp_path):
    small = {"code": "guard", "name": "Guard (5)", "categories": ["troops"], "points": 50}
    large = small | {"code": "guard-10", "name": "Guard (10)", "points": 95}
    steps = [small | {"min_models": 5}, large | {"min_models": 6, "max_models": 10}]
    catalogue = write(tmp_path / "game.json", game(units=steps, constraints=[]))
    file = write(tmp_path / "list.json", army_with('{"unit": "guard-10", "models": 8}'))
    editor.open(catalogue)
    editor.open(file)
    card = editor.ask("hover", file, at(file, '"guard-10"'))["contents"]["value"]
    assert "Guard, 8 models: 95 points" in card
    assert "| 5 models | guard | 50 pts |" in card
    assert not any(words in card for words in ("(10)", "more model", "for each over"))
    items = editor.ask("completion", file, at(file, '"guard-10"'))["items"]
    assert items[1]["detail"] == "Guard, 6 to 10 models · 95 pts · troops"
    assert editor.ask("documentSymbol", catalogue)[0]["detail"] == "Guard, 5 models · 50 pts"


def test_a_name_stays_text(editor, tmp_path):
    name = "**a** <b> [c](https://d) `e` | $1 _f_"
    write(tmp_path / "game.json", edited(game(), "Reed Scouts", name))
    file = write(tmp_path / "list.json", army())
    editor.open(file)
    value = editor.ask("hover", file, at(file, '"scouts"'))["contents"]["value"]
    assert r"\*\*a\*\* \<b\> \[c\](https\://d) \`e\` \| \$1 \_f\_" in value
    assert name not in value
    items = editor.ask("completion", file, at(file, '"scouts"'))["items"]
    assert all("$1" not in item["textEdit"]["newText"] for item in items)


def test_hints_stand_after_what_they_price(editor, files):
    content = files[1].read_text()

    def hints(start):
        found = editor.ask(
            "inlayHint",
            files[1],
            range={"start": position(content, start), "end": position(content, len(content))},
        )
        return [
            (content[: item["position"]["character"]].split()[-1], item["label"]) for item in found
        ]

    expected = [
        ("500", "spent 132, 368 left"),
        ('"band"', "132 pts"),
        ('"reeve"', "60 pts"),
        ('"scouts"', "72 pts"),
    ]
    assert hints(0) == expected
    assert hints(content.index("staff")) == expected[-1:]


@pytest.mark.parametrize(("limit", "rest"), [(131, "1 over"), (132, "0 left"), (133, "1 left")])
def test_an_exact_budget_is_not_over(editor, files, limit, rest):
    editor.replace(files[1], "500", str(limit))
    shown = editor.ask("hover", files[1], at(files[1], "500"))["contents"]["value"]
    assert f"{limit} points: spent 132, {rest}" in shown


def test_hints_are_refreshed_when_the_catalogue_changes(tmp_path):
    catalogue, file = write(tmp_path / "game.json", game()), write(tmp_path / "list.json", army())
    with Client(tmp_path, {"workspace": {"inlayHint": {"refreshSupport": True}}}) as server:
        server.open(file)
        server.open(catalogue)
        server.replace(catalogue, '"points": 60', '"points": 61')
        server.until(lambda: server.messages)
        assert [item["method"] for item in server.messages] == ["workspace/inlayHint/refresh"]


def places(tmp_path, locations):
    names = (item["uri"].removeprefix(tmp_path.as_uri() + "/") for item in locations)
    return sorted(
        f"{name} {covered((tmp_path / name).read_text(), item['range'])}"
        for name, item in zip(names, locations, strict=True)
    )


@pytest.mark.parametrize("code", ['"marsh"', '"band"', '"scouts"', '"bow"'])
def test_definition_and_references_cross_files(editor, files, tmp_path, code):
    offset = at(files[1], code)
    assert places(tmp_path, editor.ask("definition", files[1], offset)) == [f"game.json {code}"]
    found = editor.ask("references", files[1], offset, context={"includeDeclaration": False})
    assert places(tmp_path, found) == [f"closed.json {code}", f"list.json {code}"]


def test_highlights_outline_and_workspace_symbols(editor, files, tmp_path):
    found = editor.ask("documentHighlight", files[0], at(files[0], '["hero"'))
    assert [covered(files[0].read_text(), item["range"]) for item in found] == ['"hero"'] * 3
    names = [item["name"] for item in editor.ask("documentSymbol", files[0])]
    assert names[:5] == ["reeve", "scouts", "bog.wyrm-2", "band", "lair"]
    [band] = editor.ask("documentSymbol", files[1])
    assert [(item["name"], item["detail"]) for item in band["children"]] == [
        ("reeve", "60 pts"),
        ("scouts", "72 pts"),
    ]
    found = editor.request("workspace/symbol", {"query": "reed"})
    assert places(tmp_path, [item["location"] for item in found]) == [
        'game.json "scouts"',
        'other/game.json "scouts"',
    ]


def renamed(editor, tmp_path, file, offset, code):
    changes = editor.ask("rename", file, offset, newName=code)["changes"]
    names = {uri.removeprefix(tmp_path.as_uri() + "/"): edits for uri, edits in changes.items()}
    return {name: apply((tmp_path / name).read_text(), edits) for name, edits in names.items()}


def test_an_option_is_renamed_within_its_unit_and_its_lists(editor, files, tmp_path):
    offset = at(files[1], '"bow"')
    assert (
        covered(files[1].read_text(), editor.ask("prepareRename", files[1], offset)["range"])
        == "bow"
    )
    assert renamed(editor, tmp_path, files[1], offset, "sling") == {
        "game.json": edited(game(), '"bow", "name": "Bows"', '"sling", "name": "Bows"'),
        "list.json": edited(army(), "bow", "sling"),
        "closed.json": (tmp_path / "closed.json").read_text().replace("bow", "sling"),
    }


@pytest.mark.parametrize(
    ("code", "reason"),
    [("Bad Code", "lower-case"), ("reeve", "already used"), ("ghost", "stray.json")],
)
def test_a_bad_or_taken_code_is_refused(editor, files, tmp_path, code, reason):
    editor.open(write(tmp_path / "stray.json", army_with('{"unit": "ghost"}')))
    with pytest.raises(RequestFailed, match=reason):
        editor.ask("rename", files[0], at(files[0], '"scouts"'), newName=code)


def test_a_catalogue_cant_take_a_code_in_use(editor, files, tmp_path):
    editor.open(write(tmp_path / "moor.json", game(code="moor")))
    editor.open(write(tmp_path / "lost.json", army(catalogue="desert")))
    for code, user in ("moor", "moor.json"), ("desert", "lost.json"):
        with pytest.raises(RequestFailed, match=f'already used in "{user}"'):
            editor.ask("rename", files[0], at(files[0], '"marsh"'), newName=code)


@pytest.mark.parametrize(
    ("written", "result"), [('{"0": 9, "0": 1}', '{"x": 9, "x": 1}'), ("[1]", '{"x": 1}')]
)
def test_rename_copes_with_the_engines_other_spellings(editor, tmp_path, written, result):
    catalogue = write(tmp_path / "game.json", edited(game(), '"staff"', '"0"'))
    write(tmp_path / "list.json", army_with(f'{{"unit": "reeve", "options": {written}}}'))
    editor.open(catalogue)
    changed = renamed(editor, tmp_path, catalogue, at(catalogue, '"0"'), "x")
    assert changed["list.json"] == army_with(f'{{"unit": "reeve", "options": {result}}}')


@pytest.mark.parametrize(
    "content",
    [
        edited(army(), '"marsh"', '"marsh'),
        edited(army(), '"scouts"', '"scouts'),
        edited(army(), '"scouts"', "scouts"),
        text(game()),
    ],
    ids=range(4),
)
def test_rename_leaves_no_file_behind_in_silence(editor, files, tmp_path, content):
    editor.open(write(tmp_path / "risky.json", content))
    with pytest.raises(RequestFailed, match=r"risky\.json"):
        editor.ask("rename", files[0], at(files[0], '"scouts"'), newName="rangers")


def test_rename_works_beside_a_slip(editor, files, tmp_path):
    content = edited(army(), '"scouts",', '"scouts"').replace('"An army"', '"An ar')
    editor.open(write(tmp_path / "typing.json", content))
    changed = renamed(editor, tmp_path, files[0], at(files[0], '"scouts"'), "rangers")
    assert changed["typing.json"] == content.replace("scouts", "rangers")
