"""What to say about the token under the pointer."""

from typing import NamedTuple

from muster.assist import cards
from muster.assist.context import Context
from muster.assist.costs import budget_card, selection_card
from muster.assist.symbols import Symbol, symbol_at
from muster.model.army import Selection
from muster.model.schema import RecordOf, Variants
from muster.rules.lookup import Lookup
from muster.rules.phrases import constraint_sentence
from muster.syntax.cursor import Cursor
from muster.wording import Heading, Page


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


def symbol_card(symbol: Symbol, lookup: Lookup) -> Page:
    if symbol.kind == "catalogue":
        return cards.catalogue_card(lookup)
    if symbol.kind == "category":
        return cards.category_card(symbol.code, lookup)
    if symbol.kind == "detachment type":
        kind = lookup.types.get(symbol.code)
        return cards.detachment_type_card(kind, lookup) if kind else []
    unit = lookup.units.get(symbol.unit or symbol.code)
    if unit is None:
        return []
    if symbol.kind == "unit":
        return cards.unit_card(unit, lookup)
    return (
        cards.option_card(unit, symbol.code, lookup) if symbol.code in lookup.options(unit) else []
    )


def _about_token(context: Context, cursor: Cursor) -> Page:
    found, lookup, spec = symbol_at(context, cursor), context.lookup, context.spec(cursor)
    card = symbol_card(found[0], lookup) if found and lookup else []
    if cursor.on_key and cursor.member and isinstance(spec, RecordOf | Variants):
        key = spec.keys.get(cursor.member.name)
        card = cards.key_card(key) if key else []
    if cursor.full_path == ("points_limit",):
        return budget_card(context) + card
    record = _about_record(context, cursor)
    return card + record if cursor.on_key else record + card


def _about_record(context: Context, cursor: Cursor) -> Page:
    """The selection's sum, or the constraint as a sentence."""
    lookup = context.lookup
    if lookup is None:
        return []
    if context.army is None:
        here = (rule for index, rule in lookup.constraints if cursor.path == ("constraints", index))
        return [Heading(constraint_sentence(rule)) for rule in here]
    selection = context.model_at(cursor.path[:4])
    if not isinstance(selection, Selection):
        return []
    unit = lookup.units.trusted(selection.unit)
    return selection_card(selection, unit, lookup) if unit else []
