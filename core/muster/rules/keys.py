"""Rules on an object's keys: unknown, missing and repeated ones."""

from collections.abc import Iterator

from msgspec.structs import replace

from muster.model.catalogue import PointsShare, Unit
from muster.model.fields import CODE
from muster.model.schema import RECORDS, Key, RecordOf, Variants
from muster.model.skeletons import SKELETONS, first_value
from muster.rules.codes import name_for, valid_spelling
from muster.rules.diagnostics import REFUSED, WRONG, Diagnostic, Note, Rule
from muster.rules.fix import Fix, Remove, Retype, Set, Site, adding, retyping
from muster.rules.phrases import noun_of, with_article
from muster.syntax.lexer import Token
from muster.syntax.tree import Member
from muster.wording import closest, did_you_mean, listing, quote

UNKNOWN_KEY = Rule(
    "unknown-key",
    REFUSED,
    "The format lacks this key here. Even `$schema` and comments are refused.",
    "Correct or remove it. `--fix` mends its case style.",
    has_safe_fix=True,
)
MISSING_KEY = Rule("missing-key", REFUSED, "A required key is absent.", "Add it.")
DUPLICATE_KEY = Rule(
    "duplicate-key", WRONG, "A key is repeated; only its last value counts.", "Remove one."
)

_SHARE = RECORDS[PointsShare]
_PERCENT_KEYS = ("min_percent", "max_percent")
_OTHER_WORDS = {
    "points": ("cost", "price", "pts", "points_per_model"),
    "points_per_model": ("cost_per_model", "price_per_model", "points_each"),
    "constraints": ("rules", "restrictions", "limits"),
    "option_groups": ("options", "upgrades", "equipment", "wargear"),
    "options": ("upgrades", "equipment", "wargear", "choices"),
    "categories": ("category", "keywords", "tags"),
    "category": ("categories",),
    "models": ("count", "size", "number", "quantity", "amount"),
    "detachment_types": ("detachments",),
    "unit": ("code", "name"),
    "type": ("code", "detachment"),
    "code": ("id",),
    "name": ("title", "label"),
    "min": ("minimum",),
    "max": ("maximum", "limit"),
}
"""What people call each key when they write it from memory."""


def meant_key(name: str, spec: RecordOf | Variants) -> str | None:
    """Return the key of this record that an unknown one was meant to be."""
    longer = [key for key in spec.keys if f"_{name}_" in f"_{key}_"]
    near = closest(name, spec.keys) or (longer[0] if len(longer) == 1 else None)
    return near or next((key for key in spec.keys if name in _OTHER_WORDS.get(key, ())), None)


def unknown_key(
    member: Member, spec: RecordOf | Variants, meant: str | None, safe: bool
) -> Diagnostic:
    # A container would keep the whole text of this moment alive, for as long as the fault stands.
    key, value = member.key, member.value if isinstance(member.value, Token) else None
    name, owner = member.name, with_article(noun_of(spec))
    if name == "$schema":
        message = 'The engine refuses "$schema" like any unknown key; Muster needs no schema link.'
    elif meant is not None:
        message = f"{quote(name)} is not a key of {owner}{did_you_mean(meant)}"
    else:
        message = f"{quote(name)} is not a key of {owner}, which takes {listing(spec.keys)}."

    def fixes(site: Site) -> Iterator[Fix]:
        if meant == "points_per_model" and value is not None and isinstance(value.value, bool):
            yield from _charging_each_model(site) if value.value else ()
        elif meant is not None:
            fix = retyping(site, f'"{meant}"', safe)
            edits = list(fix.edits)
            if (name, meant) == ("points_per_model", "points"):
                edits.append(Set((*site.container, "per_model"), True))
            elif meant == "categories" and value is not None and not safe:
                edits.append(Set(site.path, [value.value]))
            yield replace(fix, edits=edits)
        elif name in _PERCENT_KEYS and "scope" in spec.keys:
            yield Fix("Make it a points share", [Set((*site.container, "type"), _SHARE.tag)])
        yield Fix(f"Remove {quote(name)}", [Remove(site.path)])

    return Diagnostic(UNKNOWN_KEY, message, key.start, key.end, fixes=fixes)


def _charging_each_model(site: Site) -> Iterator[Fix]:
    """As on an option, `"per_model": true` says that `points` is what each model costs."""
    unit = site.at(site.container)
    if isinstance(unit, Unit) and min(unit.points, unit.min_models) > 0:
        each, whole = unit.points, unit.points * unit.min_models
        title = f'Charge {each} for each model: "points" {whole}, "points_per_model" {each}'
        prices = Set(site.path, each), Set((*site.container, "points"), whole)
        yield Fix(title, [Retype('"points_per_model"'), *prices])


def duplicate_key(key: Token, earlier: Token) -> Diagnostic:
    name = quote(str(key.value))

    def fixes(site: Site) -> Iterator[Fix]:
        yield Fix(f"Remove the earlier, ignored {name}", [Remove(site.path, shadowed=True)])

    message = f"{name} is repeated, and the engine keeps only this value."
    note = Note("This earlier value is ignored.", earlier.start, earlier.end)
    return Diagnostic(DUPLICATE_KEY, message, key.start, key.end, (note,), fixes)


def missing_key(
    key: Key, spec: RecordOf | Variants, present: list[str], span: tuple[int, int]
) -> Diagnostic:
    def fixes(site: Site) -> Iterator[Fix]:
        if (value := _likely_value(key, spec, present, site)) is not None:
            yield adding((*site.container, key.name), value)

    message = f"This {noun_of(spec)} needs the key {quote(key.name)}."
    return Diagnostic(MISSING_KEY, message, *span, fixes=fixes)


def _likely_value(key: Key, spec: RecordOf | Variants, present: list[str], site: Site) -> object:
    code, name = (site.at((*site.container, field)) for field in ("code", "name"))
    if key.name == "name" and code:
        return name_for(str(code))
    if key.name in ("code", "id") and name:
        return site.unused_code(valid_spelling(CODE, str(name)) or "new")
    if key.name == "catalogue_version" and site.lookup and site.lookup.catalogue.version:
        return site.lookup.catalogue.version
    if isinstance(spec, Variants):
        return "count" if set(present).isdisjoint(_PERCENT_KEYS) else _SHARE.tag
    if key.name in ("catalogue", "type", "unit", "category"):
        return _only_choice(key.name, site)  # An invented code would only be a new error.
    value = SKELETONS[spec.cls].get(key.name, first_value(key))
    value = getattr(value, "default", value)
    return site.unused_code(str(value)) if key.name == "code" else value


def _only_choice(key: str, site: Site) -> str | None:
    catalogue = site.lookup.catalogue if site.lookup else None
    types = catalogue.detachment_types if catalogue and key == "type" else ()
    codes = [entry.code for entry in (site.catalogues() if key == "catalogue" else types)]
    return codes[0] if len(codes) == 1 else None
