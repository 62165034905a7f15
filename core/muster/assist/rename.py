"""Renaming a code in a catalogue, its lists and tables, with no change to a verdict or price."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from muster.assist.context import Context
from muster.assist.symbols import (
    RULE_KEYS,
    Occurrence,
    Symbol,
    catalogues_with,
    occurrences,
    occurrences_in,
    rules_of,
    symbol_at,
)
from muster.errors import CannotCheck, Refused
from muster.model.army_rules import ArmyRule
from muster.model.fields import CODE
from muster.project.army_rules import catalogues_of_rules
from muster.project.source import Source
from muster.project.writing import Patch
from muster.rules.codes import valid_spelling
from muster.rules.diagnostics import Diagnostic
from muster.rules.fix import PathEdit, RenameKey, Set, value_at
from muster.rules.json_text import SYNTAX
from muster.rules.spelling import why_badly_spelled
from muster.syntax.lexer import CONFLICT, Token
from muster.tables.row_fixes import renamed_in_tables
from muster.tables.table import Table
from muster.wording import did_you_mean, listing, quote


class Renaming(NamedTuple):
    patches: list[Patch]
    warning: str = ""
    """What the user must still do by hand."""


def renamable(context: Context, offset: int) -> tuple[Symbol, Token] | None:
    found = symbol_at(context, context.cursor(offset))
    if found is None or found[1].unreadable:
        return None
    symbol = found[0]
    if symbol.kind == "group":
        return None
    catalogues = catalogues_with(context, symbol)
    if len(catalogues) > 1:
        names = listing((quote(source.identity.code) for source in catalogues), most=3)
        raise Refused(f"{names} each have {quote(symbol.code)}, and a rename is for one catalogue.")
    if context.reading.kind != "rules":
        catalogues = [context.required_catalogue]
    if not any(occurrences_in(catalogue, symbol) for catalogue in catalogues):
        raise Refused(f"The catalogue has no {symbol.kind} {quote(symbol.code)} to rename.")
    return found


def rename(
    context: Context, offset: int, new_code: str, read_table: Callable[[str], Table] = Table
) -> Renaming | None:
    """Rename the code at the offset, or raise `Refused`. An editor reads the tables its own way."""
    found = renamable(context, offset)
    if found is None:
        return None
    symbol, token = found
    if not CODE.matches(new_code):
        advice = did_you_mean(valid_spelling(CODE, new_code))
        raise Refused(why_badly_spelled(CODE, new_code) + advice)
    if new_code == symbol.code:
        return Renaming([])
    if context.reading.kind == "rules":
        context = Context(context.checker, catalogues_with(context, symbol)[0])
    if None in (context.project.discovery, context.home.project.discovery):
        raise Refused("The project's lists are still being found; try again in a moment.")
    _require_free(context, symbol._replace(code=new_code))
    if copy := _copy_at(context, symbol, token):
        return Renaming(_patches(copy, new_code))
    _require_all_found(context, symbol)
    uses, catalogue = occurrences(context, symbol), context.required_catalogue
    _require_unshared(context, uses, symbol, new_code)
    patches = _patches(uses, new_code)
    paths = {use.path for use in uses if use.defines}
    tables = _tables(context, read_table)
    edited, not_editable = renamed_in_tables(context.home, catalogue, paths, new_code, tables)
    patches += edited
    left = [quote(context.home.project.name_of(file)) for file in not_editable]
    if not left:
        return Renaming(patches)
    return Renaming(
        patches,
        f"Change {quote(symbol.code)} to {quote(new_code)} in {listing(left)} yourself. "
        "A rename edits only the tables that are CSV files in UTF-8.",
    )


def _patches(uses: list[Occurrence], new_code: str) -> list[Patch]:
    edits: dict[Source, list[PathEdit]] = {}
    for use in uses:
        edit = RenameKey(use.path, new_code) if use.is_key else Set(use.path, new_code)
        edits.setdefault(use.source, []).append(edit)
    return [Patch.of(source, found) for source, found in edits.items()]


def _tables(context: Context, read_table: Callable[[str], Table]) -> Iterator[Table]:
    """Yield the project's tables, configured or not. A price list has names, and no codes."""
    checked, discovery = context.checker.tables, context.home.project.discovery
    paths = {table.path for table in checked.tables} if checked else set()
    for path in sorted(paths.union(discovery.tables if discovery else ())):
        with suppress(CannotCheck):  # A project may hold other spreadsheets too.
            if path in paths or not path.lower().endswith(".txt"):
                yield read_table(path)


def _copy_at(context: Context, symbol: Symbol, token: Token) -> list[Occurrence]:
    """Return the definition under the cursor, if its code is defined twice, to rename alone."""
    catalogue = context.required_catalogue
    defined = [use for use in occurrences_in(catalogue, symbol) if use.defines]
    is_many = symbol.kind == "category" or (symbol.kind == "option" and not symbol.unit)
    if len(defined) < 2 or is_many:
        return []
    here = [use for use in defined if catalogue is context.source and use.span[0] == token.start]
    if not here:
        raise Refused(
            f"The catalogue has {quote(symbol.code)} twice; rename one of them there first."
        )
    return here


