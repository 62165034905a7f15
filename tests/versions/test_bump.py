"""`muster bump`, and the same job in the editor."""

import json

import pytest

from muster.assist.bump import bump_fixes, move_lists_fixes
from muster.assist.context import Context
from muster.check import Checker
from muster.cli.targets import find_targets
from muster.project.linking import Linker
from muster.versions.published import Published
from tests.support.client import SERVER, Client, RequestFailed, apply, edits_by_uri
from tests.support.repository import write
from tests.support.samples import army, game, repriced, text


@pytest.fixture
def season(repository):
    """One of two catalogues has changed, which makes one of its two lists too dear."""
    repository.commit(
        game=game(),
        fen=game(code="fen"),
        cheap=text(army()).replace(", ", ",\r\n\t"),
        tight=army(points_limit=240),
        other=army(catalogue="fen"),
    )
    repository.write("game.json", repriced(200))
    return repository


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.json")}


def versions(folder):
    files = {name[:-5]: json.loads(data) for name, data in contents(folder).items()}
    return {name: data.get("version") or data["catalogue_version"] for name, data in files.items()}


def at(folder, version):
    return sorted(name for name, its in versions(folder).items() if its == version)


def test_a_bump_moves_the_lists_that_stay_legal_and_only_once(season, tmp_path, muster, check):
    before = contents(tmp_path)
    assert "Would bump 1 catalogue and move 1 list." in muster("bump", "--dry-run").out
    assert contents(tmp_path) == before
    run = muster("bump")
    assert run.status == 0
    assert run.out.splitlines() == [
        "game.json: 1.0 → 1.1",
        "  moved cheap.json",
        "  left tight.json at 1.0: This list costs 282 points, which is 42 over its limit of 240.",
        "Bumped 1 catalogue and moved 1 list.",
    ]
    moved = {name: before[name].replace(b'"1.0"', b'"1.1"') for name in ("game.json", "cheap.json")}
    assert list(check().rules) == ["tight.json"]
    for _ in range(2):
        assert muster("bump").out.endswith("Nothing to bump or move.\n")
        assert contents(tmp_path) == before | moved
        season.commit()


@pytest.mark.parametrize("committed", [False, True])
def test_after_a_bump_by_hand_only_the_lists_move(season, tmp_path, muster, committed):
    season.write("game.json", repriced(200, version="2027"))
    if committed:
        season.commit()
    assert "Bumped 0 catalogues and moved 1 list." in muster("bump").out
    assert at(tmp_path, "2027") == ["cheap", "game"]


def test_to_and_keep_lists(season, tmp_path, muster):
    assert "already published" in muster("bump", "--to", "1.0").err
    with pytest.raises(SystemExit):
        muster("bump", "--to", 'a"b')
    muster("bump", "--to", "2.0", "--keep-lists")
    assert at(tmp_path, "2.0") == ["game"]
    muster("bump", "--to", "2.0")
    assert at(tmp_path, "2.0") == ["cheap", "game"]
    muster("bump", "fen.json", "--to", "3.0")
    assert at(tmp_path, "3.0") == ["fen", "other"]


def test_lists_that_serve_as_tests_move_while_their_expectations_hold(season, tmp_path, muster):
    expect = '[expect."tight.json"]\nrules = ["points-limit"]\n[expect."cheap.json"]\npoints = 132'
    write(tmp_path / "muster.toml", expect)
    assert "left cheap.json at 1.0: Expected a legal list of 132" in muster("bump").out
    assert at(tmp_path, "1.1") == ["game", "tight"]


def test_an_archived_copy_keeps_its_version_and_the_lists_that_cannot_move(
    season, tmp_path, muster
):
    season.write("catalogues/archive/game.json", game())
    season.write("catalogues/archive/old.json", army())
    muster("bump")
    assert at(tmp_path, "1.1") == ["cheap", "game"]
    assert at(tmp_path / "catalogues/archive", "1.0") == ["game", "old"]
    assert muster("check").status == 0


def test_a_folder_as_the_base(tmp_path, muster):
    for folder, data in (tmp_path / "released", game()), (tmp_path, repriced(55)):
        write(folder / "game.json", data)
        write(folder / "list.json", army())
    muster("bump", "--base", "released")
    assert at(tmp_path, "1.1") == at(tmp_path / "released", "1.0") == ["game", "list"]


