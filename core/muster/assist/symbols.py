"""The things that codes name, and everywhere that each is named."""

from typing import Any, Literal, NamedTuple, cast

from muster.assist.context import Context
from muster.model.army import Selection
from muster.model.army_rules import RulesFile
from muster.model.catalogue import DetachmentType, Group, Option, Unit
from muster.model.steps import is_step, plain_name
from muster.project.army_rules import catalogues_of_rules, rules_files
from muster.project.source import Source
from muster.rules.army_rules.faults import NOUNS
from muster.rules.phrases import from_to
from muster.syntax.cursor import Cursor
from muster.syntax.lexer import Token
from muster.syntax.tree import Path

SymbolKind = Literal["catalogue", "unit", "option", "category", "detachment type", "group"]

KINDS = cast(dict[str, SymbolKind], NOUNS)
RULE_KEYS = {kind: key for key, kind in KINDS.items()}

DEFINITIONS: dict[str, SymbolKind] = {
    "code": "catalogue",
    "detachment_types/*/code": "detachment type",
    "units/*/code": "unit",
    "units/*/categories/*": "category",
    "units/*/option_groups/*/code": "group",
    "units/*/option_groups/*/options/*/code": "option",
}
_KIND_AT: dict[str, SymbolKind] = DEFINITIONS | {
    "detachment_types/*/slots/*/category": "category",
    "constraints/*/unit": "unit",
    "constraints/*/category": "category",
    "catalogue": "catalogue",
    "detachments/*/type": "detachment type",
    "detachments/*/units/*/unit": "unit",
    "detachments/*/units/*/options/*": "option",
}
"""Every place in a catalogue or a list that holds a code."""


class Symbol(NamedTuple):
    kind: SymbolKind
    code: str
    unit: str = ""
    """The code of the unit that an option belongs to. An army rule means every unit's."""
    catalogues: tuple[str, ...] = ()
    """The catalogues of the army rule that it stands in, if that isn't for all."""


class Occurrence(NamedTuple):
    source: Source
    path: Path
    defines: bool = False

    @property
    def is_key(self) -> bool:
        """A list names its options by keys; every other code is a value."""
        return self.path[0] == "detachments" and self.path[-2] == "options"

    @property
    def span(self) -> tuple[int, int]:
        return self.source.reading.locator.place(self.path, "key" if self.is_key else "value")[:2]


def shown_name(entry: Unit | Group | Option | DetachmentType) -> str:
    """Return the entry's name, with a step's size in words: "Wardens, 6 to 10 models"."""
    if isinstance(entry, Unit) and is_step(entry) and entry.min_models > 0:
        return f"{plain_name(entry)}, {from_to(entry.min_models, entry.max_models, 'model')}"
    return entry.name


def title(entry: Unit | Group | Option | DetachmentType) -> str:
    return f"{shown_name(entry)} ({entry.code})" if entry.name else entry.code


def kind_at(path: Path) -> SymbolKind | None:
    """Return what the value at a path names or, for a list's option, what its key does."""
    match path:
        case ("army_rules", *_, str(key), int()):
            return KINDS.get(key)
    kind = _KIND_AT.get("/".join("*" if at % 2 else str(step) for at, step in enumerate(path)))
    return None if kind == "group" else kind  # Only army rules name groups across units.


def symbol_at(context: Context, cursor: Cursor | None) -> tuple[Symbol, Token] | None:
    if cursor is None or cursor.token is None or not isinstance(cursor.token.value, str):
        return None
    path, code = cursor.full_path, cursor.token.value
    kind = kind_at(path)
    if not code or kind is None or cursor.on_key != (kind == "option" and path[0] == "detachments"):
        return None
    if rule := context.rule_at(path):
        return Symbol(kind, code, "", rule.catalogues_for(RULE_KEYS[kind])), cursor.token
    if kind != "option":
        return Symbol(kind, code), cursor.token
    unit = context.model_at((*path[:4], "unit") if cursor.on_key else (*path[:2], "code"))
    return (Symbol(kind, code, str(unit)), cursor.token) if unit else None


def values_at(model: object, place: str, unit: str = "") -> list[tuple[Path, Any]]:
    """Return all that is at a place such as `units/*/code`; given a unit's code, only its own."""
    found: list[tuple[Path, Any]] = [((), model)]
    for step in place.split("/"):
        if step != "*":
            found = [((*path, step), getattr(value, step, ())) for path, value in found]
            continue
        found = [
            ((*path, item if isinstance(items, dict) else index), item)
            for path, items in found
            for index, item in enumerate(items)
            if not unit or path[-1] != "units" or unit == _unit_code(item)
        ]
    return found


def _unit_code(item: Unit | Selection) -> str:
    return item.code if isinstance(item, Unit) else item.unit


def occurrences_in(source: Source, symbol: Symbol) -> list[Occurrence]:
    model = source.reading.model
    if isinstance(model, RulesFile):
        paths = model.uses(RULE_KEYS[symbol.kind], symbol.code, symbol.catalogues)
        return [Occurrence(source, path) for path in paths]
    return [
        Occurrence(source, path, place in DEFINITIONS)
        for place, kind in _KIND_AT.items()
        if kind == symbol.kind
        for path, code in values_at(model, place, symbol.unit)
        if code == symbol.code
    ]


def catalogues_with(context: Context, symbol: Symbol) -> list[Source]:
    """Return the catalogues that give the symbol its meaning. An army rule may have many."""
    if context.reading.kind != "rules":
        return [context.catalogue] if context.catalogue else []
    key, found = RULE_KEYS[symbol.kind], context.rules_catalogues(symbol.catalogues)
    return [source for source in found if symbol.code in source.names[key]]


def occurrences(context: Context, symbol: Symbol) -> list[Occurrence]:
    """Find the symbol in the catalogue and in all of its lists and army rules, open or not."""
    found: list[Occurrence] = []
    for catalogue in catalogues_with(context, symbol):
        sources = [catalogue, *context.linker.lists_of(catalogue), *rules_of(context, catalogue)]
        its_own = symbol._replace(catalogues=(catalogue.identity.code,))
        found += (use for source in sources for use in occurrences_in(source, its_own))
    return list(dict.fromkeys(found + occurrences_in(context.source, symbol)))


def rules_of(context: Context, catalogue: Source) -> list[Source]:
    """Return the rules files that may name what is in the catalogue."""
    return [
        rules
        for home in context.linker.homes(catalogue, context.source)
        for rules, _ in rules_files(home.project)
        if catalogue in catalogues_of_rules(home, rules)
    ]


def definitions(context: Context, symbol: Symbol) -> list[Occurrence]:
    found = (occurrences_in(source, symbol) for source in catalogues_with(context, symbol))
    return [use for uses in found for use in uses if use.defines]
