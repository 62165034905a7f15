"""What to say about the token under the pointer, as cards that completion shows too."""

from typing import NamedTuple

from msgspec.structs import replace

from muster.assist.context import Context
from muster.assist.costs import budget_card, selection_card
from muster.assist.symbols import Symbol, catalogues_with, symbol_at, title
from muster.model.army import Selection
from muster.model.catalogue import DetachmentType, Group, Selector, Unit
from muster.model.fields import NAME, Spelling
from muster.model.schema import Key, ListOf, RecordOf, Spec, Variants
from muster.model.steps import plain_name
from muster.rules.army_rules.faults import is_sound
from muster.rules.army_rules.words import sentence
from muster.rules.costing import cheapest_selection, dearest_selection, selection_points
from muster.rules.lookup import Lookup, distinct_groups, filled_slot, slots_by_category
from muster.rules.phrases import constraint_sentence, from_to, noun_of, price, span
from muster.rules.values import expectation
from muster.syntax.cursor import Cursor
from muster.syntax.style import Style
from muster.wording import Bullets, Heading, Page, Table, listing, plural

_LONGEST_LISTING = 25


class Hover(NamedTuple):
    page: Page
    start: int
    end: int


def hover(context: Context, offset: int) -> Hover | None:
    cursor = context.cursor(offset, enter_at_bracket=True)
    if cursor is None:
        return None
    if cursor.token is not None:
        start, end = cursor.token.start, cursor.token.end
        page = _about_token(context, cursor)
    elif offset == cursor.containers[-1].start:
        start, end, page = offset, offset + 1, _about_record(context, cursor)
    else:
        return None
    return Hover(page, start, end) if page else None


def symbol_card(context: Context, symbol: Symbol) -> Page:
    catalogues = catalogues_with(context, symbol)
    if not catalogues:
        return []
    others = [source.identity.code for source in catalogues[1:]]
    also = [f"Also in {listing(others, most=_LONGEST_LISTING)}."] if others else []
    return [*_card(symbol, catalogues[0].reading.lookup), *also]


def _card(symbol: Symbol, lookup: Lookup) -> Page:
    if symbol.kind == "catalogue":
        return _catalogue_card(lookup)
    if symbol.kind == "category":
        return _category_card(symbol.code, lookup)
    if symbol.kind == "detachment type":
        kind = lookup.types.get(symbol.code)
        return _detachment_type_card(kind, lookup) if kind else []
    if symbol.kind == "group":
        groups = distinct_groups(lookup.catalogue.units)
        return next(group_card(group) for group in groups if group.code == symbol.code)
    unit = lookup.units.get(symbol.unit or symbol.code)
    if symbol.kind == "option" and not symbol.unit:
        unit = next((u for u in lookup.catalogue.units if symbol.code in lookup.options(u)), None)
    if unit is None:
        return []
    if symbol.kind == "unit":
        return _unit_card(unit, lookup)
    return _option_card(unit, symbol.code, lookup) if symbol.code in lookup.options(unit) else []


def _about_token(context: Context, cursor: Cursor) -> Page:
    found, spec = symbol_at(context, cursor), context.spec(cursor)
    card = symbol_card(context, found[0]) if found else []
    if cursor.on_key and cursor.member and isinstance(spec, RecordOf | Variants):
        key = spec.keys.get(cursor.member.name)
        card = key_card(key) if key else []
    if cursor.full_path == ("points_limit",):
        return budget_card(context) + card
    record = _about_record(context, cursor)
    return card + record if cursor.on_key else record + card


def _about_record(context: Context, cursor: Cursor) -> Page:
    """Return a selection's cost, line by line, or a constraint as a sentence."""
    if (rule := context.rule_at(cursor.path)) and is_sound(rule):
        names = [source.names for source in context.rules_catalogues(rule.catalogues_for())]
        # A name stands for what is counted, which is what an author wants to see.
        return [Heading(f"{sentence(replace(rule, name=None), names)}.")]
    lookup = context.lookup
    if lookup is None:
        return []
    if context.army is None:
        here = (one for index, one in lookup.constraints if cursor.path == ("constraints", index))
        return [Heading(constraint_sentence(constraint)) for constraint in here]
    selection = context.model_at(cursor.path[:4])
    if not isinstance(selection, Selection):
        return []
    unit = lookup.units.trusted(selection.unit)
    return selection_card(selection, unit, lookup) if unit else []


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


