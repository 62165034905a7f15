"""Tables under `tables`, as they are typed and saved, and the faults of muster.toml."""

import pytest

from tests.support.client import apply, codes, covered, edits_by_uri, position
from tests.support.folders import tell
from tests.support.repository import write
from tests.support.samples import game, repriced, text

SOUND = "unit,points\nReed Scouts,50\n"


@pytest.fixture
def config(tmp_path):
    return write(tmp_path / "muster.toml", 'tables = ["points/*"]')


@pytest.fixture
def catalogue(tmp_path):
    return write(tmp_path / "game.json", text(game()))


@pytest.fixture
def table(tmp_path, config, catalogue):
    return write(tmp_path / "points/2027.csv", SOUND)


def fixes(server, file, diagnostic):
    found = server.ask("codeAction", file, range=diagnostic["range"], context={"diagnostics": []})
    return {action["title"]: edits_by_uri(action["edit"]) for action in found}


def test_a_saved_table_and_an_edited_catalogue_follow_each_other(serve, config, catalogue, table):
    write(table, "unit,points\nReed Scouts,55\nMud Ox,10\n")
    server = serve(config.parent)
    server.expect(table, "table-unmatched")
    [found] = server.open(catalogue)
    assert found["relatedInformation"][0]["location"]["uri"] == table.as_uri()
    first, *_ = fixes(server, catalogue, found).values()
    assert apply(text(game()), first[catalogue.as_uri()]) == text(repriced(55))
    server.replace(catalogue, "Bog Wyrm", "Mud Ox")
    server.expect(table)
    write(table, SOUND + "Nobody,1")
    tell(server)
    server.until(lambda: "table-mismatch" not in codes(server.shown(catalogue)))
    server.expect(table, "table-unmatched")
    write(config, "")
    tell(server)
    server.expect(table)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "unit;points\r\nReed Scouts;50\r\n"),
        ("a.tsv", "unit\tpoints\nReed Scouts\t50"),
        ("a.txt", "MARSH WAR\nReed Scouts\n5 models ....... 50 pts\n"),
    ],
)
def test_a_table_is_checked_as_it_is_typed(serve, config, catalogue, tmp_path, name, content):
    table, server = write(tmp_path / "points" / name, content), serve(tmp_path)
    assert server.open(table) == []
    assert codes(server.replace(table, "Reed Scouts", "Red Scots")) == ["table-unmatched"]
    assert server.set_text(table, content.replace("50", "55")) == []
    server.expect(catalogue, "table-mismatch")
    server.close(table)
    server.expect(catalogue)


def test_a_misspelt_row_is_mended_in_the_text_that_is_being_typed(serve, table, tmp_path):
    server = serve(tmp_path)
    server.open(table)
    [found] = server.set_text(table, typed := "unit,points\nBog Wyrm,120\nReed Scots,50\n")
    first, *_ = fixes(server, table, found).values()
    assert apply(typed, first[table.as_uri()]) == typed.replace("Scots", "Scouts")


@pytest.mark.parametrize("status", ["", "new"])
def test_an_unmatched_row_is_added_to_its_catalogue(serve, table, catalogue, tmp_path, status):
    write(table, f"unit,points,categories,status\nMud Ox,40,monster,{status}\n")
    server = serve(tmp_path)
    [found] = server.open(table)
    edits = fixes(server, table, found)["Add it as the table says"][catalogue.as_uri()]
    assert codes(server.open(catalogue, apply(text(game()), edits))) == ["version-not-bumped"]
    server.expect(table)


def test_a_fix_that_is_asked_for_right_after_an_edit_follows_the_table(serve, table, catalogue):
    server, price = serve(catalogue.parent), text(game()).index('"points": 50') + 10
    server.open(catalogue)
    server.send(server.change(catalogue, price, price + 2, "51"))
    place = position(text(game()), price)
    offered = fixes(server, catalogue, {"range": {"start": place, "end": place}})
    edits = offered['Change "points" to 50'][catalogue.as_uri()]
    assert apply(server.texts[catalogue.as_uri()], edits) == text(game())


