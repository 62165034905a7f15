"""Renaming a code across a catalogue and its lists, with no change to any verdict or price."""

import re

from muster.assist.context import Context
from muster.assist.symbols import Occurrence, Symbol, occurrences, occurrences_in, symbol_at
from muster.errors import Refused
from muster.model.fields import CODE
from muster.project.source import Source
from muster.project.writing import Patch
from muster.rules.codes import valid_spelling
from muster.rules.diagnostics import Diagnostic
from muster.rules.fix import PathEdit, RenameKey, Set
from muster.rules.json_text import SYNTAX
from muster.rules.spelling import why_badly_spelled
from muster.syntax.lexer import CONFLICT, Token
from muster.wording import did_you_mean, quote


def renamable(context: Context, offset: int) -> tuple[Symbol, Token] | None:
    found = symbol_at(context, context.cursor(offset))
    if found is None or found[1].unreadable:
        return None
    symbol = found[0]
    if not occurrences_in(context.required_catalogue, symbol):
        raise Refused(f"The catalogue has no {symbol.kind} {quote(symbol.code)} to rename.")
    return found


def rename(context: Context, offset: int, new_code: str) -> list[Patch] | None:
    found = renamable(context, offset)
    if found is None:
        return None
    symbol, token = found
    if not CODE.matches(new_code):
        advice = did_you_mean(valid_spelling(CODE, new_code))
        raise Refused(why_badly_spelled(CODE, new_code) + advice)
    if new_code == symbol.code:
        return []
    if context.project.discovery is None:
        raise Refused("The project's lists are still being found; try again in a moment.")
    _require_free(context, symbol._replace(code=new_code))
    renamed = _copy_at(context, symbol, token)
    if not renamed:
        _require_all_found(context, symbol)
        renamed = occurrences(context, symbol)
    edits: dict[Source, list[PathEdit]] = {}
    for one in renamed:
        edit = RenameKey(one.path, new_code) if one.is_key else Set(one.path, new_code)
        edits.setdefault(one.source, []).append(edit)
    return [Patch.of(source, found) for source, found in edits.items()]


def _copy_at(context: Context, symbol: Symbol, token: Token) -> list[Occurrence]:
    """The definition under the cursor, if its code is defined twice. Uses stay with the other."""
    catalogue = context.required_catalogue
    defined = [one for one in occurrences_in(catalogue, symbol) if one.defines]
    if len(defined) < 2 or symbol.kind == "category":
        return []
    here = [one for one in defined if catalogue is context.source and one.span[0] == token.start]
    if not here:
        raise Refused(
            f"The catalogue has {quote(symbol.code)} twice; rename one of them there first."
        )
    return here


def _require_free(context: Context, symbol: Symbol) -> None:
    """A list's dangling code counts too: it would suddenly mean something."""
    project = context.project
    if symbol.kind == "catalogue":
        users = project.members("catalogue", symbol.code) + project.members("list", symbol.code)
    else:
        users = [one.source for one in occurrences(context, symbol)]
    if users:
        where = quote(project.name_of(users[0]))
        raise Refused(f"The {symbol.kind} code {quote(symbol.code)} is already used in {where}.")


def _require_all_found(context: Context, symbol: Symbol) -> None:
    """A mention left behind would break its file as soon as that is mended."""
    project, linker, catalogue = context.project, context.linker, context.required_catalogue
    for twin in linker.twins(catalogue):
        if twin is not catalogue and twin.reading.model == catalogue.reading.model:
            name = quote(project.name_of(twin))
            raise Refused(f"{name} is a copy of this catalogue, and would then differ from it.")
    code, lists = catalogue.identity.code, linker.lists_of(catalogue)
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
    for source in [catalogue, *lists, *strays]:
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
        slips = (text[one.start : one.end] for one in reading.faults if _hides_text(one, text))
        words = {word for slip in slips for word in re.findall(r"[\w.-]+", slip)}
        unsure = symbol.code in words or symbol.unit in words
    return f"may use {quote(symbol.code)} where it has an error" if unsure else None


def _hides_text(fault: Diagnostic, text: str) -> bool:
    """Other slips with a fix, such as a missing comma, leave their token readable."""
    return fault.rule is SYNTAX and (fault.fixes is None or text.startswith("/", fault.start))
