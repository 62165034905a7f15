"""Rules on how codes, versions, ids and names are spelled."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from muster.model.fields import CODE, ID, NAME, VERSION, Spelling
from muster.rules.catalogue.soundness import restoring_code
from muster.rules.codes import meant_code, valid_spelling
from muster.rules.diagnostics import REFUSED, Diagnostic, Rule
from muster.rules.fix import Fix, Site, change_to, retype_as, setting
from muster.rules.phrases import with_article
from muster.syntax.lexer import Token
from muster.wording import did_you_mean, quote, shorten

BAD_CODE = Rule(
    "bad-code",
    REFUSED,
    "A code is 1–64 lower-case ASCII letters, digits or, after the first, `_.-`.",
    "Use the suggested spelling.",
)
BAD_VERSION = Rule(
    "bad-version",
    REFUSED,
    "A version is 1–32 ASCII letters, digits or, after the first, `_.+-`.",
    "Use the suggested spelling.",
)
BAD_ID = Rule(
    "bad-id",
    REFUSED,
    "An id is 1–255 ASCII letters, digits or, after the first, `_.:/-`.",
    "Use the suggested spelling.",
)
BAD_NAME = Rule(
    "bad-name",
    REFUSED,
    "A name is 1–200 characters, with no control character or space at an end.",
    "Trim or shorten it.",
)

_RULES = {CODE: BAD_CODE, VERSION: BAD_VERSION, ID: BAD_ID, NAME: BAD_NAME}


def why_badly_spelled(spec: Spelling, value: str) -> str:
    """Return the reason as a sentence with no full stop, so that a suggestion can follow."""
    noun = with_article(spec.noun).capitalize()
    stray = re.search(f"(?!{spec.rest}).", value, re.DOTALL)
    if not value:
        return f"{noun} can't be empty"
    if stray and spec is NAME:
        hidden = f"U+{ord(stray[0]):04X}"
        return f"A name can't hold a tab, a line break or the like, and this has one ({hidden})"
    if stray:
        character = "a space" if stray[0] == " " else quote(stray[0])
        return f"{noun} takes only {spec.allowed}, but {quote(value)} has {character}"
    if len(value) > spec.longest:
        return f"{noun} has at most {spec.longest} characters, but this has {len(value):,}"
    if spec is NAME:
        return "A name can't start or end with a space"
    return f"{noun} starts with a letter or a digit, not {quote(value[0])}"


def badly_spelled(spec: Spelling, token: Token) -> Diagnostic:
    value = str(token.value)
    valid = valid_spelling(spec, value)
    message = why_badly_spelled(spec, value) + did_you_mean(valid)
    return Diagnostic(_RULES[spec], message, token.start, token.end, fixes=change_to(valid))


def with_existing_code(fault: Diagnostic, site: Site) -> Diagnostic:
    """Mend a bad code that refers to something with that thing's code, and never take another's."""
    value = (site.marked or "").strip('"')
    with suppress(ValueError):
        value = json.loads(f'"{value}"')
    several = [valid_spelling(CODE, word) for word in value.split(",")]
    if site.container[-1:] == ("categories",) and len(several) > 1 and all(several):
        written = ", ".join(f'"{code}"' for code in several)
        message = f"Each category needs quotes of its own, as in {shorten(written)}."
        return replace(fault, message=message, fixes=retype_as(written))
    code = _code_meant_at(site, value) or valid_spelling(CODE, value)

    def fixes(site: Site) -> Iterator[Fix]:
        yield from restoring_code(site.path, site)
        if code is not None:
            yield setting(site, code)

    return replace(fault, message=why_badly_spelled(CODE, value) + did_you_mean(code), fixes=fixes)


def _code_meant_at(site: Site, word: str) -> str | None:
    lookup, selected = site.lookup, site.selected
    match site.path:
        case (*_, "code") if valid := valid_spelling(CODE, word):
            return site.unused_code(valid)
        case ("catalogue",):
            return meant_code(word, site.catalogues())
        case ("constraints", _, "unit") | ("detachments", _, "units", _, "unit") if lookup:
            return lookup.meant_unit(word, site.at((*site.container, "models")))
        case ("detachments", _, "type") if lookup:
            return lookup.types.finder.meant(word)
        case ("detachments", _, "units", _, "options", _) if lookup and selected:
            return meant_code(word, lookup.untaken_options(selected[1], selected[0].options))
    return None
