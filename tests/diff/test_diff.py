import json
import random
from typing import Annotated

import msgspec
import pytest

import muster
from muster.diff.changes import Comparison, summary
from muster.diff.folding import folded_lines
from muster.model import schema
from muster.model.catalogue import Catalogue, Unit
from muster.model.fields import Record, about, default
from tests.support.client import Client
from tests.support.repository import write
from tests.support.samples import army, edited, game, repriced
from tests.support.workloads import real_shape
from tests.test_conformance import CASES


@pytest.fixture
def changed(repository):
    repository.commit(
        game=game(),
        cheap=army(),
        tight=army(points_limit=240),
        lair=army(detachments=[{"type": "lair"}]),
    )
    repository.git("switch", "-c", "work")
    repository.git("switch", "main")
    repository.commit(game=game(name="Only on main", version="9"))
    repository.git("switch", "work")
    data = repriced(200, version="1.1")
    data["units"][0]["name"] = "<b>Reeve</b> | @all"
    del data["units"][0]["option_groups"][0]["options"][0]
    data["detachment_types"][0]["slots"][1]["max"] = 3
    data["constraints"][0]["max"] = 0
    repository.write("game.json", data)


def test_json(changed, muster):
    [report] = json.loads(muster("diff", "--format", "json").out)["catalogues"]
    assert (report["old_version"], report["new_version"], report["since"]) == ("1.0", "1.1", "main")
    found = [
        [change[key] for key in ("subject", "code", "action", "difference", "breaking")]
        for change in report["changes"]
    ]
    assert found == [
        ["unit", "reeve", "renamed", None, False],
        ["option", "bow", "removed", None, True],
        ["unit", "scouts", "repriced", 150, True],
        ["slot", "troops", "changed", 1, False],
        ["constraint", "bog.wyrm-2", "changed", None, True],
    ]
    effects = [
        (effect["path"], effect["old_points"], effect["new_points"], effect["becomes_illegal"])
        for effect in report["lists"]
    ]
    assert effects == [("cheap.json", 132, 282, False), ("tight.json", 132, 282, True)]
    assert "42 over its limit" in report["lists"][1]["reasons"][0]


def test_text_and_markdown(changed, muster):
    run = muster("diff")
    assert run.status == 0
    assert run.out.splitlines() == [
        "Lists affected",
        "",
        "- An army (cheap.json) goes from 132 to 282 points (+150): "
        "Reed Scouts goes from 72 to 222 points.",
        "- An army (tight.json) becomes illegal and goes from 132 to 282 points (+150): "
        "This list costs 282 points, which is 42 over its limit of 240. "
        "Reed Scouts goes from 72 to 222 points.",
        "",
        "Changes",
        "",
        "- Marsh War 1.0 → 1.1 (game.json): 1 unit repriced, 1 changed, 1 slot changed, "
        "1 constraint changed since main.",
        "  - Reed Scouts 50 → 200 (can break lists)",
        "  - Fen Reeve renamed to <b>Reeve</b> | @all",
        "  - Option removed: Bow, on <b>Reeve</b> | @all (can break lists)",
        "  - troops slot: limit 2 → 3, for Band",
        '  - Rule changed: An army takes at most 1 "Bog Wyrm" selection → '
        'An army takes no "Bog Wyrm" selections (can break lists)',
    ]
    markdown = muster("diff", "--format", "markdown").out
    assert markdown.startswith("## Lists affected")
    assert r"  - Fen Reeve renamed to \<b\>Reeve\</b\> \| \@all" in markdown


def test_added_removed_and_unchanged_catalogues(repository, muster):
    repository.commit(game=game(), old=game(code="old"), list=army(catalogue="old"))
    assert muster("diff").out == "No changes in 2 catalogues since main.\n"
    (repository.folder / "old.json").unlink()
    repository.write("new.json", game(code="new"))
    reports = json.loads(muster("diff", "--format", "json").out)["catalogues"]
    assert [(report["status"], len(report["lists"])) for report in reports] == [
        ("unchanged", 0),
        ("added", 0),
        ("removed", 1),
    ]


def test_against_a_file_and_with_nothing_to_compare(tmp_path, muster):
    write(tmp_path / "game.json", repriced(55))
    assert muster("diff").status == 2
    assert (
        "1 unit repriced"
        in muster("diff", "--base", write(tmp_path / ".old/game.json", game())).out
    )
    write(tmp_path / "game.json", edited(game(), "60", "-60"))
    assert muster("diff", "--base", ".old").status == 2


