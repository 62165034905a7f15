"""Why a row matches nothing, and what it may have meant."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from muster.model.catalogue import Catalogue, Unit
from muster.model.steps import plain_name
from muster.tables.cells import fold_name
from muster.tables.columns import WHICH
from muster.tables.naming import Named, items_in
from muster.tables.rows import Row, Size
from muster.tables.sizes import size_in_words
from muster.wording import closest, listing, quote

_MOST_SUGGESTED = 3
_LEAST_LIKENESS = 65
_MOST_COMPARED = 500_000
"""A suggestion compares a cell with every word, so a long refusal's later rows get none."""


def spellings(items: Iterable[Named]) -> Iterator[tuple[str, str]]:
    """Give each item's code with its name. Steps and catalogues have a second one."""
    for item in items:
        yield item.code, item.name
        if isinstance(item, Unit):
            yield item.code, plain_name(item)
        elif isinstance(item, Catalogue):
            yield item.code, item.code


class Vocabulary(NamedTuple):
    """A catalogue's codes and names, each as a pair."""

    catalogue: frozenset[tuple[str, str]]
    unit: frozenset[tuple[str, str]] = frozenset()
    group: frozenset[tuple[str, str]] = frozenset()
    option: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def of(cls, catalogue: Catalogue, whole: bool) -> "Vocabulary":
        columns = WHICH if whole else WHICH[:1]
        return cls(*(frozenset(spellings(items_in(catalogue, column))) for column in columns))


def _words_of(name: str) -> tuple[str, ...]:
    return tuple(map(fold_name, re.findall(r"[\w'’]+", name)))


def _without_a_word(words: tuple[str, ...]) -> set[tuple[str, ...]]:
    return {words[:at] + words[at + 1 :] for at in range(len(words))} - {()}


class Words:
    """Codes and names, and the ones that a cell is close to."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        ordered = sorted(set(pairs))
        self._codes = {code: code for code, _ in ordered}
        self._names = {fold_name(name): name for _, name in ordered}
        self.near = cache(self._near)

    def __contains__(self, cell: str) -> bool:
        return cell in self._codes or fold_name(cell) in self._names

    def __len__(self) -> int:
        return len(self._names)

    def misspelt_as(self, cell: str) -> list[str]:
        """Return the word that is a slip or two from the cell. Another number is no slip."""
        words = self._by_numbers.get(_numbers_in(cell), {})
        found = closest(fold_name(cell), words)
        return [] if found is None else [words[found]]

    def shortened_to(self, cell: str) -> list[str]:
        """Return the names that have one word more than the cell."""
        return self._by_fewer_words.get(_words_of(cell), [])

    def lengthened_to(self, cell: str) -> list[str]:
        """Return the names that have one word fewer than the cell."""
        shorter = sorted("".join(words) for words in _without_a_word(_words_of(cell)))
        return [self._names[name] for name in shorter if name in self._names]

    @cached_property
    def _by_numbers(self) -> dict[tuple[str, ...], dict[str, str]]:
        found: dict[tuple[str, ...], dict[str, str]] = {}
        for folded, word in (self._codes | self._names).items():
            found.setdefault(_numbers_in(word), {})[folded] = word
        return found

    @cached_property
    def _by_fewer_words(self) -> dict[tuple[str, ...], list[str]]:
        found: dict[tuple[str, ...], list[str]] = {}
        for name in self._names.values():
            for words in _without_a_word(_words_of(name)):
                found.setdefault(words, []).append(name)
        return found

    def _near(self, cell: str) -> list[str]:
        similar, reworded = self._similar(cell), self.shortened_to(cell) + self.lengthened_to(cell)
        is_slip = similar and closest(fold_name(cell), [fold_name(similar[0])])
        found = similar + reworded if is_slip else reworded or similar
        return list(dict.fromkeys(found))[:_MOST_SUGGESTED]

    def _similar(self, cell: str) -> list[str]:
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


def slips_among(cells: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Give each cell that is one slip from an earlier one, with that one."""
    earlier: dict[str, str] = {}
    for cell in cells:
        name = fold_name(cell)
        # Two words a slip apart are equal after losing a letter. Another number is no slip.
        letters = [at for at, letter in enumerate(name) if len(name) > 3 and not letter.isdigit()]
        forms = [name, *(name[:at] + name[at + 1 :] for at in letters)]
        if found := next(filter(None, map(earlier.get, forms)), None):
            yield cell, found
        earlier |= dict.fromkeys(forms, cell)


def _numbers_in(word: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\d+", word))


class Miss(NamedTuple):
    """Why a row matches nothing."""

    message: str
    column: str = ""
    """The column whose cell stands for nothing, if one does."""
    words: Words = Words(())
    """What that cell could stand for."""

    def near(self, row: Row) -> list[str]:
        """Return what the row may have meant."""
        return self.words.near(row.cells[self.column]) if self.words else []


class Explainer:
    def __init__(
        self, vocabularies: Sequence[Vocabulary], other_sizes: Iterable[tuple[int, Size]]
    ) -> None:
        self._vocabularies = [(Words(words.catalogue), words) for words in vocabularies]
        self._words_in = cache(self._collect)
        self._compared = 0
        self._ranges: dict[int, list[Size]] = {}
        for index, size in sorted(set(other_sizes)):
            self._ranges.setdefault(index, []).append(size)

    def explain(self, row: Row) -> Miss:
        """Name the first of the row's cells that stands for nothing."""
        target = row.targets[0]
        if row.size and row.index in self._ranges:
            sizes = listing(map(size_in_words, self._ranges[row.index]), "or")
            message = f"{quote(target.unit)} comes with {sizes}, not {size_in_words(row.size)}."
            return Miss(message, "models")
        catalogue = target.catalogue
        if catalogue and catalogue not in (words := self._words_in("", "catalogue")):
            return self._miss("There is no catalogue", row, "catalogue", words)
        start = f"The catalogue {quote(catalogue)} has no" if catalogue else "There is no"
        if len(row.targets) > 1:
            words = self._words_in(catalogue, "unit", "option")
            return self._miss(f"{start} unit or option", row, "name", words)
        cells = {column: cell for column in WHICH[1:] if (cell := getattr(target, column))}
        for column, cell in cells.items():
            if cell not in (words := self._words_in(catalogue, column)):
                is_own = row.cells.get(column) == cell
                return self._miss(f"{start} {column}", row, column if is_own else "name", words)
        named = [f"{column} {quote(cell)}" for column, cell in reversed(cells.items())]
        return Miss(f"{start} {' in the '.join(named) or target.kind}.")

    def _collect(self, catalogue: str, *columns: str) -> Words:
        return Words(
            pair
            for title, vocabulary in self._vocabularies
            if not catalogue or catalogue in title
            for column in columns
            for pair in getattr(vocabulary, column)
        )

    def _miss(self, start: str, row: Row, column: str, words: Words) -> Miss:
        cell = row.cells[column]
        near = words.near(cell) if self._compared < _MOST_COMPARED else []
        self._compared += len(words)
        end = f"; did you mean {listing(map(quote, near), 'or')}?" if near else "."
        return Miss(f"{start} {quote(cell)}{end}", column, words)
