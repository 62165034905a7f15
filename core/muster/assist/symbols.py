"""The things that codes name, and everywhere that each is named."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

from muster.assist.context import Context
from muster.model.army import ArmyList
from muster.model.army_rules import RulesFile
from muster.model.catalogue import Catalogue, DetachmentType, Group, Option, Unit
from muster.model.steps import is_step, plain_name
from muster.project.army_rules import catalogues_of_rules, rules_files
from muster.project.source import Source
from muster.rules.army_rules.faults import NOUNS
from muster.syntax.cursor import Cursor
from muster.syntax.lexer import Token
from muster.syntax.tree import Path
from muster.wording import plural

SymbolKind = Literal["catalogue", "unit", "option", "category", "detachment type", "group"]

KINDS = cast(dict[str, SymbolKind], NOUNS)
RULE_KEYS = {kind: key for key, kind in KINDS.items()}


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


def from_to(least: int, most: int, noun: str) -> str:
    return plural(most, noun) if least == most else f"{least} to {plural(most, noun)}"


def kind_at(path: Path) -> SymbolKind | None:
    """Return what the value at a path names or, for a list's option, what its key does."""
    match path:
        case ("code",) | ("catalogue",):
            return "catalogue"
        case ("units", _, "code") | ("constraints", _, "unit"):
            return "unit"
        case ("detachments", _, "units", _, "unit"):
            return "unit"
        case ("units", _, "categories", _) | ("constraints", _, "category"):
            return "category"
        case ("detachment_types", _, "slots", _, "category"):
            return "category"
        case ("detachment_types", _, "code") | ("detachments", _, "type"):
            return "detachment type"
        case ("units", _, "option_groups", _, "options", _, "code"):
            return "option"
        case ("detachments", _, "units", _, "options", _):
            return "option"
        case ("army_rules", *_, str(key), int()):
            return KINDS.get(key)
    return None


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


def occurrences_in(source: Source, symbol: Symbol) -> list[Occurrence]:
    model = source.reading.model
    if isinstance(model, Catalogue):
        return [Occurrence(source, *found) for found in _in_catalogue(model, symbol)]
    if isinstance(model, ArmyList):
        return [Occurrence(source, path) for path in _in_list(model, symbol)]
    if isinstance(model, RulesFile):
        paths = model.uses(RULE_KEYS[symbol.kind], symbol.code, symbol.catalogues)
        return [Occurrence(source, path) for path in paths]
    return []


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


def _in_catalogue(catalogue: Catalogue, symbol: Symbol) -> Iterator[tuple[Path, bool]]:
    kind, code, owner, _ = symbol
    if kind == "catalogue" and catalogue.code == code:
        yield ("code",), True
    for index, unit in enumerate(catalogue.units):
        if kind == "unit" and unit.code == code:
            yield ("units", index, "code"), True
        elif kind == "category" and code in unit.categories:
            for position, category in enumerate(unit.categories):
                if category == code:
                    yield ("units", index, "categories", position), True
        elif kind in ("option", "group") and owner in (unit.code, ""):
            for number, group in enumerate(unit.option_groups):
                if kind == "group" and group.code == code:
                    yield ("units", index, "option_groups", number, "code"), True
                for position, option in enumerate(group.options if kind == "option" else ()):
                    if option.code == code:
                        inner = ("option_groups", number, "options", position, "code")
                        yield ("units", index, *inner), True
    for index, detachment_type in enumerate(catalogue.detachment_types):
        if kind == "detachment type" and detachment_type.code == code:
            yield ("detachment_types", index, "code"), True
        for position, slot in enumerate(detachment_type.slots if kind == "category" else ()):
            if slot.category == code:
                yield ("detachment_types", index, "slots", position, "category"), False
    for index, rule in enumerate(catalogue.constraints if kind in ("unit", "category") else ()):
        if getattr(rule, kind) == code:
            yield ("constraints", index, kind), False


def _in_list(army: ArmyList, symbol: Symbol) -> Iterator[Path]:
    kind, code, owner, _ = symbol
    if kind == "catalogue" and army.catalogue == code:
        yield ("catalogue",)
    for position, detachment in enumerate(army.detachments):
        if kind == "detachment type" and detachment.type == code:
            yield ("detachments", position, "type")
        for index, selection in enumerate(detachment.units):
            if kind == "unit" and selection.unit == code:
                yield ("detachments", position, "units", index, "unit")
            elif kind == "option" and owner in (selection.unit, "") and code in selection.options:
                yield ("detachments", position, "units", index, "options", code)