def mutated(value, rng):
    """The same data with one small change somewhere."""
    if isinstance(value, dict):
        key = rng.choice([*value, *(name for name in value if isinstance(value[name], list))])
        return value | {key: mutated(value[key], rng)}
    if isinstance(value, list) and value:
        at = rng.randrange(len(value))
        inside = [*value[:at], mutated(value[at], rng), *value[at + 1 :]]
        return rng.choice([value[::-1], value[:at] + value[at + 1 :], inside, inside, inside])
    return value + rng.choice([-1, 1]) if type(value) is int else rng.choice(["core", "g0", "u1"])


def test_changes_are_found_exactly_and_the_unmarked_ones_break_no_list():
    rng, compared = random.Random(0), 0
    for case in [case for case in CASES if case.get("violations") == []]:
        old, legal = muster.read_catalogue(case["catalogue"]), muster.read_list(case["list"])
        for _ in range(25):
            data = mutated(muster.to_dict(old), rng) | {"code": old.code, "version": old.version}
            backwards = rng.random() < 0.5
            try:
                new = muster.read_catalogue(data)
            except muster.InvalidCatalogue:
                continue
            before, after = (new, old) if backwards else (old, new)
            changes = Comparison(before).changes(after)
            assert bool(changes) == bool(summary(changes)) == (old != new)
            if not muster.validate(legal, before) and not any(
                change.breaking for change in changes
            ):
                compared += 1
                assert muster.validate(legal, after) == [], changes
    assert compared > 500


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_a_base_beside_the_catalogue_does_not_take_its_lists(tmp_path, muster, version):
    write(tmp_path / "old.json", game())
    write(tmp_path / "game.json", repriced(55, version=version))
    write(tmp_path / "list.json", army())
    assert (
        "An army (list.json) goes from 132 to 137 points (+5)"
        in muster("diff", "--base", "old.json").out
    )
    assert muster("diff", "game.json", "--base", "game.json").status == 2


def test_a_file_that_is_named_as_the_base_is_not_called_removed(muster, tmp_path):
    write(tmp_path / "game.json", game())
    run = muster("diff", "--base", "game.json")
    assert run.status == 2 and "other than the base itself" in run.err


@pytest.mark.parametrize(("name", "old_points"), [("Reed Scouts", 132), ("Fen Rangers", None)])
def test_a_list_updated_with_the_catalogue_gets_no_invented_old_price(
    repository, muster, name, old_points
):
    repository.commit(game=game(), list=army())
    renamed = edited(repriced(450), '"scouts"', '"rangers"').replace("Reed Scouts", name)
    repository.write("game.json", renamed)
    repository.write("list.json", edited(army(), '"scouts"', '"rangers"'))
    [effect] = json.loads(muster("diff", "--format", "json").out)["catalogues"][0]["lists"]
    assert (effect["old_points"], effect["new_points"], effect["becomes_illegal"]) == (
        old_points,
        532,
        True,
    )


def with_one_key_changed(value):
    """Each variant of a model that differs in a single key, by the record's class and the key."""
    if isinstance(value, tuple):
        for at, item in enumerate(value):
            for key, variant in with_one_key_changed(item):
                yield key, (*value[:at], variant, *value[at + 1 :])
    elif isinstance(value, Record):
        for name, old in msgspec.structs.asdict(value).items():
            spec = schema.RECORDS[type(value)].keys[name].spec
            if isinstance(old, tuple):
                new = old[1:]
            elif isinstance(spec, schema.Boolean):
                new = not old
            else:
                new = (old or 0) + 1 if isinstance(spec, schema.Integer) else f"{old}x"
            for key, variant in [((type(value), name), new), *with_one_key_changed(old)]:
                if variant != old:
                    yield key, msgspec.structs.replace(value, **{name: variant})


def test_every_key_of_the_schema_is_compared_and_named():
    old, compared = muster.read_catalogue(game()), set()
    for (cls, key), new in with_one_key_changed(old):
        compared.add((cls, key))
        if cls is Catalogue and key in ("code", "version"):
            continue
        changes = Comparison(old).changes(new)
        assert changes and all(change.action != "reordered" for change in changes), (cls, key)
        if changes[0].subject != "constraint" and changes[0].action not in ("added", "removed"):
            assert [change.key for change in changes if change.subject != "constraint"] == [key]
    records = [cls for cls in schema.RECORDS if cls.__module__ == Catalogue.__module__]
    assert compared == {(cls, key) for cls in records for key in cls.__struct_fields__}


