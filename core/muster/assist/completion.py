"""Completion: the candidates for a place, and the edit that each one makes."""

import re
from typing import NamedTuple

from muster.assist.candidates import Candidate, candidates, whole_files
from muster.assist.cards import key_card
from muster.assist.context import Context
from muster.assist.hover import symbol_card
from muster.assist.insertion import insertion_at
from muster.model.schema import Key
from muster.wording.markup import Page

_EMPTY_FILE = re.compile(r"\s*([\w.-]*)\s*")


class Completions(NamedTuple):
    candidates: list[Candidate]
    start: int
    end: int
    prefix: str = ""
    suffix: str = ""
    """These two go around a candidate's text."""
    comma_at: int | None = None
    """Where a comma must be added as well."""
    quoted: bool = False
    """Whether what was typed starts with a quote, which editors match along with the rest."""


def complete(context: Context, offset: int) -> Completions | None:
    text = context.text
    if empty := _EMPTY_FILE.fullmatch(text):
        start, end = empty.span(1) if empty.start(1) <= offset <= empty.end(1) else (offset, offset)
        # An empty file with a plain name is taken for ours only near a catalogue.
        wanted = context.reading.kind is not None or context.linker.catalogues()
        return Completions(list(whole_files(context)), start, end) if wanted else None
    cursor = context.cursor(offset)
    place = cursor and insertion_at(text, cursor, offset)
    if cursor is None or place is None:
        return None
    found = candidates(context, cursor.containers[-1], context.spec(cursor), place)
    adjacent = place.comma_at == place.start
    tight = text[place.end : place.end + 1].strip()
    return Completions(
        found,
        place.start,
        place.end,
        prefix=context.style.comma * adjacent,
        suffix=(context.style.comma if tight else ",") * place.comma_after,
        comma_at=None if adjacent else place.comma_at,
        quoted=place.end > place.start and text[place.start] == '"',
    )


def documentation(context: Context, candidate: Candidate) -> Page:
    if isinstance(candidate.about, Key):
        return key_card(candidate.about)[1:]
    if candidate.about is None or context.lookup is None:
        return []
    return symbol_card(candidate.about, context.lookup)
