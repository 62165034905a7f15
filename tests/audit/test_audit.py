"""`muster audit`, by example."""

import io
import json
import os
import select
import signal
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path
from random import Random

import pytest

import muster
from muster.cli.main import main
from tests.bench import audit as benchmark


def unit(code, *categories, groups=(), **keys):
    return {
        "code": code,
        "name": code.title(),
        "categories": categories,
        "option_groups": groups,
    } | keys


def group(code, *options, **keys):
    return {"code": code, "name": "Group", "options": options, **keys}


def option(code, points=0, **keys):
    return {"code": code, "name": code.title(), "points": points, **keys}


def kind(code, max=None, **slots):
    """Each slot is a category with its least and most."""
    slots = [{"category": name, "min": low, "max": high} for name, (low, high) in slots.items()]
    return {"code": code, "name": "Type", "slots": slots, "max": max}


def counted(**keys):
    return {"type": "count", **keys}


def share(**keys):
    return {"type": "points-share", **keys}


def game(units, kinds, constraints=(), **keys):
    about = {"code": "fenland", "name": "Fenland", "version": "1"}
    return {**about, "units": units, "detachment_types": kinds, "constraints": constraints, **keys}


def fenland(*constraints, units=(), kinds=(), **keys):
    """The cheapest army costs 110, but its 60-point reeve may take only a quarter of the limit."""
    badge = group("badge", option("staff"), option("horn", 5), min=1)
    nets = group("nets", option("net", 2, per_model=True))
    sizes = {"min_models": 5, "max_models": 10, "points_per_model": 10}
    return game(
        [
            unit("reeve", "chief", "officer", points=60, groups=[badge]),
            unit("eelers", "levy", points=50, groups=[nets], **sizes),
            *units,
        ],
        [kind("watch", max=1, chief=(1, 1), levy=(1, 3)), *kinds],
        [counted(category="officer", min=1), share(category="chief", max_percent=25), *constraints],
        **{"max_detachments": 2} | keys,
    )


def write(folder, catalogue):
    path = folder / "game.json"
    path.write_text(catalogue if isinstance(catalogue, str) else json.dumps(catalogue, indent=1))
    return path


class Command:
    def __init__(self, *arguments):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            try:
                self.status = main(list(map(str, arguments)))
            except SystemExit as usage_error:
                self.status = usage_error.code
        self.out, self.err = out.getvalue(), err.getvalue()


class Audit(Command):
    def __init__(self, folder, catalogue, *options, format="json"):
        self.path = write(folder, catalogue)
        super().__init__("audit", self.path, "--format", format, *options)

    @property
    def report(self):
        return json.loads(self.out)

    @property
    def marks(self):
        """Each diagnostic's rule, and the token that it covers."""
        lines = self.path.read_text().splitlines()
        return [
            (fault["rule"], lines[fault["line"] - 1][fault["column"] - 1 : fault["end_column"] - 1])
            for fault in self.report["diagnostics"]
        ]

    @property
    def message(self):
        (only,) = self.report["diagnostics"]
        return only["message"]


@pytest.fixture
def audit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, **keys: Audit(tmp_path, *arguments, **keys)


def test_a_sound_game(audit):
    done = audit(fenland(), "--strict")
    assert (done.status, done.err) == (0, "")
    assert done.report == {
        "path": "game.json",
        "limit": None,
        "playable": True,
        "smallest_limit": 240,
        "unfieldable_units": [],
        "too_dear_units": [],
        "unusable_detachment_types": [],
        "undecided": None,
        "diagnostics": [],
    }
    assert audit(fenland(), format="text").out == (
        '"fenland" can be played.\n'
        "The smallest points limit with a legal army is 240.\n"
        "Found a legal army for 2 of 2 units and 1 of 1 detachment type.\n"
    )


def test_one_point_below_the_smallest_limit(audit):
    assert audit(fenland(), "--limit", 240).report["playable"] is True
    done = audit(fenland(), "--limit", 239)
    assert (done.status, done.report["playable"], done.report["smallest_limit"]) == (1, False, 240)
    assert done.marks == [("no-legal-army", '"chief"')]
    assert done.message == (
        "No army is legal at a limit of 239 points. These rules clash: an army takes at least "
        '1 detachment; the "chief" slot of "watch" takes exactly 1 unit; the "chief" units '
        'together cost at most 25 % of the points limit. Each "chief" unit costs at least 60.'
    )