def test_with_nothing_to_compare_with(tmp_path, muster):
    write(tmp_path / "game.json", game())
    write(tmp_path / "list.json", army())
    write(tmp_path / "archive/game.json", game(version="0.9"))
    run = muster("bump")
    assert (run.status, "--to" in run.err) == (2, True)
    assert muster("bump", "--to", "2").status == 0
    assert at(tmp_path, "2") == ["game", "list"]
    assert at(tmp_path / "archive", "0.9") == ["game"]


def test_a_catalogue_that_the_engine_refuses_stops_it_all(season, tmp_path, muster):
    season.write("z.json", repriced(-1, code="z"))
    before = contents(tmp_path)
    assert (muster("bump").status, contents(tmp_path)) == (2, before)


def test_a_hint_is_followed_only_for_a_named_file(season, tmp_path_factory, muster):
    season.commit()
    clone = season.clone(tmp_path_factory.mktemp("clone")).folder
    muster("bump", cwd=clone)
    assert at(clone, "1.1") == []
    muster("bump", "game.json", cwd=clone)
    assert at(clone, "1.1") == ["cheap", "game"]


def take(server, edit, folder):
    """Apply a workspace edit as an editor would, and save."""
    for uri, edits in edit["changes"].items():
        file = folder / uri.rpartition("/")[2]
        write(file, apply(file.read_bytes().decode(), edits))
        if uri in server.texts:
            server.set_text(file, file.read_bytes().decode())


def test_the_editors_command_and_quick_fix_are_the_same_job(season, tmp_path):
    file = tmp_path / "game.json"
    with Client(tmp_path) as server:
        server.open(file)
        [found] = server.expect(file, "version-not-bumped")
        fix, _ = server.ask("codeAction", file, range=found["range"], context={"diagnostics": []})
        answer = server.request("muster/bumpVersion", {"uri": file.as_uri()})
        assert answer["edit"] == fix["edit"]
        assert "Left tight.json: This list costs 282" in answer["message"]
        take(server, answer["edit"], tmp_path)
        assert at(tmp_path, "1.1") == ["cheap", "game"]
        assert server.request("muster/bumpVersion", {"uri": file.as_uri()})["edit"] is None


def test_the_editors_command_moves_the_lists_after_a_bump_by_hand(season, tmp_path):
    season.write("game.json", repriced(200, version="2"))
    with Client(tmp_path) as server:
        server.open(tmp_path / "tight.json")
        answer = server.request("muster/bumpVersion", {"uri": (tmp_path / "tight.json").as_uri()})
        take(server, answer["edit"], tmp_path)
    assert at(tmp_path, "2") == ["cheap", "game"]


@pytest.mark.parametrize(("name", "offered"), [("game", True), ("tight", True), ("cheap", False)])
def test_a_quick_fix_moves_the_lists_after_a_bump_by_hand(season, tmp_path, name, offered):
    season.write("game.json", repriced(200, version="2"))
    [(project, sources)] = find_targets([str(tmp_path)]).sources.items()
    context = Context(Checker(Linker(project)), sources[str(tmp_path / f"{name}.json")])
    offset = context.text.index('version": "') + 11
    fixes = move_lists_fixes(context, offset, offset)
    expected = [('Move 1 list to version "2"', [str(tmp_path / "cheap.json")])]
    assert [(fix.title, list(fix.elsewhere)) for fix in fixes] == expected * offered
    assert move_lists_fixes(context, 0, 0) == []


def test_bump_and_diff_take_own_constraints(season, tmp_path, muster):
    write(
        tmp_path / "rules.py",
        "from muster import Violation\n"
        "class Thrift:\n"
        "    def check(self, army, catalogue, costing):\n"
        "        return [Violation('constraint', 'Too dear.')] * (costing.total > 200)\n"
        "CONSTRAINTS = [Thrift()]\n",
    )
    own = "--constraints", "rules.py"
    assert "(cheap.json) becomes illegal" in muster("diff", *own).out
    assert "would leave cheap.json at 1.0: Too dear." in muster("bump", "--dry-run", *own).out
    write(tmp_path / "muster.toml", '[expect."cheap.json"]\nrules = ["constraint"]')
    assert "would leave cheap.json" in muster("bump", "--dry-run").out
    assert "moved cheap.json" in muster("bump", *own).out


def test_two_catalogues_of_one_code_get_the_same_version(repository, tmp_path, muster):
    repository.commit(**{"north/game": game(), "south/game": game()})
    for folder in "north", "south":
        repository.write(f"{folder}/game.json", repriced(55))
    muster("bump")
    assert versions(tmp_path / "north") == versions(tmp_path / "south") == {"game": "1.1"}