def _unit_card(unit: Unit, lookup: Lookup) -> Page:
    if lookup.units.trusted(unit.code) is None:
        return [Heading(title(unit)), "The catalogue has an error in this unit."]
    ends = cheapest_selection(unit), dearest_selection(unit)
    least, most = (selection_points(selection, unit, lookup) or 0 for selection in ends)
    models = from_to(unit.min_models, unit.max_models, "model")
    if unit.max_models > unit.min_models and unit.points_per_model:
        models += f" ({plural(unit.points_per_model, 'pt')} for each over {unit.min_models})"
    facts = from_to(least, most, "point"), models, ", ".join(unit.categories) or "no category"
    page: Page = [Heading(f"{plain_name(unit)} ({unit.code})"), " · ".join(facts)]
    page += _step_prices(unit, lookup)
    for group in unit.option_groups:
        page += group_card(group)
    rows = (
        [title(kind), filled_slot(unit.categories, slots_by_category(kind)) or "not allowed"]
        for kind in lookup.catalogue.detachment_types
        if kind.code
    )
    page.append(Table(["Detachment", "Slot it fills"], list(rows)))
    rules = [rule for _, rule in lookup.constraints if rule.selector.selects(unit)]
    return [*page, Bullets(list(map(constraint_sentence, rules)))] if rules else page


def _step_prices(unit: Unit, lookup: Lookup) -> Page:
    rows: list[list[object]] = [
        [from_to(step.min_models, step.max_models, "model"), step.code, plural(step.points, "pt")]
        for step in lookup.steps(unit)
        if lookup.units.trusted(step.code)
    ]
    return [Table(["Size", "Code", "Price"], rows)] if len(rows) > 1 else []


def group_card(group: Group) -> Page:
    header = [f"{group.name}: take {span(group.min, group.max, 'option')}", "Price", "Limit"]
    rows = [[title(option), price(option), str(option.max)] for option in group.options]
    if (more := len(rows) - _LONGEST_LISTING) > 0:
        rows[_LONGEST_LISTING:] = [[f"and {more} more", "", ""]]
    return [Table(header, rows)]


def _option_card(unit: Unit, code: str, lookup: Lookup) -> Page:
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


def _category_card(category: str, lookup: Lookup) -> Page:
    units = [title(unit) for unit in lookup.catalogue.units if category in unit.categories]
    holders = units and f"{plural(len(units), 'unit')}: {listing(units, most=_LONGEST_LISTING)}"
    page: Page = [Heading(f"Category {category}"), holders or "No unit has it."]
    uses = [
        f"{title(kind)} has a slot for {span(slot.min, slot.max, 'unit')}."
        for kind in lookup.catalogue.detachment_types
        for slot in kind.slots
        if slot.category == category and lookup.types.trusted(kind.code)
    ]
    selector = Selector.category(category)
    uses += [
        constraint_sentence(rule) for _, rule in lookup.constraints if rule.selector == selector
    ]
    return [*page, Bullets(uses) if uses else "No slot or constraint uses it."]


def _detachment_type_card(kind: DetachmentType, lookup: Lookup) -> Page:
    page: Page = [Heading(title(kind))]
    if lookup.types.trusted(kind.code) is None:
        return page
    if kind.max is not None:
        page.append(f"An army takes at most {kind.max} of these.")
    rows = [[slot.category, span(slot.min, slot.max, "unit")] for slot in kind.slots]
    return [*page, Table(["Slot", "Takes"], rows)]


def _catalogue_card(lookup: Lookup) -> Page:
    catalogue = lookup.catalogue
    counts = plural(len(catalogue.units), "unit"), plural(len(catalogue.constraints), "constraint")
    page: Page = [Heading(f"{catalogue.name} ({catalogue.code})")]
    page.append(f"Version {catalogue.version} · {' · '.join(counts)}")
    if lookup.detachment_range is not None:
        page.append(f"An army takes {span(*lookup.detachment_range, 'detachment')}.")
    return page