def test_a_key_that_nobody_classified_counts_as_breaking(monkeypatch):
    class FlyingUnit(Unit, frozen=True):
        flies: bool = False

    monkeypatch.setitem(schema.RECORDS, FlyingUnit, schema.RECORDS[Unit])
    plain = muster.read_catalogue(game())
    old, new = (
        msgspec.structs.replace(plain, units=(FlyingUnit("owl", "Owl", ("hero",), flies=flies),))
        for flies in (False, True)
    )
    assert [(change.key, change.breaking) for change in Comparison(old).changes(new)] == [
        ("flies", True)
    ]


def test_a_plain_default_is_refused_at_import(monkeypatch):
    class Counted(Record, frozen=True):
        flies: Annotated[bool, about("Whether it flies.")] = default(False)

    class Plain(Record, frozen=True):
        flies: Annotated[bool, about("Whether it flies.")] = False

    monkeypatch.setattr(schema, "RECORDS", {})
    assert schema._root(Counted).keys["flies"].default is False
    with pytest.raises(TypeError, match="flies"):
        schema._root(Plain)


def reports(muster, *arguments):
    found = json.loads(muster("diff", "--format", "json", *arguments).out)["catalogues"]
    return {report["path"]: report for report in found}


def test_a_lower_price_can_break_only_where_a_least_share_selects_the_unit(repository, muster):
    share = {"constraints": [{"type": "points-share", "category": "troops", "min_percent": 10}]}
    repository.commit(game=game(**share))
    repository.write("game.json", edited(repriced(40, **share), "120", "110"))
    changes = reports(muster)["game.json"]["changes"]
    assert {change["code"]: change["breaking"] for change in changes} == {
        "scouts": True,
        "bog.wyrm-2": False,
    }


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (
            '"scouts"',
            '"rangers"',
            "Reed Scouts: code renamed from scouts to rangers (can break lists)",
        ),
        ('"Reed Scouts"', '"Rangers"', "Reed Scouts renamed to Rangers"),
        (
            '"scouts", "name": "Reed Scouts"',
            '"rangers", "name": "Rangers"',
            "Reed Scouts renamed to Rangers (can break lists)",
        ),
        (
            '"staff"',
            '"rod"',
            "Staff: code renamed from staff to rod, on Fen Reeve (can break lists)",
        ),
        ('"weapon"', '"arms"', "Weapon: code renamed from weapon to arms, on Fen Reeve"),
    ],
)
def test_a_rename_is_one_line(repository, muster, old, new, line):
    repository.commit(game=game())
    repository.write("game.json", edited(game(), old, new))
    assert muster("diff").out.splitlines()[3:] == [f"  - {line}"]


def test_identical_changes_are_folded_within_and_across_catalogues(repository, muster):
    games = real_shape(44)
    repository.commit(**{data["code"]: data for data in games})
    items = [{"code": f"relic-{n}", "name": f"Relic {n}", "points": 5 + n} for n in range(20)]
    blades = [
        group["options"]
        for data in games
        for unit in data["units"]
        for group in unit["option_groups"]
        if group["code"] == "common-blades"
    ]
    name, price = blades[0][0]["name"], blades[0][0]["points"]
    for options in blades:
        options[0]["points"] -= 5
        options += items
    for data in games:
        data["units"][0]["points"] += 1
        repository.write(f"{data['code']}.json", data)
    for style in "text", "markdown":
        lines = muster("diff", "--format", style).out.splitlines()
        assert len(lines) <= 150
        assert f"- {name} {price} → {price - 5}, on {len(blades)} units in 44 catalogues" in lines
    assert (
        sum(len(report["changes"]) for report in reports(muster).values()) == 21 * len(blades) + 44
    )


def test_lists_that_stay_on_an_archived_copy_are_named(repository, muster):
    repository.commit(game=game(), tight=army(points_limit=240))
    repository.write("archive/game.json", game())
    repository.write("game.json", repriced(200, version="1.1"))
    assert (
        "An army (tight.json) stays on archive/game.json. If moved, it becomes illegal"
        in muster("diff").out
    )
    [effect] = reports(muster)["game.json"]["lists"]
    assert (effect["stays_on"], effect["new_points"]) == ("archive/game.json", 282)