def recoded(data):
    """Return the text of the game or a list, with new codes for a type, a unit and its option."""
    new = text(data).replace('"band"', '"party"').replace('"reeve"', '"warden"')
    return new.replace('"staff"', '"rod"')


@pytest.mark.parametrize("bumped_by_hand", [False, True])
def test_lists_are_carried_across_new_codes(season, tmp_path, muster, check, bumped_by_hand):
    season.write("game.json", recoded(repriced(200, version="1.1" if bumped_by_hand else "1.0")))
    if bumped_by_hand:
        season.commit()
    before = contents(tmp_path)
    assert muster("bump").out.splitlines()[1:3] == [
        '  moved cheap.json, changing "band" to "party", "reeve" to "warden" and "staff" to "rod"',
        "  left tight.json at 1.0: This list costs 282 points, which is 42 over its limit of 240.",
    ]
    after = contents(tmp_path)
    assert after["tight.json"] == before["tight.json"]
    expected = recoded(army(catalogue_version="1.1")).replace(", ", ",\r\n\t")
    assert after["cheap.json"] == expected.encode()
    assert list(check().rules) == ["tight.json"]


@pytest.mark.parametrize("name", ["Marsh Warden", "Fen Reeves"])
def test_a_list_is_not_carried_where_the_rename_is_in_doubt(season, tmp_path, muster, name):
    data = game()
    data["units"][0] |= {"code": "warden", "name": name, "points": 55}
    season.write("game.json", data)
    assert "renamed to" in muster("diff").out
    assert "left cheap.json at 1.0" in muster("bump").out


@pytest.mark.parametrize(
    ("key", "position", "name"),
    [("detachment_types", 0, "Night Band"), ("units", 0, "Fen Reeve on Horse")],
)
def test_a_like_name_with_the_same_slots_or_price_is_no_sure_rename(
    repository, muster, key, position, name
):
    data = game()
    data["units"].append(data["units"][0] | {"code": "twin", "name": "Twin"})
    repository.commit(game=data, a=army())
    data[key][position] |= {"code": "other", "name": name}
    repository.write("game.json", data)
    assert "left a.json at 1.0" in muster("bump").out


def test_a_list_follows_its_unit_when_another_takes_the_code(season, muster):
    data = game()
    data["units"].append(data["units"][1] | {"name": "Eel Scouts"})
    data["units"][1]["code"] = "reeds"
    season.write("game.json", data)
    notes = muster("diff").out
    assert "New unit: Eel Scouts" in notes and "renamed to" not in notes
    assert 'moved cheap.json, changing "scouts" to "reeds"' in muster("bump").out


def test_lists_are_carried_across_a_rename_that_is_committed_on_main(season, muster):
    season.commit(game=recoded(game()))
    assert 'moved cheap.json, changing "band" to "party"' in muster("bump").out


def test_a_list_that_is_expected_to_fail_is_carried_too(repository, muster):
    data = army()
    data["detachments"][0]["units"].append({"unit": "nonesuch"})
    repository.write("muster.toml", '[expect."a.json"]\nrules = ["unknown-unit"]')
    repository.commit(game=game(), a=data)
    repository.write("game.json", text(game()).replace('"scouts"', '"reeds"'))
    assert 'moved a.json, changing "scouts" to "reeds"' in muster("bump").out


def test_the_editor_carries_lists_and_says_so(season, tmp_path, editor):
    file = season.write("game.json", recoded(game()))
    editor.open(file)
    editor.expect(file, "version-not-bumped")
    answer = editor.request("muster/bumpVersion", {"uri": file.as_uri()})
    assert 'Moved cheap.json, changing "band" to "party"' in answer["message"]
    take(editor, answer["edit"], tmp_path)
    assert json.loads((tmp_path / "cheap.json").read_text()) == json.loads(
        recoded(army(catalogue_version="1.1"))
    )


def test_a_version_that_a_twin_has_is_not_taken(season, muster):
    season.write("next/game.json", repriced(70, version="1.1"))
    assert "game.json: 1.0 → 1.2" in muster("bump").out


def test_a_recoded_list_is_still_among_the_lists_affected(season, muster):
    season.write("game.json", text(game()).replace('"scouts"', '"reeds"'))
    assert "(cheap.json) becomes illegal" in muster("diff").out
    muster("bump")
    assert '(cheap.json) is affected: "scouts" is now "reeds".' in muster("diff").out


def context_of(folder, name, base=None):
    [(project, sources)] = find_targets([str(folder)]).sources.items()
    published = Published(project, base)
    checker = Checker(Linker(project, published.copies), published.baseline_of)
    return Context(checker, sources[str(folder / name)])