def _require_free(context: Context, symbol: Symbol) -> None:
    """Refuse a code that is taken, even by a list's dangling use, which would gain a meaning."""
    project = context.home.project
    if symbol.kind == "catalogue":
        users = project.members("catalogue", symbol.code) + project.members("list", symbol.code)
    else:
        users = [use.source for use in occurrences(context, symbol)]
    if users:
        where = quote(project.name_of(users[0]))
        raise Refused(f"The {symbol.kind} code {quote(symbol.code)} is already used in {where}.")


def _require_unshared(
    context: Context, uses: list[Occurrence], symbol: Symbol, new_code: str
) -> None:
    """Refuse if an army rule would lose something else of the old code, or gain one of the new."""
    catalogue, key = context.required_catalogue, RULE_KEYS[symbol.kind]
    codes = symbol.code, new_code
    for use in uses:
        rule = value_at(use.source.reading.model, use.path[:2])
        if not isinstance(rule, ArmyRule):
            continue
        line = use.source.text.position(use.span[0])[0] + 1
        where = f"line {line} of {quote(context.project.name_of(use.source))}"
        if stayer := next(_stayers(context, symbol), None):
            raise Refused(
                f"The army rule on {where} also judges {quote(context.project.name_of(stayer))}, "
                f"whose copy of the catalogue would keep {quote(symbol.code)}. "
                "Move that list to this catalogue, or exclude it, first."
            )
        others = catalogues_of_rules(context.linker.home_of(use.source), use.source)
        for other, code in product(others if symbol.kind != "catalogue" else (), codes):
            if (
                other is not catalogue
                and rule.is_for(other.identity.code)
                and code in other.names[key]
            ):
                raise Refused(
                    f"The army rule on {where} is also for {quote(other.identity.code)}, which has "
                    f'{quote(code)} too. Give each catalogue a rule of its own, with "catalogues".'
                )
        lookup = catalogue.reading.lookup
        for unit, code in product(lookup.catalogue.units if symbol.unit else (), codes):
            if unit.code != symbol.unit and code in lookup.options(unit):
                raise Refused(
                    f"The army rule on {where} names this option, and {quote(unit.code)} has "
                    f"{quote(code)} too. Rename it in that rule, which renames it on every unit."
                )


def _stayers(context: Context, symbol: Symbol) -> Iterator[Source]:
    """Yield the lists that take another copy of the catalogue, and may hold the symbol."""
    catalogue = context.required_catalogue
    for army in context.home.project.members("list", catalogue.identity.code):
        is_elsewhere = context.home.link(army).catalogue not in (catalogue, None)
        if is_elsewhere and (symbol.kind == "category" or occurrences_in(army, symbol)):
            yield army


def _require_all_found(context: Context, symbol: Symbol) -> None:
    """Refuse if a use may be hidden, since it would break its file once that is mended."""
    project, linker, catalogue = context.home.project, context.home, context.required_catalogue
    for twin in linker.twins(catalogue):
        if twin is not catalogue and twin.reading.model == catalogue.reading.model:
            name = quote(project.name_of(twin))
            raise Refused(f"{name} is a copy of this catalogue, and would then differ from it.")
    code, lists = catalogue.identity.code, context.linker.lists_of(catalogue)
    for source in project.members("list", code):
        if linker.link(source).catalogue is None and occurrences_in(source, symbol):
            name = quote(project.name_of(source))
            raise Refused(f"{name} could take this catalogue or another; settle which first.")
    # A broken list that names this catalogue anywhere may well be its own.
    strays = [
        source
        for source in project.sources()
        if source.identity.kind == "list"
        and source.identity.code != code
        and not source.reading.loads
        and code in source.text.content
    ]
    for source in [catalogue, *lists, *rules_of(context, catalogue), *strays]:
        if reason := _why_unsure(source, symbol, is_stray=source in strays):
            raise Refused(f"{quote(project.name_of(source))} {reason}; mend that first.")


def _why_unsure(source: Source, symbol: Symbol, is_stray: bool) -> str | None:
    reading, text = source.reading, source.text.content
    if source.unreadable:
        return f"can't be read ({source.unreadable})"
    if reading.stopped_early:
        return "has too many errors to be read whole"
    if not source.writable_back:
        return "is too large" if reading.too_large else "isn't saved as UTF-8"
    if any(fault.message == CONFLICT for fault in reading.faults):
        return "has a merge conflict"
    if is_stray:
        unsure = not source.identity.code and f'"{symbol.code}' in text
    else:
        slips = (
            text[fault.start : fault.end] for fault in reading.faults if _hides_text(fault, text)
        )
        words = {word for slip in slips for word in re.findall(r"[\w.-]+", slip)}
        unsure = symbol.code in words or symbol.unit in words
    return f"may use {quote(symbol.code)} where it has an error" if unsure else None


def _hides_text(fault: Diagnostic, text: str) -> bool:
    """Tell whether a slip makes text unreadable, as a comment does and a lost comma doesn't."""
    return fault.rule is SYNTAX and (fault.fixes is None or text.startswith("/", fault.start))
