"""What can be written at a place, best first."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import Literal

from msgspec import Struct

from muster.assist.context import Context
from muster.assist.insertion import Insertion, Layout
from muster.assist.symbols import RULE_KEYS, Symbol, SymbolKind, kind_at, shown_name
from muster.model.army import ArmyList, Detachment, Selection
from muster.model.army_rules import ArmyRule, RulesFile
from muster.model.catalogue import Catalogue, Count, Group, Option, Unit
from muster.model.fields import CODE
from muster.model.schema import (
    Boolean,
    Choice,
    Counts,
    Key,
    ListOf,
    RecordOf,
    Spec,
    Variants,
    to_dict,
)
from muster.model.skeletons import (
    COMMON_RULES,
    SKELETONS,
    first_value,
    fitted,
    new_detachment,
    new_list,
    whole_file,
)
from muster.rules.costing import starting_selection
from muster.rules.lookup import Bans, Lookup, slots_by_category
from muster.rules.phrases import price
from muster.syntax.editing import margin_at
from muster.syntax.style import Blank
from muster.syntax.tree import Object, Path
from muster.wording import plural

MOST_REUSED = 200
"""Typing a word narrows the groups or options on offer, and so brings the rarer ones."""

CandidateKind = Literal["key", "value", "skeleton", "copy"] | SymbolKind


class Candidate(Struct, gc=False):
    label: str
    kind: CandidateKind
    text: str
    detail: str = ""
    name: str = ""
    """Another word that it can be found by."""
    snippet: str | None = None
    about: Symbol | Key | Group | str | None = None
    """The thing that the documentation describes, or the documentation itself."""


def candidates(
    context: Context, node: object, spec: Spec | None, place: Insertion, layout: Layout
) -> list[Candidate]:
    """Return the candidates for a place in `node`, a container that should match `spec`."""
    if isinstance(node, Object) and place.is_key:
        present = {member.name for member in node.members if member is not place.member}
        if isinstance(spec, Counts):
            return list(_options(context, present, place, layout))
        if isinstance(spec, RecordOf | Variants):
            return list(_keys(context, spec, present, place, layout))
        return []
    if isinstance(spec, ListOf):
        if isinstance(spec.item, RecordOf | Variants):
            return list(_records(context, spec.item, place, layout))
        return list(_values(context, spec.item, place.path, layout))
    keys = spec.keys if isinstance(spec, RecordOf | Variants) else {}
    key = keys.get(str(place.path[-1])) if place.path else None
    if key is None or not isinstance(node, Object):
        return []
    if context.army and context.lookup and kind_at(place.path) == "unit" and len(node.members) == 1:
        # The selection has nothing else yet, so it is given its models and compulsory options.
        spread = margin_at(context.text, node.members[0].start) is not None
        layout = layout._replace(spread=spread)
        return _units(context, context.lookup, place.path, "members", layout)
    return list(_values(context, key.spec, place.path, layout))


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
    if context.reading.kind is None:
        yield file("army rules", SKELETONS[RulesFile], "Rules that a catalogue can't hold")


def _member(layout: Layout, place: Insertion, name: str, value: object) -> tuple[str, str | None]:
    if place.colon_follows:
        return f'"{name}"', None
    head = f'"{name}"{layout.style.colon}'
    return head + layout.write(value), head + layout.snippet(value)


def _keys(
    context: Context, spec: RecordOf | Variants, present: set[str], place: Insertion, layout: Layout
) -> Iterator[Candidate]:
    if "type" in spec.keys and not present.isdisjoint(("unit", "category")):
        present |= {"unit", "category"}
    for key in sorted(spec.keys.values(), key=lambda key: not key.required):
        if key.name not in present:
            value = first_value(key, _least_value(context, place.path, key.name))
            if isinstance(value, list):
                value = _fitted_skeleton(context, value, place.path)
            text, snippet = _member(layout, place, key.name, value)
            yield Candidate(key.name, "key", text, "required" * key.required, "", snippet, key)


def _least_value(context: Context, path: Path, key: str) -> int:
    """A maximum starts at its minimum, and a selection's models at the unit's fewest."""
    least = context.model_at((*path, key.replace("max", "min"))) if "max" in key else None
    if key == "models" and (unit := _selected_unit(context, path)):
        least = unit.min_models
    return least if isinstance(least, int) else 0


def _selected_unit(context: Context, path: Path) -> Unit | None:
    selection, lookup = context.model_at(path), context.lookup
    return lookup.units.get(selection.unit) if lookup and isinstance(selection, Selection) else None


def _options(
    context: Context, present: set[str], place: Insertion, layout: Layout
) -> Iterator[Candidate]:
    unit = _selected_unit(context, place.path[:-1])
    for group in unit.option_groups if unit else ():
        for option in group.options:
            if unit and option.code and option.code not in present:
                text, snippet = _member(layout, place, option.code, Blank(1))
                detail = f"{group.name}: {option.name} · {price(option)}"
                about = Symbol("option", option.code, unit.code)
                yield Candidate(option.code, "option", text, detail, option.name, snippet, about)


def _records(
    context: Context, spec: RecordOf | Variants, place: Insertion, layout: Layout
) -> Iterator[Candidate]:
    """Offer whole new items for an array."""
    lookup, cls = context.lookup, spec.cls if isinstance(spec, RecordOf) else None
    if lookup and cls is Selection:
        yield from _units(context, lookup, place.path, "object", layout)
    elif lookup and cls is Detachment:
        for candidate in _types(lookup):
            data = new_detachment(candidate.label)
            candidate.text, candidate.snippet = layout.write(data), layout.snippet(data)
            yield candidate
    else:
        for label, description, skeleton in _skeletons(spec, lookup):
            value = _fitted_skeleton(context, skeleton, place.path)
            text, snippet = layout.write(value), layout.snippet(value)
            yield Candidate(label, "skeleton", text, "a new one", "", snippet, description)
        if lookup and (cls is Group or cls is Option):
            yield from _copies(context, lookup, cls, place, layout)


def _skeletons(
    spec: RecordOf | Variants, lookup: Lookup | None
) -> Iterator[tuple[str, str, object]]:
    if isinstance(spec, RecordOf) and spec.cls is ArmyRule:
        yield from ((label, spec.description, rule) for label, rule in COMMON_RULES.items())
        return
    for record in spec.records.values() if isinstance(spec, Variants) else [spec]:
        yield record.tag or record.noun, record.description, SKELETONS[record.cls]
        if record.cls is Count:
            code = next(iter(lookup.units.codes if lookup else ()), "unit")
            for_unit = {"type": "count", "unit": Blank(code), "max": Blank(1)}
            yield "count for one unit", "How often a list may take one unit.", for_unit


def _copies(
    context: Context, lookup: Lookup, cls: type[Group | Option], place: Insertion, layout: Layout
) -> Iterator[Candidate]:
    unit, word = context.model_at(place.path[:2]), context.text[place.start : place.end]
    found = _reusable(cls, lookup, unit, word.strip('{}" ')) if isinstance(unit, Unit) else []
    for entry, copies in found[:MOST_REUSED]:
        data, group = to_dict(entry), entry if isinstance(entry, Group) else None
        size = price(entry) if isinstance(entry, Option) else plural(len(entry.options), "option")
        detail = f"{entry.name} · {size} · as on {plural(copies, 'unit')}"
        yield Candidate(entry.code, "copy", layout.write(data), detail, entry.name, None, group)


def _values(context: Context, spec: Spec, path: Path, layout: Layout) -> Iterator[Candidate]:
    lookup, kind = context.lookup, kind_at(path)
    if isinstance(spec, Choice):
        yield from (Candidate(value, "value", f'"{value}"') for value in spec.values)
    elif isinstance(spec, Boolean):
        yield from (Candidate(value, "value", value) for value in ("true", "false"))
    elif path == ("catalogue",):
        for catalogue in context.linker.read_catalogues():
            code, detail = catalogue.code, f"{catalogue.name} · {catalogue.version}"
            yield Candidate(code, "catalogue", f'"{code}"', detail, catalogue.name)
    elif kind and (rule := context.rule_at(path)):
        yield from _codes_for_rule(context, rule, kind, path)
    elif lookup is None:
        return
    elif path == ("catalogue_version",) and (version := lookup.catalogue.version):
        yield Candidate(version, "value", f'"{version}"', "the catalogue's version")
    elif kind == "category":
        yield from _categories(context, lookup, path)
    elif kind == "unit" and path[0] != "units":
        yield from _units(context, lookup, path, "code", layout)
    elif kind == "detachment type" and context.army:
        yield from _types(lookup)


def _codes_for_rule(
    context: Context, rule: ArmyRule, kind: SymbolKind, path: Path
) -> Iterator[Candidate]:
    beside = {code for at, _, code in rule.mentions() if at[:-1] == path[2:-1] and at != path[2:]}
    key = RULE_KEYS[kind]
    only_for, found = rule.catalogues_for(key), dict[str, str]()
    for source in context.rules_catalogues(only_for):
        found |= source.names[key]
    for code, name in found.items():
        if code and code not in beside:
            about = Symbol(kind, code, "", only_for)
            yield Candidate(code, kind, f'"{code}"', name, name, None, about)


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
    typed = str(context.model_at(path) or "")
    (held if path[0] == "units" else named)[typed] -= 1
    siblings = found if isinstance(found := context.model_at(path[:3]), tuple) else ()
    beside = {getattr(sibling, "category", sibling) for sibling in siblings} - {typed}
    codes = sorted((held + named).keys() - beside - {""}, key=lambda code: (-held[code], code))
    # Or Tab would turn a new "cavalry" into the "heavy-cavalry" that it loosely matches.
    if CODE.matches(typed) and not any(code.startswith(typed) for code in codes):
        yield Candidate(typed, "category", f'"{typed}"', "a new category")
    for code in codes:
        detail = plural(held[code], "unit")
        yield Candidate(code, "category", f'"{code}"', detail, "", None, Symbol("category", code))


Form = Literal["code", "members", "object"]


def _units(
    context: Context, lookup: Lookup, path: Path, form: Form, layout: Layout
) -> list[Candidate]:
    """Offer the catalogue's units, starting with those that the detachment allows."""
    units = [unit for unit in lookup.catalogue.units if unit.code]
    kind = lookup.types.get(str(context.model_at((*path[:2], "type")))) if context.army else None
    if kind is not None:
        slots, bans = slots_by_category(kind).keys(), Bans([rule for _, rule in lookup.constraints])
        units.sort(key=lambda unit: slots.isdisjoint(unit.categories) or bans.on(unit) is not None)
    return [_unit(unit, form, layout) for unit in units]


