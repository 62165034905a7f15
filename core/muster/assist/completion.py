"""Completion: the candidates for a place, and the edit that each one makes."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from muster.assist.candidates import MOST_REUSED, Candidate, candidates, whole_files
from muster.assist.context import Context
from muster.assist.hover import group_card, key_card, symbol_card
from muster.assist.insertion import (
    Insertion,
    Layout,
    insertion_at,
    insertion_for_brace,
    is_stray_brace,
    item_layout,
)
from muster.model.catalogue import Group
from muster.model.schema import Key, ListOf, RecordOf, Variants
from muster.syntax.cursor import Cursor
from muster.syntax.lexer import STRING
from muster.syntax.tree import Array
from muster.wording import Page

_EMPTY_FILE = re.compile(r"\s*([\w.-]*)\s*")
_BRACE_AND_WORD = re.compile(r"\{[\w.-]*\Z")
_LONGEST_WORD = 64


class Completions(NamedTuple):
    candidates: list[Candidate]
    start: int
    end: int
    prefix: str = ""
    suffix: str = ""
    """The prefix and the suffix go around a candidate's text."""
    comma_at: int | None = None
    """Where a comma must be added as well."""
    opener: str = ""
    """The quote or brace that what was typed starts with. Editors match it with the rest."""

    @property
    def is_partial(self) -> bool:
        """Whether typing on could bring candidates that aren't here."""
        kind = self.candidates[-1].kind if self.candidates else None
        return kind == "category" or (kind == "copy" and len(self.candidates) > MOST_REUSED)


def complete(context: Context, offset: int, typed: str | None = None) -> Completions | None:
    """Return what can be written at the offset. `typed` is the key that made the editor ask."""
    text = context.text
    if empty := _EMPTY_FILE.fullmatch(text):
        start, end = empty.span(1) if empty.start(1) <= offset <= empty.end(1) else (offset, offset)
        # An empty file with a plain name is taken for ours only near a catalogue.
        wanted = context.reading.kind is not None or context.linker.catalogues()
        return Completions(list(whole_files(context)), start, end) if wanted else None
    brace = _BRACE_AND_WORD.search(text, max(offset - _LONGEST_WORD, 0), offset)
    if brace and is_stray_brace(text, brace.start(), just_typed=typed == "{"):
        return None
    located = (brace and _new_object(context, brace.start())) or _insertion(context, offset)
    if located is None:
        return None
    cursor, place = located
    container, style = cursor.containers[-1], context.style
    layout = Layout(style)
    if isinstance(container, Array) and _takes_objects(context, cursor):
        layout = item_layout(text, style, container, place)
    found = candidates(context, container, context.spec(cursor), place, layout)
    opener = text[place.start : place.end][:1]
    if typed != '"' and offset > place.start and _only_the_word_changes(cursor, place, found):
        # An editor leaves a skeleton's remaining tab stops if an edit takes in their quotes.
        words = [replace(candidate, text=candidate.label) for candidate in found]
        return Completions(words, place.start + 1, place.end - 1)
    adjacent = place.comma_at == place.start
    tight = text[place.end : place.end + 1].strip()
    comma_before = "," if layout.before else style.comma
    comma_after = style.comma if tight and not layout.after else ","
    return Completions(
        found,
        place.start,
        place.end,
        prefix=comma_before * adjacent + layout.before,
        suffix=comma_after * place.comma_after + layout.after,
        comma_at=None if adjacent else place.comma_at,
        opener=opener if opener in ('"', "{") else "",
    )


def _insertion(context: Context, offset: int) -> tuple[Cursor, Insertion] | None:
    cursor = context.cursor(offset)
    place = cursor and insertion_at(context.text, cursor, offset)
    return (cursor, place) if cursor and place else None


def _new_object(context: Context, brace: int) -> tuple[Cursor, Insertion] | None:
    cursor = context.cursor(brace)
    if not cursor or not _takes_objects(context, cursor):
        return None
    in_string = cursor.token is not None and cursor.token.end > brace
    place = None if in_string else insertion_for_brace(context.text, cursor, brace)
    return (cursor, place) if place else None


def _takes_objects(context: Context, cursor: Cursor) -> bool:
    spec = context.spec(cursor)
    return isinstance(spec, ListOf) and isinstance(spec.item, RecordOf | Variants)


def _only_the_word_changes(cursor: Cursor, place: Insertion, found: list[Candidate]) -> bool:
    """Tell whether the cursor is between a value's quotes, and nothing is needed outside them."""
    token = cursor.token
    if token is None or token.kind != STRING or token.unreadable or token.slip or place.is_key:
        return False
    needs_comma = place.comma_after or place.comma_at is not None
    return not needs_comma and all(candidate.text == f'"{candidate.label}"' for candidate in found)


def documentation(context: Context, candidate: Candidate) -> Page:
    if isinstance(candidate.about, str):
        return [candidate.about]
    if isinstance(candidate.about, Key):
        return key_card(candidate.about)[1:]
    if isinstance(candidate.about, Group):
        return group_card(candidate.about)
    return symbol_card(context, candidate.about) if candidate.about else []