def test_a_clash_leaves_out_the_rules_that_play_no_part(audit):
    done = audit(fenland(counted(unit="eelers", min=4)), format="text")
    assert done.status == 1
    assert [line.split(": ", 1)[1] for line in done.out.splitlines() if " = game.json" in line] == [
        'An army takes at most 1 "watch" detachment.',
        'The "levy" slot of "watch" takes 1 to 3 units.',
        'An army takes at least 4 "eelers" selections.',
    ]
    assert done.out.endswith('"fenland" can\'t be played at any points limit.\n')


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        ([], 'No unit has the category "seer".'),
        ([unit("witch", "seer")], 'Every "seer" unit fits no slot.'),
        (
            [unit("witch", "levy", "seer", groups=[group("rites", option("fog"), min=2, max=2)])],
            'The group "rites" of "witch" needs more options than it offers.',
        ),
    ],
)
def test_a_required_unit_that_cannot_be_had(audit, extra, reason):
    assert audit(fenland(counted(category="seer", min=1), units=extra)).message.endswith(reason)


def costly_fenland():
    units = [
        unit("ferry", "boat", points=900),
        unit("earl", "chief", "officer", points=130),
        unit("wyrm", "levy", points=501),
        unit("ogre", "levy", points=441),
        unit("troll", "levy", points=440),
    ]
    return fenland(units=units)


def test_units_that_are_only_too_dear_are_one_line(audit):
    done = audit(costly_fenland(), "--limit", 500)
    assert done.status == 0
    assert done.report["unfieldable_units"] == ["ferry", "earl", "wyrm", "ogre"]
    assert done.report["too_dear_units"] == ["earl", "wyrm", "ogre"]
    assert done.marks == [("unit-unfieldable", '"ferry"')]
    assert done.message == 'No legal army can hold "ferry", since it fits no slot.'
    assert audit(costly_fenland(), "--limit", 500, format="text").out.endswith(
        'Too dear for this limit: 3 units ("earl", "wyrm" and "ogre").\n'
    )
    assert audit(costly_fenland()).report["unfieldable_units"] == ["ferry"]
    assert audit(costly_fenland(), "--strict").status == 1


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("wyrm", "since it costs at least 501."),
        (
            "earl",
            'which costs at least 130. This rule can\'t be kept: the "chief" units together '
            "cost at most 25 % of the points limit.",
        ),
        (
            "ogre",
            'which costs at least 441. This rule can\'t be kept: the "chief" slot of "watch" '
            'takes exactly 1 unit. Each "chief" unit costs at least 60.',
        ),
    ],
)
def test_asking_for_an_example_tells_why_a_unit_is_too_dear(audit, code, reason):
    done = audit(costly_fenland(), "--limit", 500, "--example", code)
    assert done.status == 1 and f'can hold "{code}", {reason}\n' in done.err


@pytest.mark.parametrize("selector", [{"unit": "ferry"}, {"category": "boat"}])
@pytest.mark.parametrize("scope", ["army", "detachment"])
def test_a_banned_unit_gets_no_finding(audit, selector, scope):
    banned = fenland(counted(**selector, scope=scope, max=0), units=[unit("ferry", "boat")])
    done = audit(banned, "--strict")
    assert (done.status, done.marks, done.report["unfieldable_units"]) == (0, [], [])


def test_an_unusable_type_answers_for_the_units_that_only_it_takes(audit):
    fleet = kind("fleet", pilot=(1, 1), boat=(0, 2))
    units = [unit("ferry", "boat"), unit("ferryman", "boat", "pilot")]
    done = audit(fenland(units=units, kinds=[fleet]))
    assert done.marks == [("detachment-unusable", '"fleet"')]
    assert done.report["unfieldable_units"] == ["ferry", "ferryman"]
    assert done.message.endswith(
        'Every "pilot" unit fills another slot first. '
        'That leaves no place for "ferry" and "ferryman".'
    )


def test_a_broken_unit_and_the_type_that_needs_it_are_one_cause(audit):
    ferry = unit("ferry", "boat", groups=[group("oars", option("oar"), min=2, max=2)])
    done = audit(fenland(units=[ferry], kinds=[kind("fleet", boat=(1, 2))]))
    assert done.marks == [("detachment-unusable", '"fleet"')]
    assert '"oars" of "ferry"' in done.message


def spend_it_all(*units, most=1):
    return game(units, [kind("band", levy=(1, most))], [share(category="levy", min_percent=100)])


