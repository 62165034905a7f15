"""Lints on names."""

import re
from collections.abc import Iterable

from muster.model.catalogue import Group, Unit
from muster.model.fields import NAME
from muster.rules.diagnostics import ODD, Finding, Rule
from muster.rules.fix import change_to
from muster.rules.linter import GroupLint, UnitLint, lint_when_changed
from muster.rules.lookup import Lookup
from muster.syntax.tree import Path
from muster.wording import quote

GARBLED_NAME = Rule(
    "garbled-name",
    ODD,
    "UTF-8 was read as Windows-1252, so `é` became `Ã©`.",
    "Take the mended name.",
)

# A real name can happen to be valid UTF-8, as JOSÉ™ is. No language writes any of these.
_TELLTALE = (
    r"[ÂÃÄÅ][^\x00-\x7f’”»…–—™®\xa0]"  # One of these capitals, and then a stray sign.
    r"|(?<![A-Z])[ÂÃÄÅ](?!’[sS]\b)[^\x00-\x7f]"
    r"|[a-z][Æ-Þ][^\x00-\x7f]"  # A capital in the middle of a word.
    r"|â[€„‚†ˆ˜]|á[º»]"  # Punctuation and signs; Vietnamese letters.
    r"|[^\x00-\x7f]{4}"  # Another alphabet.
)


def _ungarbled(name: str) -> str:
    while not name.isascii():
        try:
            mended = name.encode("cp1252").decode()
        except UnicodeError:
            break
        if not (re.search(_TELLTALE, name) and NAME.matches(mended)):
            break
        name = mended  # It may have happened more than once.
    return name


# Most names with accents have no pair that could be UTF-8, and a search is quicker than decoding.
_might_be_garbled = re.compile("[Â-ô][\xa0-¿Œ-™]").search


def _garbled(name: str, path: Path = ()) -> list[Finding]:
    if not _might_be_garbled(name) or (mended := _ungarbled(name)) == name:
        return []
    message = f"{quote(name)} looks like {quote(mended)}, garbled by a wrong encoding."
    return [Finding(GARBLED_NAME, message, path=(*path, "name"), fixes=change_to(mended))]


@UnitLint
def unit_name(unit: Unit) -> Iterable[Finding]:
    return _garbled(unit.name)


@GroupLint
def group_and_option_names(group: Group) -> Iterable[Finding]:
    yield from _garbled(group.name)
    for index, option in enumerate(group.options):
        if _might_be_garbled(option.name):
            yield from _garbled(option.name, ("options", index))


@lint_when_changed(lambda lookup: (lookup.catalogue.name, lookup.catalogue.detachment_types))
def catalogue_names(lookup: Lookup) -> Iterable[Finding]:
    yield from _garbled(lookup.catalogue.name)
    for index, kind in enumerate(lookup.catalogue.detachment_types):
        yield from _garbled(kind.name, ("detachment_types", index))
