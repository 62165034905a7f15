"""Applying a table in one line."""

import re

import pytest

from tests.support.repository import write
from tests.support.samples import game, text


@pytest.fixture
def applied(muster, tmp_path):
    """Applies a table to a catalogue, and gives the run and the catalogue's new text."""

    def run(table, catalogue=None, *options):
        file = write(tmp_path / "game.json", catalogue or text(game()))
        (tmp_path / "t.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
        return muster("table", "apply", "t.csv", *options), file.read_bytes().decode()

    return run


@pytest.fixture
def refused(applied):
    """Asserts that a table changes nothing, for a reason that matches a pattern."""

    def run(table, reason, catalogue=None, *options):
        done, after = applied(table, catalogue, *options)
        assert (done.status, after) == (1, catalogue or text(game()))
        assert re.search(reason, done.out), done.out
        return done

    return run
