"""Random damage to real documents, checked against a strict JSON reader and a fresh read.

The tests run a few hundred seeds. For a long run: python -m tests.support.fuzz SECONDS
"""

import json
import random
import sys
import time
from contextlib import contextmanager, nullcontext
from itertools import count
from unittest.mock import patch

from msgspec.structs import replace

import muster
from muster.reading import tolerant, walker
from muster.reading.document import Document
from muster.rules.linter import Linter
from muster.syntax import parser, stream
from muster.syntax.text import Edit
from tests.support import EXAMPLES, workloads

PIECES = [
    *'""""{{}}[[]],,,::;=\n\r\t \\/-.e0159az#\'“”\u00a0\ufeff\x00é😀\u2028\ud800',
    *["null", "true", "True", "NaN", "1e2", "-0", "\\u", "\\ud83d", "\\u003a", "//", "/*", "*/"],
    *['"code": "x"', '"units": [', '"options": {', '{"0": ', "[" * 16, "}, {", "]}", "9" * 40],
    *["<<<<<<< HEAD\n", "=======\n", ">>>>>>> theirs\n", '"points": 5, "points": 6', "\r\n"],
]


def _samples():
    game = workloads.catalogue(12)
    army = workloads.army(muster.read_catalogue(game), 3, 5)
    texts = [path.read_text("utf-8") for path in sorted(EXAMPLES.rglob("*.json"))]
    for data in (game, army):
        texts += [
            workloads.indented(data),
            workloads.one_line(data),
            json.dumps(data, sort_keys=True),
        ]
    copies = workloads.catalogue(8)
    for unit in copies["units"]:
        unit["option_groups"] = game["units"][0]["option_groups"]
    return [*texts, workloads.indented(copies)]


SAMPLES = _samples()


def strict_verdict(text):
    """`ok`, `too-deep` or `refused`, by the standard library with its leniencies taken away."""

    def refuse(_):
        raise ValueError

    def depth(value):
        if isinstance(value, str):
            value.encode()
        return 1 + max(map(depth, value), default=0) if isinstance(value, list) else 0

    def flatten(pairs):
        return [part for pair in pairs for part in pair]

    try:
        text.encode()
        data = json.loads(text, parse_constant=refuse, parse_int=len, object_pairs_hook=flatten)
        return "ok" if depth(data) <= 15 else "too-deep"
    except (ValueError, RecursionError):
        return "refused"


def random_edit(text, rng):
    if rng.random() < 0.3 and '"' in text and "{" in text and "," in text and ":" in text:
        return Edit(*workloads.slip(text, rng, breaking=True))
    start = rng.randint(0, len(text))
    end = min(len(text), start + rng.choice([0, 0, 1, 1, 2, 5, 40, 400]))
    copied = text[(at := rng.randint(0, len(text))) : at + rng.choice([3, 30, 300])]
    return Edit(start, end, rng.choice(["", copied, rng.choice(PIECES), rng.choice(PIECES)]))


def outcome(reading, linter):
    lints = []
    if reading.kind == "catalogue":
        lints = [reading.locator.fault(lint) for lint in linter.check(reading.lookup)]
    faults = [replace(fault, fixes=bool(fault.fixes)) for fault in reading.faults]
    return reading.kind, reading.model, faults, [replace(lint, fixes=None) for lint in lints]


@contextmanager
def impatience(effort, faults):
    """Limits so low that the reader stops early in small files, as it does in junk."""
    with (
        patch.multiple(parser, MOST_EFFORT=effort * 3, MOST_EFFORT_IN_ONE=effort),
        patch.multiple(stream, MOST_EFFORT_IN_ONE=effort),
        patch.multiple(walker, MOST_FAULTS=faults),
        patch.multiple(tolerant, MOST_FAULTS=faults),
    ):
        yield


def check_seed(seed):
    with impatience(20 + seed % 150, 1 + seed % 3) if seed % 5 == 0 else nullcontext():
        _check_edits(seed)


def _check_edits(seed):
    rng = random.Random(seed)
    soup = "".join(rng.choices(PIECES, k=rng.randrange(40)))
    text = rng.choice(SAMPLES) if seed % 4 else rng.choice(["", "[", '{"units": [']) + soup
    kind = "catalogue" if "detachment_types" in text else "list"
    fixed = rng.choice([kind, kind, None])
    document, linter, undo = Document(text, fixed), Linter(), []
    for _ in range(12):
        for _ in range(rng.choice([1, 1, 1, 3])):
            undoing = undo and rng.random() < 0.45
            edit = undo.pop() if undoing else random_edit(text, rng)
            if not undoing:
                undo.append(
                    Edit(edit.start, edit.start + len(edit.text), text[edit.start : edit.end])
                )
            text = text[: edit.start] + edit.text + text[edit.end :]
            document.edit(edit)
        reading = document.reading
        assert reading.text.content == text
        assert outcome(reading, linter) == outcome(Document(text, fixed).reading, Linter()), seed
        assert all(0 <= fault.start <= fault.end <= len(text) for fault in reading.faults), seed
        if reading.kind is not None:
            rules = {fault.rule.name for fault in reading.faults} & {
                "syntax",
                "encoding",
                "too-deep",
            }
            expected = {"ok": [set()], "too-deep": [{"too-deep"}]}.get(strict_verdict(text))
            if reading.stopped_early and expected == [{"too-deep"}]:
                assert not reading.loads, seed
            else:
                assert rules in expected if expected else rules, seed


if __name__ == "__main__":
    deadline, first = time.monotonic() + float(sys.argv[1]), random.randrange(10**9)
    slowest = 0
    for done in count(1):
        started = time.monotonic()
        try:
            check_seed(first + done)
        except Exception:
            print(f"Seed {first + done} fails.")
            raise
        slowest = max(slowest, time.monotonic() - started)
        if time.monotonic() > deadline:
            sys.exit(print(f"{done * 12} texts agreed; the slowest seed took {slowest:.2f} s."))
