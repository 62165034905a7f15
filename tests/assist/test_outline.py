"""The outline, which reuses what an edit left alone."""

import json
import random

import pytest

from tests.support import fuzz
from tests.support.repository import write
from tests.support.samples import army, game


@pytest.mark.parametrize("indent", [None, 1])
def test_after_any_edits_it_equals_a_fresh_one(editor, tmp_path, indent):
    rng = random.Random(0)
    data = game(units=game()["units"] * 20), army(detachments=army()["detachments"] * 3)
    texts = [json.dumps(part, indent=indent).replace("Fen", "😀") for part in data]
    write(tmp_path / "apart/muster.toml", "")
    typed = tmp_path / "a.catalogue.json", tmp_path / "a.list.json"
    fresh = tmp_path / "apart/a.catalogue.json", tmp_path / "b.list.json"
    for _ in range(8):
        for file, content in zip(typed, texts, strict=True):
            editor.open(file, content)
        for _ in range(5):
            for file in typed:
                editor.ask("documentSymbol", file)
            file = rng.choice(typed)
            start, end, new = fuzz.random_edit(editor.texts[file.as_uri()], rng)
            editor.send(editor.change(file, start, end, rng.choice([new, "\n", "1"])))
            for file, twin in zip(typed, fresh, strict=True):
                editor.open(twin, editor.texts[file.as_uri()])
            for file, twin in zip(typed, fresh, strict=True):
                assert editor.ask("documentSymbol", file) == editor.ask("documentSymbol", twin)


def test_a_lists_points_follow_its_catalogue(editor, tmp_path):
    catalogue, file = write(tmp_path / "game.json", game()), write(tmp_path / "list.json", army())
    editor.open(catalogue)
    editor.open(file)
    assert editor.ask("documentSymbol", file)[0]["detail"] == "132 pts"
    editor.replace(catalogue, '"points": 60', '"points": 61')
    assert editor.ask("documentSymbol", file)[0]["detail"] == "133 pts"
    editor.replace(file, "staff", "stuff")
    [band] = editor.ask("documentSymbol", file)
    assert [part["detail"] for part in (band, *band["children"])] == [
        "at least 133 pts",
        "",
        "72 pts",
    ]
