"""Giving a catalogue its next version."""

from collections.abc import Iterator

from msgspec.structs import replace

from muster.errors import Refused
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.project.linking import Linker
from muster.project.source import Source
from muster.rules.finding import Finding
from muster.rules.fix import Fix, Set, Site
from muster.rules.lists.validation import validate_list
from muster.rules.versions import VERSION_NOT_BUMPED
from muster.versions.baseline import Baseline
from muster.versions.numbering import next_version
from muster.wording.words import plural


def version_findings(linker: Linker, source: Source, baseline: Baseline) -> list[Finding]:
    """The baseline's findings on a catalogue, with their fixes."""

    def fixes(site: Site) -> Iterator[Fix]:
        version = following_version(source, baseline)
        title, edits = f'Bump the version to "{version}"', [Set(("version",), version)]
        yield Fix(title, edits)
        moves = {one.path: [Set(("catalogue_version",), version)] for one in _legal(linker, source)}
        if moves:
            title += f" and move {plural(len(moves), 'legal list')} to it"
            yield Fix(title, edits, elsewhere=moves)

    catalogue = source.loaded_catalogue
    found = [] if catalogue is None else baseline.check(catalogue)
    return [replace(one, fixes=fixes) if one.rule is VERSION_NOT_BUMPED else one for one in found]


def following_version(source: Source, baseline: Baseline | None) -> str:
    catalogue = source.reading.model
    if not isinstance(catalogue, Catalogue):
        raise Refused("Only a catalogue has a version to bump.")
    if not catalogue.version:
        raise Refused("The catalogue's version can't be read, so mend that first.")
    return next_version(catalogue.version, baseline.versions if baseline else ())


def _legal(linker: Linker, catalogue: Source) -> Iterator[Source]:
    for source in linker.lists_of(catalogue):
        army = source.reading.model
        loads = isinstance(army, ArmyList) and source.loads
        if (
            loads
            and isinstance(army, ArmyList)
            and not validate_list(army, catalogue.reading.lookup).violations
        ):
            yield source
