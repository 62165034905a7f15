"""The benchmark's workloads, each a git repository."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import muster
from tests import workloads
from tests.repository import Repository


@contextmanager
def _repository():
    with tempfile.TemporaryDirectory() as folder:
        yield Repository(Path(folder).resolve())


@contextmanager
def game(units, seed, layout=workloads.indented, lists=0, list_size=(2, 8)):
    with _repository() as repository:
        data = workloads.catalogue(units, seed)
        repository.write("catalogue.json", layout(data))
        catalogue = muster.read_catalogue(data)
        for index in range(lists):
            army = workloads.army(catalogue, *list_size, seed + index)
            repository.write(f"lists/{index}.json", layout(army))
        repository.commit()
        yield repository.folder


@contextmanager
def community(seed, catalogues=40, lists=1000, releases=1):
    """`releases` is how many versions of each catalogue the history holds."""
    with _repository() as repository:
        workloads.write_repository(repository.folder, catalogues, 300, lists, seed)
        texts = {path: path.read_bytes() for path in repository.folder.glob("*/catalogue.json")}
        for age in reversed(range(releases)):
            for path, text in texts.items():
                path.write_bytes(text.replace(b'"1.0"', b'"0.%d"' % age) if age else text)
            repository.commit()
        yield repository.folder
