"""Working out which code the author meant, and making up new ones."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain, count
from typing import Protocol

from muster.model.fields import CODE, NAME, Spelling
from muster.model.steps import without_size
from muster.wording import closest, fold


class Named(Protocol):
    @property
    def code(self) -> str: ...

    @property
    def name(self) -> str: ...


class CodeFinder:
    """Finds the codes that words were meant to be, among what may be thousands of units."""

    def __init__(self, entries: Iterable[Named]) -> None:
        self._entries = [entry for entry in entries if entry.code]
        self._codes = tuple(entry.code for entry in self._entries)
        self._names = tuple(_letters(entry.name) for entry in self._entries)
        self.meant = cache(self._search)

    def _search(self, word: str) -> str | None:
        """Return the code of the entry that the word names, shortens, or is a slip or two from."""
        letters = _letters(word)
        if letters and letters in self._names:
            exact = (entry for entry in self._entries if entry.name == word)
            return next(exact, self._entries[self._names.index(letters)]).code
        # The entries in which each of its words begins a word, and those that have them whole.
        stems, begun = _stems(word).split(), self._worded if len(letters) > 2 else []
        for start in (f" {stem}" for stem in stems):
            begun = [pair for pair in begun if start in pair[0]]
        whole = [entry for words, entry in begun if set(stems).issubset(words.split())]
        if code := _only(whole) or closest(valid_spelling(CODE, word) or word, self._codes):
            return code
        if name := closest(letters, self._names):
            return self._codes[self._names.index(name)]
        return _only([entry for _, entry in begun])

    @cached_property
    def _worded(self) -> list[tuple[str, Named]]:
        return [(_stems(f"{entry.code} {entry.name}"), entry) for entry in self._entries]


def _only(entries: list[Named]) -> str | None:
    """Return the code of the only entry. The steps of a unit count as one."""
    return entries[0].code if len({without_size(entry.name) for entry in entries}) == 1 else None


def meant_code(word: str, entries: Iterable[Named]) -> str | None:
    return CodeFinder(entries).meant(word)


@lru_cache(maxsize=8192)
def _letters(name: str) -> str:
    """Return a name without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


@lru_cache(maxsize=8192)
def _stems(text: str) -> str:
    """Return the words as `_letters` has them, each after a space and without a final s."""
    return "".join(f" {_letters(word).removesuffix('s')}" for word in re.split(r"[\s_.-]", text))


def free_code(code: str, taken: Container[str]) -> str:
    numbered = (f"{code[: CODE.longest - 6]}-{number}" for number in count(2))
    return next(free for free in chain([code[: CODE.longest]], numbered) if free not in taken)


def other_code(code: str, name: str, rivals: Sequence[Named], retired: Iterable[Named] = ()) -> str:
    """Return a code for one of the rivals, whose own is taken: from its name if that is unique.

    Old lists may still use the codes of `retired` entries, so those count as taken too.
    """
    taken, from_name = {entry.code for entry in (*rivals, *retired)}, valid_spelling(CODE, name)
    is_unique = from_name not in taken and sum(rival.name == name for rival in rivals) == 1
    return from_name if from_name and is_unique else free_code(code, {code, *taken})


def fit(code: str, name: str) -> float:
    """Return how well a code suits a name, to tell which record it was made for."""
    from rapidfuzz.fuzz import ratio

    return ratio(fold(code), fold(name))


def name_for(code: str) -> str:
    return " ".join(code.replace("_", " ").replace("-", " ").split()).capitalize()


def valid_spelling(spec: Spelling, value: str) -> str | None:
    if len(value) > spec.longest * 2:
        return None
    if spec is NAME:
        mended = re.sub(f"(?:(?!{spec.rest}).)+", " ", value, flags=re.DOTALL).strip(" ")
    else:
        letters = unicodedata.normalize("NFKD", value.casefold() if spec is CODE else value)
        mended = "".join(letter for letter in letters if not unicodedata.combining(letter))
        mended = re.sub(f"(?:(?!{spec.rest}).)+", " ", mended.replace("'", ""), flags=re.DOTALL)
        mended = "-".join(mended.split()).lstrip("_.+:/-")
    return mended if spec.matches(mended) else None