def test_lists_that_become_legal_are_named(repository, muster):
    repository.commit(
        game=repriced(200),
        early=edited(army(), '"staff"', '"sling"'),
        tight=army(points_limit=240),
    )
    data = game(version="1.1")
    data["units"][0]["option_groups"][0]["options"].append({"code": "sling", "name": "Sling"})
    repository.write("game.json", data)
    repository.write("new.json", edited(army(catalogue_version="1.1"), '"staff"', '"sling"'))
    effects = reports(muster)["game.json"]["lists"]
    assert [(effect["path"], effect["becomes_legal"]) for effect in effects] == [
        ("early.json", True),
        ("tight.json", True),
    ]
    assert "An army (tight.json) becomes legal and goes from 282 to 132" in muster("diff").out


@pytest.mark.parametrize("version", ["1.0", "1.1"])
@pytest.mark.parametrize("opened", ["game.json", None])
def test_the_editor_and_diff_name_the_same_lists_with_a_folder_as_base(
    tmp_path, muster, version, opened
):
    write(tmp_path / "muster.toml", 'base = "released"')
    write(tmp_path / "released/game.json", game())
    write(tmp_path / "tight.json", army(points_limit=240))
    file = write(tmp_path / "game.json", repriced(200, version=version))
    with Client(tmp_path) as server:
        if opened:
            server.open(file)
        shown = server.request("muster/changes", {"uri": file.as_uri()})["markdown"]
    assert shown == muster("diff", "--format", "markdown").out
    assert "An army (tight.json) becomes illegal" in shown


@pytest.mark.parametrize("base", [None, "released"])
def test_a_changed_code_is_a_removal_and_an_addition_everywhere(repository, tmp_path, muster, base):
    if base:
        write(tmp_path / "muster.toml", f'base = "{base}"')
        write(tmp_path / base / "game.json", game())
    repository.commit(game=game(), cheap=army())
    file = write(tmp_path / "game.json", game(code="fen"))
    with Client(tmp_path) as server:
        server.open(file)
        shown = server.request("muster/changes", {"uri": file.as_uri()})["markdown"]
    for paths in [], ["game.json"]:
        assert muster("diff", "--format", "markdown", *paths).out == shown
    assert "An army (cheap.json) becomes illegal: Its catalogue is gone" in shown
    reports = json.loads(muster("diff", "--format", "json").out)["catalogues"]
    assert {report["code"]: report["status"] for report in reports} == {
        "marsh": "removed",
        "fen": "added",
    }


def test_release_notes_use_names_and_only_real_totals(repository, muster):
    repository.commit(game=game(), cheap=army())
    data = game(version="1.1")
    data["constraints"].append({"type": "count", "unit": "reeve", "max": 3})
    data["units"][0]["option_groups"][0] |= {"min": 2, "max": 2}
    del data["units"][1]
    repository.write("game.json", data)
    notes = muster("diff").out
    assert (
        '(cheap.json) becomes illegal: "Fen Reeve" takes exactly 2 options from "Weapon"' in notes
    )
    assert 'no unit "Reed Scouts"' in notes and "goes from" not in notes
    assert 'New rule: An army takes at most 3 "Fen Reeve" selections' in notes
    [report] = json.loads(muster("diff", "--format", "json").out)["catalogues"]
    keys = "path old_points new_points becomes_illegal reasons becomes_legal stays_on"
    assert " ".join(report["lists"][0]) == keys


@pytest.mark.parametrize("seed", range(3))
def test_joining_the_copies_of_a_group_changes_no_line(seed):
    rng, [data] = random.Random(seed), real_shape(1, seed)
    old = muster.read_catalogue(data)
    groups = [group for unit in data["units"] for group in unit["option_groups"]]
    steps = {group["code"]: rng.choice([-1, 0, 1]) for group in groups}
    data = json.loads(json.dumps(data))
    for unit in data["units"]:
        unit["name"] += "s" * (rng.random() < 0.1)
        for group in unit["option_groups"]:
            first = group["options"][0]
            first["points"] = max(0, first.get("points", 0) + steps[group["code"]])
            first["max"] = first.get("max", 1) + (rng.random() < 0.1)
    apart, joined = (
        Comparison(old, joins).changes(muster.read_catalogue(data)) for joins in (False, True)
    )
    assert len(joined) < len(apart)
    lines = (folded_lines([("A", changes)]) for changes in (joined, apart))
    for line, expected in zip(*lines, strict=True):
        assert sorted(line) == sorted(expected), "Only the order of the units named may differ."
