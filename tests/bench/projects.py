"""The benchmark's workloads, each a git repository that is built once."""

import tempfile
from contextlib import contextmanager
from functools import cache, wraps
from pathlib import Path

import muster
from tests.support import workloads
from tests.support.repository import write

FOLDER = tempfile.TemporaryDirectory(prefix="muster-bench-")


def _workload(fill):
    """A context manager that gives the folder, and afterwards undoes what was done in it.

    With `history`, there are 10 releases of each catalogue and 5,000 unrelated commits.
    """

    @cache
    def built(history, *arguments, **options):
        folder = Path(tempfile.mkdtemp(dir=FOLDER.name)).resolve()
        fill(folder, *arguments, **options)
        repository = workloads.write_history(folder, *((10, 5000) if history else (1, 0)))
        return repository, repository.git("rev-parse", "HEAD")

    @contextmanager
    @wraps(fill)
    def workload(*arguments, history=False, **options):
        repository, tip = built(history, *arguments, **options)
        yield repository.folder
        repository.git("reset", "--hard", tip)
        repository.git("clean", "--force")

    return workload


@_workload
def game(folder, seed, units, layout=workloads.indented, every=0, lists=0, list_size=(2, 8)):
    """catalogue.json and lists/N.json. One unit in `every` has a finding."""
    data = workloads.catalogue(units, seed)
    write(
        folder / "catalogue.json", layout(workloads.with_findings(data, every) if every else data)
    )
    catalogue = muster.read_catalogue(data)
    for index in range(lists):
        army = workloads.army(catalogue, *list_size, seed + index)
        write(folder / f"lists/{index}.json", layout(army))


@_workload
def largest_real(folder, seed):
    write(folder / "catalogue.json", workloads.real_shape(1, seed)[0])


@_workload
def real_shape(folder, seed):
    workloads.write_real_shape(folder, seed=seed)


@_workload
def community(folder, seed, catalogues, realistic=True):
    """Catalogues of 300 units, with 25 lists for each."""
    workloads.write_repository(folder, catalogues, 300, catalogues * 25, seed, realistic)