def test_a_bump_that_keeps_the_lists_says_how_to_move_them(season, tmp_path):
    _, alone = bump_fixes(context_of(tmp_path, "game.json"))
    assert "cheap.json: It stays legal; to move it, use the quick fix" in alone.outcome


def test_a_published_copy_is_offered_no_bump_and_no_lists(tmp_path):
    write(tmp_path / "old/a.json", game())
    write(tmp_path / "old/b.json", repriced(55))
    write(tmp_path / "old/fen.json", game(code="fen"))
    write(tmp_path / "list.json", army(catalogue="fen", catalogue_version="0.9"))
    assert bump_fixes(context_of(tmp_path, "old/a.json", str(tmp_path / "old"))) == []
    context = context_of(tmp_path, "old/fen.json", str(tmp_path / "old"))
    assert move_lists_fixes(context, 0, len(context.text)) == []


def test_bump_and_diff_take_army_rules(season, muster):
    rule = {"name": "Thrift", "units": ["scouts"], "count": "points", "max": 100}
    season.write("rules.json", {"army_rules": [rule]})
    assert "(cheap.json) becomes illegal" in muster("diff", "--constraints", "rules.json").out
    season.write("muster.toml", 'army_rules = ["rules.json"]')
    assert "(cheap.json) becomes illegal" in muster("diff").out
    assert "would leave cheap.json at 1.0: Thrift" in muster("bump", "--dry-run").out
    season.write("rules.json", {"army_rules": [rule | {"max": "many"}]})
    [left] = [line for line in muster("bump").out.splitlines() if "cheap.json" in line]
    assert left.startswith("  left") and "rules.json" in left


OWN_CONSTRAINT = """
import pathlib
from muster import Violation
class Own:
    def check(self, army, catalogue, costing):
        {}
CONSTRAINTS = [Own()]
"""


def test_each_list_is_held_to_its_own_folders_constraints(season, tmp_path):
    season.write("event/entry.json", army())
    body = "return [Violation('constraint', 'Too dear.')] * (costing.total > 200)"
    rules = season.write("event/rules.py", OWN_CONSTRAINT.format(body))
    command = [*SERVER, "--folder-constraints", str(rules.parent), str(rules)]
    with Client(tmp_path, command=command) as server:
        answer = server.request("muster/bumpVersion", {})
        notes = server.request("muster/changes", {})["markdown"]
    edited = {uri.rpartition("/")[2] for uri in edits_by_uri(answer["edit"])}
    assert edited == {"game.json", "cheap.json"}
    assert "Left event/entry.json: Too dear." in answer["message"]
    assert "entry.json) becomes illegal" in notes and "cheap.json) goes from" in notes


def test_a_closed_list_that_is_saved_during_a_bump_is_not_edited(season, tmp_path_factory):
    tools, cheap = tmp_path_factory.mktemp("tools"), season.folder / "cheap.json"
    # A constraint runs after the list is read and before the edit is sent.
    body = (
        f"if pathlib.Path({str(tools / 'armed')!r}).exists() and army.points_limit == 240: "
        f"pathlib.Path({str(cheap)!r}).write_text({text(army(name='Newer'))!r})\n        return []"
    )
    rules = write(tools / "rules.py", OWN_CONSTRAINT.format(body))
    with Client(season.folder, command=[*SERVER, "--constraints", str(rules)]) as server:
        server.expect(season.folder / "tight.json", "points-limit")
        assert server.request("muster/bumpVersion", {})["edit"]
        write(tools / "armed", "")
        with pytest.raises(RequestFailed, match="has just changed"):
            server.request("muster/bumpVersion", {})


def test_a_list_follows_the_renames_since_its_own_version_only(repository, muster):
    """In 1.0 "scouts" was the unit that is now "reeds". In 1.1 it is what it is today."""
    data = game(version="1.1")
    data["units"].append(data["units"][1] | {"name": "Eel Scouts"})
    data["units"][1]["code"] = "reeds"
    repository.commit(game=game(), old=army())
    repository.commit(game=data, recent=army(catalogue_version="1.1"))
    repository.write("game.json", data | {"name": "Marsh Wars"})
    assert muster("bump").out.splitlines()[1:3] == [
        '  moved old.json, changing "scouts" to "reeds"',
        "  moved recent.json",
    ]


def test_the_lists_of_a_deleted_catalogue_become_illegal(season, tmp_path, muster):
    (tmp_path / "fen.json").unlink()
    assert "(other.json) becomes illegal: Its catalogue is gone" in muster("diff").out
