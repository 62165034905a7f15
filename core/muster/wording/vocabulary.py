"""Finding near spellings among many words, without comparing each with all the others."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from muster.wording.words import fold

_FEW = 500
"""Up to this many words, comparing with all of them is faster than an index."""


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = tuple(words)

    def near(self, word: str) -> tuple[str, ...]:
        """Every word that is one slip away, and perhaps others, in their own order."""
        if len(self._words) <= _FEW:
            return self._words
        found = {index for key in _deletions(word) for index in self._index.get(key, ())}
        return tuple(self._words[index] for index in sorted(found))

    @cached_property
    def _index(self) -> dict[int, tuple[int, ...]]:
        """A symmetric-delete index: two words a slip apart are equal after deleting a letter."""
        index: dict[int, tuple[int, ...]] = {}
        for position, word in enumerate(self._words):
            alone = (position,)
            for key in _deletions(word):
                if (known := index.setdefault(key, alone)) is not alone:
                    index[key] = known + alone
        return index


def _deletions(word: str) -> Iterator[int]:
    folded = fold(word)
    return map(hash, {folded, *[folded[:at] + folded[at + 1 :] for at in range(len(folded))]})
