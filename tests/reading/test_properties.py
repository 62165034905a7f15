import json
import random
import re

import pytest

import muster
from muster.model.schema import CATALOGUE
from muster.reading import fast_path
from muster.reading.document import Document
from muster.reading.fast_path import accept
from muster.rules.linter import Linter
from muster.syntax.parser import parse
from muster.syntax.text import BLOCK_SIZE, Edit, Text
from muster.syntax.tree import ANYTHING, Array, Object
from tests.support import fuzz, workloads
from tests.support.client import position


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_edited_state_equals_a_fresh_read_and_syntax_agrees_with_a_strict_reader(first):
    for seed in range(first, first + 100):
        fuzz.check_seed(seed)


def test_an_array_under_an_unreadable_key_is_unknown_and_not_empty():
    text = next(sample for sample in fuzz.SAMPLES if "detachment_types" in sample)
    reading = Document(text.replace('"detachment_types"', 'detachment_types"')).reading
    _, _, problems, lints = fuzz.outcome(reading, Linter())
    assert ([fault.rule.name for fault in problems], lints) == (["syntax"], [])


@pytest.mark.parametrize("sample", range(len(fuzz.SAMPLES)))
def test_one_lost_character_gives_at_most_one_problem(sample):
    text = fuzz.SAMPLES[sample]
    document = Document(text, Document(text).reading.kind)
    marks = list(re.finditer(r'["{}\[\],:]', text))
    counts = []
    for found in random.Random(sample).sample(marks, min(len(marks), 300)):
        document.edit(Edit(*found.span(), ""))
        counts.append(len(document.reading.faults))
        document.edit(Edit(found.start(), found.start(), found[0]))
    assert max(counts) == 1


def test_no_text_raises_anything_else():
    rng = random.Random(0)
    for _ in range(1500):
        text = "".join(rng.choices(fuzz.PIECES, k=rng.randrange(25)))
        data = rng.choice([text, text.encode(errors="surrogatepass"), rng.randbytes(6)])
        with pytest.raises(muster.InvalidCatalogue):
            muster.read_catalogue(data)
        with pytest.raises(muster.InvalidList):
            muster.read_list(data)


@pytest.mark.parametrize("unit", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("breaks", [[], ["\n", "\r\n", "\r"]])
def test_positions_survive_edits(unit, breaks):
    rng = random.Random(1)

    def piece(length):
        return "".join(rng.choices(["a", "é", "😀", "\u2028", "\x0c", *breaks], k=length))

    text = Text(piece(3 * BLOCK_SIZE))
    for _ in range(60):
        start = rng.choice([rng.randrange(len(text.content)), BLOCK_SIZE - 1, BLOCK_SIZE])
        start = min(start, len(text.content))
        end = min(start + rng.choice([0, 1, 3000]), len(text.content))
        text = text.edited(Edit(start, end, piece(rng.choice([0, 1, 4000]))))
        for offset in start, rng.randrange(len(text.content)), len(text.content):
            if text.content[offset - 1 : offset + 1] != "\r\n":
                expected = tuple(position(text.content, offset, unit).values())
                assert text.position(offset, unit) == expected
                assert text.offset(*expected, unit) == offset
        assert text.byte_size == len(text.content.encode())


@pytest.mark.parametrize("sample", range(len(fuzz.SAMPLES)))
def test_a_repeated_key_is_noticed_wherever_it_is(sample):
    text = fuzz.SAMPLES[sample].replace('"name": "', '"name": "a: ', 1)
    assert Document(text).reading.parsed is None, "a clean text needs no parse"
    expected = "bad-army-rule" if "army_rules" in json.loads(text) else "duplicate-key"
    members = list(re.finditer(r'"[\w-]+": ?(?:"[^"]*"|\w+)', text))
    for member in random.Random(sample).sample(members, min(len(members), 40)):
        for colon in ":", "\\u003A":
            repeated = f"{text[: member.start()]}{member[0]},{text[member.start() :]}"
            problems = Document(repeated.replace("a: ", f"a{colon} ", 1)).reading.faults
            assert [fault.rule.name for fault in problems] == [expected]


def test_a_list_as_the_engine_writes_it_needs_no_parse():
    army = workloads.army(muster.read_catalogue(workloads.real_shape(1)[0]), 2, 8)
    text = workloads.as_the_engine_writes(army)
    assert '"options":[]' in text
    reading = Document(text).reading
    assert (reading.parsed, reading.model) == (None, muster.read_list(army))


def test_copies_of_a_group_are_one_object_across_catalogues(monkeypatch):
    monkeypatch.setattr(fast_path, "_SHARED_GROUPS", fast_path._SharedGroups())
    games = workloads.real_shape(3)
    models = [muster.read_catalogue(workloads.indented(data)) for data in games]
    assert [muster.to_dict(model) for model in models] == [
        muster.to_dict(accept(CATALOGUE, data)) for data in games
    ]
    groups = [group for model in models for unit in model.units for group in unit.option_groups]
    assert len(set(map(id, groups))) == len(set(groups)) < len(groups) / 3


def test_the_tree_of_a_clean_text_is_the_one_that_the_parser_makes():
    def spans(node):
        if isinstance(node, Object):
            inside = [
                (spans(member.key), member.colon, spans(member.value)) for member in node.members
            ]
        else:
            inside = [*map(spans, node.items)] if isinstance(node, Array) else node.value
        return node.start, node.end, inside

    for sample in fuzz.SAMPLES:
        text = sample.replace('"name": "', '"n\\u0061me" : "😀 \\"{[: ').replace("\n", "\r\n")
        reading = Document(text).reading
        assert reading.parsed is None
        assert spans(reading.root) == spans(parse(text, ANYTHING).root)
