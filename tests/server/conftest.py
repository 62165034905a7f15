import pytest

from tests.support.folders import change_folders
from tests.support.repository import write
from tests.support.samples import army, game
from tests.support.slow_disk import SlowDisk


@pytest.fixture
def serve(editor):
    """Opens folders in the shared server, for the length of a test."""
    opened = []

    def open_folders(*folders):
        editor.request("muster/catalogues", {})  # The last test's projects are forgotten by then.
        editor.publications.clear()
        editor.messages.clear()
        opened.extend(folders)
        change_folders(editor, added=folders)
        return editor

    yield open_folders
    change_folders(editor, removed=opened)


@pytest.fixture
def disk(tmp_path_factory):
    return SlowDisk(tmp_path_factory.mktemp("gates"))


@pytest.fixture
def files(tmp_path):
    """A catalogue, and a legal list for it."""
    return write(tmp_path / "game.json", game()), write(tmp_path / "lists/a.json", army())


@pytest.fixture
def server(serve, tmp_path, files):
    return serve(tmp_path)
