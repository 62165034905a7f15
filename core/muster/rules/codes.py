"""Working out which code the author meant, and making up new ones."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count
from typing import Protocol

from muster.model.values import CODE, NAME, Spelling
from muster.wording.words import closest


class Named(Protocol):
    @property
    def code(self) -> str: ...

    @property
    def name(self) -> str: ...


def meant_code(word: str, entries: Iterable[Named]) -> str | None:
    """The code of the entry that the word names, or else that it is a slip or two from."""
    entries = [one for one in entries if one.code]
    letters, names = _letters(word), [_letters(one.name) for one in entries]
    same_name = [one for one, name in zip(entries, names, strict=True) if name == letters]
    if letters and same_name:
        return next((one for one in same_name if one.name == word), same_name[0]).code
    if code := closest(valid_spelling(CODE, word) or word, [one.code for one in entries]):
        return code
    name = closest(letters, names)
    return None if name is None else entries[names.index(name)].code


@lru_cache(maxsize=8192)
def _letters(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


def free_code(code: str, name: str, siblings: Sequence[Named]) -> str:
    """For one of the siblings, whose code is taken: from its name if that is its own."""
    taken, from_name = {one.code for one in siblings}, valid_spelling(CODE, name)
    if from_name and from_name not in taken and sum(one.name == name for one in siblings) == 1:
        return from_name
    numbered = (f"{code[: CODE.longest - 5]}-{number}" for number in count(2))
    return next(one for one in numbered if one not in taken)


def name_for(code: str) -> str:
    return " ".join(code.replace("_", " ").replace("-", " ").split()).capitalize()


def valid_spelling(spec: Spelling, value: str) -> str | None:
    if len(value) > spec.longest * 2:
        return None
    if spec is NAME:
        mended = re.sub(f"(?:(?!{spec.rest}).)+", " ", value, flags=re.DOTALL).strip(" ")
    else:
        letters = unicodedata.normalize("NFKD", value.casefold() if spec is CODE else value)
        mended = "".join(one for one in letters if not unicodedata.combining(one))
        mended = re.sub(f"(?:(?!{spec.rest}).)+", " ", mended.replace("'", ""), flags=re.DOTALL)
        mended = "-".join(mended.split()).lstrip("_.+:/-")
    return mended if spec.matches(mended) else None