def test_prices_have_gaps_and_per_model_options_multiply(audit):
    nets = group("nets", option("net", 3, per_model=True))
    sizes = {"min_models": 2, "max_models": 3, "points_per_model": 10}
    catalogue = spend_it_all(unit("eelers", "levy", points=20, groups=[nets], **sizes))
    reports = {limit: audit(catalogue, "--limit", limit).report for limit in range(18, 42)}
    assert [limit for limit in reports if reports[limit]["playable"]] == [20, 26, 30, 39]


def test_sums_of_prices_have_gaps(audit):
    units = [unit(f"levy-{price}", "levy", points=price) for price in (6, 9, 20)]
    catalogue = spend_it_all(*units, most=None)
    assert audit(catalogue, "--limit", 43).report["playable"] is False
    assert audit(catalogue, "--limit", 44).report["unfieldable_units"] == []
    assert audit(catalogue, "--limit", 46).report["unfieldable_units"] == ["levy-9"]


def test_counts_hold_in_each_detachment_and_not_just_on_average(audit):
    """Three units share a tag pairwise, so two detachments can't keep them apart."""
    tags = {"a": ("red", "green"), "b": ("green", "blue"), "c": ("blue", "red")}
    units = [unit(code, "levy", *pair) for code, pair in tags.items()]
    rules = [counted(unit=code, min=1) for code in tags]
    rules += [counted(category=tag, scope="detachment", max=1) for tag in ("red", "green", "blue")]
    for most, playable in (2, False), (3, True):
        catalogue = game(units, [kind("band", levy=(0, None))], rules, max_detachments=most)
        assert audit(catalogue).report["playable"] is playable


@pytest.mark.parametrize(
    ("least", "detachments", "playable"), [(200, 1, True), (201, 1, False), (4000, 20, True)]
)
def test_a_detachment_holds_200_selections(audit, least, detachments, playable):
    units, kinds = [unit("rat", "levy", points=1)], [kind("swarm", levy=(0, None))]
    catalogue = game(units, kinds, [counted(unit="rat", min=least)], max_detachments=detachments)
    report = audit(catalogue).report
    assert (report["playable"], report["smallest_limit"]) == (playable, least if playable else None)


@pytest.mark.parametrize(("price", "smallest"), [(10_000, 1_000_000), (10_001, None), (0, 1)])
def test_a_points_limit_is_from_one_to_a_million(audit, price, smallest):
    units, kinds = [unit("king", "chief", points=price)], [kind("court", chief=(1, 1))]
    report = audit(game(units, kinds, [share(unit="king", max_percent=1)])).report
    assert (report["playable"], report["smallest_limit"]) == (smallest is not None, smallest)


def test_a_selection_holds_100_option_entries(audit):
    def pedlar(*extra):
        pots = group("pots", *(option(f"pot-{n}") for n in range(60)), min=60, max=60)
        pans = group("pans", *(option(f"pan-{n}") for n in range(41)), *extra, min=41, max=41)
        return game([unit("pedlar", "levy", groups=[pots, pans])], [kind("band", levy=(1, 1))])

    assert "don't fit in 100 entries" in audit(pedlar()).message
    assert audit(pedlar(option("kettle", 7, max=5))).report["smallest_limit"] == 14


def test_option_entries_cap_the_dearest_price_too(audit):
    groups = [
        group(name, *(option(f"{name}-{n}", 1) for n in range(51)), max=51) for name in ("a", "b")
    ]
    catalogue = spend_it_all(unit("pedlar", "levy", groups=groups))
    assert audit(catalogue, "--limit", 100).report["playable"] is True
    assert audit(catalogue, "--limit", 101).report["playable"] is False


def test_prices_that_were_not_all_worked_out_prove_nothing(audit, monkeypatch):
    monkeypatch.setattr("muster.audit.prices._MOST_WORK", 0)
    catalogue = spend_it_all(unit("eelers", "levy", points=5, groups=[group("g", option("o", 3))]))
    done = audit(catalogue, "--limit", 8)
    assert (done.status, done.report["playable"], done.marks) == (2, None, [])
    assert audit(catalogue, "--limit", 4).report["playable"] is False
    assert audit(catalogue).report["smallest_limit"] == 5


def test_a_generated_game_is_decided(audit):
    report = audit(benchmark.catalogue(7, 120, 20), "--limit", 900).report
    assert (report["playable"], report["undecided"]) == (True, None)
    explained = len(report["diagnostics"]) + len(report["too_dear_units"])
    assert explained == len(report["unfieldable_units"]) > 0


