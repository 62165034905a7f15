"""What holds of all editor help, over many inputs."""

import json
import random

import pytest

import muster
from muster.assist import actions, completion, costs, hover, outline, rename, symbols
from muster.assist.context import Context
from muster.check import Checker
from muster.errors import Refused
from muster.project.config import Config
from muster.project.discovery import Discovery
from muster.project.linking import Linker
from muster.project.project import Project
from muster.project.source import Buffer
from tests.support import fuzz
from tests.support.samples import army, game, text
from tests.test_conformance import CASES


def in_memory(catalogue, army_text):
    """Contexts without a server, for the properties that need many thousands of requests."""
    project = Project("", Config())
    project.take(Discovery(), ())
    for name, content in ("a.catalogue.json", catalogue), ("a.list.json", army_text):
        project.buffers[name] = Buffer(name, content)
    return [Context(Checker(Linker(project)), buffer) for buffer in project.buffers.values()]


def verdict(catalogue, army_text):
    models = muster.read_list(army_text), muster.read_catalogue(catalogue)
    return [violation.rule for violation in muster.validate(*models)], muster.cost(*models).units


def test_a_rename_changes_no_verdict_and_no_points():
    rng, renames = random.Random(0), 0
    for case in [case for case in CASES if "points" in case][:400]:
        contexts = in_memory(case["catalogue"], case["list"])
        for _ in range(8):
            context = rng.choice(contexts)
            try:
                renaming = rename.rename(
                    context, rng.randrange(len(context.text)), rng.choice(["fresh", "ghost", "0"])
                )
            except Refused:
                continue
            if renaming and renaming.patches:
                renames += 1
                patched = {patch.path: patch.content for patch in renaming.patches}
                after = [patched.get(file.source.path, file.text) for file in contexts]
                assert verdict(*after) == verdict(case["catalogue"], case["list"]), case["id"]
    assert renames > 100


def ask_everything(context, offset):
    found = completion.complete(context, offset)
    if found is not None:
        assert 0 <= found.start <= offset <= found.end <= len(context.text)
        for candidate in found.candidates[:2]:
            completion.documentation(context, candidate)
    hover.hover(context, offset)
    if symbol := symbols.symbol_at(context, context.cursor(offset)):
        assert all(use.span for use in symbols.occurrences(context, symbol[0]))
        try:
            rename.rename(context, offset, "fresh")
        except Refused as refusal:
            assert str(refusal)


def ask_about_the_file(context):
    assert all(item.name for section in outline.outline(context) for item in section.items())
    costs.hints(context, 0, len(context.text))
    for action in actions.actions(context, 0, len(context.text), lambda kind: True):
        assert all(patch.content != patch.text.content for patch in action.patches()), action.title


SMALL_GAME = game(units=game()["units"][:1], detachment_types=game()["detachment_types"][:1])


@pytest.mark.parametrize("which", [0, 1], ids=["catalogue", "list"])
def test_no_request_fails_anywhere_in_a_file_cut_off_anywhere(which):
    texts = [json.dumps(data, separators=(",", ":")) for data in (SMALL_GAME, army())]
    whole, rng = texts[which], random.Random(0)
    for cut in range(len(whole) + 1):
        texts[which] = whole[:cut]
        contexts = in_memory(*texts)
        # Far from the cut, the requests meet what they do in the whole file.
        near = range(max(cut - 16, 0) if cut < len(whole) else 0, cut + 1)
        for offset in {*near, *rng.choices(range(cut + 1), k=8)}:
            ask_everything(contexts[which], offset)
        for context in contexts:
            ask_about_the_file(context)


def test_no_request_fails_in_damaged_files():
    rng = random.Random(0)
    for _ in range(300):
        texts = [text(game()), text(army())]
        for which in rng.choices([0, 1], k=3):
            start, end, new = fuzz.random_edit(texts[which], rng)
            texts[which] = texts[which][:start] + new + texts[which][end:]
        for context in in_memory(*texts):
            ask_about_the_file(context)
            for offset in rng.choices(range(len(context.text) + 1), k=25):
                ask_everything(context, offset)
