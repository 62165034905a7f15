"""Renaming a code across a catalogue and its lists, with no change to any verdict or price."""

import re

from muster.assist.context import Context, Edits
from muster.assist.symbols import Occurrence, Symbol, occurrences, occurrences_in, symbol_at
from muster.errors import Refused
from muster.model.values import CODE
from muster.reading.messages import badly_spelled
from muster.syntax.editing import replace_node
from muster.syntax.lexer import STRING, Token
from muster.syntax.text import Edit
from muster.syntax.tree import Array, Object, descend
from muster.wording.words import quote


def renamable(context: Context, offset: int) -> tuple[Symbol, Token] | None:
    found = symbol_at(context, context.cursor(offset))
    if found is None or found[1].unreadable:
        return None
    symbol = found[0]
    if not occurrences_in(context.required_catalogue, symbol):
        raise Refused(f"The catalogue has no {symbol.kind} {quote(symbol.code)} to rename.")
    return found


def rename(context: Context, offset: int, new_code: str) -> Edits | None:
    found = renamable(context, offset)
    if found is None:
        return None
    symbol = found[0]
    if not CODE.matches(new_code):
        raise Refused(badly_spelled(CODE, Token(STRING, 0, 0, new_code)).message)
    if new_code == symbol.code:
        return {}
    if context.project.discovery is None:
        raise Refused("The project's lists are still being found; try again in a moment.")
    _require_free(context, symbol._replace(code=new_code))
    _require_all_found(context, symbol)
    edits: Edits = {}
    for occurrence in occurrences(context, symbol):
        edits.setdefault(occurrence.source, []).extend(_edits(occurrence, symbol.code, new_code))
    return edits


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
    project, catalogue = context.project, context.required_catalogue
    for twin in project.twins(catalogue):
        if twin is not catalogue and twin.reading.model == catalogue.reading.model:
            name = quote(project.name_of(twin))
            raise Refused(f"{name} is a copy of this catalogue, and would then differ from it.")
    unlinked = project.members("list", "")
    for source in [catalogue, *project.lists_of(catalogue), *unlinked]:
        reading = source.reading
        text = reading.text.content
        if source in unlinked:
            unsure = catalogue.identity.code in text and f'"{symbol.code}' in text
        else:
            # A slip with a replacement, such as a missing comma, left its token readable.
            unread = (
                one for one in reading.problems if one.rule == "syntax" and one.replacement is None
            )
            words = {
                word for one in unread for word in re.findall(r"[\w.-]+", text[one.start : one.end])
            }
            unsure = symbol.code in words or symbol.unit in words
        if unsure:
            name = quote(project.name_of(source))
            raise Refused(
                f"{name} may use {quote(symbol.code)} where it has an error; mend that first."
            )


def _edits(occurrence: Occurrence, old: str, new: str) -> list[Edit]:
    if not occurrence.is_key:
        return [Edit(*occurrence.span, f'"{new}"')]
    reading = occurrence.source.reading
    options = descend(reading.root, occurrence.path[:-1])
    if isinstance(options, Array):
        # Options written as an array are keyed by position, which the new code can't be.
        counts = [item.value if isinstance(item, Token) else None for item in options.items]
        renamed = {
            new if str(index) == old else str(index): one for index, one in enumerate(counts)
        }
        return [replace_node(reading.text.content, options, renamed)]
    if isinstance(options, Object):
        # A shadowed repeat left behind would start to count.
        keys = [member.key for member in options.members if member.name == old]
        return [Edit(key.start, key.end, f'"{new}"') for key in keys]
    return [Edit(*occurrence.span, f'"{new}"')]