@pytest.mark.parametrize(("options", "limit"), [([], 240), (["--limit", 1000], 1000)])
def test_an_example_passes_check(audit, tmp_path, options, limit):
    catalogue = fenland(units=[unit("troll", "levy", points=90)])
    done = audit(catalogue, "--example", "troll", *options, format="text")
    assert (done.status, done.err) == (0, "")
    army = muster.read_list(done.out)
    assert army.points_limit == limit
    assert [selection.unit for selection in army.detachments[0].units] == ["reeve", "troll"]
    (tmp_path / "list.json").write_text(done.out)
    assert Command("check", "--strict").status == 0


@pytest.mark.parametrize(
    ("code", "options", "status", "words"),
    [
        ("ferry", [], 1, "fits no slot"),
        ("troll", [], 1, '"troll" is banned.'),
        ("reeve", ["--limit", 100], 1, "no-legal-army"),
        ("reve", [], 2, 'did you mean "reeve"?'),
        ("reeve", ["--time-limit", 1e-9], 2, "undecided"),
    ],
)
def test_with_no_example_nothing_is_printed(audit, code, options, status, words):
    units = [unit("ferry", "boat"), unit("troll", "levy")]
    done = audit(fenland(counted(unit="troll", max=0), units=units), "--example", code, *options)
    assert (done.status, done.out) == (status, "")
    assert words in done.err


def test_undecided_never_passes(audit):
    done = audit(fenland(), "--time-limit", 1e-9)
    assert (done.status, done.report["playable"], done.report["smallest_limit"]) == (2, None, None)
    assert done.report["undecided"]["units"] == ["reeve", "eelers"]
    assert audit(fenland(), "--time-limit", 1e-9, format="text").out.startswith("Undecided")


@pytest.mark.parametrize("limit", [100, 300])
def test_whenever_time_runs_out_what_is_said_is_true(audit, monkeypatch, limit):
    units = [unit("ogre", "levy", points=280), unit("ferry", "boat"), unit("imp", "levy")]
    catalogue = fenland(units=units, kinds=[kind("fleet", boat=(1, 1), pilot=(1, 1))])
    full = audit(catalogue, "--limit", limit).report
    cut_short = 0
    for readings in range(1, 400, 9):
        # Time stands still for so many readings of the clock, and is then up.
        ticks = (0 if tick < readings else 1000 for tick in count())
        monkeypatch.setattr("muster.audit.clock.monotonic", ticks.__next__)
        done = audit(catalogue, "--limit", limit)
        report = done.report
        for key in "playable", "smallest_limit":
            assert report[key] in (None, full[key])
        for key in "unfieldable_units", "too_dear_units", "unusable_detachment_types":
            assert set(report[key]) <= set(full[key])
        if any(report[key] != full[key] for key in full.keys() - {"diagnostics", "too_dear_units"}):
            assert report["undecided"] and done.status
            cut_short += 1
    assert cut_short


def test_a_catalogue_that_does_not_load_is_checked_instead(audit):
    broken = fenland(max_detachments=21)
    done = audit(broken)
    assert (done.status, done.report["playable"]) == (1, None)
    assert done.marks == [("out-of-range", "21")]
    assert "wasn't audited" in audit(broken, format="text").out
    assert audit("\ufeff" + json.dumps(fenland())).report["diagnostics"][0]["rule"] == "encoding"


@pytest.mark.parametrize(
    ("settings", "severities", "status"),
    [
        ('[rules]\nunit-unfieldable = "error"', ["error"], 1),
        ('[rules]\nunit-unfieldable = "off"', [], 0),
        ('[ignore]\n"game.json" = ["unit-unfieldable"]', [], 0),
    ],
)
def test_muster_toml_applies(audit, tmp_path, settings, severities, status):
    (tmp_path / "muster.toml").write_text(settings)
    done = audit(fenland(units=[unit("ferry", "boat")]))
    assert [fault["severity"] for fault in done.report["diagnostics"]] == severities
    assert (done.status, done.report["unfieldable_units"]) == (status, ["ferry"])


@pytest.mark.parametrize(
    "options",
    [("--limit", 0), ("--limit", 1_000_001)]
    + [("--time-limit", seconds) for seconds in (0, -1, "nan", "inf")],
)
def test_bad_numbers(audit, options):
    done = audit(fenland(), *options)
    assert (done.status, done.out) == (2, "")
    assert f"{options[0]} must be" in done.err.replace(":", "")


