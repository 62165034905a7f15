"""What hovers and completions say about the things in a catalogue."""

from collections.abc import Iterable

from muster.model.catalogue import DetachmentType, Group, Option, Selector, Unit
from muster.model.schema import Key, ListOf
from muster.model.values import NAME, Spelling
from muster.rules.lookup import Lookup, filled_slot, slots_by_category
from muster.rules.phrases import constraint_sentence, price, span
from muster.rules.pricing import cheapest_selection, dearest_selection, itemised_price
from muster.rules.values import expectation
from muster.syntax.style import Style
from muster.wording.markup import Bullets, Heading, Page, Table
from muster.wording.words import plural

_LONGEST_LISTING = 25


def title(entry: Unit | Group | Option | DetachmentType) -> str:
    return f"{entry.name} ({entry.code})" if entry.name else entry.code


def key_card(key: Key) -> Page:
    spec = key.spec
    takes = expectation(spec)
    if isinstance(spec, ListOf):
        takes = f"an array of {spec.fewest} to {spec.most:,} items"
    elif isinstance(spec, Spelling):
        takes = f"1 to {spec.longest} {spec.allowed}"
        takes += ", with no space at either end" if spec is NAME else ", from a letter or digit on"
    default = "none" if key.default is None else Style().write(key.default)
    need = "Required." if key.required else f"Default: {key.default_in_words or default}."
    return [Heading(key.name), key.description, f"Takes {takes}. {need}"]


def unit_card(unit: Unit, lookup: Lookup) -> Page:
    if lookup.units.trusted(unit.code) is None:
        return [Heading(title(unit)), "Its entry in the catalogue has an error."]
    ends = cheapest_selection(unit), dearest_selection(unit)
    least, most = (itemised_price(one, unit, lookup).total for one in ends)
    facts = [span(least, most, "point").removeprefix("exactly ")]
    facts[0] = facts[0].replace("at most", "0 to")
    facts.append(span(unit.min_models, unit.max_models, "model").removeprefix("exactly "))
    if unit.max_models > unit.min_models:
        facts[-1] += f" (+{unit.points_per_model} for each beyond {unit.min_models})"
    facts.append(", ".join(unit.categories) or "no category")
    page: Page = [Heading(title(unit)), " · ".join(facts)]
    for group in unit.option_groups:
        header = [f"{group.name}: {span(group.min, group.max, 'option')}", "Price", "At most"]
        page.append(Table(header, _cut([title(one), price(one), one.max] for one in group.options)))
    rows = (
        [title(kind), filled_slot(unit.categories, slots_by_category(kind)) or "not allowed"]
        for kind in lookup.catalogue.detachment_types
        if kind.code
    )
    return [*page, Table(["Detachment", "Slot"], list(rows)), *_rules(lookup, unit)]


def option_card(unit: Unit, code: str, lookup: Lookup) -> Page:
    position, option = lookup.options(unit)[code]
    group = unit.option_groups[position]
    if lookup.units.trusted(unit.code) is None:
        return [Heading(title(option))]
    return [
        Heading(title(option)),
        f"{price(option).capitalize()}, at most {plural(option.max, 'time')}.",
        f"{title(unit)} takes {span(group.min, group.max, 'option')} from {title(group)}.",
    ]


def category_card(category: str, lookup: Lookup) -> Page:
    units = [title(unit) for unit in lookup.catalogue.units if category in unit.categories]
    more = len(units) - _LONGEST_LISTING
    shown = ", ".join(units[:_LONGEST_LISTING]) + (f" and {more} more" if more > 0 else "")
    page: Page = [Heading(f"Category {category}")]
    page.append(f"{plural(len(units), 'unit')}: {shown}" if units else "No unit has it.")
    uses = [
        f"{title(kind)} has a slot for {span(slot.min, slot.max, 'unit')}."
        for kind in lookup.catalogue.detachment_types
        for slot in kind.slots
        if slot.category == category and lookup.types.trusted(kind.code)
    ]
    selector = Selector.category(category)
    uses += [constraint_sentence(one) for _, one in lookup.constraints if one.selector == selector]
    return [*page, Bullets(uses) if uses else "No slot or constraint uses it."]


def detachment_type_card(kind: DetachmentType, lookup: Lookup) -> Page:
    page: Page = [Heading(title(kind))]
    if lookup.types.trusted(kind.code) is None:
        return page
    if kind.max is not None:
        page.append(f"At most {kind.max} in an army.")
    rows = [[slot.category, span(slot.min, slot.max, "unit")] for slot in kind.slots]
    return [*page, Table(["Slot", "Takes"], rows)]


def catalogue_card(lookup: Lookup) -> Page:
    catalogue = lookup.catalogue
    counts = plural(len(catalogue.units), "unit"), plural(len(catalogue.constraints), "constraint")
    page: Page = [Heading(f"{catalogue.name} ({catalogue.code})")]
    page.append(f"Version {catalogue.version} · {' · '.join(counts)}")
    if lookup.detachment_range is not None:
        page.append(f"An army takes {span(*lookup.detachment_range, 'detachment')}.")
    return page


def _rules(lookup: Lookup, unit: Unit) -> Page:
    rules = [
        constraint_sentence(one) for _, one in lookup.constraints if one.selector.selects(unit)
    ]
    return [Bullets(rules)] if rules else []


def _cut(rows: Iterable[list[object]]) -> list[list[object]]:
    kept = list(rows)
    more = len(kept) - _LONGEST_LISTING
    return kept[:_LONGEST_LISTING] + ([[f"and {more} more", "", ""]] if more > 0 else [])
