"""A rename reaches the project's tables."""

import pytest

from tests.support.client import apply, edits_by_uri
from tests.support.repository import write
from tests.support.samples import game, repriced, text


@pytest.fixture
def rename(editor, tmp_path):
    """Renames the code that ends some text of the catalogue, and saves all that changes."""

    def run(words, code):
        file = tmp_path / "game.json"
        editor.open(file)
        offset = file.read_text().index(words) + len(words) - 2
        edits = edits_by_uri(editor.ask("rename", file, offset, newName=code))
        for path in tmp_path.iterdir():
            if path.as_uri() in edits:
                content = path.read_bytes().decode("utf-8-sig")
                path.write_bytes(apply(content, edits[path.as_uri()]).encode())

    write(tmp_path / "game.json", text(game()))
    return run


@pytest.mark.parametrize("config", ["", 'tables = ["*.csv"]'])
def test_only_the_cells_that_mean_the_code_change(rename, tmp_path, config):
    rows = ["unit;option;points;notes", "{};;50;scouts", '"{}";bow;2;', "Reed Scouts;;50;", ""]
    write(tmp_path / "muster.toml", config)
    table = write(tmp_path / "prices.csv", "\n".join(rows).replace("{}", "scouts"))
    members = write(tmp_path / "members.csv", "who,likes\nAnn,scouts\n")
    rename('"scouts"', "rangers")
    assert table.read_text() == "\n".join(rows).replace("{}", "rangers")
    assert members.read_text() == "who,likes\nAnn,scouts\n"


@pytest.mark.parametrize("words", ['"marsh"', '"scouts"', '"bow"', '"staff"', '"troops"'])
def test_an_export_is_still_unedited(rename, muster, tmp_path, words):
    muster("table", "export", "--output", "all.csv")
    write(tmp_path / "game.json", text(repriced(55)))
    rename(words, "fresh")
    assert "fresh" in (tmp_path / "all.csv").read_text()
    before = (tmp_path / "game.json").read_text()
    assert muster("table", "apply", "all.csv").status == 0
    assert (tmp_path / "game.json").read_text() == before
    assert muster("table", "export", "--output", "all.csv").status == 0


def test_a_workbook_that_keeps_the_old_code_is_named(rename, muster, editor):
    muster("table", "export", "--output", "all.xlsx")
    rename('"scouts"', "rangers")
    assert 'Change "scouts" to "rangers" in "all.xlsx"' in editor.messages[-1]["params"]["message"]
