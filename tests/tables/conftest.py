"""Applying a table in one line."""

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
