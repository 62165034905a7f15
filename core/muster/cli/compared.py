"""The catalogues that `muster diff` and `muster bump` go through, each with its baseline."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from muster.cli.targets import Targets, cant_read
from muster.cli.terminal import progress_line
from muster.errors import CannotCheck
from muster.project.linking import Linker
from muster.project.paths import shown
from muster.project.project import Project
from muster.project.source import Source
from muster.versions.baseline import Baseline
from muster.versions.blobs import Wanted
from muster.versions.published import Published, catalogue_codes


def name_of(source: Source) -> str:
    return shown(source.path)


class Compared:
    def __init__(
        self,
        project: Project,
        sources: Collection[Source],
        base: str | None,
        show: Callable[[str], None],
    ) -> None:
        self._show = show
        self.present = catalogue_codes(project)
        for source in sources:
            if source.unreadable:
                raise CannotCheck(*cant_read({source.path: source.unreadable}))
        self.published = Published(project, base)
        self.published.refuse_emptied(sources)
        self.linker = Linker(project, self.published.copies)
        self._sources = [
            one
            for one in sources
            if one.identity.kind == "catalogue" and one.path not in self.published.copies
        ]

    def catalogues(self, every_version: bool = False) -> Iterator[tuple[Source, Baseline | None]]:
        for number, source in enumerate(self._sources, 1):
            self._show(f"Comparing catalogue {number} of {len(self._sources)}")
            catalogue = source.required_catalogue
            version = None if every_version else catalogue.version
            wanted = Wanted(source.path, catalogue.code, version, (source.saved_bytes, catalogue))
            yield source, self.published.baseline(wanted, self.present)
            source.release()


@contextmanager
def compared_projects(targets: Targets, base: str | None) -> Iterator[Iterator[Compared]]:
    """Shows the progress on a terminal until the block ends."""
    with progress_line() as show:
        projects = targets.sources.items()
        yield (Compared(project, sources.values(), base, show) for project, sources in projects)
