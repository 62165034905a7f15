"""What hovers and completions say about the things in a catalogue."""

from collections.abc import Iterable

from muster.model.catalogue import DetachmentType, Group, Option, Selector, Unit
from muster.model.fields import NAME, Spelling
from muster.model.schema import Key, ListOf, RecordOf, Spec, Variants
from muster.rules.costing import cheapest_selection, dearest_selection, itemised_price
from muster.rules.lookup import Lookup, filled_slot, slots_by_category
from muster.rules.phrases import constraint_sentence, noun_of, price, span
from muster.rules.values import expectation
from muster.syntax.style import Style
from muster.wording import Bullets, Heading, Page, Table, plural

_LONGEST_LISTING = 25


def title(entry: Unit | Group | Option | DetachmentType) -> str:
    return f"{entry.name} ({entry.code})" if entry.name else entry.code


def key_card(key: Key) -> Page:
    return [Heading(key.name), key.description, _what_to_write(key.spec), _if_left_out(key)]


def _what_to_write(spec: Spec) -> str:
    if isinstance(spec, ListOf):
        item = spec.item
        noun = noun_of(item) if isinstance(item, RecordOf | Variants) else "code"
        least = "at least one and " if spec.fewest else ""
        return f"Write the {noun}s between [ and ], with commas: {least}no more than {spec.most:,}."
    if spec is NAME:
        return f"Write up to {NAME.longest} characters in quotes, with no space at either end."
    if isinstance(spec, Spelling):
        return (
            f"Write it in quotes, using only {spec.allowed}. "
            f"Start with a letter or a digit, and keep to {spec.longest} characters."
        )
    return f"Write {expectation(spec)}."


def _if_left_out(key: Key) -> str:
    if key.required:
        return "This can't be left out."
    if key.default_in_words:
        return f"If you leave it out: {key.default_in_words}."
    if key.default in (None, (), {}):
        return "You can leave it out."
    return f"If you leave it out, it is {Style().write(key.default)}."


def unit_card(unit: Unit, lookup: Lookup) -> Page:
    if lookup.units.trusted(unit.code) is None:
        return [Heading(title(unit)), "The catalogue has an error in this unit."]
    ends = cheapest_selection(unit), dearest_selection(unit)
    least, most = (itemised_price(one, unit, lookup).total for one in ends)
    models = _from_to(unit.min_models, unit.max_models, "model")
    if unit.max_models > unit.min_models:
        models += f" ({plural(unit.points_per_model, 'pt')} for each over {unit.min_models})"
    facts = _from_to(least, most, "point"), models, ", ".join(unit.categories) or "no category"
    page: Page = [Heading(title(unit)), " · ".join(facts)]
    for group in unit.option_groups:
        page += group_card(group)
    rows = (
        [title(kind), filled_slot(unit.categories, slots_by_category(kind)) or "not allowed"]
        for kind in lookup.catalogue.detachment_types
        if kind.code
    )
    return [*page, Table(["Detachment", "Slot it fills"], list(rows)), *_rules(lookup, unit)]


def _from_to(least: int, most: int, noun: str) -> str:
    return plural(most, noun) if least == most else f"{least} to {plural(most, noun)}"


def group_card(group: Group) -> Page:
    header = [f"{group.name}: take {span(group.min, group.max, 'option')}", "Price", "Limit"]
    return [Table(header, _cut([title(one), price(one), one.max] for one in group.options))]


def option_card(unit: Unit, code: str, lookup: Lookup) -> Page:
    position, option = lookup.options(unit)[code]
    group = unit.option_groups[position]
    if lookup.units.trusted(unit.code) is None:
        return [Heading(title(option))]
    times = "once" if option.max == 1 else f"up to {option.max} times"
    return [
        Heading(title(option)),
        f"{price(option).capitalize()}. It can be taken {times}.",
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
        page.append(f"An army takes at most {kind.max} of these.")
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
