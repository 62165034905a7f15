"""What can be written at a place, best first."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import Literal

from msgspec import Struct

from muster.assist.context import Context
from muster.assist.insertion import Insertion
from muster.assist.symbols import Symbol, kind_at
from muster.model.army import ArmyList, Detachment, Selection
from muster.model.catalogue import Catalogue, Unit
from muster.model.schema import Boolean, Choice, Counts, Key, ListOf, RecordOf, Spec, Variants
from muster.model.skeletons import (
    SKELETONS,
    first_value,
    new_detachment,
    new_list,
    whole_file,
)
from muster.rules.bans import Bans
from muster.rules.lookup import Lookup, slots_by_category
from muster.rules.phrases import price
from muster.rules.pricing import starting_selection
from muster.syntax.style import Blank, Style
from muster.syntax.tree import Object, Path
from muster.wording.words import plural

CandidateKind = Literal[
    "key", "value", "skeleton", "catalogue", "unit", "option", "category", "detachment type"
]


class Candidate(Struct, gc=False):
    label: str
    kind: CandidateKind
    text: str
    detail: str = ""
    name: str = ""
    """Another word that it can be found by."""
    snippet: str | None = None
    about: Symbol | Key | None = None
    """What its documentation describes."""


def candidates(
    context: Context, node: object, spec: Spec | None, place: Insertion
) -> list[Candidate]:
    """`node` is the container at the cursor, and `spec` what it should be."""
    if isinstance(node, Object) and place.is_key:
        present = {one.name for one in node.members if one is not place.member}
        if isinstance(spec, Counts):
            return list(_options(context, present, place))
        return (
            list(_keys(context.style, spec, present, place))
            if isinstance(spec, RecordOf | Variants)
            else []
        )
    if isinstance(spec, ListOf):
        return list(_values(context, spec.item, place.path, alone=False))
    key = spec.keys.get(str(place.path[-1])) if isinstance(spec, RecordOf | Variants) else None
    if key is None or not isinstance(node, Object):
        return []
    return list(_values(context, key.spec, place.path, alone=len(node.members) == 1))


def whole_files(context: Context) -> Iterator[Candidate]:
    def file(label: str, data: object, detail: str) -> Candidate:
        text, snippet = whole_file(data, context.style)
        return Candidate(label, "skeleton", text, detail, snippet=snippet)

    if context.reading.kind != "list":
        yield file("catalogue", SKELETONS[Catalogue], "A new catalogue")
    if context.reading.kind != "catalogue":
        lists = [
            file(catalogue.code, new_list(catalogue), f"A new list for {catalogue.name}")
            for catalogue in context.linker.read_catalogues()
        ]
        yield from lists or [file("list", SKELETONS[ArmyList], "A new list")]


def _member(style: Style, place: Insertion, name: str, value: object) -> tuple[str, str | None]:
    if place.colon_follows:
        return f'"{name}"', None
    head = f'"{name}"{style.colon}'
    return head + style.write(value), head + style.snippet(value)


def _keys(
    style: Style, spec: RecordOf | Variants, present: set[str], place: Insertion
) -> Iterator[Candidate]:
    if "type" in spec.keys and not present.isdisjoint(("unit", "category")):
        present |= {"unit", "category"}
    for key in sorted(spec.keys.values(), key=lambda one: not one.required):
        if key.name not in present:
            text, snippet = _member(style, place, key.name, first_value(key))
            yield Candidate(key.name, "key", text, "required" * key.required, "", snippet, key)


def _options(context: Context, present: set[str], place: Insertion) -> Iterator[Candidate]:
    selection, lookup = context.model_at(place.path[:-1]), context.lookup
    unit = lookup.units.get(selection.unit) if lookup and isinstance(selection, Selection) else None
    for group in unit.option_groups if unit else ():
        for option in group.options:
            if unit and option.code and option.code not in present:
                text, snippet = _member(context.style, place, option.code, Blank(1))
                detail = f"{group.name}: {option.name} · {price(option)}"
                about = Symbol("option", option.code, unit.code)
                yield Candidate(option.code, "option", text, detail, option.name, snippet, about)


def _values(context: Context, spec: Spec, path: Path, alone: bool) -> Iterator[Candidate]:
    """`alone` says that the value's object has no other key yet."""
    lookup, kind, style = context.lookup, kind_at(path), context.style
    if isinstance(spec, Choice):
        yield from (Candidate(value, "value", f'"{value}"') for value in spec.values)
    elif isinstance(spec, Boolean):
        yield from (Candidate(value, "value", value) for value in ("true", "false"))
    elif isinstance(spec, RecordOf) and spec.cls is Selection and lookup:
        yield from _units(context, lookup, path, "object")
    elif isinstance(spec, RecordOf) and spec.cls is Detachment and lookup:
        for one in _types(lookup):
            data = new_detachment(one.label)
            one.text, one.snippet = style.write(data), style.snippet(data)
            yield one
    elif isinstance(spec, RecordOf | Variants):
        for record in spec.records.values() if isinstance(spec, Variants) else [spec]:
            data, label = SKELETONS[record.cls], record.tag or record.noun
            snippet = style.snippet(data)
            yield Candidate(label, "skeleton", style.write(data), record.description, "", snippet)
    elif path == ("catalogue",):
        for catalogue in context.linker.read_catalogues():
            code, detail = catalogue.code, f"{catalogue.name} · {catalogue.version}"
            yield Candidate(code, "catalogue", f'"{code}"', detail, catalogue.name)
    elif lookup is None:
        return
    elif path == ("catalogue_version",) and (version := lookup.catalogue.version):
        yield Candidate(version, "value", f'"{version}"', "the catalogue's version")
    elif kind == "category":
        yield from _categories(context, lookup, path)
    elif kind == "unit" and path[0] != "units":
        yield from _units(context, lookup, path, "members" if alone and context.army else "code")
    elif kind == "detachment type" and context.army:
        yield from _types(lookup)


