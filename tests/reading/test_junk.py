"""Files that are ours however damaged, files that aren't, and junk that must not cost much."""

import json
from itertools import product

import pytest

import muster
from muster.reading.document import LARGEST, Document
from muster.syntax.lexer import Lexer
from muster.syntax.text import Edit
from tests.support import junk, workloads
from tests.support.client import Client, codes
from tests.support.repository import write
from tests.support.samples import army, game, text


@pytest.fixture
def tokens(monkeypatch):
    """A count of the tokens that are read in Python, which is where the time goes."""
    counted, token = [0], Lexer.token

    def counting(lexer, offset):
        counted[0] += 1
        return token(lexer, offset)

    monkeypatch.setattr(Lexer, "token", counting)
    return counted


def last(key, data):
    return {name: data[name] for name in sorted(data, key=key.__eq__)}


@pytest.mark.parametrize("data", [game(), army()], ids=["catalogue", "list"])
@pytest.mark.parametrize(
    ("damage", "rule", "words"),
    [
        (lambda whole: "[" + whole, "syntax", "This [ is one too many"),
        (lambda whole: "\n[[\n" + whole, "syntax", "This [ is one too many"),
        (lambda whole: "[]" + whole, "syntax", "This [ is one too many"),
        (lambda whole: "[" + whole[1:], "syntax", "A { belongs here, not a ["),
        (lambda whole: f"[{whole[1:-1]}]", "syntax", "A { belongs here, not a ["),
        (lambda whole: f"[{whole}]", "wrong-type", "wrapped in [ ]"),
        (lambda whole: f"[[{whole}]]", "wrong-type", "wrapped in [ ]"),
        (lambda whole: f"[{whole}, {whole}]", "wrong-type", "holds just one"),
    ],
    ids=range(8),
)
def test_square_brackets_do_not_hide_a_file(tmp_path, check, data, damage, rule, words):
    file = write(tmp_path / "it.json", damage(text(data).strip()))
    write(tmp_path / ".kept/game.json", game())
    run = check("--catalogue", ".kept/game.json")
    [found] = run.files["it.json"]["diagnostics"]
    assert (run.status, found["rule"]) == (1, rule)
    assert words in found["message"]
    assert [fault.rule.name for fault in Document(file.read_text()).reading.faults] == [rule]


@pytest.mark.parametrize(
    "content",
    [
        "[]",
        '["units", "code", "version", "detachment_types"]',
        '[{"code": "kg", "version": 1, "units": "mass", "symbol": "kg"}]',
        '[{"code": "kg", "version": 1, "units": "mass", "symbol": "kg"}, {"co',
        json.dumps([{"backup": game()}]),
        json.dumps([{"backup": army()}])[:-1],
        json.dumps(["backup", army()])[:-1],
        '{"code": "si", "units": [{"code": "kg", "name": "Kilogram"}, {"code": "m',
        "[units]\ncode = 1\nversion = 2\n",
    ],
)
def test_other_peoples_arrays_and_fragments_stay_silent(tmp_path, check, content):
    write(tmp_path / "game.json", game())
    write(tmp_path / "other.json", content)
    assert list(check().files) == ["game.json"]


@pytest.mark.parametrize("padding", [4_200_000, 34_000_000])
def test_a_catalogue_over_the_limit_is_found_with_its_version_last(tmp_path, check, padding):
    whole = json.dumps(last("version", game()))
    write(
        tmp_path / "it.json",
        whole.replace('"detachment_types"', " " * padding + '"detachment_types"'),
    )
    assert check().rules == {"it.json": ["too-large"]}


def test_lists_know_a_catalogue_over_the_limit_whatever_comes_first(tmp_path, check):
    file = write(tmp_path / "it.json", last("version", game(name="x" * 4_200_000)))
    listed = write(tmp_path / "a.json", army())
    assert check().rules == {"it.json": ["too-large"], "a.json": ["broken-catalogue"]}
    with Client(tmp_path) as editor:
        assert codes(editor.open(file)) == ["too-large"]
        assert codes(editor.open(listed)) == ["broken-catalogue"]


