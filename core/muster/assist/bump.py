"""Giving a catalogue its next version."""

from muster.assist.context import Context, Edits
from muster.errors import Refused
from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.project.source import Source
from muster.rules.validation import validate_list
from muster.syntax.text import Edit
from muster.versions.numbering import next_version


def following_version(context: Context) -> str:
    catalogue, baseline = context.reading.model, context.source.baseline
    if not isinstance(catalogue, Catalogue):
        raise Refused("Only a catalogue has a version to bump.")
    if not catalogue.version:
        raise Refused("The catalogue's version can't be read, so mend that first.")
    return next_version(catalogue.version, baseline.versions if baseline else ())


def bump(context: Context, version: str) -> Edits:
    return {context.source: [_setting(context.source, "version", version)]}


def move_legal_lists(context: Context, version: str) -> Edits:
    """Edits for the lists that are legal with the catalogue as it is now, version included."""
    edits: Edits = {}
    for source in context.project.lists_of(context.source):
        army = source.reading.model
        if not isinstance(army, ArmyList) or not source.loads:
            continue
        if not validate_list(army, context.reading.lookup).violations:
            edits[source] = [_setting(source, "catalogue_version", version)]
    return edits


def _setting(source: Source, key: str, version: str) -> Edit:
    start, end, _ = source.reading.locator.place((key,))
    return Edit(start, end, f'"{version}"')
