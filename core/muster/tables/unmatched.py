"""Why a row matches nothing, and what it may have meant."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from muster.model.catalogue import Catalogue
from muster.tables.cells import fold_name
from muster.tables.columns import WHICH
from muster.tables.matching import items_in
from muster.tables.rows import Row
from muster.wording import listing, quote

_MOST_SUGGESTED = 3
_LEAST_LIKENESS = 65


class Vocabulary(NamedTuple):
    """A catalogue's codes and names, each as a pair."""

    catalogue: frozenset[tuple[str, str]]
    unit: frozenset[tuple[str, str]] = frozenset()
    group: frozenset[tuple[str, str]] = frozenset()
    option: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def of(cls, catalogue: Catalogue, whole: bool) -> "Vocabulary":
        columns = (items_in(catalogue, column) for column in (WHICH if whole else WHICH[:1]))
        return cls(*(frozenset((one.code, one.name) for one in items) for items in columns))


class _Words:
    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        ordered = sorted(set(pairs))
        self._codes = {fold_name(code): code for code, _ in ordered}
        self._names = {fold_name(name): name for _, name in ordered}
        self.near = cache(self._near)

    def __contains__(self, cell: str) -> bool:
        return fold_name(cell) in self._codes or fold_name(cell) in self._names

    def _near(self, cell: str) -> list[str]:
        from rapidfuzz import fuzz, process

        # Somebody who wrote a code wants a code, and otherwise a name.
        looks_like_code = cell == fold_name(cell)
        for words in (self._codes, self._names) if looks_like_code else (self._names, self._codes):
            found = process.extract(
                fold_name(cell),
                words.keys(),
                scorer=fuzz.ratio,
                limit=_MOST_SUGGESTED,
                score_cutoff=_LEAST_LIKENESS,
            )
            if found:
                return [words[word] for word, likeness, _ in found if likeness > found[0][1] - 8]
        return []


class Explainer:
    def __init__(self, vocabularies: Sequence[Vocabulary]) -> None:
        self._vocabularies = [(_Words(one.catalogue), one) for one in vocabularies]
        self._words: dict[tuple[str, tuple[str, ...]], _Words] = {}

    def explain(self, row: Row) -> str:
        """Names the first of the row's cells that stands for nothing."""
        target = row.targets[-1]
        catalogue = target.catalogue
        if catalogue and catalogue not in (words := self._words_in("", "catalogue")):
            return _missing("There is no catalogue", catalogue, words)
        start = f"The catalogue {quote(catalogue)} has no" if catalogue else "There is no"
        if len(row.targets) > 1:
            words = self._words_in(catalogue, "unit", "option")
            return _missing(f"{start} unit or option", target.option, words)
        for column in WHICH[1:]:
            cell = getattr(target, column)
            if cell and cell not in (words := self._words_in(catalogue, column)):
                return _missing(f"{start} {column}", cell, words)
        cells = [(column, getattr(target, column)) for column in reversed(WHICH[1:])]
        named = [f"{column} {quote(cell)}" for column, cell in cells if cell]
        return f"{start} {' in the '.join(named) or target.kind}."

    def _words_in(self, catalogue: str, *columns: str) -> _Words:
        if (catalogue, columns) not in self._words:
            self._words[catalogue, columns] = _Words(
                pair
                for title, vocabulary in self._vocabularies
                if not catalogue or catalogue in title
                for column in columns
                for pair in getattr(vocabulary, column)
            )
        return self._words[catalogue, columns]


def _missing(start: str, cell: str, words: _Words) -> str:
    near = [quote(word) for word in words.near(cell)]
    return f"{start} {quote(cell)}" + (f"; did you mean {listing(near, 'or')}?" if near else ".")