def _types(lookup: Lookup) -> Iterator[Candidate]:
    for code in lookup.types.codes:
        kind = lookup.types.entries[lookup.types.positions[code]]
        about = Symbol("detachment type", code)
        yield Candidate(code, "detachment type", f'"{code}"', kind.name, kind.name, None, about)


def _categories(context: Context, lookup: Lookup, path: Path) -> Iterator[Candidate]:
    catalogue = lookup.catalogue
    held = Counter(chain.from_iterable(map(attrgetter("categories"), catalogue.units)))
    named = Counter(slot.category for kind in catalogue.detachment_types for slot in kind.slots)
    named.update(rule.category for rule in catalogue.constraints if rule.category)
    # What is being typed is no evidence that such a category exists.
    typed = str(context.model_at(path))
    (held if path[0] == "units" else named)[typed] -= 1
    siblings = context.model_at(path[:3])
    beside = (
        {getattr(one, "category", one) for one in siblings}
        if isinstance(siblings, tuple)
        else set()
    )
    for code in sorted(
        (held + named).keys() - (beside - {typed}) - {""}, key=lambda one: (-held[one], one)
    ):
        detail = plural(held[code], "unit")
        yield Candidate(code, "category", f'"{code}"', detail, "", None, Symbol("category", code))


Form = Literal["code", "members", "object"]


def _units(context: Context, lookup: Lookup, path: Path, form: Form) -> list[Candidate]:
    units = [unit for unit in lookup.catalogue.units if unit.code]
    kind = lookup.types.get(str(context.model_at((*path[:2], "type")))) if context.army else None
    if kind is not None:
        slots, bans = slots_by_category(kind).keys(), Bans([rule for _, rule in lookup.constraints])
        units.sort(key=lambda unit: slots.isdisjoint(unit.categories) or bans.on(unit) is not None)
    style = context.style
    return [_unit(unit, form, style) for unit in units]


@lru_cache(maxsize=8192)
def _unit(unit: Unit, form: Form, style: Style) -> Candidate:
    text = f'"{unit.code}"'
    if form != "code":
        text = style.write(starting_selection(unit))
        text = text if form == "object" else text[len('{"unit"') + len(style.colon) : -1]
    facts = unit.name, plural(unit.points, "pt") * (unit.points >= 0), ", ".join(unit.categories)
    detail = " · ".join(filter(None, facts))
    return Candidate(unit.code, "unit", text, detail, unit.name, None, Symbol("unit", unit.code))
