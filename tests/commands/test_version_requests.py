"""Bump Catalogue Version and Show Changes, for all the changed catalogues."""

from tests.support.client import Client, edits_by_uri
from tests.support.repository import Repository
from tests.support.samples import army, game, repriced


def test_all_changed_catalogues_of_the_workspace_and_no_others(tmp_path):
    ours, other = Repository(tmp_path / "ours"), Repository(tmp_path / "other")
    tight = {f"tight{number}": army(points_limit=240) for number in range(12)}
    ours.commit(a=game(), b=game(code="b"), same=game(code="same"), roomy=army(), **tight)
    ours.write("a.json", repriced(200))
    ours.write("b.json", repriced(55, code="b", name="Bog War"))
    other.commit(near=game(code="near"), far=game(code="far"))
    other.write("far.json", repriced(77, code="far"))
    with Client(ours.folder) as editor:
        editor.open(other.folder / "near.json")
        report = editor.request("muster/changes", {})["markdown"]
        answer = editor.request("muster/bumpVersion", {})
        found = editor.request("muster/catalogues", {"uri": (ours.folder / "roomy.json").as_uri()})
    assert "50 → 200" in report
    assert "50 → 55" in report
    assert "77" not in report
    edited = {uri.rpartition("/")[2] for uri in edits_by_uri(answer["edit"])}
    assert edited == {"a.json", "b.json", "roomy.json"}
    total, *left = answer["message"].splitlines()
    assert total == "Bumped 2 catalogues, and moved 1 list."
    assert {line.partition(":")[0] for line in left} == {f"Left {name}.json" for name in tight}
    assert [catalogue["path"] for catalogue in found if catalogue["active"]] == ["a.json"]