def test_a_retired_unit_is_removed_by_a_quick_fix(serve, table, catalogue, tmp_path):
    write(table, "unit,status\nReed Scouts,retired\n")
    server = serve(tmp_path)
    [found] = [fault for fault in server.open(catalogue) if fault["code"] == "table-mismatch"]
    first, *_ = fixes(server, catalogue, found).values()
    retired = apply(text(game()), first[catalogue.as_uri()])
    assert "scouts" not in retired
    assert "table-mismatch" not in codes(server.set_text(catalogue, retired))


def test_an_ignored_column_is_named_on_the_headings(serve, table, tmp_path):
    server = serve(tmp_path)
    server.open(table)
    [found] = server.replace(table, "points\nReed Scouts,50", "points,colour\nReed Scouts,50,red")
    assert (found["code"], '"colour"' in found["message"]) == ("table-ignored", True)
    assert found["range"]["start"]["line"] == 0


def test_a_table_that_the_editor_misread_is_taken_from_the_disk(serve, table, catalogue, tmp_path):
    write(catalogue, text(game()).replace("Reed Scouts", "Éclaireurs"))
    write(table, "unit,points\nÉclaireurs,50\n".encode("cp1252"))
    assert serve(tmp_path).open(table, table.read_bytes().decode(errors="replace")) == []


def test_a_file_that_is_not_under_tables_is_left_alone(serve, table, tmp_path):
    assert serve(tmp_path).open(write(tmp_path / "stock.csv", 'unit,points\n"Nobody,1')) == []


@pytest.mark.parametrize("content", ["", "a,b\n1,2", 'unit,points\n"Reed,1', b"PK\x03\x04"])
def test_an_unreadable_table_leaves_the_others_checked(serve, table, catalogue, tmp_path, content):
    write(table, SOUND.replace("50", "55"))
    broken, server = write(tmp_path / "points/broken.csv", content), serve(tmp_path)
    server.expect(broken, "unreadable-table")
    server.expect(catalogue, "table-mismatch")
    write(broken, "unit,points\nBog Wyrm,1")
    tell(server)
    server.expect(broken)
    assert server.messages == []


def test_an_entry_that_names_no_file_leaves_the_others_checked(serve, config, table, catalogue):
    write(table, SOUND.replace("50", "55"))
    write(config, 'tables = [\n"points/*",\n"prices.csv",\n]')
    server = serve(config.parent)
    [found] = server.expect(config, "bad-configuration")
    assert covered(config.read_text(), found["range"]) == '"prices.csv",'
    server.expect(catalogue, "table-mismatch")
    write(config.parent / "prices.csv", "unit,points\nBog Wyrm,1")
    tell(server)
    server.expect(config)


@pytest.mark.parametrize(
    "line", ['tables = "points.csv"', "tables = [a.csv]", "tabels = []", '[expect."gone.json"]']
)
def test_a_fault_in_the_configuration_stands_on_its_line(serve, config, catalogue, line):
    write(config, f"# Settings\n{line}\n" + "points = 1" * line.startswith("["))
    [found] = serve(config.parent).expect(config, "bad-configuration")
    assert covered(config.read_text(), found["range"]) == line


def test_a_rename_edits_any_open_table_as_it_is_typed(serve, catalogue, tmp_path):
    table, server = write(tmp_path / "notes.csv", "unit,points\nscouts,50\n"), serve(tmp_path)
    server.open(table, typed := "unit,points\nreeve,60\nscouts,50\n")
    server.open(catalogue)
    edit = server.ask("rename", catalogue, text(game()).index("scouts"), newName="eels")
    assert apply(typed, edits_by_uri(edit)[table.as_uri()]) == typed.replace("scouts", "eels")