@lru_cache(maxsize=8192)
def _unit(unit: Unit, form: Form, layout: Layout) -> Candidate:
    text, style = f'"{unit.code}"', layout.style
    if form == "object":
        text = layout.write(starting_selection(unit))
    elif form == "members":
        comma = "," + style.newline if layout.spread else style.comma
        _, *others = starting_selection(unit).items()
        text += "".join(f'{comma}"{key}"{style.colon}{style.write(value)}' for key, value in others)
    points = plural(unit.points, "pt") if unit.points >= 0 else ""
    facts = shown_name(unit), points, ", ".join(unit.categories)
    detail = " · ".join(filter(None, facts))
    return Candidate(unit.code, "unit", text, detail, unit.name, None, Symbol("unit", unit.code))


def _fitted_skeleton(context: Context, skeleton: object, path: Path) -> object:
    """Give the skeleton a category that the catalogue has, and codes that are still free."""
    lookup = context.lookup
    if lookup is None or context.army:
        return skeleton
    kinds = lookup.catalogue.detachment_types
    slotted = [slot.category for kind in kinds for slot in kind.slots]
    held = dict.fromkeys(chain.from_iterable(map(attrgetter("categories"), lookup.catalogue.units)))
    categories = [*(category for category in slotted if category in held), *held]
    taken = {*lookup.units.codes, *lookup.types.codes}
    slots, unit = context.model_at(path[:3]), context.model_at(path[:2])
    if path[2:3] == ("slots",) and isinstance(slots, tuple):
        filled = {slot.category for slot in slots}
        categories = [code for code in [*categories, "new-category"] if code not in filled]
    if isinstance(unit, Unit):
        for group in unit.option_groups:
            taken.update([group.code], (option.code for option in group.options))
    return fitted(skeleton, next(filter(None, categories), None), taken)


def _reusable(
    kind: type[Group | Option], lookup: Lookup, target: Unit, word: str
) -> list[tuple[Group | Option, int]]:
    """Count the copies of each group or option that holds the word, the commonest first.

    Any that would give the target unit an option code twice is left out.
    """
    doubts, word = lookup.doubts("units"), word.casefold()
    units = (unit for index, unit in enumerate(lookup.catalogue.units) if index not in doubts)
    groups = [group for unit in units for group in unit.option_groups]
    entries: Iterable[Group | Option] = groups
    if kind is Option:
        entries = (option for group in groups for option in group.options)
    if word:
        entries = (item for item in entries if word in item.code or word in item.name.casefold())
    taken = {option.code for group in target.option_groups for option in group.options}
    return [
        (entry, copies)
        for entry, copies in Counter(entries).most_common()
        if taken.isdisjoint(
            [option.code for option in entry.options] if isinstance(entry, Group) else [entry.code]
        )
    ]