@pytest.mark.parametrize("data", [game(), army()], ids=["catalogue", "list"])
def test_no_stray_punctuation_near_the_top_hides_a_file(data):
    whole = json.dumps(data)
    for offset, stray in product(range(30), [*'[]{}",:', "[[", "[{", "}, {", "/*", "```json\n"]):
        for end in offset, offset + 1:
            damaged = whole[:offset] + stray + whole[end:]
            assert Document(damaged).reading.kind is not None, damaged


def test_a_catalogue_cut_off_before_its_version_is_found(tmp_path, check):
    whole = json.dumps(last("version", game()))
    write(tmp_path / "it.json", whole[: whole.index('"detachment_types"') - 40])
    assert check().rules == {"it.json": ["syntax"]}


@pytest.mark.parametrize("name", junk.REFUSED)
def test_junk_is_refused_after_little_work(name, tokens):
    reading = Document(junk.REFUSED[name]()).reading
    assert reading.kind is not None
    assert not reading.loads
    assert len(reading.faults) < 12_000
    assert tokens[0] < 300_000


@pytest.mark.parametrize("name", junk.ACCEPTED)
def test_junk_that_the_engine_ignores_loads(name, tokens):
    read, data = (muster.read_list, army()) if "list" in name else (muster.read_catalogue, game())
    assert read(junk.ACCEPTED[name]()) == read(data)
    assert tokens[0] < 100_000


@pytest.mark.parametrize("earlier", ["[" * 15 + "]" * 15, '"\\ud800"', "01"])
def test_what_the_engine_refuses_in_an_ignored_value_is_seen_past_the_junk(earlier):
    members = f'"units":[{"1," * 3000}1],"name":{earlier},'
    with pytest.raises(muster.InvalidCatalogue):
        muster.read_catalogue(junk.inserted(game(), "{", members))


@pytest.mark.parametrize("name", junk.OTHER_PEOPLES)
def test_other_peoples_big_files_are_passed_over(name, tokens):
    assert Document(junk.OTHER_PEOPLES[name]()).reading.kind is None
    assert tokens[0] < 20_000


def test_an_array_far_past_its_limit_is_one_error(tmp_path, check):
    file = write(tmp_path / "it.json", junk.inserted(game(), '"units":[', junk.flood("1,")))
    [found] = check().files["it.json"]["diagnostics"]
    assert '"units" holds at most 2,000 items, but has over 2,500' in found["message"]
    with pytest.raises(muster.InvalidCatalogue, match="item-count"):
        muster.read_catalogue(file.read_bytes())
    with Client(tmp_path) as editor:
        assert codes(editor.open(file)) == ["item-count"]


@pytest.mark.parametrize("stray", ["[", "/*", "{", '"'])
@pytest.mark.parametrize("place", ["", "{", '"units": ', '"units": [', "\n    },"])
def test_a_slip_near_the_top_and_undoing_it_leave_the_units_unparsed(place, stray, tokens):
    content = workloads.indented(workloads.catalogue(300))
    document, offset = Document(content), content.index(place) + len(place)
    clean = document.reading.model
    document.edit(Edit(offset, offset, stray))
    assert "syntax" in [fault.rule.name for fault in document.reading.faults]
    document.edit(Edit(offset, offset + len(stray), ""))
    assert (document.reading.faults, document.reading.model) == ([], clean)
    assert tokens[0] < 500


def test_a_catalogue_that_shrinks_below_the_limit_is_read_whole():
    data = workloads.catalogue(20)
    content = json.dumps(last("units", data))
    padding = LARGEST - len(content) + 300
    document = Document(" " * padding + content)
    assert document.reading.too_large
    document.edit(Edit(0, 1000, ""))
    assert (document.reading.faults, document.reading.model) == ([], muster.read_catalogue(data))