def test_only_a_catalogue_can_be_audited(audit, tmp_path):
    assert "no catalogue" in audit({"catalogue_version": "1"}).err
    for path, words in (tmp_path, "Found no catalogue"), (tmp_path / "absent.json", "Can't read"):
        done = Command("audit", path)
        assert done.status == 2 and words in done.err


def test_folders_and_several_limits(muster, tmp_path):
    for name, catalogue in ("a", costly_fenland()), ("b", fenland(max_detachments=21)):
        (tmp_path / name).mkdir()
        write(tmp_path / name, catalogue)
    (tmp_path / "other.json").write_text("{}")
    limits = "--limit", 1000, "--limit", 500, "--limit", 200, "--limit", 500
    done = muster("audit", "--format", "json", *limits)
    assert (done.status, done.err) == (1, "")
    assert list(map(json.loads, done.out.splitlines())) == [
        json.loads(muster("audit", path, "--limit", limit, "--format", "json").out)
        for path in ("a/game.json", "b/game.json")
        for limit in (1000, 500, 200)
    ]
    shown = muster("audit", *limits).out
    assert shown.count("fits no slot") == shown.count("out-of-range") == 1
    assert "The same at" not in shown
    assert shown.endswith(
        "a/game.json\n"
        "  The smallest points limit with a legal army is 240.\n"
        "  At 1000 points: playable, with 6 of 7 units and 1 of 1 detachment type.\n"
        "  At 500 points: playable, with 3 of 7 units and 1 of 1 detachment type. "
        'Too dear for this limit: 3 units ("earl", "wyrm" and "ogre").\n'
        "  At 200 points: can't be played.\n"
        "b/game.json\n"
        "  The engine refuses this catalogue, so it wasn't audited.\n"
    )
    assert muster("audit", "a", "--format", "json").out.count("\n") == 1
    assert muster("audit", "a", *limits, "--time-limit", 1e-9).status == 2
    assert "one catalogue" in muster("audit", "--example", "reeve").err


def test_workers_import_nothing_from_the_folder(tmp_path):
    write(tmp_path, fenland())
    (tmp_path / "multiprocessing.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    command = [Path(sys.executable).with_name("muster"), "audit", "--limit=300", "--limit=400"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr, (tmp_path / "ran").exists()) == (0, "", False)


def test_output_writes_the_example_but_never_over_a_catalogue(audit, tmp_path):
    for _ in range(2):
        done = audit(fenland(), "--example", "eelers", "--output", "list.json")
        assert (done.status, done.out, done.err) == (0, "", "")
    assert muster.read_list((tmp_path / "list.json").read_bytes()).points_limit == 240
    assert audit(fenland(), "--example", "eelers", "--output", "game.json").status == 2
    assert muster.read_catalogue((tmp_path / "game.json").read_bytes()).code == "fenland"


def test_without_the_solver_it_says_how_to_add_it(tmp_path):
    script = "import sys; sys.modules['ortools'] = None; from muster.cli.main import run; run()"
    command = [sys.executable, "-c", script]
    path = write(tmp_path, fenland())
    done = subprocess.run([*command, "audit", path], capture_output=True, text=True)
    assert done.returncode == 2
    assert 'pip install ".[audit]"' in done.stderr and "install muster" not in done.stderr
    assert subprocess.run([*command, "check", path], capture_output=True).returncode == 0


def market_split():
    """Exact counts over random subsets of the units, which takes a solver very long."""
    random = Random(1)
    tags = [f"tag-{number}" for number in range(40)]
    units = [unit(f"u{n}", "levy", *random.sample(tags, 19)) for n in range(120)]
    rules = [counted(unit=unit["code"], max=1) for unit in units]
    for tag in tags:
        half = sum(tag in unit["categories"] for unit in units) // 2
        rules.append(counted(category=tag, min=half, max=half))
    return game(units, [kind("band", levy=(0, None))], rules)


def test_the_solver_stops_at_the_time_limit(audit):
    done = audit(market_split(), "--time-limit", 0.5)
    assert (done.status, done.report["playable"]) == (2, None)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("limits", "progress"),
    [([], b"Looking for a legal army"), (["--limit=500", "--limit=900"], b"Done 0 of 2 audits")],
)
def test_a_terminal_shows_progress_and_ctrl_c_stops_the_solver(tmp_path, limits, progress):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "muster", "audit", write(tmp_path, market_split()), *limits]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        # A test run in the background hands down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            shown = b""
            while shown.count(progress) < 4:
                assert select.select([screen], [], [], 60)[0]
                shown += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[0] == b""
            assert process.returncode == 130
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)
